"""The passes over the rows that a formula needs: labels that `.` passes over, limits, centres and levels."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ridgelab.common.errors import DataError, FormulaError, LimitError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.source import Block, Column, ColumnValues, Source, Wanted
from ridgelab.findings.model import EmptyColumn, LabelColumn, LevelsMerged
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.design import Design
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.factors import MAX_LEVELS, Factor, sort_key, usual_spellings
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.lowering import Centre, Limits, centred_in
from ridgelab.model.formula.tree import Call, Expression, Name, calls_in, to_text
from ridgelab.numerics.dd import Array, Mask

_REMEMBERED = 5 * MAX_LEVELS
"""A column with no repeat among so many labels is past any factor, so no more are kept."""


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


_Met = list[Counter[str]]
"""For each factor, the values met, and in how many complete rows."""


@dataclass(frozen=True)
class Survey:
    """Finds the centres and the levels of the rows that will be fitted."""

    design: Design
    """It has a column for the values of each variable. A row needs them all, and the response."""
    factors: tuple[Factor, ...]
    weights: tuple[str, ...]
    frequencies: str | None
    listwise: bool = True
    """Otherwise each centre is that of all the rows that have its value."""

    @property
    def _wanted(self) -> Wanted:
        return {**self.design.kinds, **dict.fromkeys(self.weights, "number")}

    def _value(self, expression: Expression, block: Block) -> ColumnValues:
        return np.asarray(evaluate(self.design.computed(expression), block.values))

    def _complete(self, blocks: Iterator[Block]) -> Iterator[tuple[Block, Mask]]:
        """Each block with its lags, and which of its rows are complete."""
        for read in blocks:
            block = dataclasses.replace(read, values=self.design.values(read))
            complete = np.ones(block.size, dtype=bool)
            for expression in self.design.expressions if self.listwise else ():
                complete &= ~is_missing(self._value(expression, block))
            for name in self.weights:
                complete &= block.values[name] > 0
            yield block, complete

    def limited(self, source: Source) -> "Survey":
        """With the limits of each `winsor`, from all the rows that have its value. It holds those values."""
        known, expressions = self.design.limits, self.design.expressions
        unknown = dict.fromkeys(c for each in expressions for c in calls_in(each, "winsor") if c not in known)
        ready = [call for call in unknown if all(c in known for c in calls_in(call.arguments[0], "winsor"))]
        if not ready:
            return self
        blocks = source.reduce_parts(self._wanted, partial(self._to_limit, ready), list.__add__)
        columns = [
            np.concatenate(pieces) for pieces in zip([np.empty(0)] * (len(ready) + 1), *blocks, strict=True)
        ]
        counts = columns.pop() if self.frequencies else None
        found: Limits = {
            call: _limits(call, values, counts) for call, values in zip(ready, columns, strict=False)
        }
        design = dataclasses.replace(self.design, limits={**known, **found})
        return dataclasses.replace(self, design=design).limited(source)

    def _to_limit(self, calls: list[Call], blocks: Iterator[Block]) -> list[list[Array]]:
        """For each block, the values inside each call, and then the frequencies if there are any."""
        return [
            [
                *(np.array(evaluate(self.design.computed(call.arguments[0]), values)) for call in calls),
                values[self.frequencies].copy() if self.frequencies else np.empty(0),
            ]
            for values in map(self.design.values, blocks)
        ]

    def centred(self, source: Source) -> "Survey":
        """With every centre in its design. A centre within another takes a pass before it."""
        known, expressions = self.design.centres, self.design.expressions
        unknown = dict.fromkeys(inner for e in expressions for inner in centred_in(e) if inner not in known)
        if not (ready := [each for each in unknown if all(inner in known for inner in centred_in(each))]):
            return self
        moments = source.reduce_parts(self._wanted, partial(self._moments, ready), _pooled)
        found = {expression: _centre(*row) for expression, row in zip(ready, moments.T, strict=True)}
        scaled = {call.arguments[0] for each in expressions for call in calls_in(each, "scale")}
        for expression, count in zip(ready, moments[0], strict=True):
            if expression in scaled and count and not found[expression].deviation:
                raise DataError(
                    "constant_scaled",
                    N_("{expression} does not vary in the rows used, so it cannot be scaled. Leave it out."),
                    expression=to_text(expression, backticks=False),
                )
        design = dataclasses.replace(self.design, centres={**known, **found})
        return dataclasses.replace(self, design=design).centred(source)

    @np.errstate(all="ignore")
    def _moments(self, expressions: list[Expression], blocks: Iterator[Block]) -> Array:
        """For each expression, its count, weight, mean and sum of squares about the mean."""
        total = np.zeros((4, len(expressions)))
        for block, complete in self._complete(blocks):
            weights = np.prod([np.ones(block.size), *(block.values[name] for name in self.weights)], axis=0)
            counts = block.values[self.frequencies] if self.frequencies else np.ones(block.size)
            moments = np.zeros_like(total)
            for index, expression in enumerate(expressions):
                values = self._value(expression, block)
                if (used := complete & np.isfinite(values) & np.isfinite(weights)).any():
                    x, w = values[used], weights[used]
                    mean = x[0] + np.average(x - x[0], weights=w)
                    moments[:, index] = counts[used].sum(), w.sum(), mean, w @ (x - mean) ** 2
            total = _pooled(total, moments)
        return total

    def levels(self, columns: Columns) -> tuple[list[Factor], list[LevelsMerged]]:
        """The factors with their levels in order, and the spellings that were taken for one level."""
        met = columns.source.reduce_parts(self._wanted, self._tally, self._merge)
        surveyed = [_with_levels(*pair, columns) for pair in zip(self.factors, met, strict=True)]
        merged = [LevelsMerged(column=factor.name, spellings=others) for factor, others in surveyed if others]
        return [factor for factor, _ in surveyed], merged

    def _tally(self, blocks: Iterator[Block]) -> _Met:
        met: _Met = [Counter() for _ in self.factors]
        for block, complete in self._complete(blocks):
            found: _Met = [Counter() for _ in self.factors]
            for factor, counts in zip(self.factors, found, strict=True):
                labels, positions = factor.labels(self._value(factor.expression, block))
                rows = np.bincount(positions[complete], minlength=len(labels)).tolist()
                for label, count in zip(labels, rows, strict=True):
                    if label is not None:
                        counts[label] += count
            met = self._merge(met, found)
        return met

    def _merge(self, first: _Met, second: _Met) -> _Met:
        merged = [counts.copy() for counts in first]
        for factor, counts, more in zip(self.factors, merged, second, strict=True):
            counts.update(more)
            if len(counts) > MAX_LEVELS:
                raise LimitError(
                    "too_many_levels",
                    N_(
                        "{column} has more than {limit} different values, too many for a factor. "
                        "Leave it out of the formula, group its values, or in a linear model give {option}."
                    ),
                    column=factor.name,
                    limit=MAX_LEVELS,
                    option=Option("absorb", factor.name),
                )
        return merged


@np.errstate(all="ignore")
def _pooled(first: Array, second: Array) -> Array:
    count, weight, _, squares = first + second
    shift, share = second[2] - first[2], np.nan_to_num(second[1] / weight)
    return np.array([count, weight, first[2] + share * shift, squares + first[1] * share * shift * shift])


def _centre(count: float, weight: float, mean: float, squares: float) -> Centre:
    variance = squares / weight * count / (count - 1) if count > 1 else 0.0
    return Centre(float(mean), math.sqrt(variance))


def _limits(call: Call, values: Array, counts: Array | None) -> tuple[float, float]:
    """The quantiles of R's type 7, as in pandas and Excel. Whole frequencies count as so many rows."""
    share = float(evaluate(call.arguments[1], {}))
    used = np.isfinite(values) & (True if counts is None else counts > 0)
    if not len(values := values[used]):
        return 0.0, 0.0  # Every row is missing, whatever the limits.
    if counts is None or (counts[used] % 1).any():
        low, high = np.quantile(values, [share, 1 - share])
    else:
        order = np.argsort(values)
        ends = np.cumsum(counts[used][order])
        ranks = np.column_stack([ends - counts[used][order], ends - 1]).ravel()
        low, high = np.interp(np.array([share, 1 - share]) * ranks[-1], ranks, values[order].repeat(2))
    return float(low), float(high)


def _with_levels(factor: Factor, met: Counter[str], columns: Columns) -> tuple[Factor, dict[str, list[str]]]:
    """The factor complete, and the other spellings of those levels that have any."""
    if not (used := +met):
        raise DataError(
            "no_levels",
            N_(
                "No row has a value in {column} and in all of the formula's other columns. Leave out the "
                "columns that are mostly empty."
            ),
            column=factor.name,
        )
    made_of = factor.expression
    column = columns.exact[made_of.name] if isinstance(made_of, Name) else Column("", "text")
    named = {factor.label(code) or code: label for code, label in column.value_labels}
    # Codes that the file labels apart are distinct, however alike they look.
    usual = usual_spellings({value: count for value, count in used.items() if value not in named})
    usual = {value: value if factor.exact else usual.get(value, value) for value in used}
    rank = {factor.label(level): position for position, level in enumerate(column.levels or ())}
    values = sorted(set(usual.values()), key=lambda x: (rank.get(x, len(rank)), sort_key(x)))
    # A label that is another row's code would make two categories one.
    coded = {v: f"{named[v]} ({v})" if named[v] in met else named[v] for v in values if named.get(v, v) != v}
    levels = [coded.get(value, value) for value in values]
    factor = dataclasses.replace(
        factor, levels=tuple(levels), unused=frozenset(met) - set(used), coded=tuple(coded.items())
    )
    if factor.baseline is not None:
        baseline = find_level(factor, factor.baseline)
        levels.sort(key=lambda level: level != baseline)
        factor = dataclasses.replace(factor, baseline=baseline, levels=tuple(levels))
    others: dict[str, list[str]] = {}
    for value in sorted(usual):
        if usual[value] != value:
            others.setdefault(usual[value], []).append(value)
    return factor, dict(sorted(others.items()))


def find_level(factor: Factor, typed: str) -> str:
    """The level that is called or coded `typed`."""
    if (position := factor.position(typed)) < 0:
        raise FormulaError(
            "unknown_level",
            N_("{column} has no level '{level}' in the rows that are used. Its levels are: {levels}."),
            column=factor.name,
            level=typed,
            levels=factor.levels,
        )
    return factor.levels[position]
