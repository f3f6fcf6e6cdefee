// Says when the server is gone or silent, whichever control asked. While it works, it reports five times a second.

import { one } from "./dom.js";
import { word } from "./words.js";

const SILENCE_MS = 8000;

const waiting = new Set();

let timer = null;

function say(key) {
  one("#connection").hidden = !key;
  if (key) one("#connection span").textContent = word(key);
}

function listen() {
  clearTimeout(timer);
  timer = waiting.size ? setTimeout(() => say("silent"), SILENCE_MS) : null;
}

export function asked(job) {
  waiting.add(job);
  if (!timer) listen();
}

export function heard() {
  say(null);
  listen();
}

export function ended(job) {
  waiting.delete(job);
  // A request that the page has dropped for a newer one is no sign of life.
  queueMicrotask(() => waiting.size || listen());
}

/** The error for a request that got no answer. */
export function lost() {
  say("unreachable");
  return { code: "unreachable", message: word("unreachable"), options: [] };
}
