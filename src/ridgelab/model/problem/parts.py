"""Folds for a family that needs its rows: they keep groups whole, and hold no rows unless those are few."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgelab.model.problem.assignment import FOLDS, counts_of, fold_shares, portion, row_numbers
from ridgelab.model.problem.family import BINOMIAL, Family, Plane
from ridgelab.model.problem.likelihood import held_rows
from ridgelab.model.problem.problem import Fold, Folds, Problem
from ridgelab.model.problem.samples import RowSample
from ridgelab.numerics.accumulate import PassPlan, precise_summary, summarize
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary

T = TypeVar("T")

Choice = Callable[[Rows], Rows]
"""From a block of rows to those of its observations that are wanted."""

_FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Labels:
    """A whole number for each row that is used, such as its group or its period."""

    numbers: NDArray[np.int64]
    values: NDArray[np.intp]

    def of(self, rows: Rows) -> NDArray[np.intp]:
        return self.values[np.searchsorted(self.numbers, row_numbers(rows))]

    def choice(self, wanted: Mask) -> Choice:
        """Of the rows whose labels are `wanted`, which has an entry for each label."""
        return lambda rows: rows[wanted[self.of(rows)]]


@dataclass(eq=False)
class Part(Problem):
    """The observations of `source` that pass each of `choices` in turn."""

    source: Problem
    choices: tuple[Choice, ...] = ()
    groups: Labels | None = None

    is_refit = True

    def __post_init__(self) -> None:
        self.design, self.rounding = self.source.design, self.source.rounding

    @staticmethod
    def of(problem: Problem, groups: Labels | None = None) -> "Part":
        if held := held_rows(problem):
            problem = RowSample(problem.design, problem.rounding, Rows.joined(held), family=problem.family)
        return Part(problem, groups=groups)

    @property
    def family(self) -> Family:
        return self.source.family

    @cached_property
    def _held(self) -> RowSample | None:
        if not isinstance(source := self.source, RowSample):
            return None
        return source.training(_chosen(self.choices, source.rows)) if self.choices else source

    @cached_property
    def basis(self) -> Summary | Spectrum:
        rounding = self.rounding

        def one_pass(plan: PassPlan | None) -> Summary:
            def of_part(blocks: Iterator[Rows]) -> list[Summary]:
                return list(filter(None, [summarize(blocks, rounding, plan)]))

            first, *others = self.reduce_parts(of_part, list.__add__)
            return sum(others, first)

        return self._held.basis if self._held else precise_summary(one_pass)

    def reduce_parts(self, work: Callable[[Iterator[Rows]], T], merge: Callable[[T, T], T]) -> T:
        if self._held:
            return work(self._held.rows.tasks())
        chosen = partial(_chosen, self.choices)
        return self.source.reduce_parts(lambda blocks: work(filter(len, map(chosen, blocks))), merge)

    def keep(self, indices: Sequence[int]) -> "Part":
        if self._held:
            return Part(self._held.keep(indices), groups=self.groups)
        return replace(self, source=self.source.keep(indices))

    @property
    def nested(self) -> "Part":
        """The same rows, to be split as a fold's are: in ten, unless they are very few."""
        return replace(self, source=replace(self._held, nested=True), choices=()) if self._held else self

    @cached_property
    def _groups_present(self) -> NDArray[np.intp]:
        if (groups := self.groups) is None:
            return np.empty(0, np.intp)
        return self.map_rows(lambda rows: np.unique(groups.of(rows)), np.union1d)

    @property
    def has_groups(self) -> bool:
        return len(self._groups_present) >= _FEWEST_GROUPS

    def folds(self, seed: int = 0) -> Folds:
        """Up to ten of whole groups, if there are any. Each depth of nesting deals the rows anew."""
        if self.groups and self.has_groups:
            present, dealt = self._groups_present, np.zeros(self.groups.values.max() + 1, np.intp)
            dealt[present] = np.random.default_rng(seed).permutation(len(present)) % FOLDS
            return self.leaving_out(replace(self.groups, values=dealt[self.groups.values]))
        if self._held:
            return self._held.folds(seed)
        share = partial(_share, seed + len(self.choices))
        return self.split([(partial(share, at, False), partial(share, at, True)) for at in range(FOLDS)])

    def leaving_out(self, labels: Labels) -> Folds:
        """A fold for each label, from 0."""
        held_out = np.eye(labels.values.max() + 1, dtype=bool)
        return self.split([(labels.choice(~each), labels.choice(each)) for each in held_out])

    def split(self, choices: Sequence[tuple[Choice, Choice]]) -> Folds:
        """A fold for each pair: its training rows, and those that it holds out."""

        def fold(pair: tuple[Choice, Choice]) -> Fold:
            training, held_out = (replace(self, choices=(*self.choices, choice)) for choice in pair)
            return (
                Fold(training, held_out._held.rows) if held_out._held else _StreamedFold(training, held_out)
            )

        return Folds(len(choices), lambda: map(fold, choices))


@dataclass(frozen=True, eq=False)
class _StreamedFold(Fold):
    held_out: Part  # type: ignore[assignment]

    @property
    def weight(self) -> float:
        return over_held_out(self, lambda rows: float(rows.case_weights_or_ones.sum()))

    def loss(self, planes: Sequence[Plane]) -> Array:
        family = self.training.family
        return over_held_out(self, lambda rows: np.array([family.deviance(rows, plane) for plane in planes]))


def over_held_out(fold: Fold, work: Callable[[Rows], T]) -> T:
    """The sum of `work` over the held-out rows."""
    if isinstance(fold, _StreamedFold):
        return fold.held_out.map_rows(work)
    assert isinstance(fold.held_out, Rows)
    return work(fold.held_out)


def can_learn(problem: Problem) -> bool:
    """Whether the response and some term vary. If not, every estimator predicts the mean."""
    return bool(problem.spectrum.rank and problem.spectrum.scaling.response_length)


def mean_plane(problem: Problem) -> Plane:
    """The fit with no terms. Where every outcome is alike, half an observation of each kind is added, as in
    Firth's fit, so that the log odds stay finite."""
    scaling = problem.spectrum.scaling
    if problem.family != BINOMIAL or scaling.response_length:
        return problem.null_plane
    share = (scaling.response_mean * scaling.count + 0.5) / (scaling.count + 1)
    return Plane(scaling.means, BINOMIAL.link(share), np.zeros(len(problem.names)))


def _chosen(choices: Sequence[Choice], rows: Rows) -> Rows:
    rows = replace(rows, numbers=row_numbers(rows))
    return reduce(lambda left, choice: choice(left), choices, rows)


def _share(seed: int, fold: int, held_out: bool, rows: Rows) -> Rows:
    """A row with a frequency deals its observations in turn, from the fold that its own number has."""
    held = fold_shares(rows, row_numbers(rows).astype(float) - 1, seed)[fold]
    return portion(rows, held if held_out else counts_of(rows) - held)
