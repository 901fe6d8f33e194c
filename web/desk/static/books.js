// One day's money.

import { onClick } from "../../console/static/actions.js";
import { find, showTable, write } from "../../console/static/dom.js";
import { call, download } from "./api.js";
import { price, prose } from "./parts.js";

/** @typedef {{channel?: string} & Record<"charged" | "refunded" | "fees" | "settled", import("./api.js").Money>} Total */

const picker = find("#books-date", HTMLInputElement);
let shownDate = "";

picker.addEventListener("change", () => {
  if (picker.value >= "2000") location.hash = `#books/${picker.value}`; // A year that is half typed is no choice yet.
});
onClick("#movements", () => download(`/v1/books.csv?date=${shownDate}`));

/** @type {import("./main.js").View} */
export async function read(date) {
  /** @type {{date: string, closed: boolean, totals: Total[], channels: Total[]}} */
  const books = await call("GET", `/v1/books?${new URLSearchParams({ date })}`);
  return () => {
    shownDate = books.date;
    if (document.activeElement !== picker) picker.value = books.date;
    const state = books.closed ? "is closed: these figures are final" : "is not over, so these figures can change";
    write("#books-state", `${books.date} ${state}.`);
    showTable("#book-totals", {
      name: "Totals",
      empty: "No money has moved on this day.",
      headings: ["Through", "Charged", "Refunded", "Fees kept", "Paid back by hand"],
      rows: [...books.totals, ...books.channels].map(({ channel, charged, refunded, fees, settled }) => [
        prose(channel ?? "The payment provider"),
        ...[charged, refunded, fees, settled].map(price),
      ]),
    });
  };
}
