// The rows that may be totals, each under the row above it, to be settled with a click.

import { all, element, one } from "./dom.js";
import { withText } from "./edits.js";
import { choices, choose } from "./store.js";
import { word } from "./words.js";

const host = one("#doubts");

let keeping = "keep";

export function showDoubts(table) {
  host.hidden = !table;
  if (!table) return;
  keeping = table.keep;
  const titles = [word("leave_line_out"), ...table.names].map((name) => element("th", { scope: "col" }, name));
  one("thead", host).replaceChildren(element("tr", {}, ...titles));
  one("tbody", host).replaceChildren(...table.rows.map(row));
}

function row({ line, cells }) {
  const box = element("input", { type: "checkbox", value: line, checked: true });
  const tick = line === null ? "" : element("label", { className: "tick" }, box, word("line", { line }));
  return element("tr", { className: line === null ? "hint" : "" }, ...[tick, ...cells].map((cell) => element("td", {}, cell)));
}

function settle(lines) {
  const { options } = choices;
  if (lines.length === all("input", host).length) return choose({ options: { ...options, totals: "drop" } });
  const named = [options.leave_out, ...lines].filter(Boolean).join(",");
  choose({ options: withText({ ...options, totals: keeping }, "leave_out", named) });
}

one("#leave-ticked").onclick = () => settle(all("input:checked", host).map(({ value }) => value));
one("#keep-doubtful").onclick = () => settle([]);
