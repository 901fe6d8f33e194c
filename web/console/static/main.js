// Signs the operator in, reads the chosen room every two seconds, and shows the view that the URL names.

import { onSubmit, values } from "./actions.js";
import { call, chooseRoom, inRoom, Problem, signedIn, signIn, signOut } from "./api.js";
import { find, setOptions, write } from "./dom.js";
import { label } from "./format.js";
import * as history from "./history.js";
import * as incidents from "./incidents.js";
import * as live from "./live.js";
import * as preview from "./preview.js";
import * as sales from "./sales.js";
import * as settings from "./settings.js";
import * as staff from "./staff.js";

/**
 * A view's `enter` runs when the operator comes to it, and its `show` after every reading.
 * @type {Record<string, {enter?: () => unknown, show?: (room: import("./api.js").Room) => unknown}>}
 */
const views = { live, settings, sales, incidents, staff, history, preview };
const refreshMs = 2000;
const roomKey = "stanchion_room";
const login = find("#login", HTMLFormElement);
const rooms = find("#room", HTMLSelectElement);
let entered = "";
let timer = 0;

const viewName = () => Object.keys(views).find((name) => location.hash === `#${name}`) ?? "live";

function layOut() {
  const name = signedIn() ? viewName() : "sign_in";
  login.hidden = signedIn();
  for (const part of document.querySelectorAll("[data-signed-in]")) part.toggleAttribute("hidden", !signedIn());
  for (const view of document.querySelectorAll("[data-view]")) {
    view.toggleAttribute("hidden", view.getAttribute("data-view") !== name);
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
  }
  document.title = `${label(name)} · Stanchion console`;
}

async function listRooms() {
  /** @type {string[]} */
  const names = (await call("GET", "/v1/rooms")).rooms.map((/** @type {{name: string}} */ { name }) => name);
  setOptions(
    rooms,
    names.map((name) => [name, name]),
  );
  rooms.value = names.find((name) => name === sessionStorage.getItem(roomKey)) ?? names[0];
  chooseRoom(rooms.value);
}

async function read() {
  if (!rooms.value) await listRooms();
  const room = await inRoom("GET");
  live.sample(room);
  const name = viewName();
  if (entered !== name) await views[name].enter?.();
  entered = name;
  await views[name].show?.(room);
}

async function refresh() {
  layOut();
  if (!signedIn()) return;
  try {
    await read();
    write("#trouble", "");
  } catch (error) {
    if (error instanceof Problem && (error.status === 401 || error.status === 403)) {
      leave("That login does not open the console, or it has expired.");
    } else if (error instanceof Error && error.name !== "AbortError") write("#trouble", error.message);
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, refreshMs);
}

/** @param {string} reason */
function leave(reason) {
  signOut();
  entered = "";
  write("#trouble", "");
  write("#login .error", reason);
  layOut();
}

/** A login link's code is in the fragment, which no server or log sees. It is taken out of the history too. */
async function navigate() {
  const code = new URLSearchParams(location.hash.slice(1)).get("login");
  if (code) {
    window.history.replaceState(null, "", "/");
    try {
      signIn((await call("POST", "/v1/login", { code })).token);
    } catch (error) {
      write("#login .error", /** @type {Error} */ (error).message);
    }
  }
  await refresh();
}

onSubmit(login, async () => {
  signIn(values(login).token);
  login.reset();
  return undefined;
});
find("#sign-out", HTMLButtonElement).addEventListener("click", () => leave(""));
rooms.addEventListener("change", () => {
  sessionStorage.setItem(roomKey, rooms.value);
  chooseRoom(rooms.value);
  entered = "";
  refresh();
});
addEventListener("hashchange", navigate);
addEventListener("stanchion-changed", refresh);
navigate();
