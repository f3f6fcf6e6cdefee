"""The elastic net along a list of penalties, by descent from one active set to the next.

The work is on a square root F of the correlations, R = F′F, whose condition number is only the root of
theirs. F has no more rows than the data, so nothing wide is p × p.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ridgelab.numerics.active_set import ActiveSet, ElasticSet, Indices, LassoSet
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Scaling, Spectrum
from ridgelab.numerics.summary import rounding_noise
from ridgelab.numerics.threads import quiet_blas
from ridgelab.numerics.wide import WideSpectrum, standardized_rows

# What doubles leave of a gradient, or a standardized coefficient, that is exactly 0.
ROUNDING = 1e-14

# Penalties are tried together, up to this many multiplications at a time.
_WINDOW_WORK = 2**17

# With l₂, trying several together takes a singular value decomposition, which pays only for so few columns.
_FEW_COLUMNS = 40

# With many columns, only this many spare ones are watched, and the rest are checked after each stretch.
WATCHED, _STRETCH = 100, 8

Trial = Callable[[Array, Array], tuple[Array, Array, Array]]
"""From l₁ and l₂ to the active coefficients, the residuals, and each watched column's gradient g as
sign(g)·max(|g| − l₁, 0)."""


@dataclass(frozen=True, eq=False)
class Root:
    scaling: Scaling
    columns: Array
    """F′, with a row for each term."""
    target: Array
    """t, such that F′t holds the correlations with the response."""
    dependent: bool
    """Whether some of the terms that vary are combinations of others."""
    floor: float = 0.0
    """No set of the terms that vary has a smaller eigenvalue."""

    @staticmethod
    def of(spectrum: Spectrum) -> "Root":
        roots, scaling = np.sqrt(spectrum.values), spectrum.scaling
        columns = spectrum.loadings() if isinstance(spectrum, WideSpectrum) else spectrum.vectors * roots
        dependent = bool(spectrum.rank < np.count_nonzero(scaling.inverse_lengths))
        floor = 0.0 if dependent or not spectrum.rank else float(spectrum.values[-1])
        return Root(scaling, np.ascontiguousarray(columns), roots * spectrum.coordinates, dependent, floor)

    @staticmethod
    def of_wide(rows: Rows, rounding: Array) -> "Root":
        """The standardized rows are a root themselves, at a fraction of the cost of their spectrum."""
        scaling, x, y = standardized_rows(rows, rounding)
        return Root(scaling, x.T, y, dependent=True)

    @cached_property
    def noise(self) -> float:
        """How far apart rounding may have put two columns that are the same."""
        if not self.dependent:
            return ROUNDING
        offsets = np.abs(self.scaling.means * self.scaling.inverse_lengths).max(keepdims=True)
        stored = rounding_noise(np.ones(1), offsets, self.scaling.total_weight, np.array([2.0**-53]))
        return 10 * ROUNDING + float(stored[0])

    def path(self, penalties: Array, l1_ratio: float) -> Array:
        """The standardized coefficients, terms by penalties."""
        return self.follow(self.empty_set(penalties, l1_ratio), penalties, l1_ratio).T

    def empty_set(self, penalties: Array, l1_ratio: float) -> ActiveSet:
        if split(penalties, l1_ratio)[1].all():
            return ElasticSet(self.columns, self.target, self.noise, self.floor)
        return LassoSet(self.columns, self.target, self.noise)

    def follow(self, active: ActiveSet, penalties: Array, l1_ratio: float) -> Array:
        """A row of coefficients for each penalty, starting from `active` and leaving it at the last."""
        columns, (l1, l2) = self.columns, split(penalties, l1_ratio)
        found = np.zeros((len(penalties), len(columns)))
        with quiet_blas(len(self.target)):
            if len(columns) > 5 * WATCHED:
                self._by_stretches(active, l1, l2, found)
            else:
                trial = partial(_plain_trial, active, columns)
                descend(active, trial, np.arange(len(columns)), l1, l2, found, self.noise)
        return found

    def _by_stretches(self, active: ActiveSet, l1: Array, l2: Array, found: Array) -> None:
        """Solve among the steepest columns, and go back to the first penalty at which another was needed."""
        columns, noise = self.columns, self.noise
        done, steepness = 0, np.abs(columns @ self.target)
        missed = np.zeros(len(columns), dtype=bool)
        while done < len(l1):
            place = min(WATCHED + 3 * len(active.indices) // 2, len(columns))
            watched = missed | (steepness >= np.partition(steepness, -place)[-place] - noise)
            watched[active.indices] = True
            stretch, indices = slice(done, done + _STRETCH), np.flatnonzero(watched)
            trial = partial(_plain_trial, active, columns[indices])
            found[stretch] = 0.0
            residuals = descend(active, trial, indices, l1[stretch], l2[stretch], found[stretch], noise)
            gradients = np.abs(residuals @ columns.T)
            beyond = (gradients > l1[stretch, None] + noise) & ~watched
            good = int(np.append(beyond.any(axis=1), True).argmax())
            missed = beyond.any(axis=0) if good else watched | beyond[0]
            done, steepness = done + good, gradients[-1]


def split(penalties: Array, l1_ratio: float) -> tuple[Array, Array]:
    """l₁ and l₂."""
    return penalties * l1_ratio, penalties * (1 - l1_ratio)


def descend(
    active: ActiveSet, trial: Trial, watched: Indices, l1: Array, l2: Array, found: Array, tolerance: float
) -> Array:
    """Fill `found` with the solutions among the `watched` columns, and give their residuals.

    An active set serves for a run of penalties. At the first where it fails, a coefficient with the wrong
    sign leaves, or else a column whose gradient exceeds l₁ enters. Each change lowers the objective, so only
    rounding can bring a set back, and then it is the solution.
    """
    window = _WINDOW_WORK // max(len(watched) * len(active.target), 1) or 1
    if l2.any() and len(watched) > _FEW_COLUMNS:
        window = 1
    all_residuals = np.empty((len(l1), len(active.target)))
    done, seen = 0, set()
    while done < len(l1):
        ahead = slice(done, done + window)
        coefficients, residuals, gradients = trial(l1[ahead], l2[ahead])
        wrong = coefficients * active.signs <= ROUNDING
        steep = np.abs(gradients) > tolerance
        steep[:, watched.searchsorted(active.indices)] = False
        crossed = np.logical_or.reduce(wrong, axis=1)
        failed = crossed | np.logical_or.reduce(steep, axis=1)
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
