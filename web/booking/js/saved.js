import { api, Problem } from "./api.js";
import { confirmThat, openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { action, button, documentFields, field, form, input, submit } from "./forms.js";
import { config } from "./railway.js";
import { t, term } from "./text.js";

/** @import { SavedPassenger } from "./types.js" */

/** @param {Partial<SavedPassenger>} passenger */
const fieldsOf = (passenger) =>
  h(
    "div",
    { class: "fields" },
    field(
      t("person.name"),
      input("name", { value: passenger.name, required: true, autocomplete: "off", autocapitalize: "words" }),
    ),
    documentFields(config.document_types, passenger),
  );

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
    const removeButton = button(t("passenger.remove"), ask, {
      class: "link",
      "aria-label": t("saved.remove", { name }),
    });
    const editButton = action(`edit-${id}`, t("saved.edit"), () => edit(id), "link edit");
    return h(
      "li",
      { class: "spread" },
      h("p", {}, h("strong", {}, name), h("span", { class: "hint" }, `${term("document", type)} · ${document}`)),
      h("div", { class: "actions" }, editButton, removeButton),
    );
  }

  /** @param {string | undefined} id */
  async function edit(id) {
    /** @type {{passengers: SavedPassenger[]}} */
    const { passengers } = await api("GET", "passengers", { query: { reveal: "true" } });
    const passenger = passengers.find((other) => other.id === id);
    if (!passenger) return load();
    /** @param {Record<string, string>} body */
    async function send(body) {
      await api("PUT", `passengers/${id}`, { body }).catch((problem) => {
        throw problem.code === "taken" ? new Problem({ code: "already_saved", field: "document" }) : problem;
      });
      await load();
      dialog.close();
    }
    const hint = h("p", { class: "hint" }, t("saved.edit_text"));
    const dialog = openDialog(t("saved.edit_title"), form(send, fieldsOf(passenger), hint, submit(t("account.save"))));
  }

  const add = form(
    async (body) => {
      await api("POST", "passengers", { body });
      add.reset();
      await load();
    },
    fieldsOf({}),
    h("div", { class: "actions" }, submit(t("saved.add"), "")),
  );
  await load();
  return h("section", { class: "card stack", id: "saved" }, h("h2", {}, t("saved.title")), list, add);
}
