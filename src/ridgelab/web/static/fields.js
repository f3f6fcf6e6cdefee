// Ties a control to a choice. Nothing overwrites what is being typed, and only what was typed is committed.

import { choices, watch } from "./store.js";

export const isUndo = (event) => (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";

/** For whatever ends the present study with no click, which would have left the field. */
export const commitTyping = () => document.activeElement?.matches("input") && document.activeElement.blur();

/** `commit` gets what the user enters, and "yes" for a tick. The function that is returned shows a value. */
export function field(control, commit) {
  if (control.type === "checkbox") {
    control.onchange = () => commit(control.checked ? "yes" : "");
    return (value) => (control.checked = Boolean(value));
  }
  return control.matches("select") ? menu(control, commit) : textField(control, commit);
}

/** For a control that lasts as long as the page. `read` gives its value from the choices. */
export function bind(control, read, commit) {
  const show = field(control, commit);
  watch([], () => show(read(choices) ?? ""));
  return show;
}

function menu(control, commit) {
  control.onchange = () => commit(control.value);
  return (value) => {
    if (control.value !== value) control.value = value;
    // The command line or a saved study may have a value that the menu lacks.
    if (control.value !== value) control.add(new Option(value, value, true, true));
  };
}

function textField(control, commit) {
  let shown = "";
  let typing = false;

  function show(value) {
    shown = value;
    if (typing || control.value === value) return;
    control.value = value;
    if (document.activeElement === control) control.select(); // So that typing replaces it.
  }

  function finish(keep) {
    if (!typing) return;
    typing = false;
    if (keep) commit(control.value.trim());
    show(shown);
  }

  Object.assign(control, { autocomplete: "off", spellcheck: false });
  control.oninput = () => (typing = true);
  control.onblur = () => finish(true);
  control.onkeydown = (event) => {
    if (event.isComposing || !typing) return;
    if (event.key === "Enter") finish(true);
    if (event.key === "Escape" || isUndo(event)) {
      event.preventDefault();
      finish(false);
    }
  };
  return show;
}
