// Starts the page, and works its header: the language, undo and redo.

import * as api from "./api.js";
import { enable, one, oneMenu, useWords } from "./dom.js";
import { offerMethods } from "./estimator.js";
import { isUndo } from "./fields.js";
import { openFirst } from "./opening.js";
import { retry } from "./panel.js";
import { canRedo, canUndo, lang, redo, speak, undo, watch } from "./store.js";
import "./study.js";

const menu = oneMenu("#language");

/** @type {(language: string) => Promise<boolean>} */
async function learn(language) {
  const { words, methods } = await api.wordsOf(language);
  if (menu.value !== language) return false;
  useWords(language, words);
  offerMethods(methods);
  return true;
}

one("#undo").onclick = undo;
one("#redo").onclick = redo;

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.altKey) return;
  if (event.target instanceof HTMLInputElement && event.target.type === "search") return;
  if (!(event.ctrlKey || event.metaKey) || !["y", "z"].includes(event.key.toLowerCase())) return;
  event.preventDefault(); // The browser's own would put an old text into some field.
  if (isUndo(event)) undo();
  else redo();
});

watch([], () => {
  enable(one("#undo"), canUndo());
  enable(one("#redo"), canRedo());
});

menu.value = lang;
await learn(lang);
menu.onchange = () =>
  learn(menu.value).then(
    (latest) => latest && speak(menu.value),
    () => (menu.value = lang),
  );
one("#retry").onclick = () => api.wordsOf(lang).then(retry, () => {});

await openFirst();
document.body.hidden = false;
