// The scenarios: a grid of text to type or paste into, which a file may fill.

import * as api from "./api.js";
import { askHow, takeFiles } from "./beside.js";
import { all, element, enable, one, oneFold, remover, word } from "./dom.js";
import { textOf, withText } from "./edits.js";
import { field } from "./fields.js";
import { tell } from "./messages.js";
import { amend, choices, choose, same, watch } from "./store.js";

/** @import { File as DataFile } from "./choices.js" */
/** @import { Texts, Views } from "./types.js" */

const [fold, table] = [oneFold("#show-scenarios"), one("#grid")];

/** @type {Views["blank"]} */
let template = { header: [], lacking: [], notes: [], first: [], naming: null, starting: null };
let shape = "";
/** @type {((text: string, heading: string) => void)[][]} */
let cells = [];

export const hasScenarios = () => choices.scenarios.slice(1).some((row) => row.some(Boolean));

/** @type {(given: Views["blank"]) => void} */
export function useTemplate(given) {
  template = given;
  const [header, ...rows] = choices.scenarios;
  if (header && !same(header, given.header)) amend({ scenarios: [given.header, ...rows] }); // Another language.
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
 * A whole table is read as a file would be, and takes the place of the grid. Other cells go where they are put.
 * @type {(top: number, left: number, text: string) => Promise<void>}
 */
async function paste(top, left, text) {
  try {
    const block = await api.view("pasted", undefined, { ...choices, scenarios: [[text]] });
    if (block) write(top, left, block);
    else takeScenarios(new File(["\ufeff", text], word("scenarios")));
  } catch (error) {
    askHow(trouble, api.causeOf(error));
  }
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
}

/** @type {(rows: string[][]) => void} */
function build(rows) {
  const controls = () => all("input, button", table);
  const focused = controls().findIndex((each) => each.isSameNode(document.activeElement));
  cells = rows.map(() => []);
  const [header, ...body] = rows.map((row, down) => {
    const remove = remover(word("line", { line: down + 1 }), () => choose({ scenarios: grid().toSpliced(down, 1) }));
    const made = row.map((_, across) => cell(down, across));
    /** @type {(content: Node | string) => HTMLElement} */
    const edge = (content) => element(down ? "td" : "th", { className: "hint" }, down ? content : "");
    return element("tr", {}, edge(String(down + 1)), ...made, edge(remove));
  });
  one("thead", table).replaceChildren(header);
  one("tbody", table).replaceChildren(...body);
  if (focused >= 0) (controls()[focused] ?? controls().at(-1) ?? one("#add-scenario")).focus();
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
    const text = event.clipboardData?.getData("text") ?? "";
    if (!/[\t\n]/.test(text.replace(/[\r\n]+$/, ""))) return;
    event.preventDefault();
    input.blur();
    paste(down, across, text);
  };
  return element("td", {}, input);
}

/** A new row is a new scenario. It copies the last row, since most of that usually stays, but starts with the first. */
one("#add-scenario").onclick = () => {
  const [[header, ...rows], { naming, starting }] = [grid(), template];
  const filled = rows.filter((row) => row.some(Boolean));
  const row = naming === null ? header.map(() => "") : [...(filled.at(-1) ?? template.first)];
  if (naming !== null) {
    const names = new Set(filled.map((each) => each[naming]));
    let count = names.size + 1;
    while (names.has(word("new_scenario", { count }))) count += 1;
    row[naming] = word("new_scenario", { count });
    if (starting !== null && filled.length) row[starting] = filled[0][starting];
  }
  choose({ scenarios: [header, ...rows, row] });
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

export const takeScenarios = takeFiles(fold, fill);

watch(["scenarios"], () => {
  if (hasScenarios()) fold.open = true;
  show();
});
