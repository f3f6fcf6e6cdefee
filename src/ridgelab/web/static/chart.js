// The curves. plotly reads tags in its labels, so it is given none of the user's text: the table is the legend.

import * as api from "./api.js";
import { element, one, word } from "./dom.js";
import { onScale, scale } from "./scale.js";
import { watch } from "./store.js";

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
  ["solid", "solid"],
  ["dash", "dashed"],
  ["dot", "dotted"],
];
const TICK_PIXELS = 56;

const chart = one("#chart");
const loaded = new Promise((onload) => {
  const script = element("script", { src: `${api.base}/plotly.min.js`, onload });
  watch(["data"], ({ data }) => data && document.head.append(script)); // The first screen does without it.
});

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

async function draw() {
  await loaded;
  if (!trace || !chart.clientWidth) return;
  const x = trace.k.map(scale.exact);
  const picking = trace.curves.some(({ column }) => picked?.includes(column));
  const lines = trace.curves.map(({ column, values }) => {
    const { color, dash } = lineOf(column);
    const opacity = picking && !picked?.includes(column) ? 0.2 : 1;
    return { x, y: values, mode: "lines", opacity, line: { color, dash, width: 2, simplify: false } };
  });
  Plotly.react(chart, lines, layout(trace), { staticPlot: true });
}

/** @type {(trace: Views["trace"]) => object} */
function layout({ cap }) {
  const style = getComputedStyle(chart);
  /** @type {(name: string) => number} */
  const pixels = (name) => parseFloat(style.getPropertyValue(name));
  const ticks = scale.ticks(TICK_PIXELS / chart.clientWidth);
  const axis = { gridcolor: "#e9edf1", linecolor: "#aab4bf" };
  return {
    width: chart.clientWidth,
    height: chart.clientHeight,
    margin: { l: pixels("--left"), r: pixels("--right"), t: pixels("--top"), b: pixels("--bottom") },
    font: { family: style.fontFamily, size: 12, color: "#4a5561" },
    showlegend: false,
    xaxis: {
      ...axis,
      range: [0, 1],
      zeroline: false,
      tickvals: ticks.map(scale.position),
      ticktext: ticks.map((k) => (k && (k < 1e-4 || k > 1e5) ? k.toExponential() : String(k))),
      title: { text: word("k_axis"), standoff: 6 },
    },
    yaxis: { ...axis, rangemode: "tozero", zerolinecolor: "#7d8894", title: { text: word("beta_axis"), standoff: 8 } },
    ...(cap !== null && cap < scale.end && shading(scale.position(cap))),
  };
}

/** @type {(from: number) => object} */
function shading(from) {
  const paper = { xref: "paper", yref: "paper" };
  const area = { ...paper, x0: from, x1: 1, y0: 0, y1: 1 };
  const corner = { ...paper, x: 1, y: 1, xanchor: "right", yanchor: "bottom", showarrow: false };
  return {
    shapes: [{ ...area, type: "rect", layer: "below", fillcolor: "rgba(163, 43, 28, 0.09)", line: { width: 0 } }],
    annotations: [{ ...corner, text: word("rejected"), font: { color: "#a32b1c" } }],
  };
}

onScale(draw);
new ResizeObserver(draw).observe(chart);
