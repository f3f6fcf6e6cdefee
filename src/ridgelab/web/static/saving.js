// What the user takes away: the study as a file, downloads, and the code.

import * as api from "./api.js";
import { NO_FILE, NOTHING } from "./choices.js";
import { all, enable, one, parentOf, saveFile, word } from "./dom.js";
import { commitTyping } from "./fields.js";
import { showError, tell } from "./messages.js";
import { DATA, Panel } from "./panel.js";
import { table } from "./reading.js";
import { takeScenarios } from "./scenarios.js";
import { amend, canUndo, choices, watch } from "./store.js";

/** @import { Choices } from "./choices.js" */
/** @import { Download } from "./types.js" */

const MARK = "ridgelab_study";
const FORMAT = 2;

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

/** @type {(file: Download) => void} */
const saveDownload = ({ name, base64 }) =>
  saveFile(
    name,
    Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
  );

/** The server writes the study file. Without it, or without the data, the choices are saved as they are. */
async function save() {
  const study = choices;
  const data = { ...(study.data ?? NO_FILE), key: "" };
  const name = `${data.name.replace(/\.[^.]*$/, "")}-study`;
  const file = isWritten() ? null : await api.download("study_file").catch(() => null);
  if (file) saveDownload(file);
  else if (isWritten()) saveFile(`${name}.toml`, study.written);
  else saveFile(`${name}.json`, JSON.stringify({ [MARK]: FORMAT, ...study, data, new_rows: null, new_options: {} }));
  if (file?.note) tell(file.note);
  markSaved(study);
}

/** @type {(file: File) => Promise<boolean>} */
export async function isStudy(file) {
  const start = await file
    .slice(0, 1000)
    .text()
    .catch(() => "");
  if (/^\s*\{/.test(start)) return start.includes(`"${MARK}"`);
  return /\.toml$/i.test(file.name) || /^(data|formula) *= *["']/m.test(start);
}

/** @type {File[]} */
let beside = [];

/** @type {(file: File, others: File[]) => Promise<Choices>} */
export function studyIn(file, others) {
  beside = others;
  return api.study(file);
}

const isWritten = () => Boolean(choices.written) && !choices.variables?.response;

// A file that was written by hand becomes choices once its data can be read.
new Panel("written", {
  uses: [...DATA, "written"],
  needs: table,
  when: isWritten,
  show({ choices: study, scenarios, note }) {
    amend(study);
    markSaved(choices);
    const file = beside.find(({ name }) => name === scenarios);
    if (file) takeScenarios(file);
    else if (note) tell(note);
  },
});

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
    const file = await api.download(button.dataset.download ?? "");
    saveDownload(file);
    one("#download-note").textContent = file.note ?? "";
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
