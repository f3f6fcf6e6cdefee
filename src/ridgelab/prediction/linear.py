"""Prediction from a linear fit.

A biased fit's own standard errors leave out its bias, and so do those of a fit that has lost terms. So each
interval is the shortest one about the fit's prediction that contains a valid one, which is that of least
squares on all the terms that the new row has. It holds whatever chose the shrinkage or the terms.
For periods after the end of a series, the valid interval is that of the series model.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ridgelab.data import Block, Origin, Source
from ridgelab.errors import DataError
from ridgelab.findings import Finding
from ridgelab.findings.prediction import (
    IntervalsAfterDropping,
    JudgedByAllTerms,
    LaterPeriods,
    NoIntervals,
    NoIntervalsAfterSelection,
    RegionUnknown,
    RowsFinding,
    UndeterminedRows,
    WidenedIntervals,
)
from ridgelab.model import Structure
from ridgelab.numerics.dd import Array, Mask
from ridgelab.prediction.baseline import Baseline
from ridgelab.prediction.predictor import Predicted, Predictor, t_reaches


@dataclass(frozen=True, eq=False)
class _Judged:
    """New rows as one baseline sees them."""

    std_error: Array
    reaches: Array
    outside: Array
    undetermined: Mask
    later: Mask


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearPredictor(Predictor):
    slopes: Array
    own: Baseline
    whole: Baseline | None
    """Of all the terms, where some were dropped and least squares can fit them all."""
    shrunken: bool
    selected: bool
    """If the data chose the terms, intervals that take the smaller model as given do not hold."""
    dropped: tuple[str, ...]
    structure: Structure

    @np.errstate(invalid="ignore", over="ignore")
    def predict(self, block: Block, weights: Array, level: float) -> Predicted:
        x = self.own.design.matrix(block)[0]
        fitted = self.own.through_means(x, self.slopes)
        periods = self.structure.periods_of(block)
        own = _judged(self.own, x, periods, fitted, weights, level)
        later = own.later & (not self.selected)
        reaches = np.full_like(own.reaches, np.nan) if self.selected else own.reaches
        outside, undetermined, complete = own.outside, own.undetermined, np.zeros(block.size, dtype=bool)
        if self.whole and all(name in block.values for name in self.whole.design.predictor_inputs):
            all_terms = self.whole.design.matrix(block)[0]
            whole, complete = (
                _judged(self.whole, all_terms, periods, fitted, weights, level),
                np.isfinite(all_terms.sum(axis=1)),
            )
            reaches = np.where(complete, whole.reaches, reaches)
            later = np.where(complete, whole.later, later)
            outside = np.where(complete, np.fmax(outside, whole.outside), outside)
            undetermined = undetermined | (whole.undetermined & complete)
        flags: dict[type[RowsFinding], Mask] = {
            UndeterminedRows: undetermined,
            JudgedByAllTerms: complete,
            LaterPeriods: later,
        }
        if self.own.slopes is not None and (self.selected or self.dropped):
            flags[NoIntervalsAfterSelection if self.selected else IntervalsAfterDropping] = ~complete
        errors = np.where(complete | later | self.shrunken | self.selected, np.nan, own.std_error)
        return Predicted(fitted, errors, reaches, outside, flags)

    def ready_for(self, source: Source) -> Self:
        own, whole = replace(self.own, design=self.own.design.for_new_rows(source)), None
        if self.whole:
            with suppress(DataError):  # The rows need not have what only the dropped terms lag.
                whole = replace(self.whole, design=self.whole.design.for_new_rows(source))
        return replace(self, own=own, whole=whole)

    def finding(self, kind: type[RowsFinding], count: int, rows: list[int]) -> Finding:
        if kind is IntervalsAfterDropping:
            return IntervalsAfterDropping(count=count, rows=rows, terms=list(self.dropped))
        if kind is NoIntervalsAfterSelection:
            wanted = self.whole.design.predictor_inputs if self.whole else {}
            columns = [name for name in wanted if name not in self.needs]
            return NoIntervalsAfterSelection(count=count, rows=rows, columns=columns)
        return super().finding(kind, count, rows)


def _judged(
    baseline: Baseline, x: Array, periods: Array, fitted: Array, weights: Array, level: float
) -> _Judged:
    standardized, absent = baseline.scaling.standardize(x), np.full(len(x), np.nan)
    distances = baseline.squared_distances(standardized)
    outside = (
        absent if baseline.region is None else baseline.region.excludes(standardized, distances).astype(float)
    )
    later = np.zeros(len(x), dtype=bool)
    if baseline.slopes is None:
        return _Judged(absent, np.array([absent, absent]), outside, later, later)
    undetermined = baseline.undetermined(x)
    errors = np.where(undetermined, np.nan, baseline.sigma * np.sqrt(baseline.leverages(distances)))
    offset = np.abs(fitted - baseline.through_means(x, baseline.slopes))
    reaches = t_reaches(errors, baseline.sigma, baseline.df, weights, level) + offset
    if baseline.series is not None and np.isfinite(periods).any():
        ahead = baseline.series.intervals(x, periods, level, weights)
        later = np.isfinite(ahead.conf_low) & ~undetermined
        mean = np.maximum(reaches[0], np.maximum(ahead.conf_high - fitted, fitted - ahead.conf_low))
        one = np.maximum(mean, np.maximum(ahead.pred_high - fitted, fitted - ahead.pred_low))
        reaches = np.where(later, [mean, one], reaches)
    return _Judged(errors, reaches, np.where(undetermined, 1.0, outside), undetermined, later)


def linear_predictor(
    own: Baseline,
    whole: Baseline | None,
    slopes: Array,
    *,
    shrunken: bool,
    selected: bool,
    dropped: tuple[str, ...],
    weights: str | None,
    origin: Origin,
    structure: Structure,
) -> LinearPredictor:
    notes: list[Finding] = [NoIntervals()] if own.slopes is None else [WidenedIntervals()] if shrunken else []
    judge = whole if whole and whole.slopes is not None else None
    return LinearPredictor(
        left=own.design.left,
        needs=own.design.predictor_inputs,
        optional=(
            judge.design.predictor_inputs if judge else {},
            structure.wanted if own.series or (judge and judge.series) else {},
        ),
        keys=(*filter(None, [structure.group]), *structure.wanted),
        width=len((judge or own).design.names),
        has_intervals=own.slopes is not None and (judge is not None or not selected),
        weights=weights,
        layouts=_layouts(own, dropped, origin),
        inputs=origin.paths,
        notes=(*notes, *([RegionUnknown()] if own.region is None else [])),
        slopes=slopes,
        own=own,
        whole=judge,
        shrunken=shrunken,
        selected=selected,
        dropped=dropped,
        structure=structure,
    )


def _layouts(own: Baseline, dropped: tuple[str, ...], origin: Origin) -> tuple[tuple[str, ...], ...]:
    """With transforms, an array could hold either the columns or the terms, so only one column is clear."""
    columns, names = tuple(own.design.predictor_inputs), own.design.names
    if origin.format == "arrays" and dropped:
        return columns, tuple(f"x{index + 1}" for index in range(len(names) + len(dropped)))
    return (columns,) if columns == names or len(columns) == 1 else ()
