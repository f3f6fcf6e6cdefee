"""Residual diagnostics of any linear fit, from one more pass over the rows."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, distinct
from ridgelab.findings.fit import ExactFit
from ridgelab.findings.residuals import Autocorrelation, NonNormal, UnequalVariance
from ridgelab.fitting.diagnostics import durbin_watson, normality, unequal_variance, unusual_rows
from ridgelab.fitting.diagnostics.durbin_watson import MAX_EXACT, DurbinWatson, Steps
from ridgelab.fitting.diagnostics.influence import Hat, Influence, RowMeasures, refined
from ridgelab.fitting.diagnostics.normality import MAX_SHAPIRO_WILK, JarqueBera, ShapiroWilk
from ridgelab.fitting.diagnostics.unequal_variance import BreuschPagan, RobustTerm
from ridgelab.fitting.diagnostics.unusual_rows import Cutoffs, candidates, shortlist
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.selection.method import Method
from ridgelab.inference.reading import group_count
from ridgelab.model import Model, ModelResult
from ridgelab.model.problem.family import check_gaussian
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array
from ridgelab.numerics.significance import SIGNIFICANCE

MAX_LISTED_ROWS = MAX_SHAPIRO_WILK
"""With more rows than this, residual diagnostics keep only the most unusual rows and a sample."""

# The candidates of this many pieces are gathered before the shortlist is drawn up again.
_MAX_PARTS = 32

# In a large sample a test rejects over trifles, so a finding also needs a departure of this size.
_AUTOCORRELATION, _VARIANCE_SPREAD, _SKEWNESS, _EXCESS_KURTOSIS = 0.1, 0.1, 0.5, 1.0


@dataclass(frozen=True)
class Tests:
    """The tests of the errors. Their figures are NaN where they do not apply."""

    durbin_watson: DurbinWatson = field(default_factory=DurbinWatson)
    breusch_pagan: BreuschPagan = field(default_factory=BreuschPagan)
    shapiro_wilk: ShapiroWilk = field(default_factory=ShapiroWilk)
    jarque_bera: JarqueBera = field(default_factory=JarqueBera)


@dataclass(frozen=True, eq=False, repr=False)
class Residuals(ModelResult):
    kind = "residuals"
    of_rows = True

    fit: Fit
    rows: RowMeasures
    """Every row used if `complete`, and otherwise the most unusual ones and a sample."""
    tests: Tests
    robust: tuple[RobustTerm, ...]
    thresholds: Cutoffs
    flag_counts: NDArray[np.int64]

    @property
    def complete(self) -> bool:
        return len(self.rows) == self.model.rows_used

    @property
    def thinned(self) -> bool:
        """Whether there are too many rows to plot them all."""
        return self.model.rows_used > MAX_LISTED_ROWS

    @cached_property
    def sample(self) -> RowMeasures:
        """Rows that are few enough to plot. The `count` of each is how many it stands for."""
        return unusual_rows.for_plotting(self.rows, self.model.n) if self.thinned else self.rows

    @cached_property
    def shortlist(self) -> RowMeasures:
        """The `sample`, and the most unusual rows."""
        return shortlist(self.rows) if self.thinned else self.rows

    @property
    def heights(self) -> tuple[Literal["studentized", "standardized", "raw"], Array]:
        """The best scale that the fit has for its residuals, and those of the `sample` on it."""
        if not np.isnan(self.sample.studentized_internal).all():
            return "studentized", self.sample.studentized_internal
        if not np.isnan(self.sample.standardized).all():
            return "standardized", self.sample.standardized
        return "raw", self.sample.residual

    @cached_property
    def normal_plot(self) -> tuple[Array, float, float]:
        """The normal score of each of the `heights`, and their mean and standard deviation."""
        return normality.normal_plot(self.heights[1], self.sample.count)

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield from (self.fit, self.departures)
        if figures:
            yield from (self.shortlist, self.normal_plot)

    @cached_property
    def own_findings(self) -> tuple[Finding, ...]:
        """What the residuals show, without the findings about the data."""
        if not self.fit.summary.rss:
            return (ExactFit(),)
        return (
            *unusual_rows.row_findings(self.rows, self.thresholds, self.flag_counts),
            *(found for found, marked in self.departures if marked),
        )

    @cached_property
    def departures(self) -> tuple[tuple[Finding, bool], ...]:
        """What each significant test detects, and whether it is large enough to be a finding."""
        return tuple(_departures(self.tests, self.model))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.model.findings, *self.own_findings)

    def content(self) -> dict[str, object]:
        return {
            "method": self.fit.method,
            "k": self.fit.ridge_k,
            "n": self.model.n,
            "complete": self.complete,
            "rows": self._records(),
            **vars(self.tests),
            "robust": self.robust,
            "thresholds": self.thresholds,
        }

    def _records(self) -> list[dict[str, object]]:
        columns = {name: values.tolist() for name, values in vars(self.rows).items()}
        terms = [] if self.fit.shrunken else [term.term for term in self.fit.terms]
        columns["dfbetas"] = [dict(zip(terms, row, strict=True)) or None for row in columns["dfbetas"]]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def residuals(fit: Fit | Model, *, all_rows: bool = False, **options: object) -> Residuals:
    """Influence row by row, tests of the errors, and robust standard errors.

    A model stands for its least-squares fit, or with `k` for its ridge fit. `method`, `select` and an
    estimator's own options choose any other fit, as in `analyze`.
    A shrunken fit has no tests and no studentized measures, since its residuals hold its bias. Above
    `MAX_LISTED_ROWS` only the most unusual rows and a sample are kept, unless `all_rows` is set.
    """
    fit = _checked(fit, Method.of(**options))
    check_gaussian(fit.family, "residuals")
    model, hat = fit.model, Hat.of(fit.model, fit)
    thresholds = Cutoffs.of(hat)
    if model.rows_used <= MAX_LISTED_ROWS:
        held = Influence(hat, Piece(model.all_rows()))
        tally = _Tally.of(held, thresholds, None)
    else:
        held, tally = None, _tally_sum(model, hat, keep_all=all_rows).value()
    if (order := _order_in_time(model)) is not None:
        tally = replace(tally, steps=_steps_in_order(model, hat, order).value())
        held = held and Influence(hat, Piece(model.all_rows()[order]))
    robust = unequal_variance.robust_terms(fit, tally.sums[-1]) if tally.sums else ()
    rows = RowMeasures.joined(tally.parts)
    rows = refined(model, hat, rows if tally.keep_all else shortlist(rows))
    return Residuals(model, fit, rows, _tests(model, hat, tally, held), robust, thresholds, tally.flag_counts)


def sums_for_residuals(model: Model) -> list[RowSum[object]]:
    """What the residuals of least squares will need of the rows, as far as that can share a pass."""
    if not model.has_least_squares or model.rows_used <= MAX_LISTED_ROWS:
        return []
    hat, order = Hat.of(model), _order_in_time(model)
    tally = _tally_sum(model, hat, keep_all=False)
    return [tally] if order is None else [tally, _steps_in_order(model, hat, order)]


def _tally_sum(model: Model, hat: Hat, *, keep_all: bool) -> RowSum["_Tally"]:
    thresholds, thinned = Cutoffs.of(hat), None if keep_all else model.rows_used
    key = None if keep_all or hat.shrunken else _Tally
    return RowSum(model, key, lambda piece: _Tally.of(Influence(hat, piece), thresholds, thinned))


def _checked(fit: object, method: Method) -> Fit:
    if isinstance(fit, Model):
        check_gaussian(fit.family, "residuals")
        return method.estimator(fit, "ridge" if method.tuning else "ols").fit(fit)
    if given := list(method.keywords):
        template = N_("{option} applies to a model, and not to a fit. Leave it out, or pass the model.")
        raise OptionError("k_with_fit", template, option=given[0])
    if not isinstance(fit := getattr(fit, "fit", fit), Fit):
        raise OptionError(
            "no_residual_diagnostics",
            N_("Residual diagnostics need a linear fit, or a model. Make one with ols or ridge."),
        )
    return fit


@dataclass(frozen=True, eq=False)
class _Tally:
    """What is kept of a run of rows. Unless all are kept, its size does not depend on their number."""

    parts: tuple[RowMeasures, ...]
    keep_all: bool
    flag_counts: NDArray[np.int64]
    steps: Steps
    sums: tuple[Array, ...]
    """The powers, the auxiliary products and the sandwich. Empty unless least squares has some error."""

    @staticmethod
    def of(placed: Influence, thresholds: Cutoffs, thinned: int | None) -> "_Tally":
        """`thinned` is the number of rows in the data, or None to keep them all."""
        rows = placed.measures(candidates(placed, thresholds, thinned)) if thinned else placed.measures()
        sums: tuple[Array, ...] = ()
        if not placed.hat.shrunken and placed.hat.sigma > 0:
            powers = normality.power_sums(placed.standardized, placed.counts)
            sums = (
                powers,
                unequal_variance.auxiliary_products(placed),
                unequal_variance.sandwich_sums(placed),
            )
        flag_counts = thresholds.flags(rows).sum(axis=1)
        return _Tally((rows,), not thinned, flag_counts, Steps.of(*_stepping(placed)), sums)

    def __add__(self, other: "_Tally") -> "_Tally":
        parts = self.parts + other.parts
        return _Tally(
            parts if self.keep_all or len(parts) < _MAX_PARTS else (shortlist(RowMeasures.joined(parts)),),
            self.keep_all,
            self.flag_counts + other.flag_counts,
            self.steps + other.steps,
            tuple(map(np.add, self.sums, other.sums)),
        )


def _stepping(placed: Influence) -> tuple[Array, Array, Array]:
    """What the Durbin–Watson test takes of each row. Only its p-value needs the basis."""
    return placed.basis[:, : 0 if placed.hat.shrunken else None], placed.weighted_residuals, placed.counts


def _steps_in_order(model: Model, hat: Hat, order: NDArray[np.intp]) -> RowSum[Steps]:
    def finish(parts: list[tuple[Array, Array, Array]]) -> Steps:
        return Steps.of(*(np.concatenate(each)[order] for each in zip(*parts, strict=True)))

    key = None if hat.shrunken else Steps
    return RowSum(model, key, lambda piece: [_stepping(Influence(hat, piece))], finish=finish)


def _order_in_time(model: Model) -> NDArray[np.intp] | None:
    """What sorts the rows by group and period. None if they have no time, or already run in it either way."""
    if (places := model.places) is None or places.periods is None:
        return None
    groups = np.zeros(len(places.periods), dtype=np.intp) if places.groups is None else places.groups
    within = groups[1:] == groups[:-1]
    steps = np.diff(places.periods)[within]
    if np.count_nonzero(~within) == group_count(model) - 1 and ((steps > 0).all() or (steps < 0).all()):
        return None
    ranks = np.argsort(np.argsort(places.group_labels or ("",)))
    return np.lexsort((places.periods, ranks[groups]))


def _tests(model: Model, hat: Hat, tally: _Tally, held: Influence | None) -> Tests:
    """`held` has all the rows, where they are few."""
    if not hat.estimate.residual_share:
        return Tests()
    n, statistic = hat.estimate.spectrum.scaling.count, tally.steps.squares / hat.estimate.residual_share
    if not tally.sums or hat.df < 2:  # With one degree of freedom the design alone shapes the residuals.
        return Tests(DurbinWatson.of(statistic))
    serial, ranked = durbin_watson.approximate_test(statistic, tally.steps, n, hat.df), ShapiroWilk()
    if held is not None and n <= MAX_SHAPIRO_WILK and not (held.counts % 1).any():
        copies = np.repeat(np.arange(len(held.counts)), held.counts.astype(np.intp))
        ranked = normality.shapiro_wilk(held.standardized[copies])
        if n <= MAX_EXACT:
            serial = durbin_watson.exact_test(statistic, held.basis[copies])
    if hat.basis.spectrum.scaling.absorbed:  # Taking out a unit's mean itself correlates its residuals.
        serial = DurbinWatson.of(statistic)
    powers, auxiliary, _sandwich = tally.sums
    # Where every level has two rows, their residuals have one square and their terms opposite signs: p is 1.
    in_pairs = model.effects is not None and n == 2 * max(model.effects.sizes)
    spread = BreuschPagan() if in_pairs else unequal_variance.breusch_pagan(auxiliary)
    return Tests(serial, spread, ranked, normality.jarque_bera(powers))


def _departures(tests: Tests, model: Model) -> Iterator[tuple[Finding, bool]]:
    serial, spread, shape = tests.durbin_watson, tests.breusch_pagan, tests.jarque_bera
    in_order = model.weighting.frequencies is None  # The copies of a counted row were never a sequence.
    if in_order and serial.p_value < SIGNIFICANCE:
        rho = serial.autocorrelation
        correlated = Autocorrelation(statistic=serial.statistic, autocorrelation=rho, p_value=serial.p_value)
        yield correlated, abs(rho) >= _AUTOCORRELATION
    if spread.p_value < SIGNIFICANCE:
        unequal = UnequalVariance(statistic=spread.statistic, df=spread.df, p_value=spread.p_value)
        yield unequal, 2 * spread.original / model.n >= _VARIANCE_SPREAD**2
    by_moments = np.isnan(tests.shapiro_wilk.p_value)
    if (p_value := shape.p_value if by_moments else tests.shapiro_wilk.p_value) < SIGNIFICANCE:
        non_normal = NonNormal(
            test="jarque_bera" if by_moments else "shapiro_wilk",
            p_value=p_value,
            skewness=shape.skewness,
            excess_kurtosis=shape.excess_kurtosis,
        )
        yield non_normal, abs(shape.skewness) >= _SKEWNESS or abs(shape.excess_kurtosis) >= _EXCESS_KURTOSIS


@dataclass(frozen=True, eq=False, repr=False)
class FitWithRows(ModelResult):
    """A fit together with its fitted values and residuals, row by row."""

    kind = "fit_with_rows"
    of_rows = True

    fit: Fit
    residuals: Residuals

    @property
    def findings(self) -> tuple[Finding, ...]:
        return distinct((*self.fit.findings, *self.residuals.findings))

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield from (self.fit, self.residuals)

    def content(self) -> dict[str, object]:
        diagnostics = self.residuals.content()
        rows = diagnostics.pop("rows")
        return {**self.fit.content(), "rows": rows, "residuals": diagnostics}


def with_rows(fit: Fit) -> FitWithRows:
    return FitWithRows(fit.model, fit, residuals(fit, all_rows=True))
