// Everything reaches the page as a text node, so no name or message can become markup.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Text that is the same is left alone, or a screen reader would say it again.
 * @param {string} selector
 * @param {string} text
 */
export function write(selector, text) {
  const target = find(selector, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Replaces the options of a select, and keeps its choice if that is still there. Options that are the same are
 * left alone, or a list that is open would close.
 * @param {HTMLSelectElement} select
 * @param {[value: string, text: string][]} options
 */
export function setOptions(select, options) {
  const shown = [...select.options].map(({ value, text }) => [value, text]);
  if (JSON.stringify(shown) === JSON.stringify(options)) return;
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

/**
 * Finds the button that has replaced one that is no longer on the page.
 * @param {Element | null} old
 * @param {ParentNode} within
 */
export const twinOf = (old, within) => [...within.querySelectorAll("button")].find((button) => button.isEqualNode(old));

/**
 * Shows rows as a table, or a sentence when there are none. A last column without a heading holds buttons.
 * @param {string} selector
 * @param {{name: string, empty: string, headings: string[], rows: (Node | string)[][]}} table
 */
export function showTable(selector, { name, empty, headings, rows }) {
  let content = element("div", "muted", empty);
  if (rows.length) {
    const head = headings.map((heading) => element("th", "", heading || element("span", "sr-only", "Actions")));
    /** @type {(content: Node | string, column: number) => HTMLElement} */
    const cell = (content, column) => {
      const made = element("td", "", content);
      made.dataset.heading = headings[column];
      return made;
    };
    const body = rows.map((row) => element("tr", "", ...row.map(cell)));
    const table = element("table", "", element("thead", "", element("tr", "", ...head)), element("tbody", "", ...body));
    content = Object.assign(element("div", "table", table), { tabIndex: 0, role: "group", ariaLabel: name });
  }
  const holder = find(selector, HTMLElement);
  const old = holder.firstElementChild;
  if (old?.isEqualNode(content)) return;
  const focused = holder.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = old?.scrollLeft ?? 0;
  holder.replaceChildren(content);
  content.scrollLeft = scrolled;
  if (focused) (twinOf(focused, content) ?? content).focus({ preventScroll: true });
}
