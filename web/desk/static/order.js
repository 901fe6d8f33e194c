// One order, and what the desk can do for its buyer.

import { confirmed, onSubmit, values } from "../../console/static/actions.js";
import { find, setOptions, showTable, write } from "../../console/static/dom.js";
import { label } from "../../console/static/format.js";
import { call, may } from "./api.js";
import {
  atStation,
  button,
  buttons,
  link,
  price,
  readActions,
  refundCells,
  showActions,
  showFacts,
  stack,
} from "./parts.js";

/** @typedef {import("./api.js").Ticket} Ticket */

const move = find("#move", HTMLFormElement);
const newSeat = find("#move select", HTMLSelectElement);
const resend = find("#resend", HTMLFormElement);
/** @type {import("./api.js").Order} */
let shown;
let moving = "";

/** @param {import("./api.js").Seat} place */
const seatName = ({ car, seat }) => (seat ? `Car ${car}, ${seat}` : "Standing");

/** @param {Ticket[]} tickets */
const named = (tickets) => (tickets.length === 1 ? "this ticket" : `these ${tickets.length} tickets`);

const wayBack = () =>
  shown.channel
    ? `must be paid back through ${shown.channel}, and is listed under Attention until then`
    : "goes back the way it came";

/** @param {Ticket[]} tickets */
async function refund(tickets) {
  const path = `/v1/orders/${shown.order}/refund`;
  const ids = tickets.map(({ id }) => id);
  const quote = await call("GET", `${path}?tickets=${ids}`);
  const consequence = `The fee is ${price(quote.fee)}. ${price(quote.refund)} ${wayBack()}.`;
  if (!(await confirmed(`Refund ${named(tickets)}?`, consequence, "Refund"))) return undefined;
  await call("POST", path, { tickets: ids, max_fee: quote.fee.amount });
  return `${price(quote.refund)} is owed to the buyer.`;
}

/** @param {Ticket[]} tickets */
async function revoke(tickets) {
  const path = `/v1/orders/${shown.order}/revoke`;
  const total = price({ ...shown.total, amount: tickets.reduce((sum, ticket) => sum + ticket.price.amount, 0) });
  const money = tickets[0].state === "paid" ? `All of ${total} ${wayBack()}.` : "Nothing has been paid.";
  const consequence = `${money} The buyer will see that the railway cancelled ${named(tickets)}.`;
  if (!(await confirmed(`Revoke ${named(tickets)}?`, consequence, "Revoke"))) return undefined;
  await call("POST", path, { tickets: tickets.map(({ id }) => id) });
  return "Revoked.";
}

/** @param {Ticket} ticket */
async function offerSeats(ticket) {
  /** @type {{seats: import("./api.js").Seat[]}} */
  const { seats } = await call("GET", `/v1/tickets/${ticket.id}/seats`);
  move.hidden = seats.length === 0;
  if (move.hidden) return "No other seat of this class is free for the whole ride.";
  moving = ticket.id;
  write("#move-title", `Move ${ticket.passenger || "the passenger"} on ${ticket.number}`);
  setOptions(
    newSeat,
    seats.map((seat) => [JSON.stringify(seat), seatName(seat)]),
  );
  newSeat.focus();
  return undefined;
}

onSubmit(move, async () => {
  const seat = JSON.parse(newSeat.value);
  await call("POST", `/v1/tickets/${moving}/move`, seat);
  move.hidden = true;
  return `Moved: ${seatName(seat)}.`;
});

onSubmit(resend, async () => {
  await call("POST", `/v1/orders/${shown.order}/resend`, values(resend));
  resend.reset();
  return "The message is in the outbox.";
});

/** @param {Ticket} ticket */
function ticketRow(ticket) {
  const paid = ticket.state === "paid";
  const seats = paid || ticket.state === "held" ? ticket.seats : [];
  const name = `ticket ${ticket.id.split("-")[1]}`;
  const state = ticket.exchanged_for ? link("order", ticket.exchanged_for, "Exchanged") : label(ticket.state);
  return [
    stack(ticket.passenger || "No name", ticket.document, name),
    stack(link("run", ticket.run, ticket.number), `${ticket.from.name} → ${ticket.to.name}`, atStation(ticket.departs)),
    stack(seats.map(seatName).join(", then ") || "None", label(ticket.class)),
    stack(price(ticket.price), label(ticket.type ?? "")),
    stack(state, label(ticket.change ?? "")),
    buttons(
      paid && button("Move", name, () => offerSeats(ticket)),
      paid && button("Refund", name, () => refund([ticket])),
      paid && may("operator") && button("Revoke", name, () => revoke([ticket])),
    ),
  ];
}

function showWholeOrderButtons() {
  const paid = shown.tickets.filter(({ state }) => state === "paid");
  const unpaid = shown.tickets.filter(({ state }) => state === "held" || state === "waitlisted");
  const revocable = paid.length > 1 ? paid : unpaid;
  find("#order-buttons", HTMLElement).replaceChildren(
    ...buttons(
      paid.length > 1 && button("Refund all", "tickets", () => refund(paid)),
      revocable.length > 0 && may("operator") && button("Revoke all", "tickets", () => revoke(revocable)),
    ).children,
  );
  resend.hidden = paid.length === 0;
}

/** @type {import("./main.js").View} */
export async function read(number) {
  /** @type {import("./api.js").Order} */
  const order = await call("GET", `/v1/orders/${encodeURIComponent(number)}`);
  const { actions } = await readActions({ subject: order.order });
  return () => {
    if (order.order !== shown?.order) {
      move.hidden = true;
      resend.reset();
    }
    shown = order;
    write("#order-number", order.order);
    showFacts("#order-facts", {
      State: label(order.state),
      Total: price(order.total),
      Contact: order.contact || "None",
      "Sold by": order.channel,
      Payments: order.charges.join(", "),
      "In exchange for": order.replaces && link("order", order.replaces),
    });
    showWholeOrderButtons();
    showTable("#tickets", {
      name: "Tickets",
      empty: "The order has no tickets.",
      headings: ["Passenger", "Train", "Seat", "Price", "State", ""],
      rows: order.tickets.map(ticketRow),
    });
    const rows = order.refunds.map(refundCells);
    showTable("#refunds", { name: "Refunds", empty: "There are none.", headings: ["Amount", "State", ""], rows });
    showActions("#order-actions", actions);
  };
}
