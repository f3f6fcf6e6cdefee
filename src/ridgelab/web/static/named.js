// The variables that the user makes: scales of ticked items, and calculations. One is edited at a time.

import { UNNAMED } from "./choices.js";
import { Checklist, columns, everyColumn, onColumns } from "./columns.js";
import { all, button, element, one, oneFold, oneInput, remover, showReport, word } from "./dom.js";
import { renamed, toggled, withVariables } from "./edits.js";
import { field } from "./fields.js";
import { tell } from "./messages.js";
import { MODEL, Panel, refresh } from "./panel.js";
import { table } from "./reading.js";
import { choices, choose, same, variablesNow, watch } from "./store.js";

/** @import { Named, Variables } from "./choices.js" */
/** @import { Views } from "./types.js" */

const [fold, editor, list] = [oneFold("#show-named"), one("#named-editor"), one("#named-list")];

/** The place of the variable that is being edited. */
let at = 0;
/** @type {string[]} */
let listed = [];
/** @type {Views["scales"]["scales"]} */
let scored = [];

const edited = () => variablesNow().named[at] ?? UNNAMED;

/** @type {(name: string) => boolean} */
const isTaken = (name) => [...columns, ...variablesNow().named].some((each) => each.name === name);

/** @type {(changes: Partial<Named>, others?: Partial<Variables>) => void} */
function edit(changes, others = {}) {
  const named = variablesNow().named.map((each, place) => (place === at ? { ...each, ...changes } : each));
  choose(withVariables(choices, { ...others, named }));
}

/**
 * With the name "", the variable goes.
 * @type {(old: string, name: string) => void}
 */
function rename(old, name) {
  const changes = renamed(choices, new Map([[old, name]]));
  const variables = changes.variables ?? variablesNow();
  const named = variables.named.map((each) => (each.name === old ? { ...each, name } : each));
  choose({ ...changes, variables: { ...variables, named: named.filter((each) => each.name) } });
}

/** @type {(scoring: string) => void} */
function add(scoring) {
  let count = 1;
  while (isTaken(word("new_variable", { count }))) count++;
  const { named } = variablesNow();
  at = named.length;
  choose(withVariables(choices, { named: [...named, { ...UNNAMED, name: word("new_variable", { count }), scoring }] }));
  oneInput("[name=name]", editor).select();
}

// A scale takes the place of its items among the predictors.
const items = new Checklist(one("#items"), (names, ticked) => {
  const chosen = new Set(toggled(edited().items, names, ticked));
  const inOrder = everyColumn.map(({ name }) => name).filter((name) => chosen.has(name));
  const [{ name }, { predictors: before, response, weights, frequencies, mediators }] = [edited(), variablesNow()];
  const others = toggled(before, ticked ? [name, ...names] : [name], false);
  const isFree = ![response, weights, frequencies, ...mediators].includes(name);
  const predictors = toggled(others, [name], isFree && chosen.size > 1 && others.length < before.length);
  edit({ items: inOrder, reversed: edited().reversed.filter((name) => chosen.has(name)) }, { predictors });
});

const reversed = new Checklist(one("#reversed"), (names, ticked) =>
  edit({ reversed: toggled(edited().reversed, names, ticked) }),
);

const fields = /** @type {const} */ (["name", "calculation", "scoring", "low", "high"]).map((key) => {
  const showValue = field(one(`[name=${key}]`, editor), (text) => {
    if (key !== "name") edit({ [key]: text });
    else if (text && !isTaken(text)) rename(edited().name, text);
    else if (text && text !== edited().name) tell(word("name_taken", { column: text }));
  });
  return () => showValue(edited()[key]);
});

/** @type {(name: string, place: number) => HTMLElement} */
function chip(name, place) {
  function open() {
    at = place;
    show();
  }
  function remove() {
    rename(name, "");
    one("#add-scale").focus();
  }
  return element("span", { className: "chip" }, button(name, open, "link"), remover(name, remove));
}

function show() {
  const names = variablesNow().named.map(({ name }) => name);
  at = Math.max(0, Math.min(at, names.length - 1));
  if (!same([word("remove"), ...names], listed)) list.replaceChildren(...names.map(chip));
  listed = [word("remove"), ...names];
  for (const [place, each] of all(".chip > :first-child", list).entries()) each.ariaPressed = String(place === at);
  editor.hidden = !names.length;
  if (editor.hidden) return;
  const now = edited();
  for (const each of all(".of-a-scale", editor)) each.hidden = !now.scoring;
  one(".of-a-calculation", editor).hidden = Boolean(now.scoring);
  one("#range").hidden = !now.reversed.length;
  const own = scored.find(({ name }) => name === now.name);
  one("#scored").textContent = own?.text ?? "";
  one("#alpha").textContent = own?.alpha ?? "";
  // The file's columns come first, so that they stay in place as scales are finished.
  const numbers = [...new Set([...columns, ...everyColumn])].filter(
    ({ name, kind }) => kind === "number" && name !== now.name,
  );
  items.show(numbers, now.items);
  reversed.show(
    numbers.filter(({ name }) => now.items.includes(name)),
    now.reversed,
  );
  for (const showField of fields) showField();
}

new Panel("scales", {
  uses: MODEL,
  needs: table,
  when: () => fold.open && variablesNow().named.length > 0,
  clear() {
    scored = [];
    show();
  },
  show(result) {
    scored = result.scales;
    showReport(one("#scales"), result.html);
    show();
  },
});

one("#add-scale").onclick = () => add("mean");
one("#add-calculation").onclick = () => add("");
fold.addEventListener("toggle", refresh);
watch(["variables"], show);
onColumns(show);
