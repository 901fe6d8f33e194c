import { api, Problem } from "./api.js";
import { fill, h } from "./dom.js";
import { addDays, day, named } from "./format.js";
import { button, field, form, input, notice, submit } from "./forms.js";
import { pagedList } from "./paged.js";
import { config } from "./railway.js";
import { faresNote, resultView } from "./results.js";
import { show } from "./shell.js";
import { findStations, StationField } from "./station.js";
import { recall, remember } from "./storage.js";
import { language, t } from "./text.js";

/** @import { JourneyOffer } from "./offers.js" */
/** @import { Station, Train } from "./types.js" */
/** @typedef {{from: Station, to: Station, date: string, transfers?: boolean}} Search */

/**
 * Shows the search form, and repeats the visitor's last search.
 * @param {(trains: Train[], offer: JourneyOffer) => void} choose
 * @param {HTMLElement | null} reminder of an order that is being filled in
 * @param {{title?: string, first?: Search, waitlist?: boolean}} [page] `first` is run in place of the last search
 */
export function showSearch(choose, reminder, { title = t("search.title"), first, waitlist = true } = {}) {
  /** @type {Search | null} */
  const last = first ?? recall("search");
  const from = new StationField("from", t("search.from"), t("search.station"));
  const to = new StationField("to", t("search.to"), t("search.station"));
  const value =
    last && last.date >= config.first_date
      ? last.date
      : addDays(config.first_date, config.last_date > config.first_date ? 1 : 0);
  const date = input("date", { type: "date", required: true, min: config.first_date, value });
  const summary = h("p", { class: "sr-only", role: "status" });
  const results = h("section", { class: "stack", id: "results" });
  /** @type {Search | undefined} */
  let latest;

  async function send() {
    const search = { date: date.value, from: await from.resolve(), to: await to.resolve() };
    if (search.from.id === search.to.id) throw new Problem({ code: "same_station", field: "to" });
    await run(search);
  }

  /** @param {Search} search */
  async function run(search) {
    latest = search;
    date.value = search.date;
    remember("search", search);
    /** @type {string[]} */
    let nearby = [];
    /** @type {(after: string) => Promise<import("./paged.js").Page>} */
    async function load(after) {
      const { found, next, days = [] } = await journeys(search, after);
      nearby = days;
      return { rows: found.map((trains) => resultView(trains, choose, waitlist)), next };
    }
    const { body, count } = await load("").then(
      (page) => ({ body: page.rows.length ? pagedList(page, load) : nothingFound(search), count: page.rows.length }),
      (problem) => ({ body: notice("bad", problem.message), count: 0 }),
    );
    if (latest !== search) return;
    const focused = results.querySelector(":focus")?.id;
    fill(results, toolbar(search), nearby.length > 0 && nearbyView(search, nearby), count > 0 && faresNote(), body);
    if (focused) document.getElementById(focused)?.focus();
    summary.textContent = count ? t("search.found", { count, day: day(search.date) }) : body.textContent;
  }

  /** @param {Search} search */
  function toolbar(search) {
    /** @type {(id: string, sign: string, days: number, disabled?: boolean) => HTMLElement} */
    const step = (id, sign, days, disabled) =>
      button(sign, () => run({ ...search, date: addDays(search.date, days) }), {
        id,
        class: "icon",
        "aria-label": t(`search.${id}`),
        disabled,
      });
    /** @type {(id: string, transfers: boolean) => HTMLElement} */
    const kind = (id, transfers) =>
      button(t(`search.${id}`), () => run({ ...search, transfers }), {
        id,
        class: "chip",
        "aria-pressed": String(transfers === !!search.transfers),
      });
    return h(
      "div",
      { class: "spread" },
      h(
        "div",
        { class: "days" },
        step("earlier", "‹", -1, search.date <= config.first_date),
        h("h2", {}, day(search.date)),
        step("later", "›", 1),
      ),
      h("div", { class: "actions" }, kind("direct", false), kind("transfers", true)),
    );
  }

  /** @type {(search: Search, dates: string[]) => HTMLElement} */
  function nearbyView(search, dates) {
    const chips = dates.map((date) => button(day(date), () => run({ ...search, date }), { class: "chip" }));
    return notice("", h("p", {}, t("search.nearby")), h("div", { class: "actions", id: "nearby" }, chips));
  }

  /** @param {Search} search */
  function nothingFound(search) {
    return h(
      "div",
      { class: "card stack empty" },
      h("p", {}, t(search.transfers ? "search.no_transfers" : "search.no_trains")),
      !search.transfers && button(t("search.try_transfers"), () => run({ ...search, transfers: true })),
    );
  }

  const swapper = button("⇄", () => from.swapWith(to), { id: "swap", class: "icon", "aria-label": t("search.swap") });
  const fields = h(
    "div",
    { class: "search" },
    from.element,
    swapper,
    to.element,
    field(t("search.date"), date),
    submit(t("search.submit")),
  );
  show({ title }, reminder, h("div", { class: "card", role: "search" }, form(send, fields)), summary, results);
  if (last) {
    from.choose(last.from);
    to.choose(last.to);
    run({ ...last, date: value });
  } else {
    examples().then((hint) => latest || fill(results, hint));
  }
}

/** Tells someone new to this railway what its stations are called. */
async function examples() {
  const names = (await findStations("").catch(() => [])).slice(0, 3).map(named);
  const stations = new Intl.ListFormat(language, { type: "disjunction" }).format(names);
  return stations && h("p", { class: "muted empty" }, t("search.examples", { stations }));
}

/**
 * @param {Search} search
 * @param {string} after the `next` of the page before, or empty
 */
async function journeys({ from, to, date, transfers }, after) {
  const query = { from: from.id, to: to.id, date, ...(after && { after }) };
  /** @type {{trains: Train[], transfers: {trains: Train[]}[], next?: string, nearby_days?: string[]}} */
  const answer = await api("GET", transfers ? "transfers" : "trains", { query });
  const found = transfers ? answer.transfers.map(({ trains }) => trains) : answer.trains.map((train) => [train]);
  return { found, next: answer.next, days: answer.nearby_days };
}
