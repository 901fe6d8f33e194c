import { carMap } from "./carmap.js";
import { fill, h } from "./dom.js";
import { day, named, price } from "./format.js";
import { rideView, stopsOf } from "./ride.js";
import { t, term } from "./text.js";

/** @import { Seat, Ticket } from "./types.js" */

/** @type {Record<string, string>} */
const tones = { paid: "good", part_refunded: "good", held: "warn", waitlisted: "warn", rejected: "bad" };

/** @param {string} state of an order or a ticket */
export const stateBadge = (state) => h("span", { class: `badge ${tones[state] ?? ""}` }, term("state", state));

/** @param {Ticket} ticket */
const live = (ticket) => ticket.state === "held" || ticket.state === "paid";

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
      riding.map(ticketView),
    );
    const seats = riding.filter(live).flatMap((ticket) => ticket.seats.filter((seat) => seat.seat));
    const maps = [...new Set(seats.map((seat) => seat.car))].map((car) =>
      carMap(
        ride,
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
  const seats = ticket.seats.filter((seat) => seat.seat);
  const places = seats.map((seat) =>
    h("p", {}, h("span", { class: "place" }, seatName(seat)), seats.length > 1 && stretch(ticket, seat)),
  );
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
    h("p", { class: "fare" }, h("span", {}, price(ticket.price)), stateBadge(ticket.state)),
    ticket.state === "paid" && h("p", { class: "hint id" }, t("ticket.id", { id: ticket.id })),
    ticket.claim_code && h("p", { class: "hint id" }, t("ticket.code", { code: ticket.claim_code })),
  );
}

/** @param {Seat} seat */
function seatName({ car, seat, berth }) {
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
