// Brings the prices of a draft up to date.

import { api, Problem } from "./api.js";

/** @import { Train } from "./types.js" */

/** @param {import("./draft.js").Draft} draft */
export async function refreshPrices(draft) {
  const trains = [draft, ...draft.alternatives].flatMap((choice) => choice.trains);
  await Promise.all(trains.map(async (train) => Object.assign(train, await findAgain(train))));
}

/**
 * @param {Train} train
 * @returns {Promise<Train>}
 */
async function findAgain(train, after = "") {
  const query = { from: train.from.id, to: train.to.id, date: train.departs.slice(0, 10), ...(after && { after }) };
  /** @type {{trains: Train[], next?: string}} */
  const { trains, next } = await api("GET", "trains", { query });
  const found = trains.find(({ number, departs }) => number === train.number && departs === train.departs);
  if (found) return found;
  if (next) return findAgain(train, next);
  throw new Problem({ code: "unknown_ride" });
}
