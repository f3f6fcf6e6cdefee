// What the user takes away: the study as a file, downloads, and the code.

import * as api from "./api.js";
import { NO_FILE, NOTHING } from "./choices.js";
import { all, button, enable, one, parentOf, saveFile, word } from "./dom.js";
import { commitTyping } from "./fields.js";
import { showError } from "./messages.js";
import { canUndo, choices, watch } from "./store.js";

/** @import { Choices } from "./choices.js" */

const MARK = "ridgelab_study";
const FORMAT = 1;

/**
 * What a study adds to its files.
 * @type {(study: Choices) => string}
 */
const contentOf = (study) => JSON.stringify({ ...NOTHING, ...study, data: null, new_rows: null, new_options: {} });

/**
 * It outlives a reload, as the choices do.
 * @type {(study: Choices) => void}
 */
export const markSaved = (study) => sessionStorage.setItem("saved", contentOf(study));

/** A study is the choices and the name of the data. Saving it needs no server. */
function save() {
  const study = {
    [MARK]: FORMAT,
    ...choices,
    data: { ...(choices.data ?? NO_FILE), key: "" },
    new_rows: null,
    new_options: {},
  };
  saveFile(`${study.data.name.replace(/\.[^.]*$/, "")}-study.json`, JSON.stringify(study, null, 1));
  markSaved(choices);
}

/** @type {(file: File) => Promise<boolean>} */
export async function isStudy(file) {
  const start = await file
    .slice(0, 100)
    .text()
    .catch(() => "");
  return /^\s*\{/.test(start) && start.includes(`"${MARK}"`);
}

/** @type {(file: File) => Promise<Choices>} */
export async function studyIn(file) {
  try {
    const study = JSON.parse(await file.text());
    if (study[MARK] === FORMAT) return await api.checked(study);
  } catch (error) {
    if (api.causeOf(error).code === "unreachable") throw error;
  }
  throw new api.Refusal({ message: word("bad_study", { file: file.name }) });
}

for (const each of all("[data-save]")) each.onclick = save;

// The browser asks before it leaves choices that no file holds.
addEventListener("beforeunload", (event) => {
  commitTyping();
  if (canUndo() && contentOf(choices) !== sessionStorage.getItem("saved")) event.preventDefault();
});

/** @type {(button: HTMLElement) => HTMLElement} */
const placeOf = (button) => one("[data-download-error]", button.closest("details, section") ?? document);

/** They speak of the choices as they were, so they go at the next one. */
function clearMessages() {
  for (const each of all("[data-download-error]")) showError(each, null);
  for (const each of all(".code [role=status], #download-note")) each.replaceChildren();
}

/**
 * Downloads and copies ask the server afresh, so they hold the choices of the moment.
 * @type {(button: HTMLElement) => Promise<void>}
 */
async function download(button) {
  if (button.getAttribute("aria-disabled") === "true") return;
  enable(button, false);
  clearMessages();
  try {
    const { name, base64, note } = await api.download(button.dataset.download ?? "");
    saveFile(
      name,
      Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
    );
    one("#download-note").textContent = note ?? "";
  } catch (error) {
    showError(placeOf(button), api.causeOf(error));
  }
  enable(button, true);
}

/** @type {(button: HTMLElement) => Promise<void>} */
async function copy(button) {
  const kind = button.dataset.copy ?? "";
  clearMessages();
  const text = api.view("code").then((code) => code[kind] ?? "");
  // A browser lets the clipboard be claimed only during the click, though the text may come later.
  const item = new ClipboardItem({ "text/plain": text.then((each) => new Blob([each], { type: "text/plain" })) });
  const copied = navigator.clipboard.write([item]).then(
    () => true,
    () => false,
  );
  try {
    one(`#${kind}`).textContent = await text;
  } catch (error) {
    return showError(placeOf(button), api.causeOf(error));
  }
  if (await copied) one("[role=status]", parentOf(button)).textContent = word("copied");
  else getSelection()?.selectAllChildren(one(`#${kind}`)); // The browser refused, which leaves Ctrl-C.
}

for (const button of all("[data-download]")) button.onclick = () => download(button);
for (const button of all("[data-copy]")) button.onclick = () => copy(button);

watch(["step", "lang"], clearMessages);
watch(["data"], ({ data }) => (one("#example-file").hidden = !data?.example));
