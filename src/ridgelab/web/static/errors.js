// An error in its place: the controls that it names are pointed out, and a remedy that it spells out is a button.

import { all, button, element } from "./dom.js";
import { choices, choose } from "./store.js";

const pointing = new Map();

export function showError(host, error) {
  if (!error && !pointing.has(host)) return;
  const options = error?.options ?? [];
  if (error) pointing.set(host, options);
  else pointing.delete(host);
  const remedies = (error?.remedies ?? []).map(({ label, settings }) => button(label, () => apply(settings)));
  host.replaceChildren(...(error ? [error.message] : []));
  if (remedies.length) host.append(element("div", { className: "buttons" }, ...remedies));
  const named = [...pointing.values()].flat();
  for (const control of all("[data-option]")) {
    control.setAttribute("aria-invalid", named.includes(control.dataset.option));
    if (!remedies.length && options.includes(control.dataset.option)) control.closest("details")?.setAttribute("open", "");
  }
}

function apply(settings) {
  const changes = {};
  for (const { name, value, part } of settings) {
    changes[part] = { ...(changes[part] ?? choices[part]), [name]: value };
  }
  choose(changes);
}
