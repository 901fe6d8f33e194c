import { h } from "./dom.js";
import { form, submit } from "./forms.js";
import { t } from "./text.js";

/** @typedef {{rows: HTMLElement[], next?: string}} Page */

/**
 * Draws a list, with a button for its next page while there is one.
 * @param {Page} first
 * @param {(after: string) => Promise<Page>} load
 */
export function pagedList(first, load) {
  let { next } = first;
  const list = h("ol", { class: "stack" }, first.rows);
  async function showMore() {
    const page = await load(next ?? "");
    next = page.next;
    list.append(...page.rows);
    /** @type {HTMLElement | null | undefined} */ (page.rows[0]?.querySelector("a, button"))?.focus();
    more.hidden = !next;
  }
  const more = form(showMore, submit(t("list.more"), ""));
  more.id = "more";
  more.hidden = !next;
  return h("div", { class: "stack" }, list, more);
}
