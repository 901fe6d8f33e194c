// The order form's list of passengers.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { button } from "./forms.js";
import { passengerView } from "./passenger.js";
import { config } from "./railway.js";
import { t } from "./text.js";

/** @import { SavedPassenger } from "./types.js" */

/**
 * Draws the passengers, whose fields write through to the draft.
 * @param {import("./draft.js").Draft} draft
 * @param {() => void} changed called when one is added or removed
 */
export function partyView({ trains, passengers }, changed) {
  const people = h("div", { class: "stack" });
  const saved = h("div", { class: "actions", role: "group", "aria-label": t("saved.title"), hidden: true });
  const blank = () => ({ name: "", document: "", document_type: passengers[0].document_type });
  const add = button(t("passenger.add"), () => addPassenger(blank()), { id: "add" });

  function draw() {
    /** @param {number} index */
    const remover = (index) => () => {
      passengers.splice(index, 1);
      redraw(Math.max(0, index - 1));
    };
    fill(
      people,
      passengers.map((person, i) => passengerView(person, i, trains, passengers.length > 1 ? remover(i) : null)),
    );
    add.disabled = passengers.length >= config.max_party;
  }

  /** @param {number} focus the passenger to move to */
  function redraw(focus) {
    draw();
    people.children[focus].querySelector("input")?.focus();
    changed();
  }

  /** @param {SavedPassenger} person who takes an empty row, if they are a saved passenger and there is one */
  function addPassenger({ name, document, document_type }) {
    const row = document
      ? passengers.findIndex((other) => other.document === document || !(other.name || other.document))
      : -1;
    const index = row < 0 ? passengers.length : row;
    if (index >= config.max_party) return;
    const classes = { class: passengers[0].class, connection_class: passengers[0].connection_class };
    passengers[index] = { ...(passengers[index] ?? classes), name, document, document_type };
    redraw(index);
  }

  /** A guest has no saved passengers, and the form works without them. */
  async function offerSaved() {
    /** @type {{passengers: SavedPassenger[]} | null} */
    const answer = await api("GET", "passengers", { query: { reveal: "true" } }).catch(() => null);
    const chips = (answer?.passengers ?? []).map((person) =>
      button(`+ ${person.name}`, () => addPassenger(person), { class: "chip" }),
    );
    fill(saved, chips).hidden = !chips.length;
  }

  draw();
  const element = h("section", { class: "card stack" }, saved, people, h("div", { class: "actions" }, add));
  return { element, offerSaved, draw };
}
