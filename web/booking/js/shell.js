import { fill, h } from "./dom.js";
import { button } from "./forms.js";
import { remember } from "./storage.js";
import { language, languages, t } from "./text.js";

/**
 * The server puts the railway's name, logo and links into the document's head.
 * @type {(selector: string, attribute: string) => string | undefined}
 */
const given = (selector, attribute) => document.head.querySelector(selector)?.getAttribute(attribute) || undefined;

const brand = given("[name=application-name]", "content") ?? t("brand");
const logo = given("[rel=icon]", "href");
const legal = [
  { href: given("[rel=terms-of-service]", "href"), label: t("legal.terms") },
  { href: given("[rel=privacy-policy]", "href"), label: t("legal.privacy") },
].filter(({ href }) => href);
const main = h("main", { id: "main" });

/** Holds the waiting room's banner. */
export const bannerSlot = h("aside", { class: "banner-slot", "aria-label": t("line.label") });

/** Draws what every page has around its content. */
export function drawShell() {
  const section = location.pathname === "/" ? "/plan" : location.pathname;
  /** @type {(href: string, label: string) => HTMLElement} */
  const link = (href, label) => h("a", { href, "aria-current": section.startsWith(href) && "page" }, label);
  const others = Object.entries(languages).filter(([tag]) => tag !== language);
  document.documentElement.lang = language;
  fill(
    document.body,
    h(
      "header",
      { class: "masthead" },
      h("a", { class: "brand", href: "/plan" }, h("img", { src: logo, alt: "" }), brand),
      h(
        "nav",
        {},
        link("/plan", t("nav.book")),
        link("/orders/", t("nav.orders")),
        link("/account/", t("nav.account")),
      ),
      others.map(([tag, name]) => button(name, () => speak(tag), { class: "link", lang: tag })),
    ),
    bannerSlot,
    main,
    // These open apart, so that a half-filled order is not lost.
    legal.length > 0 &&
      h(
        "footer",
        { class: "legal" },
        legal.map(({ href, label }) => h("a", { href, target: "_blank" }, label)),
      ),
  );
}

/** @param {string} tag */
function speak(tag) {
  remember("language", tag);
  location.reload();
}

/**
 * Replaces the page's content. If there was some, focus moves to the new heading, as after a navigation.
 * @param {{title: string, narrow?: boolean}} page
 * @param {import("./dom.js").Child[]} children
 */
export function show({ title, narrow = false }, ...children) {
  const replacing = main.hasChildNodes();
  const heading = h("h1", { tabindex: -1 }, title);
  document.title = `${title} · ${brand}`;
  main.className = narrow ? "narrow stack" : "stack";
  fill(main, heading, children);
  if (!replacing) return;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}
