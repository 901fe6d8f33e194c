// Tells on either order of an exchange how that stands, and leads from the earlier to the later.

import { h } from "./dom.js";
import { action, notice } from "./forms.js";
import { expectsLogin } from "./login.js";
import { t } from "./text.js";
import { keepOrder } from "./tokens.js";

/** @import { Order } from "./types.js" */

/**
 * Goes to an order whose token is known. An account's order may have been opened by its link, without a login.
 * @param {Order} order
 */
export const openOrder = (order) =>
  location.assign(order.account && !expectsLogin() ? `/orders/${order.order}#${order.token}` : keepOrder(order));

/**
 * @param {Order} order
 * @param {() => Promise<Order>} reveal fetches it with its tokens
 */
export function exchangeNotices(order, reveal) {
  const { tickets = [] } = order;
  const successors = new Set(tickets.flatMap((ticket) => ticket.successor?.order ?? []));
  const onward = [...successors].map((number, i) => {
    const at = tickets.findIndex((ticket) => ticket.successor?.order === number);
    async function open() {
      const successor = (await reveal()).tickets?.[at].successor;
      if (successor) openOrder({ ...order, ...successor });
      else location.reload();
    }
    const done = tickets[at].state === "exchanged";
    const text = h("p", {}, t(done ? "exchange.replaced" : "exchange.pending", { order: number }));
    return notice(done ? "" : "warn", text, action(`successor-${i}`, t("exchange.open"), open));
  });
  return [origin(order), ...onward];
}

/** @param {Order} order */
function origin({ exchange, state }) {
  if (!exchange) return null;
  if (state === "held") return notice("", t("exchange.held", { order: exchange.order }));
  if (/^(cancelled|expired)$/.test(state)) return notice("", t("exchange.not_made", { order: exchange.order }));
  return h("p", { class: "muted" }, t("exchange.replaces", { order: exchange.order }));
}
