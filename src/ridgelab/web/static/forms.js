// A row of settings for each variable: its form, what is expected of it, and what the report calls it.

import { isCategory, labelOf, named, onColumns } from "./columns.js";
import { element, one } from "./dom.js";
import { hasTerm, termsToggled, textOf, toggled, withPair, withVariables } from "./edits.js";
import { field } from "./fields.js";
import { tell } from "./notice.js";
import { choices, choose, same, watch } from "./store.js";
import { listed, word } from "./words.js";

const MAX_ROWS = 200;

const [details, body] = [one("#show-forms"), one("#forms tbody")];

const isPredictor = (name) => name !== choices.variables.response;
const isNumeric = (name) => !isPredictor(name) || !isCategory(choices.variables, name);
const isSlope = (name) => isPredictor(name) && isNumeric(name);

const listing = (list, applies) => ({
  applies,
  read: (name) => choices.variables[list].includes(name),
  write: (name, on) => withVariables(choices, { [list]: toggled(choices.variables[list], [name], on) }),
});

const text = (key, applies = () => true) => ({
  applies,
  read: (name) => textOf(choices[key], name),
  write: (name, value) => ({ [key]: withPair(choices[key], name, value) }),
});

const tick = () => element("input", { type: "checkbox" });
const signMenu = () => element("select", {}, new Option("", ""), new Option("+", "+"), new Option("−", "-"));

/** By the words that head them. */
const SETTINGS = {
  log: { make: tick, ...listing("logs", (name) => isNumeric(name) && named.get(name).kind === "number") },
  square: { make: tick, ...listing("squares", isSlope) },
  centre: { make: tick, ...listing("centred", isSlope) },
  category: {
    make: tick,
    applies: (name) => isPredictor(name) && named.get(name).kind !== "text",
    read: (name) => !isNumeric(name),
    write: asCategory,
  },
  signs: { make: signMenu, ...text("signs", isSlope) },
  keep: {
    make: tick,
    applies: isPredictor,
    read: (name) => hasTerm(choices.keep, [name]),
    write(name, on) {
      const terms = choices.variables.squares.includes(name) ? [[name], [name, name]] : [[name]];
      return { keep: termsToggled(choices.keep, terms, on), off: on ? termsToggled(choices.off, terms, false) : choices.off };
    },
  },
  symbols: { make: () => element("input"), ...text("symbols") },
  missing: { make: () => element("input"), ...text("missing") },
};

function asCategory(name, on) {
  const { variables, signs } = choices;
  const set = (list, value) => [list, toggled(variables[list], [name], value)];
  const labelled = named.get(name).categorical;
  const lists = [set("categories", on && !labelled), set("numbers", !on && labelled)];
  lists.push(...["logs", "squares", "centred"].map((list) => set(list, false)));
  return { ...withVariables(choices, Object.fromEntries(lists)), signs: withPair(signs, name, "") };
}

let shown = null;
let updates = [];

const used = () => [choices.variables.response, ...choices.variables.predictors].filter((name) => named.has(name));

function show() {
  if (!details.open || !choices.variables) return;
  const names = used();
  const rows = [word("log"), ...names.slice(0, MAX_ROWS + 1).map((name) => named.get(name).label)];
  if (!same(rows, shown)) { // Otherwise the controls stay, and so does the keyboard's place among them.
    [shown, updates] = [rows, []];
    body.replaceChildren(...names.slice(0, MAX_ROWS).map(row));
    one("#forms-note").textContent = names.length > MAX_ROWS ? word("first_rows", { shown: MAX_ROWS, total: names.length }) : "";
  }
  for (const update of updates) update();
}

function row(name) {
  const { label, values } = named.get(name);
  const cells = Object.entries(SETTINGS).map(([key, { make, applies, read, write }]) => {
    const control = Object.assign(make(), { name: key, ariaLabel: `${word(key)}: ${label}` });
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
  const numeric = used().filter((name) => SETTINGS.log.applies(name));
  const [possible, others] = [true, false].map((wanted) => numeric.filter((name) => named.get(name).positive === wanted));
  choose(withVariables(choices, { logs: toggled(choices.variables.logs, possible, true) }));
  if (others.length) tell(word("not_positive", { columns: listed(others.map(labelOf)) }));
};
one("#log-none").onclick = () => {
  const { logs, numbers } = choices.variables;
  const labelled = logs.filter((name) => named.get(name)?.categorical && isPredictor(name));
  choose(withVariables(choices, { logs: [], numbers: toggled(numbers, labelled, true) }));
};

details.addEventListener("toggle", show);
watch(["variables", "signs", "keep", "symbols", "missing"], show);
onColumns(show);
