// Changes to the choices, as functions from the old value to what is new in it.

import { NO_VARIABLES } from "./choices.js";
import { latest, same } from "./store.js";

/** @import { Choices, Variables } from "./choices.js" */
/** @import { Changes, Term, TextByColumn, Texts } from "./types.js" */

const FORMS = /** @type {const} */ (["logs", "differences", "squares", "centred", "categories", "numbers"]);
const LISTS = /** @type {const} */ (["predictors", ...FORMS, "absorbed", "focus", "mediators"]);
const SINGLES = /** @type {const} */ (["response", "weights", "frequencies", "time", "group", "cluster", "by"]);

/** @type {(term: Term) => string} */
export const termKey = (term) => JSON.stringify([...term].sort());

/** @type {(terms: Term[], term: Term) => boolean} */
export const hasTerm = (terms, term) => terms.some((each) => termKey(each) === termKey(term));

/** @type {(list: string[], items: string[], on: boolean) => string[]} */
export function toggled(list, items, on) {
  const changed = new Set(items);
  return [...list.filter((each) => !changed.has(each)), ...(on ? changed : [])];
}

/** @type {<Each extends Term>(list: Each[], terms: Each[], on: boolean) => Each[]} */
export const termsToggled = (list, terms, on) => [
  ...list.filter((each) => !hasTerm(terms, each)),
  ...(on ? terms : []),
];

/**
 * `record` with `key` set, or without it if the text is empty.
 * @type {(record: Texts, key: string, text: string) => Texts}
 */
export const withText = (record, key, text) =>
  Object.fromEntries(Object.entries({ ...record, [key]: text }).filter(([, each]) => each));

/**
 * The reading options that make another table of a file, each with those that still hold for that table.
 * @type {Record<string, string[]>}
 */
export const TABLE_MAKERS = {
  sheet: [],
  transpose: ["sheet", "encoding", "separator", "decimal", "date_order", "hidden", "missing"],
};

/**
 * Reading options with one changed. What was said of one table's lines and rows does not hold for another's.
 * @type {(options: Texts, name: string, text: string) => Texts}
 */
export function withReading(options, name, text) {
  const lasting = (text !== (options[name] ?? "") && TABLE_MAKERS[name]) || Object.keys(options);
  return withText(Object.fromEntries(Object.entries(options).filter(([each]) => lasting.includes(each))), name, text);
}

/**
 * How this tab last read the table that the `makers` among the `options` make of the file.
 * @type {(file: Choices["data"], options: Texts, makers?: string[]) => Texts | undefined}
 */
export const lastReading = (file, options, makers = Object.keys(TABLE_MAKERS)) =>
  latest(
    (then) =>
      then.data?.fingerprint === file?.fingerprint && makers.every((name) => then.options[name] === options[name]),
  )?.options;

/** @type {(pairs: TextByColumn, column: string) => string} */
export const textOf = (pairs, column) => pairs.find(([name]) => name === column)?.[1] ?? "";

/** @type {(pairs: TextByColumn, column: string, text: string) => TextByColumn} */
export function withPair(pairs, column, text) {
  const others = pairs.filter(([name]) => name !== column);
  return text ? [...others, [column, text]] : others;
}

/** @type {(choices: Choices, method: string, name: string) => string} */
export const tuningOf = ({ tuning }, method, name) => tuning[method]?.[name] ?? "";

/** @type {(choices: Choices, method: string, name: string, text: string) => Changes} */
export function withTuning({ tuning }, method, name, text) {
  const own = withText(tuning[method] ?? {}, name, text);
  const entries = Object.entries({ ...tuning, [method]: own });
  return { tuning: Object.fromEntries(entries.filter(([, texts]) => Object.keys(texts).length)) };
}

/**
 * New variables. What was said of a term goes with the term, so that none comes back switched off.
 * @type {(choices: Choices, changes: Partial<Variables>) => Changes & { variables: Variables }}
 */
export function withVariables(choices, changes) {
  const variables = { ...(choices.variables ?? NO_VARIABLES), ...changes };
  const [predictors, squares] = [new Set(variables.predictors), new Set(variables.squares)];
  const products = variables.products.filter((pair) => pair.every((name) => predictors.has(name)));
  if (!same(products, variables.products)) variables.products = products;
  /** @type {(term: Term) => boolean} */
  const exists = (term) =>
    (predictors.has(term[0]) || (term[0] === variables.response && textOf(variables.lags, term[0]) !== "")) &&
    (term.length === 1 || (term[0] === term[1] ? squares.has(term[0]) : hasTerm(products, term)));
  return { variables, off: choices.off.filter(exists), keep: choices.keep.filter(exists) };
}

/**
 * Every mention of a column under its new name in the Map `names`. A column whose new name is "" goes.
 * @type {(choices: Choices, names: Map<string, string>) => Changes}
 */
export function renamed(choices, names) {
  /** @type {(name: string) => string} */
  const now = (name) => names.get(name) ?? name;
  /** @type {(old: Term[]) => Term[]} */
  const terms = (old) => old.map((term) => term.map(now)).filter((term) => term.every(Boolean));
  /** @type {(old: TextByColumn) => TextByColumn} */
  const pairs = (old) => old.flatMap(([name, text]) => (now(name) ? [[now(name), text]] : []));
  /** @type {(old: string[]) => string[]} */
  const list = (old) => [...new Set(old.map(now).filter(Boolean))];
  const variables = { ...(choices.variables ?? NO_VARIABLES) };
  for (const key of LISTS) variables[key] = list(variables[key]);
  for (const key of /** @type {const} */ (["lags", "baselines"])) variables[key] = pairs(variables[key]);
  variables.blocks = variables.blocks.map(terms);
  variables.named = variables.named.map((each) => ({
    ...each,
    items: list(each.items),
    reversed: list(each.reversed),
  }));
  for (const key of SINGLES) variables[key] = now(variables[key]);
  variables.products = terms(variables.products).map(([first, second]) => [first, second]);
  return {
    variables,
    off: terms(choices.off),
    keep: terms(choices.keep),
    missing: pairs(choices.missing),
    signs: pairs(choices.signs),
    symbols: pairs(choices.symbols),
    scenarios: choices.scenarios.map((row, at) => (at ? row : row.map((name) => now(name) || name))),
  };
}
