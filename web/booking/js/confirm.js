// Follows the link that confirms an e-mail address or phone. Its token is in the fragment, so no server logs it.

import { api } from "./api.js";
import { h } from "./dom.js";
import { loginForm } from "./login.js";
import { show } from "./shell.js";
import { t } from "./text.js";

/** @import { Problem } from "./api.js" */

export async function open() {
  try {
    await api("POST", "account/confirm", { body: { token: location.hash.slice(1) } });
    history.replaceState(null, "", location.pathname);
    showResult(t("confirm.done"), t("confirm.done_text"));
  } catch (error) {
    const { code, message } = /** @type {Problem} */ (error);
    if (code === "login_required") showLogin();
    else if (/^(bad_confirmation|taken)$/.test(code)) showResult(t("confirm.failed"), message);
    else throw error;
  }
}

/** Only the account's owner may confirm, or whoever has a mistyped address could. */
function showLogin() {
  show(
    { title: t("confirm.title"), narrow: true },
    h("p", { class: "muted" }, t("confirm.log_in")),
    h("section", { class: "card" }, loginForm(open)),
  );
}

/** @type {(title: string, text: string) => void} */
function showResult(title, text) {
  const account = h("a", { class: "button primary", href: "/account/" }, t("account.title"));
  show({ title, narrow: true }, h("section", { class: "card stack" }, h("p", {}, text), account));
}
