import { api } from "./api.js";

/** @type {import("./types.js").Config} */
export const config = await api("GET", "config");

const skew = Date.parse(config.now) - Date.now();

/**
 * Returns the milliseconds until a time by the railway's clock, however wrong the device's is.
 * @param {string} time
 */
export const until = (time) => Date.parse(time) - skew - Date.now();
