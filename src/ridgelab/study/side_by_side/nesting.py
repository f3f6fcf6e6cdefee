"""Whether one least-squares model lies within another, and the test of the difference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.estimators.steps import SharedSums, Stage, step_between
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.selection.stepwise import StepwiseTables
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows

_SAME = 1e-11
"""The relative difference that rounding leaves between two summaries of one response."""
_WITHIN = 1e-8
"""A column lies within a model if no more than this share of its length is left over."""
_SPARE_WAVES = 8
"""More waves than terms, or any column could be fitted exactly."""
_CELLS = 2**20
"""How many values of the waves are held at once."""


@dataclass(frozen=True)
class Change:
    """From the model numbered `against` to `model`, counting from 1. A loss of terms is negative."""

    model: int
    against: int
    r_squared_change: float
    f_change: float
    df_change: int
    df_residual: float
    p_change: float


def changes(fits: Sequence[Fit]) -> list[Change]:
    """Each model against the latest earlier one within it, or else against the one before, if within that."""
    found = []
    for index, fit in enumerate(fits):
        smaller = (earlier for earlier in reversed(range(index)) if _nests(fits[earlier], fit))
        if (against := next(smaller, None)) is None and index and _nests(fit, fits[index - 1]):
            against = index - 1
        if against is not None:
            found.append(_change(fits[against], fit, against + 1, index + 1))
    return found


def _change(before: Fit, after: Fit, against: int, model: int) -> Change:
    total = after.baseline.scaling.response_length**2
    first, second = (Stage(fit.summary.df_model, fit.summary.rss / total) for fit in (before, after))
    totals = SharedSums(after.summary.n, after.design.intercept, total, 0.0)
    step = step_between(first, second, totals, model, (), removal=second.rank < first.rank)
    return Change(
        model, against, step.r_squared_change, step.f_change, step.df_change, step.df_residual, step.p_change
    )


def _nests(small: Fit, large: Fit) -> bool:
    """The F test holds only for least squares on terms that the data did not choose."""
    if any(fit.shrunken or fit.selected or isinstance(fit.tables, StepwiseTables) for fit in (small, large)):
        return False
    if small.summary.df_model >= large.summary.df_model or not _same_response(small, large):
        return False
    if small.live is None or large.live is None:
        return _has_all_terms(small, large)
    waves = len(large.design.names) + _SPARE_WAVES
    inner, outer = _sketch(small, waves), _sketch(large, waves)
    left = inner[:, 1:] - outer[:, 1:] @ np.linalg.lstsq(outer[:, 1:], inner[:, 1:], rcond=None)[0]
    left, sizes = np.column_stack([inner[:, 0] - outer[:, 0], left]), np.linalg.norm(inner, axis=0)
    return bool((np.linalg.norm(left, axis=0) <= _WITHIN * sizes).all())


def _same_response(first: Fit, second: Fit) -> bool:
    def figures(fit: Fit) -> list[float]:
        scaling = fit.baseline.scaling
        size = abs(scaling.response_mean) + scaling.response_length
        return [scaling.intercept, scaling.count, scaling.total_weight, scaling.response_length, size]

    return bool(np.allclose(figures(first), figures(second), rtol=_SAME, atol=0))


def _has_all_terms(small: Fit, large: Fit) -> bool:
    """With no rows to look at, terms are the same if their names, means and spreads are."""
    if not set(small.design.names) <= set(large.design.names):
        return False
    places = [large.design.names.index(name) for name in small.design.names]
    inner, outer = small.baseline.scaling, large.baseline.scaling
    moved = np.abs(inner.means - outer.means[places]) * inner.inverse_lengths
    return bool(
        (moved <= _WITHIN).all()
        and np.allclose(inner.inverse_lengths, outer.inverse_lengths[places], rtol=_WITHIN, atol=0)
    )


def _sketch(fit: Fit, waves: int) -> Array:
    """The products of the standardized response and terms with random waves along the row numbers.

    A linear relation holds among these just if it holds in the rows. So y ~ a + b is found within
    y ~ center(a) * center(b), and no two models' rows need be in memory together.
    """
    frequencies, phases = np.random.default_rng(0).uniform(0, 2 * np.pi, (2, waves, 1))
    scaling, step = fit.baseline.scaling, max(_CELLS // waves, 1)

    def products(rows: Rows) -> Array:
        columns = np.column_stack([rows.y - scaling.response_mean, scaling.standardize(rows.x)])
        for factor in (rows.weights, rows.counts):
            columns *= 1 if factor is None else factor[:, None]
        numbers, total = row_numbers(rows), np.zeros((waves, columns.shape[1]))
        for at in range(0, len(rows), step):
            total += np.cos(frequencies * numbers[at : at + step] + phases) @ columns[at : at + step]
        return total

    return fit.model.remembered((_sketch, waves), lambda: fit.model.map_rows(products, np.add))
