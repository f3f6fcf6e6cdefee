"""The passes over the rows that a formula needs: which text columns are labels, and each factor's levels."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ridgelab.data.source import Block, Source, Wanted
from ridgelab.errors import DataError, FormulaError, LimitError
from ridgelab.findings.model import EmptyColumn, LabelColumn
from ridgelab.formula.columns import Columns
from ridgelab.formula.evaluate import evaluate
from ridgelab.formula.factors import MAX_LEVELS, Factor, sort_key
from ridgelab.formula.spelling import folded
from ridgelab.formula.tree import Expression, Name
from ridgelab.i18n import N_

_REMEMBERED = 5 * MAX_LEVELS


@dataclass
class _Labels:
    """Whether a column repeats itself, within a block or among the first labels, which are remembered."""

    seen: set[str] = field(default_factory=set)
    repeats: bool = False

    def add(self, labels: Sequence[str] | set[str]) -> None:
        distinct = set(labels)
        self.repeats = self.repeats or len(distinct) < len(labels) or not self.seen.isdisjoint(distinct)
        if len(self.seen) < _REMEMBERED:
            self.seen.update(list(labels)[:_REMEMBERED])


def passed_over(source: Source, names: Sequence[str]) -> list[LabelColumn | EmptyColumn]:
    """A finding for each of these text columns that is empty, or that has a different label in every row."""
    if not names:
        return []
    tallies = source.reduce_parts(dict.fromkeys(names, "text"), partial(_tally_labels, names), _merge_labels)
    return [
        (LabelColumn if tally.seen else EmptyColumn)(column=name)
        for name, tally in zip(names, tallies, strict=True)
        if not tally.repeats
    ]


def _tally_labels(names: Sequence[str], blocks: Iterator[Block]) -> list[_Labels]:
    tallies = [_Labels() for _ in names]
    for block in blocks:
        for name, tally in zip(names, tallies, strict=True):
            if not tally.repeats:
                tally.add([label for label in block.values[name].tolist() if label is not None])
        if all(tally.repeats for tally in tallies):
            break
    return tallies


def _merge_labels(first: list[_Labels], second: list[_Labels]) -> list[_Labels]:
    merged = [_Labels(set(a.seen), a.repeats or b.repeats) for a, b in zip(first, second, strict=True)]
    for tally, other in zip(merged, second, strict=True):
        tally.add(other.seen)
    return merged


_Met = list[dict[str, bool]]
"""For each factor, the levels met, and whether any of a level's rows is complete."""


@dataclass(frozen=True)
class LevelSurvey:
    """Finds the levels that occur in the rows that will be fitted."""

    factors: tuple[Factor, ...]
    numeric: tuple[Expression, ...]
    """The response and the other variables: a row needs them all."""
    weights: tuple[str, ...]

    def run(self, columns: Columns, wanted: Wanted) -> list[Factor]:
        """The factors with their levels in order."""
        met = columns.source.reduce_parts(
            {**wanted, **dict.fromkeys(self.weights, "number")}, self._tally, self._merge
        )
        return [
            _with_levels(factor, levels, columns) for factor, levels in zip(self.factors, met, strict=True)
        ]

    def _tally(self, blocks: Iterator[Block]) -> _Met:
        met: _Met = [{} for _ in self.factors]
        for block in blocks:
            met = self._merge(met, self._levels_in(block))
        return met

    def _levels_in(self, block: Block) -> _Met:
        complete = np.ones(block.size, dtype=bool)
        for expression in self.numeric:
            complete &= ~np.isnan(evaluate(expression, block.values))
        for name in self.weights:
            complete &= block.values[name] > 0
        labelled = [factor.labels(block) for factor in self.factors]
        for labels, positions in labelled:
            complete &= np.array([label is not None for label in labels], dtype=bool)[positions]
        met: _Met = []
        for labels, positions in labelled:
            used = {labels[position] for position in np.unique(positions[complete]).tolist()}
            met.append({label: label in used for label in labels if label is not None})
        return met

    def _merge(self, first: _Met, second: _Met) -> _Met:
        merged = [
            a | {level: used or a.get(level, False) for level, used in b.items()}
            for a, b in zip(first, second, strict=True)
        ]
        for factor, levels in zip(self.factors, merged, strict=True):
            if len(levels) > MAX_LEVELS:
                raise LimitError(
                    "too_many_levels",
                    N_(
                        "{column} has more than {limit} different values, too many for a factor. "
                        "Leave it out of the formula, or group its values."
                    ),
                    column=factor.name,
                    limit=MAX_LEVELS,
                )
        return merged


def _with_levels(factor: Factor, met: dict[str, bool], columns: Columns) -> Factor:
    declared = columns.exact[factor.expression.name].levels if isinstance(factor.expression, Name) else None
    rank = {factor.label(level): position for position, level in enumerate(declared or ())}
    levels = sorted(
        (level for level in met if met[level]), key=lambda x: (rank.get(x, len(rank)), sort_key(x))
    )
    if not levels:
        raise DataError(
            "no_levels",
            N_(
                "No row has a value in {column} and in all of the formula's other columns. Leave out the "
                "columns that are mostly empty."
            ),
            column=factor.name,
        )
    baseline = None if factor.baseline is None else find_level(factor, factor.baseline, levels)
    levels.sort(key=lambda level: level != baseline)
    return dataclasses.replace(
        factor, baseline=baseline, levels=tuple(levels), unused=frozenset(met) - set(levels)
    )


def find_level(factor: Factor, typed: str, levels: Sequence[str]) -> str:
    """The level called `typed`, in another letter case or width if only one fits."""
    matches = [typed] if typed in levels else [level for level in levels if folded(level) == folded(typed)]
    if len(matches) != 1:
        raise FormulaError(
            "unknown_level",
            N_("{column} has no level '{level}' in the rows that are used. Its levels are: {levels}."),
            column=factor.name,
            level=typed,
            levels=list(levels),
        )
    return matches[0]
