/** @import { Offer, Train } from "./types.js" */

/**
 * Returns what can be bought for a whole journey: the classes that all its trains have, priced together.
 * @param {Train[]} trains
 * @returns {Offer[]}
 */
export function offersFor(trains) {
  return trains[0].classes.flatMap((first) => {
    const parts = trains.flatMap((train) => train.classes.filter((offer) => offer.class === first.class));
    if (parts.length < trains.length) return [];
    return {
      ...first,
      remaining: Math.min(...parts.map((part) => part.remaining)),
      remaining_with_seat_change: Math.min(...parts.map((part) => part.remaining_with_seat_change)),
      price: { ...first.price, amount: parts.reduce((sum, part) => sum + part.price.amount, 0) },
    };
  });
}
