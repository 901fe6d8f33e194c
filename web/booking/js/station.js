import { api, Problem } from "./api.js";
import { fill, h, newId } from "./dom.js";
import { named } from "./format.js";
import { field, input } from "./forms.js";

/** @import { Station } from "./types.js" */

const maxSuggestions = 20;

/** @type {(q: string) => Promise<Station[]>} */
export const findStations = async (q) => (await api("GET", "stations", { query: { q: q.trim() } })).stations;

/** A text field that suggests stations, as an ARIA combobox. */
export class StationField {
  /** @type {Station | null} */
  #station = null;
  /** @type {Station[]} */
  #suggestions = [];
  #active = -1;
  #list;
  #input;

  /**
   * @param {string} name
   * @param {string} label
   * @param {string} placeholder
   */
  constructor(name, label, placeholder) {
    this.#list = h("ul", { id: newId(), role: "listbox", "aria-label": label, hidden: true });
    this.#input = input(name, {
      placeholder,
      required: true,
      role: "combobox",
      autocomplete: "off",
      "aria-autocomplete": "list",
      "aria-controls": this.#list.id,
      "aria-expanded": "false",
      oninput: () => {
        this.#station = null;
        this.#highlight(-1);
        this.#suggest();
      },
      onclick: () => this.#suggest(),
      onkeydown: (event) => this.#press(event),
      onblur: () => this.#offer([]),
    });
    this.element = field(label, this.#input);
    this.#input.after(this.#list);
  }

  /** @param {Station} station */
  choose(station) {
    this.#station = station;
    this.#input.value = named(station);
    this.#offer([]);
  }

  /**
   * Exchanges what two fields hold, whether it is a chosen station or half of a name.
   * @param {StationField} other
   */
  swapWith(other) {
    [this.#station, other.#station] = [other.#station, this.#station];
    [this.#input.value, other.#input.value] = [other.#input.value, this.#input.value];
  }

  /** Returns the chosen station, else the best match for what was typed. */
  async resolve() {
    const station = this.#station ?? (await findStations(this.#input.value))[0];
    if (!station) throw new Problem({ code: "unknown_station", field: this.#input.name });
    this.choose(station);
    return station;
  }

  async #suggest() {
    const [typed, chosen] = [this.#input.value, this.#station];
    const found = await findStations(chosen ? "" : typed).catch(() => []);
    const current = typed === this.#input.value && chosen === this.#station && document.activeElement === this.#input;
    if (current) this.#offer(found.slice(0, maxSuggestions));
  }

  /** @param {Station[]} stations */
  #offer(stations) {
    // A slow answer may arrive after the visitor has moved to a station in the list before it.
    const highlighted = this.#suggestions[this.#active]?.id;
    this.#suggestions = stations;
    const options = stations.map((station) => {
      /** @param {Event} event */
      const onmousedown = (event) => {
        event.preventDefault();
        this.choose(station);
      };
      return h("li", { id: newId(), role: "option", onmousedown }, named(station));
    });
    fill(this.#list, options).hidden = !options.length;
    this.#input.ariaExpanded = String(options.length > 0);
    this.#highlight(stations.findIndex(({ id }) => id === highlighted));
  }

  /** @param {number} index */
  #highlight(index) {
    this.#active = index;
    this.#input.removeAttribute("aria-activedescendant");
    [...this.#list.children].forEach((option, i) => {
      option.ariaSelected = String(i === index);
      if (i !== index) return;
      this.#input.setAttribute("aria-activedescendant", option.id);
      option.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing) return;
    const count = this.#suggestions.length;
    if (event.key === "ArrowDown" && !count) this.#suggest();
    else if (event.key === "ArrowDown") this.#highlight((this.#active + 1) % count);
    else if (event.key === "ArrowUp" && count) this.#highlight((Math.max(this.#active, 0) + count - 1) % count);
    else if (event.key === "Enter" && this.#active >= 0) this.choose(this.#suggestions[this.#active]);
    else if (event.key === "Escape" && count) this.#offer([]);
    else return;
    event.preventDefault();
  }
}
