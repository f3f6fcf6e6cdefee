// A part of the page that follows the choices. It has at most one request open, so answers cannot cross.
//
// Its elements are those with data-view="NAME", and their data-state is one of:
//   idle     there is nothing to show          loading  the first answer is on its way
//   ready    it shows the current choices      stale    it shows earlier ones, and a newer answer is on its way
//   failed   the message is in the element with data-error="NAME"

import * as api from "./api.js";
import { all } from "./dom.js";
import { clickEnded } from "./fields.js";
import { showError } from "./messages.js";
import { choices, lang, watch } from "./store.js";

/** @import { Choices } from "./choices.js" */
/** @import { Cause, Views } from "./types.js" */

/** @type {Use[]} */
export const DATA = ["data", "options", "missing"];
/** @type {Use[]} */
export const MODEL = [...DATA, "variables"];
/** @type {Use[]} */
export const TERMS = [...MODEL, "off", "keep", "select"];
/** @type {Use[]} */
export const FIT = [...TERMS, "method", "tuning", "signs", "symbols", "look", ({ forecast }) => forecast.anchor];

const FADE_MS = 200;

/** @type {{ state: State, sync: () => void, forget: () => void }[]} */
const panels = [];

export function refresh() {
  for (const panel of panels) panel.sync();
}

/** Ask again for whatever got no answer. */
export function retry() {
  for (const panel of panels) if (panel.state !== "ready") panel.forget();
  refresh();
}

watch([], refresh);

/** @typedef {"idle" | "loading" | "ready" | "stale" | "failed"} State */
/** @typedef {keyof Choices | ((now: Choices) => unknown)} Use A choice, or a function that gives a part of one. */

/**
 * When a panel asks for its view. A browser opens only six connections to a server, for all its tabs.
 * @typedef {object} Asking
 * @property {Use[]} uses What the view depends on.
 * @property {() => boolean} [when] It is asked for only while this holds,
 * @property {{ state: State, busy: boolean }} [needs] this panel is ready,
 * @property {{ busy: boolean }} [after] and this one has finished.
 * @property {number} [delay] Milliseconds for the choices to settle.
 * @property {number} [patience] Milliseconds for an open request to finish, so that numbers move during a drag.
 * @property {() => void} [clear]
 * @property {(error: Cause | null) => void} [fail]
 */

/** @template {keyof Views} Name */
export class Panel {
  /** @type {State} */
  state = "idle";
  /** @type {unknown[] | null} */
  #asked = null;
  /** @type {AbortController | null} */
  #request = null;
  #timer = 0;
  #fading = 0;

  /**
   * @param {Name} view
   * @param {Asking & { show: (result: Views[Name]) => void }} plan
   */
  constructor(view, plan) {
    this.view = view;
    this.plan = plan;
    this.hosts = all(`[data-view=${view}]`);
    for (const host of this.hosts) host.dataset.state = "idle";
    panels.push(this);
  }

  get busy() {
    return this.state === "loading" || this.state === "stale";
  }

  #wanted() {
    return [lang, ...this.plan.uses.map((use) => (typeof use === "string" ? choices[use] : use(choices)))];
  }

  sync() {
    const { when = () => true, needs, after } = this.plan;
    const asked = this.#asked;
    if (!when() || needs?.state === "idle" || needs?.state === "failed") {
      this.forget();
      this.#become("idle");
    } else if (!asked || this.#wanted().some((value, at) => value !== asked[at])) {
      this.#become(this.state === "ready" || this.state === "stale" ? "stale" : "loading");
      if (needs?.busy || after?.busy) this.forget();
      else this.#schedule();
    }
  }

  #schedule() {
    const { delay, patience } = this.plan;
    if (this.#request && patience) {
      this.#timer ||= setTimeout(() => this.#ask(), patience);
    } else if (delay) {
      this.forget();
      this.#timer = setTimeout(() => this.#ask(), delay);
    } else {
      return this.#ask();
    }
    this.#asked = this.#wanted();
  }

  forget() {
    this.#request?.abort();
    clearTimeout(this.#timer);
    this.#asked = this.#request = null;
    this.#timer = 0;
  }

  /** @returns {Promise<void>} */
  async #ask() {
    this.forget();
    this.#asked = this.#wanted();
    const request = new AbortController();
    this.#request = request;
    const answer = await api.view(this.view, request.signal).then(
      (result) => ({ result }),
      (error) => ({ error: api.causeOf(error) }),
    );
    await clickEnded;
    if (request.signal.aborted) return;
    this.#request = null;
    if (this.#timer) {
      if ("result" in answer) {
        this.plan.show(answer.result);
        this.#fadeSoon(); // Numbers that keep up with a drag should not look stuck.
      }
      return this.#ask();
    }
    if ("result" in answer) {
      this.#become("ready");
      this.plan.show(answer.result);
    } else {
      this.#become("failed", answer.error);
      this.plan.fail?.(answer.error);
    }
    refresh();
  }

  #fadeSoon() {
    this.#unfade();
    this.#fading = setTimeout(() => {
      for (const host of this.hosts) host.classList.add("faded");
    }, FADE_MS);
  }

  #unfade() {
    clearTimeout(this.#fading);
    for (const host of this.hosts) host.classList.remove("faded");
  }

  /**
   * @param {State} state
   * @param {Cause | null} error
   */
  #become(state, error = null) {
    if (state === this.state) return;
    if (state !== "failed") this.plan.fail?.(null);
    if (state === "idle" || state === "failed") this.plan.clear?.();
    if (state === "stale") this.#fadeSoon();
    else this.#unfade();
    this.state = state;
    for (const host of this.hosts) {
      host.dataset.state = state;
      host.setAttribute("aria-busy", String(this.busy));
    }
    const place = document.querySelector(`[data-error=${this.view}]`);
    if (place) showError(place, error);
  }
}
