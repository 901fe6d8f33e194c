import { h } from "./dom.js";
import { clock, day, price } from "./format.js";
import { button } from "./forms.js";
import { offersFor } from "./offers.js";
import { config } from "./railway.js";
import { journeyView } from "./ride.js";
import { t, term } from "./text.js";

/** @import { JourneyOffer } from "./offers.js" */
/** @import { Train } from "./types.js" */

const fewSeats = 10;

/** Warns that the prices are not the railway's own, where that is so. */
export const faresNote = () =>
  Boolean(config.illustrative_fares) && h("p", { class: "hint illustrative" }, t("offer.illustrative"));

/**
 * Draws one search result, with a button for each class.
 * @param {Train[]} trains
 * @param {(trains: Train[], offer: JourneyOffer) => void} choose
 * @param {boolean} waitlist whether what is sold out can be chosen
 */
export function resultView(trains, choose, waitlist) {
  const held = trains.find((train) => train.sale !== "open");
  // An order can be prepared before its sale opens.
  const disabled = trains.some((train) => train.sale !== "open" && train.sale !== "not_yet");
  const offers = offersFor(trains).map((offer) => {
    const label = [...new Set(offer.classes)].map((name) => term("class", name)).join(" + ");
    const element = button(label, () => choose(trains, offer), {
      class: "offer",
      disabled: disabled || !(waitlist || offer.remaining_with_seat_change),
      "data-class": offer.classes[0],
    });
    element.append(h("strong", {}, price(offer.price)), held ? "" : availability(offer, waitlist));
    return element;
  });
  const name = trains.map((train) => `${train.number} ${clock(train.departs)}`).join(", ");
  return h(
    "li",
    { class: "card train" },
    journeyView(trains),
    h(
      "div",
      { class: "stack" },
      held && h("p", { class: "hint" }, saleNote(held)),
      h("div", { class: "offers", role: "group", "aria-label": name }, offers),
    ),
  );
}

/** @param {Train} train */
function saleNote({ sale, opens_at: opens }) {
  return opens && sale === "not_yet" ? t("sale.opens", { day: day(opens), time: clock(opens) }) : term("sale", sale);
}

/** @type {(offer: JourneyOffer, waitlist: boolean) => HTMLElement} */
function availability({ remaining, remaining_with_seat_change: withChange }, waitlist) {
  if (remaining)
    return h("small", { class: remaining < fewSeats ? "warn" : "good" }, t("offer.left", { count: remaining }));
  if (withChange) return h("small", { class: "warn" }, t("offer.seat_change", { count: withChange }));
  return h("small", {}, t(waitlist ? "offer.sold_out" : "offer.full"));
}
