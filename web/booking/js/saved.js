import { api } from "./api.js";
import { confirmThat } from "./dialog.js";
import { fill, h } from "./dom.js";
import { button, documentFields, field, form, input, submit } from "./forms.js";
import { config } from "./railway.js";
import { t, term } from "./text.js";

/** @import { SavedPassenger } from "./types.js" */

/** Draws the account's saved passengers, and a form to add one. */
export async function savedPassengers() {
  const list = h("ul", { class: "rows" });

  async function load() {
    /** @type {{passengers: SavedPassenger[]}} */
    const { passengers } = await api("GET", "passengers");
    fill(list, passengers.length ? passengers.map(row) : h("li", { class: "muted" }, t("saved.none")));
  }

  /** @param {SavedPassenger} passenger */
  function row({ id, name, document, document_type: type }) {
    const forget = () => api("DELETE", `passengers/${id}`).then(load);
    const ask = () => confirmThat(t("passenger.remove"), forget, h("p", {}, t("saved.remove_text", { name })));
    return h(
      "li",
      { class: "spread" },
      h("p", {}, h("strong", {}, name), h("span", { class: "hint" }, `${term("document", type)} · ${document}`)),
      button(t("passenger.remove"), ask, { class: "link", "aria-label": t("saved.remove", { name }) }),
    );
  }

  const add = form(
    async (body) => {
      await api("POST", "passengers", { body });
      add.reset();
      await load();
    },
    h(
      "div",
      { class: "fields" },
      field(t("person.name"), input("name", { required: true, autocomplete: "off", autocapitalize: "words" })),
      documentFields(config.document_types, {}),
    ),
    h("div", { class: "actions" }, submit(t("saved.add"), "")),
  );
  await load();
  return h("section", { class: "card stack", id: "saved" }, h("h2", {}, t("saved.title")), list, add);
}
