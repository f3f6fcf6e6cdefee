// A list of columns to tick, which stays quick with many thousands.

import { all, element } from "./dom.js";
import { word } from "./words.js";

const MAX_SHOWN = 200;
const FEW = 12;

export class Checklist {
  #columns = [];
  #ticked = new Set();
  #search = element("input", { type: "search", oninput: () => this.#list() });
  #count = element("span", { className: "hint" });
  #boxes = element("div", { className: "checklist" });
  #note = element("p", { className: "hint" });

  /** `change` is called with some names, and whether they are now ticked. */
  constructor(host, change) {
    const every = (key, ticked) => {
      const button = element("button", { className: "link" });
      button.dataset.word = key;
      button.onclick = () => change(this.#matching().map(({ name }) => name), ticked);
      return button;
    };
    Object.assign(this.#search.dataset, { placeholder: "find", label: "find" });
    this.#boxes.onchange = ({ target }) => change([target.value], target.checked);
    const bar = element("div", { className: "list-bar" }, this.#count, every("all", true), every("none", false));
    host.append(this.#search, this.#boxes, bar, this.#note);
  }

  show(columns, ticked) {
    const same = columns.length === this.#columns.length && columns.every((each, at) => each === this.#columns[at]);
    this.#columns = columns;
    this.#ticked = new Set(ticked);
    this.#search.hidden = columns.length <= FEW;
    if (this.#search.hidden) this.#search.value = "";
    if (same) this.#tick(); // The boxes stay, and so does the keyboard's place among them.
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
    for (const each of all("input", this.#boxes)) each.checked = this.#ticked.has(each.value);
    const count = this.#columns.filter(({ name }) => this.#ticked.has(name)).length;
    this.#count.textContent = word("ticked", { count, total: this.#columns.length });
  }
}

function box({ name, label, kind, values }) {
  return element(
    "label",
    { className: "tick" },
    element("input", { type: "checkbox", value: name }),
    element("span", {}, label, values && element("small", { className: "values", title: values }, values)),
    kind === "number" ? "" : element("small", {}, word(kind)),
  );
}
