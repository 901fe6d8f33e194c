/**
 * How a visitor's session stands.
 * @typedef {object} Standing
 * @property {"none" | "active" | "idle" | "ending" | "site_down" | "ended"} state "idle" and "ending" are warnings
 * @property {number} secondsLeft until the idle end when the state is "idle", and otherwise until the final end
 */

/**
 * A live session's two ends, by the device's clock.
 * @typedef {{idle: number, final: number, siteDown: boolean}} Ends
 */

const warningMs = 60_000;
const tickMs = 1000;
const retryMs = 5000;
const longestGapMs = 30_000;
/** Scrolling is not among these, because a page can scroll itself. */
const inputs = ["pointerdown", "pointermove", "touchmove", "wheel", "keydown", "input", "click"];

/**
 * Keeps the session of a visitor who is using the page, and reports the time left every second.
 *
 * Only real input counts as use, so a forgotten tab gives its window back. A hidden tab makes no request, and visible
 * ones share their answers. It never joins the line.
 */
export class Session {
  #url;
  #report;
  #channel;
  #timer = 0;
  /** @type {Ends | null} */
  #ends = null;
  #wasLive = false;
  /** The most idle time seen, so that a short limit is not one long warning. */
  #longestIdleMs = 0;
  /** Whether a session may have begun or ended unseen. */
  #unsure = true;
  /** Whether there has been input that the gateway has not heard of. */
  #input = false;
  #usedAt = Number.NEGATIVE_INFINITY;
  #heardAt = 0;
  #quietUntil = 0;

  /**
   * @param {string} url the room's routes, such as "/_stanchion/rooms/main"
   * @param {(standing: Standing) => void} report
   */
  constructor(url, report) {
    this.#url = url;
    this.#report = report;
    this.#channel = new BroadcastChannel(`${url}/session`);
    this.#channel.onmessage = ({ data }) => this.#hear(data);
    /** @param {Event} event */
    const noteInput = (event) => {
      this.#input ||= event.isTrusted;
    };
    for (const type of inputs) addEventListener(type, noteInput, { capture: true, passive: true });
    addEventListener("visibilitychange", () => this.#wake());
    this.#wake();
  }

  /** Uses the session as soon as it can, as for a button "I am still here". */
  keep() {
    this.#input = true;
    this.#usedAt = Number.NEGATIVE_INFINITY;
    this.#unsure ||= !this.#ends;
    if (!document.hidden) this.#tick();
  }

  /** The first request waits for a tick, so that holding down reload or flicking through tabs makes none. */
  #wake() {
    clearInterval(this.#timer);
    this.#unsure = true;
    if (!document.hidden) this.#timer = setInterval(() => this.#tick(), tickMs);
  }

  #tick() {
    this.#report(this.#standing());
    const now = performance.now();
    if (now < this.#quietUntil) return;
    if (this.#ends) {
      // Requests come closer together as an end nears, and further apart again if it passes and the session lives on.
      const longest = this.#ends.siteDown ? retryMs : longestGapMs;
      const gap = Math.min(Math.abs(this.#ends.idle - Date.now()) / 3, longest);
      if (this.#input && now - this.#usedAt >= gap) return this.#ask("poll");
      this.#unsure ||= now - this.#heardAt >= gap;
    }
    if (this.#unsure) this.#ask("status");
  }

  /** @returns {Standing} */
  #standing() {
    if (!this.#ends) return { state: this.#wasLive ? "ended" : "none", secondsLeft: 0 };
    const idle = this.#ends.idle - Date.now();
    const final = this.#ends.final - Date.now();
    const seconds = (/** @type {number} */ ms) => Math.max(0, Math.ceil(ms / 1000));
    if (this.#ends.siteDown) return { state: "site_down", secondsLeft: seconds(final) };
    if (idle < final && idle < Math.min(warningMs, this.#longestIdleMs / 2)) {
      return { state: "idle", secondsLeft: seconds(idle) };
    }
    return { state: final < warningMs ? "ending" : "active", secondsLeft: seconds(final) };
  }

  /** @param {"poll" | "status"} route a poll counts as use, and a status does not */
  async #ask(route) {
    this.#quietUntil = Number.POSITIVE_INFINITY;
    try {
      const ends = await this.#fetchEnds(route);
      if (route === "poll") [this.#input, this.#usedAt] = [false, performance.now()];
      this.#quietUntil = performance.now() + tickMs / 2;
      this.#channel.postMessage(ends);
      this.#hear(ends);
    } catch {
      this.#quietUntil = performance.now() + retryMs;
    }
  }

  /** @param {Ends | null} ends */
  #hear(ends) {
    this.#ends = ends;
    this.#unsure = false;
    this.#heardAt = performance.now();
    if (ends) {
      this.#wasLive = true;
      this.#longestIdleMs = Math.max(this.#longestIdleMs, ends.idle - Date.now());
    }
    this.#report(this.#standing());
  }

  /**
   * @param {string} route
   * @returns {Promise<Ends | null>} null when there is no session. It rejects when the gateway cannot tell.
   */
  async #fetchEnds(route) {
    const response = await fetch(`${this.#url}/${route}`, {
      method: route === "poll" ? "POST" : "GET",
      credentials: "include",
      signal: AbortSignal.timeout?.(10000),
    });
    if (response.status >= 500) throw new Error(response.statusText);
    const status = await response.json();
    if (status.state !== "admitted") return null;
    const clockError = Date.parse(response.headers.get("Date") ?? "") - Date.now() || 0;
    const final = Date.parse(status.expires_at) - clockError;
    const idle = Math.min(Date.parse(status.idle_expires_at) - clockError, final);
    return { idle, final, siteDown: Boolean(status.site_down) };
  }
}
