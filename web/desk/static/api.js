// Calls booking's admin API with the login that this tab has.

import { Problem } from "../../console/static/api.js";

/**
 * @typedef {{amount: number, currency: string, decimals: number}} Money
 * @typedef {{id: string, name: string}} Station
 * @typedef {{car: number, seat: string}} Seat
 * @typedef {{id: string, state: string, change?: string, exchanged_for?: string, type?: string, run: string,
 *   number: string, from: Station, to: Station, departs: string, passenger: string, document: string,
 *   class: string, price: Money, seats: Seat[]}} Ticket
 * @typedef {{id: string, amount: Money, state: string, problem?: string, detail?: string}} Refund
 * @typedef {{order: string, state: string, contact?: string, channel?: string, replaces?: string, total: Money,
 *   charges: string[], refunds: Refund[], tickets: Ticket[]}} Order
 * @typedef {{class: string, places: number, remaining: number, paid: number, waitlisted: number}} Sales
 * @typedef {{channel: string, class: string, places: number, remaining: number, returns_at: string}} Quota
 * @typedef {{run: string, number: string, from: Station, to: Station, departs: string, arrives: string,
 *   in_timetable: boolean, cancelled: boolean, kept_cars: number[], quotas: Quota[],
 *   delay?: {minutes: number, note: string}, classes: Sales[]}} Run
 * @typedef {{name: string, role: string, channel?: string}} Operator
 */

const loginKey = "stanchion_desk_login";
const roles = ["viewer", "support", "operator", "admin"];
/** @type {Operator | null} */
let caller = null;

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
async function request(method, path, body, token = sessionStorage.getItem(loginKey)) {
  const response = await fetch(path, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  }).catch(() => {
    const doubt = method === "GET" ? "" : " Look again before you repeat this: it may have been done.";
    throw new Error(`Booking does not answer.${doubt}`);
  });
  if (response.ok) return response;
  const { status } = response;
  throw new Problem(await response.json().catch(() => ({ status, detail: `The answer was HTTP ${status}.` })));
}

/** @type {(method: string, path: string, body?: unknown) => Promise<any>} */
export async function call(method, path, body) {
  const text = await (await request(method, path, body)).text();
  return text ? JSON.parse(text) : null;
}

/**
 * Saves an answer under the name that it gives, and returns what to tell the user.
 * @param {string} path
 */
export async function download(path) {
  const response = await request("GET", path);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = response.headers.get("Content-Disposition")?.split('"')[1] ?? "";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return `Saved as ${link.download}.`;
}

/**
 * Trades a token for a login. The token itself is not kept.
 * @param {string} token
 */
export async function signIn(token) {
  const response = await request("POST", "/v1/login", undefined, token);
  sessionStorage.setItem(loginKey, (await response.json()).token);
}

export const signedIn = () => sessionStorage.getItem(loginKey) !== null;

export const forgetLogin = () => sessionStorage.removeItem(loginKey);

/** @returns {Promise<Operator>} */
export async function whoAmI() {
  caller ??= await call("GET", "/v1/login");
  return /** @type {Operator} */ (caller);
}

/**
 * Reports whether the user has a role. It only decides what to show: the server checks every request.
 * @param {string} needed
 */
export const may = (needed) => caller !== null && roles.indexOf(caller.role) >= roles.indexOf(needed);
