// Downloads, and copying the code. Both ask the server afresh, so they hold the choices of the moment.

import * as api from "./api.js";
import { all, enable, one, saveFile } from "./dom.js";
import { showError } from "./errors.js";
import { watch } from "./store.js";
import { word } from "./words.js";

const placeOf = (button) => one("[data-download-error]", button.closest("details, section"));

/** They speak of the choices as they were, so they go at the next one. */
function clearMessages() {
  for (const each of all("[data-download-error]")) showError(each, null);
  for (const each of all(".code [role=status], #download-note")) each.replaceChildren();
}

async function download(button) {
  if (button.getAttribute("aria-disabled") === "true") return;
  enable(button, false);
  clearMessages();
  try {
    const { name, base64, note } = await api.view(button.dataset.download);
    saveFile(name, Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
    one("#download-note").textContent = note ?? "";
  } catch (error) {
    showError(placeOf(button), error);
  }
  enable(button, true);
}

async function copy(button) {
  const kind = button.dataset.copy;
  clearMessages();
  const text = api.view("code").then((code) => code[kind]);
  // A browser lets the clipboard be claimed only during the click, though the text may come later.
  const item = new ClipboardItem({ "text/plain": text.then((each) => new Blob([each], { type: "text/plain" })) });
  const copied = navigator.clipboard.write([item]).then(() => true, () => false);
  try {
    one(`#${kind}`).textContent = await text;
  } catch (error) {
    return showError(placeOf(button), error);
  }
  if (await copied) one("[role=status]", button.parentElement).textContent = word("copied");
  else getSelection().selectAllChildren(one(`#${kind}`)); // The browser refused, which leaves Ctrl-C.
}

for (const button of all("[data-download]")) button.onclick = () => download(button);
for (const button of all("[data-copy]")) button.onclick = () => copy(button);

watch(["step", "lang"], clearMessages);
watch(["data"], ({ data }) => (one("#example-file").hidden = !data?.example));
