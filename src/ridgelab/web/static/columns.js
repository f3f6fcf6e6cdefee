// The columns of the table as it is read now, for the controls that list them.

import { element, expected, word } from "./dom.js";
import { same, variablesNow, watch } from "./store.js";

/** @import { Variables } from "./choices.js" */
/** @import { Column, Entry } from "./types.js" */

/** @type {(() => void)[]} */
const listeners = [];

/**
 * Those of the file.
 * @type {Column[]}
 */
export let columns = [];
/**
 * The variables that the user has named and that have a value, and then the file's.
 * @type {Column[]}
 */
export let everyColumn = [];
/** @type {string[]} */
export let made = [];
/** @type {Map<string, Column>} */
export let named = new Map();

/**
 * The column that the file itself weights its cases by.
 * @type {string | null}
 */
export let fileFrequencies = null;

/** @type {(name: string) => string} */
export const labelOf = (name) => named.get(name)?.label ?? name;

/** @type {(listener: () => void) => void} */
export const onColumns = (listener) => listeners.push(listener);

/** @type {Map<string, Column>} */
const madeColumns = new Map();

/**
 * The same one each time, so that a list which has it is not made anew under the keyboard.
 * @type {(name: string) => Column}
 */
function madeColumn(name) {
  const plain = { categorical: false, two_words: false, positive: false, values: "" };
  const column = madeColumns.get(name) ?? { ...plain, name, label: name, kind: "number" };
  madeColumns.set(name, column);
  return column;
}

/** @type {(read: Column[], frequencies: string | null) => void} */
export function useColumns(read, frequencies) {
  [columns, fileFrequencies] = [read, frequencies];
  everyColumn = [...made.map(madeColumn), ...read];
  named = new Map(everyColumn.map((column) => [column.name, column]));
  for (const listener of listeners) listener();
}

watch(["variables"], () => {
  const now = variablesNow().named.flatMap(({ name, items, calculation }) => (calculation || items[1] ? name : []));
  if (same(now, made)) return;
  made = now;
  useColumns(columns, fileFrequencies);
});

/**
 * The entries in `first` stand before the columns.
 * @type {(menu: HTMLSelectElement, first: Entry[], offered: Column[]) => void}
 */
export function fillMenu(menu, first, offered) {
  const { value } = menu;
  menu.replaceChildren(...first.map((entry) => new Option(...entry)));
  for (const { name, label } of offered) menu.append(new Option(label, name));
  menu.value = value;
}

/** @type {(variables: Variables, name: string) => boolean} */
export function isCategory({ categories, baselines, numbers, logs, differences, lags, centred }, name) {
  const column = named.get(name);
  if (column?.kind === "text" || categories.includes(name) || baselines.some(([each]) => each === name)) return true;
  const asNumbers = [numbers, logs, differences, centred, ...lags.map(([each]) => [each])];
  return Boolean(column?.categorical) && !asNumbers.some((list) => list.includes(name));
}

const MAX_SHOWN = 200;
const FEW = 12;

/** A list of columns to tick, which stays quick with many thousands. */
export class Checklist {
  /** @type {Column[]} */
  #columns = [];
  /** @type {Set<string>} */
  #ticked = new Set();
  #search = element("input", { type: "search", oninput: () => this.#list() });
  #count = element("span", { className: "hint" });
  #boxes = element("div", { className: "checklist" });
  #note = element("p", { className: "hint" });

  /**
   * @param {Element} host
   * @param {(names: string[], ticked: boolean) => void} change
   */
  constructor(host, change) {
    /** @type {(key: string, ticked: boolean) => HTMLElement} */
    const every = (key, ticked) => {
      const button = element("button", { className: "link" });
      button.dataset.word = key;
      button.onclick = () =>
        change(
          this.#matching().map(({ name }) => name),
          ticked,
        );
      return button;
    };
    Object.assign(this.#search.dataset, { placeholder: "find", label: "find" });
    this.#boxes.onchange = ({ target }) => {
      const { value, checked } = expected(HTMLInputElement, target);
      change([value], checked);
    };
    const bar = element("div", { className: "list-bar" }, this.#count, every("all", true), every("none", false));
    host.append(this.#search, this.#boxes, bar, this.#note);
  }

  /**
   * @param {Column[]} columns
   * @param {string[]} ticked
   */
  show(columns, ticked) {
    const alike = columns.length === this.#columns.length && columns.every((each, at) => each === this.#columns[at]);
    this.#columns = columns;
    this.#ticked = new Set(ticked);
    this.#search.hidden = columns.length <= FEW;
    if (this.#search.hidden) this.#search.value = "";
    if (alike)
      this.#tick(); // The boxes stay, and so does the keyboard's place among them.
    else this.#list();
  }

  clearSearch() {
    this.#search.value = "";
    this.#list();
  }

  #matching() {
    const sought = this.#search.value.trim().toLowerCase();
    return this.#columns.filter(({ label }) => label.toLowerCase().includes(sought));
  }

  #list() {
    const matching = this.#matching();
    this.#boxes.replaceChildren(...matching.slice(0, MAX_SHOWN).map(box));
    this.#note.textContent =
      matching.length > MAX_SHOWN ? word("first_only", { shown: MAX_SHOWN, total: matching.length }) : "";
    this.#tick();
  }

  #tick() {
    for (const each of this.#boxes.querySelectorAll("input")) each.checked = this.#ticked.has(each.value);
    const count = this.#columns.filter(({ name }) => this.#ticked.has(name)).length;
    this.#count.textContent = word("ticked", { count, total: this.#columns.length });
  }
}

/** @type {(column: Column) => HTMLElement} */
function box({ name, label, kind, values }) {
  return element(
    "label",
    { className: "tick" },
    element("input", { type: "checkbox", value: name }),
    element("span", {}, label, values && element("small", { className: "values", title: values }, values)),
    kind === "number" ? "" : element("small", {}, word(kind)),
  );
}
