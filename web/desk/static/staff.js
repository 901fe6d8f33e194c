// The named operators.

import { confirmed, onSubmit, values } from "../../console/static/actions.js";
import { element, find, showTable, write } from "../../console/static/dom.js";
import { label } from "../../console/static/format.js";
import { call } from "./api.js";
import { button } from "./parts.js";

const form = find("#add", HTMLFormElement);

onSubmit(form, async () => {
  const { name, token } = await call("POST", "/v1/operators", values(form));
  const lead = `Give ${name} this token now. It cannot be shown again.`;
  find("#new-token", HTMLElement).replaceChildren(lead, element("code", "", token));
  form.reset();
  return undefined;
});
addEventListener("hashchange", () => write("#new-token", ""));

/** @param {string} name */
async function remove(name) {
  const consequence = "Their token and logins end at once. What they did stays on record.";
  if (!(await confirmed(`Remove ${name}?`, consequence, "Remove"))) return undefined;
  await call("DELETE", `/v1/operators/${encodeURIComponent(name)}`);
  write("#new-token", "");
  return `${name} is removed.`;
}

/** @type {import("./main.js").View} */
export async function read() {
  /** @type {{operators: import("./api.js").Operator[]}} */
  const { operators } = await call("GET", "/v1/operators");
  return () =>
    showTable("#operators", {
      name: "Staff",
      empty: "Nobody is named yet, so every action is recorded as admin's.",
      headings: ["Name", "Role", ""],
      rows: operators.map(({ name, role, channel }) => [
        name,
        channel ? `${label(role)}, only for ${channel}` : label(role),
        button("Remove", name, () => remove(name)),
      ]),
    });
}
