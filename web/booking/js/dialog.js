import { h, newId } from "./dom.js";
import { button, form, submit } from "./forms.js";
import { t } from "./text.js";

/** @import { Child } from "./dom.js" */

/**
 * Opens a modal dialog, which leaves the document when it closes.
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(title, ...children) {
  const id = newId();
  const close = button("×", () => dialog.close(), { class: "icon", "aria-label": t("dialog.close") });
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "card", "aria-labelledby": id, onclose: () => dialog.remove() },
    h("div", { class: "stack" }, h("div", { class: "spread" }, h("h2", { id }, title), close), children),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before something that cannot be undone. The dialog stays open if `act` fails.
 * @param {string} action the title, and the label of the button
 * @param {(values: Record<string, string>) => Promise<unknown>} act
 * @param {Child[]} children
 */
export function confirmThat(action, act, ...children) {
  /** @param {Record<string, string>} values */
  async function send(values) {
    await act(values);
    dialog.close();
  }
  const actions = h(
    "div",
    { class: "actions" },
    submit(action, "danger"),
    button(t("dialog.back"), () => dialog.close()),
  );
  const dialog = openDialog(action, form(send, ...children, actions));
}
