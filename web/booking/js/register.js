import { api } from "./api.js";
import { h } from "./dom.js";
import { field, form, input, submit } from "./forms.js";
import { newPassword, profileFields } from "./profile.js";
import { config } from "./railway.js";
import { show } from "./shell.js";
import { t } from "./text.js";

export async function open() {
  const verdict = h("span", { role: "status" }, t("register.username_hint"));
  const username = input("username", { required: true, autocomplete: "username", onchange: check });

  async function check() {
    const name = username.value.trim();
    const answer = name ? await api("GET", `usernames/${encodeURIComponent(name)}`).catch(() => null) : null;
    if (name === username.value.trim())
      verdict.textContent = t(answer ? (answer.free ? "register.free" : "register.taken") : "register.username_hint");
  }

  /** @param {Record<string, string>} values */
  async function send(values) {
    await api("POST", "account", { body: Object.fromEntries(Object.entries(values).filter(([, value]) => value)) });
    location.assign("/account/");
  }

  const optionalText = t(config.messages.length ? "register.optional_text" : "register.optional_no_messages");
  const fields = form(
    send,
    field(t("account.username"), username, verdict),
    newPassword(t("account.password")),
    h("div", {}, h("h2", {}, t("register.optional")), h("p", { class: "hint" }, optionalText)),
    profileFields({}),
    submit(t("register.submit")),
  );
  show(
    { title: t("register.title"), narrow: true },
    h("section", { class: "card" }, fields),
    h("p", {}, h("a", { href: "/account/" }, t("register.have"))),
  );
}
