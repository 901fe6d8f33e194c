// A passenger's type, such as child, and the date of birth that it may call for.

import { fill, h } from "./dom.js";
import { field, input, select } from "./forms.js";
import { config } from "./railway.js";
import { t, term } from "./text.js";

/** @import { Passenger, PassengerType } from "./types.js" */

/**
 * Draws nothing where the railway has only the full fare. Call `draw` when the type or the kind of document changes.
 * @param {Passenger} passenger
 * @param {string} prefix of the fields' names
 */
export function concessionView(passenger, prefix) {
  const birth = h("div");

  function draw() {
    const type = config.passenger_types.find((known) => known.type === passenger.type);
    const ages = type ? ageRule(type) : "";
    // A resident ID has the date of birth in its number.
    birth.hidden = !ages || passenger.document_type === "resident_id";
    if (birth.hidden) passenger.born = undefined;
    const attributes = { type: "date", value: passenger.born, max: config.first_date, required: true };
    fill(birth, !birth.hidden && field(t("passenger.born"), input(`${prefix}born`, attributes), ages));
  }

  if (!config.passenger_types.some((known) => known.type === passenger.type)) passenger.type = undefined;
  draw();
  const options = config.passenger_types.map(({ type, discount_percent: percent }) => {
    const name = term("passenger_type", type);
    return [type, percent ? t("passenger.discount", { name, percent }) : name];
  });
  const types = select(`${prefix}type`, [["", t("passenger.full_fare")], ...options], passenger.type);
  return { fields: options.length ? [field(t("passenger.type"), types), birth] : [], draw };
}

/** @param {PassengerType} type */
function ageRule({ min_age: min, max_age: max }) {
  if (max !== undefined) return t("passenger.ages", { min: min ?? 0, max });
  return min === undefined ? "" : t("passenger.ages_from", { min });
}
