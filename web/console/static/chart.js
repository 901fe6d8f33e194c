import { element } from "./dom.js";
import { clock } from "./format.js";

/**
 * @typedef {Record<string, number | undefined> & {at: number}} Point
 * @typedef {{title: string, series: Record<string, string>, format: (value: number) => string,
 *   steps?: number[]}} Chart `series` maps one or two members of a point to their labels.
 */

/** Points further apart than this are not joined: the gateway was down between them. */
const longestGapMs = 150_000;

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/**
 * Returns a round number at or above `highest`, for the top of the scale.
 * @param {number} highest
 * @param {number[]} steps
 */
function scaleTop(highest, steps = []) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, highest)));
  const round = [1, 2, 3, 4, 6, 8, 10].map((step) => step * power);
  return [...steps, ...round].find((step) => step >= highest) ?? highest;
}

/**
 * @param {Point[]} points
 * @param {string} member
 * @param {(point: Point, value: number) => string} place
 */
function trace(points, member, place) {
  let previous = Number.NEGATIVE_INFINITY;
  let path = "";
  for (const point of points) {
    const value = point[member];
    if (value === undefined) continue;
    path += `${point.at - previous > longestGapMs ? "M" : "L"}${place(point, value)}h0`;
    previous = point.at;
  }
  return path;
}

/**
 * Returns a card with the latest figures, and their course over the time from `start` to `end`.
 * @param {Chart} chart
 * @param {Point[]} points
 * @param {number} start
 * @param {number} end
 */
export function drawChart({ title, series, format, steps }, points, start, end) {
  const members = Object.keys(series);
  const highest = Math.max(0, ...points.flatMap((point) => members.map((member) => point[member] ?? 0)));
  const top = scaleTop(highest, steps);
  /** @type {(point: Point, value: number) => string} */
  const place = ({ at }, value) =>
    `${((100 * (at - start)) / (end - start)).toFixed(2)} ${(100 - (100 * value) / top).toFixed(2)}`;
  const plot = shape("svg", {
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `${title} since ${clock(start)}: the highest was ${format(highest)}`,
  });
  plot.append(shape("path", { class: "rules", d: "M0 0h100M0 50h100M0 100h100" }));
  const figures = element("dl");
  members.forEach((member, i) => {
    plot.append(shape("path", { class: i ? "second" : "first", d: trace(points, member, place) }));
    const latest = points.at(-1)?.[member];
    const figure = element("dd", "", latest === undefined ? "–" : format(latest));
    figure.dataset.figure = member;
    figures.append(element("div", "", element("dt", "", series[member]), figure));
  });
  const times = element("p", "axis", element("span", "", clock(start)), element("span", "", "Now"));
  return element("div", "card", element("h2", "", title), figures, element("p", "axis", format(top)), plot, times);
}
