// Undo and redo, by button and by key.

import { enable, one } from "./dom.js";
import { isUndo } from "./fields.js";
import { canRedo, canUndo, redo, undo, watch } from "./store.js";

one("#undo").onclick = undo;
one("#redo").onclick = redo;

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.altKey || event.target.type === "search") return;
  if (!(event.ctrlKey || event.metaKey) || !["y", "z"].includes(event.key.toLowerCase())) return;
  event.preventDefault(); // The browser's own would put an old text into some field.
  if (isUndo(event)) undo();
  else redo();
});

watch([], () => {
  enable(one("#undo"), canUndo());
  enable(one("#redo"), canRedo());
});
