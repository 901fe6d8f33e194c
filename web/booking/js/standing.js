// Says how an order stands: what became of its seats, and of its money.

import { h } from "./dom.js";
import { price } from "./format.js";
import { notice } from "./forms.js";
import { until } from "./railway.js";
import { t, term } from "./text.js";

/** @import { Order, Refund, Ticket } from "./types.js" */

/**
 * Whether the railway has changed a ticket so that it cannot be used.
 * @param {Ticket} ticket
 */
export const unusable = (ticket) => /^(withdrawn|stop_dropped|no_seat)$/.test(ticket.change ?? "");

/**
 * Whether the train has been moved to a time that has passed, while the time that was sold is still to come.
 * @param {Ticket} ticket
 */
const leftEarly = ({ departs, sold_departs: sold = departs }) => until(departs) <= 0 && until(sold) > 0;

/** @param {Ticket} ticket */
export const refundable = (ticket) =>
  ticket.state === "paid" && (until(ticket.departs) > 0 || leftEarly(ticket) || unusable(ticket));

/**
 * Whether the passenger has a choice to make because of something that the railway did.
 * @param {Order} order
 */
export const changedByRailway = ({ tickets = [] }) =>
  tickets.some((ticket) => refundable(ticket) && (ticket.free_refund || unusable(ticket)));

/** @param {Order} order */
export function orderTitle({ state, reason }) {
  if (reason === "waitlist_ended") return t("order.title.waitlist_ended");
  return term("order.title", state, term("state", state));
}

/**
 * Draws the notices at the head of an order.
 * @param {Order} order
 * @param {HTMLElement} refundButton for an order that the railway has changed
 */
export function standingView(order, refundButton) {
  const cause = term("order.reason", order.reason ?? "", "");
  const choice = changedByRailway(order) && [h("p", {}, choiceText(order)), refundButton];
  const railway = (cause || choice) && notice("warn", cause && h("p", {}, cause), ...(choice || []));
  const about = !choice && aboutState(order);
  return [railway, about && notice(tones[order.state] ?? "", about), ...(order.refunds ?? []).map(refundView)];
}

/** @type {Record<string, string>} */
const tones = { paid: "good", rejected: "bad" };

/** @param {Order} order */
function choiceText({ tickets = [] }) {
  const left = tickets.filter(refundable);
  if (left.every(unusable)) return t("order.choice.unusable");
  if (left.some(unusable)) return t("order.choice.some_unusable");
  if (left.some(leftEarly)) return t("order.choice.left_early");
  return t(missesConnection(tickets) ? "order.choice.missed_connection" : "order.choice.usable");
}

/** @param {Ticket[]} tickets ride by ride */
function missesConnection(tickets) {
  const paid = tickets.filter((ticket) => ticket.state === "paid");
  const [first, last] = [paid[0], paid[paid.length - 1]];
  return first.ride !== last.ride && Date.parse(last.departs) <= Date.parse(first.arrives);
}

/** @param {Order} order */
function aboutState({ state, reason = "", notified, refunds = [], tickets = [] }) {
  const paid = tickets.filter((ticket) => ticket.state === "paid");
  if (state === "rejected") return term("problem", reason, t("problem.refused"));
  if (state === "waitlisted") return t(notified ? "order.about.waitlisted" : "order.about.waitlisted_silent");
  if (paid.length && paid.every((ticket) => until(ticket.arrives) < 0)) return t("order.about.over");
  // Where money came after all, its refund is all that there is to say.
  if (refunds.length && /^(cancelled|expired)$/.test(state)) return "";
  if (reason === "waitlist_ended") return t("order.about.waitlist_ended");
  return term("order.about", state, "");
}

/** @param {Refund} refund */
function refundView({ amount, state, returned_charge: returned }) {
  const text = t(`refund.state.${/^(sent|settled|failed)$/.test(state) ? state : "owed"}`, { amount: price(amount) });
  const view = notice(state === "failed" ? "bad" : "", returned && h("p", {}, t("refund.returned")), h("p", {}, text));
  view.dataset.refund = state;
  return view;
}
