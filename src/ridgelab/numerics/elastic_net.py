"""The elastic net, and so the lasso, solved exactly by an active set.

On the correlation scale it minimizes ½·RSS/SST + l₁‖β‖₁ + ½l₂‖β‖², where l₁ = penalty·l1_ratio and
l₂ is the rest of the penalty. The work is on a square root F of the correlations, R = F′F, whose
condition number is only the root of theirs. F has no more rows than the data, so nothing wide is p × p.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ridgelab.numerics.active_set import ActiveSet, ElasticSet, Indices, LassoSet
from ridgelab.numerics.dd import DD, Array, cross
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary, rounding_noise
from ridgelab.numerics.threads import quiet_blas
from ridgelab.numerics.wide import WideSpectrum

PENALTIES = 100

# What doubles leave of a gradient, or a standardized coefficient, that is exactly 0.
_ROUNDING = 1e-14

# Penalties are tried together, up to this many multiplications at a time.
_WINDOW_WORK = 2**16

# With many columns, only this many spare ones are watched, and the rest are checked after each stretch.
_WATCHED, _STRETCH = 250, 8

# Ridge sets nothing to 0, so its grid starts where that of this l1_ratio does.
_LEAST_RATIO = 1e-3

Trial = Callable[[Array, Array], tuple[Array, Array, Array]]
"""From l₁ and l₂ to the active coefficients, the residuals, and each watched column's gradient g as
sign(g)·max(|g| − l₁, 0)."""


@dataclass(frozen=True, eq=False)
class ElasticNet:
    """The solutions for one set of data and one `l1_ratio`. Coefficients are standardized."""

    spectrum: Spectrum
    l1_ratio: float = 1.0

    @cached_property
    def _root(self) -> tuple[Array, Array]:
        """F′, with a row for each term, and the target t, such that F′t holds the correlations with y."""
        spectrum = self.spectrum
        roots = np.sqrt(spectrum.values)
        if isinstance(spectrum, WideSpectrum):
            return spectrum.loadings(), roots * spectrum.coordinates
        return np.ascontiguousarray(spectrum.vectors * roots), roots * spectrum.coordinates

    @cached_property
    def _dependent(self) -> bool:
        return bool(self.spectrum.rank < np.count_nonzero(self.spectrum.scaling.inverse_lengths))

    @cached_property
    def _noise(self) -> float:
        """How far apart rounding may have put two columns that are the same."""
        if not self._dependent:
            return _ROUNDING
        scaling = self.spectrum.scaling
        offsets = np.abs(scaling.means * scaling.inverse_lengths).max(keepdims=True)
        stored = rounding_noise(np.ones(1), offsets, scaling.total_weight, np.array([2.0**-53]))
        return 10 * _ROUNDING + float(stored[0])

    def grid(self, count: int = PENALTIES) -> Array:
        """Penalties evenly spaced in the logarithm, from the least that keeps no term to a negligible one."""
        spectrum, (columns, target) = self.spectrum, self._root
        largest = float(np.abs(columns @ target).max(initial=0.0))
        if largest <= _ROUNDING:
            return np.geomspace(1.0, 1e-4, count)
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
        return np.geomspace(largest / ratio, max(least, 1e-12 * largest), count)

    def path(self, penalties: Array) -> Array:
        """Terms by penalties, which should fall. The error is about 10⁻¹⁶ times the condition number of F."""
        if not self.l1_ratio:
            values = self.spectrum.values[:, None]
            return self.spectrum.expand(self.spectrum.coordinates[:, None] * values / (values + penalties))
        return self._follow(self._empty_set(penalties), penalties).T

    def solve(self, penalty: float, summary: Summary | None = None) -> Array:
        """The coefficients at one penalty. The `summary` behind the spectrum brings them to ten digits.

        Where several solutions are equally good, this is the one on the path along `grid`.
        """
        if not self.l1_ratio or not self._root[1].any():
            return self.path(np.array([penalty]))[:, 0]
        grid, last = self.grid(), np.array([penalty])
        active = self._empty_set(last)
        if self._dependent or len(active.columns) > _WATCHED:
            self._follow(active, np.append(grid[grid > penalty], penalty))
        else:
            self._follow(active, last)
        active.refresh()
        if summary is None:
            return self._follow(active, last)[0]
        terms = len(active.columns)
        tolerance = self._noise if self._dependent else _ROUNDING * min(self.spectrum.values[-1], 1.0)
        trial = partial(_precise_trial, active, _precise_correlations(summary, self.spectrum))
        found = np.zeros((1, terms))
        _descend(active, trial, np.arange(terms), *self._split(last), found, tolerance)
        return found[0]

    def residual_shares(self, coefficients: Array) -> Array:
        """RSS/SST for each column of coefficients."""
        columns, target = self._root
        return self.spectrum.residual_share + ((target - coefficients.T @ columns) ** 2).sum(axis=-1)

    def effective_df(self, coefficients: Array, penalty: float) -> float:
        """The trace of the hat matrix of the terms kept. For the lasso it is their number."""
        kept, l2 = np.flatnonzero(coefficients), penalty * (1 - self.l1_ratio)
        if not l2:
            return float(min(len(kept), self.spectrum.rank))
        values = np.linalg.svd(self._root[0][kept], compute_uv=False) ** 2
        return float((values / (values + l2)).sum())

    def _split(self, penalties: Array) -> tuple[Array, Array]:
        return penalties * self.l1_ratio, penalties * (1 - self.l1_ratio)

    def _empty_set(self, penalties: Array) -> ActiveSet:
        kind = ElasticSet if self._split(penalties)[1].all() else LassoSet
        return kind(*self._root, self._noise)

    def _follow(self, active: ActiveSet, penalties: Array) -> Array:
        """A row of coefficients for each penalty, starting from `active` and leaving it at the last."""
        (columns, target), (l1, l2) = self._root, self._split(penalties)
        found = np.zeros((len(penalties), len(columns)))
        with quiet_blas(len(target)):
            if len(columns) <= 3 * _WATCHED:
                trial = partial(_plain_trial, active, columns)
                _descend(active, trial, np.arange(len(columns)), l1, l2, found, self._noise)
                return found
            done, steepness = 0, np.abs(columns @ target)
            missed = np.zeros(len(columns), dtype=bool)
            while done < len(penalties):
                place = min(_WATCHED + 3 * len(active.indices) // 2, len(columns))
                watched = missed | (steepness >= np.partition(steepness, -place)[-place] - self._noise)
                watched[active.indices] = True
                stretch, indices = slice(done, done + _STRETCH), np.flatnonzero(watched)
                trial = partial(_plain_trial, active, columns[indices])
                found[stretch] = 0.0
                residuals = _descend(
                    active, trial, indices, l1[stretch], l2[stretch], found[stretch], self._noise
                )
                gradients = np.abs(residuals @ columns.T)
                beyond = (gradients > l1[stretch, None] + self._noise) & ~watched
                good = int(np.append(beyond.any(axis=1), True).argmax())
                missed = beyond.any(axis=0) if good else watched | beyond[0]
                done, steepness = done + good, gradients[-1]
        return found


def _descend(
    active: ActiveSet, trial: Trial, watched: Indices, l1: Array, l2: Array, found: Array, tolerance: float
) -> Array:
    """Fill `found` with the solutions among the `watched` columns, and give their residuals.

    An active set serves for a run of penalties. At the first where it fails, a coefficient with the wrong
    sign leaves, or else a column whose gradient exceeds l₁ enters. Each change lowers the objective, so only
    rounding can bring a set back, and then it is the solution.
    """
    window = _WINDOW_WORK // max(len(watched) * len(active.target), 1) or 1
    all_residuals = np.empty((len(l1), len(active.target)))
    done, seen = 0, set()
    while done < len(l1):
        ahead = slice(done, done + window)
        coefficients, residuals, gradients = trial(l1[ahead], l2[ahead])
        wrong = coefficients * active.signs <= _ROUNDING
        steep = np.abs(gradients) > tolerance
        steep[:, watched.searchsorted(active.indices)] = False
        crossed = wrong.any(axis=1)
        failed = crossed | steep.any(axis=1)
        good = int(failed.argmax())
        if not failed[good]:
            good = len(failed)
        elif not crossed[good]:
            state = done + good, np.sort((active.indices + 1) * active.signs).tobytes()
            if state in seen:
                failed, good = failed[: good + 1], good + 1
            seen.add(state)
        if good:
            found[done : done + good, active.indices] = coefficients[:good]
            all_residuals[done : done + good] = residuals[:good]
            active.point = coefficients[good - 1]
            done += good
        if good == len(failed):
            continue
        if crossed[good]:
            active.step_towards(coefficients[good], wrong[good])
        else:
            active.point = coefficients[good]
            active.admit(watched[steep[good]], gradients[good, steep[good]])
    return all_residuals


def _plain_trial(active: ActiveSet, watched: Array, l1: Array, l2: Array) -> tuple[Array, Array, Array]:
    coefficients, residuals = active.solve(l1, l2)
    gradients, bounds = residuals @ watched.T, l1[:, None]
    return coefficients, residuals, gradients - np.minimum(np.maximum(gradients, -bounds), bounds)


def _precise_correlations(summary: Summary, spectrum: Spectrum) -> DD:
    """Of [X, y], in double-doubles. A column that takes no part has zeros."""
    varying = np.append(spectrum.scaling.inverse_lengths > 0, True)
    inverse = DD.zeros(len(varying))
    inverse[varying] = 1.0 / summary.scatter.diagonal()[varying].sqrt()
    return summary.scatter * inverse[:, None] * inverse[None, :]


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
