// A file of new rows to predict.

import * as api from "./api.js";
import { askHow, takeFiles } from "./beside.js";
import { one } from "./dom.js";
import { choices, choose, watch } from "./store.js";

const fold = one("#show-predictions");

export const showTrouble = (error) =>
  askHow(one("#predictions-error"), error, choices.new_options, (options) => choose({ new_options: options }));

takeFiles(fold, async (data, signal) => {
  await api.view("readable", signal, { data });
  choose({ new_rows: data, new_options: {} });
});

watch(["new_rows"], ({ new_rows: file }) => {
  one("#new-rows-name").textContent = file?.name ?? "";
  if (file) fold.open = true;
});
