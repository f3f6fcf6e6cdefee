"""Whether one unshrunken model lies within another, and the test of the difference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.estimators.steps import SharedSums, Stage, step_between
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.fitting.selection.stepwise import StepwiseTables
from ridgelab.inference.verdicts import joint_test
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.family import FitSummary, Goodness, LogisticSummary
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.significance import SIGNIFICANCE

_SAME = 1e-11
"""The relative difference that rounding leaves between two summaries of one response."""
_WITHIN = 1e-8
"""A column lies within a model if no more than this share of its length is left over."""
_UNUSED = 1e-6
"""A standardized term plays no part in another that holds less than this multiple of it."""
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
    """For a yes or a no, that of Nagelkerke's R²."""
    f_change: float
    df_change: int
    df_residual: float
    p_change: float
    """Of the classical test: F, or for a yes or a no the likelihood ratio."""
    chi_squared: float = np.nan
    """The likelihood ratio."""
    terms: tuple[str, ...] = ()
    """Those that only the larger model has, where the smaller is just the rest of it."""
    test: str | None = None
    """The test of those terms that suits the rows: the verdicts', or "likelihood_ratio"."""
    p_test: float = np.nan
    significant: bool | None = None
    """By `p_test`."""
    classical_only: bool = False
    """Whether `p_change` is significant, and `p_test` is not."""


def changes(fits: Sequence[Fit]) -> list[Change]:
    """Each model against the latest earlier one within it, or else against the one before, if within that."""
    found = []
    for index, fit in enumerate(fits):
        pairs = [(earlier, fits[earlier], fit) for earlier in reversed(range(index))]
        for earlier, small, large in [*pairs, *((at, fit, before) for at, before, _fit in pairs[:1])]:
            if (added := _added(small, large)) is not None:
                change = change_between(small, large, added, earlier + 1, index + 1)
                sign = 1 if large is fit else -1
                found.append(replace(change, r_squared_change=sign * change.r_squared_change))
                break
    return found


def change_between(small: Fit, large: Fit, added: Sequence[str], against: int, model: int) -> Change:
    """`added` are the terms of `large` that `small` lacks. Without them there is only the classical test."""
    change = replace(_classical(small, large, against, model), terms=tuple(added))
    if not added or large.live is None:
        return change
    sample = large.live.as_sample
    joint = joint_test(sample, sample.positions(added))
    test, p_test = str(joint.test), joint.p_value
    if not np.isnan(change.chi_squared) and sample.structure.kind == "independent" and not joint.reason:
        test, p_test = "likelihood_ratio", change.p_change
    if np.isnan(p_test):
        return change
    significant = bool(p_test < SIGNIFICANCE)
    classical_only = not significant and change.p_change < SIGNIFICANCE
    return replace(change, test=test, p_test=p_test, significant=significant, classical_only=classical_only)


def _classical(small: Fit[Settings, Tables, Goodness], large: Fit, against: int, model: int) -> Change:
    first, second = small.summary, large.summary
    if isinstance(first, LogisticSummary) and isinstance(second, LogisticSummary):
        # Firth's penalties differ between the models, and weights make no likelihood.
        weighted = large.data.weighting.weights or large.data.weighting.sampling or second.n % 1
        ratio = (
            np.nan if first.firth or second.firth or weighted else max(first.deviance - second.deviance, 0)
        )
        df, gain = second.df_model - first.df_model, second.nagelkerke - first.nagelkerke
        return Change(model, against, gain, np.nan, df, np.nan, chi2_upper(ratio, df), ratio)
    total = large.baseline.scaling.response_length**2
    assert isinstance(first, FitSummary)
    before, after = (Stage(each.df_model, each.rss / total) for each in (first, second))
    step = step_between(
        before, after, SharedSums(second.df_residual + second.df_model, False, total, 0.0), model, ()
    )
    return Change(
        model, against, step.r_squared_change, step.f_change, step.df_change, step.df_residual, step.p_change
    )


def _added(small: Fit, large: Fit) -> list[str] | None:
    """The terms that make `large` of `small`. None unless it lies within, and the tests hold.

    They hold only for unshrunken fits on terms that the data did not choose. There are no such terms where
    `small` ties some together, as y ~ I(a + b) does within y ~ a + b.
    """
    if any(fit.shrunken or fit.selected or isinstance(fit.tables, StepwiseTables) for fit in (small, large)):
        return None
    if (count := large.summary.df_model - small.summary.df_model) <= 0 or not _same_response(small, large):
        return None
    names = np.array(large.design.names, dtype=object)[large.in_fit]
    if small.live is None or large.live is None:
        return (
            [name for name in names if name not in small.design.names]
            if _has_all_terms(small, large)
            else None
        )
    waves = len(large.design.names) + _SPARE_WAVES
    inner, outer = _sketch(small, waves), _sketch(large, waves)
    terms, sizes = outer[:, 1:][:, large.in_fit], np.linalg.norm(inner, axis=0)
    multiples = np.linalg.lstsq(terms, inner[:, 1:], rcond=None)[0]
    left = np.column_stack([inner[:, 0] - outer[:, 0], inner[:, 1:] - terms @ multiples])
    if (np.linalg.norm(left, axis=0) > _WITHIN * sizes).any():
        return None
    unused = names[np.abs(multiples).max(axis=1, initial=0) <= _UNUSED].tolist()
    return unused if len(unused) == count else []


def _same_response(first: Fit, second: Fit) -> bool:
    def figures(fit: Fit[Settings, Tables, Goodness]) -> list[float]:
        if isinstance(summary := fit.summary, LogisticSummary):
            return [fit.design.intercept, summary.n, summary.null_deviance]
        scaling = fit.baseline.scaling
        size = abs(scaling.response_mean) + scaling.response_length
        return [scaling.intercept, scaling.count, scaling.total_weight, scaling.response_length, size]

    same_kind = first.family == second.family
    return same_kind and bool(np.allclose(figures(first), figures(second), rtol=_SAME, atol=0))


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
    scaling, step = fit.model.spectrum.scaling, max(_CELLS // waves, 1)

    def products(rows: Rows) -> Array:
        columns = np.column_stack([rows.y - scaling.response_mean, scaling.standardize(rows.x)])
        for factor in (rows.weights, rows.counts):
            columns *= 1 if factor is None else factor[:, None]
        numbers, total = row_numbers(rows), np.zeros((waves, columns.shape[1]))
        for at in range(0, len(rows), step):
            total += np.cos(frequencies * numbers[at : at + step] + phases) @ columns[at : at + step]
        return total

    return fit.model.remembered((_sketch, waves), lambda: fit.model.map_rows(products, np.add))
