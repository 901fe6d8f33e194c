// The order being filled in. It is kept on the device, for every tab, until it is placed or a day old.

import { recall, remember } from "./storage.js";

/** @import { Passenger, Train } from "./types.js" */

/** @typedef {{trains: Train[], classes: string[]}} Alternative a journey, and the party's class on each train */

/**
 * @typedef {object} Draft
 * @property {Train[]} trains
 * @property {Alternative[]} alternatives the best first
 * @property {Passenger[]} passengers
 * @property {string} contact
 * @property {boolean} allow_seat_change
 * @property {boolean} waitlist
 * @property {{key: string, body: string}} [attempt] what was last sent, while its outcome is unknown
 */

const keepMs = 24 * 3600_000;

/** @returns {Draft | null} */
export function loadDraft() {
  const stored = recall("draft");
  if (stored && Date.now() - stored.at < keepMs) return withDecimals({ alternatives: [], ...stored.draft });
  forgetDraft();
  return null;
}

/**
 * A draft that release 0.1.0 saved does not say how many decimals its prices have. Its page took them from the browser.
 * @param {Draft} draft
 */
function withDecimals(draft) {
  for (const { price } of draft.trains.flatMap((train) => train.classes)) {
    const format = new Intl.NumberFormat("en", { style: "currency", currency: price.currency });
    price.decimals ??= format.resolvedOptions().maximumFractionDigits ?? 2;
  }
  return draft;
}

/** @param {Draft} draft */
export const saveDraft = (draft) => remember("draft", { at: Date.now(), draft });

export const forgetDraft = () => remember("draft", null);
