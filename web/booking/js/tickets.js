import { barcodeView } from "./barcode.js";
import { carMap, hasCars } from "./carmap.js";
import { fill, h } from "./dom.js";
import { clock, day, named, price } from "./format.js";
import { notice } from "./forms.js";
import { rideView, stopsOf } from "./ride.js";
import { unusable } from "./standing.js";
import { t, term } from "./text.js";

/** @import { Seat, Ticket } from "./types.js" */

/** @type {Record<string, string>} */
const tones = {
  paid: "good",
  part_refunded: "good",
  held: "warn",
  waitlisted: "warn",
  changed: "warn",
  rejected: "bad",
  unusable: "bad",
  refund_failed: "bad",
};

/** @param {string} state of an order or a ticket */
export const stateBadge = (state) => h("span", { class: `badge ${tones[state] ?? ""}` }, term("state", state));

/** @param {Ticket} ticket */
const live = (ticket) => /^(held|paid)$/.test(ticket.state) && !unusable(ticket);

/** @param {Ticket} ticket */
const seatsOf = (ticket) => (unusable(ticket) ? [] : ticket.seats.filter((seat) => seat.seat));

/** What the railway does to a whole ride is said once, and not on each of its tickets. */
const aboutRide = /^(withdrawn|stop_dropped|run_cancelled|connection_lost)$/;

/**
 * Returns what the railway did to a ticket. A change no longer matters once the ticket has ended.
 * @param {Ticket} ticket
 */
const eventOf = ({ state, reason, change }) => reason ?? (/^(held|paid|waitlisted)$/.test(state) ? change : "") ?? "";

/** @param {Ticket[]} tickets of one ride */
function rideNotices(tickets) {
  const events = new Set(tickets.map(eventOf).filter((event) => aboutRide.test(event)));
  if (events.size) return [...events].map((event) => notice("bad", term("ticket.event", event)));
  const moved = tickets.find((ticket) => eventOf(ticket) && (ticket.sold_departs || ticket.sold_arrives));
  if (!moved) return [];
  const [departs, arrives] = [moved.sold_departs ?? moved.departs, moved.sold_arrives ?? moved.arrives];
  return [notice("warn", t("ticket.retimed", { day: day(departs), departs: clock(departs), arrives: clock(arrives) }))];
}

/**
 * Draws a card for each ride, with its tickets and the maps of their cars.
 * @param {Ticket[]} tickets
 */
export function ticketsView(tickets) {
  const rides = [...new Set(tickets.map((ticket) => ticket.ride))].map((ride) => {
    const riding = tickets.filter((ticket) => ticket.ride === ride);
    const [first] = riding;
    const card = h(
      "section",
      { class: "card stack" },
      h("h2", {}, day(first.departs)),
      h("div", { class: "journey" }, rideView(first)),
      rideNotices(riding),
      riding.map(ticketView),
    );
    const seats = riding.filter(live).flatMap(seatsOf);
    const maps = [...new Set(seats.map((seat) => seat.car))].map((car) =>
      carMap(
        first,
        car,
        seats.filter((seat) => seat.car === car).map((seat) => seat.seat),
      ),
    );
    // A ticket stands without its map, which a past run no longer has.
    Promise.all(maps.map((map) => map.catch(() => ""))).then((drawn) => card.append(...drawn));
    return card;
  });
  return h("div", { class: "stack" }, rides);
}

/** @param {Ticket} ticket */
function ticketView(ticket) {
  const seats = seatsOf(ticket);
  const places = seats.map((seat) =>
    h("p", {}, h("span", { class: "place" }, seatName(ticket, seat)), seats.length > 1 && stretch(ticket, seat)),
  );
  const event = eventOf(ticket);
  const note = !aboutRide.test(event) && term("ticket.event", event, "");
  const fare = ticket.type && `${term("passenger_type", ticket.type)} · `;
  const badge = ticket.state === "paid" && unusable(ticket) ? "unusable" : ticket.state;
  return h(
    "div",
    { class: live(ticket) || ticket.state === "waitlisted" ? "ticket" : "ticket over" },
    h("p", {}, h("strong", {}, ticket.passenger), h("span", { class: "hint" }, ticket.document)),
    h(
      "div",
      { class: "places" },
      places,
      h("p", { class: seats.length ? "hint" : "place" }, term("class", ticket.class)),
    ),
    h("p", { class: "fare" }, h("span", {}, fare, price(ticket.price)), stateBadge(badge)),
    note && h("p", { class: `event ${live(ticket) ? "warn" : "bad"}` }, note),
    ticket.barcode && barcodeView(ticket.barcode),
    ticket.state === "paid" && h("p", { class: "hint id" }, t("ticket.id", { id: ticket.id })),
    ticket.claim_code && h("p", { class: "hint id" }, t("ticket.code", { code: ticket.claim_code })),
  );
}

/**
 * @param {Ticket} ticket
 * @param {Seat} seat
 */
export function seatName(ticket, { car, seat, berth }) {
  if (!berth && !hasCars(ticket, car)) return t("ticket.seat_only", { seat });
  if (!berth) return t("ticket.seat", { car, seat });
  return t("ticket.berth", { car, seat: seat.replace(`-${berth}`, ""), berth: term("berth", berth) });
}

/**
 * Says which part of the ride a seat is for.
 * @param {Ticket} ticket
 * @param {Seat} seat
 */
function stretch(ticket, seat) {
  const element = h("span", { class: "hint" });
  stopsOf(ticket.ride)
    .catch(() => [ticket.from, ticket.to])
    .then((stops) => {
      const names = [seat.from, seat.to].map((id) => named(stops.find((stop) => stop.id === id) ?? { id, name: id }));
      fill(element, names.join(" → "));
    });
  return element;
}
