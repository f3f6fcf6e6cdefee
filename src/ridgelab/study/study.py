"""The whole study, from correlations to one fit: results and findings, and no words.

Each part is worked out when it is first asked for. What does not depend on the options is remembered by the
model, so a second study of the same model costs only what has changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ridgelab.common.errors import FitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, names_listed
from ridgelab.findings import Finding, distinct
from ridgelab.findings.selection import SmallerModel, TermDropped
from ridgelab.findings.study import OlsWillDo, PredictionError, RidgeOnly
from ridgelab.fitting.diagnostics.collinearity import Collinearity, collinearity
from ridgelab.fitting.diagnostics.correlations import Correlations, correlations
from ridgelab.fitting.diagnostics.opposed_signs import opposed_signs
from ridgelab.fitting.diagnostics.residuals import Residuals, residuals, sums_for_residuals
from ridgelab.fitting.estimators.estimator import Estimator, finished
from ridgelab.fitting.estimators.ols import LeastSquares, LeastSquaresTables, ols
from ridgelab.fitting.estimators.ridge import Ridge, RidgeSettings, RidgeTables
from ridgelab.fitting.estimators.solution import Solution
from ridgelab.fitting.estimators.trace import Trace, trace
from ridgelab.fitting.fit import Fit, Settings
from ridgelab.fitting.fit.from_rows import region_sum
from ridgelab.fitting.resampling.compare import Entry, Validation, entries
from ridgelab.fitting.resampling.cross_validation import Stability, stability, unstable_selection
from ridgelab.fitting.resampling.schemes import sums_for_scheme
from ridgelab.fitting.selection.wrappers import IfCollinear, Without, without
from ridgelab.inference.intervals import sums_for_intervals
from ridgelab.inference.reading import sums_for_tests
from ridgelab.inference.verdicts import VariableTest, variable_tests, verdict_findings
from ridgelab.model import Model, ModelResult, check_predictors, check_shrinkable
from ridgelab.study.accuracy import Accuracy, Errors, FittedValues
from ridgelab.study.drops import selection_findings, smaller_model
from ridgelab.study.effect_rows import Effect, Size, effect_findings
from ridgelab.study.effects import Effects, Profile
from ridgelab.study.options import StudyOptions
from ridgelab.study.row_sums import Described, read_rows
from ridgelab.study.shares import ShareMethod, share_method
from ridgelab.study.shown_trace import ShownTrace
from ridgelab.study.steadiness import steadiness

if TYPE_CHECKING:
    from ridgelab.fitting.prediction.result import Prediction
    from ridgelab.study.forecasting.result import Forecast

CLEARLY_BETTER = 0.95
"""One error of prediction is clearly better than another below this multiple of it."""


@dataclass(frozen=True)
class ErrorOfPrediction(Validation):
    rmse: float
    """That of the study's fit, as it forecasts."""
    fitted_rmse: float
    """That of the equation's own values, which `predict` gives."""
    mean_rmse: float
    """That of predicting the mean of the rows that were fitted, with no predictors."""


@dataclass(frozen=True, eq=False, repr=False)
class Study(ModelResult):
    """`model` has all the terms. What needs least squares is None where the rows are too few for it."""

    kind = "study"

    options: StudyOptions
    counted: Model
    """`model` as it was given, which differs only in counting sampling weights as SPSS does."""

    @staticmethod
    def of(model: Model, options: StudyOptions) -> "Study":
        """Checks the options and computes nothing. A model that has lost terms stands for their `drop`."""
        check_predictors(model)
        if not model.intercept:
            template = N_("A study needs an intercept. Remove '- 1' from the formula, or fit it with ols.")
            raise FitError("needs_intercept", template)
        asked = names_listed(options.drop)
        if model.dropped:
            options = replace(options, drop=(*model.dropped, *asked))
        study = Study(model.whole.as_sample, options, model.whole)
        checked_integer("seed", options.seed, 0)
        if options.holds is not None and options.scenarios is None:
            template = N_("{option} describes the scenarios. Give them with {scenarios}.")
            raise OptionError(
                "holds_needs_scenarios", template, option=Option("holds"), scenarios=Option("scenarios")
            )
        study.model.columns_named(names_listed(options.keep))
        check_shrinkable(study.candidates)
        if both := set(study.left_out) & {
            study.model.names[i] for i in study.model.columns_named(names_listed(options.keep))
        }:
            raise OptionError(
                "dropped_and_kept",
                N_("{terms} cannot be in both {drop} and {keep}."),
                terms=sorted(both),
                drop=Option("drop"),
                keep=Option("keep"),
            )
        study._core.check(study.model if isinstance(study._plain, Ridge) else study.candidates)
        return study

    # The evidence, which is of all the terms.

    @property
    def correlations(self) -> Correlations:
        return self.model.remembered(Correlations, lambda: correlations(self.model))

    @property
    def ols(self) -> Fit[Settings, LeastSquaresTables] | None:
        """The classical tables, which are those of the single fit."""
        return _least_squares(self.counted) if self.model.has_least_squares else None

    @property
    def collinearity(self) -> Collinearity | None:
        model = self.model
        return (
            model.remembered(Collinearity, lambda: collinearity(model)) if model.has_least_squares else None
        )

    @property
    def trace(self) -> Trace:
        return self.model.remembered(Trace, lambda: trace(self.model))

    @cached_property
    def opposed_signs(self) -> tuple[Finding, ...]:
        """The terms whose least-squares sign is not that of their correlation with the response."""
        return opposed_signs(self.ols, self.correlations) if self.ols else ()

    @property
    def tests(self) -> tuple[VariableTest, ...]:
        """Each variable's verdict, from the test that suits the rows."""
        return variable_tests(self.model)

    # The one fit.

    @cached_property
    def left_out(self) -> tuple[str, ...]:
        """The columns of the design that the user dropped."""
        model = self.model
        return tuple(
            model.names[i] for i in sorted(set(model.columns_named(names_listed(self.options.drop))))
        )

    @property
    def candidates(self) -> Model:
        """The model without the terms that the user dropped. Any selection starts from it."""
        left = without(self.model, self.left_out)
        assert isinstance(left, Model)
        return left

    @cached_property
    def _plain(self) -> Estimator:
        return self.options.plain_estimator(self.candidates)

    @cached_property
    def _core(self) -> Estimator:
        """Unless the user has said how to fit, least squares is used where it will do."""
        chosen = self.options.method is not None or any(value != {} for value in self.options.tuning.values())
        return self._plain if chosen else IfCollinear(self._plain)

    def _after_drops(self, estimator: Estimator) -> Estimator:
        selecting = self.options.selecting(estimator)
        return Without(selecting, self.left_out) if self.left_out else selecting

    @cached_property
    def estimator(self) -> Estimator:
        """All that leads from the whole model to `fit`. Validation repeats it in each fold."""
        return self._after_drops(self._core)

    @cached_property
    def _solution(self) -> Solution:
        return self.estimator.solve(self.model)

    @cached_property
    def fit(self) -> Fit:
        """The fit that is printed, interpreted, saved and predicted from."""
        return finished(self._solution)

    @cached_property
    def ridge(self) -> Fit[RidgeSettings, RidgeTables]:
        """Ridge after any `drop` and `select`. It is `fit` itself unless that is by another method."""
        if self.fit.method == "ridge":
            return self.fit
        own = self._plain if isinstance(self._plain, Ridge) else Ridge(seed=self.options.seed)
        return finished(self._after_drops(own).solve(self.model))

    def predict(self, new_rows: Any, **options: Any) -> "Prediction":
        return self.fit.predict(new_rows, **options)

    @cached_property
    def forecast(self) -> "Forecast | None":
        """The paths of `fit` under the scenarios, if there are any."""
        if self.options.scenarios is None:
            return None
        from ridgelab.study.forecasting.forecast import forecast

        return forecast(
            self.fit, self.options.scenarios, holds=self.options.holds, anchor=self.options.anchor
        )

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*self.model.inputs, *(self.forecast.inputs if self.forecast else ()))

    # What the fit says.

    @cached_property
    def _from_rows(self) -> tuple[Described, Errors]:
        """This pass also gathers what the other parts will need of the rows, and the model remembers it."""
        model, solution = self.model, self._solution
        others = [
            *sums_for_tests(model),
            *sums_for_intervals(model),
            *sums_for_residuals(model),
            *sums_for_scheme(model, self.options.seed),
        ]
        others.append(region_sum(model))
        if (left := solution.model) is not model:
            # In a series or a panel, fewer terms have their own intervals.
            others += sums_for_intervals(left)
            others += [region_sum(left), *(sums_for_tests(left) if model.structure.kind == "series" else ())]
        return read_rows(
            model, FittedValues.of(model, solution.among(model, solution.estimate.slopes)), others
        )

    @property
    def described(self) -> Described:
        """The variables, with their means and ranges in the rows used."""
        return self._from_rows[0]

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self.model, self.fit, self.described)

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """Each variable's effect in `fit`, with its verdict and its share of R²."""
        return self._effects.rows()

    @cached_property
    def _elasticities(self) -> tuple[float, Size | None]:
        return self._effects.elasticity_sum(self.effects)

    @property
    def elasticity_sum(self) -> float:
        return self._elasticities[0]

    @property
    def elasticity_sum_test(self) -> Size | None:
        """The same sum by the verdicts' test, as its `test_slope`, with the interval."""
        return self._elasticities[1]

    @property
    def share_method(self) -> ShareMethod | None:
        return share_method(self.model)

    @cached_property
    def profile(self) -> Profile | None:
        """The lines of the simple slopes in the first product, along a variable with many values."""
        moderated = sorted(
            (row for row in self.effects if row.simple_slopes), key=lambda row: bool(row.two_values)
        )
        if not moderated:
            return None
        return self._effects.profile(moderated[0].variable, moderated[0].simple_slopes[0].moderator)

    @cached_property
    def accuracy(self) -> Accuracy:
        """Actual against fitted, in the response's original units."""
        return Accuracy.of(self.model, self._from_rows[1])

    # What was dropped.

    @cached_property
    def selection(self) -> tuple[Finding, ...]:
        """Why each term went by the trace and what that cost, or why none did. Empty without `select`."""
        if not self.options.select:
            return ()
        return selection_findings(self.candidates, names_listed(self.options.keep), self.options.seed)

    @property
    def drops(self) -> tuple[TermDropped, ...]:
        return tuple(finding for finding in self.selection if isinstance(finding, TermDropped))

    @cached_property
    def dropped(self) -> tuple[str, ...]:
        """The terms that `fit` has lost: the user's, then selection's in order. A factor counts once."""
        groups, names, left = self.model.design.groups, self.model.names, set(self.fit.design.names)
        lost = {term: [names[i] for i in columns if names[i] not in left] for term, columns in groups.items()}
        whole = (
            name
            for term, gone in lost.items()
            for name in ([term] if len(gone) == len(groups[term]) else gone)
        )
        order = {drop.term: place for place, drop in enumerate(self.drops, 1)}
        return tuple(sorted(whole, key=lambda term: order.get(term, 0)))

    @cached_property
    def selected_trace(self) -> Trace | None:
        """The trace of the terms that are left, if any were dropped."""
        left = self.fit.model
        return left.remembered(Trace, lambda: trace(left)) if self.dropped and left.spectrum.rank else None

    @cached_property
    def shown_traces(self) -> tuple[ShownTrace, ...]:
        """What shows the choice of k: the trace of all the terms, then that of any fewer."""
        k = self.ridge.settings.k
        return tuple(ShownTrace.of(path, k) for path in (self.trace, self.selected_trace) if path)

    @cached_property
    def smaller_model(self) -> SmallerModel | None:
        """Whether the data reject the fit without the dropped terms."""
        return smaller_model(self.model, self.fit, self.dropped) if self.dropped and self.ols else None

    @cached_property
    def stability(self) -> tuple[Stability, ...] | None:
        """How often each term was dropped when selection was repeated in the folds."""
        if not (self.options.select or self._plain.name == "stepwise"):
            return None
        return stability(
            self.candidates, self.own.in_folds.dropped, self.model.folds(self.options.seed).count
        )

    # How well it predicts.

    @cached_property
    def _entries(self) -> tuple[Entry, ...]:
        tuning, seed = self.options.tuning, self.options.seed
        signs, bounds = tuning.get("signs"), tuning.get("bounds")

        def usual(model: Model) -> list[Estimator]:
            ridges = [Ridge(rule, signs=signs, bounds=bounds, seed=seed) for rule in ("gcv", "trace")]
            return [LeastSquares(), *ridges] if model.has_least_squares else [ridges[0]]

        fewer = self.left_out or self.drops
        after = [self._after_drops(each) for each in usual(self.candidates)] if fewer else []
        return entries(self.model, [*usual(self.model), *after, self.estimator], seed, self.options.anchor)

    @property
    def own(self) -> Entry:
        """The row of `comparison` that is `fit`."""
        return self._entries[-1]

    @cached_property
    def comparison(self) -> tuple[Entry, ...]:
        """Least squares, and ridge by `gcv` and `trace`; the same after any drops; and `fit` among them."""
        *rivals, own = self._entries
        same = [row for row in rivals if _identity(row) == _identity(own)]
        return tuple(own if row in same else row for row in rivals) if same else self._entries

    @cached_property
    def unsteady_signs(self) -> tuple[str, ...]:
        """The terms that are positive in one fit of `comparison` and negative in another."""
        signs = np.array([row.signs for row in self.comparison])
        return tuple(
            self.model.names[i] for i in np.flatnonzero((signs > 0).any(axis=0) & (signs < 0).any(axis=0))
        )

    @property
    def best_rival(self) -> Entry | None:
        """The fit that predicts best, if it does so clearly better than `fit`."""
        better = [row for row in self.comparison if row.rmse < CLEARLY_BETTER * self.own.rmse]
        return min(better, key=lambda row: row.rmse, default=None)

    @property
    def no_better_than_the_mean(self) -> bool:
        """In prediction, to six digits. A series is not so judged, since it leaves its mean behind."""
        return self.validation.scheme != "rolling" and self.own.rmse >= (1 - 1e-6) * self.own.mean_rmse

    @cached_property
    def validation(self) -> ErrorOfPrediction:
        scheme = Validation.of(self.model, self.options.seed, self.options.anchor)
        own = self.own
        return ErrorOfPrediction(
            **vars(scheme), rmse=own.rmse, fitted_rmse=own.fitted_rmse, mean_rmse=own.mean_rmse
        )

    @cached_property
    def residuals(self) -> Residuals:
        """Of least squares on all the terms, which the tests rest on, or else of `fit`."""
        if self.ols is None:
            return residuals(self.fit)
        return self.model.remembered(Residuals, lambda: residuals(_least_squares(self.model)))

    @cached_property
    def conclusions(self) -> tuple[Finding, ...]:
        return tuple(self._conclusions())

    def _conclusions(self) -> Iterator[Finding]:
        first, own = self._entries[0], self.own
        if self.ols is None and self.fit.method == "ridge" and not self.fit.has_least_squares:
            yield RidgeOnly(k=self.ridge.settings.k, rmse=own.rmse)
        if self.collinearity and not self.collinearity.collinear:
            by_gcv = self._entries[1].rmse
            yield OlsWillDo(
                ols_rmse=first.rmse,
                gcv_rmse=by_gcv,
                ridge_predicts_better=by_gcv < CLEARLY_BETTER * first.rmse,
            )
        yield from steadiness(self.collinearity, own, self.comparison)
        yield from effect_findings(self.effects)
        if self.smaller_model:
            yield self.smaller_model
        yield from unstable_selection(self.stability or (), self.model.folds(self.options.seed).count)
        if not np.isnan(own.rmse):
            rival = first.rmse if self.ols and _identity(first) != _identity(own) else np.nan
            fitted = own.fitted_rmse if self.validation.anchored else None
            yield PredictionError(
                scheme=self.validation.scheme, rmse=own.rmse, ols_rmse=rival, fitted_rmse=fitted
            )

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        parts = (self.correlations, self.ols and _least_squares(self.model), self.collinearity, self.trace)
        evidence = [finding for part in parts if part is not None for finding in part.findings]
        found = (*evidence, *self.selection, *self.fit.findings, *self.opposed_signs)
        return distinct(
            [*found, *verdict_findings(self.model), *self.residuals.own_findings, *self.conclusions]
        )

    def content(self) -> dict[str, Any]:
        return {
            "fit": self.fit,
            "validation": self.validation,
            "effects": self.effects,
            "elasticity_sum": self.elasticity_sum,
            "elasticity_sum_test": self.elasticity_sum_test,
            "product_p": self.profile and self.profile.p_value,
            "share_method": self.share_method,
            "accuracy": self.accuracy,
            "forecast": self.forecast,
            "stability": self.stability,
            "correlations": self.correlations,
            "ols": self.ols,
            "collinearity": self.collinearity,
            "trace": self.trace,
            "dropped": self.dropped,
            "selection": [drop.details for drop in self.drops] if self.options.select else None,
            "selected_trace": self.selected_trace,
            "ridge": self.ridge,
            "comparison": [
                {**row.to_dict(), "method": row.fit.estimator, "chosen": row is self.own}
                for row in self.comparison
            ],
            "residual_tests": self.residuals.tests,
        }


def _least_squares(model: Model) -> Fit[Settings, LeastSquaresTables]:
    return model.remembered(LeastSquares, lambda: ols(model))


def _identity(row: Entry) -> tuple[object, ...]:
    return row.fit.estimator, row.fit.settings.chosen_by, row.fit.design.names, row.fit.slopes.tobytes()


def analyze(model: Model, k: float | str | None = None, **options: Any) -> Study:
    """Correlations, least squares, collinearity and the trace; then one fit, its verdicts and its error.

    The fit is by ridge, or by least squares where that will do, unless `method` names an estimator. The
    estimator's own options can be given, such as `k`, `signs` and `bounds` for ridge or `penalty` for the
    lasso. Ridge's default rule is `gcv`, or `trace` with `select`, `signs` or `bounds`.
    `drop` takes out terms after the whole formula has been studied. `select` drops terms by the trace,
    other than those in `keep`. `seed` deals the folds, where there are too many rows to leave out each.
    `scenarios`, `holds` and `anchor` are those of `forecast`, and add its paths to the study. The error of a
    series is that of those paths, so it follows `anchor` even without scenarios.
    """
    study = Study.of(model, StudyOptions.of(k=k, **options))
    # The rows are read now, while the data are as the model saw them. The first of these makes the shared
    # pass.
    study.accuracy, study.forecast, study.findings  # noqa: B018
    return study
