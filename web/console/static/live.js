import { confirmed, onClick } from "./actions.js";
import { inRoom, salePath } from "./api.js";
import { drawChart } from "./chart.js";
import { find, write } from "./dom.js";
import { count, duration, label } from "./format.js";
import { meaning, modes, outage, totals } from "./standing.js";

/** @typedef {import("./chart.js").Point} Point */

/** @type {import("./chart.js").Chart[]} */
const charts = [
  { title: "In line", series: { waiting: "Waiting", present: "Present" }, format: count },
  { title: "Sessions", series: { active: "Active", windows: "Windows" }, format: count },
  { title: "Flow, a minute", series: { admitted: "Admissions", joined: "Joins" }, format: count },
  {
    title: "Wait for a newcomer",
    series: { low: "At least", high: "At most" },
    format: duration,
    steps: [1, 2, 5, 10, 20, 30, 60, 120, 240, 480].map((minutes) => minutes * 60),
  },
  { title: "Origin latency", series: { latency: "90th percentile" }, format: (ms) => `${count(ms)} ms` },
  { title: "Origin errors", series: { errors: "Of requests" }, format: (share) => `${count(share)}%` },
];

const minuteMs = 60_000;
/** How long the console's own samples are kept. Before them, the charts use the gateway's minutes. */
const samplesMs = 10 * minuteMs;
/** Joins and admissions a minute are measured over this long. */
const flowMs = 20_000;

const span = find("#span", HTMLSelectElement);
/** @type {Point[]} */
let samples = [];
/** @type {Point[]} */
let minutes = [];
let minutesReadAt = 0;
let sampledRoom = "";

/** @type {(at: number, counts: import("./api.js").Counts) => Point} */
const point = (at, { waiting, present, active, windows, wait_seconds, origin }) => ({
  at,
  waiting,
  present,
  active,
  windows,
  ...wait_seconds,
  latency: origin.requests ? origin.latency_ms : undefined,
  errors: origin.requests ? (100 * origin.errors) / origin.requests : undefined,
});

/**
 * Records the room's counts. It is called whichever view shows, so that the charts have no gaps.
 * @param {import("./api.js").Room} room
 */
export function sample(room) {
  if (room.name !== sampledRoom) [sampledRoom, samples, minutes, minutesReadAt] = [room.name, [], [], 0];
  const now = Date.now();
  const { joined_total, admitted_total } = room;
  /** @type {Point} */
  const latest = { ...point(now, room), joined_total, admitted_total };
  const before = samples.findLast(({ at }) => at <= now - flowMs) ?? samples[0];
  if (before && now - before.at >= flowMs / 4) {
    /** @param {number} gain */
    const perMinute = (gain) => (Math.max(0, gain) * minuteMs) / (now - before.at);
    latest.joined = perMinute(joined_total - (before.joined_total ?? 0));
    latest.admitted = perMinute(admitted_total - (before.admitted_total ?? 0));
  }
  samples = [...samples.filter(({ at }) => at > now - samplesMs), latest];
}

/** @param {import("./api.js").Room} room */
export async function show(room) {
  const sale = room.sale ? await inRoom("GET", salePath(room.sale)) : null;
  for (const button of document.querySelectorAll("#mode button")) {
    button.ariaPressed = String(button.getAttribute("value") === room.mode);
  }
  write("#mode-meaning", meaning(room, sale));
  write("#totals", totals(room, sale));
  write("#site-down", outage(room));

  const end = Date.now();
  const start = end - Number(span.value) * minuteMs;
  if (end - minutesReadAt > minuteMs) {
    minutesReadAt = end;
    /** @type {import("./api.js").History} */
    const history = await inRoom("GET", `/history?since=${new Date(start).toISOString()}`);
    minutes = history.minutes.map(({ at, joined, admitted, ...counts }) => ({
      ...point(Date.parse(at), counts),
      joined,
      admitted,
    }));
  }
  const points = [...minutes.filter(({ at }) => at < samples[0].at), ...samples].filter(({ at }) => at >= start);
  find("#charts", HTMLElement).replaceChildren(...charts.map((chart) => drawChart(chart, points, start, end)));
}

span.addEventListener("change", () => {
  minutesReadAt = 0;
  dispatchEvent(new Event("stanchion-changed"));
});

for (const mode of Object.keys(modes)) {
  onClick(`#mode [value=${mode}]`, async () => {
    const warning = "Everyone who is waiting reaches the site at once, with no limit.";
    if (mode === "bypass" && !(await confirmed("Let everyone in?", warning, "Bypass the line"))) return;
    await inRoom("PATCH", "", { mode });
    return `The mode is now ${label(mode).toLowerCase()}.`;
  });
}
