// Tells the user what was done on their behalf, wherever on the page they are. It stays until their next step.

import { button, element, one } from "./dom.js";
import { watch } from "./store.js";
import { word } from "./words.js";

const host = one("#notice");
const dismiss = () => host.replaceChildren();

/** `actions` are pairs of a label and what a click on it does. */
export function tell(text, ...actions) {
  const close = Object.assign(button("×", dismiss, "link"), { ariaLabel: word("dismiss") });
  host.replaceChildren(element("span", {}, text), ...actions.map((action) => button(...action)), close);
}

watch(["step", "lang"], dismiss);
