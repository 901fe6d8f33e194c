/** @import { Money, Offer, Passenger, Train } from "./types.js" */

/**
 * What can be bought for a whole journey: a class on each of its trains, priced together.
 * @typedef {{classes: string[], remaining: number, remaining_with_seat_change: number, price: Money}} JourneyOffer
 */

/**
 * Offers the classes that all the trains have. If there are none, it pairs the cheapest with the cheapest, and so on.
 * @param {Train[]} trains
 * @returns {JourneyOffer[]}
 */
export function offersFor(trains) {
  const common = trains[0].classes
    .map((first) => trains.flatMap((train) => train.classes.filter((offer) => offer.class === first.class)))
    .filter((parts) => parts.length === trains.length);
  if (common.length) return common.map(combine);
  const ranked = trains.map((train) => [...train.classes].sort((a, b) => a.price.amount - b.price.amount));
  if (ranked.some((offers) => !offers.length)) return [];
  const length = Math.max(...ranked.map((offers) => offers.length));
  return Array.from({ length }, (_, rank) => combine(ranked.map((offers) => offers[rank] ?? offers.at(-1))));
}

/** @param {Offer[]} parts */
const combine = (parts) => ({
  classes: parts.map((part) => part.class),
  remaining: Math.min(...parts.map((part) => part.remaining)),
  remaining_with_seat_change: Math.min(...parts.map((part) => part.remaining_with_seat_change)),
  price: sum(parts.map((part) => part.price)),
});

/** @param {Money[]} prices */
const sum = (prices) => ({ ...prices[0], amount: prices.reduce((total, price) => total + price.amount, 0) });

/** @type {(offer: Offer, passenger: Passenger) => Money} */
export const fareOf = (offer, { type = "" }) => (type && offer.type_prices?.[type]) || offer.price;

/**
 * Returns the offer that a passenger has chosen on each train.
 * @type {(trains: Train[], passenger: Passenger) => Offer[]}
 */
export const chosenOffers = (trains, passenger) =>
  trains.map((train, i) => {
    const chosen = (i > 0 && passenger.connection_class) || passenger.class;
    return train.classes.find((offer) => offer.class === chosen) ?? train.classes[0];
  });

/** @type {(trains: Train[], passengers: Passenger[]) => Money} */
export const totalPrice = (trains, passengers) =>
  sum(passengers.flatMap((person) => chosenOffers(trains, person).map((offer) => fareOf(offer, person))));

/** @type {(alternative: import("./draft.js").Alternative, passengers: Passenger[]) => Money} */
export const alternativePrice = ({ trains, classes }, passengers) =>
  totalPrice(
    trains,
    passengers.map((person) => ({ ...person, class: classes[0], connection_class: classes[1] })),
  );
