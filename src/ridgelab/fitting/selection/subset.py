"""A subset of a model's terms, and what moving each term in or out would do. A factor moves whole."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.estimators.steps import SharedSums, Stage
from ridgelab.fitting.selection.sweep import Sweep
from ridgelab.model.formula import Design
from ridgelab.model.formula.factors import Level
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.decompose import LARGEST_NOISE
from ridgelab.numerics.distributions import f_upper
from ridgelab.numerics.summary import Summary


@dataclass(frozen=True, eq=False)
class Trials:
    """One entry for each term: the model with it against the model without it. NaN where not tried."""

    df: Array
    """0 for a term that is constant, or depends exactly on those inside."""
    without: Array
    """1 − R² without the term."""
    within: Array
    """1 − R² with it."""
    df_residual: Array
    """With it."""
    tolerance: Array
    """The share of its variance that the others leave. For a factor it is GVIF^(−1/df)."""
    least_tolerance: Array
    """The least tolerance of any term after entering it."""
    coefficient: Array
    """Its standardized coefficient once entered, if it is one column."""

    @staticmethod
    def blank(size: int) -> "Trials":
        return Trials(*np.full((len(fields(Trials)), size), np.nan))

    @cached_property
    def f(self) -> Array:
        gain = np.maximum(self.without - self.within, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(gain == 0, 0.0, gain / self.df / (self.within / self.df_residual))

    @cached_property
    def p_value(self) -> Array:
        return np.asarray(f_upper(self.f, self.df, self.df_residual))

    def improvement(self, n: float, penalty: float) -> Array:
        """How much lower n·ln(RSS) + penalty·coefficients is with the term than without it."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return n * np.log1p(self.f * self.df / self.df_residual) - penalty * self.df


class Subset:
    """Starts empty. Terms are numbered as in `Design.groups`."""

    def __init__(self, summary: Summary, design: Design) -> None:
        self.totals = SharedSums.of(summary, design.intercept)
        self.names = tuple(design.groups)
        self.groups = tuple(design.groups.values())
        self.inside = np.zeros(len(self.groups), dtype=bool)
        self.margins = _margins(design)
        """Whether the term of each row is an interaction that contains the term of each column."""
        self._sweep = Sweep.of(summary if design.intercept else summary.about_zero())
        self._correlations = self._sweep.values.copy()
        self._first = np.array([group[0] for group in self.groups], dtype=np.intp)
        self._single = np.array([len(group) == 1 for group in self.groups], dtype=bool)

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns inside. A factor's column that depends exactly on others is not among them."""
        return tuple(np.flatnonzero(self._sweep.inside).tolist())

    @property
    def stage(self) -> Stage:
        rank = int(self._sweep.inside.sum())
        return Stage(rank, float(self._beyond_noise(self._sweep.values[-1, -1])) if rank else 1.0)

    def is_constant(self, term: int) -> bool:
        return not self._correlations.diagonal()[list(self.groups[term])].any()

    def enter(self, term: int) -> None:
        self.inside[term] = bool(self._sweep.take(self.groups[term]))

    def remove(self, term: int) -> None:
        for index in self._held(term):
            self._sweep.toggle(index)
        self.inside[term] = False

    def entries(self, wanted: Mask) -> Trials:
        """Try entering each of the `wanted` terms that is outside."""
        trials, wanted = Trials.blank(len(self.groups)), wanted & ~self.inside
        terms, sweep = np.flatnonzero(wanted & self._single), self._sweep
        residuals = sweep.values.diagonal()[self._first[terms]]
        free = residuals > sweep.floors(self._first[terms])
        trials.df[wanted] = trials.tolerance[wanted] = trials.least_tolerance[wanted] = 0
        terms, residuals = terms[free], residuals[free]
        columns, watched = self._first[terms], self._first[self.inside & self._single]
        inflation = sweep.values[columns].take(watched, axis=1) ** 2 / residuals[:, None]
        inflation -= sweep.values.diagonal()[watched]
        trials.df[terms] = 1
        trials.within[terms] = sweep.residual_share_after(columns)
        trials.tolerance[terms] = residuals
        trials.least_tolerance[terms] = np.minimum(residuals, 1 / inflation.max(axis=1, initial=1.0))
        trials.coefficient[terms] = sweep.values[columns, -1] / residuals
        for term in np.flatnonzero(wanted & ~self._single).tolist():
            self._try_entering_factor(term, watched, trials)
        stage = self.stage
        trials.within[:] = self._beyond_noise(trials.within)
        trials.without[wanted] = stage.residual_share
        trials.df_residual[:] = self.totals.df - stage.rank - trials.df
        return trials

    def removals(self, wanted: Mask) -> Trials:
        """Try removing each of the `wanted` terms that is inside."""
        trials, wanted, sweep = Trials.blank(len(self.groups)), wanted & self.inside, self._sweep
        terms = np.flatnonzero(wanted & self._single)
        trials.df[terms] = 1
        trials.without[terms] = sweep.residual_share_after(self._first[terms])
        trials.tolerance[terms] = -1 / sweep.values.diagonal()[self._first[terms]]
        for term in np.flatnonzero(wanted & ~self._single).tolist():
            held = self._held(term)
            part = sweep.part(held)
            trials.tolerance[term] = self._factor_tolerance(held, -part.values[:-1, :-1])
            for index in range(len(held)):
                part.toggle(index)
            trials.df[term], trials.without[term] = len(held), part.values[-1, -1]
        stage = self.stage
        trials.without[:] = self._beyond_noise(trials.without)
        trials.within[wanted], trials.df_residual[wanted] = stage.residual_share, self.totals.df - stage.rank
        return trials

    def _try_entering_factor(self, term: int, watched: NDArray[np.intp], trials: Trials) -> None:
        group, values = self.groups[term], self._sweep.values
        part = self._sweep.part(group)
        if not (taken := part.take(range(len(group)))):
            return
        columns, inverse = [group[index] for index in taken], -part.values[np.ix_(taken, taken)]
        coefficients = values[:, columns][watched]
        inflation = (coefficients @ inverse * coefficients).sum(axis=1) - values.diagonal()[watched]
        trials.df[term], trials.within[term] = len(taken), part.values[-1, -1]
        trials.tolerance[term] = tolerance = self._factor_tolerance(columns, inverse)
        trials.least_tolerance[term] = min(tolerance, 1 / inflation.max(initial=1.0))

    def _factor_tolerance(self, columns: list[int], inverse: Array) -> float:
        """GVIF is det R₁₁ · det (R⁻¹)₁₁, whatever the baseline."""
        blocks = self._correlations[np.ix_(columns, columns)], inverse
        return float(np.exp(-sum(np.linalg.slogdet(block)[1] for block in blocks) / len(columns)))

    def _held(self, term: int) -> list[int]:
        return [index for index in self.groups[term] if self._sweep.inside[index]]

    def _beyond_noise(self, residual_share: Array) -> Array:
        """`residual_share`, or 0 where the fit is exact but for rounding."""
        noise = min(self._sweep.floors([-1])[0], LARGEST_NOISE)
        return np.where(residual_share <= noise, 0.0, residual_share)


def _margins(design: Design) -> Mask:
    firsts = (design.features[group[0]].parts for group in design.groups.values())
    variables = [{part.factor if isinstance(part, Level) else part for part in parts} for parts in firsts]
    margins = np.zeros((len(variables),) * 2, dtype=bool)
    for term, own in enumerate(variables):
        if len(own) > 1:
            margins[term] = [other < own for other in variables]
    return margins
