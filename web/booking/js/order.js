// One order: its countdown while held, its tickets once paid. It follows the order until nothing more can happen unasked.

import { choiceNotice, waitingFor } from "./alternatives.js";
import { api } from "./api.js";
import { pdfButton } from "./barcode.js";
import { confirmThat, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { countdown, price } from "./format.js";
import { action, button, field, form, linkInput, notice, submit } from "./forms.js";
import { expectsLogin } from "./login.js";
import { config, until } from "./railway.js";
import { askRefund } from "./refund.js";
import { show } from "./shell.js";
import { changedByRailway, orderTitle, refundable, standingView } from "./standing.js";
import { exchangeNotices } from "./successor.js";
import { language, t } from "./text.js";
import { ticketsView } from "./tickets.js";
import { keepToken, keptOrders, openKept } from "./tokens.js";

/** @import { Order } from "./types.js" */

const id = location.pathname.slice("/orders/".length);
/** The provider says that the buyer has paid, which only its callback can make true. */
const returned = new URLSearchParams(location.search).has("paid");
/** @type {Record<string, number>} */
const refreshMs = { queued: 1000, held: returned ? 1000 : 5000, waitlisted: 5000 };
const lastMinuteMs = 60_000;
const owedRefreshMs = 3000;

/** From the address or the device. A logged-in buyer needs none. */
let token = location.hash.slice(1);
let shown = "";
let refresher = 0;
let ticker = 0;

/** @returns {Record<string, string>} */
const headers = () => (token ? { "Order-Token": token } : {});

/** @type {(method: string, path: string, request?: object) => Promise<any>} */
const call = (method, path, request) => api(method, `orders/${id}${path}`, { ...request, headers: headers() });

/** @returns {Promise<Order>} */
const reveal = () => call("GET", "", { query: { reveal: "true" } });

export async function open() {
  const kept = !token && keptOrders().find((other) => other.order === id);
  const guestOrder = kept && (await openKept(kept));
  if (guestOrder) token = kept.token;
  /** @type {Order} */
  const order = guestOrder || (await call("GET", ""));
  // A token in the address would be shared with the address, so it goes where the device has another way in.
  if (location.hash && (order.account ? expectsLogin() : keepToken(id, token))) {
    history.replaceState(null, "", location.pathname);
  }
  draw(order);
  addEventListener("visibilitychange", () => document.hidden || refresh());
}

/** A failure leaves the page as it is, unless the buyer has logged out. */
function refresh() {
  call("GET", "").then(draw, ({ code }) => (code === "not_yours" ? location.reload() : draw(JSON.parse(shown))));
}

/** @param {Order} order */
function draw(order) {
  clearTimeout(refresher);
  const left = order.state === "held" && order.pay_by ? until(order.pay_by) : Number.POSITIVE_INFINITY;
  const owed = order.refunds?.some((refund) => refund.state === "owed");
  const delay = owed ? owedRefreshMs : Math.min(refreshMs[order.state], Math.max(left, 1000));
  if (delay) refresher = setTimeout(refresh, delay);
  if (shown === JSON.stringify(order)) return;
  shown = JSON.stringify(order);

  clearInterval(ticker);
  show(
    { title: orderTitle(order) },
    h("p", { class: "muted", id: "order", "data-state": order.state }, t("order.number", { order: id })),
    ...standingView(order, refundButton("free-refund", t("refund.free_title"))),
    ...exchangeNotices(order, reveal),
    choiceNotice(order),
    order.state === "held" && payment(order),
    ticketsView(order.tickets ?? []),
    waitingFor(order),
    h(
      "div",
      { class: "card spread" },
      totalView(order),
      h("div", { class: "actions" }, download(order), actions(order)),
    ),
  );
}

/** @param {Order} order */
function payment({ pay_by: deadline = "", total, exchange }) {
  const due = exchange?.to_pay ?? total;
  const timer = h("span", { role: "timer" });
  function tick() {
    timer.textContent = countdown(until(deadline));
    timer.className = until(deadline) < lastMinuteMs ? "countdown warn" : "countdown";
  }
  tick();
  ticker = setInterval(tick, 250);
  const pay = submit(t("order.pay", { total: due ? price(due) : "" }));
  pay.id = "checkout";
  async function send() {
    const page = new URL((await call("POST", "/pay")).pay_url, location.href);
    if (config.payments === "sandbox") page.searchParams.set("lang", language);
    location.assign(page);
  }
  return h(
    "section",
    { class: "card" },
    form(
      send,
      returned && notice("", t("order.confirming")),
      h("div", { class: "spread" }, h("p", {}, h("span", { class: "hint" }, t("order.time_left")), timer), pay),
      h("p", { class: "hint" }, t(config.payments === "sandbox" ? "order.held_sandbox" : "order.held")),
    ),
  );
}

/** @param {Order} order */
const totalView = ({ total }) =>
  h("p", {}, total && [h("span", { class: "hint" }, t("order.total")), h("strong", { class: "total" }, price(total))]);

/** @param {Order} order */
const download = ({ tickets = [] }) =>
  tickets.some((ticket) => ticket.barcode) && pdfButton(id, () => call("GET", "/tickets.pdf"));

/** @param {Order} order */
function actions(order) {
  const { state, tickets = [] } = order;
  const pending = state === "held" || state === "waitlisted";
  const link = token && !order.account && button(t("order.link"), showLink, { id: "link" });
  const cancel = async () => draw(await call("POST", "/cancel"));
  const askCancel = () => confirmThat(t("order.cancel"), cancel, h("p", {}, t(`order.cancel_${state}`)));
  if (pending) return [link, button(t("order.cancel"), askCancel, { id: "cancel" })];
  const exchange = tickets.some((ticket) => ticket.exchangeable) && action("exchange", t("exchange.title"), askWhich);
  if (changedByRailway(order)) return [link, exchange];
  if (tickets.some(refundable)) return [link, exchange, refundButton("refund", t("refund.title"))];
  return [link, h("a", { class: "button primary", href: "/plan" }, t("search.title"))];
}

/**
 * The dialog shows whole names, so that the buyer can tell their passengers apart.
 * @type {(id: string, label: string) => HTMLElement}
 */
function refundButton(id, label) {
  async function ask() {
    const { tickets = [] } = await reveal();
    if (!tickets.some(refundable)) return refresh();
    askRefund(tickets.filter(refundable), (method, request) => call(method, "/refund", request), draw);
  }
  return action(id, label, ask);
}

async function askWhich() {
  const [{ askExchange }, { tickets = [] }] = await Promise.all([import("./exchange.js"), reveal()]);
  const exchangeable = tickets.filter((ticket) => ticket.exchangeable);
  if (exchangeable.length) askExchange({ tickets: exchangeable, headers: headers() });
  else refresh();
}

function showLink() {
  const link = linkInput(`/orders/${id}#${token}`);
  openDialog(t("order.link"), field(t("order.link_label"), link, t("order.link_hint")));
  link.focus();
}
