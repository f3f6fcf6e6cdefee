// A study as a file: the choices, and the name of the data. Saving needs no server.
// The browser asks before it leaves choices that no file holds.

import * as api from "./api.js";
import { all, saveFile } from "./dom.js";
import { commitTyping } from "./fields.js";
import { NOTHING, canUndo, choices } from "./store.js";
import { word } from "./words.js";

const MARK = "ridgelab_study";
const FORMAT = 1;

export const stem = () => choices.data.name.replace(/\.[^.]*$/, "");

/** What a study adds to its files. */
const contentOf = (study) => JSON.stringify({ ...NOTHING, ...study, data: null, new_rows: null, new_options: {} });

/** It outlives a reload, as the choices do. */
export const markSaved = (study) => sessionStorage.setItem("saved", contentOf(study));

function save() {
  const study = { [MARK]: FORMAT, ...choices, data: { ...choices.data, key: "" }, new_rows: null, new_options: {} };
  saveFile(`${stem()}-study.json`, JSON.stringify(study, null, 1));
  markSaved(choices);
}

export async function isStudy(file) {
  const start = await file.slice(0, 100).text().catch(() => "");
  return /^\s*\{/.test(start) && start.includes(`"${MARK}"`);
}

export async function studyIn(file) {
  try {
    const study = JSON.parse(await file.text());
    if (study[MARK] === FORMAT) return await api.checked(study);
  } catch (error) {
    if (error.code === "unreachable") throw error;
  }
  throw { message: word("bad_study", { file: file.name }) };
}

for (const each of all("[data-save]")) each.onclick = save;

addEventListener("beforeunload", (event) => {
  commitTyping();
  if (canUndo() && contentOf(choices) !== sessionStorage.getItem("saved")) event.preventDefault();
});
