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
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.threads import map_reduce

T = TypeVar("T")

MAX_HELD_CELLS = 20_000_000
"""A logistic fit holds this many values of the terms in memory. Of more, it reads the rows at each step."""

MAX_STEPS = 200
"""A fit by maximum likelihood takes no more steps than this."""

# The error left in η, in root mean square. The standard errors have about the same.
_TOLERANCE = 1e-12

# A step separates the rows if it moves none the wrong way by more than this share of its largest move.
_OVERLAP = 1e-10

# After a step that is this short, and this share of the one before, the information has hardly changed.
_SHORT_STEP, _FAST = 0.05, 0.15

# Up to this ratio of eigenvalues the information is summed in the terms' own units, at a third of the cost.
_WELL_CONDITIONED = 1e5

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

    @staticmethod
    def of(problem: Problem) -> "Coordinates":
        spectrum = problem.independent
        scaling, values = spectrum.scaling, spectrum.values
        basis = np.zeros((len(scaling.means) + 1, spectrum.rank + 1))
        basis[0, 0] = 1
        basis[1:, 1:] = spectrum.vectors * np.sqrt(scaling.total_weight / values)
        basis[1:] *= scaling.inverse_lengths[:, None]
        conditioning = values[0] / values[-1] if len(values) else 1.0
        return Coordinates(scaling.means, basis[:, 0 if problem.intercept else 1 :], conditioning)

    @property
    def noise(self) -> float:
        """What rounding may leave in η, for θ of length 1."""
        return float(100 * np.finfo(float).eps * np.sqrt(self.conditioning))

    def plane(self, theta: Array) -> Plane:
        coefficients = self.basis @ theta
        return Plane(self.centre, float(coefficients[0]), coefficients[1:])

    def centred(self, rows: Rows) -> Array:
        """A column of ones, and the terms less their centre."""
        values = np.empty(
            (len(rows), len(self.basis)), order="F" if rows.x.strides[0] < rows.x.strides[1] else "C"
        )
        values[:, 0] = 1
        np.subtract(rows.x, self.centre, out=values[:, 1:], dtype=np.float64)
        if rows.x_low is not None:
            values[:, 1:] += rows.x_low
        return values

    def columns(self, rows: Rows) -> Array:
        """Those whose coefficients are θ."""
        return self.centred(rows) @ self.basis


def held_rows(problem: Problem) -> list[Rows] | None:
    """The blocks of rows, unless they are too many to hold. A model shares them with its subsets."""
    whole = problem.whole
    if whole.rows_used * len(whole.names) > MAX_HELD_CELLS:
        return None
    if whole.names == problem.names:
        return whole.remembered(held_rows, lambda: whole.reduce_parts(list, operator.add))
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
            return reduce(merge, map(work, rows.pieces()))

        if self.held is None:
            return self.problem.map_rows(on_block, merge)
        outcome = map_reduce(on_block, merge, self.held)
        assert outcome is not None
        return outcome


class _Sums(NamedTuple):
    deviance: float
    score: Array
    information: Array
    least: float
    most: float
    """The extremes of how far the last step moved a row's η towards what happened."""

    def plus(self, other: "_Sums") -> "_Sums":
        totals = (
            self.deviance + other.deviance,
            self.score + other.score,
            self.information + other.information,
        )
        return _Sums(*totals, min(self.least, other.least), max(self.most, other.most))


@np.errstate(all="ignore")
def _sums(family: Family, frame: Coordinates, theta: Array, step: Array, informed: bool, rows: Rows) -> _Sums:
    x, basis, cases = frame.centred(rows), frame.basis, rows.case_weights_or_ones
    eta = x @ (basis @ theta)
    z, w = family.working(rows.y, eta)
    deviance, score = cases @ family.loss(rows.y, eta), (cases * w * (z - eta)) @ x @ basis
    if not informed:
        return _Sums(deviance, score, np.zeros(0), -np.inf, np.inf)
    towards = (2 * rows.y - 1) * (x @ (basis @ step))
    x *= np.sqrt(cases * w)[:, None]
    if frame.conditioning < _WELL_CONDITIONED:
        information = basis.T @ (x.T @ x) @ basis
    else:
        information = (columns := x @ basis).T @ columns
    return _Sums(deviance, score, information, towards.min(), towards.max())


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
        return _newton(reader, frame, _start(reader, frame))

    return problem.remembered(Ascent, compute)


def null_theta(problem: Problem) -> Array:
    """The fit with no terms."""
    return np.append([problem.null_plane.height][: problem.intercept], np.zeros(problem.independent.rank))


def _start(reader: Reader, frame: Coordinates) -> Array:
    problem, null = reader.problem, null_theta(reader.problem)
    if reader.held and problem.rows_used > _STRIDE * max(_ROWS_PER_COEFFICIENT * len(null), _FEWEST_ROWS):
        sample = Rows.joined([rows[::_STRIDE] for rows in reader.held])
        with suppress(FitError):
            found = _newton(replace(reader, held=[sample]), frame, null, tolerance=1e-3)
            if not found.separated:  # A rare dummy can leave a sample so.
                return found.theta
    return null


def _newton(reader: Reader, frame: Coordinates, theta: Array, tolerance: float = _TOLERANCE) -> Ascent:
    """A step that raises the deviance is halved."""
    family, step = reader.problem.family, np.zeros(len(theta))
    lowest, informed, inverse = np.inf, True, np.zeros(0)
    for _ in range(MAX_STEPS):
        sums = reader.map_rows(partial(_sums, family, frame, theta + step, step, informed), _Sums.plus)
        overlap = max(_OVERLAP, frame.noise) * sums.most
        if family == BINOMIAL and informed and sums.least > -overlap:
            return Ascent(step, separated=True, complete=sums.least > overlap)
        if not sums.deviance <= lowest * (1 + max(_OVERLAP, frame.noise)):
            step, informed = step / 2, True
            continue
        theta, lowest = theta + step, sums.deviance
        if informed:
            values, vectors = np.linalg.eigh(sums.information)
            if not values[0] > np.finfo(float).eps * values[-1]:  # Some direction has only certain rows.
                break
            inverse = vectors / values @ vectors.T
        before, step = float(np.linalg.norm(step)), inverse @ sums.score
        size = float(np.linalg.norm(step))
        rate = size / before if size < before else 1.0
        if size * rate < max(tolerance, frame.noise):
            return Ascent(theta + step)
        informed = not (reader.held and size < _SHORT_STEP and rate < _FAST)
    if family == BINOMIAL:
        return Ascent(step, separated=True)
    template = N_("The fit did not converge in {steps} steps. Leave out some terms.")
    raise FitError("not_converged", template, steps=MAX_STEPS)
