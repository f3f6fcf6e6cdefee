// Each rule's k, as a button under the axis. A rule that is neither recommended nor chosen is a mere dot.

import { all, element, one } from "./dom.js";
import { onScale, scale } from "./scale.js";
import { chooseK } from "./slider.js";

const DOT_PIXELS = 12;
const LANE_PIXELS = 28;
const GAP_PIXELS = 4;

const [host, nameAll] = [one("#marks"), one("#all-rules")];

let current = null;
let shown = [];

export function showMarks(marks) {
  shown = marks.sort((a, b) => a.k - b.k);
  place();
}

function place() {
  host.replaceChildren(...shown.map(mark));
  arrange();
}

export function pressMark(rule) {
  if (rule === current) return;
  current = rule;
  arrange();
}

function mark({ rule, k, text, recommended }) {
  const label = k > scale.end ? `${rule} →` : rule;
  const title = `${rule}, ${text}`;
  const button = element("button", { value: rule, title, ariaLabel: title, onclick: () => chooseK(rule) }, label);
  const stem = element("div", { className: recommended ? "mark recommended" : "mark" }, button);
  stem.style.left = `${100 * scale.position(k)}%`;
  return stem;
}

/** Hang each named mark in the first lane that has room for it. */
function arrange() {
  for (const button of all("button", host)) {
    const [stem, pressed] = [button.parentElement, button.value === current];
    const named = pressed || nameAll.checked || stem.matches(".recommended");
    Object.assign(button, { ariaPressed: pressed, tabIndex: named ? 0 : -1 });
    stem.classList.toggle("dot", !named);
    stem.style.height = `${DOT_PIXELS}px`;
  }
  const ends = [];
  const boxes = all(".mark:not(.dot) button", host).map((each) => [each.parentElement, each.getBoundingClientRect()]);
  for (const [stem, { left, right }] of boxes) {
    const free = ends.findIndex((end) => end + GAP_PIXELS <= left);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = right;
    stem.style.height = `${DOT_PIXELS + (lane + 1) * LANE_PIXELS}px`;
  }
  host.style.height = `${DOT_PIXELS + ends.length * LANE_PIXELS}px`;
}

onScale(place);
nameAll.onchange = arrange;
new ResizeObserver(arrange).observe(one("#stage"));
