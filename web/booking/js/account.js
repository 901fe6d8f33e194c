// The account's page, or the way in to it.

import { api } from "./api.js";
import { askToDelete } from "./deletion.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { action, form, notice, submit } from "./forms.js";
import { currentAccount, loginForm, logOut } from "./login.js";
import { knownPassword, newPassword, profileFields } from "./profile.js";
import { config } from "./railway.js";
import { savedPassengers } from "./saved.js";
import { show } from "./shell.js";
import { t } from "./text.js";

/** @import { Account } from "./types.js" */

export async function open() {
  const account = await currentAccount();
  if (!account) return showLogin();
  const facts = [
    ["account.username", account.username],
    ["account.email", account.email],
    ["account.phone", account.phone],
    ["person.name", account.name],
    ["person.document", account.document],
  ].flatMap(([label = "", value]) => (value ? h("div", {}, h("dt", {}, t(label)), h("dd", {}, value)) : []));
  show(
    { title: t("account.title") },
    h(
      "section",
      { class: "card stack" },
      h("h2", {}, t("account.details")),
      h("dl", { class: "facts" }, facts),
      unconfirmed(account),
      config.messages.length > 0 && !account.can_reset && h("p", { class: "hint" }, t("account.no_reset")),
      h(
        "div",
        { class: "actions" },
        action("edit", t("account.edit"), edit),
        action("logout", t("account.logout"), () => logOut().then(open)),
      ),
    ),
    await savedPassengers(),
    h(
      "section",
      { class: "card spread" },
      h("p", { class: "muted" }, t("account.delete_text")),
      action("delete", t("account.delete"), () => askToDelete(open), "danger"),
    ),
  );
}

/**
 * Draws a notice for each contact that could be confirmed, and is not.
 * @param {Account} account
 */
function unconfirmed(account) {
  const kinds = config.messages.filter((kind) => account[kind] && !account[`${kind}_confirmed`]);
  return kinds.map((field) => {
    async function send() {
      await api("POST", "account/confirm/send", { body: { field } });
      return h("p", {}, t("confirm.sent"));
    }
    const text = t(`confirm.needed.${field}`, { contact: account[field] ?? "" });
    return notice("warn", h("p", {}, text), action(`confirm-${field}`, t("confirm.send"), send));
  });
}

function showLogin() {
  show(
    { title: t("login.title"), narrow: true },
    h("p", { class: "muted" }, t("login.text")),
    h("section", { class: "card" }, loginForm(open)),
    h(
      "p",
      { class: "spread" },
      h("a", { href: "/account/register" }, t("register.title")),
      h("a", { href: "/account/forgot" }, t("login.forgot")),
    ),
  );
}

async function edit() {
  /** @type {Account} */
  const account = await api("GET", "account", { query: { reveal: "true" } });
  /** @param {Record<string, string>} values */
  async function send({ password, ...values }) {
    await api("PATCH", "account", { body: { ...values, password: password || undefined } });
    dialog.close();
    await open();
  }
  const fields = [
    profileFields(account),
    newPassword(t("account.new_password_optional"), false),
    knownPassword("current_password", t("account.current_password")),
  ];
  const dialog = openDialog(t("account.edit"), form(send, ...fields, submit(t("account.save"))));
}
