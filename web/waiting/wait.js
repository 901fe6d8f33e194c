import { Poller } from "../shared/poller.js";

/** @typedef {import("../shared/poller.js").Status} Status */
/** @typedef {{name: string, state: string, entries_open_at: string}} Sale */

/**
 * What the gateway knew when it rendered the page.
 * @type {{routes: string, return: string, in_place: boolean, now: number, name: string,
 *   phrases: Record<string, string>, status: Status, sale?: Sale}}
 */
const page = JSON.parse(document.getElementById("stanchion")?.textContent ?? "");
const { lang } = document.documentElement;
const clockError = page.now - Date.now();
const poller = new Poller(page.routes, update);
let { status } = page;
let notice = String(status.notice);
let from = 0;
/** @type {AudioContext | undefined} */
let audio;

/**
 * A custom template may leave out any element, so each is reached through here.
 * @param {string} selector
 * @param {(element: HTMLElement) => unknown} change
 */
function each(selector, change) {
  for (const element of document.querySelectorAll(selector)) change(/** @type {HTMLElement} */ (element));
}

/** @type {(selector: string, shown: unknown) => void} */
const show = (selector, shown) => each(selector, (element) => element.toggleAttribute("hidden", !shown));

/**
 * Text that is the same is left alone, or a screen reader would say it again.
 * @type {(slot: string, text: string) => void}
 */
const write = (slot, text) =>
  each(`[data-text=${slot}]`, (element) => {
    if (element.textContent !== text) element.textContent = text;
  });

/** @type {(key: string, values?: Record<string, number | string>) => string} */
const phrase = (key, values = {}) =>
  page.phrases[key].replace(/{(\w+)}/g, (_, name) => values[name].toLocaleString(lang));

/** Returns the state to show: the room's mode may matter more than the visitor's own state. */
function situation() {
  const { state, mode, stalled } = status;
  if (state === "no_room") return state;
  if (state !== "waiting" && page.phrases[`${state}.title`]) return state;
  if (mode === "paused") return mode;
  if (mode === "closed") return "held";
  return stalled ? "stalled" : "waiting";
}

function waitText() {
  if (!status.wait_seconds) return phrase("wait.unknown");
  const { low, high } = status.wait_seconds;
  if (high < 60) return phrase("wait.short");
  if (high > 86400) return phrase("wait.long");
  const [key, unit] = low >= 7200 ? ["wait.hours", 3600] : ["wait.minutes", 60];
  const floor = Math.floor(low / unit);
  return phrase(key, { low: floor, high: Math.max(floor + 1, Math.ceil(high / unit)) });
}

/** @param {string} time */
const moment = (time) => new Date(time).toLocaleString(lang, { dateStyle: "full", timeStyle: "short" });

/** @param {Sale} [sale] */
function drawSale(sale) {
  const next = sale?.state === "scheduled";
  write("sale", next ? "" : (sale?.name ?? ""));
  write("next", next ? phrase("next.text", { name: sale.name, time: moment(sale.entries_open_at) }) : "");
  show("#next", next);
}

function countdown() {
  if (!status.opens_at) return;
  const left = Math.max(0, Math.ceil((Date.parse(status.opens_at) - Date.now() - clockError) / 1000));
  const time = new Date(left * 1000).toISOString().slice(11, 19);
  write("countdown", left < 86400 ? time : phrase("days", { days: Math.floor(left / 86400), time }));
  write("opens", moment(status.opens_at));
}

/**
 * The bar starts from the most people that this tab has seen ahead, also across reloads.
 * @param {number} ahead
 */
function progress(ahead) {
  from = Math.max(from, ahead);
  try {
    from = Math.max(from, Number(sessionStorage.getItem(page.routes)));
    sessionStorage.setItem(page.routes, String(from));
  } catch {
    // Storage is blocked, so the bar starts again on a reload.
  }
  each("progress[value]", (bar) =>
    bar.setAttribute("value", String(95 - Math.floor((92 * ahead) / Math.max(from, 1)))),
  );
}

function forgetProgress() {
  from = 0;
  try {
    sessionStorage.removeItem(page.routes);
  } catch {
    // Storage is blocked, so nothing was kept.
  }
}

function draw() {
  const state = situation();
  // The line of a removed room is closed too, but there is no promise that it will open.
  const title = phrase(state === "no_room" ? "closed.title" : `${state}.title`);
  write("title", title);
  write("text", state === "no_room" ? "" : phrase(`${state}.text`));
  each("[data-in]", (part) => part.toggleAttribute("hidden", !part.dataset.in?.split(" ").includes(state)));
  const ahead = status.ahead ?? 0;
  const tab = state === "waiting" ? phrase("tab", { ahead }) : title;
  document.title = page.name ? `${tab} · ${page.name}` : tab;
  if (/^(offline|unavailable)$/.test(state)) return;
  show("#receipt", status.receipt || status.undrawn);
  show("#undrawn", status.undrawn);
  show("#drawn", !status.undrawn);
  write("ahead", ahead.toLocaleString(lang));
  write("wait", waitText());
  countdown();
  if (/^(waiting|called)$/.test(status.state)) progress(ahead);
  else forgetProgress();
}

async function readNotice() {
  const version = String(status.notice ?? "");
  // A refusal carries no version, and the message may be what explains it.
  const stale = status.mode ? version !== notice : /^(closed|queue_full|expired|void)$/.test(status.state);
  if (!stale) return;
  const response = await fetch(`${page.routes}/notice`);
  if (response.ok) drawNotice(version, await response.json());
}

/**
 * @param {string} version
 * @param {{message?: string, sale?: Sale,
 *   board?: {sold_out: boolean, items?: {label: string, remaining?: number, sold_out: boolean}[]}}} content
 */
function drawNotice(version, { message, sale, board }) {
  notice = version;
  drawSale(sale);
  write("message", message ?? "");
  show("#message", message);
  show("#sold-out", board?.sold_out);
  show("#board", board?.items?.length);
  each("#board ul", (list) => {
    list.replaceChildren();
    for (const { label, remaining, sold_out } of board?.items ?? []) {
      const row = list.appendChild(document.createElement("li"));
      row.className = sold_out ? "muted" : "";
      row.appendChild(document.createElement("span")).textContent = label;
      const left = remaining ? phrase("remaining", { count: remaining }) : phrase("available");
      row.appendChild(document.createElement("b")).textContent = sold_out ? phrase("sold_out") : left;
    }
  });
}

function alertVisitor() {
  if (!audio) return;
  const tone = new OscillatorNode(audio, { frequency: 880 });
  const volume = new GainNode(audio, { gain: 0.3 });
  volume.gain.setTargetAtTime(0, audio.currentTime, 0.3);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 2);
  if (document.hidden && window.Notification?.permission === "granted") {
    new Notification(document.title, { tag: page.routes }).onclick = () => focus();
  }
}

function enter() {
  // When the room has been removed, the site or another room decides what comes next.
  if (!/^(admitted|no_room)$/.test(status.state) || document.hidden) return;
  if (page.in_place) location.reload();
  else location.replace(page.return.includes("#") ? page.return : page.return + location.hash);
}

/** @param {Status} next */
function update(next) {
  const turn = /^(called|admitted|no_room)$/;
  const arrived = turn.test(next.state) && !turn.test(status.state);
  status = next;
  draw();
  if (status.state === "no_room") drawNotice("", {});
  enter();
  // A notice that fails to load is asked for again after the next poll.
  readNotice().catch(() => {});
  if (arrived) alertVisitor();
}

/** @type {(selector: string, type: string, act: () => Promise<void>) => void} */
const intercept = (selector, type, act) =>
  each(selector, (element) =>
    element.addEventListener(type, async (event) => {
      event.preventDefault();
      await act().catch(() => update({ state: "offline" }));
      each("details", (details) => details.removeAttribute("open"));
      each("h1", (heading) => heading.focus());
    }),
  );

intercept("#leave", "submit", () => poller.leave());
intercept("#rejoin", "click", () => poller.join());
show("#alert", true);
each("#alert input", (box) =>
  box.addEventListener("change", () => {
    audio?.close();
    audio = box.matches(":checked") ? new AudioContext() : undefined;
    if (audio) window.Notification?.requestPermission();
  }),
);
addEventListener("visibilitychange", enter);
setInterval(countdown, 500);
draw();
drawSale(page.sale);
poller.invite = new URLSearchParams(location.search).get("stanchion_invite")?.trim() ?? "";
if (status.poll_after_ms) poller.start(status.poll_after_ms, status.state);
