// The fields that registering, editing and resetting share.

import { h } from "./dom.js";
import { documentFields, field, input } from "./forms.js";
import { config } from "./railway.js";
import { t } from "./text.js";

/** @param {Partial<import("./types.js").Account>} account */
export const profileFields = (account) =>
  h(
    "div",
    { class: "fields" },
    field(t("account.email"), input("email", { value: account.email, inputmode: "email", autocomplete: "email" })),
    field(t("account.phone"), input("phone", { value: account.phone, type: "tel", autocomplete: "tel" })),
    field(t("person.name"), input("name", { value: account.name, autocomplete: "name", autocapitalize: "words" })),
    documentFields(config.document_types, account, { required: false }),
  );

/** @type {(label: string, required?: boolean) => HTMLElement} */
export const newPassword = (label, required = true) =>
  field(
    label,
    input("password", { type: "password", required, autocomplete: "new-password" }),
    t("account.password_hint"),
  );

/** @type {(name: string, label: string) => HTMLElement} */
export const knownPassword = (name, label) =>
  field(label, input(name, { type: "password", required: true, autocomplete: "current-password" }));

export const loginField = () => field(t("login.login"), input("login", { required: true, autocomplete: "username" }));
