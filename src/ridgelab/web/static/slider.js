// Choosing k: by dragging on the chart, with the slider, or by typing.

import { one } from "./dom.js";
import { tuningOf, withTuning } from "./edits.js";
import { field } from "./fields.js";
import { STEPS, onScale, reach, scale } from "./scale.js";
import { choices, choose, watch } from "./store.js";

const [slider, area, cursor] = ["#slider", "#drag", "#cursor"].map((id) => one(id));

const chosen = () => tuningOf(choices, "ridge", "k");

let shownK = NaN;
let chosenText = "";
let gesture = {};
let dragged = null;

const showText = field(one("#k"), (text) => chooseK(text));

export function chooseK(text, step = null) {
  if (!step) dragged = null;
  choose(withTuning(choices, "ridge", "k", text), step);
}

/** A rule's k is known only when its fit arrives. A plain number is in place long before. */
export function showK({ k, k_text: text }) {
  if (chosen() && Number(chosen()) >= 0) return;
  show(k, text.replace("−", "-"));
}

function show(k, text) {
  shownK = k;
  showText(text);
  slider.setAttribute("aria-valuetext", text);
  reach(k, text === dragged);
  place();
}

function place() {
  cursor.hidden = !(shownK >= 0);
  if (!scale || cursor.hidden) return;
  cursor.style.left = `${100 * scale.position(shownK)}%`;
  slider.value = Math.round(STEPS * scale.position(shownK));
}

function moveTo(step) {
  dragged = String(scale.kAt(step));
  chooseK(dragged, gesture);
}

function follow({ clientX }) {
  const { left, width } = area.getBoundingClientRect();
  moveTo(Math.round(STEPS * Math.min(Math.max((clientX - left) / width, 0), 1)));
}

slider.max = STEPS;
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
  if (chosenText !== (chosenText = chosen())) show(chosenText ? Number(chosenText) : NaN, chosenText);
});
