// What is asked of the model: its core variables, mediators, blocks and checks of robustness.

import { Checklist, everyColumn, onColumns } from "./columns.js";
import { element, one, oneFold, word } from "./dom.js";
import { hasTerm, termsToggled, toggled, withVariables } from "./edits.js";
import { field } from "./fields.js";
import { offers, onOffers } from "./kinds.js";
import { choices, choose, same, variablesNow, watch } from "./store.js";

/** @import { Variables } from "./choices.js" */
/** @import { Switch, Term } from "./types.js" */

const FEWEST_BLOCKS = 5;

const fold = oneFold("#show-questions");

/** @type {(changes: Partial<Variables>) => void} */
const ask = (changes) => choose(withVariables(choices, changes));

const [focus, mediators] = /** @type {const} */ (["focus", "mediators"]).map(
  (part) => new Checklist(one(`#${part}`), (names, on) => ask({ [part]: toggled(variablesNow()[part], names, on) })),
);

/** @type {Switch[]} */
let terms = [];
/** @type {unknown} */
let listed = null;
/** @type {(() => void)[]} */
let showMenus = [];

/** @type {(switches: Switch[]) => void} */
export function showBlocks(switches) {
  terms = switches;
  show();
}

/** @type {(term: Term, number: string) => void} */
function enter(term, number) {
  const { blocks } = variablesNow();
  const length = Math.max(blocks.length, Number(number));
  ask({ blocks: Array.from({ length }, (_, at) => termsToggled(blocks[at] ?? [], [term], String(at + 1) === number)) });
}

/** @type {(term: Switch, length: number) => HTMLElement} */
function blockMenu({ term, label }, length) {
  const numbers = Array.from({ length }, (_, at) => new Option(word("block", { count: at + 1 }), String(at + 1)));
  const menu = element("select", {}, new Option(word("last_block"), ""), ...numbers);
  const showValue = field(menu, (number) => enter(term, number));
  showMenus.push(() => showValue(String(variablesNow().blocks.findIndex((each) => hasTerm(each, term)) + 1 || "")));
  return element("label", { className: "inline" }, element("span", {}, label), menu);
}

/** @type {((text: string) => void)[]} */
const checks = [];

/** There is always an empty field for one more. */
function showChecks() {
  const { also } = variablesNow();
  while (checks.length <= also.length) {
    const [at, input] = [checks.length, element("input")];
    one("#also").append(input);
    /** @type {(text: string) => string[]} */
    const withCheck = (text) => [...variablesNow().also.slice(0, at), text, ...variablesNow().also.slice(at + 1)];
    checks.push(field(input, (text) => ask({ also: withCheck(text).filter(Boolean) })));
  }
  for (const [at, input] of one("#also").querySelectorAll("input").entries()) {
    Object.assign(input, { hidden: at > also.length, placeholder: word("also_example"), ariaLabel: word("also") });
    checks[at](also[at] ?? "");
  }
}

function show() {
  const variables = variablesNow();
  fold.hidden = !variables.response;
  if (!fold.open) return;
  const predictors = new Set(variables.predictors);
  focus.show(
    everyColumn.filter(({ name }) => predictors.has(name)),
    variables.focus,
  );
  const chosen = variables.mediators;
  one("#mediators").hidden = offers.yes_no && !chosen.length;
  mediators.show(
    everyColumn.filter(({ name, kind }) => (kind === "number" && name !== variables.response) || chosen.includes(name)),
    chosen,
  );
  const length = Math.max(FEWEST_BLOCKS, variables.blocks.length);
  const rows = [word("block"), length, terms];
  if (!same(rows, listed)) {
    [listed, showMenus] = [rows, []];
    one("#blocks").replaceChildren(...terms.map((term) => blockMenu(term, length)));
  }
  for (const showMenu of showMenus) showMenu();
  showChecks();
}

fold.addEventListener("toggle", show);
watch(["variables"], show);
onColumns(show);
onOffers(show);
