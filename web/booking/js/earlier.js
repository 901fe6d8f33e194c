// Tells the buyer that a try whose answer was lost did make an order.

import { api } from "./api.js";
import { confirmThat } from "./dialog.js";
import { h } from "./dom.js";
import { forgetDraft } from "./draft.js";
import { button, notice } from "./forms.js";
import { orderSummary } from "./summary.js";
import { t } from "./text.js";

/**
 * @param {import("./place.js").Recovered} earlier
 * @param {() => void} [orderAgain] sends the form as it is now
 */
export function earlierOrderView({ order, url, edited }, orderAgain) {
  const { title, facts } = orderSummary(order);
  // A form that has not changed is that order. One that has is still wanted, perhaps for another journey.
  const open = h(
    "a",
    { class: "button", id: "open-earlier", href: url, onclick: () => edited || forgetDraft() },
    t("earlier.open"),
  );
  async function replace() {
    await api("POST", `orders/${order.order}/cancel`, { headers: { "Order-Token": order.token ?? "" } });
    orderAgain?.();
  }
  const ask = () => confirmThat(t("earlier.replace"), replace, h("p", {}, t(`order.cancel_${order.state}`)));
  const choices = edited &&
    orderAgain && [
      /^(held|waitlisted)$/.test(order.state) && button(t("earlier.replace"), ask, { id: "replace-earlier" }),
      button(t("earlier.keep"), orderAgain, { id: "keep-earlier" }),
    ];
  return notice(
    "warn",
    h("p", {}, t(edited ? "earlier.edited" : "earlier.same")),
    h("p", {}, h("strong", {}, title), h("span", {}, ` · ${facts}`)),
    h("div", { class: "actions" }, open, choices),
  );
}
