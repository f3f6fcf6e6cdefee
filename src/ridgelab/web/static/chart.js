// The curves, in SVG. The table beside them is their legend.

import { one, word } from "./dom.js";
import { onScale, scale } from "./scale.js";

/** @import { Views } from "./types.js" */

const COLOURS = [
  "#0b5394",
  "#c2490a",
  "#1b7a4b",
  "#7b3294",
  "#8a6d00",
  "#222222",
  "#b0245f",
  "#0e8fa3",
  "#6b7a8c",
  "#e08a00",
];
const DASHES = [
  ["none", "solid"],
  ["9 9", "dashed"],
  ["3 3", "dotted"],
];
const SIDES = ["--left", "--right", "--top", "--bottom"];
const X_TICK_PIXELS = 56;
const Y_TICK_PIXELS = 36;
/** The room above and below the curves, as a share of their range. */
const MARGIN_SHARE = 0.05;

const chart = one("#chart");

/** @type {Map<string, number>} */
let order = new Map();
/** @type {Views["trace"] | null} */
let trace = null;
/** @type {string[] | null} */
let picked = null;

/**
 * Fix each column's line, so that it stays the same as others are switched off.
 * @type {(columns: string[]) => void}
 */
export function assignLines(columns) {
  order = new Map(columns.map((column, at) => [column, at]));
}

/** @type {(column: string) => { color: string, dash: string, borderStyle: string }} */
export function lineOf(column) {
  const at = order.get(column) ?? 0;
  const [dash, borderStyle] = DASHES[Math.floor(at / COLOURS.length) % DASHES.length];
  return { color: COLOURS[at % COLOURS.length], dash, borderStyle };
}

/**
 * They are drawn when the axis has been fitted to them.
 * @type {(result: Views["trace"]) => void}
 */
export function useCurves(result) {
  trace = result;
}

/**
 * Bring out the curves of these columns, or with null, of all.
 * @type {(columns: string[] | null) => void}
 */
export function pickOut(columns) {
  if (picked === columns) return;
  picked = columns;
  draw();
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * The axis of the coefficients, which always holds 0. Its ticks are 1, 2 or 5 times a power of ten apart.
 * @type {(values: number[], height: number) => { y: (value: number) => number, ticks: [number, string][] }}
 */
function axisFor(values, height) {
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const margin = MARGIN_SHARE * (most - least || 1);
  const [low, high] = [least - margin, most + margin];
  const closest = ((high - low) * Y_TICK_PIXELS) / height;
  const power = 10 ** Math.floor(Math.log10(closest));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= closest) ?? 10);
  const { format } = new Intl.NumberFormat("en", {
    notation: step < 0.001 || step > 100 ? "scientific" : "standard",
    maximumSignificantDigits: 3,
  });
  /** @type {[number, string][]} */
  const ticks = [];
  for (let at = Math.ceil(low / step); at * step <= high; at++) {
    ticks.push([at * step, at ? format(at * step).replaceAll("-", "−") : "0"]);
  }
  return { y: (value) => (height * (high - value)) / (high - low), ticks };
}

function draw() {
  if (!trace || !chart.clientWidth) return;
  const { k, curves, cap } = trace;
  const style = getComputedStyle(chart);
  const [left, right, top, bottom] = SIDES.map((side) => parseFloat(style.getPropertyValue(side)));
  const [width, height] = [chart.clientWidth - left - right, chart.clientHeight - top - bottom];
  /** @type {(k: number) => number} */
  const x = (each) => width * scale.exact(each);
  const known = curves.flatMap(({ values }) => values).filter((value) => value !== null);
  const { y, ticks } = axisFor(known, height);
  const picking = curves.some(({ column }) => picked?.includes(column));
  const lines = curves.map(({ column, values }) => {
    const { color, dash } = lineOf(column);
    const points = values.flatMap((value, at) => (value === null ? [] : `${x(k[at])},${y(value)}`)).join(" ");
    const opacity = picking && !picked?.includes(column) ? 0.2 : 1;
    return shape("polyline", { points, opacity, stroke: color, "stroke-dasharray": dash });
  });
  const across = scale.ticks(X_TICK_PIXELS / chart.clientWidth).flatMap((each) => {
    const text = String(each && (each < 1e-4 || each > 1e5) ? each.toExponential() : each);
    return [
      shape("path", { class: each ? "grid" : "axis", d: `M${x(each)},0V${height}` }),
      shape("text", { class: "x-tick", x: x(each), y: height + 15 }, text),
    ];
  });
  const up = ticks.flatMap(([value, text]) => [
    shape("path", { class: value ? "grid" : "zero", d: `M0,${y(value)}H${width}` }),
    shape("text", { class: "y-tick", x: -3, y: y(value) + 4 }, text),
  ]);
  const rejected =
    cap === null || cap >= scale.end
      ? []
      : [
          shape("rect", { x: x(cap), width: width - x(cap), height }),
          shape("text", { class: "rejected", x: width, y: -5 }, word("rejected")),
        ];
  const frame = shape(
    "g",
    { transform: `translate(${left},${top})` },
    ...across,
    ...up,
    ...rejected,
    shape("path", { class: "axis", d: `M0,${height}H${width}` }),
    shape("text", { class: "title", x: width / 2, y: height + 34 }, word("k_axis")),
    shape(
      "text",
      { class: "title", transform: `translate(${13 - left},${height / 2}) rotate(-90)` },
      word("beta_axis"),
    ),
    shape("svg", { width, height }, ...lines), // It cuts off the curves where the axis ends.
  );
  chart.replaceChildren(shape("svg", { width: "100%", height: "100%" }, frame));
}

onScale(draw);
new ResizeObserver(draw).observe(chart);
