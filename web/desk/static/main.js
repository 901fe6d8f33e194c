// Signs staff in, and shows the view that the URL names, as in #order/NUMBER. It reads again after every action.

import { onClick, onSubmit, values } from "../../console/static/actions.js";
import { Problem } from "../../console/static/api.js";
import { find, write } from "../../console/static/dom.js";
import { label } from "../../console/static/format.js";
import { read as activity } from "./activity.js";
import { call, forgetLogin, may, signedIn, signIn, whoAmI } from "./api.js";
import { read as attention } from "./attention.js";
import { read as books } from "./books.js";
import { read as order } from "./order.js";
import { read as orders } from "./orders.js";
import { read as run } from "./run.js";
import { read as runs } from "./runs.js";
import { read as staff } from "./staff.js";

/**
 * A view reads what it needs about a subject, and returns how to show it. That is called only if the user is still
 * there, so one order's answer never shows as another's.
 * @typedef {(subject: string) => Promise<() => void>} View
 */

/** @type {Record<string, View>} */
const views = { orders, order, runs, run, attention, books, activity, staff };
const endedKey = "stanchion_desk_ended";
const login = find("#login", HTMLFormElement);
let readings = 0;

/** @param {string} name is empty for no view */
function reveal(name) {
  for (const view of document.querySelectorAll("[data-view]")) {
    view.toggleAttribute("hidden", view.getAttribute("data-view") !== name);
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = [`#${name}`, `#${name}s`].includes(link.getAttribute("href") ?? "") ? "page" : null;
  }
  document.title = name ? `${label(name)} · Service desk` : "Service desk";
}

async function readView() {
  const { name: who, role } = await whoAmI();
  write("#who", who === role ? who : `${who} · ${role}`);
  for (const part of document.querySelectorAll("[data-role]")) {
    part.toggleAttribute("hidden", !may(part.getAttribute("data-role") ?? ""));
  }
  const [asked, subject = ""] = location.hash.slice(1).split("/");
  const home = may("support") ? "orders" : "runs";
  const name = Object.hasOwn(views, asked) ? asked : home;
  return { name, show: await views[name](decodeURIComponent(subject)) };
}

async function refresh() {
  login.hidden = signedIn();
  if (!signedIn()) return;
  const reading = ++readings;
  try {
    const { name, show } = await readView();
    if (reading !== readings) return;
    show();
    reveal(name);
    write("#trouble", "");
  } catch (error) {
    if (error instanceof Problem && error.status === 401) return leave("Your login has ended. Sign in again.");
    if (reading !== readings) return;
    reveal("");
    write("#trouble", /** @type {Error} */ (error).message);
  }
}

/**
 * Loads the page afresh, so that no passenger's details stay in it for the next person at this desk.
 * @param {string} reason
 */
function leave(reason) {
  forgetLogin();
  sessionStorage.setItem(endedKey, reason);
  location.reload();
}

onSubmit(login, async () => {
  await signIn(values(login).token).catch((error) => {
    throw error.status === 401 ? new Error("This is nobody's token. Check it, or ask an admin for a new one.") : error;
  });
  login.reset();
  return undefined;
});

onClick("#sign-out", async () => {
  const reason = await call("DELETE", "/v1/login").then(
    () => "",
    (error) => (error.status === 401 ? "" : "This tab is signed out, but booking could not be told to end the login."),
  );
  history.replaceState(null, "", "/");
  leave(reason);
  return undefined;
});

addEventListener("hashchange", () => {
  for (const message of document.querySelectorAll("section .error")) message.textContent = "";
  refresh();
});
addEventListener("stanchion-changed", refresh);
write("#login .error", sessionStorage.getItem(endedKey) ?? "");
sessionStorage.removeItem(endedKey);
refresh();
