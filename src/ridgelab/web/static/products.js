// Products of two predictors.

import { fillMenu, labelOf, named, onColumns } from "./columns.js";
import { all, button, element, enable, one } from "./dom.js";
import { hasTerm, termsToggled, withVariables } from "./edits.js";
import { choices, choose, watch } from "./store.js";
import { word } from "./words.js";

const [details, menus] = [one("#show-forms"), all("#products select")];

const pair = () => menus.map(({ value }) => value);
const isNew = () => pair().every(Boolean) && pair()[0] !== pair()[1] && !hasTerm(choices.variables.products, pair());
const change = (term, on) => choose(withVariables(choices, { products: termsToggled(choices.variables.products, [term], on) }));

function chip(term) {
  const name = term.map(labelOf).join(" × ");
  const remove = Object.assign(button("×", () => change(term, false), "link"), { ariaLabel: word("remove", { term: name }) });
  return element("span", { className: "chip" }, name, remove);
}

function show() {
  if (!details.open || !choices.variables) return;
  const { predictors, products } = choices.variables;
  for (const menu of menus) {
    fillMenu(menu, [[word("choose"), ""]], predictors.flatMap((name) => named.get(name) ?? []));
    if (menu.selectedIndex < 0) menu.value = "";
  }
  one("#product-list").replaceChildren(...products.map(chip));
  enable(one("#add-product"), isNew());
}

for (const menu of menus) menu.onchange = () => enable(one("#add-product"), isNew());
one("#add-product").onclick = () => isNew() && change(pair(), true);

details.addEventListener("toggle", show);
watch(["variables"], show);
onColumns(show);
