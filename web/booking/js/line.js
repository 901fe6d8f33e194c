// The visitor's standing in the waiting room. It never joins unasked, and a page left alone keeps no session alive.

import { Poller } from "../../shared/poller.js";
import { config } from "./railway.js";

/** @import { Status } from "../../shared/poller.js" */

const url = `/_stanchion/rooms/${config.room}`;
const poller = new Poller(url, report);
/** @type {Set<() => void>} */
const watchers = new Set();

export const line = {
  /** The poller's last word, or "outside" for someone with no place. @type {Status} */
  status: { state: "outside" },
  /** The gateway's clock less the device's. */
  skew: 0,
  /** Whether the visitor has a place, and no window yet. */
  get waiting() {
    return /^(early|waiting|called|work_required)$/.test(this.status.state);
  },
};

/** @param {() => void} watcher called now, and at every change */
export function watchLine(watcher) {
  watchers.add(watcher);
  watcher();
}

export const joinLine = () => poller.join();
export const leaveLine = () => poller.leave();

/** Uses the session, which restarts its idle time. A failure shows in the poller's next report. */
export const keepWindow = () => ask("poll").catch(() => false);

/** @param {Status} status */
function report(status) {
  const arrives = status.state === "admitted" && !/^(admitted|offline|unavailable)$/.test(line.status.state);
  line.status = status;
  for (const watcher of watchers) watcher();
  // A session that is never used gives its window back. Someone who opens a page, or is let in while looking at one, is using it.
  if (arrives && !document.hidden) keepWindow();
}

/**
 * Asks the gateway without joining, and reports whether the visitor has a place or a session.
 * @param {"poll" | "status"} route
 */
async function ask(route) {
  const response = await fetch(`${url}/${route}`, { method: route === "poll" ? "POST" : "GET" });
  if (response.status >= 500) throw new Error(response.statusText);
  line.skew = Date.parse(response.headers.get("Date") ?? "") - Date.now() || 0;
  if (response.ok) report(await response.json());
  return response.ok;
}

/** Picks up a place that the waiting page took. */
async function find() {
  if (line.waiting || line.status.state === "admitted") return;
  try {
    if (await ask("status")) poller.start(1000);
  } catch {
    setTimeout(find, 3000);
  }
}

if (config.room) {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // The delay keeps a held-down reload key under the limit on polls.
  setTimeout(find, navigation?.type === "reload" ? 600 : 0);
  addEventListener("visibilitychange", () => document.hidden || find());
}
