// Draws a ride, and its train's stops.

import { api } from "./api.js";
import { openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { clock, daysBetween, duration, named, vehicle } from "./format.js";
import { button, notice } from "./forms.js";
import { t } from "./text.js";

/** @import { Ride, Station, Stop } from "./types.js" */

/** @type {(ride: string) => Promise<Stop[]>} */
export const stopsOf = async (ride) => (await api("GET", "stops", { query: { ride } })).stops;

/**
 * @param {Ride} ride
 * @param {string} [since] the time from whose day later days are counted
 */
export function rideView(ride, since = ride.departs) {
  /** @type {(time: string, station: Station) => HTMLElement[]} */
  const end = (time, station) => [
    h("p", { class: "when" }, timeView(time, since)),
    h("p", { class: "station" }, named(station)),
  ];
  const stops = button(vehicle(ride), () => showStops(ride), {
    class: "link",
    title: t("ride.stops_title", { vehicle: vehicle(ride) }),
    "aria-haspopup": "dialog",
  });
  return h(
    "div",
    { class: "ride" },
    end(ride.departs, ride.from),
    h("p", { class: "track" }, stops, h("span", { class: "hint" }, duration(ride.departs, ride.arrives))),
    end(ride.arrives, ride.to),
  );
}

/**
 * Draws a time, marked if it is on a later day than `since`.
 * @param {string} time
 * @param {string} since
 */
function timeView(time, since) {
  const count = daysBetween(since, time);
  const later = count > 0 && [
    h("sup", { "aria-hidden": "true" }, `+${count}`),
    h("span", { class: "sr-only" }, t("ride.days_later", { count })),
  ];
  return h("time", { datetime: time }, clock(time), later);
}

/**
 * Draws one ride, or two and the connection between them.
 * @param {Ride[]} rides
 */
export function journeyView(rides) {
  const [first, second] = rides;
  const change =
    second && t("ride.change", { station: named(first.to), time: duration(first.arrives, second.departs) });
  return h(
    "div",
    { class: "stack journey" },
    rideView(first),
    second && [h("p", { class: "hint connection" }, change), rideView(second, first.departs)],
  );
}

/** @param {Ride} ride */
async function showStops(ride) {
  const body = h("div", { tabindex: 0, role: "group", "aria-label": ride.number }, t("loading"));
  openDialog(t("ride.stops_title", { vehicle: vehicle(ride) }), body);
  /** @type {(label: string, time?: string) => HTMLElement} */
  const cell = (label, time) =>
    h("span", {}, time && [h("span", { class: "sr-only" }, label), timeView(time, ride.departs)]);
  try {
    const rows = (await stopsOf(ride.ride)).map((stop, i, all) =>
      h(
        "li",
        { class: stop.on_ride && "on" },
        h("span", {}, named(stop)),
        cell(t("ride.arrives"), i > 0 ? stop.arrives : undefined),
        cell(t("ride.departs"), i < all.length - 1 ? stop.departs : undefined),
      ),
    );
    const heads = ["station", "arrives", "departs"].map((column) => h("span", {}, t(`ride.${column}`)));
    fill(body, h("p", { class: "hint stops-head", "aria-hidden": "true" }, heads), h("ol", { class: "stops" }, rows));
  } catch (error) {
    fill(body, notice("bad", /** @type {Error} */ (error).message));
  }
}
