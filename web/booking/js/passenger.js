import { concessionView } from "./concession.js";
import { fill, h } from "./dom.js";
import { price, vehicle } from "./format.js";
import { button, documentFields, field, input, select } from "./forms.js";
import { chosenOffers, fareOf } from "./offers.js";
import { config } from "./railway.js";
import { t, term } from "./text.js";

/** @import { Passenger, Train } from "./types.js" */

/**
 * Draws one passenger's fields, which write through to `passenger`. They are named as the API's problems name them.
 * @param {Passenger} passenger
 * @param {number} index
 * @param {Train[]} trains
 * @param {(() => void) | null} remove
 */
export function passengerView(passenger, index, trains, remove) {
  const prefix = `passengers[${index}].`;
  const title = t("passenger.title", { number: index + 1 });
  const wishes = h("fieldset", { class: "field" });
  const concession = concessionView(passenger, prefix);

  function drawWishes() {
    const { letters = "", berths } = chosenOffers(trains, passenger)[0];
    const name = berths ? "berth" : "seat_letter";
    /** @type {(value: string, label: string, kind?: string) => HTMLElement} */
    const option = (value, label, kind) =>
      h(
        "label",
        { class: kind },
        h("input", { type: "radio", name: prefix + name, value, checked: value === (passenger[name] ?? "") }),
        label,
      );
    const row =
      berths?.map((berth) => option(berth, term("berth", berth), "word")) ??
      [...letters].map((letter) => (letter === " " ? h("span", { class: "aisle" }) : option(letter, letter)));
    const options = h("div", { class: "wishes" }, option("", t("passenger.any"), "word"), row);
    fill(wishes, h("legend", {}, t(`passenger.${name}`)), options).hidden = !row.length;
  }

  /** @param {Event & {target: HTMLInputElement}} event */
  function oninput({ target }) {
    const name = target.name.slice(prefix.length);
    Object.assign(passenger, { [name]: target.type === "radio" ? target.value || undefined : target.value });
    if (name === "type" || name === "document_type") concession.draw();
    if (name === "type") drawPrices();
    if (name !== "class") return;
    passenger.seat_letter = passenger.berth = undefined;
    drawWishes();
  }

  function drawPrices() {
    chosenOffers(trains, passenger).forEach((chosen, i) => {
      const options = trains[i].classes.map((offer) => {
        const label = `${term("class", offer.class)} · ${price(fareOf(offer, passenger))}`;
        return h("option", { value: offer.class, selected: offer === chosen }, label);
      });
      fill(classLists[i], options);
    });
  }

  const classLists = trains.map((_, i) => select(prefix + (i ? "connection_class" : "class"), []));
  const classFields = trains.map((train, i) => {
    const label = trains.length > 1 ? t("passenger.class_on", { vehicle: vehicle(train) }) : t("passenger.class");
    return field(label, classLists[i]);
  });
  drawWishes();
  drawPrices();
  return h(
    "div",
    { class: "passenger stack", role: "group", "aria-label": title, oninput },
    h(
      "div",
      { class: "spread" },
      h("h2", {}, title),
      remove && button(t("passenger.remove"), remove, { class: "link" }),
    ),
    h(
      "div",
      { class: "fields" },
      field(
        t("person.name"),
        input(`${prefix}name`, {
          value: passenger.name,
          required: true,
          autocomplete: index ? "off" : "name",
          autocapitalize: "words",
        }),
      ),
      documentFields(config.document_types, passenger, { prefix }),
      concession.fields,
      classFields,
      wishes,
    ),
  );
}
