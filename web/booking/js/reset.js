// Asking for a reset link, and following one. The link's token is in its fragment, so no server logs it.

import { api } from "./api.js";
import { h } from "./dom.js";
import { form, notice, submit } from "./forms.js";
import { loginField, newPassword } from "./profile.js";
import { config } from "./railway.js";
import { show } from "./shell.js";
import { t } from "./text.js";

export async function open() {
  const token = location.hash.slice(1);
  const fields = token
    ? form(({ password }) => reset(token, password), newPassword(t("account.new_password")), submit(t("reset.submit")))
    : askForLink();
  show({ title: t("reset.title"), narrow: true }, h("section", { class: "card" }, fields));
}

function askForLink() {
  if (!config.messages.length) return h("p", {}, t("problem.reset_unavailable"));
  return form(forgot, h("p", { class: "muted" }, t("reset.text")), loginField(), submit(t("reset.send")));
}

/** @param {Record<string, string>} body */
async function forgot(body) {
  await api("POST", "password/forgot", { body });
  return notice("good", t("reset.sent"));
}

/** @type {(token: string, password: string) => Promise<void>} */
async function reset(token, password) {
  await api("POST", "password/reset", { body: { token, password } });
  history.replaceState(null, "", location.pathname);
  const login = h("a", { class: "button primary", href: "/account/" }, t("login.title"));
  show(
    { title: t("reset.done"), narrow: true },
    h("section", { class: "card stack" }, h("p", {}, t("reset.done_text")), login),
  );
}
