// Opening data or a saved study. Either is one step, which is taken only once the file is known to be usable.

import * as api from "./api.js";
import { NO_FILE, NOTHING } from "./choices.js";
import { button, element, listed, one, oneInput, word } from "./dom.js";
import { lastReading } from "./edits.js";
import { commitTyping } from "./fields.js";
import { showError, tell } from "./messages.js";
import { isStudy, markSaved, studyIn } from "./saving.js";
import { choices, choose, hasChosenVariables, latest, start, watch } from "./store.js";

/** @import { Choices } from "./choices.js" */
/** @import { Opened } from "./types.js" */

/** The reading options that hold for a table, and not just for one version of its file. */
const LASTING = ["sheet", "missing", "transpose"];

/** The errors that no reading option can mend. */
const NO_TABLE = ["unknown_format", "no_rows"];

const trouble = one("#open-error");
const given = document.documentElement.dataset.given === "true";

let opening = new AbortController();

/** A file that cannot be read as it stands, but might be with other reading options. */
class Doubtful extends Error {
  /**
   * @param {string} message
   * @param {() => void} anyway
   */
  constructor(message, anyway) {
    super(message);
    this.anyway = anyway;
  }
}

/** @type {(task: (signal: AbortSignal) => Promise<void>) => Promise<void>} */
async function attempt(task) {
  opening.abort();
  opening = new AbortController();
  const { signal } = opening;
  showError(trouble, null);
  try {
    await task(signal);
  } catch (error) {
    if (signal.aborted) return;
    showError(trouble, { message: api.causeOf(error).message });
    if (error instanceof Doubtful)
      trouble.append(element("div", { className: "buttons" }, button(word("open_anyway"), error.anyway)));
    trouble.scrollIntoView({ block: "nearest" });
  }
}

/** @type {(request: Promise<Opened>, signal: AbortSignal, study?: Choices) => Promise<void>} */
async function openData(request, signal, study) {
  const answer = await request;
  const take = () => (study ? takeStudy(study, answer) : takeData(answer));
  const same = (study ?? choices).data?.fingerprint === answer.data.fingerprint;
  try {
    if (!same) await api.view("readable", signal, answer);
    signal.throwIfAborted();
  } catch (error) {
    const { code = "", message: cause } = api.causeOf(error);
    const hopeless = signal.aborted || NO_TABLE.includes(code);
    if (hopeless) api.discard(answer.data);
    else api.holdPresent();
    const message = word("not_opened", { file: answer.data.name, cause });
    if (code === "unreachable") throw error;
    throw hopeless ? new Error(message) : new Doubtful(message, take);
  }
  commitTyping();
  take();
}

/**
 * A file gets the choices that were last made for it, whatever was opened since. Any other starts afresh, unless a
 * saved study is waiting for its data.
 * @type {(answer: Opened) => void}
 */
function takeData(answer) {
  const [before, chosen, { name, fingerprint }] = [choices, hasChosenVariables(), answer.data];
  const own = latest(({ data }) => data?.name === name || data?.fingerprint === fingerprint);
  /** @type {(study: Choices) => void} */
  function take(study) {
    const { response, predictors = [] } = study.variables ?? {};
    const settled = response || (predictors.length && (study !== before || chosen));
    takeStudy({ ...study, variables: settled ? study.variables : null }, answer);
  }
  if (own === before || before.data?.key === "") return take(before);
  if (own) take(own);
  else choose({ ...NOTHING, ...answer });
  const said = own?.variables ? word("choices_back", { file: name }) : word("fresh_start");
  if (chosen) tell(said, [word("use_choices", { file: before.data?.name ?? "" }), () => take(before)]);
  else if (own?.variables) tell(said);
}

/**
 * Line numbers and the like would misread a file that has been edited, so they wait for the user's word.
 * @type {(study: Choices, answer: Opened) => void}
 */
function takeStudy(study, { data, options: fromCommand = {} }) {
  const isEdited = Boolean(study.data?.fingerprint) && study.data?.fingerprint !== data.fingerprint;
  const entries = Object.entries(study.options);
  const options = {
    ...fromCommand,
    ...(isEdited && lastReading(data, study.options)),
    ...Object.fromEntries(entries.filter(([name]) => !isEdited || LASTING.includes(name))),
  };
  const waiting = entries.filter(([name, value]) => options[name] !== value).map(([name]) => word(name));
  choose({ ...study, data, options });
  if (waiting.length) {
    tell(word("reading_reset", { fields: listed(waiting) }), [
      word("use_again"),
      () => choose({ options: study.options }),
    ]);
  } else if (isEdited) {
    tell(word("choices_kept", { file: data.name }));
  }
}

/** @type {(files: File[], signal: AbortSignal) => Promise<void>} */
async function openFiles(files, signal) {
  const kinds = await Promise.all(files.map(isStudy));
  const [saved, tables] = [files[kinds.indexOf(true)], files.filter((_, at) => !kinds[at])];
  const study = saved && (await studyIn(saved, tables));
  const table = tables.find(({ name }) => name === (study ?? choices).data?.name) ?? tables[0];
  if (study) markSaved(study);
  if (table) return openData(api.upload(table, signal), signal, study);
  commitTyping();
  const [data, wanted] = [choices.data, study.data ?? NO_FILE];
  if (data?.key && (data.name === wanted.name || data.fingerprint === wanted.fingerprint)) {
    return takeStudy(study, { data });
  }
  if (wanted.example) return openData(api.open("example"), signal, study);
  choose({ ...study, data: { ...wanted, key: "" } });
}

/** @type {(files: File[]) => void} */
function open(files) {
  if (!files.length) return;
  one("#data").scrollIntoView({ block: "nearest" });
  attempt((signal) => openFiles(files, signal));
}

/** Go on from before a reload. The file that the command line named is opened afresh if it has changed or gone. */
export async function openFirst() {
  const { data } = choices;
  const isOpen = data?.key && (await api.holdAgain(data));
  start();
  if (given && !isOpen) attempt(async () => takeData(await api.open("given")));
}

const chooser = oneInput("#file");

one("#choose-file").onclick = () => chooser.click();
one("#open-example").onclick = () => attempt((signal) => openData(api.open("example"), signal));
chooser.onchange = () => {
  open([...(chooser.files ?? [])]);
  chooser.value = ""; // Otherwise the same file could not be chosen again after it is edited.
};

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (event.defaultPrevented || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  open([...event.dataTransfer.files]);
});

watch(["step", "lang"], () => showError(trouble, null));
watch(["data", "lang"], ({ data }) => {
  if (!data) return;
  document.body.classList.remove("empty");
  document.title = `${data.name} – ridgelab`;
  one("#file-name").textContent = data.name;
  one("#awaited").textContent = data.key ? "" : word("awaited", { file: data.name });
});
