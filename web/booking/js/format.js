// Times are shown as the station's own clock reads, which is how the API writes them.

import { language, t } from "./text.js";

/** @param {import("./types.js").Money} money */
export function price({ amount, currency }) {
  const style = /** @type {const} */ ({ style: "currency", currency, currencyDisplay: "narrowSymbol" });
  const digits = new Intl.NumberFormat(language, style).resolvedOptions().maximumFractionDigits ?? 2;
  const whole = amount % 10 ** digits === 0;
  return (amount / 10 ** digits).toLocaleString(language, { ...style, minimumFractionDigits: whole ? 0 : digits });
}

/** @param {import("./types.js").Station} station */
export const named = (station) => station.names?.[language] ?? station.name;

/** @param {string} time */
export const clock = (time) => time.slice(11, 16);

/** @param {string} time a time or a date */
const midnight = (time) => Date.parse(time.slice(0, 10));

const dayMs = 86_400_000;

/** @param {string} time a time or a date */
export const day = (time) =>
  new Date(midnight(time)).toLocaleDateString(language, {
    weekday: "short",
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });

/** @type {(from: string, to: string) => number} */
export const daysBetween = (from, to) => (midnight(to) - midnight(from)) / dayMs;

/** @type {(date: string, days: number) => string} */
export const addDays = (date, days) => new Date(midnight(date) + days * dayMs).toISOString().slice(0, 10);

/** @type {(from: string, to: string) => string} */
export function duration(from, to) {
  const minutes = Math.round((Date.parse(to) - Date.parse(from)) / 60_000);
  return t(minutes < 60 ? "time.minutes" : "time.hours", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}

/** @param {number} ms */
export function countdown(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
