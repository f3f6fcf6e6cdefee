// The part that each column plays, and which rows are used.

import { Checklist } from "./checklist.js";
import { columns, fileFrequencies, fillMenu, labelOf, named, onColumns } from "./columns.js";
import { one } from "./dom.js";
import { toggled, withVariables } from "./edits.js";
import { bind } from "./fields.js";
import { tell } from "./notice.js";
import { choices, choose, watch } from "./store.js";
import { listed, word } from "./words.js";

/** A column with one of these parts is no predictor. */
const EXCLUSIVE = ["response", "weights", "frequencies"];

const predictors = new Checklist(one("#predictors"), (names, ticked) => {
  const chosen = new Set(toggled(choices.variables.predictors, names, ticked));
  const inOrder = columns.map(({ name }) => name).filter((name) => chosen.has(name));
  change(choices, { predictors: [...inOrder, ...[...chosen].filter((name) => !named.has(name))] });
});

function change(before, changes, gesture, ...said) {
  const after = withVariables(before, changes);
  choose(after, gesture);
  const lost = before.variables.products.filter((pair) => !after.variables.products.includes(pair));
  if (lost.length) said.push(word("products_gone", { terms: listed(lost.map((pair) => pair.map(labelOf).join(" × "))) }));
  if (said.length) tell(said.join(" "));
}

for (const part of EXCLUSIVE) {
  const menu = one(`#${part}`);
  // Keys pass through the entries of a closed menu. Those that are only passed must keep their ticks.
  let passing = null;
  menu.onkeydown = () => (passing ??= { before: choices });
  menu.onblur = menu.onpointerdown = () => (passing = null);
  bind(menu, ({ variables }) => variables?.[part], (name) => {
    if (passing && passing.after !== choices.variables) passing = { before: choices };
    const before = passing?.before ?? choices;
    const others = toggled(before.variables.predictors, [name], false);
    const wasTicked = part !== "response" && others.length < before.variables.predictors.length;
    const said = wasTicked ? [word("no_longer_predictor", { column: labelOf(name) })] : [];
    change(before, { [part]: name, predictors: others }, passing, ...said);
    if (passing) passing.after = choices.variables;
  });
}

for (const part of ["time", "group", "where"]) {
  bind(one(`#${part}`), ({ variables }) => variables?.[part], (value) => change(choices, { [part]: value }));
}

onColumns(() => {
  const numbers = columns.filter(({ kind }) => kind === "number");
  const unused = [word("unused"), ""];
  const automatic = [word("automatic"), ""];
  fillMenu(one("#response"), [[word("choose"), ""]], numbers);
  fillMenu(one("#weights"), [unused], numbers);
  const byFile = [[word("as_in_file", { column: fileFrequencies }), ""], [word("unused"), "none"]];
  fillMenu(one("#frequencies"), fileFrequencies ? byFile : [unused], numbers);
  fillMenu(one("#time"), [automatic, [word("no_time"), "none"], [word("row_order"), "rows"]], columns);
  fillMenu(one("#group"), [automatic, [word("unused"), "none"]], columns);
  show();
});

function show() {
  const { variables } = choices;
  one("#variables").inert = !variables; // A new file is being read, and the old one's columns are still in sight.
  if (!variables) return;
  one("#choose-response").hidden = Boolean(variables.response);
  const taken = EXCLUSIVE.map((part) => variables[part]);
  predictors.show(columns.filter(({ name }) => !taken.includes(name)), variables.predictors);
}

watch(["variables"], show);
watch(["data"], () => predictors.clearSearch());
