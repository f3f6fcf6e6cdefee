// Where a k lies along the axis, from 0 to 1.

/** @typedef {{ bend: number, end: number }} Span */

/**
 * @typedef {object} Scale
 * @property {number} end
 * @property {(k: number) => number} exact
 * @property {(k: number) => number} position It stops at 1.
 * @property {(step: number) => number} kAt
 * @property {(gap: number) => number[]} ticks
 */

export const STEPS = 200;

/** @type {(() => void)[]} */
const listeners = [];

/** @type {Span | null} */
let span = null;

/** Until a trace arrives, nothing that uses it is in sight. */
export let scale = scaleOf({ bend: 1, end: 1 });

/** @type {(listener: () => void) => void} */
export const onScale = (listener) => listeners.push(listener);

/**
 * The axis for a new trace.
 * @type {(span: Span) => void}
 */
export function useSpan({ bend, end }) {
  span = { bend, end };
  rescale(span);
}

/**
 * The axis grows to hold any k, and shrinks again when it can, but not under a moving hand.
 * @type {(k: number, dragging: boolean) => void}
 */
export function reach(k, dragging) {
  if (!span || !Number.isFinite(k)) return;
  const end = k > span.end ? 2 * k : span.end;
  if (k > scale.end || (!dragging && end === span.end && scale.end !== end)) rescale({ ...span, end });
}

/** @type {(wanted: Span) => void} */
function rescale(wanted) {
  scale = scaleOf(wanted);
  for (const listener of listeners) listener();
}

/**
 * Linear up to about `bend`, and logarithmic from there to `end`.
 * @type {(span: Span) => Scale}
 */
function scaleOf({ bend, end }) {
  const length = Math.log1p(end / bend);
  /** @type {Scale["exact"]} */
  const exact = (k) => Math.log1p(k / bend) / length;
  return {
    end,
    exact,
    position: (k) => Math.min(exact(k), 1),

    /** The roundest k that is nearer to this step of the slider than to any other. */
    kAt(step) {
      const k = bend * Math.expm1((step / STEPS) * length);
      const rounded = [1, 2, 3, 4].map((digits) => Number(k.toPrecision(digits)));
      return rounded.find((each) => Math.abs(exact(each) * STEPS - step) < 0.5) ?? k;
    },

    /** 0 and round values, at least `gap` apart. Powers of ten have the first claim. */
    ticks(gap) {
      const found = [0];
      for (const digit of [1, 5, 2]) {
        for (let power = Math.floor(Math.log10(end)); power >= Math.log10(bend) - 1; power--) {
          const k = Number(`${digit}e${power}`);
          if (k <= end && found.every((other) => Math.abs(exact(k) - exact(other)) >= gap)) found.push(k);
        }
        if (found.length > 4) break;
      }
      return found;
    },
  };
}
