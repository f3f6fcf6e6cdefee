// How the file is read: the options, and the columns that come of them.

import { columns, useColumns } from "./columns.js";
import { all, element, listed, one, oneMenu, parentOf, showReport, word } from "./dom.js";
import { lastReading, renamed, TABLE_MAKERS, withReading, withText } from "./edits.js";
import { bindOptions } from "./fields.js";
import { tell } from "./messages.js";
import { DATA, Panel } from "./panel.js";
import { amend, choices, choose, hasChosenVariables, same, suggestVariables, watch } from "./store.js";

/** @import { Column, DoubtfulRow, Doubts, Texts } from "./types.js" */

const isOpen = () => Boolean(choices.data?.key);

/** @type {[fingerprint: string | undefined, layout: Texts] | null} */
let lastRead = null;

bindOptions("#reading [name]", "options", (name, text) => {
  const { data, options: before } = choices;
  const options = withReading(before, name, name === "sheet" ? text : text.replace(/[，、]/g, ","));
  if (!(name in TABLE_MAKERS)) return choose({ options });
  // A table that the user comes back to is read as it was then.
  choose({ options: lastReading(data, options, name === "sheet" ? [name] : undefined) ?? options });
  const cleared = Object.keys(before).filter((each) => each !== name && !choices.options[each]);
  if (cleared.length) tell(word("other_table", { fields: listed(cleared.map((each) => word(each))) }));
});

/** No option that is set stays out of sight. */
watch(["options"], ({ options }) => {
  for (const name in options) {
    const control = one(`#reading [name=${name}]`);
    control.closest("details")?.setAttribute("open", "");
    parentOf(control).hidden = false;
  }
});

new Panel("sheets", {
  uses: ["data"],
  when: isOpen,
  show(sheets) {
    const [menu, { sheet = "", encoding }] = [oneMenu("[name=sheet]"), choices.options];
    const offered = !sheet || sheets.includes(sheet) ? sheets : [...sheets, sheet];
    menu.replaceChildren(new Option(word("automatic"), ""), ...offered.map((each) => new Option(each, each)));
    menu.value = sheet;
    parentOf(menu).hidden = !offered.length;
    parentOf(one("[name=encoding]")).hidden = sheets.length > 0 && !encoding;
  },
});

export const table = new Panel("columns", {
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

/**
 * Another encoding, or new names, call the very same columns something else.
 * @type {(after: Column[]) => Map<string, string>}
 */
function namesAfterRereading(after) {
  const { encoding, names, ...layout } = choices.options;
  const earlier = lastRead;
  lastRead = [choices.data?.fingerprint, layout];
  if (!hasChosenVariables() || !same(earlier, lastRead) || columns.length !== after.length) return new Map();
  const present = new Set(after.map(({ name }) => name));
  return new Map(columns.flatMap(({ name }, at) => (present.has(name) ? [] : [[name, after[at].name]])));
}

const doubts = one("#doubts");

let keeping = "keep";

/**
 * The rows that may be totals, each under the row above it, to be settled with a click.
 * @type {(table?: Doubts | null) => void}
 */
function showDoubts(table) {
  doubts.hidden = !table;
  if (!table) return;
  keeping = table.keep;
  const titles = [word("leave_line_out"), ...table.names].map((name) => element("th", { scope: "col" }, name));
  one("thead", doubts).replaceChildren(element("tr", {}, ...titles));
  one("tbody", doubts).replaceChildren(...table.rows.map(row));
}

/** @type {(row: DoubtfulRow) => HTMLElement} */
function row({ line, cells }) {
  const box = element("input", { type: "checkbox", value: String(line), checked: true });
  const tick = line === null ? "" : element("label", { className: "tick" }, box, word("line", { line }));
  return element(
    "tr",
    { className: line === null ? "hint" : "" },
    ...[tick, ...cells].map((cell) => element("td", {}, cell)),
  );
}

/** @type {(lines: string[]) => void} */
function settle(lines) {
  const { options } = choices;
  if (lines.length === all("input", doubts).length) return choose({ options: { ...options, totals: "drop" } });
  const named = [options.leave_out, ...lines].filter(Boolean).join(",");
  choose({ options: withText({ ...options, totals: keeping }, "leave_out", named) });
}

one("#leave-ticked").onclick = () =>
  settle([...doubts.querySelectorAll("input")].filter(({ checked }) => checked).map(({ value }) => value));
one("#keep-doubtful").onclick = () => settle([]);
