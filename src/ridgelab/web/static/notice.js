// Tells the user what was done on their behalf, wherever on the page they are. It stays until their next step.

import { button, element, one } from "./dom.js";
import { watch } from "./store.js";
import { word } from "./words.js";

const host = one("#notice");

/** `actions` are pairs of a label and what a click on it does. */
export function tell(text, ...actions) {
  const notice = element("div", {}, element("span", {}, text), ...actions.map((action) => button(...action)));
  notice.append(Object.assign(button("×", () => notice.remove(), "link"), { ariaLabel: word("dismiss") }));
  host.append(notice);
}

watch(["step", "lang"], () => host.replaceChildren());
