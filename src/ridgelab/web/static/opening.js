// Opening data or a saved study. Either is one step, which is taken only once the file is known to be usable.

import * as api from "./api.js";
import { button, element, one } from "./dom.js";
import { showError } from "./errors.js";
import { commitTyping } from "./fields.js";
import { discard, holdPresent, opened } from "./holding.js";
import { tell } from "./notice.js";
import { isStudy, markSaved, studyIn } from "./saving.js";
import { NOTHING, choices, choose, hasChosenVariables, watch } from "./store.js";
import { listed, word } from "./words.js";

/** The reading options that hold for a table, and not just for one version of its file. */
const LASTING = ["sheet", "missing", "transpose"];

/** The errors that no reading option can mend. */
const NO_TABLE = ["unknown_format", "no_rows"];

const trouble = one("#open-error");
const given = document.documentElement.dataset.given === "true";

let opening = null;

async function attempt(task) {
  opening?.abort();
  const { signal } = (opening = new AbortController());
  showError(trouble, null);
  try {
    await task(signal);
  } catch (error) {
    if (signal.aborted) return;
    showError(trouble, { message: error.message });
    if (error.anyway) trouble.append(element("div", { className: "buttons" }, button(word("open_anyway"), error.anyway)));
    trouble.scrollIntoView({ block: "nearest" });
  }
}

async function openData(request, signal, study) {
  const answer = opened(await request);
  const take = () => (study ? takeStudy(study, answer) : takeData(answer));
  const same = (study ?? choices).data?.fingerprint === answer.data.fingerprint;
  try {
    if (!same) await api.view("readable", signal, answer);
    signal.throwIfAborted();
  } catch (error) {
    const hopeless = signal.aborted || NO_TABLE.includes(error.code);
    if (hopeless) discard(answer.data);
    else holdPresent();
    const message = word("not_opened", { file: answer.data.name, cause: error.message });
    throw error.code === "unreachable" ? error : { message, anyway: !hopeless && take };
  }
  commitTyping();
  take();
}

/** The same file, or one that a saved study waits for, keeps the choices. Any other starts afresh. */
function takeData(answer) {
  const before = choices;
  const { name, fingerprint, key } = before.data ?? {};
  const settled = hasChosenVariables() || before.variables?.response;
  const study = { ...before, variables: settled ? before.variables : null };
  if (name === answer.data.name || fingerprint === answer.data.fingerprint || key === "") return takeStudy(study, answer);
  const chosen = hasChosenVariables();
  choose({ ...NOTHING, ...answer });
  if (chosen) tell(word("fresh_start"), [word("use_choices", { file: name }), () => takeStudy(study, answer)]);
}

/** Line numbers and the like would misread a file that has been edited, so they wait for the user's word. */
function takeStudy(study, { data, options: fromCommand = {} }) {
  const lasts = ([name]) => LASTING.includes(name) || study.data.fingerprint === data.fingerprint;
  const entries = Object.entries(study.options);
  const options = { ...fromCommand, ...Object.fromEntries(entries.filter(lasts)) };
  const waiting = entries.filter(([name, value]) => options[name] !== value).map(([name]) => word(name));
  choose({ ...study, data, options });
  if (waiting.length) {
    tell(word("reading_reset", { fields: listed(waiting) }), [word("use_again"), () => choose({ options: study.options })]);
  } else if (study.data.fingerprint !== data.fingerprint) {
    tell(word("choices_kept", { file: data.name }));
  }
}

async function openFiles(files, signal) {
  const kinds = await Promise.all(files.map(isStudy));
  const [saved, table] = [files[kinds.indexOf(true)], files[kinds.indexOf(false)]];
  const study = saved && (await studyIn(saved));
  if (study) markSaved(study);
  if (table) return openData(api.upload(table, signal), signal, study);
  commitTyping();
  const { data } = choices;
  if (data?.key && (data.name === study.data.name || data.fingerprint === study.data.fingerprint)) {
    return takeStudy(study, { data });
  }
  if (study.data.example) return openData(api.post("open/example"), signal, study);
  choose({ ...study, data: { ...study.data, key: "" } });
}

function open(files) {
  if (!files.length) return;
  one("#data").scrollIntoView({ block: "nearest" });
  attempt((signal) => openFiles(files, signal));
}

/** Go on from before a reload. The file that the command line named is opened afresh if it has changed or gone. */
export async function openFirst(start) {
  const { data } = choices;
  const isOpen = data?.key && (await api.post(`hold/${data.key}`).then(() => opened({ data }), () => false));
  start();
  if (given && !isOpen) attempt(async () => takeData(opened(await api.post("open/given"))));
}

one("#choose-file").onclick = () => one("#file").click();
one("#open-example").onclick = () => attempt((signal) => openData(api.post("open/example"), signal));
one("#file").onchange = ({ target }) => {
  open([...target.files]);
  target.value = ""; // Otherwise the same file could not be chosen again after it is edited.
};

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (event.defaultPrevented || !event.dataTransfer.files.length) return;
  event.preventDefault();
  open([...event.dataTransfer.files]);
});

watch(["step"], () => showError(trouble, null));
watch(["data", "lang"], ({ data }) => {
  if (!data) return;
  document.body.classList.remove("empty");
  document.title = `${data.name} – ridgelab`;
  one("#file-name").textContent = data.name;
  one("#awaited").textContent = data.key ? "" : word("awaited", { file: data.name });
});
