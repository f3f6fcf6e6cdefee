// What the user has chosen in this tab: one value, with its history.
// Values are replaced and never changed, so `===` tells what is new.

import { NO_VARIABLES, NOTHING } from "./choices.js";

/** @import { Choices, Variables } from "./choices.js" */
/** @import { Changes } from "./types.js" */

/** @typedef {keyof Choices | "step" | "lang"} Topic */

const MAX_STEPS = 200;
const SAVE_MS = 500;
const PARTS = /** @type {(keyof Choices)[]} */ (Object.keys(NOTHING));

const run = document.documentElement.dataset.base;
/** @type {{ run: string, lang: string, past: Choices[], present: Choices, future: Choices[] } | null} */
const stored = JSON.parse(sessionStorage.getItem("history") ?? "null");
/** @type {{ keys: Topic[], listener: (now: Choices) => void }[]} */
const listeners = [];

let past = stored?.past ?? [];
let present = stored?.present ?? NOTHING;
let future = stored?.future ?? [];
/** @type {object | null} */
let lastGesture = null;
/** @type {Variables | null} */
let firstVariables = null;
let saving = 0;

/** The present value. Until the user has chosen variables, it has those that the table suggests. */
export let choices = present;

/** The language is no part of a study, and is not undone. */
export let lang = stored && stored.run === run ? stored.lang : document.documentElement.lang;

/** For the controls, which cannot be used until there are variables. */
export const variablesNow = () => choices.variables ?? NO_VARIABLES;

export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
export const hasChosenVariables = () => present.variables !== null;

/**
 * The most recent choices that pass the test, which may be the present ones.
 * @type {(test: (then: Choices) => boolean) => Choices | undefined}
 */
export const latest = (test) => [...past, choices].findLast(test);

/**
 * Take a step. Any step but a new reading of the file settles the variables that are on the screen.
 * Steps of one `gesture`, such as a drag, are undone together.
 * @type {(changes: Changes, gesture?: object | null) => void}
 */
export function choose(changes, gesture = null) {
  const next = { ...("options" in changes ? present : choices), ...changes };
  const asked = PARTS.filter((part) => part in changes);
  const unchanged = asked.filter((part) => same(next[part], choices[part]));
  if (unchanged.length === asked.length) return;
  for (const part of unchanged) Object.assign(next, { [part]: choices[part] });
  if (present.data && !(gesture && gesture === lastGesture)) past = [...past, present].slice(-MAX_STEPS);
  future = [];
  arrive(next, gesture);
}

/**
 * Restate the present value, where that changes nothing in the study.
 * @type {(changes: Changes) => void}
 */
export const amend = (changes) => arrive({ ...present, ...changes }, lastGesture, false);

export function undo() {
  const earlier = past.pop();
  if (!earlier) return;
  future = [present, ...future];
  arrive(earlier);
}

export function redo() {
  const later = future.shift();
  if (!later) return;
  past = [...past, present];
  arrive(later);
}

/** @type {(variables: Variables) => void} */
export function suggestVariables(variables) {
  if (!same(variables, firstVariables)) firstVariables = variables;
  arrive(present, lastGesture, false);
}

/** @type {(language: string) => void} */
export function speak(language) {
  lang = language;
  publish(["lang"]);
}

/**
 * Call `listener` whenever one of `keys` changes, or with no keys, whenever anything does. "step" is any step.
 * @type {(keys: Topic[], listener: (now: Choices) => void) => void}
 */
export function watch(keys, listener) {
  listeners.push({ keys, listener });
}

/** @type {(one: unknown, other: unknown) => boolean} */
export const same = (one, other) => one === other || JSON.stringify(one) === JSON.stringify(other);

export function start() {
  publish([...PARTS, "lang"]);
}

/** @type {(next: Choices, gesture?: object | null, isStep?: boolean) => void} */
function arrive(next, gesture = null, isStep = true) {
  const before = choices;
  if (next.data?.key !== present.data?.key) firstVariables = null;
  [present, lastGesture] = [next, gesture];
  choices = { ...present, variables: present.variables ?? firstVariables };
  const changed = PARTS.filter((part) => choices[part] !== before[part]);
  publish(isStep ? [...changed, "step"] : changed);
}

/** @type {(changed: Topic[]) => void} */
function publish(changed) {
  for (const { keys, listener } of listeners) {
    if (!keys.length || keys.some((key) => changed.includes(key))) listener(choices);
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
