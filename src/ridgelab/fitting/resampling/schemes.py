"""Folds that imitate the prediction that a user will make: later periods, new groups, or new rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.fitting.tuning.deviance import splittable
from ridgelab.inference.clustering import levels_of
from ridgelab.inference.reading import group_count
from ridgelab.model import Model
from ridgelab.model.problem import Fold, Folds
from ridgelab.model.problem.assignment import FOLDS
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.fold_summaries import labelled_summaries
from ridgelab.model.problem.parts import Labels
from ridgelab.model.problem.samples import MAX_LEAVE_ONE_OUT, RowSample, SummarySample
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.model.problem.within_folds import each_left_out, within_sample
from ridgelab.numerics.dd import Array, Mask, Reals
from ridgelab.numerics.distinct import agreed, distinct, label_of_each
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary

HORIZON = 5
"""A rolling origin pools the errors of this many steps ahead."""

MAX_ORIGINS = 50
"""A rolling origin has at most this many origins. In a longer series they are evenly spaced."""

# Up to this many cells of the design, the rows are held and each fold is made from them.
_HELD_CELLS = 20_000

_MIN_TRAINING_ROWS = 3

# Absorbed effects are found anew at each origin, from so many values in all, or at 3 origins.
_REFITTED_CELLS, _FEWEST_ORIGINS = 20_000_000, 3


@dataclass(frozen=True, eq=False)
class Scheme:
    name: Literal["leave_one_out", "folds", "groups", "rolling"]
    folds: Folds
    first_origin: int | None = None
    """For a rolling origin, how many rows the first fit has."""

    @property
    def is_ordinary(self) -> bool:
        """Whether these are the folds that the tuning rules use."""
        return self.name in ("leave_one_out", "folds")


def horizon_of(model: Model) -> int:
    """With a lagged response, a held-out row knows the period before it, so it is one step ahead at most."""
    return 1 if any(model.design.lags_response) else HORIZON


def scheme_of(model: Model, seed: int) -> Scheme:
    return model.remembered((Scheme, seed), lambda: _scheme(model, seed))


def _scheme(model: Model, seed: int) -> Scheme:
    """A group that is left out has no level, so a model with the groups' dummies cannot predict it."""
    if (groups := _groups(model, seed)) is not None and not _has_group_dummies(model):
        return _by_group(model, groups, seed)
    if rolling := _origins(model):
        return _rolling(model, *rolling)
    folds = ordinary_folds(model, seed)
    return Scheme("leave_one_out" if folds.leave_one_out else "folds", folds)


def ordinary_folds(model: Model, seed: int) -> Folds:
    """Those that take the rows as independent."""
    return (model if model.family == GAUSSIAN else replace(splittable(model), groups=None)).folds(seed)


def sums_for_scheme(model: Model, seed: int) -> list[RowSum[object]]:
    """What validation will need of the rows, as far as that can share a pass."""
    sums = model.fold_sums(seed)
    if model.places is None or model.effects or _holds_rows(model) or model.remembers((Scheme, seed)):
        return sums
    groups, in_doubt = _groups(model, seed), _may_have_group_dummies(model)
    if groups is not None:
        sums = [*sums, _of_groups(model, groups, seed), *([_group_dummies(model)] if in_doubt else [])]
    if (groups is None or in_doubt) and (rolling := _origins(model)):
        sums = [*sums, labelled_summaries(model, _stretches, _stretches(model, *rolling[:2]).of)]
    return sums


def _groups(model: Model, seed: int) -> NDArray[np.intp] | None:
    """Each row's fold, if there are enough groups to leave some out."""
    if model.places is None or model.places.groups is None:
        return None
    groups = distinct(model.places.groups)[1]
    if groups.max() <= 1 or len(groups) - np.bincount(groups).max() < _MIN_TRAINING_ROWS:
        return None
    if (count := int(groups.max()) + 1) > MAX_LEAVE_ONE_OUT // 2:
        return np.random.default_rng(seed).permutation(count)[groups] % FOLDS
    return groups


def _has_group_dummies(model: Model) -> bool:
    if model.effects:
        return any(model.structure.group in each.columns for each in model.levels) or _nests_levels(model)
    return _may_have_group_dummies(model) and _group_dummies(model).value()


def _nests_levels(model: Model) -> bool:
    """Whether an absorbed factor lies within the groups, so that a group which is left out has no effects."""
    assert model.places is not None and model.places.groups is not None and model.effects is not None
    groups, sizes = _labels(model, model.places.groups), model.effects.sizes

    def of_levels(rows: Rows) -> list[Array | None]:
        own = groups.of(rows)
        return [label_of_each(codes, own, size) for codes, size in zip(levels_of(rows), sizes, strict=True)]

    return any(each is not None for each in model.map_rows(of_levels, agreed))


def _may_have_group_dummies(model: Model) -> bool:
    return 0 < group_count(model) - 1 <= len(model.names)


def _group_dummies(model: Model) -> RowSum[bool]:
    """Whether the terms that are constant within groups give each its own level, whatever their names."""
    assert model.places is not None and model.places.groups is not None
    groups = _labels(model, model.places.groups)

    def of(piece: Piece) -> list[tuple[NDArray[np.intp], Reals, Mask]]:
        return [_by_first_row(groups.of(piece.rows), piece.rows.x)]

    def finish(parts: list[tuple[NDArray[np.intp], Reals, Mask]]) -> bool:
        found, firsts, steady = zip(*parts, strict=True)
        _groups, levels, across = _by_first_row(np.concatenate(found), np.concatenate(firsts))
        gaps = (levels - levels[0])[:, np.all([*steady, across, np.ptp(levels, axis=0) > 0], axis=0)]
        return bool(gaps.size and np.linalg.matrix_rank(gaps / np.abs(gaps).max(axis=0)) == len(levels) - 1)

    return RowSum(model, _group_dummies, of, finish=finish)


def _by_first_row(groups: NDArray[np.intp], x: Reals) -> tuple[NDArray[np.intp], Reals, Mask]:
    """The groups that occur, the first row of each, and which columns never leave that row's value."""
    found, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return found, x[first], (x == x[first][inverse]).all(axis=0)


def _holds_rows(model: Model) -> bool:
    few = model.rows_used * len(model.names) <= _HELD_CELLS or model.rows_used <= 4 * len(model.names)
    return few or model.family != GAUSSIAN


def _of_groups(model: Model, groups: NDArray[np.intp], seed: int) -> RowSum[dict[int, Summary]]:
    return labelled_summaries(model, (_of_groups, seed), _labels(model, groups).of)


def _labels(model: Model, values: NDArray[np.intp]) -> Labels:
    assert model.places is not None
    return Labels(model.places.numbers, values)


def _by_group(model: Model, groups: NDArray[np.intp], seed: int) -> Scheme:
    if model.family != GAUSSIAN:
        return Scheme("groups", splittable(model).leaving_out(_labels(model, groups)))
    count = int(groups.max()) + 1
    if model.effects and not _holds_rows(model):
        dealt = _labels(model, groups % FOLDS)
        return Scheme("groups", within_sample(model, dealt.of, each_left_out(FOLDS)).folds())
    if not _holds_rows(model):
        parts = tuple(_of_groups(model, groups, seed).value().values())
        return Scheme("groups", SummarySample(model.design, reduce(add, parts), parts).folds())
    sample = RowSample.of(model)

    def folds() -> Iterator[Fold]:
        for group in range(count):
            yield sample.fold(sample.rows[groups != group], sample.rows[groups == group])

    return Scheme("groups", Folds(count, folds))


def _origins(model: Model) -> tuple[NDArray[np.intp], NDArray[np.intp], int] | None:
    """Each row's step in time, the steps that are origins, and the number of rows before the first.

    That is max(n/2, p + 3), or n/2 where the larger would leave nothing to predict.
    """
    if model.places is None or (periods := model.places.periods) is None:
        return None
    steps = distinct(periods)[1]
    before = np.append(0, np.cumsum(np.bincount(steps))[:-1])
    half = max(math.ceil(len(periods) / 2), _MIN_TRAINING_ROWS)
    needed = max(half, len(model.names) + 3)
    origins = np.flatnonzero(before >= (needed if needed <= before[-1] else half))
    if model.effects and model.structure.kind == "panel" and _has_group_dummies(model):
        origins = origins[origins > 1]  # In one period nothing varies within a unit.
    if not len(origins):
        return None
    affordable = max(_REFITTED_CELLS // (model.rows_used * (len(model.names) + 1)), _FEWEST_ORIGINS)
    count = min(affordable, MAX_ORIGINS) if model.effects else MAX_ORIGINS
    origins = origins[np.unique(np.linspace(0, len(origins) - 1, count).round().astype(np.intp))]
    return steps, origins, int(before[origins[0]])


def _rolling(model: Model, steps: NDArray[np.intp], origins: NDArray[np.intp], first: int) -> Scheme:
    if model.family != GAUSSIAN:
        labels, every = _labels(model, steps), np.arange(steps.max() + 1)
        spans = [
            (every < origin, (every >= origin) & (every < origin + horizon_of(model))) for origin in origins
        ]
        choices = [(labels.choice(before), labels.choice(ahead)) for before, ahead in spans]
        return Scheme("rolling", splittable(model).split(choices), first)
    if _holds_rows(model):
        sample = RowSample.of(model)

        def folds() -> Iterator[Fold]:
            for origin in origins:
                ahead = (steps >= origin) & (steps < origin + horizon_of(model))
                before = sample.rows[steps == origin - 1]
                last: Array | None = np.append(before.x, before.y) if len(before) == 1 else None
                yield sample.fold(sample.rows[steps < origin], sample.rows[ahead], last)

        return Scheme("rolling", Folds(len(origins), folds), first)
    labels, horizon = _stretches(model, steps, origins), horizon_of(model)
    if model.effects:
        splits = [(range(origin), range(origin, origin + horizon)) for origin in origins.tolist()]
        return Scheme("rolling", within_sample(model, labels.of, splits).folds(), first)
    stretches = labelled_summaries(model, _stretches, labels.of).value()
    return Scheme("rolling", Folds(len(origins), lambda: _rolled(model, stretches, origins.tolist())), first)


def _stretches(model: Model, steps: NDArray[np.intp], origins: NDArray[np.intp]) -> Labels:
    """For each row, the first step of its stretch of time. No fold divides a stretch."""
    early = np.linspace(0, origins[0], FOLDS + 1).astype(np.intp)
    starts = np.unique([*early, *(origins - 1), *origins, *(origins + horizon_of(model))])
    return _labels(model, starts[np.searchsorted(starts, steps, side="right") - 1])


def _rolled(model: Model, stretches: dict[int, Summary], origins: Sequence[int]) -> Iterator[Fold]:
    """`stretches` has the summary of each stretch of time by its first step. They make the inner folds."""
    parts: list[Summary] = []
    for index, (start, stretch) in enumerate(stretches.items()):
        if start in origins:
            ahead = (part for step, part in stretches.items() if start <= step < start + horizon_of(model))
            training = SummarySample(model.design, reduce(add, parts), tuple(parts))
            before = stretches[start - 1]
            yield Fold(training, reduce(add, ahead), before.mean.hi if before.rows == 1 else None)
        if index < FOLDS:
            parts.append(stretch)
        else:
            parts[index % FOLDS] += stretch
