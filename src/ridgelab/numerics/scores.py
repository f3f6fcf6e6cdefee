"""How well log odds tell a yes from a no: the ROC curve and its area, calibration and Hosmer–Lemeshow."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper

MAX_SCORES = 500_000
"""The AUC and the Hosmer–Lemeshow test are exact for this many distinct fitted probabilities. Past that,
neighbours are pooled, which moves the AUC by less than 0.00001."""

# Log odds are taken to this grid, so that rows that are alike tie whatever the order of the arithmetic.
_GRID = 2.0**-32

_GROUPS = 10


class Calibration(NamedTuple):
    """Groups of observations, from the least probable to the most."""

    sizes: Array
    observed: Array
    """The number of events in each."""
    expected: Array
    """The sum of its probabilities."""


@dataclass(frozen=True, eq=False)
class Scores:
    """The weight of the events, and of the other observations, at each log odds.

    Those of blocks of rows add up, in bounded memory.
    """

    parts: tuple[Array, ...]
    """Each has three rows: log odds, events and others."""

    @staticmethod
    def of(log_odds: Array, y: Array, weights: Array | None = None) -> "Scores":
        weights = np.ones(len(y)) if weights is None else weights
        return Scores((np.array([log_odds, weights * y, weights * (1 - y)]),))

    def __add__(self, other: "Scores") -> "Scores":
        both = Scores(self.parts + other.parts)
        return Scores((both._table,)) if sum(part.shape[1] for part in both.parts) > 2 * MAX_SCORES else both

    @cached_property
    def _table(self) -> Array:
        table = np.concatenate(self.parts, axis=1)
        table = table.take(table[0].argsort(), axis=1)
        starts = np.flatnonzero(np.diff(np.round(table[0] / _GRID), prepend=-np.inf))
        if len(starts) > MAX_SCORES:
            before = np.append(0, np.cumsum(table[1] + table[2]))
            shares = np.floor(before[starts] / before[-1] * MAX_SCORES)
            starts = starts[np.flatnonzero(np.diff(shares, prepend=-1))]
        return table if len(starts) == table.shape[1] else _pooled(table, starts)

    @property
    def log_odds(self) -> Array:
        """Each once, from the least."""
        return self._table[0, :]

    @property
    def events(self) -> Array:
        return self._table[1, :]

    @property
    def others(self) -> Array:
        return self._table[2, :]

    @property
    def auc(self) -> float:
        """The chance that an event scores higher than another observation. A tie counts a half."""
        return float(np.average(_share_below(self.others), weights=self.events))

    @property
    def auc_std_error(self) -> float:
        """That of DeLong, DeLong and Clarke-Pearson (1988), for independent observations."""
        placements = (self.events, _share_below(self.others)), (self.others, 1 - _share_below(self.events))
        if min(self.events.sum(), self.others.sum()) <= 1:
            return np.nan
        variances = (n @ (share - self.auc) ** 2 / (n.sum() * (n.sum() - 1)) for n, share in placements)
        return float(np.sqrt(sum(variances)))

    def roc(self, points: int = 1000) -> tuple[Array, Array]:
        """1 − specificity and sensitivity, from (0, 0) to (1, 1), at no more than about so many points."""
        false, true = (np.append(0, np.cumsum(n[::-1])) / n.sum() for n in (self.others, self.events))
        kept = np.unique(np.searchsorted(false + true, np.linspace(0, 2, points)).clip(max=len(true) - 1))
        return (false, true) if len(true) <= points else (false[kept], true[kept])

    def calibration(self) -> Calibration:
        """About ten groups of equal size, formed as SPSS and SAS form them, which never part equal scores."""
        sizes = self.events + self.others
        table = np.array([sizes, self.events, sizes * special.expit(self.log_odds)])
        return Calibration(*np.add.reduceat(table, _group_starts(sizes), axis=1))

    def hosmer_lemeshow(self) -> tuple[float, int, float]:
        """χ², its degrees of freedom and p. With fewer than three groups there is no test."""
        sizes, observed, expected = self.calibration()
        if (df := len(sizes) - 2) < 1:
            return np.nan, 0, np.nan
        variances = np.maximum(expected * (1 - expected / sizes), np.finfo(float).eps)
        chi_squared = float(((observed - expected) ** 2 / variances).sum())
        return chi_squared, df, chi2_upper(chi_squared, df)


def _pooled(table: Array, starts: NDArray[np.intp]) -> Array:
    """Each run as one, at its mean log odds."""
    runs = np.repeat(np.arange(len(starts)), np.diff(starts, append=table.shape[1]))
    moments, events, others = (
        np.bincount(runs, row) for row in (table[0] * (table[1] + table[2]), *table[1:])
    )
    return np.array([moments / (events + others), events, others])


def _share_below(weights: Array) -> Array:
    return (np.cumsum(weights) - weights / 2) / float(weights.sum())


def _group_starts(sizes: Array) -> list[int]:
    """A tie joins a group that is short of a tenth of the total, if half of it fits.

    A last group of no more than half that size joins the one before.
    """
    if len(sizes) <= _GROUPS:
        return list(range(len(sizes)))
    before = np.append(0, np.cumsum(sizes))
    target = max(np.floor(before[-1] / _GROUPS + 0.5), 1)
    starts = [0]
    while (end := int(np.searchsorted(before, full := before[starts[-1]] + target))) <= len(sizes):
        end -= bool(end - 1 > starts[-1] and before[end - 1] + sizes[end - 1] // 2 > full)
        if end == len(sizes) or len(starts) == _GROUPS:
            break
        starts.append(end)
    return starts[:-1] if len(starts) > 1 and before[-1] - before[starts[-1]] <= target // 2 else starts
