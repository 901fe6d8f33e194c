// Times are shown as the station's own clock reads, which is how the API writes them.

import { language, t, term } from "./text.js";

/** @param {import("./types.js").Money} money */
export function price({ amount, currency, decimals }) {
  const digits = amount % 10 ** decimals ? decimals : 0;
  const style = /** @type {const} */ ({ style: "currency", currency });
  const format = { ...style, minimumFractionDigits: digits, maximumFractionDigits: digits };
  return (amount / 10 ** decimals).toLocaleString(language, format);
}

/** @param {import("./types.js").Station} station */
export function named(station) {
  const name = station.names?.[language] ?? station.name;
  return station.city ? t("search.city", { name }) : name;
}

/**
 * Names a ride's vehicle, such as "Train G1" or "Bus 12".
 * @param {import("./types.js").Ride} ride
 */
export const vehicle = ({ mode = "train", number }) =>
  term("mode", mode, "") ? t(`mode.${mode}`, { number }) : t("mode.other", { number });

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
