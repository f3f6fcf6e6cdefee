import { all, element, one, oneInput, parentOf } from "./dom.js";
import { tuningOf, withTuning } from "./edits.js";
import { field } from "./fields.js";
import { onScale, reach, STEPS, scale } from "./scale.js";
import { choices, choose, watch } from "./store.js";

/** @import { Mark, Views } from "./types.js" */

const [slider, area, cursor] = [oneInput("#slider"), one("#drag"), one("#cursor")];

const chosen = () => tuningOf(choices, "ridge", "k");

let shownK = NaN;
let chosenText = "";
let gesture = {};
/** @type {string | null} */
let dragged = null;

const showText = field(one("#k"), (text) => chooseK(text));

/** @type {(text: string, step?: object | null) => void} */
function chooseK(text, step = null) {
  if (!step) dragged = null;
  choose(withTuning(choices, "ridge", "k", text), step);
}

/**
 * A rule's k is known only when its fit arrives. A plain number is in place long before.
 * @type {(fit: Views["fit"]) => void}
 */
export function showK({ k, k_text: text }) {
  if (chosen() && Number(chosen()) >= 0) return;
  show(k, text.replace("−", "-"));
}

/** @type {(k: number, text: string) => void} */
function show(k, text) {
  shownK = k;
  showText(text);
  slider.setAttribute("aria-valuetext", text);
  reach(k, text === dragged);
  place();
}

function place() {
  cursor.hidden = !(shownK >= 0);
  if (cursor.hidden) return;
  cursor.style.left = `${100 * scale.position(shownK)}%`;
  slider.valueAsNumber = Math.round(STEPS * scale.position(shownK));
}

/** @type {(step: number) => void} */
function moveTo(step) {
  dragged = String(scale.kAt(step));
  chooseK(dragged, gesture);
}

/** @type {(event: PointerEvent) => void} */
function follow({ clientX }) {
  const { left, width } = area.getBoundingClientRect();
  moveTo(Math.round(STEPS * Math.min(Math.max((clientX - left) / width, 0), 1)));
}

slider.max = String(STEPS);
slider.oninput = () => moveTo(slider.valueAsNumber);
slider.onpointerdown = slider.onblur = () => (gesture = {});

area.onpointerdown = (event) => {
  if (event.button) return;
  event.preventDefault();
  area.setPointerCapture(event.pointerId);
  slider.focus({ preventScroll: true });
  gesture = {};
  if (event.pointerType !== "touch") follow(event); // A finger may be about to scroll.
};
area.onpointermove = area.onpointerup = (event) => area.hasPointerCapture(event.pointerId) && follow(event);

onScale(() => {
  reach(shownK, false);
  place();
});

watch(["tuning"], () => {
  if (chosenText === chosen()) return;
  chosenText = chosen();
  show(chosenText ? Number(chosenText) : NaN, chosenText);
});

const DOT_PIXELS = 12;
const LANE_PIXELS = 28;
const GAP_PIXELS = 4;

const [markRow, nameAll] = [one("#marks"), oneInput("#all-rules")];

/** @type {string | null} */
let current = null;
/** @type {Mark[]} */
let shown = [];

/** @type {(marks: Mark[]) => void} */
export function showMarks(marks) {
  shown = marks.sort((a, b) => a.k - b.k);
  placeMarks();
}

function placeMarks() {
  markRow.replaceChildren(...shown.map(mark));
  arrange();
}

/** @type {(rule: string | null) => void} */
export function pressMark(rule) {
  if (rule === current) return;
  current = rule;
  arrange();
}

/**
 * A rule's k, as a button under the axis. A rule that is neither recommended nor chosen is a mere dot.
 * @type {(mark: Mark) => HTMLElement}
 */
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
  for (const button of markRow.querySelectorAll("button")) {
    const [stem, pressed] = [parentOf(button), button.value === current];
    const named = pressed || nameAll.checked || stem.matches(".recommended");
    Object.assign(button, { ariaPressed: pressed, tabIndex: named ? 0 : -1 });
    stem.classList.toggle("dot", !named);
    stem.style.height = `${DOT_PIXELS}px`;
  }
  /** @type {number[]} */
  const ends = [];
  const boxes = all(".mark:not(.dot) button", markRow).map((each) => ({
    stem: parentOf(each),
    box: each.getBoundingClientRect(),
  }));
  for (const { stem, box } of boxes) {
    const free = ends.findIndex((end) => end + GAP_PIXELS <= box.left);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = box.right;
    stem.style.height = `${DOT_PIXELS + (lane + 1) * LANE_PIXELS}px`;
  }
  markRow.style.height = `${DOT_PIXELS + ends.length * LANE_PIXELS}px`;
}

onScale(placeMarks);
nameAll.onchange = arrange;
new ResizeObserver(arrange).observe(one("#stage"));
