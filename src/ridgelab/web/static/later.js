// Files beside the data: new rows to predict, and how a part of the page takes a file of its own.

import * as api from "./api.js";
import { one } from "./dom.js";
import { showError } from "./errors.js";
import { holdPresent, opened } from "./holding.js";
import { choose, watch } from "./store.js";

/** Lets `zone` take a file, by its button or by a drop. `use` gets it once the server can read it. */
export function takeFiles(zone, use) {
  const [input, trouble] = [one("[type=file]", zone), one(".error", zone)];
  async function take(file) {
    if (!file) return;
    showError(trouble, null);
    try {
      const answer = opened(await api.upload(file));
      await api.view("readable", undefined, answer);
      await use(answer.data);
    } catch ({ message }) {
      showError(trouble, { message });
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
  watch(["step"], () => showError(trouble, null));
}

takeFiles(one("#show-predictions"), (file) => choose({ new_rows: file }));
watch(["new_rows"], ({ new_rows: file }) => (one("#new-rows-name").textContent = file?.name ?? ""));
