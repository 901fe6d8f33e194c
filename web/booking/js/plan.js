// Moves between the search and the order form, which are both at /plan so that a reload never waits in line.

import { showCheckout } from "./checkout.js";
import { fill, h } from "./dom.js";
import { forgetDraft, loadDraft, saveDraft } from "./draft.js";
import { earlierOrderView } from "./earlier.js";
import { day, named } from "./format.js";
import { button, notice } from "./forms.js";
import { recover } from "./place.js";
import { config } from "./railway.js";
import { showSearch } from "./search.js";
import { t } from "./text.js";

/** @import { JourneyOffer } from "./offers.js" */
/** @import { Train } from "./types.js" */

const formURL = "/plan?step=passengers";
let draft = loadDraft();

export async function open() {
  // Someone let in from the waiting page finds the order that they filled in.
  if (location.pathname === "/") history.replaceState(null, "", draft ? formURL : "/plan");
  addEventListener("popstate", draw);
  draw();
}

/** @param {string} url */
function go(url) {
  history.pushState(null, "", url);
  draw();
}

function draw() {
  const step = new URLSearchParams(location.search).get("step");
  if (!draft || step === null) showSearch(choose, draft && reminder(draft));
  else if (step === "alternative" && draft.alternatives.length < config.max_alternatives) searchAlternative(draft);
  else showCheckout(draft, { back: () => go("/plan"), addAlternative: () => go("/plan?step=alternative") });
}

/** @param {import("./draft.js").Draft} unfinished */
function searchAlternative(unfinished) {
  /** @type {(trains: Train[], offer: JourneyOffer) => void} */
  function add(trains, { classes }) {
    unfinished.alternatives.push({ trains, classes });
    saveDraft(unfinished);
    go(formURL);
  }
  const back = button(t("alternative.back"), () => go(formURL), { class: "link" });
  const text = t("alternative.searching", { number: unfinished.alternatives.length + 1 });
  showSearch(add, notice("", h("p", {}, text), back), { title: t("alternative.add") });
}

/** @param {import("./draft.js").Draft} unfinished */
function reminder(unfinished) {
  const { trains } = unfinished;
  const earlierSlot = h("div", { role: "alert", class: "outcome" });
  const recovery = recover(unfinished).then(
    (earlier) => earlier && fill(earlierSlot, earlierOrderView(earlier)),
    () => {}, // The order form asks again.
  );
  async function discard() {
    await recovery;
    draft = null;
    forgetDraft();
    draw();
  }
  const text = t("draft.reminder", {
    from: named(trains[0].from),
    to: named(trains[trains.length - 1].to),
    day: day(trains[0].departs),
  });
  const actions = [
    button(t("draft.continue"), () => go(formURL), { class: "link" }),
    button(t("draft.discard"), discard, { class: "link" }),
  ];
  return h(
    "div",
    { class: "stack" },
    notice("", h("p", {}, text), h("div", { class: "actions" }, actions)),
    earlierSlot,
  );
}

/**
 * Starts an order, keeping whoever was typed in for another train.
 * @param {Train[]} trains
 * @param {JourneyOffer} offer
 */
function choose(trains, offer) {
  const people = draft?.passengers ?? [{ name: "", document: "", document_type: config.document_types[0] }];
  const classes = { class: offer.classes[0], connection_class: offer.classes[1] };
  const soldOut = !offer.remaining && trains.every((train) => train.sale === "open");
  draft = {
    trains,
    alternatives: [],
    passengers: people.map((person) => ({ ...person, seat_letter: undefined, berth: undefined, ...classes })),
    attempt: draft?.attempt,
    contact: draft?.contact ?? "",
    allow_seat_change: soldOut && offer.remaining_with_seat_change > 0,
    waitlist: soldOut && !offer.remaining_with_seat_change,
  };
  saveDraft(draft);
  go(formURL);
}
