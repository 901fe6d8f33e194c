import { asProblem } from "./api.js";
import { h } from "./dom.js";
import { button } from "./forms.js";
import { drawShell, show } from "./shell.js";
import { t } from "./text.js";

/** @type {[RegExp, () => Promise<{open: () => Promise<void>}>][]} */
const routes = [
  [/^\/(plan)?$/, () => import("./plan.js")],
  [/^\/orders\/$/, () => import("./orders.js")],
  [/^\/orders\/[^/]+$/, () => import("./order.js")],
  [/^\/account\/$/, () => import("./account.js")],
  [/^\/account\/register$/, () => import("./register.js")],
  [/^\/account\/confirm$/, () => import("./confirm.js")],
  [/^\/account\/(forgot|reset)$/, () => import("./reset.js")],
];

/** @type {(title: string, text: string, action: HTMLElement) => void} */
const explain = (title, text, action) =>
  show(
    { title, narrow: true },
    h("section", { class: "card stack" }, h("p", {}, text), h("div", { class: "actions" }, action)),
  );

// The Back button must not bring back an order that is out of date, or one of an account that has logged out.
addEventListener("pageshow", (event) => event.persisted && location.reload());
drawShell();
const load = routes.find(([path]) => path.test(location.pathname))?.[1];
try {
  if (load) await Promise.all([load().then((page) => page.open()), import("./banner.js")]);
  else
    explain(
      t("missing.title"),
      t("missing.text"),
      h("a", { class: "button primary", href: "/plan" }, t("search.title")),
    );
} catch (error) {
  const { code, message } = asProblem(error);
  const remedy = /^(not_yours|login_required)$/.test(code)
    ? h("a", { class: "button primary", href: "/account/" }, t("login.title"))
    : button(t("failed.retry"), () => location.reload(), { class: "primary" });
  explain(t("failed.title"), message, remedy);
}
