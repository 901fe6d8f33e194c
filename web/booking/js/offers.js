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
  price: sum(parts),
});

/** @param {Offer[]} parts */
const sum = (parts) => ({ ...parts[0].price, amount: parts.reduce((total, part) => total + part.price.amount, 0) });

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
export const totalPrice = (trains, passengers) => sum(passengers.flatMap((person) => chosenOffers(trains, person)));
