// The order form. Every keystroke is saved, so neither a reload nor an ended session loses it.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { saveDraft } from "./draft.js";
import { day, price } from "./format.js";
import { button, choice, field, form, input, notice, submit } from "./forms.js";
import { joinLine, line, watchLine } from "./line.js";
import { offersFor } from "./offers.js";
import { passengerView } from "./passenger.js";
import { place } from "./place.js";
import { config } from "./railway.js";
import { journeyView } from "./ride.js";
import { show } from "./shell.js";
import { t } from "./text.js";

/** @import { Problem } from "./api.js" */
/** @import { SavedPassenger } from "./types.js" */

/**
 * @param {import("./draft.js").Draft} draft
 * @param {() => void} back
 */
export function showCheckout(draft, back) {
  const offers = offersFor(draft.trains);
  const people = h("div", { class: "stack" });
  const saved = h("div", { class: "actions", role: "group", "aria-label": t("saved.title"), hidden: true });
  const add = button(
    t("passenger.add"),
    () => addPassenger({ name: "", document: "", document_type: draft.passengers[0].document_type }),
    { id: "add" },
  );
  const contact = input("contact", { value: draft.contact, autocomplete: "email", inputmode: "email" });
  const seatChange = h("input", { type: "checkbox", name: "allow_seat_change", checked: draft.allow_seat_change });
  const waitlist = h("input", { type: "checkbox", name: "waitlist", checked: draft.waitlist });
  const total = h("strong", { class: "total" });
  const placeButton = submit("");
  const inLine = notice("", t("checkout.in_line"));

  function changed() {
    Object.assign(draft, { contact: contact.value, allow_seat_change: seatChange.checked, waitlist: waitlist.checked });
    saveDraft(draft);
    const prices = draft.passengers.map(
      (person) => offers.find((offer) => offer.class === person.class)?.price.amount ?? 0,
    );
    total.textContent = price({ ...offers[0].price, amount: prices.reduce((sum, amount) => sum + amount) });
  }

  /** @param {number} [focus] the passenger to move to */
  function drawPeople(focus = -1) {
    const { passengers } = draft;
    /** @param {number} index */
    const remover = (index) => () => {
      passengers.splice(index, 1);
      drawPeople(Math.max(0, index - 1));
    };
    fill(
      people,
      passengers.map((person, i) => passengerView(person, i, offers, passengers.length > 1 ? remover(i) : null)),
    );
    people.children[focus]?.querySelector("input")?.focus();
    add.disabled = passengers.length >= config.max_party;
    changed();
  }

  /** @param {SavedPassenger} person who takes an empty row, if they are a saved passenger and there is one */
  function addPassenger({ name, document, document_type }) {
    const { passengers } = draft;
    const row = document
      ? passengers.findIndex((other) => other.document === document || !(other.name || other.document))
      : -1;
    const index = row < 0 ? passengers.length : row;
    if (index >= config.max_party) return;
    passengers[index] = { ...(passengers[index] ?? { class: passengers[0].class }), name, document, document_type };
    drawPeople(index);
  }

  /** @type {(code: string, option: HTMLInputElement) => HTMLElement} */
  function suggest(code, option) {
    function accept() {
      option.checked = true;
      changed();
      element.requestSubmit();
    }
    return notice(
      "warn",
      h("p", {}, t(`problem.${code}`)),
      button(t(`checkout.accept_${option.name}`), accept, { id: "accept" }),
    );
  }

  /** @returns {Promise<HTMLElement | undefined>} */
  async function send(/** @type {unknown} */ _values, joined = false) {
    if (line.waiting) return inLine;
    try {
      location.assign(`/orders/${await place(draft)}`);
    } catch (error) {
      const { code } = /** @type {Problem} */ (error);
      if (code === "seat_change_needed") return suggest(code, seatChange);
      if (code === "sold_out" && !draft.waitlist) return suggest(code, waitlist);
      if (code !== "waiting_room" || joined) throw error;
      await joinLine();
      return send(_values, true);
    }
  }

  const element = form(
    send,
    h("section", { class: "card stack" }, saved, people, h("div", { class: "actions" }, add)),
    h(
      "section",
      { class: "card stack" },
      h("h2", {}, t("checkout.options")),
      h("div", { class: "journey" }, field(t("checkout.contact"), contact, t("checkout.contact_hint"))),
      choice(seatChange, t("checkout.seat_change"), t("checkout.seat_change_hint")),
      choice(waitlist, t("checkout.waitlist"), t("checkout.waitlist_hint")),
    ),
    h(
      "div",
      { class: "card spread summary" },
      h("p", {}, h("span", { class: "hint" }, t("order.total")), total),
      placeButton,
    ),
  );
  element.addEventListener("input", changed);
  placeButton.id = "place";
  drawPeople();
  show(
    { title: t("checkout.title") },
    h(
      "section",
      { class: "card stack" },
      h(
        "div",
        { class: "spread" },
        h("h2", {}, day(draft.trains[0].departs)),
        button(t("checkout.change"), back, { class: "link" }),
      ),
      journeyView(draft.trains),
    ),
    element,
  );

  watchLine(() => {
    placeButton.textContent = t(line.waiting ? "checkout.wait" : "checkout.place");
    placeButton.className = line.waiting ? "" : "primary";
    if (!line.waiting) inLine.remove();
  });
  // A guest has no saved passengers, and the form works without them.
  api("GET", "passengers", { query: { reveal: "true" } }).then(
    (/** @type {{passengers: SavedPassenger[]}} */ { passengers }) => {
      fill(
        saved,
        passengers.map((person) => button(`+ ${person.name}`, () => addPassenger(person), { class: "chip" })),
      ).hidden = !passengers.length;
    },
    () => {},
  );
}
