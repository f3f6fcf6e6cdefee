// What the user has chosen in this tab: one value, with its history. web/choices.py says what is in it.
// Values are replaced and never changed, so `===` tells what is new.

export const NOTHING = {
  data: null, options: {}, missing: [], variables: null, off: [], keep: [], select: false, signs: [], method: "",
  tuning: {}, symbols: [], look: {}, scenarios: [], forecast: {}, new_rows: null, new_options: {}, curve: {},
};

const MAX_STEPS = 200;
const SAVE_MS = 500;

const run = document.documentElement.dataset.base;
const stored = JSON.parse(sessionStorage.getItem("history"));
const listeners = [];

let { past, present, future } = stored ?? { past: [], present: NOTHING, future: [] };
let lastGesture = null;
let firstVariables = null;
let saving = null;

/** The present value. Until the user has chosen variables, it has those that the table suggests. */
export let choices = present;

/** The language is no part of a study, and is not undone. */
export let lang = stored?.run === run ? stored.lang : document.documentElement.lang;

export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
export const hasChosenVariables = () => present.variables !== null;

/**
 * Take a step. Any step but a new reading of the file settles the variables that are on the screen.
 * Steps of one `gesture`, such as a drag, are undone together.
 */
export function choose(changes, gesture = null) {
  const next = { ...("options" in changes ? present : choices), ...changes };
  if (Object.keys(changes).every((key) => same(next[key], choices[key]))) return;
  for (const key in changes) if (same(next[key], choices[key]) && next[key] !== null) next[key] = choices[key];
  if (present.data && !(gesture && gesture === lastGesture)) past = [...past, present].slice(-MAX_STEPS);
  future = [];
  arrive(next, gesture);
}

/** Restate the present value, where that changes nothing in the study. */
export const amend = (changes) => arrive({ ...present, ...changes }, lastGesture, false);

export function undo() {
  if (!canUndo()) return;
  future = [present, ...future];
  arrive(past.pop());
}

export function redo() {
  if (!canRedo()) return;
  past = [...past, present];
  arrive(future.shift());
}

export function suggestVariables(variables) {
  if (!same(variables, firstVariables)) firstVariables = variables;
  arrive(present, lastGesture, false);
}

export function speak(language) {
  lang = language;
  publish({ lang: true });
}

/** Call `listener` whenever one of `keys` changes, or with no keys, whenever anything does. "step" is any step. */
export function watch(keys, listener) {
  listeners.push({ keys, listener });
}

export const same = (one, other) => one === other || JSON.stringify(one) === JSON.stringify(other);

export function start() {
  publish({ ...NOTHING, lang });
}

function arrive(next, gesture = null, isStep = true) {
  const before = choices;
  if (next.data?.key !== present.data?.key) firstVariables = null;
  [present, lastGesture] = [next, gesture];
  choices = { ...present, variables: present.variables ?? firstVariables };
  const changed = Object.entries(choices).filter(([key, value]) => value !== before[key]);
  publish({ ...Object.fromEntries(changed), ...(isStep && { step: true }) });
}

function publish(changed) {
  for (const { keys, listener } of listeners) {
    if (!keys.length || keys.some((key) => key in changed)) listener(choices);
  }
  clearTimeout(saving);
  saving = setTimeout(save, SAVE_MS);
}

/** For a reload. If the browser has no room, the furthest steps go first. */
function save() {
  for (let steps = MAX_STEPS; steps >= 0; steps = Math.floor((steps - 1) / 2)) {
    const history = { past: past.slice(Math.max(past.length - steps, 0)), present, future: future.slice(0, steps) };
    try {
      return sessionStorage.setItem("history", JSON.stringify({ run, lang, ...history }));
    } catch {
      sessionStorage.removeItem("history");
    }
  }
}

// A browser may discard a hidden tab with no further event.
document.addEventListener("visibilitychange", save);
addEventListener("pagehide", save);
