// A part of the page that follows the choices. It has at most one request open, so answers cannot cross.
//
// Its elements are those with data-view="NAME", and their data-state is one of:
//   idle     there is nothing to show          loading  the first answer is on its way
//   ready    it shows the current choices      stale    it shows earlier ones, and a newer answer is on its way
//   failed   the message is in the element with data-error="NAME"

import * as api from "./api.js";
import { all, one } from "./dom.js";
import { showError } from "./errors.js";
import { choices, lang, watch } from "./store.js";

export const DATA = ["data", "options", "missing"];
export const MODEL = [...DATA, "variables"];
export const TERMS = [...MODEL, "off", "keep", "select"];
export const FIT = [...TERMS, "method", "tuning", "signs", "symbols", "look", ({ forecast }) => forecast.anchor];

const FADE_MS = 200;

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

export class Panel {
  #asked = null;
  #request = null;
  #timer = null;
  #fading = null;

  /**
   * `uses` names the choices that the view depends on, or gives parts of them by functions. It is asked for only `when` that holds, the panel
   * that it `needs` is ready, and the one that it comes `after` has finished. (A browser opens only six
   * connections to a server, for all its tabs.) It waits `delay` ms for the choices to settle, and gives
   * an open request `patience` ms to finish before dropping it, so that numbers move during a drag.
   */
  constructor(view, { uses, show, clear, fail, needs, after, when = () => true, delay = 0, patience = 0 }) {
    Object.assign(this, { view, uses, show, clear, fail, needs, after, when, delay, patience });
    this.hosts = all(`[data-view=${view}]`);
    this.state = "idle";
    for (const host of this.hosts) host.dataset.state = "idle";
    panels.push(this);
  }

  get busy() {
    return this.state === "loading" || this.state === "stale";
  }

  forget() {
    this.#drop();
  }

  #wanted() {
    return [lang, ...this.uses.map((use) => (typeof use === "string" ? choices[use] : use(choices)))];
  }

  sync() {
    if (!this.when() || ["idle", "failed"].includes(this.needs?.state)) {
      this.#drop();
      this.#become("idle");
    } else if (!this.#asked || this.#wanted().some((value, at) => value !== this.#asked[at])) {
      this.#become(this.state === "ready" || this.state === "stale" ? "stale" : "loading");
      if (this.needs?.busy || this.after?.busy) this.#drop();
      else this.#schedule();
    }
  }

  #schedule() {
    if (this.#request && this.patience) {
      this.#timer ??= setTimeout(() => this.#ask(), this.patience);
    } else if (this.delay) {
      this.#drop();
      this.#timer = setTimeout(() => this.#ask(), this.delay);
    } else {
      return this.#ask();
    }
    this.#asked = this.#wanted();
  }

  #drop() {
    this.#request?.abort();
    clearTimeout(this.#timer);
    this.#asked = this.#request = this.#timer = null;
  }

  async #ask() {
    this.#drop();
    this.#asked = this.#wanted();
    const request = (this.#request = new AbortController());
    const answer = await api.view(this.view, request.signal).then((result) => ({ result }), (error) => ({ error }));
    if (request.signal.aborted) return;
    this.#request = null;
    if (this.#timer) {
      if (!answer.error) {
        this.show(answer.result);
        this.#fadeSoon(); // Numbers that keep up with a drag should not look stuck.
      }
      return this.#ask();
    }
    this.#become(answer.error ? "failed" : "ready", answer.error);
    if (answer.error) this.fail?.(answer.error);
    else this.show(answer.result);
    refresh();
  }

  #fadeSoon() {
    this.#unfade();
    this.#fading = setTimeout(() => this.hosts.forEach((host) => host.classList.add("faded")), FADE_MS);
  }

  #unfade() {
    clearTimeout(this.#fading);
    for (const host of this.hosts) host.classList.remove("faded");
  }

  #become(state, error) {
    if (state === this.state) return;
    if (state !== "failed") this.fail?.(null);
    if (state === "idle" || state === "failed") this.clear?.();
    if (state === "stale") this.#fadeSoon();
    else this.#unfade();
    this.state = state;
    for (const host of this.hosts) {
      host.dataset.state = state;
      host.setAttribute("aria-busy", this.busy);
    }
    const place = one(`[data-error=${this.view}]`);
    if (place) showError(place, error);
  }
}
