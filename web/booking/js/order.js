// One order: its countdown while held, its tickets once paid. It follows the order until nothing more can happen unasked.

import { api } from "./api.js";
import { confirmThat, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { countdown, price } from "./format.js";
import { button, field, form, input, notice, submit } from "./forms.js";
import { config, until } from "./railway.js";
import { askRefund } from "./refund.js";
import { show } from "./shell.js";
import { language, t, term } from "./text.js";
import { ticketsView } from "./tickets.js";
import { keepToken, keptOrders } from "./tokens.js";

/** @import { Order } from "./types.js" */

const id = location.pathname.slice("/orders/".length);
const token = location.hash.slice(1) || keptOrders().find((kept) => kept.order === id)?.token;
/** The provider says that the buyer has paid, which only its callback can make true. */
const returned = new URLSearchParams(location.search).has("paid");
/** @type {Record<string, number>} */
const refreshMs = { queued: 1000, held: returned ? 1000 : 5000, waitlisted: 5000 };
const lastMinuteMs = 60_000;

let shown = "";
let refresher = 0;
let ticker = 0;

/** @type {(method: string, path: string, request?: object) => Promise<any>} */
const call = (method, path, request) =>
  api(method, `orders/${id}${path}`, { ...request, headers: token ? { "Order-Token": token } : {} });

export async function open() {
  const order = await call("GET", "");
  // A token in the address would be shared with the address, so it moves to the device.
  if (location.hash && token && keepToken(id, token)) history.replaceState(null, "", location.pathname);
  draw(order);
}

/** @param {Order} order */
function draw(order) {
  clearTimeout(refresher);
  const left = order.state === "held" && order.pay_by ? until(order.pay_by) : Number.POSITIVE_INFINITY;
  const delay = Math.min(refreshMs[order.state], Math.max(left, 1000));
  if (delay) refresher = setTimeout(() => call("GET", "").then(draw, () => draw(order)), delay);
  if (shown === JSON.stringify(order)) return;
  shown = JSON.stringify(order);

  clearInterval(ticker);
  show(
    { title: term("order.title", order.state, term("state", order.state)) },
    h("p", { class: "muted", id: "order", "data-state": order.state }, t("order.number", { order: id })),
    order.state === "held" ? payment(order) : explanation(order),
    ticketsView(order.tickets ?? []),
    h("div", { class: "card spread" }, totals(order), h("div", { class: "actions" }, actions(order))),
  );
}

/** @param {Order} order */
function payment({ pay_by: deadline = "", total }) {
  const timer = h("span", { role: "timer" });
  function tick() {
    timer.textContent = countdown(until(deadline));
    timer.className = until(deadline) < lastMinuteMs ? "countdown warn" : "countdown";
  }
  tick();
  ticker = setInterval(tick, 250);
  const pay = submit(t("order.pay", { total: total ? price(total) : "" }));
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
function explanation({ state, reason }) {
  const text = (reason && term("problem", reason, "")) || term("order.about", state, "");
  return text && notice(state === "paid" ? "good" : state === "rejected" ? "bad" : "", text);
}

/** @param {Order} order */
function totals({ total, refunded }) {
  return h(
    "p",
    {},
    total && [h("span", { class: "hint" }, t("order.total")), h("strong", { class: "total" }, price(total))],
    !!refunded?.amount && h("span", { class: "hint" }, t("order.refunded", { amount: price(refunded) })),
  );
}

/** @param {Order} order */
function actions({ state, tickets = [] }) {
  const paid = tickets.filter((ticket) => ticket.state === "paid");
  const pending = state === "held" || state === "waitlisted";
  if (!pending && !paid.length) return [h("a", { class: "button primary", href: "/plan" }, t("search.title"))];
  const cancel = () =>
    confirmThat(
      t("order.cancel"),
      async () => draw(await call("POST", "/cancel")),
      h("p", {}, t(`order.cancel_${state}`)),
    );
  const refund = () => askRefund(paid, (method, request) => call(method, "/refund", request), draw);
  return [
    token && button(t("order.link"), showLink, { id: "link" }),
    pending ? button(t("order.cancel"), cancel, { id: "cancel" }) : button(t("refund.title"), refund, { id: "refund" }),
  ];
}

function showLink() {
  const link = input("link", {
    readonly: true,
    value: `${location.origin}/orders/${id}#${token}`,
    onfocus: () => link.select(),
  });
  openDialog(t("order.link"), field(t("order.link_label"), link, t("order.link_hint")));
  link.focus();
}
