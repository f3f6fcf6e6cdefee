// Keeps the files of the present choices open on the server. Earlier ones stay there while there is room.

import * as api from "./api.js";
import { choices, watch } from "./store.js";

const held = new Set();
const ignore = () => {};

/** The server counts the tab that opened a file as holding it. */
export function opened(answer) {
  held.add(answer.data.key);
  return answer;
}

export function holdPresent() {
  const wanted = [choices.data?.key, choices.new_rows?.key].filter(Boolean);
  for (const key of held) {
    if (!wanted.includes(key) && held.delete(key)) api.post(`release/${key}`).catch(ignore);
  }
  for (const key of wanted.filter((each) => !held.has(each))) {
    held.add(key);
    api.post(`hold/${key}`).catch(ignore); // The panel that needs the file says if it has gone.
  }
}

/** For a file that no step can come back to. */
export function discard({ key }) {
  held.delete(key);
  api.post(`release/${key}`, { for_good: true }).catch(ignore);
}

watch(["data", "new_rows"], holdPresent);

addEventListener("pagehide", () => {
  for (const key of held) navigator.sendBeacon(`${api.base}/release/${key}`);
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
