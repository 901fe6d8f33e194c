// The tokens of the latest guest orders placed on this device, which are the only key to them.

import { recall, remember } from "./storage.js";

const maxOrders = 50;

/** @returns {{order: string, token: string}[]} newest first */
export const keptOrders = () => recall("orders") ?? [];

/** @type {(order: string, token: string) => boolean} */
export const keepToken = (order, token) =>
  remember("orders", [{ order, token }, ...keptOrders().filter((kept) => kept.order !== order)].slice(0, maxOrders));
