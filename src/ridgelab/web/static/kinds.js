// What the data and the response make of the study, which decides what is offered.
// A control whose choice is set stays in sight, so that it can be taken back.

import { one, oneMenu, parentOf, word } from "./dom.js";
import { MODEL, Panel } from "./panel.js";
import { table } from "./reading.js";
import { choices, variablesNow, watch } from "./store.js";

/** @import { Offers } from "./types.js" */

/** @type {Offers} */
const NONE = { yes_no: false, two_numbers: false, events: [], methods: [], in_time: false, levels: [] };

/** @type {(() => void)[]} */
const listeners = [show];

export let offers = NONE;

/** @type {(listener: () => void) => void} */
export const onOffers = (listener) => listeners.push(listener);

/** @type {(answer: Offers) => void} */
function use(answer) {
  offers = answer;
  for (const listener of listeners) listener();
}

export const offered = new Panel("offers", {
  uses: MODEL,
  needs: table,
  when: () => Boolean(choices.variables?.response),
  show: use,
  clear: () => use(NONE),
});

function show() {
  const { family, event } = variablesNow();
  document.body.classList.toggle("yes-no", offers.yes_no);
  parentOf(one("#family")).hidden = !offers.two_numbers && (!family || offered.state === "ready");

  const events = oneMenu("#event");
  const values = [...new Set([...offers.events, event])].filter(Boolean).sort();
  const automatic = event ? [new Option(word("automatic"), "")] : [];
  // Until one is chosen, the event that the study takes stands for no choice.
  const entries = values.map((each) => new Option(each, !event && each === offers.events[0] ? "" : each));
  events.replaceChildren(...automatic, ...entries);
  events.value = event;
  parentOf(events).hidden = !values.length;

  for (const option of oneMenu("#method").options) {
    if (option.value) option.hidden = option.disabled = !offers.methods.includes(option.value);
    else option.text = word(offers.yes_no ? "ridge_if_needed_yes_no" : "ridge_if_needed");
  }
}

watch(["lang"], show);
