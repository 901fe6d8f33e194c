import { clock, day, named } from "./format.js";
import { t } from "./text.js";

/**
 * Words an order in two short lines.
 * @param {import("./types.js").Order} order
 */
export function orderSummary({ order, tickets = [] }) {
  const [first, last] = [tickets[0], tickets[tickets.length - 1]];
  if (!first) return { title: t("order.number", { order }), facts: "" };
  const departure = `${day(first.departs)} ${clock(first.departs)}`;
  return {
    title: `${named(first.from)} → ${named(last.to)}`,
    facts: [departure, first.number, t("orders.count", { count: tickets.length })].join(" · "),
  };
}
