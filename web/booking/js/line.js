// The visitor's standing in the waiting room. It never joins unasked, and never keeps a session alive unasked.

import { Poller } from "../../shared/poller.js";
import { config } from "./railway.js";

/** @import { Status } from "../../shared/poller.js" */

const url = `/_stanchion/rooms/${config.room}`;
const poller = new Poller(url, fromPoller);
/** @type {Set<() => void>} */
const watchers = new Set();
let timer = 0;

export const line = {
  /** Besides the poller's states: "outside" with no place, and "ended" once a session has run out. @type {Status} */
  status: { state: "outside" },
  /** The gateway's clock less the device's. */
  skew: 0,
  /** Whether the visitor has a place, and no window yet. */
  get waiting() {
    return /^(early|waiting|called|work_required|offline)$/.test(this.status.state);
  },
};

/** @param {() => void} watcher called now, and at every change */
export function watchLine(watcher) {
  watchers.add(watcher);
  watcher();
}

export const joinLine = () => poller.join();
export const leaveLine = () => poller.leave();

/** Uses the session, which restarts its idle time. */
export const keepWindow = () => ask("poll");

/** @param {Status} status */
function report(status) {
  line.status = status;
  for (const watcher of watchers) watcher();
}

/** @param {Status} status */
function fromPoller(status) {
  clearTimeout(timer);
  report(status);
  // A session that is never used gives its window back, and someone who is looking at this page is using it.
  if (status.state === "admitted") askIn(0, document.hidden ? "status" : "poll");
}

/** @type {(ms: number, route?: string) => void} */
function askIn(ms, route = "status") {
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || ask(route), ms);
}

/** @param {string} route */
async function ask(route) {
  try {
    const response = await fetch(`${url}/${route}`, { method: route === "poll" ? "POST" : "GET" });
    if (response.status >= 500) throw new Error(response.statusText);
    line.skew = Date.parse(response.headers.get("Date") ?? "") - Date.now() || 0;
    settle(response.ok ? await response.json() : { state: /admitted|ended/.test(line.status.state) ? "ended" : "outside" });
  } catch {
    askIn(3000);
  }
}

/** @param {Status} status */
function settle(status) {
  report(status);
  if (line.waiting) poller.start(status.state === "called" ? 0 : Math.min(status.poll_after_ms ?? 0, 1000));
  if (status.state !== "admitted" || !status.idle_expires_at) return;
  const left = Date.parse(status.idle_expires_at) - line.skew - Date.now();
  askIn(Math.min(Math.max(left / 4, 2000), 15_000));
}

if (config.room) {
  // The delay keeps a held-down reload key under the limit on polls.
  askIn(600);
  addEventListener("visibilitychange", () => line.waiting || askIn(600));
}
