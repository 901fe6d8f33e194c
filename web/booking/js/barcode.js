// What a passenger shows on the train: a ticket's code, or the order's PDF.

import { h, svg } from "./dom.js";
import { action } from "./forms.js";
import { qrCode } from "./qr.js";
import { t } from "./text.js";

/** A scanner needs this many light squares around a code. */
const border = 4;
const squarePixels = 4;
const downloadMs = 60_000;

/**
 * Draws black on white in either colour scheme, since many scanners read nothing else.
 * @param {string} barcode
 */
export function barcodeView(barcode) {
  const grid = qrCode(barcode);
  const side = grid.length + 2 * border;
  const squares = grid.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x + border} ${y + border}h1v1h-1z` : "")));
  return svg(
    "svg",
    {
      class: "barcode",
      role: "img",
      "aria-label": t("ticket.barcode"),
      viewBox: `0 0 ${side} ${side}`,
      width: side * squarePixels,
    },
    svg("rect", { width: side, height: side, fill: "#fff" }),
    svg("path", { d: squares.join(""), fill: "#000" }),
  );
}

/**
 * A plain link would not do, since a guest's token goes in a header.
 * @param {string} order its number
 * @param {() => Promise<Blob>} fetchFile
 */
export const pdfButton = (order, fetchFile) =>
  action("pdf", t("order.pdf"), async () => {
    const href = URL.createObjectURL(await fetchFile());
    h("a", { href, download: `tickets-${order}.pdf` }).click();
    setTimeout(() => URL.revokeObjectURL(href), downloadMs);
  });
