// Who did what, newest first.

import { find } from "../../console/static/dom.js";
import { readActions, showActions } from "./parts.js";

const by = find("#by", HTMLInputElement);
const older = find("#older", HTMLAnchorElement);

by.addEventListener("change", () => {
  history.replaceState(null, "", "#activity");
  dispatchEvent(new Event("stanchion-changed"));
});

/** @type {import("./main.js").View} */
export async function read(after) {
  const { actions, next } = await readActions({ after, operator: by.value.trim().toLowerCase() });
  return () => {
    showActions("#all-actions", actions, true);
    older.hidden = !next;
    older.href = `#activity/${next}`;
  };
}
