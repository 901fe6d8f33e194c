// What the operator does: each action reports its result, and then the console reads the room again.

import { Problem } from "./api.js";
import { element, find, twinOf, write } from "./dom.js";

/** @typedef {() => Promise<string | undefined>} Action It resolves to what to tell the operator. */

let toastTimer = 0;

/** @param {string} text */
function toast(text) {
  write("#done", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write("#done", ""), 6000);
}

/**
 * @param {Action} action
 * @param {(error: Error) => void} fail
 */
export async function run(action, fail = (error) => toast(`Not done. ${error.message}`)) {
  try {
    const result = await action();
    if (result) toast(result);
  } catch (error) {
    fail(/** @type {Error} */ (error));
  }
  dispatchEvent(new Event("stanchion-changed"));
}

/**
 * @param {string} selector
 * @param {Action} action
 */
export const onClick = (selector, action) => find(selector, HTMLElement).addEventListener("click", () => run(action));

/**
 * Returns a button for a row of a table. `subject` tells a screen reader which row.
 * @param {string} text
 * @param {string} subject
 * @param {Action} action
 */
export function rowButton(text, subject, action) {
  const button = element("button", "", text);
  button.ariaLabel = `${text} ${subject}`;
  button.addEventListener("click", () => run(action));
  return button;
}

/**
 * Marks the field that a refusal is about, and returns the refusal with the field's label in place of its name in
 * the API. A field that stands for members with other names lists them in data-members.
 * @param {HTMLFormElement} form
 * @param {Error} error
 */
function blame(form, error) {
  const member = (error instanceof Problem && error.field) || "";
  const name = member.split(".").pop() ?? "";
  const field = fields(form).find((field) => (field.dataset.members ?? field.name).split(" ").includes(name));
  if (!field) return error.message;
  field.ariaInvalid = "true";
  field.focus();
  const words = [...(field.labels?.[0].childNodes ?? [])].filter((node) => node instanceof Text);
  const label = field.dataset.label ?? words.map(({ data }) => data).join("");
  return error.message.startsWith(member) ? `“${label.trim()}”${error.message.slice(member.length)}` : error.message;
}

/**
 * A refusal is shown under the form, and what was typed stays.
 * @param {HTMLFormElement} form
 * @param {Action} action
 * @param {(error: Error) => boolean} [showAtField] reports whether it has shown the refusal at a field instead
 */
export function onSubmit(form, action, showAtField) {
  const message = `#${form.getAttribute("id")} > .error`;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    write(message, "");
    for (const field of fields(form)) field.ariaInvalid = null;
    await run(action, (error) => {
      if (!showAtField?.(error)) write(message, blame(form, error));
    });
    form.ariaBusy = null;
  });
}

/**
 * Asks before something that cannot be undone.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, verb) {
  const dialog = find("#confirm", HTMLDialogElement);
  write("#question", question);
  write("#consequence", consequence);
  write("#yes", verb);
  const opener = document.activeElement;
  dialog.showModal();
  return new Promise((resolve) => {
    /** @param {boolean} yes */
    const answer = (yes) => {
      dialog.close();
      // A table that was drawn again meanwhile has a new button in place of the one that had the focus.
      if (!opener?.isConnected) twinOf(opener, document)?.focus();
      resolve(yes);
    };
    for (const button of dialog.querySelectorAll("button")) button.onclick = () => answer(button.id === "yes");
    dialog.oncancel = () => answer(false);
  });
}

/**
 * @param {HTMLFormElement} form
 * @returns {HTMLInputElement[]}
 */
export const fields = (form) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]")]);

/**
 * Returns a form's values as the API wants them. An empty number or time is left out.
 * @param {HTMLFormElement} form
 * @returns {Record<string, any>}
 */
export function values(form) {
  /** @param {HTMLInputElement} field */
  const read = (field) => {
    if (field.type === "checkbox") return field.checked;
    if (field.type === "number") return field.value ? field.valueAsNumber : undefined;
    if (field.type === "datetime-local") return field.value ? new Date(field.value).toISOString() : undefined;
    return field.value.trim();
  };
  return Object.fromEntries(fields(form).map((field) => [field.name, read(field)]));
}
