// Starts the page.

import * as api from "./api.js";
import { one } from "./dom.js";
import { offerMethods } from "./estimator.js";
import "./export.js";
import "./history.js";
import { openFirst } from "./opening.js";
import { retry } from "./panel.js";
import { lang, speak, start } from "./store.js";
import "./study.js";
import { useWords } from "./words.js";

const menu = one("#language");

async function learn(language) {
  const { words, methods } = await api.wordsOf(language);
  if (menu.value !== language) return false;
  useWords(language, words);
  offerMethods(methods);
  return true;
}

menu.value = lang;
await learn(lang);
menu.onchange = () => learn(menu.value).then((latest) => latest && speak(menu.value), () => (menu.value = lang));
one("#retry").onclick = () => api.wordsOf(lang).then(retry, () => {});

await openFirst(start);
document.body.hidden = false;
