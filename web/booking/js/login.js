// Logging in and out. The device remembers that it was logged in, so that the end of a login does not go unnoticed.

import { api, unless } from "./api.js";
import { forgetDraft } from "./draft.js";
import { form, submit } from "./forms.js";
import { knownPassword, loginField } from "./profile.js";
import { recall, remember } from "./storage.js";
import { t } from "./text.js";
import { keptOrders, openKept } from "./tokens.js";

/** @import { Account } from "./types.js" */

/** Whether someone has logged in on this device, and not out again. */
export const expectsLogin = () => Boolean(recall("login"));

/** @returns {Promise<Account | null>} */
export async function currentAccount() {
  const account = await api("GET", "account").catch(unless("login_required"));
  if (account) remember("login", true);
  return account;
}

/** @param {() => unknown} done */
export function loginForm(done) {
  /** @param {Record<string, string>} body */
  async function send(body) {
    await api("POST", "login", { body });
    remember("login", true);
    await done();
  }
  return form(send, loginField(), knownPassword("password", t("account.password")), submit(t("login.title")));
}

/** Makes this device a guest's, and keeps what has been filled in. */
export function endLogin() {
  remember("login", null);
  return api("POST", "logout");
}

/** Leaves nothing of the account on this device. */
export async function logOut() {
  forgetDraft();
  await Promise.allSettled(keptOrders().map(openKept));
  await endLogin();
}
