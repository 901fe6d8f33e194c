// For a site's own pages: keeps an active visitor's session, and shows the time left in a corner.

import { Session } from "../shared/session.js";

const routes = import.meta.url.slice(0, import.meta.url.lastIndexOf("/assets/"));

/** @type {Record<string, Record<string, string>>} */
const translations = await (await fetch(new URL("phrases.json", import.meta.url))).json();
const tags = Object.keys(translations);
/** @param {string} tag */
const base = (tag) => tag.split("-")[0];
const language =
  [document.documentElement.lang, ...navigator.languages]
    .map((wanted) => tags.find((tag) => tag === wanted) ?? tags.find((tag) => base(tag) === base(wanted)))
    .find(Boolean) ?? "en";
const phrases = translations[language];

/**
 * @param {ParentNode} parent
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElement(tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A shadow root keeps the site's styles and ours apart.
const root = add(document.body, "stanchion-timer", {}).attachShadow({ mode: "open" });
add(root, "link", { rel: "stylesheet", href: new URL("timer.css", import.meta.url).href });
const box = add(root, "aside", {
  part: "box",
  lang: language,
  dir: phrases.direction,
  "aria-label": phrases["timer.label"],
  hidden: "",
});
// Only the warning is announced: the clock changes every second.
const warning = add(box, "strong", { role: "alert" });
const clock = add(box, "span", { role: "timer" });
const button = add(box, "button", { part: "button" });
let state = "none";
/** The state whose warning the visitor has put away, as it may cover what they need. */
let dismissed = "";

/** @param {import("../shared/session.js").Standing} standing */
function draw(standing) {
  ({ state } = standing);
  if (state !== dismissed) dismissed = "";
  const { secondsLeft } = standing;
  const time = `${Math.floor(secondsLeft / 60)}:${String(secondsLeft % 60).padStart(2, "0")}`;
  const headline = dismissed ? "" : (phrases[`timer.${state}`] ?? "");
  const counting = /^(active|idle|ending)$/.test(state);
  box.hidden = !headline && !counting;
  box.className = headline ? "warning" : "";
  clock.hidden = !counting;
  button.hidden = !headline;
  write(warning, headline);
  write(clock, phrases["timer.left"].replace("{time}", time));
  write(button, phrases[state === "idle" ? "timer.keep" : "timer.dismiss"]);
}

/**
 * Text that is the same is left alone, or a screen reader would say it again.
 * @param {HTMLElement} element
 * @param {string} text
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const session = new Session(routes, draw);
button.addEventListener("click", () => {
  if (state !== "idle") dismissed = state;
  session.keep();
});
