// The table beside the trace: a switch for each term, its line, and its numbers at k.

import { assignLines, lineOf, pickOut } from "./chart.js";
import { all, element, expected, listed, one, word } from "./dom.js";
import { hasTerm, termKey, termsToggled } from "./edits.js";
import { tell } from "./messages.js";
import { choices, choose, watch } from "./store.js";

/** @import { Switch, Term, Views } from "./types.js" */

const body = one("#terms tbody");

/** @type {Map<string, HTMLElement[]>} */
let cellsOf = new Map();
/** @type {Map<string, Term>} */
let terms = new Map();

/**
 * The terms that the trace's selection has dropped, by their keys.
 * @type {Set<string> | null}
 */
let selectedOut = null;

/** @type {(switches: Switch[]) => void} */
export function showSwitches(switches) {
  cellsOf = new Map();
  terms = new Map(switches.map(({ name, term }) => [name, term]));
  assignLines(switches.flatMap(({ columns }) => columns));
  body.replaceChildren(...switches.flatMap(rowsOf));
  showOff();
}

/**
 * Selection is made again whenever the terms change. If it then drops others, the user is told.
 * @type {(left: string[]) => void}
 */
export function showLeft(left) {
  const [before, on] = [selectedOut, new Set(left)];
  const gone = [...terms].filter(([name, term]) => !on.has(name) && !hasTerm(choices.off, term));
  selectedOut = choices.select ? new Set(gone.map(([, term]) => termKey(term))) : null;
  showOff();
  const after = selectedOut;
  if (!before || !after) return;
  const asked = new Set([...choices.off, ...choices.keep].map(termKey));
  const changed = [...terms.values()].map(termKey).some((key) => before.has(key) !== after.has(key) && !asked.has(key));
  if (changed)
    tell(gone.length ? word("now_drops", { terms: listed(gone.map(([name]) => name)) }) : word("now_drops_none"));
}

/** @type {(rows: Views["fit"]["rows"]) => void} */
export function showNumbers(rows) {
  const found = new Map(rows.map((row) => [row.column, row]));
  for (const [column, cells] of cellsOf) {
    const row = found.get(column);
    for (const [at, cell] of cells.entries()) cell.textContent = row?.cells[at] ?? "";
    cells[0].classList.toggle("flipped", Boolean(row?.flipped));
  }
  one("#flipped").classList.toggle("unseen", !rows.some(({ flipped }) => flipped));
}

/** @type {(term: Switch) => HTMLElement[]} */
function rowsOf({ name: term, label, columns }) {
  const box = element("input", { type: "checkbox", value: term });
  /** @type {(text: string) => HTMLElement} */
  const name = (text) => element("span", { title: text }, text);
  /** @type {(...content: Node[]) => HTMLElement} */
  const tick = (...content) => element("label", { className: "tick" }, box, ...content);
  if (columns[0] === term) return [row(tick(swatch(term), name(label)), columns, term)];
  /** @type {(column: string) => HTMLElement} */
  const level = (column) => element("div", { className: "tick level" }, swatch(column), name(column));
  return [row(tick(name(label)), columns), ...columns.map((column) => row(level(column), [column], column))];
}

/** @type {(head: Node, curves: string[], column?: string) => HTMLElement} */
function row(head, curves, column) {
  const cells = Array.from({ length: 4 }, () => element("td"));
  if (column !== undefined) cellsOf.set(column, cells);
  const made = element("tr", {}, element("th", { scope: "row" }, head), ...cells);
  made.onmouseenter = () => pickOut(curves);
  made.addEventListener(
    "focusin",
    ({ target }) => expected(Element, target).matches(":focus-visible") && pickOut(curves),
  );
  return made;
}

/** @type {(column: string) => HTMLElement} */
function swatch(column) {
  const { color, borderStyle } = lineOf(column);
  const made = element("i", { className: "swatch" });
  Object.assign(made.style, { color, borderTopStyle: borderStyle });
  return made;
}

function showOff() {
  const off = new Set([...choices.off.map(termKey), ...((choices.select && selectedOut) || [])]);
  for (const term of choices.keep) off.delete(termKey(term));
  let on = false;
  for (const each of all("tr", body)) {
    const box = each.querySelector("input"); // A factor's levels have none, and follow the factor.
    if (box) on = box.checked = !off.has(termKey(terms.get(box.value) ?? []));
    each.classList.toggle("off", !on);
    const kept = box && hasTerm(choices.keep, terms.get(box.value) ?? []);
    one(".tick > span", each).dataset.note = kept ? word("keep") : "";
  }
}

body.onmouseleave = () => pickOut(null);
body.addEventListener("focusout", () => pickOut(null));
body.onchange = ({ target }) => {
  const { value: name, checked: on } = expected(HTMLInputElement, target);
  const term = terms.get(name) ?? [];
  const rescued = on && choices.select; // Otherwise the trace could drop it at once.
  const keep = on && !rescued ? choices.keep : termsToggled(choices.keep, [term], rescued);
  pickOut(null);
  choose({ off: termsToggled(choices.off, [term], !on), keep });
  if (rescued) tell(word("now_kept", { term: name }));
};

watch(["off", "keep", "select"], showOff);
