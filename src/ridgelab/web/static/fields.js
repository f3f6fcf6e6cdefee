// Ties a control to a choice. Nothing overwrites what is being typed, and only what was typed is committed.

import { all, expected } from "./dom.js";
import { withText } from "./edits.js";
import { choices, choose, watch } from "./store.js";

/** @import { Choices } from "./choices.js" */

/** @typedef {(text: string) => void} TakesText */

/** Safari ends a composition before it reports the Enter that ended it, which has only this to show for it. */
const INPUT_METHOD_KEY = 229;

/** @type {(event: KeyboardEvent) => boolean} */
export const isUndo = (event) => (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";

/** For whatever ends the present study with no click, which would have left the field. */
export function commitTyping() {
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
}

/**
 * The field that holds text which is not yet committed.
 * @type {HTMLElement | null}
 */
let typedInto = null;

// What is committed can move or replace the control under the pointer, and a click needs it there when the button
// is let go. So a press on something to click leaves the focus in the field, and the click itself takes it.
const CLICKED = "button, summary, a, [type=checkbox], label.tick";

/** @type {(event: Event) => Element | null} */
const clickedWhileTyping = ({ target }) => typedInto && (target instanceof Element ? target.closest(CLICKED) : null);

const LONGEST_CLICK_MS = 1000;

/** An answer that arrives can move the control too, so it waits for this. */
export let clickEnded = Promise.resolve();

addEventListener("mousedown", (event) => {
  if (clickedWhileTyping(event)) event.preventDefault();
  if (!(event.target instanceof Element && event.target.closest(CLICKED))) return;
  clickEnded = new Promise((end) => {
    addEventListener("mouseup", () => setTimeout(end), { once: true });
    setTimeout(end, LONGEST_CLICK_MS);
  });
});
addEventListener("click", takeFocus, { capture: true });

/** @type {(event: Event) => void} */
function takeFocus(event) {
  const control = clickedWhileTyping(event);
  if (!(control instanceof HTMLElement)) return;
  // A box is already as the click leaves it, and the commit would show it as it was.
  const tick = control instanceof HTMLInputElement ? { checked: control.checked } : {};
  commitTyping();
  Object.assign(control, tick).focus({ preventScroll: true });
}

/**
 * `commit` gets what the user enters, and "yes" for a tick. The function that is returned shows a value.
 * @type {(control: HTMLElement, commit: TakesText) => TakesText}
 */
export function field(control, commit) {
  if (control instanceof HTMLSelectElement) return menu(control, commit);
  const input = expected(HTMLInputElement, control);
  if (input.type !== "checkbox") return textField(input, commit);
  input.onchange = () => commit(input.checked ? "yes" : "");
  return (value) => (input.checked = Boolean(value));
}

/**
 * For a control that lasts as long as the page. `read` gives its value from the choices.
 * @type {(control: HTMLElement, read: (now: Choices) => string | undefined, commit: TakesText) => void}
 */
export function bind(control, read, commit) {
  const show = field(control, commit);
  watch([], () => show(read(choices) ?? ""));
}

/**
 * Bind each control to the option that it is named for, in this part of the choices.
 * @param {string} selector
 * @param {"options" | "curve" | "look" | "forecast"} part
 * @param {(name: string, text: string) => void} [commit]
 */
export function bindOptions(
  selector,
  part,
  commit = (name, text) => choose({ [part]: withText(choices[part], name, text) }),
) {
  for (const control of all(selector)) {
    const name = control.getAttribute("name") ?? "";
    control.dataset.option = name;
    bind(
      control,
      (now) => now[part][name],
      (text) => commit(name, text),
    );
  }
}

/** @type {(control: HTMLSelectElement, commit: TakesText) => TakesText} */
function menu(control, commit) {
  control.onchange = () => commit(control.value);
  return (value) => {
    if (control.value !== value) control.value = value;
    // The command line or a saved study may have a value that the menu lacks.
    if (control.value !== value) control.add(new Option(value, value, true, true));
  };
}

/** @type {(control: HTMLInputElement, commit: TakesText) => TakesText} */
function textField(control, commit) {
  let shown = "";

  /** @type {TakesText} */
  function show(value) {
    shown = value;
    if (typedInto === control || control.value === value) return;
    control.value = value;
    if (document.activeElement === control) control.select(); // So that typing replaces it.
  }

  /** @type {(keep: boolean) => void} */
  function finish(keep) {
    if (typedInto !== control) return;
    typedInto = null;
    if (keep) commit(control.value.trim());
    show(shown);
  }

  Object.assign(control, { autocomplete: "off", spellcheck: false });
  control.oninput = () => (typedInto = control);
  control.onblur = () => finish(true);
  control.onkeydown = (event) => {
    if (event.isComposing || event.keyCode === INPUT_METHOD_KEY || typedInto !== control) return;
    if (event.key === "Enter") finish(true);
    if (event.key === "Escape" || isUndo(event)) {
      event.preventDefault();
      finish(false);
    }
  };
  return show;
}
