"""Which terms separate the events from the other rows, so that maximum likelihood has no estimate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.model.problem.family import BINOMIAL
from ridgelab.model.problem.likelihood import Coordinates, Reader
from ridgelab.model.problem.maximum import ascent
from ridgelab.model.problem.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows

# A term with less than this share of the largest part in the separating direction has none.
_NEGLIGIBLE = 1e-6

# The most multiplications in a step, over all the fits that look for the fewest terms.
_MAX_SEARCH_WORK = 1e9


@dataclass(frozen=True)
class Separation:
    """Terms are given by their positions in `names`."""

    complete: bool
    """Whether every row is told for certain. If not, the separation is quasi-complete."""
    alone: tuple[int, ...]
    """The terms that each separate the rows."""
    together: tuple[int, ...]
    """Other terms that do so in combination."""


def is_separated(problem: Problem) -> bool:
    """With no more observations than coefficients, a binomial problem is taken to be."""
    return problem.family == BINOMIAL and (not problem.has_least_squares or ascent(problem).separated)


def separation(problem: Problem) -> Separation | None:
    """Of a problem with more observations than coefficients. None if maximum likelihood is finite."""
    return problem.remembered(Separation, lambda: _separation(problem)) if is_separated(problem) else None


def _separation(problem: Problem) -> Separation:
    found, scaling, reader = ascent(problem), problem.independent.scaling, Reader.of(problem)
    gaps = _gaps(reader)
    alone = np.flatnonzero(scaling.in_fit & (gaps >= 0)).tolist()
    parts = np.abs(Coordinates.of(problem).plane(found.theta).slopes * scaling.lengths)
    others: Sequence[int] = [
        i for i in np.argsort(parts).tolist() if parts[i] > _NEGLIGIBLE * parts.max() and i not in alone
    ]
    if reader.held and problem.rows_used * len(others) ** 3 <= _MAX_SEARCH_WORK:
        others = _fewest(problem, others)
    elif alone:
        others = []
    return Separation(found.complete or bool((gaps[alone] > 0).any()), tuple(alone), tuple(sorted(others)))


def _gaps(reader: Reader) -> Array:
    """For each term, the gap between its values in the events and in the others. Negative if they mix."""

    def extremes(rows: Rows) -> Array:
        sides = (np.asarray(rows.x[rows.y == y], float) for y in (0, 1))
        return np.array([[x.max(axis=0, initial=-np.inf), -x.min(axis=0, initial=np.inf)] for x in sides])

    others, events = reader.map_rows(extremes, lambda a, b: np.maximum(a, b))
    if not reader.problem.intercept:  # The boundary must then be at 0.
        return np.asarray(np.minimum(-others, -events[::-1]).max(axis=0))
    return np.asarray((-others - events[::-1]).max(axis=0))


def _fewest(problem: Problem, terms: Sequence[int]) -> Sequence[int]:
    """Drops each in turn, if the rest still separate the rows. None, if all of them do not."""

    def separate(kept: Sequence[int]) -> bool:
        return len(kept) > 1 and is_separated(problem.keep(kept))

    if not separate(terms):
        return ()
    for term in terms:
        if separate(rest := [each for each in terms if each != term]):
            terms = rest
    return terms
