"""The errors of a panel's differences: each group's own shocks, and shocks that all share in a period.

Both follow one AR(1) process. The shared ones raise only the variance of the periods' means, so the
cross-products are kept in two parts, and the mixture runs over the shared part of the variance as over ρ.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.inference.differences import Differences, Run
from ridgelab.inference.series import Mixture
from ridgelab.numerics.dd import Array

_RATIOS = np.exp(np.arange(-8, 10.1, 0.4))
"""Of the variance of the shared shocks to that of a group's own."""

_LEAST_LOG_WEIGHT = -9.0


class Shocks(NamedTuple):
    mixture: Mixture
    shared: Array
    """For each of its fits, the variance of the shared shocks, as a multiple of its s²."""


@dataclass(frozen=True, eq=False)
class SharedShocks:
    """Plain data, which is saved with a fit."""

    within: Array
    """The products of `Differences`, for what is left after taking out each period's mean."""
    between: Array
    """Those for the periods' means."""
    periods: float
    """How many have a difference."""
    groups: float
    """How many groups such a period has, on average."""
    weight: float
    """The mean weight of a difference."""

    @staticmethod
    def of(run: Run, periods: Array, reduction: Array) -> "SharedShocks":
        """`run` has the groups one after another, with gaps between. `periods` are its rows' true ones."""
        steps, present = run.steps()
        steps, roots = steps @ reduction, np.sqrt(2 * present / (1 / run.weights[1:] + 1 / run.weights[:-1]))
        distinct, codes = np.unique(periods[1:], return_inverse=True)
        totals = np.bincount(codes, roots**2)
        used = totals > 0
        sums = np.column_stack([np.bincount(codes, roots * column) for column in steps.T])
        steps -= roots[:, None] * (sums / np.where(used, totals, 1)[:, None])[codes]
        return SharedShocks(
            _products(run.periods[1:][present > 0], steps[present > 0]),
            _products(distinct[used], sums[used] / np.sqrt(totals[used])[:, None]),
            float(used.sum()),
            float(present.sum() / used.sum()),
            float(totals.sum() / present.sum()),
        )

    def mixed(self, df: float, stretches: float) -> Shocks:
        """The fits that have any weight. The shared part of the variance has the arcsine prior."""
        heights = np.array([self._at(ratio, df, stretches)[1].max() for ratio in _RATIOS])
        parts: list[tuple[NDArray, ...]] = []
        for ratio in _RATIOS[heights > heights.max() + _LEAST_LOG_WEIGHT]:
            fits, logs = self._at(ratio, df, stretches)
            logs -= heights.max()
            shared = np.full(len(logs), ratio / self.weight)
            each = (fits.correlations, np.exp(logs), fits.estimates, fits.variances, fits.inverses, shared)
            parts.append(tuple(values[logs > _LEAST_LOG_WEIGHT] for values in each))
        correlations, weights, estimates, variances, inverses, shared = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return Shocks(Mixture(correlations, weights / weights.sum(), estimates, variances, inverses), shared)

    def _at(self, ratio: float, df: float, stretches: float) -> tuple[Mixture, Array]:
        """The fits at one ratio, and the logarithm of each one's prior times its restricted likelihood."""
        inflation = 1 + self.groups * ratio
        fits = Mixture.of(self.within + self.between / inflation, df, stretches)
        twice = (
            stretches * np.log1p(-(fits.correlations**2))
            - self.periods * np.log(inflation)
            - df * np.log(fits.variances)
            + np.linalg.slogdet(fits.inverses)[1]
        )
        return fits, twice / 2 + np.log(np.sqrt(ratio) / (1 + ratio))


def _products(periods: Array, steps: Array) -> Array:
    """Those of `Differences` for these steps, each of which ends in its period."""
    starts = np.flatnonzero(np.diff(periods, prepend=-np.inf) != 1)
    # Each stretch opens with a row of its own, two periods clear of the one before.
    times = np.arange(len(steps)) + 2.0 * np.searchsorted(starts, np.arange(len(steps)), "right")
    times = np.insert(times, starts, times[starts] - 1)
    levels = np.insert(steps, starts, 0, axis=0).cumsum(axis=0)
    return Differences.of(Run(times, levels, np.ones(len(times)))).products
