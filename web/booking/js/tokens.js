// The tokens of the latest guest orders placed on this device, which are the only key to them.
// An account's order leaves none behind, since its owner may log out.

import { api } from "./api.js";
import { recall, remember } from "./storage.js";

/** @import { Order } from "./types.js" */
/** @typedef {{order: string, token: string}} Kept */

const maxOrders = 50;

/** @returns {Kept[]} newest first */
export const keptOrders = () => recall("orders") ?? [];

/** @param {string} order */
const others = (order) => keptOrders().filter((kept) => kept.order !== order);

/** @type {(order: string, token: string) => boolean} */
export const keepToken = (order, token) => remember("orders", [{ order, token }, ...others(order)].slice(0, maxOrders));

/**
 * Keeps a new order's token if it is a guest's, and returns the address of its page.
 * @param {Order} order
 */
export const keepOrder = ({ order, token = "", account }) =>
  account || keepToken(order, token) ? `/orders/${order}` : `/orders/${order}#${token}`;

/**
 * Fetches a kept order. If it proves to be an account's, its token is forgotten and the result is null.
 * @param {Kept} kept
 * @returns {Promise<Order | null>}
 */
export async function openKept({ order, token }) {
  const found = await api("GET", `orders/${order}`, { headers: { "Order-Token": token } });
  if (!found.account) return found;
  remember("orders", others(order));
  return null;
}
