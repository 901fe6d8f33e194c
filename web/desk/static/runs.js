// The runs of one service date.

import { find, showTable } from "../../console/static/dom.js";
import { count } from "../../console/static/format.js";
import { call } from "./api.js";
import { link, prose } from "./parts.js";

/** @typedef {import("./api.js").Run} Run */

const picker = find("#runs-date", HTMLInputElement);
picker.addEventListener("change", () => {
  if (picker.value >= "2000") location.hash = `#runs/${picker.value}`; // A year that is half typed is no choice yet.
});

/** @param {Run} run */
export function standing({ cancelled, in_timetable, delay }) {
  if (cancelled) return "Cancelled";
  if (!in_timetable) return "No longer in the timetable";
  return delay?.minutes ? `${delay.minutes} min late` : "Scheduled";
}

/** @type {(run: Run, figure: "places" | "remaining" | "paid" | "waitlisted") => string} */
export const sum = (run, figure) => count(run.classes.reduce((total, sales) => total + sales[figure], 0));

/** @type {import("./main.js").View} */
export async function read(date) {
  let page = await call("GET", `/v1/runs?${new URLSearchParams({ date })}`);
  /** @type {Run[]} */
  const runs = page.runs;
  while (page.next) {
    page = await call("GET", `/v1/runs?date=${page.date}&after=${page.next}`);
    runs.push(...page.runs);
  }
  return () => {
    if (document.activeElement !== picker) picker.value = page.date;
    showTable("#run-list", {
      name: "Runs",
      empty: "No train runs on this date.",
      headings: ["Train", "Leaves", "Route", "Paid", "Free throughout", "State"],
      rows: runs.map((run) => [
        link("run", run.run, run.number),
        run.departs.slice(11, 16),
        prose(`${run.from.name} → ${run.to.name}`),
        sum(run, "paid"),
        `${sum(run, "remaining")} of ${sum(run, "places")}`,
        standing(run),
      ]),
    });
  };
}
