// The order being filled in. It is kept on the device, for every tab, until it is placed or a day old.

import { recall, remember } from "./storage.js";

/** @import { Passenger, Train } from "./types.js" */

/**
 * @typedef {object} Draft
 * @property {Train[]} trains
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
  if (stored && Date.now() - stored.at < keepMs) return stored.draft;
  forgetDraft();
  return null;
}

/** @param {Draft} draft */
export const saveDraft = (draft) => remember("draft", { at: Date.now(), draft });

export const forgetDraft = () => remember("draft", null);
