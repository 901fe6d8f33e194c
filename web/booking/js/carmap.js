import { api } from "./api.js";
import { h, svg } from "./dom.js";
import { t, term } from "./text.js";

/** @import { Car, Ride } from "./types.js" */

const cell = 30;
const aisle = 20;
const margin = 14;

/**
 * Whether a car's number is worth saying. That of a bus or a ferry in one piece is not.
 * @type {(ride: Ride, car: number) => boolean}
 */
export const hasCars = ({ mode = "train" }, car) => car !== 1 || /^(train|tram|metro)$/.test(mode);

/**
 * Draws a car from above, with some of its seats marked. Berths over one another share a square.
 * @param {Ride} ride
 * @param {number} number
 * @param {string[]} own seat labels
 */
export async function carMap(ride, number, own) {
  /** @type {Car} */
  const car = await api("GET", `cars/${number}`, { query: { ride: ride.ride } });
  const rows = [...new Set(car.seats.map((seat) => seat.row))];
  const layout = [...car.layout];
  /** @type {(count: number) => number} */
  const across = (count) => layout.slice(0, count).reduce((y, letter) => y + (letter === " " ? aisle : cell), margin);
  const [width, height] = [rows.length * cell + 2 * margin, across(layout.length) + margin];
  const mine = car.seats.filter((seat) => own.includes(seat.seat));

  const squares = rows.flatMap((row, column) => {
    const x = margin + (column + 0.5) * cell;
    const seats = layout.flatMap((letter, index) => {
      if (letter === " ") return [];
      const y = across(index) + cell / 2;
      const marked = mine.some((seat) => seat.row === row && seat.letter === letter);
      const square = svg("rect", {
        class: marked ? "seat own" : "seat",
        x: x - 12.5,
        y: y - 12.5,
        width: 25,
        height: 25,
        rx: 6,
      });
      return marked ? [square, svg("text", { class: "own", x, y }, letter)] : [square];
    });
    return [...seats, svg("text", { x, y: height + 12 }, String(row))];
  });

  const body = svg("rect", { class: "body", x: 1, y: 1, width: width - 2, height: height - 2, rx: 22 });
  const className = term("class", car.class);
  const caption = hasCars(ride, number) ? t("car.caption", { car: number, class: className }) : className;
  const label = t("car.label", { caption, seats: own.join(", "), rows: rows.length });
  const scroller = h(
    "div",
    { class: "car-scroll", tabindex: 0, role: "img", "aria-label": label },
    svg("svg", { class: "car", width, height: height + 22 }, body, squares),
  );
  // On a phone the car is longer than the screen, so start at the first marked seat.
  new ResizeObserver(() => {
    scroller.scrollLeft = margin + (rows.indexOf(mine[0]?.row) + 0.5) * cell - scroller.clientWidth / 2;
  }).observe(scroller);
  return h("figure", {}, h("figcaption", { class: "hint" }, caption), scroller);
}
