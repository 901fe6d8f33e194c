import { asProblem } from "./api.js";
import { fill, h, newId } from "./dom.js";
import { t, term } from "./text.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { Problem } from "./api.js" */

/**
 * Labels a control, and gives it room for a hint and an error.
 * @param {string} label
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  control.id = newId();
  const notes = h("div", { id: newId() }, hint && h("p", { class: "hint" }, hint), h("p", { class: "error" }));
  control.setAttribute("aria-describedby", notes.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, notes);
}

/** @type {(name: string, attributes?: Attributes) => HTMLInputElement} */
export const input = (name, attributes) =>
  h("input", { name, type: "text", autocapitalize: "none", spellcheck: "false", ...attributes });

/**
 * Makes a field that shows an address on this site, ready to copy.
 * @param {string} path
 */
export function linkInput(path) {
  const link = input("link", { readonly: true, value: location.origin + path, onfocus: () => link.select() });
  return link;
}

/** @type {(name: string, options: string[][], chosen?: string) => HTMLSelectElement} */
export const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** @type {(control: HTMLInputElement, label: Child, hint?: string) => HTMLElement} */
export const choice = (control, label, hint) =>
  h("label", { class: "choice" }, control, h("span", {}, label, hint && h("span", { class: "hint" }, hint)));

/** @type {(label: string, kind?: string) => HTMLButtonElement} */
export const submit = (label, kind = "primary") => h("button", { type: "submit", class: kind }, label);

/** @type {(label: Child, onclick: () => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

/**
 * Makes a button whose work takes time and may fail. The failure, or what `act` returns, is shown above it.
 * @type {(id: string, label: string, act: () => Promise<Child | void>, kind?: string) => HTMLElement}
 */
export const action = (id, label, act, kind = "") => form(act, h("button", { id, type: "submit", class: kind }, label));

/** @type {(tone: string, ...children: Child[]) => HTMLElement} */
export const notice = (tone, ...children) => h("div", { class: `notice ${tone}` }, children);

/**
 * Makes a form that runs `send` once at a time, with its values by name. A missing value or a Problem is
 * shown at the field that it names, else above the last child. What `send` returns is shown there too.
 * @param {(values: Record<string, string>) => Promise<Child | void>} send
 * @param {Child[]} children
 */
export function form(send, ...children) {
  const outcome = h("div", { role: "alert", class: "outcome" });
  /** @type {HTMLFormElement} */
  const element = h(
    "form",
    { class: "stack", method: "post", novalidate: true, onsubmit, oninput },
    children.slice(0, -1),
    outcome,
    children.slice(-1),
  );
  return element;

  /** @param {Event & {target: Element}} event */
  function oninput({ target }) {
    mark(target, "");
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    fill(outcome);
    const controls = [...element.querySelectorAll("input")];
    const missing = controls.filter((control) => control.required && !control.value.trim());
    for (const control of controls) mark(control, missing.includes(control) ? t("form.required") : "");
    if (missing.length) return point(missing[0]);

    element.ariaBusy = "true";
    try {
      const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
      fill(outcome, (await send(values)) ?? null);
    } catch (error) {
      const problem = asProblem(error);
      const control = element.elements.namedItem(problem.field);
      if (control instanceof HTMLElement && mark(control, problem.message)) point(control);
      else fill(outcome, notice("bad", problem.message));
    }
    element.ariaBusy = null;
    if (outcome.firstChild) outcome.scrollIntoView({ block: "nearest" });
  }
}

/**
 * Shows a Problem at the field that it names, if something has been typed there. The focus stays where it is.
 * @param {HTMLFormElement} element
 * @param {Problem} problem
 */
export function markTyped(element, problem) {
  const control = element.elements.namedItem(problem.field ?? "");
  if (control instanceof HTMLInputElement && control.value.trim()) mark(control, problem.message);
}

/**
 * Moves to a control, with its error clear of the bars that stick to the screen's edges.
 * @param {HTMLElement} control
 */
function point(control) {
  control.focus();
  control.parentElement?.scrollIntoView({ block: "nearest" });
}

/**
 * Sets or clears a control's error, and reports whether it has room for one.
 * @param {Element} control
 * @param {string} message
 */
function mark(control, message) {
  const error = control.closest(".field")?.querySelector(".error");
  if (!error) return false;
  error.textContent = message;
  control.ariaInvalid = message ? "true" : null;
  return true;
}

/**
 * The two fields that identify a travel document.
 * @param {string[]} types
 * @param {{document?: string, document_type?: string}} values
 * @param {{prefix?: string, required?: boolean}} [options]
 */
export const documentFields = (types, values, { prefix = "", required = true } = {}) => [
  field(
    t("person.document_type"),
    select(
      `${prefix}document_type`,
      types.map((type) => [type, term("document", type)]),
      values.document_type,
    ),
  ),
  field(t("person.document"), input(`${prefix}document`, { value: values.document, required, autocomplete: "off" })),
];
