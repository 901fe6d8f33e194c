// What several views show.

import { confirmed, rowButton } from "../../console/static/actions.js";
import { Problem } from "../../console/static/api.js";
import { element, find, showTable } from "../../console/static/dom.js";
import { label, moment } from "../../console/static/format.js";
import { call, may } from "./api.js";

/** @typedef {{at: string, operator: string, action: string, subject: string, detail: string, outcome: string}} Action */

/** @param {import("./api.js").Money} money */
export function price({ amount, currency, decimals }) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return `${currency}\u00a0${(amount / 10 ** decimals).toLocaleString("en", digits)}`;
}

/**
 * Shows a time as the station's clock does, wherever the desk is.
 * @param {string} time
 */
export const atStation = (time) => `${time.slice(0, 10)} ${time.slice(11, 16)}`;

/** @type {(view: string, subject: string, text?: string) => HTMLAnchorElement} */
export const link = (view, subject, text = subject) =>
  Object.assign(element("a", "", text), { href: `#${view}/${encodeURIComponent(subject)}` });

/** @param {string} text */
export const prose = (text) => element("span", "prose", text);

/** @type {(first: Node | string, ...more: (Node | string | undefined)[]) => HTMLElement} */
export const stack = (first, ...more) =>
  element(
    "div",
    "stack",
    element("span", "", first),
    ...more.flatMap((line) => (line ? [element("small", "", line)] : [])),
  );

/**
 * A row's button. Only a refusal is reported as not done: after an outage, nobody here knows.
 * @type {typeof rowButton}
 */
export const button = (text, subject, action) =>
  rowButton(text, subject, () =>
    action().catch((error) => {
      if (error instanceof Problem && error.status < 500) throw error;
      return error.message;
    }),
  );

/** @param {(HTMLElement | false)[]} all */
export const buttons = (...all) => element("div", "buttons", ...all.filter((one) => one !== false));

/**
 * Lists the facts that have a value.
 * @param {string} selector
 * @param {Record<string, Node | string | undefined>} facts
 */
export function showFacts(selector, facts) {
  const known = Object.entries(facts).flatMap(([name, value]) =>
    value ? [element("div", "", element("dt", "", name), element("dd", "", value))] : [],
  );
  find(selector, HTMLElement).replaceChildren(...known);
}

/**
 * @param {Record<string, string>} filter
 * @returns {Promise<{actions: Action[], next?: string}>}
 */
export const readActions = (filter) => call("GET", `/v1/actions?${new URLSearchParams(filter)}`);

/** @param {Action} action */
function subjectOf({ subject, action }) {
  if (action.endsWith("_operator")) return subject;
  if (/^\d+$/.test(subject) && may("support")) return link("order", subject);
  return subject.includes("_") ? link("run", subject, subject.split("_", 2).join(" ")) : subject;
}

/**
 * @param {string} selector
 * @param {Action[]} actions
 * @param {boolean} [withSubjects]
 */
export function showActions(selector, actions, withSubjects = false) {
  showTable(selector, {
    name: "Actions",
    empty: "Nothing is recorded.",
    headings: ["When", "Who", "What", ...(withSubjects ? ["About"] : []), "Detail"],
    rows: actions.map((action) => [
      moment(action.at),
      action.operator,
      label(action.action) + (action.outcome === "done" ? "" : " (outcome unknown)"),
      ...(withSubjects ? [subjectOf(action)] : []),
      prose(action.detail),
    ]),
  });
}

/** @type {Record<string, string>} */
const refundStates = { owed: "Being sent", sent: "Sent", failed: "Needs staff", settled: "Paid another way" };

/**
 * Returns the cells of a refund's row: its amount, how it stands, and what can be done.
 * @param {import("./api.js").Refund} refund
 */
export function refundCells({ id, amount, state, problem, detail }) {
  const retry = async () => {
    await call("POST", `/v1/refunds/${id}/retry`);
    return "The provider will be asked again.";
  };
  const settle = async () => {
    const warning = problem === "requires_action" ? " Cancel it at the provider first, or it may be paid twice." : "";
    const consequence = `This records that the buyer has the money, and sends none.${warning}`;
    if (!(await confirmed(`Has ${price(amount)} been paid back?`, consequence, "Mark as paid"))) return undefined;
    await call("POST", `/v1/refunds/${id}/settle`);
    return "Marked as paid.";
  };
  const failed = state === "failed";
  return [
    price(amount),
    stack(refundStates[state], detail),
    buttons(
      failed && problem !== "channel" && button("Try again", id, retry),
      failed && may("operator") && button("Mark as paid", id, settle),
    ),
  ];
}
