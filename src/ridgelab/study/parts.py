"""All that a study can work out. Each part is computed when it is first asked for, and no sooner.

What does not depend on the options is remembered by the model, so a second study of the same model costs only
what has changed. Which of the parts a study shows is for its sections to say, in study.py.
"""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, TypeGuard, Unpack, cast

from ridgelab.common.options import names_listed
from ridgelab.estimators.estimator import Estimator, Solution, finished
from ridgelab.estimators.ols import LeastSquares, LeastSquaresTables, ols
from ridgelab.estimators.ridge import RidgeSettings, RidgeTables
from ridgelab.estimators.trace import Trace, trace
from ridgelab.findings import Finding
from ridgelab.findings.selection import SmallerModel, TermDropped
from ridgelab.fitting.diagnostics.collinearity import Collinearity, collinearity
from ridgelab.fitting.diagnostics.correlations import Correlations, correlations
from ridgelab.fitting.diagnostics.residuals import Residuals, residuals
from ridgelab.fitting.fit import Fit, Settings
from ridgelab.fitting.resampling.compare import Entry, Validation
from ridgelab.fitting.resampling.cross_validation import Stability, stability
from ridgelab.inference.verdicts import VariableTest, variable_tests
from ridgelab.model import Model, ModelResult
from ridgelab.model.problem.family import BINOMIAL, check_gaussian
from ridgelab.model.problem.sums import RowSum, summed
from ridgelab.study import rivals
from ridgelab.study.accuracy import Accuracy, Errors, FittedValues
from ridgelab.study.drops import dropped_terms, selection_findings, smaller_model
from ridgelab.study.effect_rows import Effect, Size
from ridgelab.study.effects import Effects, Profile
from ridgelab.study.mediation import Mediation, mediations_of
from ridgelab.study.options import StudyOptions
from ridgelab.study.path_analysis import PathAnalysis, paths_if_collinear
from ridgelab.study.rivals import CLEARLY_BETTER, ErrorOfPrediction
from ridgelab.study.row_sums import Described, described_sum, errors_of
from ridgelab.study.several import Several
from ridgelab.study.shares import ShareMethod, share_method
from ridgelab.study.shown_trace import ShownTrace, tabulated
from ridgelab.study.yes_no.conclusions import LogisticFit
from ridgelab.study.yes_no.evidence import Discrimination, unadjusted
from ridgelab.study.yes_no.marginal import MarginalEffect, marginal_effects
from ridgelab.study.yes_no.odds import OddsEffects
from ridgelab.study.yes_no.periods import period_columns

if TYPE_CHECKING:
    from ridgelab.fitting.prediction.predict import PredictOptions
    from ridgelab.fitting.prediction.result import Prediction
    from ridgelab.study.forecasting.result import Forecast


@dataclass(frozen=True, eq=False, repr=False)
class Parts(ModelResult):
    """`model` has all the terms. What needs least squares is None where the rows are too few for it."""

    options: StudyOptions
    counted: Model
    """`model` as it was given, which differs only in counting sampling weights as SPSS does."""

    # The pass over the rows. Whichever part first needs them makes it for all.

    @abstractmethod
    def _row_sums(self, left: Model) -> list[RowSum[object]]:
        """All that the study needs of the rows. `left` is the model of the terms that the fit has."""

    @cached_property
    def _errors(self) -> Errors:
        """Those of the fit, which depend on its coefficients. The model remembers the other sums."""
        check_gaussian(self.model.family, "accuracy")
        model, solution = self.model, self._solution
        equation = FittedValues.of(model, solution.among(model, solution.estimate.slopes))
        return errors_of(model, equation, self._row_sums(solution.model))

    def _read_rows(self, terms: Model) -> None:
        """Make the pass, unless a study has made it for these terms. So another k reads no rows."""
        with terms.remembered(RLock, RLock):  # The page asks for several parts at once, each in a thread.
            terms.remembered(
                (Parts, self.options.seed),
                lambda: summed(self._row_sums(terms)) if self.is_yes_no else self._errors,
            )

    def _read_rows_for_fit(self, terms: Model) -> None:
        """A fit of independent rows needs none. Any other has tests, and one in time its own intervals."""
        structure = self.model.structure
        if structure.kind != "independent":
            self._read_rows(terms if structure.in_time else self.model)

    # The one fit.

    @cached_property
    def estimator(self) -> Estimator:
        """All that leads from the whole model to `fit`. Validation repeats it in each fold."""
        return self.options.own_estimator(self.model)

    @cached_property
    def _solution(self) -> Solution:
        return self.estimator.solution(self.model)

    @cached_property
    def fit(self) -> Fit:
        """The fit that is printed, interpreted, saved and predicted from."""
        self._read_rows_for_fit(self._solution.model)
        return finished(self._solution)

    def predict(self, new_rows: object, **options: Unpack["PredictOptions"]) -> "Prediction":
        self._read_rows(self._solution.model)
        return self.fit.predict(new_rows, **options)

    @cached_property
    def forecast(self) -> "Forecast | None":
        """The paths of `fit` under the scenarios, if there are any."""
        if (options := self.options).scenarios is None:
            return None
        from ridgelab.study.forecasting.forecast import forecast

        self._read_rows(self._solution.model)
        return forecast(self.fit, options.scenarios, holds=options.holds, anchor=options.anchor)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*self.model.inputs, *(self.forecast.inputs if self.forecast else ()))

    # The evidence, which is of all the terms.

    @cached_property
    def described(self) -> Described:
        """The variables, with their means and ranges in the rows used."""
        self._read_rows(self.model)
        return described_sum(self.model).value()

    @property
    def correlations(self) -> Correlations:
        return correlations(self.model)

    @property
    def ols(self) -> Fit[Settings, LeastSquaresTables] | None:
        """The classical tables, which are those of the single fit."""
        return self._least_squares(self.counted)

    @property
    def sample_ols(self) -> Fit[Settings, LeastSquaresTables] | None:
        """Least squares as the tests have it. It is `ols`, unless the rows have sampling weights."""
        return self._least_squares(self.model)

    def _least_squares(self, model: Model) -> Fit[Settings, LeastSquaresTables] | None:
        if not self.model.has_least_squares:
            return None
        self._read_rows_for_fit(self.model)
        return model.remembered(LeastSquares, lambda: ols(model, errors="classical"))

    @property
    def collinearity(self) -> Collinearity | None:
        if not self.model.has_least_squares:
            return None
        return self.model.remembered(Collinearity, lambda: collinearity(self.model))

    @cached_property
    def opposed_signs(self) -> tuple[Finding, ...]:
        """The terms whose least-squares sign is not that of their correlation with the response."""
        return rivals.opposed_signs(self.ols, self.correlations) if self.ols else ()

    @property
    def tests(self) -> tuple[VariableTest, ...]:
        """Each variable's verdict, from the test that suits the rows."""
        self._read_rows(self.model)
        return variable_tests(self.model)

    @cached_property
    def residuals(self) -> Residuals:
        """Of least squares on all the terms, which the tests rest on, or else of `fit`."""
        self._read_rows(self.model)
        if (fit := self.sample_ols) is None:
            return residuals(self.fit)
        return self.model.remembered(Residuals, lambda: residuals(fit))

    # What was dropped.

    @property
    def left_out(self) -> tuple[str, ...]:
        """The columns of the design that the user dropped."""
        return self.options.left_out(self.model)

    @cached_property
    def selection(self) -> tuple[Finding, ...]:
        """Why each term went by the trace and what that cost, or why none did. Empty without `select`."""
        if not (options := self.options).select:
            return ()
        self._read_rows(self.model)
        return selection_findings(options.candidates(self.model), names_listed(options.keep), options.seed)

    @property
    def drops(self) -> tuple[TermDropped, ...]:
        return tuple(finding for finding in self.selection if isinstance(finding, TermDropped))

    @cached_property
    def dropped(self) -> tuple[str, ...]:
        """The terms that `fit` has lost."""
        return dropped_terms(self.model, self.fit, self.drops)

    @cached_property
    def smaller_model(self) -> SmallerModel | None:
        """Whether the data reject the fit without the dropped terms."""
        self._read_rows(self.model)
        is_tested = self.dropped and not self.is_yes_no and self.ols
        return smaller_model(self.model, self.fit, self.dropped) if is_tested else None

    @cached_property
    def stability(self) -> tuple[Stability, ...] | None:
        """How often each term was dropped when selection was repeated in the folds."""
        if not self.estimator.selects:
            return None
        dropped, folds = self.own.in_folds.dropped, self.validation.folds
        return stability(self.options.candidates(self.model), dropped, folds)

    # The choice of k.

    @cached_property
    def ridge(self) -> Fit[RidgeSettings, RidgeTables]:
        """Ridge after any `drop` and `select`. It is `fit` itself unless that is by another method."""
        fit = self.fit
        if not _is_ridge(fit):
            fit = finished(self.options.ridge_estimator(self.model).solution(self.model))
        assert _is_ridge(fit)
        return fit

    @property
    def trace(self) -> Trace:
        return self.model.remembered(Trace, lambda: trace(self.model))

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
    def tabulated_traces(self) -> tuple[Trace, ...]:
        """The same two, at the values of k that a table has."""
        return tuple(
            tabulated(path, self.ridge.settings) for path in (self.trace, self.selected_trace) if path
        )

    @cached_property
    def fit_trace(self) -> Trace:
        """The trace of the fit's own terms, carried on as far as ridge's k."""
        return (self.selected_trace or self.trace).reaching(self.ridge.settings.k)

    # What the fit says.

    @cached_property
    def _effects(self) -> Effects:
        return (OddsEffects if self.is_yes_no else Effects)(self.model, self.fit, self.described)

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """Each variable's effect in `fit`, with its verdict and its share of R². Period dummies have none."""
        time = self.model.structure.time if self.period_terms else None
        rows = self._effects.rows()
        return tuple(row for row in rows if row.variable != time) or rows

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
        focus = self.several.focus
        return self._effects.profile(sorted(self.effects, key=lambda row: row.variable not in focus))

    @cached_property
    def mediations(self) -> tuple[Mediation, ...]:
        """One for each variable in focus, if there are mediators."""
        return mediations_of(self.model, self.options)

    @cached_property
    def path_analysis(self) -> PathAnalysis | None:
        """Of `fit`, where the terms are collinear and the rows independent."""
        return paths_if_collinear(self._solution, self.collinearity)

    @property
    def several(self) -> Several:
        """The tables of `focus` or `blocks`, of `also` and of `by`."""
        self._read_rows(self.model)
        return Several.of(self.model, self.options)

    # A yes or a no.

    @property
    def is_yes_no(self) -> bool:
        return self.model.family == BINOMIAL

    @property
    def logistic(self) -> LogisticFit:
        """`fit`, with the type of its summary."""
        assert self.is_yes_no
        return cast(LogisticFit, self.fit)

    @cached_property
    def period_terms(self) -> tuple[str, ...]:
        """A panel's dummies for its periods, with the term that they make. The chapter does not list them."""
        features = [self.model.design.features[at] for at in period_columns(self.model) if self.is_yes_no]
        return tuple(dict.fromkeys(name for each in features for name in (each.name, each.group)))

    @cached_property
    def unadjusted(self) -> tuple[Effect, ...]:
        """Each variable's effect with nothing held fixed. A single variable has only its `effects`."""
        if len(self.effects) < 2:
            return ()
        firth = bool(self.options.keywords.get("firth"))
        return tuple(unadjusted(self.model, self.described, self.effects, firth=firth))

    @cached_property
    def marginal_effects(self) -> tuple[MarginalEffect, ...]:
        return marginal_effects(self.model, self._solution.plane_in(self.model), self.described, self.effects)

    @cached_property
    def discrimination(self) -> Discrimination:
        plane, tuned = self._solution.plane_in(self.model), self.fit.shrunken or self.fit.selected
        return Discrimination.of(self.model, self.estimator, plane, self.options.seed, tuned=tuned)

    # How well it fits and predicts.

    @cached_property
    def accuracy(self) -> Accuracy:
        """Actual against fitted, in the response's original units."""
        self._read_rows(self._solution.model)
        return Accuracy.of(self.model, self._errors)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Least squares, and ridge by `gcv` and `trace`; the same after any drops; and last, `fit`."""
        check_gaussian(self.model.family, "comparison")
        self._read_rows(self.model)
        self._read_rows_for_fit(self._solution.model)
        return rivals.rival_entries(self.model, self.options, fewer_terms=bool(self.left_out or self.drops))

    @cached_property
    def comparison(self) -> tuple[Entry, ...]:
        """The `entries`, with no fit twice."""
        return rivals.without_repeats(self.entries)

    @property
    def own(self) -> Entry:
        """The row of `comparison` that is `fit`."""
        return self.entries[-1]

    @cached_property
    def unsteady_signs(self) -> tuple[str, ...]:
        return rivals.unsteady_signs(self.comparison)

    @property
    def best_rival(self) -> Entry | None:
        """The fit that predicts best, if it does so clearly better than `fit`."""
        better = [row for row in self.comparison if row.rmse < CLEARLY_BETTER * self.own.rmse]
        return min(better, key=lambda row: row.rmse, default=None)

    @cached_property
    def validation(self) -> ErrorOfPrediction:
        own, scheme = self.own, Validation.of(self.model, self.options.seed, self.options.anchor)
        return ErrorOfPrediction(
            **vars(scheme), rmse=own.rmse, fitted_rmse=own.fitted_rmse, mean_rmse=own.mean_rmse
        )

    @property
    def no_better_than_the_mean(self) -> bool:
        """In prediction, to six digits. A series is not so judged, since it leaves its mean behind."""
        return self.validation.scheme != "rolling" and self.own.rmse >= (1 - 1e-6) * self.own.mean_rmse


def _is_ridge(fit: Fit) -> TypeGuard[Fit[RidgeSettings, RidgeTables]]:
    return fit.ridge_k is not None
