"""Firth's (1993) logistic regression, with the tests and intervals of Heinze and Schemper (2002).

It maximizes the log-likelihood plus ½·log det I, where I is the information. The maximum is finite even under
separation, and most of the bias of small samples is gone. Its score is Σ x·(y − μ + h·(½ − μ)), where h is
the leverage. A restricted fit keeps the penalty of the whole model, as in R's logistf.
"""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.model.problem.family import BINOMIAL, Plane
from ridgelab.model.problem.likelihood import MAX_STEPS, Coordinates, Reader
from ridgelab.model.problem.maximum import ascent, null_theta
from ridgelab.model.problem.outliers import dominated_terms
from ridgelab.model.problem.problem import Problem
from ridgelab.model.problem.samples import RowSample
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper, t_critical
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.summary import reciprocal
from ridgelab.numerics.threads import quiet_iteration

MAX_PROFILE_WORK = 500_000_000
"""Firth's fit profiles as many coefficients as keep (rows + 1,000) × (terms + 10)² × their number below this,
and at least the first two that separate the rows. The others get Wald's tests and intervals."""

# A fit ends within this many standard errors of its maximum. A restricted one is wanted only for its
# likelihood, whose error is the square of that. A search for other maxima need only tell them apart.
_TOLERANCE, _RESTRICTED_TOLERANCE, _ROUGH_TOLERANCE = 1e-11, 1e-5, 1e-2

# A search passes through points that rounding blurs by more than this, but must not end at one.
_MOST_NOISE = _ROUGH_TOLERANCE / 10

# Far out the likelihood is nearly flat. So no step changes η by more than this, or than its own size.
_LONGEST_STEP = 5.0

# Multiples of the step that showed separation. An outlier can make that step short for all the other rows.
_LENGTHS = 10.0 ** np.arange(1, 8)

# Far out the information is singular too. This share of its trace outweighs the errors of summing it.
_ROUNDING = 32 * np.finfo(float).eps


class _Point(NamedTuple):
    theta: Array
    value: float
    """The penalized log-likelihood."""
    score: Array
    root: Array
    """W, such that WW′ is the inverse of the information."""
    noise: float
    """What rounding may leave in the value, and in the score as a number of standard errors."""
    blur: float
    """The part of that which comes of a nearly singular information."""


def _likelihood(frame: Coordinates, theta: Array, rows: Rows) -> tuple[float, Array]:
    eta, cases = frame.eta(rows, theta), rows.case_weights_or_ones
    information = frame.scatter(rows, cases * BINOMIAL.working(rows.y, eta)[1])
    return float(-cases @ BINOMIAL.loss(rows.y, eta) / 2), information


def _working(columns: Array, y: Array, theta: Array, root: Array) -> tuple[Array, Array, Array]:
    """η, the step from it to the working response, and the working weight."""
    eta, whitened = columns @ theta, columns @ root
    z, w = BINOMIAL.working(y, eta)
    return eta, z - eta + np.einsum("ij,ij->i", whitened, whitened) * (0.5 - BINOMIAL.mean(eta)), w


def _score(frame: Coordinates, theta: Array, root: Array, rows: Rows) -> Array:
    _eta, residuals, w = _working(columns := frame.columns(rows), rows.y, theta, root)
    score: Array = (rows.case_weights_or_ones * w * residuals) @ columns
    return score


def _working_rows(frame: Coordinates, point: _Point, rows: Rows) -> Rows:
    eta, residuals, w = _working(frame.columns(rows), rows.y, point.theta, point.root)
    return replace(rows, y=eta + residuals, weights=w if rows.weights is None else w * rows.weights)


@dataclass(frozen=True, eq=False)
class Firth:
    """A combination is a weight for the intercept, whether or not there is one, and then for each term."""

    reader: Reader
    frame: Coordinates

    @staticmethod
    def of(problem: Problem) -> "Firth":
        def compute() -> Firth:
            firth = Firth(*(reader := Reader.of(problem)).whitened(Coordinates.of(problem)))
            if not problem.is_refit:
                firth._check_outliers(dominated_terms(reader))
                firth._check_resolved()
            return firth

        return problem.remembered(Firth, compute)

    def _check_outliers(self, dominated: dict[int, float]) -> None:
        """Outliers add to the penalty where their term has no effect, and can draw the estimate there.

        So a significant effect stands, but any other may be theirs alone, with a falsely narrow interval.
        """
        for term, value in dominated.items():
            if self.test(np.eye(1, len(self.frame.basis), term + 1))[2] >= SIGNIFICANCE:
                raise DataError(
                    "outlier_decides_firth",
                    N_(
                        "Nearly all the variation of '{term}' is in outliers such as {value}, which could "
                        "hide its effect in Firth's fit. Correct them, leave them out with {where}, or use "
                        "the logarithm."
                    ),
                    term=self.reader.problem.names[term],
                    value=f"{value:.12g}",
                    where=Option("where"),
                )

    def _check_resolved(self) -> None:
        """The term at fault is the one whose standardized coefficient has the largest standard error."""
        if self._best.blur >= _MOST_NOISE:
            problem, errors = self.reader.problem, np.linalg.norm(self.frame.basis @ self._best.root, axis=1)
            raise DataError(
                "span_too_wide",
                N_(
                    "The rows that decide the effect of '{term}' are so close together, beside its range, "
                    "that Firth's fit cannot tell them apart. Look for a mistyped value, or use the "
                    "logarithm."
                ),
                term=problem.names[int(np.argmax(errors[1:] * problem.spectrum.scaling.lengths))],
            )

    @cached_property
    def _best(self) -> _Point:
        """There can be several maxima. An outlier makes one near the fit with no terms, where its leverage
        adds most to the penalty, and that hides another near maximum likelihood. A nested sample seeks
        no others, nor does a fit that is too large to profile.
        """
        problem = self.reader.problem
        null, is_nested = null_theta(problem), isinstance(problem, RowSample) and problem.nested
        every = np.eye(len(null))
        with self._quiet():
            starts = self._at(null), self._near_maximum_likelihood()
            found = [self._maximum(start, every, _ROUGH_TOLERANCE) for start in starts]
            if not is_nested and self.affordable >= len(null):
                differ = abs(found[0].value - found[1].value) > _ROUGH_TOLERANCE
                found = [self._highest_near(point) for point in found[: 1 + differ]]
            return self._maximum(max(found, key=lambda point: point.value), every, _TOLERANCE)

    def _near_maximum_likelihood(self) -> _Point:
        """Under separation, the highest of some points further out, since Newton's method stops at once."""
        found = ascent(self.reader.problem)
        if not found.separated:
            return self._at(found.theta)
        points = (self._at(found.last.coefficients + length * found.theta) for length in _LENGTHS)
        return max(points, key=lambda point: point.value)

    def _highest_near(self, point: _Point) -> _Point:
        """Higher maxima are sought from two standard errors either side of each coefficient."""
        spreads = self._in_theta(np.eye(len(self.frame.basis))) @ point.root
        for spread in spreads[spreads.any(axis=1)]:
            for errors in (-2, 2):
                start = point.theta + point.root @ spread * errors / np.linalg.norm(spread)
                found = self._maximum(self._at(start), np.eye(len(start)), _ROUGH_TOLERANCE)
                if found.value > point.value + _ROUGH_TOLERANCE:
                    return self._highest_near(self._maximum(found, np.eye(len(start))))
        return point

    @property
    def affordable(self) -> int:
        """How many coefficients can be profiled. Each takes some fifty passes."""
        problem = self.reader.problem
        return MAX_PROFILE_WORK // ((problem.rows_used + 1000) * (len(problem.names) + 10) ** 2)

    @property
    def plane(self) -> Plane:
        return self.frame.plane(self._best.theta)

    @property
    def working(self) -> "partial[Rows]":
        """Gives the rows whose least squares is this fit."""
        return partial(_working_rows, Coordinates.of(self.reader.problem), self._best)

    def test(self, combinations: ArrayLike) -> tuple[float, int, float]:
        """The penalized likelihood-ratio test that these are all 0: χ², its degrees of freedom, and p."""
        with self._quiet():
            found, df = self._restricted(self._in_theta(np.atleast_2d(combinations)))
        chi_squared = self._ratio(found) if df else np.nan
        return chi_squared, df, chi2_upper(chi_squared, df)

    def interval(self, combination: ArrayLike, level: float) -> tuple[float, float]:
        """The values of one combination that `test` would not reject, which may lie about several maxima."""
        along, critical = self._in_theta(np.asarray(combination, float)), t_critical(level, np.inf)
        with self._quiet():
            at_zero = self._restricted(along[None])[0]
            inside = [self._best, at_zero] if self._ratio(at_zero) < critical**2 else [self._best]
            low, high = (self._upper_end(sign * along, critical, inside) for sign in (-1, 1))
        return -low, high

    def _quiet(self) -> AbstractContextManager[object]:
        return quiet_iteration(len(self.frame.basis))

    def _ratio(self, point: _Point) -> float:
        return max(2 * (self._best.value - point.value), 0.0)

    def _restricted(self, restrictions: Array) -> tuple[_Point, int]:
        """The fit where each row times θ is 0, and how many of the rows are independent."""
        restrictions = restrictions * reciprocal(np.linalg.norm(restrictions, axis=1, keepdims=True))
        if not (df := int(np.linalg.matrix_rank(restrictions)) if restrictions.size else 0):
            return self._best, 0
        held, free = np.split(np.linalg.svd(restrictions)[2].T, [df], axis=1)
        null = null_theta(self.reader.problem)
        starts = self._moved(self._best, held, np.zeros(df)), self._at(free @ (null @ free))
        return self._maximum(max(starts, key=lambda point: point.value), free), df

    def _upper_end(self, along: Array, critical: float, accepted: list[_Point]) -> float:
        """By Newton's method on the root of χ², which is nearly linear, within a bracket."""
        free = np.linalg.svd(along[None])[2][1:].T
        inside = max(accepted, key=lambda point: along @ point.theta)
        centre, error = along @ self._best.theta, np.linalg.norm(along @ self._best.root)
        end, high = max(centre + critical * error, along @ inside.theta + error / 10), np.inf
        for _ in range(MAX_STEPS):
            found = self._maximum(self._moved(inside, along[:, None], np.array([end])), free)
            root = np.sqrt(self._ratio(found))
            inside, high = (found, high) if root < critical else (inside, end)
            with np.errstate(all="ignore"):
                guess = end + (root - critical) * root * (along @ along) / (along @ found.score)
            low = along @ inside.theta
            if abs(guess - end) < _RESTRICTED_TOLERANCE * error:
                return float(guess)
            if high - low < _RESTRICTED_TOLERANCE * error:
                break
            farthest = min(high, centre + 3 * (end - centre))
            end = guess if low < guess < farthest else (low + farthest) / 2
        return float(end)

    def _in_theta(self, combinations: Array) -> Array:
        """The intercept is the height less the slopes times the centre."""
        basis = self.frame.basis
        return combinations @ np.vstack([basis[0] - self.frame.centre @ basis[1:], basis[1:]])

    def _moved(self, point: _Point, held: Array, values: Array) -> _Point:
        """Where held′θ has these values, and the rest has followed as its covariance says."""
        shift = np.linalg.lstsq(held.T @ point.root, values - point.theta @ held, rcond=None)[0]
        return self._at(point.theta + point.root @ shift)

    def _at(self, theta: Array) -> _Point:
        """Takes two passes, since the leverages need the information."""
        value, information = self.reader.map_rows(
            partial(_likelihood, self.frame, theta), lambda a, b: (a[0] + b[0], a[1] + b[1])
        )
        rounding = _ROUNDING * information.trace()
        lower = np.linalg.cholesky(information + rounding * np.eye(len(theta)))
        root = np.linalg.inv(lower).T
        score = self.reader.map_rows(partial(_score, self.frame, theta, root))
        blur = rounding * (root**2).sum() / len(theta)
        noise = min(self.frame.noise * (1 + abs(value)) + blur, _MOST_NOISE)
        return _Point(theta, value + np.log(lower.diagonal()).sum(), score, root, noise, blur)

    def _maximum(self, point: _Point, free: Array, tolerance: float = _RESTRICTED_TOLERANCE) -> _Point:
        """Along the orthonormal columns of `free`, by the BFGS method.

        The information leaves out the penalty's curvature, so by itself it would converge slowly.
        """
        factor = np.linalg.pinv(np.linalg.solve(point.root, free))
        inverse = factor @ factor.T
        for _ in range(MAX_STEPS):
            step = inverse @ (score := point.score @ free)
            if not step @ score > max(tolerance, point.noise) ** 2:
                break
            step *= min(1, max(_LONGEST_STEP, math.hypot(*point.theta)) / math.hypot(*step))
            while (moved := self._at(point.theta + free @ step)).value < point.value - 10 * point.noise:
                step /= 2
            change, point = score - moved.score @ free, moved
            if (curvature := step @ change) > 0:
                turned = inverse @ change
                half = np.outer(step, (1 + change @ turned / curvature) / 2 * step - turned)
                inverse = inverse + (half + half.T) / curvature
        return point
