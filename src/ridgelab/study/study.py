"""The whole study: which sections it has, by what it is. It holds results and findings, and no words."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.common.options import names_listed
from ridgelab.common.result import Result
from ridgelab.findings import Finding, distinct
from ridgelab.fitting.diagnostics.residuals import sums_for_residuals
from ridgelab.fitting.fit.from_rows import region_sum
from ridgelab.fitting.resampling.cross_validation import unstable_selection
from ridgelab.fitting.resampling.schemes import sums_for_scheme
from ridgelab.inference.intervals import sums_for_intervals
from ridgelab.inference.random_effects import sums_for_units
from ridgelab.inference.reading import sums_for_tests
from ridgelab.inference.verdicts import verdict_findings
from ridgelab.model import Model, check_model, check_predictors
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.model.problem.sums import RowSum
from ridgelab.study import rivals
from ridgelab.study.effect_rows import effect_findings
from ridgelab.study.options import StudyOptions
from ridgelab.study.panel import UnitEffects, with_default_effects, without_effects
from ridgelab.study.parts import Parts
from ridgelab.study.reliability import reliability_of, sums_for_reliability
from ridgelab.study.row_sums import described_sum
from ridgelab.study.several import Several
from ridgelab.study.subgroups import subgroup_tables
from ridgelab.study.yes_no.conclusions import advice, by_adjustment, calibration
from ridgelab.study.yes_no.evidence import prepared


@dataclass(frozen=True)
class Section:
    """What one section of the chapter takes from a study. The report words it under the same name."""

    name: str
    tables: Callable[["Study"], Mapping[str, object]] = lambda study: {}
    """Its keys in JSON."""
    shown: Callable[["Study"], Iterable[object]] = lambda study: ()
    """The parts that the chapter shows in it."""
    findings: Callable[["Study"], Iterable[Finding]] = lambda study: ()
    conclusions: Callable[["Study"], Iterable[Finding]] = lambda study: ()
    """The findings that weigh one part of the study against another."""
    row_sums: Callable[["Study", Model], Iterable[RowSum[object]]] = lambda study, left: ()
    """What it needs of the rows. `left` is the model of the terms that the fit has."""


DEFINED = Section(
    "defined",
    tables=lambda study: {"reliability": reliability_of(study.model)},
    shown=lambda study: [study.described, reliability_of(study.model)],
    findings=lambda study: _findings_of(reliability_of(study.model)),
    row_sums=lambda study, left: sums_for_reliability(study.model),
)
DATA = Section(
    "data",
    shown=lambda study: [study.described],
    row_sums=lambda study, left: [described_sum(study.model)],
)
DIAGNOSIS = Section(
    "diagnosis",
    tables=lambda study: {
        "correlations": study.correlations,
        "ols": study.ols,
        "collinearity": study.collinearity,
    },
    shown=lambda study: [study.correlations, study.ols, study.collinearity],
    findings=lambda study: _findings_of(study.correlations, study.sample_ols, study.collinearity),
    row_sums=lambda study, left: sums_for_intervals(study.model),
)
CHOICE = Section(
    "choice",
    tables=lambda study: {
        "trace": study.trace,
        "dropped": study.dropped,
        "selection": [drop.details for drop in study.drops] if study.options.select else None,
        "selected_trace": study.selected_trace,
        "ridge": study.ridge,
    },
    shown=lambda study: [study.ridge, study.shown_traces, study.tabulated_traces, study.fit_trace],
    findings=lambda study: (*study.trace.findings, *study.selection),
    conclusions=lambda study: rivals.need_for_shrinkage(study.collinearity, study.entries),
)
ESTIMATES = Section(
    "estimates",
    tables=lambda study: {"fit": study.fit},
    shown=lambda study: [study.fit],
    findings=lambda study: (*study.fit.findings, *study.opposed_signs),
    row_sums=lambda study, left: _sums_for_predictions(study.model, left),
)
EFFECTS = Section(
    "effects",
    tables=lambda study: {
        "effects": study.effects,
        "elasticity_sum": study.elasticity_sum,
        "elasticity_sum_test": study.elasticity_sum_test,
        "product_p": study.profile and study.profile.p_value,
        "share_method": study.share_method,
    },
    shown=lambda study: [study.effects, study.elasticity_sum_test, study.profile],
    findings=lambda study: verdict_findings(study.model),
    conclusions=lambda study: effect_findings(study.effects),
    row_sums=lambda study, left: sums_for_tests(study.model),
)
MEDIATION = Section(
    "mediation",
    tables=lambda study: {"mediations": study.mediations},
    shown=lambda study: (
        part for each in study.mediations for part in (each, each.described, each.correlations)
    ),
    findings=lambda study: (note for each in study.mediations for note in each.notes),
)
PATHS = Section(
    "paths",
    tables=lambda study: {"path_analysis": study.path_analysis},
    shown=lambda study: [study.path_analysis],
)
STEPS = Section(
    "steps",
    tables=lambda study: {"focus": study.several.focus, "steps": study.several.steps},
    shown=lambda study: [study.several.steps and study.several.steps.table],
    row_sums=lambda study, left: Several.of(study.model, study.options).row_sums,
)
ROBUSTNESS = Section(
    "robustness",
    tables=lambda study: {"robustness": study.several.robustness},
    shown=lambda study: [study.several.robustness and study.several.robustness.table],
)
SUBGROUPS = Section(
    "subgroups",
    tables=lambda study: subgroup_tables(study.several.subgroups),
    shown=lambda study: [study.several.subgroups and study.several.subgroups.table],
    findings=lambda study: study.several.subgroups.findings if study.several.subgroups else (),
)
RIVALS = Section(
    "rivals",
    tables=lambda study: {
        "stability": study.stability,
        "comparison": [
            {**row.to_dict(), "method": row.fit.estimator, "chosen": row is study.own}
            for row in study.comparison
        ],
    },
    shown=lambda study: [study.comparison, study.stability],
    conclusions=lambda study: (
        *filter(None, [study.smaller_model]),
        *unstable_selection(study.stability or (), study.validation.folds),
    ),
    row_sums=lambda study, left: sums_for_scheme(study.model, study.options.seed),
)
ACCURACY = Section(
    "accuracy",
    tables=lambda study: {
        "validation": study.validation,
        "accuracy": study.accuracy,
        "residual_tests": study.residuals.tests,
    },
    shown=lambda study: [study.validation, study.accuracy, study.residuals],
    findings=lambda study: study.residuals.own_findings,
    conclusions=lambda study: rivals.prediction_error(study.entries, study.validation),
    row_sums=lambda study, left: sums_for_residuals(study.model),
)
FORECASTS = Section(
    "forecasts",
    tables=lambda study: {"forecast": study.forecast},
    shown=lambda study: [study.forecast],
)
ALONE = Section(
    "alone",
    tables=lambda study: {"unadjusted": study.unadjusted},
    shown=lambda study: [study.unadjusted],
    conclusions=lambda study: by_adjustment(study.unadjusted, study.effects),
)
LOGISTIC = Section(
    "logistic",
    tables=lambda study: {"fit": study.fit, "collinearity": study.collinearity, "dropped": study.dropped},
    shown=lambda study: [study.fit, study.collinearity, study.fit.ridge_k and study.fit_trace],
    findings=lambda study: (*study.fit.findings, *advice(study.model, study.logistic)),
)
ODDS_RATIOS = replace(
    EFFECTS,
    name="odds_ratios",
    tables=lambda study: {"effects": study.effects, "product_p": study.profile and study.profile.p_value},
)
MARGINAL_EFFECTS = Section(
    "marginal_effects",
    tables=lambda study: {"marginal_effects": study.marginal_effects},
    shown=lambda study: [study.marginal_effects],
)
DISCRIMINATION = Section(
    "discrimination",
    tables=lambda study: {"discrimination": study.discrimination},
    shown=lambda study: [study.discrimination],
    conclusions=lambda study: calibration(study.model, study.logistic),
)
PANEL = Section(
    "panel",
    tables=lambda study: {
        "mundlak": study.unit_effects.mundlak,
        "random_effects": study.unit_effects.random,
        "pooled": study.unit_effects.pooled,
    },
    shown=lambda study: [study.unit_effects],
    findings=lambda study: study.about_effects,
    row_sums=lambda study, left: sums_for_units(study.model),
)
SUMMARY, METHODS, NOTES = Section("summary"), Section("methods"), Section("notes")

_BY_LEAST_SQUARES = (
    SUMMARY,
    DEFINED,
    DATA,
    DIAGNOSIS,
    CHOICE,
    ESTIMATES,
    STEPS,
    EFFECTS,
    MEDIATION,
    PATHS,
    ROBUSTNESS,
    RIVALS,
    SUBGROUPS,
    ACCURACY,
    FORECASTS,
    METHODS,
    NOTES,
)
_OF_A_PANEL = (
    *(SUMMARY, DEFINED, DATA, DIAGNOSIS, CHOICE, ESTIMATES, STEPS, EFFECTS, PANEL, MEDIATION),
    *(ROBUSTNESS, RIVALS, SUBGROUPS, ACCURACY, FORECASTS, METHODS, NOTES),
)

_YES_OR_NO = (
    *(SUMMARY, DEFINED, DATA, ALONE, LOGISTIC, STEPS, ODDS_RATIOS, MARGINAL_EFFECTS),
    *(ROBUSTNESS, SUBGROUPS, DISCRIMINATION, Section("logistic_methods"), NOTES),
)

SECTIONS: dict[tuple[str, str], tuple[Section, ...]] = {
    ("series", "gaussian"): _BY_LEAST_SQUARES,
    ("panel", "gaussian"): _OF_A_PANEL,
    ("groups", "gaussian"): _BY_LEAST_SQUARES,
    ("independent", "gaussian"): _BY_LEAST_SQUARES,
    **{(rows, "binomial"): _YES_OR_NO for rows in ("series", "panel", "groups", "independent")},
}
"""By the kind of rows and the family, in the order of the chapter."""

_JSON_ORDER = (
    *("fit", "validation", "effects", "elasticity_sum", "elasticity_sum_test", "product_p", "share_method"),
    *("accuracy", "forecast", "stability", "correlations", "ols", "collinearity"),
    *("trace", "dropped", "selection", "selected_trace", "ridge", "comparison"),
)
"""The answer stands before the evidence. Any other key follows these."""


@dataclass(frozen=True, eq=False, repr=False)
class Study(Parts):
    """A model and its options. Only its sections say which of its parts are worked out."""

    about_effects: tuple[Finding, ...] = ()
    """Which effects of a panel were absorbed by default, and why."""

    kind = "study"

    @staticmethod
    def of(model: Model, options: StudyOptions) -> "Study":
        """Checks the options and absorbs a panel's effects. A model that has lost terms stands for `drop`."""
        check_model(model)
        if not model.intercept:
            template = N_("A study needs an intercept. Remove '- 1' from the formula, or fit it with ols.")
            raise FitError("needs_intercept", template)
        if model.dropped:
            options = replace(options, drop=(*model.dropped, *names_listed(options.drop)))
        whole, about_effects = with_default_effects(model.whole, options)
        check_predictors(model if whole is model.whole else whole)
        sample, options = whole.as_sample, without_effects(options, whole)
        if model.family == BINOMIAL:
            sample, options = prepared(whole, options)
        options.check(sample)
        return Study(sample, options, whole, about_effects)

    @property
    def sections(self) -> tuple[Section, ...]:
        return SECTIONS[self.model.structure.kind, self.model.family.name]

    @property
    def keywords(self) -> dict[str, object]:
        """The options that give it again. What was absorbed by default is not to be asked for."""
        return {**self.options.keywords, **({"absorb": None} if self.model.spec.absorbs_by_default else {})}

    @property
    def unit_effects(self) -> UnitEffects:
        self._read_rows(self.model)
        return self.model.remembered(UnitEffects, lambda: UnitEffects.of(self.model))

    def _row_sums(self, left: Model) -> list[RowSum[object]]:
        return [each for section in self.sections for each in section.row_sums(self, left)]

    @cached_property
    def conclusions(self) -> tuple[Finding, ...]:
        return tuple(each for section in self.sections for each in section.conclusions(self))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        self._read_rows(self._solution.model)
        found = [each for section in self.sections for each in section.findings(self)]
        return distinct([*found, *self.conclusions])

    def content(self) -> dict[str, object]:
        tables = {key: value for section in self.sections for key, value in section.tables(self).items()}
        return {key: tables[key] for key in _JSON_ORDER if key in tables} | tables

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        for section in self.sections:
            yield from section.shown(self)


def _findings_of(*parts: Result | None) -> list[Finding]:
    return [finding for part in parts if part is not None for finding in part.findings]


def _sums_for_predictions(model: Model, left: Model) -> list[RowSum[object]]:
    """The region of the data. In a series or a panel, fewer terms have their own intervals too."""
    if left is model:
        return [region_sum(model)]
    series = sums_for_tests(left) if model.structure.kind == "series" else []
    return [region_sum(model), region_sum(left), *sums_for_intervals(left), *series]


def in_its_family(model: Model) -> Model:
    """A response with two values is a yes or a no, unless the user has named a family."""
    if model.spec.family is not None or not model.has_two_values:
        return model
    if model.absorbed and model.spec.absorbs_by_default:  # Its typed factors stay as they are.
        model = model.vary(formula=model.formula, absorb=None)
    return model.as_binomial()


def analyze(model: Model, k: float | str | None = None, **options: object) -> Study:
    """Correlations, least squares, collinearity and the trace; then one fit, its verdicts and its error.

    The fit is by ridge, or by least squares where that will do, unless `method` names an estimator. The
    estimator's own options can be given, such as `k`, `signs` and `bounds` for ridge or `penalty` for the
    lasso. Ridge's default rule is `gcv`, or `trace` with `select`, `signs` or `bounds`.
    `drop` takes out terms after the whole formula has been studied. `select` drops terms by the trace,
    other than those in `keep`. `seed` deals the folds, where there are too many rows to leave out each.
    `focus` names the variables that the study is about, and a table adds the controls to them step by step.
    `blocks`, such as [["age"], ["a", "b"]], enters the terms a block at a time, and tests each change.
    `also` lists checks of robustness, each a formula or a condition on the rows. `by` names a column of
    subgroups. `errors` is as in `ols`, for those tables.
    `scenarios`, `holds` and `anchor` are those of `forecast`, and add its paths to the study. The error of a
    series is that of those paths, so it follows `anchor` even without scenarios.
    A panel's units and periods are absorbed, unless the model's `absorb` says otherwise: "none" pools them.
    `absorb` and `cluster` are the model's keywords, which may be given here.
    A response with two values is studied by logistic regression, unless the model's `family` is "gaussian".
    """
    check_model(model)
    if (absorb := options.pop("absorb", None)) is not None:
        model = model.vary(absorb=absorb)
    if (cluster := options.pop("cluster", None)) is not None:
        model = model.vary(cluster=cluster)
    study = Study.of(in_its_family(model), StudyOptions.of(k=k, **options))
    study.prepare()  # The rows are read now, while the data are as the model saw them.
    return study
