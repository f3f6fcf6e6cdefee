// Files beside the data: new rows to predict, and scenarios. How to read one is asked only if need be.

import * as api from "./api.js";
import { button, element, one, oneFold, oneInput, remover, word } from "./dom.js";
import { withReading } from "./edits.js";
import { field } from "./fields.js";
import { choices, choose, watch } from "./store.js";

/** @import { File as DataFile } from "./choices.js" */
/** @import { Cause, Texts } from "./types.js" */

/**
 * Lets `zone` take a file, by its button or by a drop. `use` gets it once it is on the server, with a signal
 * that a later file, or other data, has overtaken it. The function that is returned takes a file in the same way.
 * @type {(zone: HTMLElement, use: (data: DataFile, signal: AbortSignal) => Promise<void>) => (file: File) => void}
 */
export function takeFiles(zone, use) {
  const input = oneInput("[type=file]", zone);
  const trouble = one("[data-upload-error]", zone);
  let taking = new AbortController();
  function stop() {
    taking.abort();
    askHow(trouble, null);
  }
  watch(["data"], stop);
  watch(["step", "lang"], () => askHow(trouble, null));
  /** @type {(file?: File) => Promise<void>} */
  async function take(file) {
    if (!file) return;
    stop();
    taking = new AbortController();
    const { signal } = taking;
    try {
      await use((await api.upload(file, signal)).data, signal);
    } catch (error) {
      if (!signal.aborted) askHow(trouble, api.causeOf(error));
    }
    api.holdPresent();
  }
  one("[data-choose]", zone).onclick = () => input.click();
  input.onchange = () => {
    take(input.files?.[0]);
    input.value = "";
  };
  zone.ondrop = (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    take(event.dataTransfer?.files[0]);
  };
  return take;
}

/**
 * Show `error` with a field for each reading option that it names. `retry` gets the new `options`.
 * @type {(host: Element, error: Cause | null, options?: Texts, retry?: (options: Texts) => void) => void}
 */
export function askHow(host, error, options = {}, retry) {
  host.replaceChildren(...(error ? [error.message] : []));
  if (!error || !retry) return;
  const remedies = (error.remedies ?? []).filter(({ settings }) => settings.every(({ part }) => part === "options"));
  const buttons = remedies.map(({ label, settings }) =>
    button(label, () => retry({ ...options, ...Object.fromEntries(settings.map(({ name, value }) => [name, value])) })),
  );
  const clickable = remedies.flatMap(({ settings }) => settings.map(({ name }) => name));
  const names = new Set([
    ...(error.reading ?? []).filter((name) => !clickable.includes(name)),
    ...Object.keys(options),
  ]);
  const fields = [...names].map((name) => {
    const input = element("input");
    field(input, (text) => retry(withReading(options, name, text)))(options[name] ?? "");
    return element("label", { className: "inline" }, element("span", {}, word(name)), input);
  });
  if (buttons.length + fields.length) host.append(element("div", { className: "buttons" }, ...buttons, ...fields));
}

const predictions = oneFold("#show-predictions");

/** @type {(error: Cause | null) => void} */
export const showTrouble = (error) =>
  askHow(one("#predictions-error"), error, choices.new_options, (options) => choose({ new_options: options }));

takeFiles(predictions, async (data, signal) => {
  await api.view("readable", signal, { data });
  choose({ new_rows: data, new_options: {} });
});

function forget() {
  choose({ new_rows: null, new_options: {} });
  one("[data-choose]", predictions).focus();
}

watch(["new_rows", "lang"], ({ new_rows: file }) => {
  one("#new-rows-name").replaceChildren(...(file ? [file.name, remover(file.name, forget)] : []));
  if (file) predictions.open = true;
});
