// The order form. Every keystroke is saved, so neither a reload nor an ended session loses it.

import { alternativesView } from "./alternatives.js";
import { Problem } from "./api.js";
import { openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { forgetDraft, saveDraft } from "./draft.js";
import { earlierOrderView } from "./earlier.js";
import { day, price } from "./format.js";
import { button, choice, field, form, input, markTyped, notice, submit } from "./forms.js";
import { joinLine, line, watchLine } from "./line.js";
import { currentAccount, endLogin, expectsLogin, loginForm } from "./login.js";
import { totalPrice } from "./offers.js";
import { partyView } from "./party.js";
import { check, forgetAttempt, place, recover } from "./place.js";
import { refreshPrices } from "./prices.js";
import { config } from "./railway.js";
import { faresNote } from "./results.js";
import { journeyView } from "./ride.js";
import { show } from "./shell.js";
import { t } from "./text.js";

/**
 * @param {import("./draft.js").Draft} draft
 * @param {{back: () => void, addAlternative: () => void}} ways to the search
 */
export function showCheckout(draft, { back, addAlternative }) {
  const party = partyView(draft, changed);
  const alternatives = alternativesView(draft, changed, addAlternative);
  const reachable = config.messages.join("_");
  const contact = input("contact", {
    value: draft.contact,
    ...(reachable === "phone" ? { type: "tel", autocomplete: "tel" } : { inputmode: "email", autocomplete: "email" }),
  });
  const seatChange = h("input", { type: "checkbox", name: "allow_seat_change", checked: draft.allow_seat_change });
  const waitlist = h("input", { type: "checkbox", name: "waitlist", checked: draft.waitlist });
  const total = h("strong", { class: "total" });
  const placeButton = submit("");
  const inLine = notice("", t("checkout.in_line"));
  const buyer = h("p", { class: "muted", id: "buyer" });
  const earlierSlot = h("div", { role: "alert", class: "outcome" });
  /** Whether the buyer believes that the order will be their account's. */
  let forAccount = expectsLogin();

  function changed() {
    Object.assign(draft, { contact: contact.value, allow_seat_change: seatChange.checked, waitlist: waitlist.checked });
    saveDraft(draft);
    total.textContent = price(totalPrice(draft.trains, draft.passengers));
    alternatives.draw();
    inLine.remove();
  }

  async function showBuyer() {
    const account = await currentAccount();
    forAccount ||= Boolean(account);
    if (account) party.offerSaved();
    const logInButton = button(t("login.title"), logIn, { class: "link" });
    if (account) fill(buyer, t("checkout.as_account", { name: account.username }));
    else fill(buyer, t(forAccount ? "checkout.login_ended" : "checkout.as_guest"), " ", logInButton);
  }

  function logIn() {
    function done() {
      dialog.close();
      element.querySelector("#login-ended")?.remove();
      return showBuyer();
    }
    const dialog = openDialog(t("login.title"), loginForm(done));
  }

  function loginEnded() {
    async function asGuest() {
      await endLogin().catch(() => {}); // If it failed, the order is refused in the same way again.
      forAccount = false;
      forgetAttempt(draft);
      showBuyer().catch(() => {});
      element.requestSubmit();
    }
    const actions = [
      button(t("login.title"), logIn, { id: "log-in" }),
      button(t("checkout.order_as_guest"), asGuest, { id: "as-guest" }),
    ];
    const view = notice("warn", h("p", {}, t("problem.login_ended")), h("div", { class: "actions" }, actions));
    view.id = "login-ended";
    return view;
  }

  /** @type {(code: string, option: HTMLInputElement) => HTMLElement} */
  function suggest(code, option) {
    function accept() {
      option.checked = true;
      changed();
      element.requestSubmit();
    }
    return notice(
      "warn",
      h("p", {}, t(`problem.${code}`)),
      button(t(`checkout.accept_${option.name}`), accept, { id: "accept" }),
    );
  }

  async function showNewPrices() {
    await refreshPrices(draft);
    party.draw();
    changed();
    return notice("warn", t(draft.alternatives.length ? "checkout.prices_rose" : "checkout.price_rose"));
  }

  /** Refuses a kind of contact that this site cannot send to. */
  function checkContact() {
    const typed = contact.value.normalize("NFKC").trim();
    if (!reachable || !typed || config.messages.includes(typed.includes("@") ? "email" : "phone")) return;
    throw new Problem({ code: `only_${reachable}`, field: "contact" });
  }

  function orderAgain() {
    forgetAttempt(draft);
    fill(earlierSlot);
    element.requestSubmit();
  }

  /** @returns {Promise<HTMLElement | undefined>} what to tell the buyer, if they stay on this page */
  async function order() {
    const earlier = await recover(draft);
    fill(earlierSlot);
    if (earlier?.edited) return earlierOrderView(earlier, orderAgain);
    if (earlier) {
      forgetDraft();
      return void location.assign(earlier.url);
    }
    checkContact();
    if (forAccount && !(await currentAccount())) return loginEnded();
    if (line.waiting) return check(draft).then(() => inLine);
    location.assign(await place(draft));
  }

  /** @returns {Promise<HTMLElement | undefined>} */
  async function send(joined = false) {
    try {
      return await order();
    } catch (error) {
      const { code } = /** @type {Problem} */ (error);
      if (code === "login_ended") return loginEnded();
      if (code === "price_changed") return showNewPrices();
      if (code === "seat_change_needed") return suggest(code, seatChange);
      if (code === "sold_out" && !draft.waitlist) return suggest(code, waitlist);
      if (code !== "waiting_room" || joined) throw error;
      await joinLine();
      return send(true);
    }
  }

  /** Those in line learn of a mistake as they leave its field, and not at their turn. */
  async function checkEarly() {
    if (!line.waiting) return;
    const asked = JSON.stringify(draft);
    try {
      checkContact();
      await check(draft);
    } catch (error) {
      if (asked === JSON.stringify(draft)) markTyped(element, /** @type {Problem} */ (error));
    }
  }

  const contactView = reachable
    ? h("div", { class: "journey" }, field(t(`checkout.contact.${reachable}`), contact, t("checkout.contact_hint")))
    : h("p", { class: "hint", id: "no-messages" }, t("checkout.no_messages"));
  const element = form(
    () => send(),
    party.element,
    alternatives.element,
    h(
      "section",
      { class: "card stack" },
      h("h2", {}, t("checkout.options")),
      contactView,
      choice(seatChange, t("checkout.seat_change"), t("checkout.seat_change_hint")),
      choice(waitlist, t("checkout.waitlist"), t("checkout.waitlist_hint")),
    ),
    h(
      "div",
      { class: "card spread summary" },
      h("p", {}, h("span", { class: "hint" }, t("order.total")), total),
      placeButton,
    ),
  );
  element.addEventListener("input", changed);
  element.addEventListener("change", checkEarly);
  placeButton.id = "place";
  changed();
  show(
    { title: t("checkout.title") },
    earlierSlot,
    h(
      "section",
      { class: "card stack" },
      h(
        "div",
        { class: "spread" },
        h("h2", {}, day(draft.trains[0].departs)),
        button(t("checkout.change"), back, { class: "link" }),
      ),
      journeyView(draft.trains),
      faresNote(),
    ),
    buyer,
    element,
  );

  watchLine(() => {
    placeButton.textContent = t(line.waiting ? "checkout.check" : "checkout.place");
    placeButton.className = line.waiting ? "" : "primary";
    if (!line.waiting) inLine.remove();
  });
  // Sending the form asks both again, and reports a failure.
  showBuyer().catch(() => {});
  recover(draft).then(
    (earlier) => earlier && fill(earlierSlot, earlierOrderView(earlier, orderAgain)),
    () => {},
  );
}
