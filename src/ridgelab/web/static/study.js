// Which view fills which part of the page, from the diagnosis on.

import { showTrouble } from "./beside.js";
import { useCurves } from "./chart.js";
import { isCategory, made } from "./columns.js";
import { enable, one, oneFold, parentOf, showReport } from "./dom.js";
import { tuningOf } from "./edits.js";
import { isRidge } from "./estimator.js";
import { bindOptions } from "./fields.js";
import { offered, offers, onOffers } from "./kinds.js";
import { FIT, MODEL, Panel, refresh, TERMS } from "./panel.js";
import { showBlocks } from "./questions.js";
import { table } from "./reading.js";
import { useSpan } from "./scale.js";
import { hasScenarios, useTemplate } from "./scenarios.js";
import { pressMark, showK, showMarks } from "./slider.js";
import { choices, choose, variablesNow, watch } from "./store.js";
import { showLeft, showNumbers, showSwitches } from "./terms.js";
import { showAbsent } from "./variables.js";
import "./forms.js";
import "./named.js";

/** @import { Asking } from "./panel.js" */
/** @import { Piece, ReportView } from "./types.js" */

const SETTLE_MS = 300;
const FIT_TEXTS = /** @type {const} */ ([
  ["r_squared", "#r-squared"],
  ["largest_vif", "#largest-vif"],
  ["sentence", "#k-sentence"],
]);

/**
 * A view that is a piece of a report. In a fold, it is not computed until that is opened.
 * @type {(view: ReportView | "families", asking: Asking) => void}
 */
function report(view, { when = () => true, ...options }) {
  const host = one(`#${view}`);
  const fold = host.closest("details");
  fold?.addEventListener("toggle", refresh);
  /** @type {(result: Piece & { more?: string }) => void} */
  function show({ html, more }) {
    showReport(host, html);
    if (more !== undefined) showReport(one(`#more-${view}`), more);
  }
  new Panel(view, { show, when: () => (!fold || fold.open) && when(), ...options });
}

const terms = new Panel("terms", {
  uses: MODEL,
  needs: table,
  after: offered,
  when: () => Boolean(choices.variables?.response),
  fail: showAbsent,
  show({ switches, note }) {
    showSwitches(switches);
    showBlocks(switches);
    one("#terms-note").textContent = note;
  },
});

new Panel("diagnosis", {
  uses: MODEL,
  needs: terms,
  show({ html, more }) {
    showReport(one("#diagnosis"), html);
    showReport(one("#more-diagnosis"), more);
    one("#more-tables").hidden = !more;
  },
});

const trace = new Panel("trace", {
  uses: TERMS,
  needs: terms,
  show(result) {
    useCurves(result);
    useSpan(result);
    showLeft(result.left);
    showReport(one("#readings"), result.html);
    one("#curves-note").textContent = result.note;
  },
});

const fit = new Panel("fit", {
  uses: FIT,
  needs: trace,
  patience: 250,
  clear() {
    showNumbers([]);
    pressMark(null);
    for (const [, id] of FIT_TEXTS) one(id).textContent = "";
  },
  show(result) {
    if (isRidge()) showK(result);
    showNumbers(result.rows);
    pressMark(result.rule);
    for (const [key, id] of FIT_TEXTS) one(id).textContent = result[key];
    one("#goodness-name").textContent = result.goodness_name;
    one("#error-name").textContent = result.error_name;
    one(".bench").classList.toggle("rejected", result.rejected);
    showReport(one("#equation"), result.equation);
    showReport(one("#findings"), result.findings);
  },
});

const rules = new Panel("rules", {
  uses: [...TERMS, "signs", (now) => tuningOf(now, "ridge", "bounds"), (now) => tuningOf(now, "ridge", "seed")],
  needs: trace,
  after: fit,
  when: isRidge,
  show({ marks, html }) {
    showMarks(marks);
    showReport(one("#rules"), html);
  },
});

const suggestion = new Panel("suggestion", {
  uses: TERMS,
  needs: trace,
  after: fit,
  when: () => !offers.yes_no,
  show({ count, text, html }) {
    one("#suggested").textContent = text;
    one("#accept").hidden = !count || choices.select;
    one("#show-reasons").hidden = !count;
    showReport(one("#reasons"), html);
  },
});

const cost = new Panel("cost", {
  uses: FIT,
  needs: fit,
  after: suggestion,
  delay: SETTLE_MS,
  clear: () => (one("#rmse").textContent = ""),
  show({ html, rmse, verdict = "", drop = "" }) {
    one("#drop-verdict").textContent = verdict;
    showReport(one("#drop-cost"), drop);
    showReport(one("#cost"), html);
    one("#rmse").textContent = rmse;
  },
});

const ofTheFit = { uses: FIT, needs: fit, delay: SETTLE_MS };
/** @type {Asking} */
const ofTheStudy = { ...ofTheFit, uses: [...FIT, "scenarios", "forecast"] };

report("path", { ...ofTheFit, delay: 0, when: () => !isRidge() });
report("tables", ofTheFit);
report("effects", { ...ofTheFit, after: rules });
report("accuracy", { ...ofTheFit, after: cost, when: () => !offers.yes_no });
report("residuals", { ...ofTheFit, after: cost, when: () => !offers.yes_no });
report("estimators", { ...ofTheFit, after: cost });
report("predictions", {
  ...ofTheFit,
  uses: [...FIT, "new_rows", "new_options"],
  fail: showTrouble,
  when: () => Boolean(choices.new_rows),
});
report("chapter", { ...ofTheStudy, after: cost });

const scenarios = oneFold("#show-scenarios");
scenarios.addEventListener("toggle", refresh);

new Panel("blank", {
  uses: [...TERMS, (now) => JSON.stringify(now.scenarios[0])],
  needs: trace,
  when: () => scenarios.open && !offers.yes_no,
  show: useTemplate,
});

new Panel("forecast", {
  ...ofTheStudy,
  when: () => scenarios.open && hasScenarios(),
  show({ html, paths }) {
    showReport(one("#forecast"), html);
    showReport(one("#forecast-tables"), paths);
  },
});

new Panel("code", {
  ...ofTheStudy,
  show(result) {
    for (const kind of ["command", "powershell", "toml", "python"]) {
      one(`#${kind}`).textContent = result[kind] ?? "";
      parentOf(one(`#${kind}`)).hidden = !result[kind];
    }
  },
});

/** Whether there are two columns of the file to draw a curve through. */
function isSimple() {
  const variables = variablesNow();
  const { response, predictors } = variables;
  const ofTheFile = !made.includes(response) && !made.includes(predictors[0]);
  return predictors.length === 1 && ofTheFile && !offers.yes_no && !isCategory(variables, predictors[0]);
}

report("families", { uses: [...MODEL, ({ curve }) => curve.refit], needs: terms, after: fit, when: isSimple });
report("nonlinear", {
  uses: [...MODEL, "curve"],
  needs: terms,
  when: () => isSimple() && Boolean(choices.curve.model),
});

for (const part of /** @type {const} */ (["curve", "look", "forecast"])) bindOptions(`[data-part=${part}]`, part);

one("#accept").onclick = () => suggestion.busy || choose({ select: true });
one("#stop-selecting").onclick = () => choose({ select: false });
one("#all-on").onclick = () => choose({ off: [], keep: [], select: false });

watch([], ({ off, select, signs }) => {
  enable(one("#all-on"), off.length > 0 || select);
  one("#stop-selecting").hidden = !select;
  one("#signs-unused").hidden = isRidge() || !signs.length;
});

const showCurves = () => (one("#curves").hidden = !isSimple());

watch([], showCurves);
onOffers(showCurves);
