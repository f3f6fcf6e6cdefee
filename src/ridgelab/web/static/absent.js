// The study names columns that the table lacks. Nothing is fitted until the user says what is to become of them.

import { columns, fillMenu, named } from "./columns.js";
import { element, one } from "./dom.js";
import { renamed } from "./edits.js";
import { choices, choose } from "./store.js";
import { word } from "./words.js";

const MAX_LISTED = 20;

let absent = [];

export function showAbsent(error) {
  absent = error?.code === "columns_absent" ? error.columns : [];
  one("#absent").hidden = !absent.length;
  one("#absent .pairs").replaceChildren(...absent.slice(0, MAX_LISTED).map(replacement));
}

function replacement(name) {
  const { response, predictors, weights, frequencies } = choices.variables;
  const used = new Set([response, weights, frequencies, ...predictors]);
  const menu = element("select", { onchange: () => choose(renamed(choices, new Map([[name, menu.value]]))) });
  fillMenu(menu, [[word("choose"), ""]], columns.filter((column) => !used.has(column.name)));
  return element("label", {}, element("span", {}, word("instead_of", { column: name })), menu);
}

one("#without-absent").onclick = () => choose(renamed(choices, new Map(absent.map((name) => [name, ""]))));
one("#afresh").onclick = () =>
  choose({ variables: null, off: [], keep: [], missing: choices.missing.filter(([name]) => named.has(name)) });
