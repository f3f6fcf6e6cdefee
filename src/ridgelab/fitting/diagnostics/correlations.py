"""Descriptives, and Pearson's correlations among the response and the terms."""

from dataclasses import dataclass
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.fit import StrongestPairsOnly
from ridgelab.fitting.diagnostics.pairwise import (
    Descriptive,
    Pair,
    PairwiseCorrelations,
    correlate_pairwise,
    tested_pairs,
)
from ridgelab.model import Model, ModelResult, check_model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.summary import Summary

MAX_MATRIX = 500
"""With more variables than this, or more terms than rows, only the strongest correlations are listed."""

_FEW_VARIABLES = 10
"""So few are all listed, whatever the number of rows."""

STRONGEST = 50

MAX_SEARCHED = 25_000
"""With more terms than this, only the correlations with the response are listed."""

_SLAB = 512


@dataclass(frozen=True, eq=False, repr=False)
class Correlations(ModelResult):
    kind = "correlations"

    descriptives: tuple[Descriptive, ...]
    """The response first."""
    pairs: tuple[Pair, ...]
    complete: bool
    """Whether `pairs` has every pair, or only the strongest with the response and among the terms."""
    one_tailed: bool

    @property
    def findings(self) -> tuple[Finding, ...]:
        if self.complete:
            return self.model.findings
        sizes = {"shown": len(self.pairs), "variables": len(self.descriptives)}
        cut = StrongestPairsOnly(**sizes, among_terms=len(self.model.names) <= MAX_SEARCHED)
        return (*self.model.findings, cut)

    def content(self) -> dict[str, object]:
        settings = {"pairwise": False, "one_tailed": self.one_tailed}
        return {"descriptives": self.descriptives, "pairs": self.pairs, **settings}


@overload
def correlations(model: Model, *, pairwise: Literal[False] = ..., one_tailed: bool = ...) -> Correlations: ...
@overload
def correlations(
    model: Model, *, pairwise: Literal[True], one_tailed: bool = ...
) -> PairwiseCorrelations: ...
@overload
def correlations(
    model: Model, *, pairwise: bool, one_tailed: bool = ...
) -> Correlations | PairwiseCorrelations: ...
def correlations(
    model: Model, *, pairwise: bool = False, one_tailed: bool = False
) -> Correlations | PairwiseCorrelations:
    """Means, standard deviations, and each pair's r with its p, on the model's complete rows.

    `pairwise` reads the data again, and gives each pair every row on which both are present.
    `one_tailed` halves each p, which tests r in its own direction.
    """
    check_model(model)
    if not pairwise:
        return model.remembered((Correlations, bool(one_tailed)), lambda: _listwise(model, bool(one_tailed)))
    if model.effects:
        raise OptionError(
            "pairwise_with_effects",
            N_("Absorbed effects need complete rows. For pairwise correlations, give {option}."),
            option=Option("absorb", "none"),
        )
    if model.source is None:
        raise OptionError(
            "pairwise_needs_table",
            N_("Pairwise deletion needs a file, a frame or a mapping. Make the Model from one of those."),
        )
    return correlate_pairwise(model.source, model.design, model.weighting, bool(one_tailed))


def _listwise(model: Model, one_tailed: bool) -> Correlations:
    names = (model.response, *model.names)
    complete = len(names) <= MAX_MATRIX and not (model.wide and len(names) > _FEW_VARIABLES)
    if model.wide:
        scaling = model.spectrum.scaling
        means, total_weight = np.append(scaling.response_mean, scaling.means), scaling.total_weight
        lengths = np.append(scaling.response_length, scaling.lengths)
        found = _pairs_from_rows(model, complete)
    else:
        summary = model.summary
        means, total_weight = np.roll(summary.mean.hi, 1), float(summary.total_weight.hi)
        lengths = np.roll(summary.lengths * summary.varying, 1)
        found = _pairs_from_summary(summary, complete)
    deviations = lengths / np.sqrt(total_weight * (model.n - 1) / model.n)
    descriptives = tuple(map(Descriptive, names, means.tolist(), deviations.tolist(), [model.n] * len(names)))
    first, second = found[:, :2].astype(int).T
    r = np.where(lengths[first] * lengths[second] > 0, np.clip(found[:, 2], -1, 1), np.nan)
    named = [(names[i], names[j]) for i, j in zip(first, second, strict=True)]
    pairs = tested_pairs(
        named, r, found[:, 3], model.n, one_tailed, model.spectrum.scaling.absorbed if model.effects else 0
    )
    return Correlations(model, descriptives, pairs, complete, one_tailed)


def _pairs_from_summary(summary: Summary, complete: bool) -> Array:
    """Rows of two positions (the response is 0), r and 1 − r², the last kept precise for r near 1."""
    matrix = np.roll(summary.correlations(), 1, axis=(0, 1))
    if complete:
        first, second = np.triu_indices(len(matrix), 1)
    else:
        best = [_strongest(matrix[:1], 0), _strongest(matrix[1:, 1:], 1)]
        first, second = np.concatenate(best)[:, :2].astype(int).T
    scatter, inverse = summary.scatter, summary.inverse_lengths
    a, b = first - 1, second - 1
    across = scatter[a, b] * inverse[a] * inverse[b]
    squares = scatter.diagonal() * inverse * inverse
    return np.column_stack(
        [first, second, matrix[first, second], (squares[a] * squares[b] - across * across).hi]
    )


def _pairs_from_rows(model: Model, complete: bool) -> Array:
    """As `_pairs_from_summary`, a slab of the matrix at a time."""
    rows, scaling = model.all_rows(), model.spectrum.scaling
    response = (rows.y - scaling.response_mean) / scaling.response_length
    scaled = np.column_stack([response, scaling.standardize(rows.x)])
    if rows.case_weights is not None:
        scaled *= np.sqrt(rows.case_weights)[:, None]
    if complete:
        first, second = np.triu_indices(scaled.shape[1], 1)
        found = np.column_stack([first, second, (scaled.T @ scaled)[first, second]])
    else:
        found = _strongest(scaled[:, :1].T @ scaled, 0)
        if len(model.names) <= MAX_SEARCHED:
            found = np.concatenate([found, _strongest_among_terms(scaled)])
    return np.column_stack([found, 1 - found[:, 2] ** 2])


def _strongest_among_terms(scaled: Array) -> Array:
    """The pairs are found in single precision, which takes half the time, and then measured in doubles."""
    rough = scaled.astype(np.float32)
    starts = range(1, rough.shape[1], _SLAB)
    found = np.concatenate([_strongest(rough[:, at : at + _SLAB].T @ rough[:, at:], at) for at in starts])
    first, second = found[:, :2].astype(int).T
    found[:, 2] = np.einsum("ij,ij->j", scaled[:, first], scaled[:, second])
    return found[np.argsort(-np.abs(found[:, 2]), kind="stable")[:STRONGEST]]


def _strongest(slab: NDArray[np.floating], start: int) -> Array:
    """Rows of two positions and r, for the largest |r| above the diagonal of a slab that starts on it."""
    sizes = np.abs(slab)
    sizes[:, : len(slab)][np.tril_indices(len(slab))] = 0
    # At least STRONGEST entries reach the STRONGEST-th of the rows' maxima, so the rest need no sorting.
    maxima = sizes.max(axis=1)
    floor = max(np.sort(maxima)[-STRONGEST] if len(slab) >= STRONGEST else 0, np.finfo(slab.dtype).tiny)
    rows = np.flatnonzero(maxima >= floor)
    among, second = np.nonzero(sizes[rows] >= floor)
    order = np.argsort(-sizes[rows[among], second], kind="stable")[:STRONGEST]
    first, second = rows[among[order]], second[order]
    return np.column_stack([first + start, second + start, slab[first, second]])
