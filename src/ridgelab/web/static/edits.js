// Changes to the choices, as functions from the old value to what is new in it.

import { same } from "./store.js";

const LISTS = ["predictors", "logs", "squares", "centred", "categories", "numbers"];
const SINGLES = ["response", "weights", "frequencies", "time", "group"];
const BY_COLUMN = ["missing", "signs", "symbols"];

export const termKey = (term) => JSON.stringify([...term].sort());
export const hasTerm = (terms, term) => terms.some((each) => termKey(each) === termKey(term));

export function toggled(list, items, on) {
  const changed = new Set(items);
  return [...list.filter((each) => !changed.has(each)), ...(on ? changed : [])];
}

export const termsToggled = (list, terms, on) => [...list.filter((each) => !hasTerm(terms, each)), ...(on ? terms : [])];

/** `record` with `key` set, or without it if the text is empty. */
export const withText = (record, key, text) =>
  Object.fromEntries(Object.entries({ ...record, [key]: text }).filter(([, each]) => each));

export const textOf = (pairs, column) => pairs.find(([name]) => name === column)?.[1] ?? "";
export const withPair = (pairs, column, text) => [...pairs.filter(([name]) => name !== column), ...(text ? [[column, text]] : [])];

export const tuningOf = ({ tuning }, method, name) => tuning[method]?.[name] ?? "";

export function withTuning({ tuning }, method, name, text) {
  const own = withText(tuning[method] ?? {}, name, text);
  return { tuning: withText(tuning, method, Object.keys(own).length ? own : "") };
}

/** New variables. What was said of a term goes with the term, so that none comes back switched off. */
export function withVariables(choices, changes) {
  const variables = { ...choices.variables, ...changes };
  const [predictors, squares] = [new Set(variables.predictors), new Set(variables.squares)];
  const products = variables.products.filter((pair) => pair.every((name) => predictors.has(name)));
  if (!same(products, variables.products)) variables.products = products;
  const exists = (term) =>
    predictors.has(term[0]) && (term.length === 1 || (term[0] === term[1] ? squares.has(term[0]) : hasTerm(products, term)));
  return { variables, off: choices.off.filter(exists), keep: choices.keep.filter(exists) };
}

/** Every mention of a column under its new name in the Map `names`. A column whose new name is "" goes. */
export function renamed(choices, names) {
  const now = (name) => names.get(name) ?? name;
  const list = (columns) => [...new Set(columns.map(now).filter(Boolean))];
  const terms = (old) => old.map((term) => term.map(now)).filter((term) => term.every(Boolean));
  const pairs = (old) => old.map(([name, text]) => [now(name), text]).filter(([name]) => name);
  const each = (keys, from, change) => Object.fromEntries(keys.map((key) => [key, change(from[key])]));
  const { variables, scenarios } = choices;
  return {
    variables: { ...variables, ...each(LISTS, variables, list), ...each(SINGLES, variables, now), products: terms(variables.products) },
    ...each(["off", "keep"], choices, terms),
    ...each(BY_COLUMN, choices, pairs),
    scenarios: scenarios.map((row, at) => (at ? row : row.map((name) => now(name) || name))),
  };
}
