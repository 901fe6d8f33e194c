import { confirmed, onSubmit, rowButton, values } from "./actions.js";
import { inRoom } from "./api.js";
import { element, find, showTable } from "./dom.js";
import { moment } from "./format.js";

/**
 * @typedef {{id: string, label: string, expires_at: string, path: string, lands_on: string,
 *   one_browser: boolean, used: boolean}} Link
 */

/** @param {Link} link */
function row({ id, label, expires_at, path, lands_on, one_browser, used }) {
  const address = element("code", "", path);
  const copy = rowButton("Copy", `the link for ${label}`, async () => {
    // Plain HTTP has no navigator.clipboard.
    getSelection()?.selectAllChildren(address);
    return document.execCommand("copy") ? "Copied. Put your site's address in front of it." : undefined;
  });
  const revoke = rowButton("Revoke", `the link for ${label}`, async () => {
    if (!(await confirmed(`Revoke the link for ${label}?`, "Its sessions end at once.", "Revoke"))) return;
    await inRoom("DELETE", `/staff-links/${encodeURIComponent(id)}`);
    return "The link is revoked.";
  });
  const browsers = one_browser ? `One browser, ${used ? "used" : "not used yet"}` : "Any browser";
  return [
    element("span", "prose", label, element("small", "prose", browsers)),
    moment(expires_at),
    element("span", "prose", lands_on),
    address,
    element("span", "", copy, revoke),
  ];
}

export async function show() {
  showTable("#link-list", {
    name: "Staff links",
    empty: "There are no staff links.",
    headings: ["For", "Expires", "Lands on", "Path on your site", ""],
    rows: (await inRoom("GET", "/staff-links")).links.map(row),
  });
}

const form = find("#link", HTMLFormElement);
onSubmit(form, async () => {
  const { hours, ...plan } = values(form);
  await inRoom("POST", "/staff-links", { ...plan, expires_at: new Date(Date.now() + hours * 3_600_000) });
  form.reset();
  return "The link is made.";
});
