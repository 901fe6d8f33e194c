// Exchanges paid tickets: which of them, for which train, and at what price. It takes the place of the order's page.

import { api, Problem } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { day, price } from "./format.js";
import { button, form, notice, submit } from "./forms.js";
import { joinLine, line } from "./line.js";
import { decided, undecided, uuid } from "./place.js";
import { ticketChoice } from "./refund.js";
import { journeyView } from "./ride.js";
import { showSearch } from "./search.js";
import { show } from "./shell.js";
import { openOrder } from "./successor.js";
import { t, term } from "./text.js";

/** @import { JourneyOffer } from "./offers.js" */
/** @import { Exchange, Money, Ticket, Train } from "./types.js" */
/** @typedef {{tickets: Ticket[], headers: Record<string, string>}} Given what is given up, and the key to its order */
/** @typedef {{total: Money, refund_fee: Money, exchange: Exchange}} Quote */

/**
 * Asks which tickets to exchange, if there is a choice.
 * @param {Given} given
 */
export function askExchange({ tickets, headers }) {
  if (tickets.length === 1) return start({ tickets, headers });
  const boxes = tickets.map(() => h("input", { type: "checkbox", checked: true }));
  async function send() {
    const ticked = tickets.filter((_, i) => boxes[i].checked);
    if (!ticked.length) throw new Problem({ code: "no_tickets" });
    dialog.close();
    start({ tickets: ticked, headers });
  }
  const rows = tickets.map((ticket, i) => ticketChoice(boxes[i], ticket));
  const actions = h("div", { class: "actions" }, submit(t("exchange.choose")));
  const dialog = openDialog(
    t("exchange.title"),
    form(send, h("p", { class: "muted" }, t("exchange.which")), ...rows, actions),
  );
}

/** @param {Given} given */
function start(given) {
  history.pushState(null, "", location.href);
  addEventListener("popstate", () => location.reload());
  const [first, last] = [given.tickets[0], given.tickets[given.tickets.length - 1]];
  const date = first.departs.slice(0, 10);
  search(given, { from: first.from, to: last.to, date, transfers: first.ride !== last.ride });
}

/** @type {(given: Given, first?: import("./search.js").Search) => void} */
function search(given, first) {
  const back = button(t("exchange.keep"), () => history.back(), { class: "link" });
  const reminder = notice("", h("p", {}, t("exchange.searching", { count: given.tickets.length })), back);
  const page = { title: t("exchange.title"), first, waitlist: false };
  showSearch((trains, offer) => confirm(given, trains, offer), reminder, page);
}

/**
 * Shows what the exchange comes to. Neither a higher price nor a higher fee is accepted.
 * @param {Given} given
 * @param {Train[]} trains
 * @param {JourneyOffer} offer
 * @param {string} [news] why it is shown again
 */
async function confirm(given, trains, offer, news) {
  const { tickets, headers } = given;
  const [firstClass, connectionClass] = offer.classes;
  const seatChange = offer.remaining < new Set(tickets.map((ticket) => ticket.passenger + ticket.document)).size;
  const body = {
    rides: trains.map((train) => train.ride),
    exchange: { tickets: tickets.map((ticket) => ticket.id), class: firstClass, connection_class: connectionClass },
    allow_seat_change: seatChange,
  };

  /** @param {Quote} quote */
  function offerForm(quote) {
    const exchange = { ...body.exchange, max_fee: quote.refund_fee.amount };
    const request = { body: { ...body, exchange, max_total: quote.total.amount }, headers: { ...headers } };

    /** @returns {Promise<HTMLElement | void>} */
    async function send(joined = false) {
      if (line.waiting) return notice("", t("exchange.in_line"));
      request.headers["Idempotency-Key"] ??= uuid();
      const post = () => api("POST", "orders", request);
      try {
        openOrder(await decided(await post(), post));
      } catch (error) {
        const { code } = /** @type {Problem} */ (error);
        if (/^(price|fee)_changed$/.test(code)) return confirm(given, trains, offer, t("exchange.changed"));
        if (code === "waiting_room" && !joined) return joinLine().then(() => send(true));
        if (!undecided.test(code)) delete request.headers["Idempotency-Key"];
        throw error;
      }
    }

    const due = quote.exchange.to_pay.amount > 0;
    const go = submit(t(due ? "exchange.hold" : "exchange.confirm"));
    go.id = "place";
    return form(
      () => send(),
      quoteView(quote),
      h("p", { class: "hint" }, t(due ? "exchange.about_hold" : "exchange.about_now")),
      seatChange && h("p", { class: "hint" }, t("exchange.seat_change")),
      h("div", { class: "actions" }, go),
    );
  }

  const quoted = api("POST", "orders/quote", { body, headers });
  const outcome = await quoted.then(offerForm, (problem) => notice("bad", problem.message));
  const change = button(t("checkout.change"), () => search(given), { class: "link" });
  const classes = [...new Set(offer.classes)].map((name) => term("class", name)).join(" + ");
  show(
    { title: t("exchange.confirm_title") },
    news && notice("warn", news),
    h(
      "section",
      { class: "card stack" },
      h("div", { class: "spread" }, h("h2", {}, `${day(trains[0].departs)} · ${classes}`), change),
      journeyView(trains),
    ),
    h("section", { class: "card" }, outcome),
  );
}

/** @param {Quote} quote */
function quoteView({ total, refund_fee: refundFee, exchange: { credit, fee, to_pay: due, back } }) {
  /** @type {(label: string, money: Money, kind?: string) => HTMLElement} */
  const fact = (label, money, kind) => h("div", {}, h("dt", {}, label), h("dd", { class: kind }, price(money)));
  const moved = { ...fee, amount: refundFee.amount - fee.amount };
  return h(
    "div",
    { class: "stack", id: "quote" },
    h(
      "dl",
      { class: "facts" },
      fact(t("exchange.new"), total),
      fact(t("exchange.old"), { ...credit, amount: credit.amount + fee.amount }),
      fee.amount > 0 && fact(t("refund.fee"), fee),
      back.amount > 0 ? fact(t("refund.back"), back, "total") : fact(t("exchange.to_pay"), due, "total"),
    ),
    moved.amount > 0 && h("p", { class: "hint" }, t("exchange.fee_moves", { fee: price(moved) })),
  );
}
