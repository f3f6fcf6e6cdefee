"""The first pass: the rows to a summary or, with more terms than rows, to the spectrum of the rows."""

import math
import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, FitError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.model.cases import Omissions
from ridgelab.model.event import noting_responses
from ridgelab.model.feeds import ArrayFeed, Feed, Recorder, TableFeed, data_changed
from ridgelab.model.formula import Design
from ridgelab.model.keys import KeyRows, Keys
from ridgelab.model.placing import Placing, passed_over, place
from ridgelab.model.problem.fold_summaries import is_precise, merged, summarize_by_fold, without_each
from ridgelab.model.problem.within import settled
from ridgelab.model.structure import Structure
from ridgelab.numerics.accumulate import PassPlan, precise_summary, summarize, summary_of
from ridgelab.numerics.dd import Array
from ridgelab.numerics.effects import AbsorbedEffects
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary, whole_if_exact
from ridgelab.numerics.wide import WideSpectrum, is_wide, wide_spectrum

MAX_ORDER = 5_000
"""A model is refused if it has more terms than this, and more rows too."""

MAX_WIDE_CELLS = 500_000_000
"""A model with more terms than rows is held in memory, and is refused past this many values."""

MAX_GUESSED_ROWS = 5_000_000
"""Past this many rows the time and groups are not guessed, and a finding says so. They can be stated."""

# The lengths of columns between which double-double products neither overflow nor underflow.
_SHORTEST, _LONGEST = 1e-120, 1e120

# With no more terms than this, a summary is too cheap to count the rows first.
_FEW_TERMS = 200

# Up to this many values, a second pass for the folds costs next to nothing.
_FEW_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Reduction:
    feed: Feed
    basis: Summary | WideSpectrum
    omitted: Omissions
    folds: dict[int, dict[int, Summary]] = field(default_factory=dict)
    """By seed, the summary of each fold, if that was asked for and one pass made it precise enough."""
    held: Rows | None = None
    """The rows, where they are too few for a summary of all the terms that were read."""
    effects: AbsorbedEffects | None = None
    alone: NDArray[np.int64] | None = None
    """The numbers of the rows that are left out for being alone at an absorbed level."""
    responses: frozenset[float] = frozenset()
    """The values of the response or, if it has more than two, a few of them."""

    @property
    def n(self) -> float:
        """The number of observations."""
        basis = self.basis
        return whole_if_exact(basis.count if isinstance(basis, Summary) else basis.scaling.count)

    @property
    def rows(self) -> int:
        return self.basis.rows if isinstance(self.basis, Summary) else len(self.basis.rows)

    def with_terms(self, indices: Sequence[int], rounding: Array) -> "Reduction":
        """The summary or the spectrum of these terms. The feed still has them all."""
        effects = self.effects and self.effects.with_terms(indices)
        if self.held is None:
            assert isinstance(self.basis, Summary)
            return Reduction(self.feed, self.basis.with_terms(indices), self.omitted, effects=effects)
        rows = self.held.with_terms(indices)
        wide = is_wide(len(rows), rows.count, len(indices))
        basis = wide_spectrum(rows, rounding) if wide else summary_of(rows, rounding)
        if effects:
            basis = settled(basis, effects, rounding)[0]
        return Reduction(self.feed, basis, self.omitted, held=rows, effects=effects)


def reduce_and_place(
    feed: TableFeed, keys: Keys, reduce: Callable[[TableFeed], Reduction]
) -> tuple[Reduction, Placing]:
    """`reduce`, with the keys gathered on the way."""
    stated = keys.time_stated or keys.group_stated
    if not keys:
        return reduce(feed), Placing(Structure(stated=stated))
    recorder = Recorder(keys.wanted, math.inf if stated else MAX_GUESSED_ROWS)
    try:
        reduction = reduce(replace(feed, recorder=recorder))
    except DataError as error:
        keys_are_safe = all(kind == "text" or name in feed.wanted for name, kind in keys.wanted.items())
        if keys_are_safe or error.code == "possible_missing_code":
            raise
        return reduce_and_place(
            feed, keys.as_text(), reduce
        )  # The bad cell may be one that only a key needs.
    if not (parts := recorder.taken()):
        return reduction, passed_over(keys)
    rows = KeyRows.joined(parts)
    if reduction.alone is not None:
        rows.used[np.searchsorted(rows.numbers, reduction.alone)] = False
    return reduction, place(keys, rows)


def reduce_rows(feed: Feed, design: Design, rounding: Array, seed: int | None = None) -> Reduction:
    """Read the rows, and again if the first pass turns out too coarse for ten digits. `seed` deals folds."""
    names = (*design.names, design.response)
    if len(design.names) > _FEW_TERMS and _few_rows(feed, len(design.names)):
        return _wide(feed, names, rounding)
    work = partial(_first_pass, rounding=rounding, seed=seed if len(design.names) <= _FEW_TERMS else None)
    (first, folds, responses), omitted = feed.reduce_parts(
        work, lambda a, b: (_merged(a[0], b[0]), merged(a[1], b[1]), a[2] | b[2])
    )
    if first is None:
        raise no_rows(omitted)
    overflowed = ~np.isfinite(first.scatter.hi.diagonal())
    if overflowed.any() and isinstance(feed, ArrayFeed) and feed.trusted:
        return reduce_rows(replace(feed, trusted=False), design, rounding, seed)
    _check_sizes(names, np.where(overflowed, np.inf, first.lengths), first.mean.hi)
    if is_wide(first.rows, first.count, len(design.names)):
        return _wide(feed, names, rounding)

    def again(plan: PassPlan | None) -> Summary:
        summary = feed.reduce_parts(partial(summarize, rounding=rounding, plan=plan), _merged)[0]
        if summary is None or summary.rows != first.rows:
            raise data_changed()
        return summary

    parts = [folds[fold] for fold in sorted(folds)]
    complete = len(parts) > 1 and sum(part.rows for part in parts) == first.rows
    usable = complete and all(map(is_precise, without_each(parts)))
    dealt = {seed: dict(sorted(folds.items()))} if usable and seed is not None else {}
    return Reduction(feed, precise_summary(again, first), omitted, dealt, responses=frozenset(responses))


def _first_pass(
    blocks: Iterator[Rows], rounding: Array, seed: int | None
) -> tuple[Summary | None, dict[int, Summary], set[float]]:
    """Few rows are not dealt, so that their results are the same to the last bit with or without `seed`."""
    head, cells, responses = deque[Rows](), 0, set[float]()
    blocks = noting_responses(blocks, responses)
    while seed is not None and (rows := next(blocks, None)):
        head.append(rows)
        if (cells := cells + rows.x.size) > _FEW_CELLS:
            again = chain((head.popleft() for _ in range(len(head))), blocks)
            return *summarize_by_fold(again, rounding, seed), responses
    return summarize(chain(head, blocks), rounding), {}, responses


def _merged(first: Summary | None, second: Summary | None) -> Summary | None:
    return first + second if first and second else first or second


def _few_rows(feed: Feed, terms: int) -> bool:
    """Whether the rows are no more than the terms. Reads no further than it must to tell."""
    enough = min(terms, MAX_ORDER)

    def count(blocks: Iterator[Rows]) -> Array:
        seen = np.zeros(2)
        for rows in blocks:
            seen += len(rows), rows.count
            if seen[0] > enough:
                break
        return seen

    rows, observations = feed.outline().reduce_parts(count, operator.add)[0]
    wide = rows <= enough and is_wide(rows, observations, terms)
    if (not wide and terms > MAX_ORDER) or rows * terms * wide > MAX_WIDE_CELLS:
        raise LimitError(
            "model_too_large",
            N_(
                "A model of {terms} terms is too large for these data. The limit is {limit} terms, or with "
                "fewer rows than terms, {limit} rows and {cells} cells. Leave out some terms."
            ),
            terms=terms,
            limit=MAX_ORDER,
            cells=MAX_WIDE_CELLS,
        )
    return wide


def _wide(feed: Feed, names: tuple[str, ...], rounding: Array) -> Reduction:
    parts, omitted = feed.reduce_parts(list, operator.add)
    if not parts:
        raise no_rows(omitted)
    try:
        spectrum = wide_spectrum(Rows.joined(parts), rounding)
        return Reduction(
            feed, spectrum, omitted, held=spectrum.rows, responses=frozenset(spectrum.rows.y.tolist())
        )
    except FloatingPointError:
        if isinstance(feed, ArrayFeed) and feed.trusted:
            return _wide(replace(feed, trusted=False), names, rounding)
        sizes = np.max([np.abs(np.column_stack([rows.x, rows.y])).max(axis=0) for rows in parts], axis=0)
        raise _out_of_range(names[int(sizes.argmax())]) from None


def _check_sizes(names: tuple[str, ...], lengths: Array, means: Array) -> None:
    sizes = np.fmax(lengths, np.abs(means))
    if (outside := (sizes > _LONGEST) | ((sizes > 0) & (sizes < _SHORTEST))).any():
        raise _out_of_range(names[int(outside.argmax())])


def _out_of_range(name: str) -> LimitError:
    return LimitError(
        "values_out_of_range",
        N_("The values of '{column}' are too large or too small to square. Change its units."),
        column=name,
    )


def no_rows(omitted: Omissions) -> FitError:
    if not omitted.count:
        return FitError("no_rows", N_("The data have no rows. Put the values under the column names."))
    return FitError(
        "no_complete_rows",
        N_(
            "No rows are left: all {count} have a missing value, an undefined term or a zero weight in "
            "{columns}. Leave such columns out of the model."
        ),
        count=omitted.count,
        columns=omitted.columns,
    )
