"""The maximum of a likelihood, or the direction in which it has none.

A binomial likelihood has no maximum if some direction raises the log odds of events alone, and lowers those
of the other rows alone. That is separation (Albert and Anderson 1984). Newton's steps then turn to that
direction, so each sum of the information also looks whether the last step was one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.model.problem.likelihood import MAX_STEPS, Coordinates, Likelihood, Quadratic, Reader
from ridgelab.model.problem.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows

# The error left in η, in root mean square. The standard errors have about the same.
_TOLERANCE = 1e-11

# A step separates the rows if it moves none the wrong way by more than this share of its largest move.
_OVERLAP = 1e-10

# An eigenvalue below this share of the information's trace is rounding: its direction has only certain rows.
_SINGULAR = 2e-15

# Many rows start from the fit to every 16th, if that leaves 100 for each coefficient and 2,000 in all.
_STRIDE, _ROWS_PER_COEFFICIENT, _FEWEST_ROWS = 16, 100, 2000

# The error that may be left in that fit, which is about its error of sampling.
_NEAR = 0.01


class Ascent(NamedTuple):
    """Where Newton's method ended: at the maximum or, under separation, in a direction that separates."""

    theta: Array
    last: Quadratic
    separated: bool = False
    complete: bool = False
    """Whether that direction moves every row. If not, the separation is quasi-complete."""


def ascent(problem: Problem) -> Ascent:
    """Of a problem that has more observations than coefficients."""

    def compute() -> Ascent:
        likelihood, null = Likelihood(Reader.of(problem), Coordinates.of(problem)), null_theta(problem)
        start = _from_sample(likelihood, null)
        near = start is not None
        start = start or likelihood.expanded(null, np.eye(len(null)))  # θ is scaled to make it so.
        if found := _climbed(likelihood, start, near=near):
            return found
        template = N_("The fit did not converge in {steps} steps. Leave out some terms.")
        raise FitError("not_converged", template, steps=MAX_STEPS)

    return problem.remembered(Ascent, compute)


def null_theta(problem: Problem) -> Array:
    """The fit with no terms."""
    return np.append([problem.null_plane.height][: problem.intercept], np.zeros(problem.independent.rank))


def _from_sample(likelihood: Likelihood, null: Array) -> Quadratic | None:
    """The start from a sample's fit and its information. None if the rows are few or the sample separated.

    The columns' own products are known for all the rows, so the sample's error in those is taken out.
    """
    reader, frame, problem = likelihood.reader, likelihood.frame, likelihood.problem
    if not reader.held or problem.rows_used <= _STRIDE * max(_ROWS_PER_COEFFICIENT * len(null), _FEWEST_ROWS):
        return None
    rows = Rows.joined([block[::_STRIDE] for block in reader.held])
    sample = Likelihood(replace(reader, held=[rows]), frame)
    start = sample.expanded(null)
    if not (found := _climbed(sample, start, _NEAR)) or found.separated:
        return None
    values, vectors = np.linalg.eigh(start.information)
    root = vectors / np.sqrt(values) @ vectors.T
    return likelihood.expanded(found.theta, root @ found.last.information @ root)


def _climbed(
    likelihood: Likelihood, start: Quadratic, tolerance: float = _TOLERANCE, *, near: bool = False
) -> Ascent | None:
    """Unless the start's information is from `near` the maximum, only an exact one can tell of the end."""
    noise, separable = likelihood.frame.noise, likelihood.separable
    slack, tolerance = max(_OVERLAP, noise), max(tolerance, noise)

    def separates(about: Quadratic) -> bool:
        return about.moves[0] > -slack * about.moves[1]

    def step_from(about: Quadratic) -> Array:
        if about.exact:
            values = np.linalg.eigvalsh(about.information)
            if not values[0] > _SINGULAR * values.sum():
                return np.full(len(values), np.nan)
        return np.asarray(np.linalg.solve(about.information, about.score), float)

    def is_last(about: Quadratic, step: Array, left: float) -> bool:
        return separates(about) or np.isnan(left) or (left < tolerance and (about.exact or near))

    about, step = likelihood.descended(start, step_from, is_last, tolerance)
    if step is not None and np.isfinite(step).all() and not separates(about):
        return Ascent(about.coefficients + step, about)
    direction = about.coefficients if about.arrival is None else about.arrival
    return Ascent(direction, about, True, about.moves[0] > slack * about.moves[1]) if separable else None
