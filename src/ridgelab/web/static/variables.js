// The part that each column plays, and which rows are used.

import { Checklist, everyColumn, fileFrequencies, fillMenu, labelOf, named, onColumns } from "./columns.js";
import { element, listed, one, oneMenu, word } from "./dom.js";
import { renamed, toggled, withVariables } from "./edits.js";
import { bind } from "./fields.js";
import { tell } from "./messages.js";
import { choices, choose, variablesNow, watch } from "./store.js";

/** @import { Choices, Variables } from "./choices.js" */
/** @import { Cause, Entry } from "./types.js" */

/** A column with one of these parts is no predictor. */
const EXCLUSIVE = /** @type {const} */ (["response", "weights", "frequencies"]);

const predictors = new Checklist(one("#predictors"), (names, ticked) => {
  const chosen = new Set(toggled(variablesNow().predictors, names, ticked));
  const inOrder = everyColumn.map(({ name }) => name).filter((name) => chosen.has(name));
  change(choices, { predictors: [...inOrder, ...[...chosen].filter((name) => !named.has(name))] });
});

/** @type {(before: Choices, changes: Partial<Variables>, gesture?: object | null, ...said: string[]) => void} */
function change(before, changes, gesture, ...said) {
  const after = withVariables(before, changes);
  choose(after, gesture);
  const lost = (before.variables?.products ?? []).filter((pair) => !after.variables.products.includes(pair));
  if (lost.length)
    said.push(word("products_gone", { terms: listed(lost.map((pair) => pair.map(labelOf).join(" × "))) }));
  if (said.length) tell(said.join(" "));
}

for (const part of EXCLUSIVE) {
  const menu = one(`#${part}`);
  // Keys pass through the entries of a closed menu. Those that are only passed must keep their ticks.
  /** @type {{ before: Choices, after?: Variables | null } | null} */
  let passing = null;
  menu.onkeydown = () => (passing ??= { before: choices });
  menu.onblur = menu.onpointerdown = () => (passing = null);
  bind(
    menu,
    ({ variables }) => variables?.[part],
    (name) => {
      if (passing && passing.after !== choices.variables) passing = { before: choices };
      const before = passing?.before ?? choices;
      const ticked = before.variables?.predictors ?? [];
      const others = toggled(ticked, [name], false);
      const wasTicked = part !== "response" && others.length < ticked.length;
      const said = wasTicked ? [word("no_longer_predictor", { column: labelOf(name) })] : [];
      const freed = EXCLUSIVE.filter((each) => each !== part && named.has(name) && before.variables?.[each] === name);
      if (freed.length) said.push(word("one_part", { column: labelOf(name), fields: word(freed[0]) }));
      const parts = Object.fromEntries([...freed.map((each) => [each, ""]), [part, name]]);
      const reset = part === "response" ? ofResponse(before, name) : {};
      change(before, { ...parts, ...reset, predictors: others }, passing, ...said);
      if (passing) passing.after = choices.variables;
    },
  );
}

/**
 * What was chosen for one response does not pass to the next, nor does a lag change its meaning.
 * @type {(before: Choices, name: string) => Partial<Variables>}
 */
function ofResponse({ variables }, name) {
  const lags = (variables?.lags ?? []).filter(([each]) => each !== name && each !== variables?.response);
  return { family: "", event: "", lags };
}

const absorbed = new Checklist(one("#absorbed"), (names, ticked) =>
  change(choices, { absorbed: toggled(variablesNow().absorbed, names, ticked) }),
);

const SINGLES = /** @type {const} */ ([
  "time",
  "group",
  "where",
  "family",
  "event",
  "absorb",
  "cluster",
  "by",
  "errors",
]);

for (const part of SINGLES) {
  bind(
    one(`#${part}`),
    ({ variables }) => variables?.[part],
    (value) => change(choices, part === "family" ? { family: value, event: "" } : { [part]: value }),
  );
}

onColumns(() => {
  const numbers = everyColumn.filter(({ kind }) => kind === "number");
  /** @type {Entry} */
  const unused = [word("unused"), ""];
  /** @type {Entry} */
  const automatic = [word("automatic"), ""];
  fillMenu(
    oneMenu("#response"),
    [[word("choose"), ""]],
    everyColumn.filter((column) => column.kind === "number" || column.two_words),
  );
  fillMenu(oneMenu("#weights"), [unused], numbers);
  fillMenu(
    oneMenu("#frequencies"),
    fileFrequencies
      ? [
          [word("as_in_file", { column: fileFrequencies }), ""],
          [word("unused"), "none"],
        ]
      : [unused],
    numbers,
  );
  fillMenu(oneMenu("#time"), [automatic, [word("no_time"), "none"], [word("row_order"), "rows"]], everyColumn);
  fillMenu(oneMenu("#group"), [automatic, [word("unused"), "none"]], everyColumn);
  fillMenu(oneMenu("#cluster"), [automatic], everyColumn);
  fillMenu(oneMenu("#by"), [unused], everyColumn);
  show();
});

function show() {
  const { variables } = choices;
  one("#variables").inert = !variables; // A new file is being read, and the old one's columns are still in sight.
  if (!variables) return;
  one("#choose-response").hidden = Boolean(variables.response);
  const taken = EXCLUSIVE.map((part) => variables[part]);
  predictors.show(
    everyColumn.filter(({ name }) => !taken.includes(name)),
    variables.predictors,
  );
  one("#absorbed").hidden = variables.absorb !== "*";
  if (variables.absorb === "*") absorbed.show(everyColumn, variables.absorbed);
}

watch(["variables"], show);
watch(["data"], () => predictors.clearSearch());

const MAX_ABSENT = 20;

/** @type {string[]} */
let absent = [];

/**
 * The study names columns that the table lacks. Nothing is fitted until the user says what is to become of them.
 * @type {(error: Cause | null) => void}
 */
export function showAbsent(error) {
  absent = (error?.code === "columns_absent" && error.columns) || [];
  one("#absent").hidden = !absent.length;
  one("#absent .pairs").replaceChildren(...absent.slice(0, MAX_ABSENT).map(replacement));
}

/** @type {(name: string) => HTMLElement} */
function replacement(name) {
  const { response, predictors, weights, frequencies } = variablesNow();
  const used = new Set([response, weights, frequencies, ...predictors]);
  const menu = element("select");
  menu.onchange = () => choose(renamed(choices, new Map([[name, menu.value]])));
  fillMenu(
    menu,
    [[word("choose"), ""]],
    everyColumn.filter((column) => !used.has(column.name)),
  );
  return element("label", {}, element("span", {}, word("instead_of", { column: name })), menu);
}

one("#without-absent").onclick = () => choose(renamed(choices, new Map(absent.map((name) => [name, ""]))));
one("#afresh").onclick = () =>
  choose({ variables: null, off: [], keep: [], missing: choices.missing.filter(([name]) => named.has(name)) });
