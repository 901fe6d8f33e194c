// Deleting the account, after saying what that does to its orders.

import { api } from "./api.js";
import { confirmThat } from "./dialog.js";
import { h } from "./dom.js";
import { choice, field, linkInput, notice } from "./forms.js";
import { logOut } from "./login.js";
import { knownPassword } from "./profile.js";
import { until } from "./railway.js";
import { refundable } from "./standing.js";
import { orderSummary } from "./summary.js";
import { t } from "./text.js";
import { keepToken } from "./tokens.js";

/** @import { Order } from "./types.js" */

/** @param {() => Promise<void>} done */
export async function askToDelete(done) {
  const orders = await ordersIn("held,waitlisted,paid,part_refunded");
  const unpaid = orders.filter((order) => /^(held|waitlisted)$/.test(order.state));
  const upcoming = orders.filter(({ tickets = [] }) =>
    tickets.some((ticket) => refundable(ticket) || (ticket.state === "paid" && until(ticket.arrives) > 0)),
  );
  const keep = h("input", { type: "checkbox", checked: true });

  /** @param {Record<string, string>} values */
  async function send({ current_password }) {
    await api("DELETE", "account", { body: { current_password } });
    await logOut().catch(() => {}); // The login has ended with the account.
    if (keep.checked) for (const { order, token = "" } of upcoming) keepToken(order, token);
    await done();
  }

  const paidTickets = [
    notice("warn", h("p", {}, t("delete.paid", { count: upcoming.length })), h("p", {}, t("delete.paid_text"))),
    ...upcoming.map(privateLink),
    choice(keep, t("delete.keep")),
  ];
  confirmThat(
    t("account.delete"),
    send,
    h("p", {}, t("delete.warning")),
    unpaid.length > 0 && notice("warn", t("delete.unpaid", { count: unpaid.length })),
    ...(upcoming.length ? paidTickets : []),
    knownPassword("current_password", t("account.current_password")),
  );
}

/** @param {Order} order */
function privateLink(order) {
  const { title, facts } = orderSummary(order);
  return field(title, linkInput(`/orders/${order.order}#${order.token}`), facts);
}

/** @param {string} state order states, separated by commas */
async function ordersIn(state) {
  /** @type {Order[]} */
  const orders = [];
  let after = "";
  do {
    const page = await api("GET", "orders", { query: { state, after, reveal: "true" } });
    orders.push(...page.orders);
    after = page.next;
  } while (after);
  return orders;
}
