// Files beside the data, such as scenarios and new rows. Each is read in its own way, which is asked only if need be.

import * as api from "./api.js";
import { button, element, one } from "./dom.js";
import { withText } from "./edits.js";
import { field } from "./fields.js";
import { holdPresent, opened } from "./holding.js";
import { watch } from "./store.js";
import { word } from "./words.js";

/**
 * Lets `zone` take a file, by its button or by a drop. `use` gets it once it is on the server, with a signal
 * that a later file, or other data, has overtaken it.
 */
export function takeFiles(zone, use) {
  const input = one("[type=file]", zone);
  const trouble = one("[data-upload-error]", zone);
  let taking = null;
  function stop() {
    taking?.abort();
    askHow(trouble, null);
  }
  watch(["data"], stop);
  async function take(file) {
    if (!file) return;
    stop();
    const { signal } = (taking = new AbortController());
    try {
      await use(opened(await api.upload(file, signal)).data, signal);
    } catch (error) {
      if (!signal.aborted) askHow(trouble, error);
    }
    holdPresent();
  }
  one("[data-choose]", zone).onclick = () => input.click();
  input.onchange = () => {
    take(input.files[0]);
    input.value = "";
  };
  zone.ondrop = (event) => {
    if (event.dataTransfer.files.length) event.preventDefault();
    take(event.dataTransfer.files[0]);
  };
}

/** Show `error` with a field for each reading option that it names. `retry` gets the new `options`. */
export function askHow(host, error, options = {}, retry = null) {
  host.replaceChildren(...(error ? [error.message] : []));
  if (!error || !retry) return;
  const remedies = (error.remedies ?? []).filter(({ settings }) => settings.every(({ part }) => part === "options"));
  const buttons = remedies.map(({ label, settings }) =>
    button(label, () => retry({ ...options, ...Object.fromEntries(settings.map(({ name, value }) => [name, value])) })),
  );
  const clickable = remedies.flatMap(({ settings }) => settings.map(({ name }) => name));
  const names = new Set([...(error.reading ?? []).filter((name) => !clickable.includes(name)), ...Object.keys(options)]);
  const fields = [...names].map((name) => {
    const input = element("input");
    field(input, (text) => retry(withText(options, name, text)))(options[name] ?? "");
    return element("label", { className: "inline" }, element("span", {}, word(name)), input);
  });
  if (buttons.length + fields.length) host.append(element("div", { className: "buttons" }, ...buttons, ...fields));
}
