// A row of settings for each variable: its form, what is expected of it, and what the report calls it.
// Under them are the products of two predictors.

import { fillMenu, isCategory, labelOf, made, named, onColumns } from "./columns.js";
import { all, element, enable, listed, one, oneFold, remover, word } from "./dom.js";
import { hasTerm, termsToggled, textOf, toggled, withPair, withVariables } from "./edits.js";
import { field } from "./fields.js";
import { offers, onOffers } from "./kinds.js";
import { tell } from "./messages.js";
import { choices, choose, same, variablesNow, watch } from "./store.js";

/** @import { Changes, ColumnList } from "./types.js" */

const MAX_ROWS = 200;

const [details, body] = [oneFold("#show-forms"), one("#forms tbody")];

/**
 * A column of the table. Its functions take the name of a variable, and a tick has the text "yes".
 * @typedef {object} Form
 * @property {(name: string) => HTMLInputElement | HTMLSelectElement} make
 * @property {Test} applies
 * @property {(name: string) => string} read
 * @property {(name: string, text: string) => Changes} write
 */

/** @typedef {(name: string) => boolean} Test */

/** @type {Test} */
const isPredictor = (name) => name !== variablesNow().response;
/** @type {Test} */
const isNumeric = (name) => !isPredictor(name) || !isCategory(variablesNow(), name);
/** @type {Test} */
const isSlope = (name) => isPredictor(name) && isNumeric(name);

/** @type {(applies: Test, isTicked: Test, write: (name: string, on: boolean) => Changes) => Form} */
const tick = (applies, isTicked, write) => ({
  make: () => element("input", { type: "checkbox" }),
  applies,
  read: (name) => (isTicked(name) ? "yes" : ""),
  write: (name, text) => write(name, Boolean(text)),
});

/** @type {(list: ColumnList, applies: Test) => Form} */
const listing = (list, applies) =>
  tick(
    applies,
    (name) => variablesNow()[list].includes(name),
    (name, on) => withVariables(choices, { [list]: toggled(variablesNow()[list], [name], on) }),
  );

/** @type {(key: "signs" | "symbols" | "missing") => Form} */
const typed = (key) => ({
  make: () => element("input"),
  applies: () => true,
  read: (name) => textOf(choices[key], name),
  write: (name, text) => ({ [key]: withPair(choices[key], name, text) }),
});

const signMenu = () => element("select", {}, new Option("", ""), new Option("+", "+"), new Option("−", "-"));

/** @type {(key: "lags" | "baselines", applies: Test, entries: (name: string) => string[]) => Form} */
const chosen = (key, applies, entries) => ({
  make: (name) => element("select", {}, ...["", ...entries(name)].map((each) => new Option(each, each))),
  applies,
  read: (name) => textOf(variablesNow()[key], name),
  write: (name, text) => withVariables(choices, { [key]: withPair(variablesNow()[key], name, text) }),
});

/** @type {(name: string) => string[]} */
const levelsOf = (name) => [...(offers.levels.find(([each]) => each === name)?.[1] ?? [])].sort(inOrder);
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

/** @type {Test} */
const isNumber = (name) => isNumeric(name) && named.get(name)?.kind === "number";

/** The columns of the table that these data have no use for. */
function needless() {
  const variables = variablesNow();
  const inTime = offers.in_time || variables.lags.length || variables.differences.length;
  const hasFactors = variables.predictors.some((name) => isCategory(variables, name));
  return [...(inTime ? [] : ["difference", "lag"]), ...(hasFactors ? [] : ["baseline"])];
}

/**
 * By the words that head them.
 * @type {Record<string, Form>}
 */
const SETTINGS = {
  log: listing("logs", isNumber),
  difference: listing("differences", isNumber),
  lag: chosen("lags", isNumber, () => ["1", "2", "3", "4", "5", "6", "12"]),
  square: listing("squares", isSlope),
  centre: listing("centred", isSlope),
  category: tick(
    (name) => isPredictor(name) && named.get(name)?.kind !== "text",
    (name) => !isNumeric(name),
    asCategory,
  ),
  baseline: chosen("baselines", (name) => !isNumeric(name), levelsOf),
  signs: { ...typed("signs"), make: signMenu, applies: isSlope },
  keep: tick(isPredictor, (name) => hasTerm(choices.keep, [name]), asKept),
  symbols: typed("symbols"),
  missing: { ...typed("missing"), applies: (name) => !made.includes(name) },
};

/** @type {(name: string, on: boolean) => Changes} */
function asKept(name, on) {
  const terms = variablesNow().squares.includes(name) ? [[name], [name, name]] : [[name]];
  return {
    keep: termsToggled(choices.keep, terms, on),
    off: on ? termsToggled(choices.off, terms, false) : choices.off,
  };
}

/** @type {(name: string, on: boolean) => Changes} */
function asCategory(name, on) {
  const { categories, numbers, logs, differences, lags, baselines, squares, centred } = variablesNow();
  const labelled = Boolean(named.get(name)?.categorical);
  const lists = {
    categories: toggled(categories, [name], on && !labelled),
    numbers: toggled(numbers, [name], !on && labelled),
    logs: toggled(logs, [name], false),
    differences: toggled(differences, [name], false),
    lags: withPair(lags, name, ""),
    baselines: withPair(baselines, name, ""),
    squares: toggled(squares, [name], false),
    centred: toggled(centred, [name], false),
  };
  return { ...withVariables(choices, lists), signs: withPair(choices.signs, name, "") };
}

/** @type {string[]} */
let shown = [];
/** @type {(() => void)[]} */
let updates = [];

const used = () => [variablesNow().response, ...variablesNow().predictors].filter((name) => named.has(name));

function show() {
  if (!details.open || !choices.variables) return;
  showProducts();
  const names = used();
  const rows = [
    word("log"),
    ...needless(),
    ...names.slice(0, MAX_ROWS + 1).flatMap((name) => [labelOf(name), ...levelsOf(name)]),
  ];
  // If the rows are the same, the controls stay, and so does the keyboard's place among them.
  if (!same(rows, shown)) {
    [shown, updates] = [rows, []];
    for (const head of all("#forms thead th")) head.hidden = needless().includes(head.dataset.word ?? "");
    one("#lags-hint").hidden = needless().includes("lag");
    const settings = Object.entries(SETTINGS).filter(([key]) => !needless().includes(key));
    body.replaceChildren(...names.slice(0, MAX_ROWS).map((name) => row(name, settings)));
    one("#forms-note").textContent =
      names.length > MAX_ROWS ? word("first_rows", { shown: MAX_ROWS, total: names.length }) : "";
  }
  for (const update of updates) update();
}

/** @type {(name: string, settings: [string, Form][]) => HTMLElement} */
function row(name, settings) {
  const [label, values] = [labelOf(name), named.get(name)?.values ?? ""];
  const cells = settings.map(([key, { make, applies, read, write }]) => {
    const control = Object.assign(make(name), { name: key, ariaLabel: `${word(key)}: ${label}` });
    const showValue = field(control, (value) => choose(write(name, value)));
    updates.push(() => {
      control.disabled = !applies(name);
      showValue(control.disabled && key !== "category" ? "" : read(name));
    });
    return element("td", {}, control);
  });
  const head = element("th", { scope: "row" }, label, values && element("small", { className: "hint" }, values));
  return element("tr", {}, head, ...cells);
}

one("#log-all").onclick = () => {
  const own = used().filter((name) => made.includes(name));
  const numeric = used().filter((name) => isNumber(name) && !own.includes(name));
  const [possible, others] = [true, false].map((wanted) =>
    numeric.filter((name) => named.get(name)?.positive === wanted),
  );
  choose(withVariables(choices, { logs: toggled(variablesNow().logs, possible, true) }));
  if (others.length) tell(word("not_positive", { columns: listed(others.map(labelOf)) }));
  if (own.length) tell(word("named_not_logged", { columns: listed(own) }));
};
one("#log-none").onclick = () => {
  const { logs, numbers } = variablesNow();
  const labelled = logs.filter((name) => named.get(name)?.categorical && isPredictor(name));
  choose(withVariables(choices, { logs: [], numbers: toggled(numbers, labelled, true) }));
};

details.addEventListener("toggle", show);
watch(["variables", "signs", "keep", "symbols", "missing"], show);
onColumns(show);
onOffers(show);

const menus = [...one("#products").querySelectorAll("select")];

/** @type {() => [string, string]} */
const pair = () => [menus[0].value, menus[1].value];

const isNew = () => pair().every(Boolean) && pair()[0] !== pair()[1] && !hasTerm(variablesNow().products, pair());

/** @type {(term: [string, string], on: boolean) => void} */
const change = (term, on) =>
  choose(withVariables(choices, { products: termsToggled(variablesNow().products, [term], on) }));

/** @type {(term: [string, string]) => HTMLElement} */
function chip(term) {
  const name = term.map(labelOf).join(" × ");
  const remove = remover(name, () => {
    change(term, false);
    menus[0].focus();
  });
  return element("span", { className: "chip" }, name, remove);
}

function showProducts() {
  const { predictors, products } = variablesNow();
  for (const menu of menus) {
    fillMenu(
      menu,
      [[word("choose"), ""]],
      predictors.flatMap((name) => named.get(name) ?? []),
    );
    if (menu.selectedIndex < 0) menu.value = "";
  }
  one("#product-list").replaceChildren(...products.map(chip));
  enable(one("#add-product"), isNew());
}

for (const menu of menus) menu.onchange = () => enable(one("#add-product"), isNew());
one("#add-product").onclick = () => isNew() && change(pair(), true);
