import { confirmed, onSubmit, rowButton, values } from "./actions.js";
import { download, inRoom, listSales } from "./api.js";
import { element, find, showTable, write } from "./dom.js";
import { count, label, moment, period } from "./format.js";

/** @typedef {import("./api.js").Sale} Sale */

/** @param {Sale} sale */
function rules({ draw, drand, invite_only, work_bits }) {
  const order = draw ? `Draw${drand ? " with drand" : ""}` : "First come";
  return [order, invite_only && "invites", work_bits && `${work_bits} bits of work`].filter(Boolean).join(", ");
}

/** @param {Sale} sale */
const recordButton = ({ id, draw }) =>
  draw
    ? rowButton("Draw record", `of ${id}`, () => download(`/sales/${encodeURIComponent(id)}/draw`, `${id}-draw.json`))
    : "";

/** @param {Sale} sale */
function cancelButton({ id, name, state }) {
  if (state === "ended" || state === "cancelled") return "";
  return rowButton("Cancel", id, async () => {
    const warning =
      state === "scheduled"
        ? "Its invites will work again if you schedule another sale with the same id."
        : "Every place in it is lost, and its id cannot be used again.";
    if (!(await confirmed(`Cancel ${name}?`, warning, "Cancel the sale"))) return;
    await inRoom("DELETE", `/sales/${encodeURIComponent(id)}`);
    return "The sale is cancelled.";
  });
}

export async function show() {
  showTable("#sale-list", {
    name: "Sales",
    empty: "No sale is scheduled. Visitors are admitted in the order that they join.",
    headings: ["Sale", "State", "Times", "Rules", "Waiting", "Admitted", ""],
    rows: (await listSales()).map((sale) => [
      element("span", "prose", sale.name, element("small", "prose", sale.id)),
      label(sale.state),
      element(
        "span",
        "",
        period(sale.opens_at, sale.ends_at),
        element("small", "prose", `Entries from ${moment(sale.entries_open_at)}`),
      ),
      element("span", "prose", rules(sale)),
      count(sale.waiting),
      count(sale.admitted_total),
      element("span", "", recordButton(sale), cancelButton(sale)),
    ]),
  });
}

const form = find("#sale", HTMLFormElement);
write("#zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
onSubmit(form, async () => {
  await inRoom("POST", "/sales", values(form));
  form.reset();
  return "The sale is scheduled.";
});
