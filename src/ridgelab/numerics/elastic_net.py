"""The elastic net, and so the lasso, solved exactly by an active set.

On the correlation scale it minimizes ½·RSS/SST + l₁‖β‖₁ + ½l₂‖β‖², where l₁ = penalty·l1_ratio and
l₂ is the rest of the penalty.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ridgelab.numerics.active_set import ActiveSet
from ridgelab.numerics.dd import DD, Array, by_strips, cross
from ridgelab.numerics.descent import ROUNDING, WATCHED, Root, descend, split
from ridgelab.numerics.pivoting import Pivoting
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.threads import quiet_blas

PENALTIES = 100

# Ridge sets nothing to 0, so its grid starts where that of this l1_ratio does.
_LEAST_RATIO = 1e-3


@dataclass(frozen=True, eq=False)
class Net:
    """The solutions for one set of data and one `l1_ratio`. Coefficients are standardized."""

    spectrum: Spectrum
    l1_ratio: float = 1.0
    growth: float | None = None
    """If given, `path` may have 0 for any fit whose RSS is more than this many times the last fit's."""

    @cached_property
    def _root(self) -> Root:
        return Root.of(self.spectrum)

    @cached_property
    def _pivoting(self) -> Pivoting | None:
        return Pivoting.of(self.spectrum)

    @cached_property
    def grid(self) -> Array:
        """Penalties evenly spaced in the logarithm, from the least that keeps no term to a negligible one."""
        spectrum, columns, target = self.spectrum, self._root.columns, self._root.target
        largest = float(np.abs(columns @ target).max(initial=0.0))
        if largest <= ROUNDING:
            return np.geomspace(1.0, 1e-4, PENALTIES)
        ratio = max(self.l1_ratio, _LEAST_RATIO)
        if spectrum.df_residual:
            # The weakest component is left alone once l₁ is small beside the noise in its gradient,
            # and l₂ beside its eigenvalue.
            weakest = spectrum.values[-1]
            least = min(1e-4 * largest, 0.01 * np.sqrt(spectrum.variance * weakest))
            least = min(least, 0.01 * weakest) if self.l1_ratio < 1 else least
        else:
            # The fit ends by passing through every row. A factor common to the columns says nothing of when.
            least = 0.01 * min(largest, np.abs(columns[:, 1:] @ target[1:]).max() or largest)
            least = least / max(ratio, 0.1)
        return np.geomspace(largest / ratio, max(least, 1e-12 * largest), PENALTIES)

    @cached_property
    def path(self) -> Array:
        """Terms by the penalties of `grid`. Its error is about 10⁻¹⁶ times the terms' condition number."""
        return self.along(self.grid, self.growth)

    def along(self, penalties: Array, growth: float | None = None) -> Array:
        """Terms by these penalties, which fall."""
        if not self.l1_ratio:
            values = self.spectrum.values[:, None]
            return self.spectrum.expand(self.spectrum.coordinates[:, None] * values / (values + penalties))
        with quiet_blas(self.spectrum.rank):
            found = self._pivoting.path(*split(penalties, self.l1_ratio), growth) if self._pivoting else None
        return self._root.path(penalties, self.l1_ratio) if found is None else found

    def solve(self, penalty: float, summary: Summary | None = None) -> Array:
        """The coefficients at one penalty. The `summary` behind the spectrum brings them to ten digits.

        Where several solutions are equally good, this is the one on the path along `grid`.
        """
        root, last = self._root, np.array([penalty])
        if not self.l1_ratio or not root.target.any():
            return self.along(last)[:, 0]
        active, terms = root.empty_set(last, self.l1_ratio), len(root.columns)
        above = self.grid if root.dependent or terms > WATCHED else last
        active.start_from(self.along(np.append(above[above > penalty], penalty))[:, -1])
        active.refresh()
        if summary is None:
            return root.follow(active, last, self.l1_ratio).ravel()
        tolerance = root.noise if root.dependent else ROUNDING * min(self.spectrum.values[-1], 1.0)
        trial = partial(_precise_trial, active, _precise_correlations(summary, self.spectrum))
        found = np.zeros((1, terms))
        descend(active, trial, np.arange(terms), *split(last, self.l1_ratio), found, tolerance)
        return found.ravel()

    def residual_shares(self, coefficients: Array) -> Array:
        """RSS/SST for each column of coefficients."""
        columns, target = self._root.columns, self._root.target
        shares: Array = self.spectrum.residual_share + ((target - coefficients.T @ columns) ** 2).sum(axis=-1)
        return shares

    def effective_df(self, coefficients: Array, penalties: Array) -> Array:
        """For each column, the trace of the hat matrix of the terms kept. For the lasso, their number."""
        kept, l2 = coefficients.T != 0, split(penalties, self.l1_ratio)[1]
        if not l2.any():
            counts: Array = np.minimum(kept.sum(axis=1), self.spectrum.rank).astype(float)
            return counts
        if self._pivoting:
            return np.array(list(map(self._pivoting.effective_df, kept, l2)))
        starts = np.flatnonzero(np.append(True, (kept[1:] != kept[:-1]).any(axis=1)))
        traces = []
        for start, run in zip(starts, np.split(l2, starts[1:]), strict=True):
            values = np.linalg.svd(self._root.columns[kept[start]], compute_uv=False) ** 2
            traces.append((values / (values + run[:, None])).sum(axis=1))
        return np.concatenate(traces)


def _precise_correlations(summary: Summary, spectrum: Spectrum) -> DD:
    """Of [X, y], in double-doubles. A column that takes no part has zeros."""
    varying = np.append(spectrum.scaling.in_fit, True)
    inverse = DD.zeros(len(varying))
    inverse[varying] = 1.0 / summary.scatter.diagonal()[varying].sqrt()
    scatter = summary.scatter
    return by_strips(lambda rows: scatter[rows] * inverse[rows, None] * inverse[None, :], scatter.hi.shape)


def _precise_trial(active: ActiveSet, joint: DD, l1: Array, l2: Array) -> tuple[Array, Array, Array]:
    """For one penalty, with iterative refinement in double-doubles."""
    first, residuals = active.solve(l1, l2)
    coefficients, kept = DD.of(first[0]), joint[active.indices, :-1]
    gradients = joint[-1, :-1] - cross(kept, coefficients[:, None])[:, 0]
    for _ in range(3):
        excess = gradients[active.indices] - coefficients * l2 - l1 * active.signs
        coefficients = coefficients + active.divide(excess.hi, l2[0])
        gradients = joint[-1, :-1] - cross(kept, coefficients[:, None])[:, 0]
    signs = np.sign(gradients.hi)
    return coefficients.hi[None], residuals, (signs * np.maximum((gradients * signs - l1).hi, 0.0))[None]
