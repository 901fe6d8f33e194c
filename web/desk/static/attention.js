// What waits for someone at the desk.

import { showTable } from "../../console/static/dom.js";
import { label } from "../../console/static/format.js";
import { call } from "./api.js";
import { atStation, link, prose, refundCells, stack } from "./parts.js";

/** @typedef {{order: string, contact?: string}} Buyer */

/** @param {Buyer} buyer */
const buyerCell = ({ order, contact }) => stack(link("order", order), contact);

/** @type {import("./main.js").View} */
export async function read() {
  /** @type {{refunds: (Buyer & import("./api.js").Refund)[]}} */
  const { refunds } = await call("GET", "/v1/refunds/failed");
  /** @type {{displaced: (Buyer & {cause: string, ticket: import("./api.js").Ticket})[]}} */
  const { displaced } = await call("GET", "/v1/displaced");
  return () => {
    showTable("#failed", {
      name: "Refunds",
      empty: "There are none.",
      headings: ["Order", "Amount", "State", ""],
      rows: refunds.map((refund) => [buyerCell(refund), ...refundCells(refund)]),
    });
    showTable("#displaced", {
      name: "Tickets",
      empty: "There are none.",
      headings: ["Order", "Passenger", "Train", "Change"],
      rows: displaced.map((one) => [
        buyerCell(one),
        one.ticket.passenger,
        `${one.ticket.number}, ${atStation(one.ticket.departs)}`,
        prose(label(one.cause)),
      ]),
    });
  };
}
