"""The problems that resampling makes: of rows held in memory, or of the summaries of some folds.

Each is centred and scaled afresh, and can be split again, so that any choice made from the data can be
repeated inside the folds that judge it. They settle for eight digits, which is plenty for a refit.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import TypeVar

import numpy as np

from ridgelab.model.formula import Design
from ridgelab.model.problem.assignment import FOLDS, counts_of, fold_shares, observations_before, portion
from ridgelab.model.problem.family import GAUSSIAN, Family
from ridgelab.model.problem.fold_summaries import counted_fold_summaries, fold_summaries, without_each
from ridgelab.model.problem.problem import Fold, Folds, Problem
from ridgelab.model.problem.within import carried, effects_of, settled
from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.dd import Array
from ridgelab.numerics.effects import AbsorbedEffects
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.wide import is_wide, wide_spectrum

T = TypeVar("T")

MAX_LEAVE_ONE_OUT = 100
"""Cross-validation leaves out each observation in turn up to this many, and past it uses ten folds."""

MAX_NESTED_LEAVE_ONE_OUT = 30
"""Tuning within a fold of this many rows or more uses ten folds, since leaving one out costs n² fits."""

# With very many terms, even a hundred refits take too long: the most multiplications to spend on them.
_MAX_REFIT_WORK = 2e9

# Folds that hold no more numbers than this are kept, so that several estimators share their spectra.
# Those within a fold go when it does, so they may be larger.
_MAX_KEPT_CELLS, _MAX_NESTED_CELLS = 100_000, 2_000_000


@dataclass(eq=False)
class RowSample(Problem):
    design: Design
    rounding: Array
    rows: Rows
    nested: bool = False
    """Whether these are the training rows of a fold."""
    family: Family = GAUSSIAN
    effects: AbsorbedEffects | None = None
    earlier_levels: Sequence[Codes] = ()

    is_refit = True

    @staticmethod
    def of(problem: Problem) -> "RowSample":
        rows, absorbed = problem.all_rows(), (problem.effects, problem.earlier_levels)
        return RowSample(problem.design, problem.rounding, rows, False, problem.family, *absorbed)

    @property
    def wide(self) -> bool:
        """The size of the rows tells, at no cost of a spectrum."""
        return is_wide(len(self.rows), self.rows.count, len(self.names))

    @cached_property
    def basis(self) -> Summary | Spectrum:
        rows, rounding = self.rows, self.rounding
        basis = wide_spectrum(rows, rounding) if self.wide else summary_of(rows, rounding, quick=True)
        return settled(basis, self.effects, rounding)[0] if self.effects else basis

    def keep(self, indices: Sequence[int]) -> "RowSample":
        rounding, rows = self.rounding[[*indices, -1]], self.rows.with_terms(indices)
        effects = self.effects and self.effects.with_terms(indices)
        sample = replace(
            self, design=self.design.subset(indices), rounding=rounding, rows=rows, effects=effects
        )
        if isinstance(summary := vars(self).get("basis"), Summary):
            sample.basis = summary.with_terms(indices)
        return sample

    def reduce_parts(self, work: Callable[[Iterator[Rows]], T], merge: Callable[[T, T], T]) -> T:
        return work(iter([self.rows]))

    def training(self, rows: Rows) -> "RowSample":
        """The problem of some of these rows, as a fold trains on them. Their effects are found anew."""
        if self.effects is None:
            return replace(self, rows=rows, nested=True)
        from ridgelab.numerics.level_sums import LevelSums

        rows = self.effects.restored(rows)
        effects = carried(effects_of(LevelSums(rows, self.effects.sizes), self.effects), self.earlier_levels)
        within = effects.within(rows)
        centred = np.column_stack([within.x, within.y]) - effects.means
        flat = np.sqrt(rows.case_weights_or_ones @ centred**2) <= effects.noise(self.rounding)
        effects = replace(effects, flat=flat & np.append(np.ones(len(self.names), bool), False))
        return replace(
            self, rows=effects.within(rows) if flat.any() else within, nested=True, effects=effects
        )

    def fold(self, training: Rows, held_out: Rows, last: Array | None = None) -> Fold:
        """Of two sets of these rows. The held-out ones are taken within the effects of the others."""
        sample = self.training(training)
        if self.effects and sample.effects:
            return Fold(sample, sample.effects.within(self.effects.restored(held_out)))
        return Fold(sample, held_out, last)

    def folds(self, seed: int = 0) -> Folds:
        n, terms = self.rows.count, len(self.names)
        affordable = n <= MAX_LEAVE_ONE_OUT and n**2 * terms * min(n, terms) <= _MAX_REFIT_WORK
        too_many_nested = self.nested and len(self.rows) >= MAX_NESTED_LEAVE_ONE_OUT
        each = n <= FOLDS or (affordable and not too_many_nested)
        folds = Folds(len(self.rows) if each else FOLDS, lambda: self._folds(seed, each), each)
        return _kept_if_small(self, seed, folds, self.rows.x.size)

    def _folds(self, seed: int, leave_one_out: bool) -> Iterator[Fold]:
        counts = counts_of(self.rows)
        if leave_one_out:
            # A row's observations are alike, so leaving out one of them stands for each in turn.
            judged, removed = np.diag(counts), np.diag(np.minimum(counts, 1))
        else:
            judged = removed = fold_shares(self.rows, observations_before(self.rows), seed)
        for held, gone in zip(judged, removed, strict=True):
            yield self.fold(portion(self.rows, counts - gone), portion(self.rows, held))


@dataclass(eq=False)
class SummarySample(Problem):
    """Nothing here depends on the number of rows."""

    design: Design
    total: Summary
    parts: tuple[Summary, ...] = ()
    """The folds, which add up to `total`."""
    kept: Sequence[int] | None = None
    """Which of the folds' terms are left, if not all. Selection keeps fewer many times, and seldom splits."""
    nested: bool = False

    has_rows = False
    is_refit = True

    def __post_init__(self) -> None:
        self.rounding = self.total.rounding

    @property
    def basis(self) -> Summary:
        return self.total

    def _decomposed(self, without: Sequence[int]) -> Spectrum:
        # A column that varies only in the other folds is left with arithmetic error for a length.
        constant = np.flatnonzero(self.total.lengths**2 <= 1e3 * self.total.error).tolist()
        return super()._decomposed([*constant, *without])

    def keep(self, indices: Sequence[int]) -> "SummarySample":
        kept = indices if self.kept is None else [self.kept[index] for index in indices]
        return replace(
            self, design=self.design.subset(indices), total=self.total.with_terms(indices), kept=kept
        )

    def folds(self, seed: int = 0) -> Folds:
        """They were dealt when the rows were read, so `seed` plays no part."""
        folds = Folds(len(self.parts), self._folds) if len(self.parts) > 1 else Folds(0, tuple)
        return _kept_if_small(self, 0, folds, self.total.scatter.hi.size)

    def _folds(self) -> Iterator[Fold]:
        parts = self.parts if self.kept is None else tuple(part.with_terms(self.kept) for part in self.parts)
        for index, rest in enumerate(without_each(parts)):
            others = parts[:index] + parts[index + 1 :]
            yield Fold(SummarySample(self.design, rest, others, nested=True), parts[index])


def _kept_if_small(problem: RowSample | SummarySample, seed: int, folds: Folds, cells: int) -> Folds:
    if folds.count * cells > (_MAX_NESTED_CELLS if problem.nested else _MAX_KEPT_CELLS):
        return folds
    return replace(folds, make=lambda: problem.remembered(("folds", seed), lambda: list(folds.make())))


def holds_rows(problem: Problem) -> bool:
    """Whether the folds need the rows: their family does, or they are so few that a fold may be wide.

    With absorbed effects they serve while they are few, since inner folds then find effects of their own.
    """
    few = problem.n <= MAX_LEAVE_ONE_OUT or problem.rows_used <= 2 * len(problem.names)
    refitted = bool(problem.effects) and problem.rows_used * len(problem.names) <= _MAX_KEPT_CELLS
    return few or refitted or problem.family != GAUSSIAN


def sample_of(problem: Problem, seed: int, *, counted: bool) -> RowSample | SummarySample:
    """Read the rows of `problem` once, into the form that can be split into folds with no more reading."""
    if holds_rows(problem):
        return RowSample.of(problem)
    folds = counted_fold_summaries(problem, seed) if counted else fold_summaries(problem, seed).value()
    parts = tuple(folds.values())
    return SummarySample(problem.design, reduce(add, parts), parts)
