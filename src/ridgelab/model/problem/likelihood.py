"""Maximum likelihood by Newton's method (McCullagh and Nelder 1989, section 2.5), with a pass for each step.

The coefficients θ are those of uncorrelated columns with a root mean square of 1. So neither the terms' units
nor their collinearity cost digits, and the length of a step is the root mean square change in η.

A binomial likelihood has no maximum if some direction raises the log odds of events alone, and lowers those
of the other rows alone. That is separation (Albert and Anderson 1984). Newton's steps then turn to that
direction, so each pass also looks whether the last step was one.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple, TypeVar

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.model.problem.family import BINOMIAL, Family, Plane
from ridgelab.model.problem.problem import Problem
from ridgelab.model.problem.sums import long_pieces
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.threads import map_reduce

T = TypeVar("T")

MAX_HELD_CELLS = 20_000_000
"""A logistic fit holds this many values of the terms in memory. Of more, it reads the rows at each step."""

MAX_STEPS = 200
"""A fit by maximum likelihood takes no more steps than this."""

# The error left in η, in root mean square. The standard errors have about the same.
_TOLERANCE = 1e-11

# A step separates the rows if it moves none the wrong way by more than this share of its largest move.
_OVERLAP = 1e-10

# After a step that is this short, and this share of the one before, the information has hardly changed.
_NEAR, _FAST = 0.05, 0.3

# Up to this ratio of eigenvalues the information is summed in the terms' own units, at a third of the cost.
_WELL_CONDITIONED = 1e5

# A centre that adds less than this to the columns of θ costs too few digits to be worth taking off the rows.
_FAR = 1e3

# Many rows start from the fit to every 16th, if that leaves 100 for each coefficient and 2,000 in all.
_STRIDE, _ROWS_PER_COEFFICIENT, _FEWEST_ROWS = 16, 100, 2000


@dataclass(frozen=True, eq=False)
class Coordinates:
    """What takes θ to a plane."""

    centre: Array
    basis: Array
    """The height and then the slopes, by coefficients."""
    conditioning: float
    """The ratio of the extreme eigenvalues of the terms' correlations."""
    far: bool
    """Whether the centre is so far from 0 that the terms must be centred before they are multiplied."""

    @staticmethod
    def of(problem: Problem) -> "Coordinates":
        spectrum = problem.independent
        scaling, values = spectrum.scaling, spectrum.values
        basis = np.zeros((len(scaling.means) + 1, spectrum.rank + 1))
        basis[0, 0] = 1
        basis[1:, 1:] = spectrum.vectors * np.sqrt(scaling.total_weight / values)
        basis[1:] *= scaling.inverse_lengths[:, None]
        conditioning = values[0] / values[-1] if len(values) else 1.0
        far = bool((np.abs(scaling.means) @ np.abs(basis[1:])).max() > _FAR)
        return Coordinates(scaling.means, basis[:, 0 if problem.intercept else 1 :], conditioning, far)

    @property
    def noise(self) -> float:
        """What rounding may leave in η, for θ of length 1."""
        return float(100 * np.finfo(float).eps * np.sqrt(self.conditioning))

    def plane(self, theta: Array) -> Plane:
        coefficients = self.basis @ theta
        return Plane(self.centre, float(coefficients[0]), coefficients[1:])

    def centred(self, rows: Rows) -> Array:
        values: Array = np.subtract(rows.x, self.centre, dtype=np.float64)
        return values if rows.x_low is None else values + rows.x_low

    def columns(self, rows: Rows) -> Array:
        """Those whose coefficients are θ."""
        return np.asarray(self.centred(rows) @ self.basis[1:] + self.basis[0])

    def eta(self, rows: Rows, theta: Array) -> Array:
        """`columns` times θ, without making them."""
        plane = self.plane(theta)
        if self.far:
            return self.centred(rows) @ plane.slopes + plane.height
        return np.asarray(rows.x @ plane.slopes + (plane.height - self.centre @ plane.slopes))

    def products(self, rows: Rows, values: Array) -> Array:
        """`values` times the `columns`, without making them."""
        total = values.sum()
        sums = values @ self.centred(rows) if self.far else values @ rows.x - total * self.centre
        return np.append(total, sums) @ self.basis

    def scatter(self, rows: Rows, weights: Array) -> Array:
        """The weighted sums of squares and products of the `columns`."""
        roots = np.sqrt(weights)
        if self.conditioning > _WELL_CONDITIONED:
            return (columns := self.columns(rows) * roots[:, None]).T @ columns
        x, sums = self.centred(rows), np.empty((len(self.basis),) * 2)
        x *= roots[:, None]
        sums[1:, 1:] = x.T @ x
        sums[0] = sums[:, 0] = np.append(weights.sum(), roots @ x)
        return self.basis.T @ sums @ self.basis


def held_rows(problem: Problem) -> list[Rows] | None:
    """The blocks of rows, unless they are too many to hold. A model shares them with its subsets."""
    whole = problem.whole
    if whole.rows_used * len(whole.names) > MAX_HELD_CELLS:
        return None
    if whole.names == problem.names:
        return whole.remembered(held_rows, lambda: whole.reduce_parts(list[Rows], list.__add__))
    return [rows.with_terms(whole.positions(problem.names)) for rows in held_rows(whole) or ()]


@dataclass(frozen=True, eq=False)
class Reader:
    """The rows of a problem, for many passes."""

    problem: Problem
    held: list[Rows] | None

    @staticmethod
    def of(problem: Problem) -> "Reader":
        return Reader(problem, held_rows(problem))

    def reduce_parts(self, work: Callable[[Iterator[Rows]], T], merge: Callable[[T, T], T]) -> T:
        return self.problem.reduce_parts(work, merge) if self.held is None else work(iter(self.held))

    def map_rows(self, work: Callable[[Rows], T], merge: Callable[[T, T], T] = operator.add) -> T:
        """`work` is given pieces that fit in the processor's cache."""

        def on_block(rows: Rows) -> T:
            return reduce(merge, map(work, long_pieces(rows)))

        if self.held is None:
            return self.problem.map_rows(on_block, merge)
        outcome = map_reduce(on_block, merge, self.held)
        assert outcome is not None
        return outcome


class _Sums(NamedTuple):
    score: Array
    deviance: float
    information: Array
    least: float
    most: float
    """The extremes of how far the last step moved a row's η towards what happened."""

    def plus(self, other: "_Sums") -> "_Sums":
        score, deviance, information = map(operator.add, self[:3], other[:3])
        return _Sums(score, deviance, information, min(self.least, other.least), max(self.most, other.most))


@np.errstate(all="ignore")
def _score(family: Family, frame: Coordinates, theta: Array, rows: Rows) -> Array:
    z, w = family.working(rows.y, eta := frame.eta(rows, theta))
    return frame.products(rows, rows.case_weights_or_ones * w * (z - eta))


@np.errstate(all="ignore")
def _sums(family: Family, frame: Coordinates, theta: Array, step: Array, rows: Rows) -> _Sums:
    eta, towards = frame.eta(rows, theta), (2 * rows.y - 1) * frame.eta(rows, step)
    (z, w), cases = family.working(rows.y, eta), rows.case_weights_or_ones
    score, deviance = frame.products(rows, cases * w * (z - eta)), cases @ family.loss(rows.y, eta)
    return _Sums(score, float(deviance), frame.scatter(rows, cases * w), towards.min(), towards.max())


class Ascent(NamedTuple):
    """Where Newton's method ended: at the maximum or, under separation, in a direction that separates."""

    theta: Array
    separated: bool = False
    complete: bool = False
    """Whether that direction moves every row. If not, the separation is quasi-complete."""


def ascent(problem: Problem) -> Ascent:
    """Of a problem that has more observations than coefficients."""

    def compute() -> Ascent:
        reader, frame = Reader.of(problem), Coordinates.of(problem)
        theta, converged = _start(reader, frame)
        return Ascent(theta) if converged else _newton(reader, frame, theta)[0]

    return problem.remembered(Ascent, compute)


def null_theta(problem: Problem) -> Array:
    """The fit with no terms."""
    return np.append([problem.null_plane.height][: problem.intercept], np.zeros(problem.independent.rank))


def _start(reader: Reader, frame: Coordinates) -> tuple[Array, bool]:
    """From a sample's fit and its information, and whether that has reached the maximum.

    The columns' own products are known for all the rows, so the sample's error in those is taken out.
    """
    problem, null = reader.problem, null_theta(reader.problem)
    if reader.held and problem.rows_used > _STRIDE * max(_ROWS_PER_COEFFICIENT * len(null), _FEWEST_ROWS):
        sample = Rows.joined([rows[::_STRIDE] for rows in reader.held])
        with suppress(FitError):
            found, inverse = _newton(replace(reader, held=[sample]), frame, null, tolerance=_NEAR)
            if not found.separated:  # A rare dummy can leave a sample so.
                values, vectors = np.linalg.eigh(frame.scatter(sample, sample.case_weights_or_ones))
                root = vectors * np.sqrt(values / problem.spectrum.scaling.total_weight) @ vectors.T
                return _chord(reader, frame, found.theta, root @ inverse @ root, np.inf, _TOLERANCE)
    return null, False


def _newton(
    reader: Reader, frame: Coordinates, theta: Array, tolerance: float = _TOLERANCE
) -> tuple[Ascent, Array]:
    """With the inverse of the last information. A step that raises the deviance is halved."""
    family, step, tolerance = reader.problem.family, np.zeros(len(theta)), max(tolerance, frame.noise)
    lowest, inverse, slack = np.inf, np.zeros(0), max(_OVERLAP, frame.noise)
    for _ in range(MAX_STEPS):
        sums = reader.map_rows(partial(_sums, family, frame, theta + step, step), _Sums.plus)
        if family == BINOMIAL and sums.least > -slack * sums.most:
            return Ascent(step, separated=True, complete=sums.least > slack * sums.most), inverse
        if not sums.deviance <= lowest * (1 + slack):
            step = step / 2
            continue
        theta, lowest = theta + step, sums.deviance
        values, vectors = np.linalg.eigh(sums.information)
        if not values[0] > np.finfo(float).eps * values[-1]:  # Some direction has only rows that are certain.
            break
        inverse = vectors / values @ vectors.T
        before, step = float(np.linalg.norm(step)), inverse @ sums.score
        size = float(np.linalg.norm(step))
        if _error(size, before) < tolerance:
            return Ascent(theta + step), inverse
        if reader.held and size < _NEAR and not size > _FAST * before > 0:
            found, converged = _chord(reader, frame, theta + step, inverse, size, tolerance)
            if converged:
                return Ascent(found), inverse
    if family == BINOMIAL:
        return Ascent(step, separated=True), inverse
    template = N_("The fit did not converge in {steps} steps. Leave out some terms.")
    raise FitError("not_converged", template, steps=MAX_STEPS)


def _chord(
    reader: Reader, frame: Coordinates, theta: Array, inverse: Array, before: float, tolerance: float
) -> tuple[Array, bool]:
    """Cheap steps for as long as they shrink fast, and whether they converged.

    They sum no information, but mend its `inverse` by the change in the score (BFGS).
    """
    step, last = np.zeros(len(theta)), np.zeros(len(theta))
    while True:
        score = reader.map_rows(partial(_score, reader.problem.family, frame, theta))
        if (curvature := step @ (fall := last - score)) > 0:
            half = np.outer(step, (1 + fall @ inverse @ fall / curvature) / 2 * step - inverse @ fall)
            inverse = inverse + (half + half.T) / curvature
        step, last = inverse @ score, score
        if not (size := float(np.linalg.norm(step))) <= _FAST * before:
            return theta, False
        if _error(size, before) < max(tolerance, frame.noise):
            return theta + step, True
        theta, before = theta + step, size


def _error(size: float, before: float) -> float:
    """What is left after a step of this size, if steps go on shrinking as it did from the one before."""
    return size * size / before if size < before < np.inf else size
