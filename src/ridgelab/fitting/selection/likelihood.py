"""Stepwise selection for a family other than the Gaussian: each trial is a likelihood-ratio test.

Unlike Wald's test, that one stays sound where a term separates the outcomes.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ridgelab.fitting.selection.subset import Subset, Trials
from ridgelab.model.problem import Problem
from ridgelab.model.problem.penalized import PenaltyPath, at_weights
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import chi2_upper
from ridgelab.numerics.summary import Summary

# A smaller change in the deviance is the error of the fits.
_NO_CHANGE = 1e-6


@dataclass(frozen=True)
class LikelihoodStep:
    """A change of model, and the model after it."""

    step: int
    entered: tuple[str, ...]
    removed: tuple[str, ...]
    deviance: float
    """Where the terms separate the outcomes, the least that it can approach."""
    chi_squared: float
    """Tests the smaller of the two models against the larger."""
    df_change: int
    p_change: float
    aic: float
    bic: float
    vif: float = np.nan
    """Of the term removed, in elimination by VIF."""


@dataclass(frozen=True, eq=False)
class LikelihoodTrials(Trials):
    change: Callable[[int], float]
    """From a term to what moving it does to the deviance."""

    @cached_property
    def chi_squared(self) -> Array:
        tried = (self.df > 0) & (self.df_residual > 0)
        return np.array([self.change(term) if each else np.nan for term, each in enumerate(tried)])

    @cached_property
    def f(self) -> Array:
        return self.chi_squared / np.maximum(self.df, 1)

    @cached_property
    def p_value(self) -> Array:
        return np.array(list(map(chi2_upper, self.chi_squared, self.df)))

    def improvement(self, n: float, penalty: float) -> Array:
        return self.chi_squared - penalty * self.df


class LikelihoodSubset(Subset):
    """Which terms can be fitted at all is decided as for least squares."""

    def __init__(self, summary: Summary, problem: Problem, *, by_vif: bool) -> None:
        super().__init__(summary, problem.design)
        self._problem, self._by_vif = problem, by_vif
        self._deviances: dict[tuple[int, ...], float] = {}

    def deviance(self, columns: tuple[int, ...]) -> float:
        if columns not in self._deviances:
            self._deviances[columns] = PenaltyPath(self._problem.keep(columns)).least_deviance()
        return self._deviances[columns]

    def entries(self, wanted: Mask) -> LikelihoodTrials:
        return self._tested(super().entries(wanted))

    def removals(self, wanted: Mask) -> LikelihoodTrials:
        """A VIF is at the weights of the fit with the terms that are inside."""
        trials = self._tested(super().removals(wanted))
        if self._by_vif and self.columns:
            weighted = at_weights(self._problem.keep(self.columns))
            own = Subset(weighted.summary, weighted.design)
            for term in range(len(own.names)):
                own.enter(term)
            trials.tolerance[[self.names.index(name) for name in own.names]] = own.removals(
                own.inside
            ).tolerance
        return trials

    def step(self, before: tuple[int, ...], number: int, terms: tuple[str, ...]) -> LikelihoodStep:
        """That which moved `terms`, from the columns that were inside `before`."""
        after, totals = self.columns, self.totals
        deviance, change = self.deviance(after), self._change(before, after)
        df, size = abs(len(after) - len(before)), len(after) + totals.intercept
        entered, removed = ((), terms) if len(after) < len(before) else (terms, ())
        aic, bic = deviance + 2 * size, deviance + float(np.log(totals.n)) * size
        return LikelihoodStep(
            number, entered, removed, deviance, change, df, chi2_upper(change, df), aic, bic
        )

    def _change(self, first: tuple[int, ...], second: tuple[int, ...]) -> float:
        change = abs(self.deviance(first) - self.deviance(second))
        return change if change > _NO_CHANGE else 0.0

    def _tested(self, trials: Trials) -> LikelihoodTrials:
        now, inside = self.columns, self.inside.copy()

        def change(term: int) -> float:
            move = set.difference if inside[term] else set.union
            return self._change(now, tuple(sorted(move(set(now), self.groups[term]))))

        return LikelihoodTrials(
            **{each.name: getattr(trials, each.name) for each in fields(Trials)}, change=change
        )
