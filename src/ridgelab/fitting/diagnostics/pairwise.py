"""The rows of a table of correlations, and pairwise deletion, where a pair uses every row that has both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result
from ridgelab.data import Block, ReadOptions, Source, open_source
from ridgelab.findings import Finding
from ridgelab.findings.fit import UndefinedCorrelations
from ridgelab.model.cases import Omissions, Weighting, as_named, usable_rows
from ridgelab.model.defined import defined_and_screened
from ridgelab.model.formula import Design, build_design
from ridgelab.model.formula.definitions import Define
from ridgelab.model.missing_codes import CodeSearch
from ridgelab.model.spec import Spec
from ridgelab.model.where import filtered
from ridgelab.numerics.dd import DD, Array, cross
from ridgelab.numerics.distributions import t_two_sided
from ridgelab.numerics.elimination import RESOLUTION
from ridgelab.numerics.significance import mark
from ridgelab.numerics.summary import rounding_noise

MAX_VARIABLES = 500
"""Correlations with pairwise deletion are refused for more variables than this."""

_PIECE = 4096


@dataclass(frozen=True)
class Descriptive:
    variable: str
    mean: float
    std_dev: float
    n: float


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    r: float
    p_value: float
    """Two-sided, unless the result is `one_tailed`: then it is in the direction of r."""
    n: float
    mark: str
    """The stars of its p."""


def tested_pairs(
    names: Sequence[tuple[str, str]],
    r: Array,
    residual_share: Array,
    n: float | Array,
    one_tailed: bool,
    absorbed: int = 0,
) -> tuple[Pair, ...]:
    """Each r with its t test on n − 2 degrees of freedom, less any `absorbed`. `residual_share` is 1 − r²."""
    with np.errstate(divide="ignore", invalid="ignore"):
        df = n - 2 - absorbed
        p_values = t_two_sided(r * np.sqrt(df / np.maximum(residual_share, 0)), df) / (1 + one_tailed)
    counts = [int(count) if count % 1 == 0 else count for count in np.broadcast_to(n, r.shape).tolist()]
    rows = zip(names, r.tolist(), p_values.tolist(), counts, strict=True)
    return tuple(Pair(a, b, value, p_value, count, mark(p_value)) for (a, b), value, p_value, count in rows)


@dataclass(frozen=True, eq=False, repr=False)
class PairwiseCorrelations(Result):
    kind = "pairwise"

    source: Source
    design: Design
    weighting: Weighting
    descriptives: tuple[Descriptive, ...]
    """Each on all of its own rows."""
    pairs: tuple[Pair, ...]
    one_tailed: bool
    notes: tuple[Finding, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.source.findings, *self.weighting.findings, *self.notes)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.source.origin.paths

    def content(self) -> dict[str, object]:
        settings = {"pairwise": True, "one_tailed": self.one_tailed}
        return {"descriptives": self.descriptives, "pairs": self.pairs, **settings}


def pairwise_correlations(
    data: object,
    formula: str,
    *,
    one_tailed: bool = False,
    weights: str | None = None,
    frequencies: str | None = None,
    where: str | None = None,
    define: Define | None = None,
    **options: Unpack[ReadOptions],
) -> PairwiseCorrelations:
    """Correlations among the variables of `formula`. It takes the data, since no row need be complete.

    Each pair uses every row on which both are present. `one_tailed` halves each p. The other arguments
    are those of `Model`.
    """
    spec = Spec(formula).updated(weights=weights, frequencies=frequencies, where=where, define=define)
    source = filtered(defined_and_screened(open_source(data, spec.mentions, **options), spec), where)
    weighting = Weighting.of(source, weights, frequencies)
    design, findings = build_design(formula, source, reserved=weighting.names)
    return correlate_pairwise(source, design, weighting, one_tailed, findings)


def correlate_pairwise(
    source: Source, design: Design, weighting: Weighting, one_tailed: bool, notes: tuple[Finding, ...] = ()
) -> PairwiseCorrelations:
    """Two passes: one finds a value of each variable to take as its origin, and one adds up."""
    names = (design.response, *design.names)
    if len(names) > MAX_VARIABLES:
        raise LimitError(
            "too_many_pairwise",
            N_("Pairwise deletion takes up to {limit} variables, and there are {count}. Name fewer."),
            limit=MAX_VARIABLES,
            count=len(names),
        )
    wanted, pieces = {**design.wanted, **weighting.wanted}, partial(_pieces, design, weighting)
    search = CodeSearch.of_design(design, weighting.wanted)
    least: Array = search.reduce_parts(source, wanted, partial(_least_values, pieces, len(names)), np.fmin)
    origins = np.nan_to_num(least)
    sums = source.reduce_parts(wanted, partial(_summed, pieces, origins), _Sums.plus)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        descriptives, pairs = _tables(names, sums, origins, np.roll(design.rounding, 1), one_tailed)
    if undefined := [[pair.a, pair.b] for pair in pairs if np.isnan(pair.r)]:
        notes = (*notes, UndefinedCorrelations(pairs=undefined))
    return PairwiseCorrelations(source, design, weighting, descriptives, pairs, one_tailed, notes)


class _Piece(NamedTuple):
    values: Array
    """The response, then the terms, with NaN where missing."""
    counts: Array
    case_weights: Array


class _Sums(NamedTuple):
    """Entry (i, j) is over the rows that have both i and j. `firsts` and `squares` are of variable i."""

    counts: DD
    total_weight: DD
    firsts: DD
    squares: DD
    products: DD

    def plus(self, other: "_Sums") -> "_Sums":
        return _Sums(*(a + b for a, b in zip(self, other, strict=True)))


_Pieces = Callable[[Iterator[Block]], Iterator[_Piece]]


def _pieces(design: Design, weighting: Weighting, blocks: Iterator[Block]) -> Iterator[_Piece]:
    for block in blocks:
        values = np.column_stack([design.outcome(block), design.matrix(block)[0]])
        factors = weighting.columns(block)
        present = [((design.response, *design.names), np.where(np.isnan(values), 0.0, values))]
        used = np.flatnonzero(usable_rows(block.numbers, as_named(factors), present, factors, Omissions()))
        weights, counts = (np.ones(block.size) if each is None else each for each in weighting.values(block))
        for start in range(0, len(used), _PIECE):
            rows = used[start : start + _PIECE]
            yield _Piece(values[rows], counts[rows], counts[rows] * weights[rows])


def _least_values(pieces: _Pieces, size: int, blocks: Iterator[Block]) -> Array:
    least = np.full(size, np.nan)
    for piece in pieces(blocks):
        least = np.fmin(least, np.fmin.reduce(piece.values))
    return least


@np.errstate(over="ignore", invalid="ignore")
def _summed(pieces: _Pieces, origins: Array, blocks: Iterator[Block]) -> _Sums:
    total = _Sums(*(DD.zeros((len(origins),) * 2) for _ in _Sums._fields))
    for values, counts, case_weights in pieces(blocks):
        missing = np.isnan(values)
        present, shifted = DD.of(~missing), DD.of(np.where(missing, origins, values)) - origins
        weighted = shifted * case_weights[:, None]
        sides = (present * counts[:, None], present * case_weights[:, None], weighted, weighted * shifted)
        total = total.plus(_Sums._make([*(cross(side, present) for side in sides), cross(weighted, shifted)]))
    return total


def _tables(
    names: tuple[str, ...], sums: _Sums, origins: Array, rounding: Array, one_tailed: bool
) -> tuple[tuple[Descriptive, ...], tuple[Pair, ...]]:
    n, total_weight, centres = sums.counts.hi, sums.total_weight.hi, sums.firsts / sums.total_weight
    squares, products = sums.squares - centres * sums.firsts, sums.products - centres * sums.firsts.T
    lengths, means = np.sqrt(np.maximum(squares.hi, 0)), (centres + origins[:, None]).hi
    noise = rounding_noise(lengths, np.sqrt(total_weight) * means, 1.0, rounding[:, None])
    varies = lengths > np.maximum(noise, RESOLUTION * np.sqrt(sums.squares.hi))
    deviations = (lengths * varies / np.sqrt(total_weight * (n - 1) / n)).diagonal()
    counts = [int(count) if count % 1 == 0 else count for count in n.diagonal().tolist()]
    descriptives = tuple(map(Descriptive, names, means.diagonal().tolist(), deviations.tolist(), counts))
    upper = np.triu_indices(len(names), 1)
    r = np.where(varies & varies.T, np.clip(products.hi / lengths / lengths.T, -1, 1), np.nan)
    residual_share = (1.0 - (products / squares) * (products / squares.T)).hi
    named = [(names[i], names[j]) for i, j in zip(*upper, strict=True)]
    return descriptives, tested_pairs(named, r[upper], residual_share[upper], n[upper], one_tailed)
