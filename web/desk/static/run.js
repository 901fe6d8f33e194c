// One run: its load, its cars and quotas, and news for its passengers.

import { confirmed, onClick, onSubmit, values } from "../../console/static/actions.js";
import { element, find, setOptions, showTable, write } from "../../console/static/dom.js";
import { label } from "../../console/static/format.js";
import { call, download, may } from "./api.js";
import { atStation, button, buttons, link, prose, readActions, showActions, showFacts, stack } from "./parts.js";
import { standing, sum } from "./runs.js";

/**
 * @typedef {{class: string, places: number, paid: number, held: number, on_sale: number}} Load
 * @typedef {{from: import("./api.js").Station, to: import("./api.js").Station, departs: string, classes: Load[]}} Leg
 * @typedef {{car: number, class: string}} Car
 * @typedef {import("./api.js").Run & {cars: Car[], sold_in_kept_cars: import("./api.js").Seat[]}} Run
 */

const quota = find("#quota", HTMLFormElement);
const delay = find("#delay", HTMLFormElement);
const cancel = find("#cancel", HTMLFormElement);
/** @type {Run} */
let shown;

const pathOf = (key = shown.run) => `/v1/runs/${encodeURIComponent(key)}`;
const steerable = () => may("operator") && shown.in_timetable && !shown.cancelled;

/** @param {number} n */
const orders = (n) => (n === 1 ? "1 order" : `${n} orders`);

/** @type {(load: Load, leg: string) => HTMLElement} */
function loadCell({ class: name, places, paid, held, on_sale }, leg) {
  const meter = Object.assign(element("meter"), { max: places, value: paid + held, ariaLabel: `${name}, ${leg}` });
  const cell = stack(`${paid + held} of ${places}`, `${on_sale} on sale`, held ? `${held} held` : undefined);
  cell.firstElementChild?.after(meter);
  return cell;
}

/** @param {Leg[]} legs */
function showLoad(legs) {
  showTable("#load", {
    name: "Load",
    empty: "The timetable no longer has this run's stops.",
    headings: ["Leg", ...(legs[0]?.classes ?? []).map((load) => label(load.class))],
    rows: legs.map(({ from, to, departs, classes }) => {
      const leg = `${from.name} → ${to.name}`;
      return [stack(prose(leg), atStation(departs)), ...classes.map((load) => loadCell(load, leg))];
    }),
  });
}

/** @param {Car} car */
function carRow({ car, class: name }) {
  const path = pathOf();
  const kept = shown.kept_cars.includes(car);
  const keep = async () => {
    await call("POST", `${path}/keep`, { cars: [car] });
    return `Car ${car} is off sale.`;
  };
  const release = async () => {
    const consequence = "Any seat that another channel has sold in it, and has not reported, can then be sold twice.";
    if (!(await confirmed(`Put car ${car} on sale?`, consequence, "Release"))) return undefined;
    await call("POST", `${path}/release`, { cars: [car] });
    return `Car ${car} is on sale, first to the waitlist.`;
  };
  const sold = new Set(shown.sold_in_kept_cars.filter((seat) => seat.car === car).map(({ seat }) => seat));
  return [
    `${car}, ${name}`,
    stack(kept ? "Kept back" : "Not kept", sold.size ? `Sold: ${[...sold].join(", ")}` : undefined),
    buttons(steerable() && (kept ? button("Release", `car ${car}`, release) : button("Keep back", `car ${car}`, keep))),
  ];
}

/** @param {import("./api.js").Quota} quota */
function quotaRow({ channel, class: name, places, remaining, returns_at }) {
  const end = async () => {
    await call("POST", `${pathOf()}/quota`, { channel, class: name, places: 0 });
    return "The quota has ended.";
  };
  return [
    channel,
    label(name),
    `${remaining} of ${places}`,
    atStation(returns_at),
    buttons(steerable() && button("End now", `${channel} ${name}`, end)),
  ];
}

onClick("#passengers", () => download(`${pathOf()}/passengers.csv`));

onSubmit(quota, async () => {
  const typed = values(quota);
  await call("POST", `${pathOf()}/quota`, { ...typed, returns_before: `${Math.round(typed.returns_before * 60)}m` });
  return "The quota is set.";
});

onSubmit(delay, async () => {
  /** @type {{orders_told: number, unreachable: string[]}} */
  const { orders_told, unreachable } = await call("POST", `${pathOf()}/delay`, values(delay));
  const links = unreachable.flatMap((number) => [" ", link("order", number)]);
  const lead = links.length ? [`No message can reach ${orders(unreachable.length)}:`] : [];
  find("#not-told", HTMLElement).replaceChildren(...lead, ...links);
  return `The news is on its way to ${orders(orders_told)}.`;
});

onSubmit(cancel, async () => {
  const path = `${pathOf()}/cancel`;
  const question = `Cancel ${shown.number} of ${atStation(shown.departs)}?`;
  const consequence = `This cannot be undone. Paid tickets on it: ${sum(shown, "paid")}.`;
  if (!(await confirmed(question, consequence, "Cancel the run"))) return undefined;
  const { orders_changed } = await call("POST", path, values(cancel));
  return `The run is cancelled, which has changed ${orders(orders_changed)}.`;
});

/** @type {import("./main.js").View} */
export async function read(key) {
  /** @type {Run} */
  const run = await call("GET", pathOf(key));
  const [{ legs }, { actions }] = await Promise.all([
    call("GET", `${pathOf(key)}/load`),
    readActions({ subject: run.run }),
  ]);
  return () => {
    if (run.run !== shown?.run) {
      for (const form of [quota, delay, cancel]) form.reset();
      write("#not-told", "");
    }
    shown = run;
    write("#run-title", `${run.number}: ${run.from.name} → ${run.to.name}`);
    showFacts("#run-facts", {
      State: stack(standing(run), run.delay?.note),
      Leaves: atStation(run.departs),
      Arrives: atStation(run.arrives),
      Tickets: `${sum(run, "paid")} paid, ${sum(run, "waitlisted")} waitlisted`,
    });
    showLoad(legs);
    showTable("#cars", {
      name: "Cars",
      empty: "It has none.",
      headings: ["Car", "State", ""],
      rows: run.cars.map(carRow),
    });
    showTable("#quotas", {
      name: "Quotas",
      empty: "There are none.",
      headings: ["Channel", "Class", "Unsold", "Returns", ""],
      rows: run.quotas.map(quotaRow),
    });
    const seated = [...new Set(run.cars.map((car) => car.class))];
    setOptions(
      find("#quota select", HTMLSelectElement),
      seated.map((name) => [name, label(name)]),
    );
    quota.hidden = !steerable();
    delay.hidden = !steerable();
    cancel.hidden = !may("operator") || run.cancelled;
    showActions("#run-actions", actions);
  };
}
