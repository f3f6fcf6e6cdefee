// The scenarios: a grid of text to type or paste into, which a file may fill.

import * as api from "./api.js";
import { askHow, takeFiles } from "./beside.js";
import { named } from "./columns.js";
import { all, button, element, enable, one, oneFold, word } from "./dom.js";
import { textOf, withText } from "./edits.js";
import { field } from "./fields.js";
import { tell } from "./messages.js";
import { choices, choose, watch } from "./store.js";

/** @import { File as DataFile } from "./choices.js" */
/** @import { Texts, Views } from "./types.js" */

const [fold, table] = [oneFold("#show-scenarios"), one("#grid")];

/** @type {Views["blank"]} */
let template = { header: [], lacking: [], notes: [], first: [] };
let shape = "";
/** @type {((text: string, heading: string) => void)[][]} */
let cells = [];

export const hasScenarios = () => choices.scenarios.slice(1).some((row) => row.some(Boolean));

/** @type {(given: Views["blank"]) => void} */
export function useTemplate(given) {
  template = given;
  show();
}

/** What is typed, with an empty column for each variable that has none yet. */
function grid() {
  const [typedHeader, ...rows] = choices.scenarios.length ? choices.scenarios : [template.header, template.first];
  const header = [...typedHeader, ...template.lacking.filter((name) => !typedHeader.includes(name))];
  return [header, ...rows.map((row) => header.map((_, at) => row[at] ?? ""))];
}

/**
 * What was said of one table's bare numbers does not hold for another.
 * @type {(scenarios: string[][]) => void}
 */
const replaceAll = (scenarios) => choose({ scenarios, forecast: withText(choices.forecast, "holds", "") });

/** @type {(top: number, left: number, block: string[][]) => void} */
function write(top, left, block) {
  const rows = grid();
  for (const [down, texts] of block.entries()) {
    rows[top + down] ??= rows[0].map(() => "");
    const fitting = texts.slice(0, rows[0].length - left);
    rows[top + down].splice(left, fitting.length, ...fitting);
  }
  choose({ scenarios: rows });
  if (block.some((texts) => texts.slice(rows[0].length - left).some(Boolean))) tell(word("paste_too_wide"));
}

/**
 * A block under its own names is a whole table, whose columns may be in any order.
 * @type {(top: number, left: number, block: string[][]) => void}
 */
function paste(top, left, block) {
  /** @type {(name: string) => string} */
  const withoutUnit = (name) => name.replace(/(?<=.)\s*[(（].*$/, "").toLowerCase();
  const names = new Set([...grid()[0], ...named.keys()].map(withoutUnit));
  const isTable = !left && block.length > 1 && block[0].slice(1).some((text) => names.has(withoutUnit(text)));
  if (isTable) replaceAll(block);
  else write(top, left, block);
}

function show() {
  const rows = grid();
  const now = JSON.stringify([word("scenarios"), rows.length, rows[0].length]);
  if (shape !== now) build(rows);
  shape = now;
  for (const [down, row] of rows.entries()) {
    for (const [across, text] of row.entries()) cells[down][across](text, rows[0][across]);
  }
  enable(one("#clear-scenarios"), choices.scenarios.length > 0);
  one("#scenarios-file").hidden = !hasScenarios();
}

/** @type {(rows: string[][]) => void} */
function build(rows) {
  const focused = all("input", table).findIndex((each) => each.isSameNode(document.activeElement));
  cells = rows.map(() => []);
  const [header, ...body] = rows.map((row, down) => {
    const remove = button("×", () => choose({ scenarios: grid().toSpliced(down, 1) }), "link");
    remove.ariaLabel = word("remove", { term: word("line", { line: down + 1 }) });
    const made = row.map((_, across) => cell(down, across));
    /** @type {(content: Node | string) => HTMLElement} */
    const edge = (content) => element(down ? "td" : "th", { className: "hint" }, down ? content : "");
    return element("tr", {}, edge(String(down + 1)), ...made, edge(remove));
  });
  one("thead", table).replaceChildren(header);
  one("tbody", table).replaceChildren(...body);
  all("input", table)[focused]?.focus();
}

/** @type {(down: number, across: number) => HTMLElement} */
function cell(down, across) {
  if (!down) {
    const head = element("th", { scope: "col" });
    cells[0].push((text) => head.replaceChildren(text, element("small", {}, textOf(template.notes, text))));
    return head;
  }
  const input = element("input");
  const showText = field(input, (text) => write(down, across, [[text]]));
  cells[down].push((text, name) => {
    showText(text);
    input.ariaLabel = `${name}, ${word("line", { line: down + 1 })}`;
  });
  input.onpaste = (event) => {
    const lines = (event.clipboardData?.getData("text") ?? "").replace(/[\r\n]+$/, "").split(/\r?\n/);
    if (lines.length < 2 && !lines[0].includes("\t")) return;
    event.preventDefault();
    input.blur();
    paste(
      down,
      across,
      lines.map((line) => line.split("\t").map((text) => text.trim())),
    );
  };
  return element("td", {}, input);
}

/** A new row starts as a copy of the last, since most of it usually stays. */
one("#add-scenario").onclick = () => {
  const rows = grid();
  const last = rows.length > 1 ? rows[rows.length - 1] : template.first;
  choose({ scenarios: [...rows, [word("new_scenario", { count: rows.length }), ...last.slice(1)]] });
};
one("#clear-scenarios").onclick = () => replaceAll([]);

const trouble = one("[data-upload-error]", fold);

/** @type {(data: DataFile, signal: AbortSignal, options?: Texts) => Promise<void>} */
async function fill(data, signal, options = {}) {
  try {
    replaceAll(await api.view("grid", signal, { data, options }));
    askHow(trouble, null);
  } catch (error) {
    if (!signal.aborted) askHow(trouble, api.causeOf(error), options, (next) => fill(data, signal, next));
  }
}

takeFiles(fold, fill);

watch(["scenarios"], () => {
  if (hasScenarios()) fold.open = true;
  show();
});
