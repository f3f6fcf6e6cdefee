"""Newton's method for any likelihood (McCullagh and Nelder 1989, section 2.5).

Each step takes a pass. Maximum likelihood and the penalized fits share the loop, `Likelihood.descended`.

The coefficients θ are those of uncorrelated columns with a root mean square of 1. So neither the terms' units
nor their collinearity cost digits, and the length of a step is the root mean square change in η.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np

from ridgelab.model.problem.family import BINOMIAL, Family, Plane
from ridgelab.model.problem.problem import Problem
from ridgelab.model.problem.sums import long_pieces
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows, cache_rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.threads import map_reduce, quiet_iteration

T = TypeVar("T")

MAX_HELD_CELLS = 20_000_000
"""A logistic fit holds this many values of the terms in memory. Of more, it reads the rows at each step."""

MAX_STEPS = 200
"""A fit by Newton's method takes no more steps than this."""

ROUNDING = 1e-9
"""A smaller relative change in a deviance may be rounding."""

# While each step is within this share of the one before, the information in hand is good enough.
_FAST = 0.6

# With fewer rows and fewer multiplications than these, a pass costs much the same whatever it sums.
_MANY_ROWS, _MUCH_WORK = 30_000, 5e6

# With fewer rows for each coefficient, summing the information costs less than solving for the step.
_FEW_ROWS_EACH = 10

# A pass over fewer values is over before threads could help.
_CELLS_FOR_THREADS = 500_000

# Up to this ratio of eigenvalues the information is summed in the terms' own units, at a third of the cost.
_WELL_CONDITIONED = 1e5

# A centre that adds less than this to the columns of θ costs too few digits to be worth taking off the rows.
_FAR = 1e3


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
        frame = Coordinates.on(problem.independent)
        return frame if problem.intercept else replace(frame, basis=frame.basis[:, 1:])

    @staticmethod
    def on(spectrum: Spectrum) -> "Coordinates":
        """The first column is the intercept's, and is 0 if there is none."""
        scaling, values = spectrum.scaling, spectrum.values
        basis = np.zeros((len(scaling.means) + 1, spectrum.rank + 1))
        basis[0, 0] = scaling.intercept
        basis[1:, 1:] = spectrum.vectors * np.sqrt(scaling.total_weight / values)
        basis[1:] *= scaling.inverse_lengths[:, None]
        conditioning = values[0] / values[-1] if len(values) else 1.0
        far = bool((np.abs(scaling.means) @ np.abs(basis[1:])).max() > _FAR)
        return Coordinates(scaling.means, basis, conditioning, far)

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


class _Whitened(Coordinates):
    """For rows whose terms have been replaced by the `columns`."""

    def columns(self, rows: Rows) -> Array:
        return np.asarray(rows.x)

    def eta(self, rows: Rows, theta: Array) -> Array:
        return rows.x @ theta

    def products(self, rows: Rows, values: Array) -> Array:
        return values @ rows.x

    def scatter(self, rows: Rows, weights: Array) -> Array:
        return (columns := self.columns(rows) * np.sqrt(weights)[:, None]).T @ columns


def held_rows(problem: Problem) -> list[Rows] | None:
    """The blocks of rows, unless they are too many to hold. A model shares them with its subsets."""
    whole = problem.whole
    if whole.rows_used * len(whole.names) > MAX_HELD_CELLS:
        return None
    if whole.names == problem.names:
        return whole.remembered(held_rows, lambda: _shared_out(whole.reduce_parts(list[Rows], list.__add__)))
    return _shared_out([rows.with_terms(whole.positions(problem.names)) for rows in held_rows(whole) or ()])


def _shared_out(blocks: list[Rows]) -> list[Rows]:
    """As several blocks if threads would pay, and otherwise as one."""
    if sum(rows.x.size for rows in blocks) < _CELLS_FOR_THREADS:
        return [Rows.joined(blocks)]
    return blocks if len(blocks) > 1 else list(blocks[0].tasks())


@dataclass(frozen=True, eq=False)
class Reader:
    """The rows of a problem, for many passes."""

    problem: Problem
    held: list[Rows] | None

    @staticmethod
    def of(problem: Problem) -> "Reader":
        return Reader(problem, held_rows(problem))

    def reduce_parts(self, work: Callable[[Iterator[Rows]], T], merge: Callable[[T, T], T]) -> T:
        with quiet_iteration(len(self.problem.names)):
            return self.problem.reduce_parts(work, merge) if self.held is None else work(iter(self.held))

    def map_rows(self, work: Callable[[Rows], T], merge: Callable[[T, T], T] = operator.add) -> T:
        """`work` is given pieces of a few megabytes."""

        def on_block(rows: Rows) -> T:
            return reduce(merge, map(work, long_pieces(rows)))

        with quiet_iteration(len(self.problem.names)):
            if self.held is None:
                return self.problem.map_rows(on_block, merge)
            outcome = map_reduce(on_block, merge, self.held)
        assert outcome is not None
        return outcome

    def whitened(self, frame: Coordinates) -> tuple["Reader", Coordinates]:
        """Rows that are held are turned into the frame's columns once, which repays many passes."""

        def turned(rows: Rows) -> list[Rows]:
            columns = np.empty((len(rows), frame.basis.shape[1]), order="F")
            for at in range(0, len(rows), size := cache_rows(rows.x.shape[1])):
                piece = slice(at, at + size)
                np.matmul(frame.basis[1:].T, frame.centred(rows[piece]).T, out=columns[piece].T)
            columns[:, :1] += frame.basis[0, :1]
            return [replace(rows, x=columns, x_low=None)]

        if self.held is None:
            return self, frame
        with quiet_iteration(len(frame.basis)):
            return replace(self, held=map_reduce(turned, operator.add, self.held)), _Whitened(**vars(frame))


class Quadratic(NamedTuple):
    """The deviance over 2nv about some coefficients, to the second order in θ."""

    coefficients: Array
    value: float
    """Unless the expansion is `exact`, this may be only an upper bound."""
    score: Array
    """Minus the gradient."""
    information: Array
    exact: bool = False
    """Whether the information was summed at these coefficients, or only stands for that."""
    arrival: Array | None = None
    """If it was, the step in θ that led here."""
    moves: tuple[float, float] = (0.0, 0.0)
    """The least and the most that this moved a row's η towards what happened."""


Ending = Callable[[Quadratic, Array, float], bool]
"""Whether a step is the last, given its expansion, itself, and the error that it should leave."""


class Likelihood:
    """That of some rows, over nv. Here v is the working weight of the fit with no terms."""

    jitter = 0.0
    """What is added to the diagonal of the information."""

    def __init__(self, reader: Reader, frame: Coordinates) -> None:
        self.reader, self.frame, self.problem = reader, frame, reader.problem
        self.family, scaling = self.problem.family, self.problem.spectrum.scaling
        at_null = np.array([[scaling.response_mean], [self.problem.null_plane.height]])
        self.v: float = self.family.working(*at_null)[1].item()
        self.nv, size = self.v * scaling.total_weight, frame.basis.shape[1]
        self.separable = self.family == BINOMIAL
        """Whether to look for separation."""
        rows = sum(map(len, reader.held or ()))
        self.mends = (rows > _MANY_ROWS or rows * size**2 > _MUCH_WORK) and rows > _FEW_ROWS_EACH * size
        """Whether it pays to take more steps and sum the information in fewer of them."""

    def theta(self, coefficients: Array) -> Array:
        return coefficients

    def length(self, step: Array) -> float:
        """The root mean square change in η."""
        return float(np.linalg.norm(self.theta(step)))

    def expanded(
        self, coefficients: Array, guess: Array | None = None, step: Array | None = None
    ) -> Quadratic:
        """In one pass. A `guess` at the information stands for its sum, where that pays."""
        theta, family, frame = self.theta(coefficients), self.family, self.frame
        exact, separable = guess is None or not self.mends, self.separable

        @np.errstate(all="ignore")  # A step that goes too far has no finite deviance, and is halved.
        def sums_of(rows: Rows) -> tuple[float, Array, Array, Array]:
            score, weights = _score(family, frame, eta := frame.eta(rows, theta), rows)
            information = frame.scatter(rows, weights) if exact else np.zeros(0)
            deviance = float(rows.case_weights_or_ones @ family.loss(rows.y, eta))
            if step is None or not separable:
                return deviance / 2, score, information, np.zeros(2)
            moves = (2 * rows.y - 1) * frame.eta(rows, step)
            return deviance / 2, score, information, np.array([-moves.min(), moves.max()])

        value, score, information, (back, forth) = self.reader.map_rows(
            sums_of, lambda a, b: (a[0] + b[0], a[1] + b[1], a[2] + b[2], np.maximum(a[3], b[3]))
        )
        summed = information / self.nv + self.jitter * np.eye(len(information))
        information = summed if exact or guess is None else guess
        return Quadratic(
            coefficients, value / self.nv, score / self.nv, information, exact, step, (-back, forth)
        )

    def _mended(self, about: Quadratic, step: Array) -> Quadratic | None:
        """After a step, by the score alone. The information is made to agree with its fall (BFGS), and since
        the deviance is convex, it bounds that. None if the fall is far from what was expected."""
        family, frame, theta = self.family, self.frame, self.theta(coefficients := about.coefficients + step)
        score = self.reader.map_rows(lambda rows: _score(family, frame, frame.eta(rows, theta), rows)[0])
        score, step = score / self.nv, self.theta(step)
        fall, expected = about.score - score, about.information @ step
        if not (1 - _FAST) * (step @ expected) < step @ fall < (1 + _FAST) * (step @ expected):
            return None
        change = np.outer(fall, fall / (step @ fall)) - np.outer(expected, expected / (step @ expected))
        return Quadratic(coefficients, about.value - float(step @ score), score, about.information + change)

    def descended(
        self,
        about: Quadratic,
        step_from: Callable[[Quadratic], Array],
        is_last: Ending,
        tolerance: float,
        penalty: Callable[[Array], float] = lambda coefficients: 0.0,
    ) -> tuple[Quadratic, Array | None]:
        """The last expansion, and the step from it unless the steps ran out.

        While steps shrink fast and leave an error above `tolerance`, the information is only mended.
        """
        before = np.inf
        with quiet_iteration(len(about.score)):
            for _ in range(MAX_STEPS):
                size = self.length(step := step_from(about))
                if is_last(about, step, left := _error(size, before)):
                    return about, step
                is_fast = self.mends and left > tolerance and size < _FAST * before
                moved = (self._mended(about, step) if is_fast else None) or self._lower(about, step, penalty)
                about, before = moved, self.length(moved.coefficients - about.coefficients)
        return about, None

    def _lower(self, about: Quadratic, step: Array, penalty: Callable[[Array], float]) -> Quadratic:
        """The step is halved until it lowers the objective."""
        limit = (about.value + penalty(about.coefficients)) * (1 + max(ROUNDING, self.frame.noise))
        steps = (step / 2**halves for halves in range(MAX_STEPS))
        moves = (self.expanded(about.coefficients + each, step=self.theta(each)) for each in steps)
        return next((moved for moved in moves if moved.value + penalty(moved.coefficients) <= limit), about)


@np.errstate(all="ignore")
def _score(family: Family, frame: Coordinates, eta: Array, rows: Rows) -> tuple[Array, Array]:
    """With the rows' weights in the information."""
    z, w = family.working(rows.y, eta)
    w = w if (cases := rows.case_weights) is None else cases * w
    return frame.products(rows, w * (z - eta)), w


def _error(size: float, before: float) -> float:
    """What is left after a step of this size, if steps go on shrinking as it did from the one before."""
    return size * size / before if size < before < np.inf else size
