// The account's page, or the way in to it.

import { api, currentAccount } from "./api.js";
import { confirmThat, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { forgetDraft } from "./draft.js";
import { form, submit } from "./forms.js";
import { knownPassword, loginField, newPassword, profileFields } from "./profile.js";
import { savedPassengers } from "./saved.js";
import { show } from "./shell.js";
import { t } from "./text.js";

/** @import { Account } from "./types.js" */

export async function open() {
  const account = await currentAccount();
  if (!account) return showLogin();
  /** @type {(id: string, label: string, act: () => Promise<void>, kind?: string) => HTMLElement} */
  const action = (id, label, act, kind = "") => form(act, h("button", { id, type: "submit", class: kind }, label));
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
      h(
        "div",
        { class: "actions" },
        action("edit", t("account.edit"), edit),
        action("logout", t("account.logout"), logOut),
      ),
    ),
    await savedPassengers(),
    h(
      "section",
      { class: "card spread" },
      h("p", { class: "muted" }, t("account.delete_text")),
      action("delete", t("account.delete"), askToDelete, "danger"),
    ),
  );
}

function showLogin() {
  const send = (/** @type {Record<string, string>} */ body) => api("POST", "login", { body }).then(open);
  show(
    { title: t("login.title"), narrow: true },
    h("p", { class: "muted" }, t("login.text")),
    h(
      "section",
      { class: "card" },
      form(send, loginField(), knownPassword("password", t("account.password")), submit(t("login.title"))),
    ),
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

async function logOut() {
  await api("POST", "logout");
  forgetDraft();
  await open();
}

async function askToDelete() {
  /** @param {Record<string, string>} body */
  async function send(body) {
    await api("DELETE", "account", { body });
    forgetDraft();
    await open();
  }
  confirmThat(
    t("account.delete"),
    send,
    h("p", {}, t("account.delete_warning")),
    knownPassword("current_password", t("account.current_password")),
  );
}
