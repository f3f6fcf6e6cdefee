// How the file is read: the options, and the columns that come of them.

import { columns as before, useColumns } from "./columns.js";
import { all, one, showReport } from "./dom.js";
import { showDoubts } from "./doubts.js";
import { renamed, withText } from "./edits.js";
import { bind } from "./fields.js";
import { DATA, Panel } from "./panel.js";
import { amend, choices, choose, hasChosenVariables, same, suggestVariables, watch } from "./store.js";
import { word } from "./words.js";

const isOpen = () => choices.data?.key;

let lastRead = null;

for (const control of all("#reading [name]")) {
  const { name } = control;
  control.dataset.option = name;
  bind(control, ({ options }) => options[name], (text) =>
    choose({ options: withText(choices.options, name, text.replace(/[，、]/g, name === "sheet" ? "$&" : ",")) }),
  );
}

/** No option that is set stays out of sight. */
watch(["options"], ({ options }) => {
  for (const name in options) {
    const control = one(`#reading [name=${name}]`);
    control.closest("details")?.setAttribute("open", "");
    control.parentElement.hidden = false;
  }
});

new Panel("sheets", {
  uses: ["data"],
  when: isOpen,
  show(sheets) {
    const [menu, { sheet = "", encoding }] = [one("[name=sheet]"), choices.options];
    const offered = !sheet || sheets.includes(sheet) ? sheets : [...sheets, sheet];
    menu.replaceChildren(new Option(word("automatic"), ""), ...offered.map((each) => new Option(each, each)));
    menu.value = sheet;
    menu.parentElement.hidden = !offered.length;
    one("[name=encoding]").parentElement.hidden = sheets.length > 0 && !encoding;
  },
});

export const columns = new Panel("columns", {
  uses: DATA,
  when: isOpen,
  fail: (error) => showDoubts(error?.table),
  show(result) {
    const names = namesAfterRereading(result.columns);
    showReport(one("#columns"), result.html);
    one("#few-rows").textContent = result.warning;
    useColumns(result.columns, result.frequencies);
    if (names.size) amend(renamed(choices, names));
    suggestVariables(result.first);
  },
});

/** Another encoding, or new names, call the very same columns something else. */
function namesAfterRereading(after) {
  const { encoding, names, ...layout } = choices.options;
  const [earlier, now] = [lastRead, (lastRead = [choices.data.fingerprint, layout])];
  if (!hasChosenVariables() || !same(earlier, now) || before.length !== after.length) return new Map();
  const present = new Set(after.map(({ name }) => name));
  return new Map(before.map(({ name }, at) => [name, after[at].name]).filter(([name]) => !present.has(name)));
}
