/** @param {number} value */
export const count = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${count(seconds / 3600)} h`;
}

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB", { timeStyle: "short" });

/** @param {string} time */
function day(time) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short", year }).replace(",", "");
}

/** @param {string} time */
export const moment = (time) => `${day(time)}, ${clock(time)}`;

/** @type {(from: string, to: string) => string} */
export const period = (from, to) => `${moment(from)} – ${day(from) === day(to) ? clock(to) : moment(to)}`;

/**
 * Turns a name of the API, such as "queue_full", into a label.
 * @param {string} name
 */
export const label = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
