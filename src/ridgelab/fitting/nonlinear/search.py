"""One search for starting values: seeded, and bounded by a count of steps, never by the clock."""

import numpy as np

from ridgelab.fitting.nonlinear import components
from ridgelab.fitting.nonlinear.guesses import Guesser
from ridgelab.fitting.nonlinear.problem import CurveProblem
from ridgelab.fitting.nonlinear.projection import descend, project
from ridgelab.fitting.nonlinear.rounding import fits_rounding
from ridgelab.fitting.nonlinear.symmetry import simplest
from ridgelab.fitting.nonlinear.waves import aliased
from ridgelab.numerics.dd import Array, Mask

_MAX_ROUNDS = 12
SEARCHED_ROWS = 400
_GUESSES = (200, 1200)
_CELLS = 1_000_000
"""Guesses × rows × parameters in one round."""
_ENTERED = 12
"""One in so many of the guesses runs downhill."""
_HEATS = ((1, 8), (3, 16), (12, 60))
"""One in so many of those goes on, for so many steps."""
_PAIRS = 30
_FINALISTS = 3
_ORDINARY = 20
_SAME = 1e-7
_WORTHWHILE = 1e-3
_CLOSE = 1.1
"""A minimum of a sample of the rows is tried on them all if its RSS is within this factor of the least."""


def search(
    whole: CurveProblem,
    parts: list[components.Summand],
    given: Array,
    random: np.random.Generator,
    best: Array | None,
    *,
    thorough: bool = False,
    resume: bool = False,
) -> list[Array]:
    """The lowest minimum found, and any that may be lower on all the rows.

    The first round lets random guesses run downhill, which keep the values in `given` that are not NaN. If
    the model has several `parts`, or to be `thorough`, further rounds vary the result while that gains.
    The `best` point so far only decides which rows are looked at, unless the search is to `resume` from it.
    """
    if whole.linear.all():
        points, rss = project(whole, np.zeros((1, len(given))))
        return list(points[np.isfinite(rss)])
    problem = _sample(whole, best, random)
    count = int(np.clip(_CELLS // (len(problem.y) * len(given)), *_GUESSES))

    def draw(point: Array | None, count: int) -> Array:
        return Guesser(problem, len(whole.y), _leftover(problem, point), given, count, random).points()

    def varied(points: Array) -> list[Array]:
        if parts:
            return [
                *components.replaced(parts, points[0], draw(points[0], max(count // 2, len(parts))), random),
                *components.rearranged(problem, parts, points[0], _PAIRS, random),
                components.half_replaced(parts, points[0], draw(None, count // 4), random),
            ]
        return [
            _crossed(points, draw(points[0], count // 2), random),
            _blended(points, draw(None, count // 2), random),
        ]

    met: list[tuple[Array, Array, Mask]] = []

    def eligible(points: Array, rss: Array) -> tuple[Array, Array]:
        """These minima and those met before, less aliases and curves shaped by rounding if any is left."""
        points, rss = points[np.isfinite(rss)], rss[np.isfinite(rss)]
        met.append((points, rss, fits_rounding(problem, points) | aliased(whole, points)))
        points, rss, spurious = map(np.concatenate, zip(*met, strict=True))
        kept = ~spurious | spurious.all()
        return points[kept], rss[kept]

    first = best[None] if resume and best is not None else draw(None, count)
    confined = problem
    if parts and not resume and (not thorough or random.random() < 0.5):
        confined = components.without_cancelling(problem, parts, first)
    first = np.clip(first, confined.lower, confined.upper)
    points, rss = eligible(*_race(confined, [first], random))
    if not len(rss):
        return []
    idle = 0
    for _ in range(_MAX_ROUNDS if parts or thorough else 0):
        least = rss.min()
        points, rss = eligible(*_race(problem, varied(points[_distinct(problem, rss)]), random, least))
        gained = rss.min() < least * (1 - _WORTHWHILE) - _floor(problem)
        if (idle := 0 if gained else idle + 1) > (thorough and bool(parts)):
            break
    allowed = rss.min() * (1 + _SAME) + _floor(problem)
    close = _CLOSE if len(whole.y) > SEARCHED_ROWS else 1 + _WORTHWHILE
    others = [points[i] for i in _distinct(problem, rss)[1:] if rss[i] < close * allowed]
    return [simplest(problem, points[rss <= allowed], allowed), *others]


@np.errstate(all="ignore")
def ordinary_points(whole: CurveProblem, seed: int) -> tuple[CurveProblem, Array]:
    """The rows that a search would use, and a few of its first guesses."""
    random, unknown = np.random.default_rng(seed), np.full(len(whole.parameters), np.nan)
    problem = _sample(whole, None, random)
    guesser = Guesser(problem, len(whole.y), _leftover(problem, None), unknown, _ORDINARY, random)
    return problem, guesser.points()


def _leftover(problem: CurveProblem, point: Array | None) -> Array:
    """What `point` leaves unexplained in each row; with no point, what the median does."""
    return problem.y - np.median(problem.y) if point is None else problem.residuals(point)


def _sample(problem: CurveProblem, point: Array | None, random: np.random.Generator) -> CurveProblem:
    """At most `SEARCHED_ROWS` rows, with those that `point` misses most, whatever the order of the rows."""
    order = np.lexsort(
        [*(x for x in problem.columns.values() if x.dtype != object), _leftover(problem, point)]
    )
    if len(order) > SEARCHED_ROWS:
        edge = SEARCHED_ROWS // 20
        middle = random.choice(order[edge:-edge], SEARCHED_ROWS - 2 * edge, replace=False)
        order = np.concatenate([order[:edge], middle, order[-edge:]])
    return problem.rows(order)


def _floor(problem: CurveProblem) -> float:
    """Differences of RSS below this are rounding."""
    return float(np.sum((1e-12 * problem.y * problem.root_weights) ** 2))


def _crossed(parents: Array, drawn: Array, random: np.random.Generator) -> Array:
    """Good points with a few neighbouring parameters taken from fresh guesses."""
    count, width = drawn.shape
    offsets = (np.arange(width) - random.integers(width, size=(count, 1))) % width
    fresh = offsets < random.integers(1, max(min(4, width), 2), size=(count, 1))
    return np.where(fresh, drawn, parents[random.integers(len(parents), size=count)])


def _blended(parents: Array, drawn: Array, random: np.random.Generator) -> Array:
    """Good points moved part of the way to fresh guesses, which pulls apart terms that have merged."""
    chosen = parents[random.integers(len(parents), size=len(drawn))]
    return chosen + (drawn - chosen) * random.random(drawn.shape) ** 2


def _race(
    problem: CurveProblem, groups: list[Array], random: np.random.Generator, to_beat: float = np.inf
) -> tuple[Array, Array]:
    """The guesses that stay ahead through ever longer descents, and their RSS.

    Each group enters its own best, since those that change a good point least would crowd out the rest.
    """
    points, rss = project(problem, np.vstack(groups))
    members = np.split(np.arange(len(rss)), np.cumsum([len(group) for group in groups[:-1]], dtype=int))
    entered = np.concatenate([i[np.argsort(rss[i])[: max(len(i) // _ENTERED, 1)]] for i in members])
    places = [max(len(entered) // share, _FINALISTS) for share, steps in _HEATS for _ in range(steps)]
    points = points[entered]
    points, rss = descend(problem, points, random.random(points.shape) < 0.5, places, to_beat)
    ahead = np.argsort(rss)[: places[-1]]
    return points[ahead], rss[ahead]


def _distinct(problem: CurveProblem, rss: Array) -> np.ndarray:
    """The positions of the lowest few different values."""
    order = np.argsort(rss)
    gaps = np.diff(rss[order], prepend=-np.inf)
    return order[gaps > _SAME * rss[order] + _floor(problem)][:_FINALISTS]
