// What the page has to say: an error in its place, or a notice wherever the user is.

import { all, button, element, one, word } from "./dom.js";
import { choices, choose, watch } from "./store.js";

/** @import { Cause, Changes, Setting } from "./types.js" */

/** @type {Map<Element, string[]>} */
const pointing = new Map();

/**
 * The controls that the error names are pointed out, and a remedy that it spells out is a button.
 * @type {(host: Element, error: Cause | null) => void}
 */
export function showError(host, error) {
  if (!error && !pointing.has(host)) return;
  // These steps read tables of their own, and how the data are read is no remedy for those.
  const foreign = (host.closest("#later, #report") && error?.reading) || [];
  const options = (error?.options ?? []).filter((name) => !foreign.includes(name));
  if (error) pointing.set(host, options);
  else pointing.delete(host);
  const remedies = (error?.remedies ?? [])
    .filter(({ settings }) => !settings.some(({ name }) => foreign.includes(name)))
    .map(({ label, settings }) => button(label, () => apply(settings)));
  host.replaceChildren(...(error ? [error.message] : []));
  if (remedies.length) host.append(element("div", { className: "buttons" }, ...remedies));
  const named = [...pointing.values()].flat();
  for (const control of all("[data-option]")) {
    const { option = "" } = control.dataset;
    control.setAttribute("aria-invalid", String(named.includes(option)));
    if (!remedies.length && options.includes(option)) control.closest("details")?.setAttribute("open", "");
  }
}

/** @type {(settings: Setting[]) => void} */
function apply(settings) {
  /** @type {Changes} */
  const changes = {};
  for (const { name, value, part } of settings) {
    Object.assign(changes, { [part]: { ...(changes[part] ?? choices[part]), [name]: value } });
  }
  choose(changes);
}

/**
 * Say what was done on the user's behalf. It stays until their next step.
 * @type {(text: string, ...actions: [label: string, onclick: () => void][]) => void}
 */
export function tell(text, ...actions) {
  const notice = element("div", {}, element("span", {}, text), ...actions.map((action) => button(...action)));
  notice.append(
    Object.assign(
      button("×", () => notice.remove(), "link"),
      { ariaLabel: word("dismiss") },
    ),
  );
  one("#notice").append(notice);
}

watch(["step", "lang"], () => one("#notice").replaceChildren());
