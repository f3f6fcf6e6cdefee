// Which view fills which part of the page, from the diagnosis on.

import { showAbsent } from "./absent.js";
import { useCurves } from "./chart.js";
import { isCategory } from "./columns.js";
import { all, enable, one, showReport } from "./dom.js";
import { tuningOf, withText } from "./edits.js";
import { isRidge } from "./estimator.js";
import { bind } from "./fields.js";
import "./forms.js";
import { showTrouble } from "./later.js";
import { pressMark, showMarks } from "./marks.js";
import { FIT, MODEL, Panel, TERMS, refresh } from "./panel.js";
import "./products.js";
import { columns } from "./reading.js";
import { useSpan } from "./scale.js";
import { hasScenarios, useTemplate } from "./scenarios.js";
import { showK } from "./slider.js";
import { choices, choose, watch } from "./store.js";
import { showLeft, showNumbers, showSwitches } from "./terms.js";
import "./variables.js";

const SETTLE_MS = 300;
const FIT_TEXTS = { r_squared: "#r-squared", largest_vif: "#largest-vif", sentence: "#k-sentence" };

/** A view that is a piece of a report. In a fold, it is not computed until that is opened. */
function report(view, { when = () => true, ...options }) {
  const host = one(`#${view}`);
  const fold = host.closest("details");
  fold?.addEventListener("toggle", refresh);
  const show = ({ html }) => showReport(host, html);
  return new Panel(view, { show, when: () => (!fold || fold.open) && when(), ...options });
}

const terms = new Panel("terms", {
  uses: MODEL,
  needs: columns,
  when: () => choices.variables?.response,
  fail: showAbsent,
  show({ switches, note }) {
    showSwitches(switches);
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
    for (const id of Object.values(FIT_TEXTS)) one(id).textContent = "";
  },
  show(result) {
    if (isRidge()) showK(result);
    showNumbers(result.rows);
    pressMark(result.rule);
    for (const [key, id] of Object.entries(FIT_TEXTS)) one(id).textContent = result[key];
    one(".bench").classList.toggle("rejected", result.rejected);
    showReport(one("#equation"), result.equation);
    showReport(one("#findings"), result.findings);
  },
});

const rules = new Panel("rules", {
  uses: [...TERMS, "signs", ...["bounds", "seed"].map((name) => (now) => tuningOf(now, "ridge", name))],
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
  show({ html, rmse }) {
    showReport(one("#cost"), html);
    one("#rmse").textContent = rmse;
  },
});

const ofTheFit = { uses: FIT, needs: fit, delay: SETTLE_MS };
const ofTheStudy = { ...ofTheFit, uses: [...FIT, "scenarios", "forecast"] };

report("path", { ...ofTheFit, delay: 0, when: () => !isRidge() });
report("tables", ofTheFit);
report("effects", { ...ofTheFit, after: rules });
for (const view of ["accuracy", "residuals", "estimators"]) report(view, { ...ofTheFit, after: cost });
report("predictions", { ...ofTheFit, uses: [...FIT, "new_rows", "new_options"], fail: showTrouble, when: () => choices.new_rows });
report("chapter", { ...ofTheStudy, after: cost });

const scenarios = one("#show-scenarios");
scenarios.addEventListener("toggle", refresh);

new Panel("blank", {
  uses: [...TERMS, (now) => JSON.stringify(now.scenarios[0])],
  needs: trace,
  when: () => scenarios.open,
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
    for (const kind of ["command", "powershell", "python"]) one(`#${kind}`).textContent = result[kind] ?? "";
    one("#powershell").parentElement.hidden = !result.powershell;
  },
});

const isSimple = ({ variables } = choices) => variables?.predictors.length === 1 && !isCategory(variables, variables.predictors[0]);

function showFamilies({ html, more }) {
  showReport(one("#families"), html);
  showReport(one("#more-families"), more);
}

report("families", { uses: [...MODEL, ({ curve }) => curve.refit], needs: terms, after: fit, when: isSimple, show: showFamilies });
report("nonlinear", { uses: [...MODEL, "curve"], needs: terms, when: () => isSimple() && choices.curve.model });

for (const part of ["curve", "look", "forecast"]) {
  for (const control of all(`[data-part=${part}]`)) {
    const name = control.name;
    control.dataset.option = name;
    bind(control, (now) => now[part][name], (text) => choose({ [part]: withText(choices[part], name, text) }));
  }
}

one("#accept").onclick = () => suggestion.busy || choose({ select: true });
one("#stop-selecting").onclick = () => choose({ select: false });
one("#all-on").onclick = () => choose({ off: [], select: false });

watch([], ({ off, select, signs }) => {
  enable(one("#all-on"), off.length || select);
  one("#stop-selecting").hidden = !select;
  one("#signs-unused").hidden = isRidge() || !signs.length;
  one("#curves").hidden = !isSimple();
});
