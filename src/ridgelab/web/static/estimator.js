// The estimator, and a control for each option that it declares.

import { element, one, oneMenu, word } from "./dom.js";
import { tuningOf, withTuning } from "./edits.js";
import { bind, field } from "./fields.js";
import { choices, choose, watch } from "./store.js";

/** @import { Method, MethodOption } from "./types.js" */

const menu = oneMenu("#method");

/** @type {Method[]} */
let methods = [];
/** @type {(() => void)[]} */
let shows = [];

const chosenMethod = () => choices.method || "ridge";

export const isRidge = () => chosenMethod() === "ridge";

/** @type {(offered: Method[]) => void} */
export function offerMethods(offered) {
  methods = offered;
  menu.replaceChildren(
    new Option(word("ridge_if_needed"), ""),
    ...methods.map(({ name, label }) => new Option(label, name)),
  );
}

function showControls() {
  const method = chosenMethod();
  const { summary = "", options = [] } = methods.find(({ name }) => name === method) ?? {};
  shows = [];
  // Ridge's own are needed by few, and stay folded.
  for (const host of ["#tuning", "#ridge-tuning"]) one(host).replaceChildren();
  one(isRidge() ? "#ridge-tuning" : "#tuning").append(...options.map((option) => control(method, option)));
  one("#method-summary").textContent = isRidge() ? "" : summary;
  one("#ridge").classList.toggle("other-method", !isRidge());
  showValues();
}

/** @type {(method: string, option: MethodOption) => HTMLElement} */
function control(method, { name, label, help, form, default: placeholder, entries, hidden_by: hiddenBy }) {
  const input = entries.length
    ? element("select", {}, ...entries.map((entry) => new Option(...entry)))
    : element("input", form === "switch" ? { type: "checkbox" } : { placeholder });
  input.dataset.option = name;
  const show = field(input, (text) => choose(withTuning(choices, method, name, text)));
  const made = element("label", {}, element("span", {}, label), input, element("small", { className: "hint" }, help));
  shows.push(() => {
    show(tuningOf(choices, method, name));
    made.hidden = hiddenBy.includes(tuningOf(choices, method, "criterion"));
  });
  return made;
}

function showValues() {
  for (const show of shows) show();
}

bind(
  menu,
  ({ method }) => method,
  (method) => choose({ method }),
);
watch(["method", "lang"], showControls);
watch(["tuning"], showValues);
