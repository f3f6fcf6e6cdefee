// The page's words in the chosen language.

import { all } from "./dom.js";

const MAX_LISTED = 12;

let words = {};

export const word = (key, values = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

export function listed(items) {
  const shown = items.length > MAX_LISTED ? [...items.slice(0, MAX_LISTED), "…"] : items;
  return shown.join(document.documentElement.lang === "en" ? ", " : "、");
}

export function useWords(lang, translated) {
  words = translated;
  document.documentElement.lang = lang === "zh" ? "zh-Hans" : lang;
  for (const each of all("[data-word]")) each.textContent = word(each.dataset.word);
  for (const each of all("[data-label]")) each.setAttribute("aria-label", word(each.dataset.label));
  for (const each of all("[data-placeholder]")) each.placeholder = word(each.dataset.placeholder);
}
