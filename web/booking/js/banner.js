// Shows the line above every page: the wait, the visitor's turn, and a warning before the session ends.

import { Problem } from "./api.js";
import { confirmThat } from "./dialog.js";
import { fill, h } from "./dom.js";
import { countdown } from "./format.js";
import { button } from "./forms.js";
import { joinLine, keepWindow, leaveLine, line, watchLine } from "./line.js";
import { bannerSlot } from "./shell.js";
import { language, t, term } from "./text.js";

const leave = () => leaveLine().catch(() => Promise.reject(new Problem({ code: "offline" })));
const actions = {
  none: null,
  join: button(t("line.join"), joinLine, { class: "primary" }),
  keep: button(t("line.keep"), keepWindow, { class: "primary" }),
  leave: button(t("line.leave"), () => confirmThat(t("line.leave"), leave, h("p", {}, t("line.leave_text"))), {
    class: "link",
  }),
};
// Only the headline is announced: the detail changes every second.
const headline = h("strong", { role: "status" });
const detail = h("span");
const action = h("div");
const banner = h("div", {}, h("p", {}, headline, " ", detail), action);

/** @typedef {{kind: string, headline: string, detail: string, action: keyof typeof actions}} Message */

/** @returns {Message} */
function atWindow() {
  const { state, secondsLeft } = line.session;
  const time = countdown(secondsLeft * 1000);
  const detail = t("line.ends_in", { time });
  if (state === "idle") return { kind: state, headline: t("line.idle"), detail, action: "keep" };
  if (state === "ending") return { kind: state, headline: t("line.ending"), detail, action: "none" };
  if (state === "site_down")
    return { kind: "offline", headline: t("line.site_down"), detail: t("line.time_kept"), action: "none" };
  const left = state === "active" ? ` ${t("line.time_left", { time })}` : "";
  return { kind: "admitted", headline: t("line.admitted"), detail: t("line.admitted_detail") + left, action: "none" };
}

function progress() {
  const { state, mode, stalled, ahead = 0, wait_seconds: wait, opens_at: opens } = line.status;
  if (state === "early" && opens)
    return t("line.early", { time: new Date(opens).toLocaleTimeString(language, { timeStyle: "short" }) });
  if (mode === "sold_out") return t("line.sold_out");
  if (line.status.site_down) return `${t("line.site_down")} ${t("line.paused")}`;
  if (mode === "paused" || mode === "closed" || stalled) return t("line.paused");
  const position = ahead ? t("line.ahead", { count: ahead }) : t("line.next");
  if (!wait) return position;
  const [low, high] = [Math.max(1, Math.floor(wait.low / 60)), Math.ceil(wait.high / 60)];
  return `${position} ${high > 1 ? t("line.wait", { low, high }) : t("line.wait_short")}`;
}

/** @returns {Message | null} */
function message() {
  const { state } = line.status;
  if (line.waiting) {
    const headline = line.status.moved ? t("line.moved") : t("line.waiting");
    return { kind: "waiting", headline, detail: progress(), action: "leave" };
  }
  // An order's own page needs no window, and its countdown is the one that matters.
  if (/^(outside|left)$/.test(state) || /^\/orders\/./.test(location.pathname)) return null;
  if (state === "admitted") return atWindow();
  if (/^(offline|unavailable)$/.test(state))
    return { kind: "offline", headline: t("line.offline"), detail: t("line.offline_detail"), action: "none" };
  return {
    kind: "ended",
    headline: term("line.stopped", state, t("line.stopped.other")),
    detail: t("line.form_kept"),
    action: "join",
  };
}

function draw() {
  const now = message();
  bannerSlot.hidden = !now;
  if (!now) return;
  banner.className = `banner ${now.kind}`;
  if (headline.textContent !== now.headline) headline.textContent = now.headline;
  detail.textContent = now.detail;
  if (action.firstChild !== actions[now.action]) fill(action, actions[now.action]);
  const title = document.title.replace(/^● [^·]*· /, "");
  document.title = document.hidden && line.status.state === "called" ? `● ${t("line.admitted")} · ${title}` : title;
}

fill(bannerSlot, banner);
watchLine(draw);
setInterval(draw, 1000);
