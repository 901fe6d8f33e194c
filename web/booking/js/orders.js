// The account's orders and tickets, or a guest's orders from this device.

import { api, unless } from "./api.js";
import { fill, h } from "./dom.js";
import { loadDraft } from "./draft.js";
import { price } from "./format.js";
import { field, form, input, notice, submit } from "./forms.js";
import { currentAccount } from "./login.js";
import { pagedList } from "./paged.js";
import { recover } from "./place.js";
import { show } from "./shell.js";
import { changedByRailway } from "./standing.js";
import { orderSummary } from "./summary.js";
import { t } from "./text.js";
import { stateBadge, ticketsView } from "./tickets.js";
import { keptOrders, openKept } from "./tokens.js";

/** @import { Account, Order } from "./types.js" */

/** The order states behind each filter. */
const filters = {
  all: "",
  unpaid: "held,waitlisted",
  paid: "paid,part_refunded",
  past: "cancelled,expired,refunded,exchanged",
};
const guestPage = 10;

export async function open() {
  const draft = loadDraft();
  if (draft) await recover(draft).catch(() => {}); // A guest's order whose answer was lost joins the list.
  const account = await currentAccount();
  if (!account) {
    const login = h("p", { class: "muted" }, t("orders.guest"), " ", h("a", { href: "/account/" }, t("login.title")));
    return show({ title: t("orders.title") }, login, await paged(keptPage));
  }
  const chosen = new URLSearchParams(location.search).get("show") ?? "all";
  const tabs = [...Object.keys(filters), "tickets"].map((name) =>
    h(
      "a",
      { class: "button chip", href: `/orders/?show=${name}`, "aria-current": name === chosen && "true" },
      t(`orders.${name}`),
    ),
  );
  const state = new Map(Object.entries(filters)).get(chosen) ?? "";
  const body =
    chosen === "tickets" ? myTickets(account) : paged((after) => api("GET", "orders", { query: { state, after } }));
  // Orders placed before logging in do not belong to the account.
  const asGuest =
    chosen === "all" && keptOrders().length ? [h("h2", {}, t("orders.device")), await paged(keptPage)] : [];
  show({ title: t("orders.title") }, h("div", { class: "actions" }, tabs), await body, ...asGuest);
}

/** @param {string} after */
async function keptPage(after) {
  const [start, end] = [Number(after), Number(after) + guestPage];
  const asked = keptOrders()
    .slice(start, end)
    .map((kept) => openKept(kept).catch(unless("unknown_order")).catch(unless("not_yours")));
  const orders = (await Promise.all(asked)).flatMap((order) => order ?? []);
  return { orders, next: end < keptOrders().length ? String(end) : undefined };
}

/** @param {(after: string) => Promise<{orders: Order[], next?: string}>} load */
async function paged(load) {
  /** @param {string} after */
  const loadRows = (after) => load(after).then(({ orders, next }) => ({ rows: orders.map(orderRow), next }));
  const first = await loadRows("");
  if (first.rows.length || first.next) return pagedList(first, loadRows);
  return h(
    "div",
    { class: "card stack empty" },
    h("p", {}, t("orders.none")),
    h("a", { class: "button primary", href: "/plan" }, t("search.title")),
  );
}

/**
 * What needs the buyer's attention is shown in place of the order's state.
 * @param {Order} order
 */
function badgeOf(order) {
  if (order.refunds?.some((refund) => refund.state === "failed")) return "refund_failed";
  return changedByRailway(order) ? "changed" : order.state;
}

/** @param {Order} order */
function orderRow(order) {
  const { title, facts } = orderSummary(order);
  return h(
    "li",
    {},
    h(
      "a",
      { class: "card order-link", href: `/orders/${order.order}` },
      h("span", { class: "spread" }, h("strong", {}, title), stateBadge(badgeOf(order))),
      h("span", { class: "spread" }, h("span", { class: "hint" }, facts), order.total && price(order.total)),
    ),
  );
}

/** @param {Account} account */
async function myTickets(account) {
  if (!account.document) return notice("", t("mine.no_document"), h("a", { href: "/account/" }, t("nav.account")));
  const list = h("div");
  async function load() {
    const { tickets } = await api("GET", "tickets");
    fill(list, tickets.length ? ticketsView(tickets) : h("p", { class: "card empty" }, t("mine.none")));
  }
  /** @param {Record<string, string>} values */
  async function claim({ claim_code }) {
    await api("POST", "tickets/claim", { body: { claim_code } });
    await load();
    return notice("good", t("mine.added"));
  }
  await load();
  const ask = form(
    claim,
    h("h2", {}, t("mine.claim")),
    h("p", { class: "muted" }, t("mine.claim_text")),
    h("div", { class: "journey" }, field(t("mine.code"), input("claim_code", { required: true, autocomplete: "off" }))),
    h("div", { class: "actions" }, submit(t("mine.add"))),
  );
  return h("div", { class: "stack" }, list, !account.document_proved && h("section", { class: "card" }, ask));
}
