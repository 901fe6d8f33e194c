import { onClick } from "./actions.js";
import { download, inRoom, listSales, roomSegment } from "./api.js";
import { element, find, setOptions, showTable, write } from "./dom.js";
import { count, duration, label, moment } from "./format.js";

/** The exports hold everything; the page shows this many of the latest rows. */
const shownRows = 30;
const sale = find("#history-sale", HTMLSelectElement);
const query = () => new URLSearchParams(sale.value ? { sale: sale.value } : {});

/**
 * A detail is a few words, or the JSON of the request that made the change, which is cut short if it is long.
 * @param {string} detail
 */
function plain(detail) {
  if (!detail.startsWith("{")) return detail;
  try {
    return Object.entries(JSON.parse(detail))
      .map(([name, value]) => `${label(name)}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
      .join(" · ");
  } catch {
    return detail;
  }
}

export async function show() {
  const sales = await listSales();
  setOptions(sale, [
    ["", "The whole room"],
    ...sales.map(({ id, name }) => /** @type {[string, string]} */ ([id, name])),
  ]);
  const asked = sale.value;
  /** @type {import("./api.js").History} */
  const { minutes, changes, joined, admitted } = await inRoom("GET", `/history?limit=${shownRows}&${query()}`);
  if (asked !== sale.value) return;
  write("#history-totals", `In the whole history: ${count(joined)} joined · ${count(admitted)} admitted`);
  showTable("#change-list", {
    name: "Changes",
    empty: "Nothing has been changed.",
    headings: ["When", "By", "Change", "Detail"],
    rows: changes
      .reverse()
      .map(({ at, by, action, detail }) => [
        moment(at),
        label(by),
        label(action),
        element("span", "prose", plain(detail)),
      ]),
  });
  showTable("#minute-list", {
    name: "Minutes",
    empty: "No minute has been recorded yet.",
    headings: [
      "Minute to",
      "Mode",
      "Waiting",
      "Present",
      "Active",
      "Windows",
      "Joined",
      "Admitted",
      "Wait",
      "Latency",
      "Errors",
    ],
    rows: minutes
      .reverse()
      .map(({ at, partial, mode, waiting, present, active, windows, joined, admitted, wait_seconds: wait, origin }) => [
        partial ? "Now" : moment(at),
        label(mode),
        ...[waiting, present, active, windows, joined, admitted].map(count),
        wait ? `${duration(wait.low)} – ${duration(wait.high)}` : "–",
        origin.requests ? `${count(origin.latency_ms)} ms` : "–",
        count(origin.errors),
      ]),
  });
}

sale.addEventListener("change", () => dispatchEvent(new Event("stanchion-changed")));

for (const format of ["csv", "json"]) {
  onClick(`#export-${format}`, () =>
    download(`/history?format=${format}&${query()}`, `${sale.value || roomSegment()}-history.${format}`),
  );
}
