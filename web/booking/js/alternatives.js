// The other journeys that a buyer would take: as they rank them in the order form, and as their order has them.

import { fill, h } from "./dom.js";
import { clock, day, named, price, vehicle } from "./format.js";
import { button, notice } from "./forms.js";
import { alternativePrice } from "./offers.js";
import { config } from "./railway.js";
import { t, term } from "./text.js";

/** @import { Draft } from "./draft.js" */
/** @import { Money, Order, Ride } from "./types.js" */

/**
 * @param {number} number counted from 1
 * @param {Ride[]} rides
 * @param {string[]} classes
 * @param {Money} total
 */
function describe(number, rides, classes, total) {
  const [first, last] = [rides[0], rides[rides.length - 1]];
  const facts = [
    `${named(first.from)} → ${named(last.to)}`,
    rides.map(vehicle).join(" + "),
    [...new Set(classes)].map((name) => term("class", name)).join(" + "),
  ];
  return h(
    "p",
    {},
    h("strong", {}, `${number}. ${day(first.departs)} ${clock(first.departs)} · ${price(total)}`),
    h("span", { class: "hint" }, facts.join(" · ")),
  );
}

/**
 * Draws the draft's alternatives. Call `draw` whenever their prices may have changed.
 * @param {Draft} draft
 * @param {() => void} changed called when one is moved or removed
 * @param {() => void} search for one more
 */
export function alternativesView({ alternatives, passengers }, changed, search) {
  const list = h("ol", { class: "rows", id: "alternatives" });
  const add = button(t("alternative.add"), search, { id: "add-alternative" });

  /** @type {(index: number, to?: number) => void} */
  function move(index, to) {
    const taken = alternatives.splice(index, 1);
    if (to !== undefined) alternatives.splice(to, 0, ...taken);
    changed();
    (list.children[to ?? index]?.querySelector("button") ?? add).focus();
  }

  function draw() {
    const rows = alternatives.map((alternative, i) => {
      const number = i + 1;
      /** @type {(name: string, to?: number) => HTMLElement} */
      const control = (name, to) =>
        button(t(`alternative.${name}`), () => move(i, to), {
          class: "link",
          "data-action": name,
          "aria-label": t(`alternative.${name}_label`, { number }),
        });
      return h(
        "li",
        { class: "spread" },
        describe(number, alternative.trains, alternative.classes, alternativePrice(alternative, passengers)),
        h("div", { class: "actions" }, i > 0 && control("raise", i - 1), control("remove")),
      );
    });
    fill(list, rows).hidden = !rows.length;
    add.disabled = rows.length >= config.max_alternatives;
  }

  const element = h(
    "section",
    { class: "card stack" },
    h("h2", {}, t("alternative.title")),
    h("p", { class: "hint" }, t("alternative.hint", { count: config.max_alternatives })),
    list,
    h("div", { class: "actions" }, add),
  );
  return { element, draw };
}

/**
 * Says that an order is not for the buyer's first choice.
 * @param {Order} order
 */
export function choiceNotice({ alternative: number, state }) {
  if (!number || !/^(held|waitlisted)$/.test(state)) return null;
  return notice("warn", t("alternative.given", { number }));
}

/**
 * Lists what else a waitlisted order waits for.
 * @param {Order} order
 */
export function waitingFor({ alternatives }) {
  if (!alternatives) return null;
  const rows = alternatives.map(({ alternative, rides, total }) => {
    const classes = rides.map((ride) => ride.class);
    return h("li", {}, describe(alternative, rides, classes, total));
  });
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, t("alternative.waiting")),
    h("ol", { class: "rows", id: "alternatives" }, rows),
  );
}
