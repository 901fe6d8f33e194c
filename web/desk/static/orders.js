// Finds an order by its number, or a passenger's orders by their document.

import { onSubmit, values } from "../../console/static/actions.js";
import { find, showTable } from "../../console/static/dom.js";
import { label } from "../../console/static/format.js";
import { call } from "./api.js";
import { atStation, link, price, prose } from "./parts.js";

const form = find("#find", HTMLFormElement);

onSubmit(form, async () => {
  find("#found", HTMLElement).replaceChildren();
  const typed = values(form).document;
  // An order's number, or a ticket's id, is longer than any document.
  const digits = typed.normalize("NFKC").replaceAll(/[\s']/g, "");
  const number = digits.match(/^(\d{21,})(-.*)?$/)?.[1];
  if (number) {
    await call("GET", `/v1/orders/${number}`);
    location.hash = `#order/${number}`;
    return undefined;
  }
  /** @type {{orders: import("./api.js").Order[]}} */
  const { orders } = await call("POST", "/v1/orders/find", { document: typed });
  showTable("#found", {
    name: "Orders",
    empty: "No ticket has this document. An order that ended unpaid is found only by its number.",
    headings: ["Order", "State", "Train", "Ride", "Total"],
    rows: orders.map(({ order, state, total, tickets: [first] }) => [
      link("order", order),
      label(state),
      `${first.number}, ${atStation(first.departs)}`,
      prose(`${first.from.name} → ${first.to.name}`),
      price(total),
    ]),
  });
  return undefined;
});

/** @type {import("./main.js").View} */
export const read = async () => () => {};
