import { recall } from "./storage.js";

/** Each language's name for itself, by the name of its file in translations/. */
export const languages = { en: "English", "zh-Hans": "简体中文" };

/** The visitor's choice, else the first of the browser's languages that there is a file for. */
export const language =
  [recall("language"), ...navigator.languages]
    .map((wanted) => Object.keys(languages).find((tag) => tag.split("-")[0] === wanted?.split("-")[0]))
    .find(Boolean) ?? "en";

/** @type {Record<string, string>} */
const phrases = await (await fetch(new URL(`../translations/${language}.json`, import.meta.url))).json();
const plurals = new Intl.PluralRules(language);

/**
 * Returns a phrase with its {placeholders} filled in. A `count` picks a plural form, such as "key.one".
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function t(key, values = {}) {
  const phrase = phrases[`${key}.${plurals.select(Number(values.count))}`] ?? phrases[key] ?? key;
  return phrase.replace(/\{(\w+)\}/g, (_, name) => values[name]?.toLocaleString(language) ?? "");
}

/**
 * Names something that the API may have more kinds of than the translations know, such as a class.
 * @param {string} group
 * @param {string} id
 * @param {string} [otherwise]
 */
export function term(group, id, otherwise = id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ")) {
  return phrases[`${group}.${id}`] ?? otherwise;
}
