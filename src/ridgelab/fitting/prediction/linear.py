"""Prediction from a linear fit.

A biased fit's own standard errors leave out its bias, and so do those of a fit that has lost terms. So each
interval is the shortest one about the fit's prediction that contains a valid one, which is that of least
squares on all the terms that the new row has. It holds whatever chose the shrinkage or the terms.
For periods after the end of a series or a panel, the valid interval is that of the series model.
With absorbed effects, least squares is that of the dummies' regression.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Origin, Source
from ridgelab.findings import Finding
from ridgelab.findings.absorbed import LastEffectCarried, NewLevels, UnlinkedLevels
from ridgelab.findings.logistic import WidenedProbabilities
from ridgelab.findings.prediction import (
    FromAverageUnit,
    IntervalsAfterDropping,
    JudgedByAllTerms,
    LagsNotSaved,
    LaterPeriods,
    NewGroups,
    NoIntervals,
    NoIntervalsAfterSelection,
    NoSeriesModel,
    RegionUnknown,
    RowsFinding,
    RowsWithoutTime,
    UndeterminedChanges,
    UndeterminedRows,
    UnitsTakenAsKnown,
    UnknownLaggedResponse,
    UnknownLags,
    UnreadableTimes,
    WidenedIntervals,
)
from ridgelab.fitting.prediction.baseline import Baseline
from ridgelab.fitting.prediction.places import NewPlaces, placed
from ridgelab.fitting.prediction.predictor import Predicted, Predictor, t_reaches
from ridgelab.model import Structure
from ridgelab.model.event import probability_of
from ridgelab.model.formula import Design
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.tree import Name
from ridgelab.model.problem.family import GAUSSIAN, Family, Plane
from ridgelab.numerics.dd import Array, Mask


@dataclass(frozen=True, eq=False)
class _Judged:
    """New rows as one baseline sees them."""

    std_error: Array
    reaches: Array
    outside: Array
    undetermined: Mask
    later: Mask
    """Where the series model gives the intervals."""
    unmet: Mask
    """Where it should, and cannot."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearPredictor(Predictor):
    plane: Plane
    family: Family
    own: Baseline
    whole: Baseline | None
    """Of all the terms, where some were dropped and least squares can fit them all."""
    shrunken: bool
    selected: bool
    """If the data chose the terms, intervals that take the smaller model as given do not hold."""
    dropped: tuple[str, ...]
    structure: Structure

    def to_response(self, values: Array) -> Array:
        return self.family.mean(values)

    def values_at(self, x: Array, block: Block) -> Array:
        """The linear predictor for rows of the design, with the absorbed effects that `block` has."""
        within, effects = self.own.within(x, block)
        return self.plane.at(within) + (effects.response if effects else 0.0)

    @np.errstate(invalid="ignore", over="ignore")
    def predict(self, block: Block, weights: Array, level: float) -> Predicted:
        x = self.own.design.matrix(block)[0]
        fitted = self.values_at(x, block)
        places = placed(block, self.structure, self.whole.series if self.whole else None, self.own.series)
        own = _judged(self.own, x, block, places, fitted, weights, level)
        later, unmet = own.later & (not self.selected), own.unmet
        modelled = np.full(block.size, self.own.series is not None)
        reaches = np.full_like(own.reaches, np.nan) if self.selected else own.reaches
        outside, undetermined, complete = own.outside, own.undetermined, np.zeros(block.size, dtype=bool)
        if self.whole and all(name in block.values for name in self.whole.design.predictor_inputs):
            all_terms = _matrix_of_known_levels(self.whole.design, block)
            whole = _judged(self.whole, all_terms, block, places, fitted, weights, level)
            complete = np.isfinite(all_terms.sum(axis=1))
            reaches = np.where(complete, whole.reaches, reaches)
            later = np.where(complete, whole.later, later)
            unmet = np.where(complete, whole.unmet, unmet)
            modelled = np.where(complete, self.whole.series is not None, modelled)
            outside = np.where(complete, np.fmax(outside, whole.outside), outside)
            undetermined = undetermined | (whole.undetermined & complete)
        flags: dict[type[RowsFinding], Mask] = {
            UndeterminedRows: undetermined,
            JudgedByAllTerms: complete,
            LaterPeriods: later & (places.groups >= 0 if self.structure.group else True),
        }
        if known := self.own.effects:
            effects = known.of_rows(x, block)
            unlinked = known.unlinked(effects)
            flags |= {NewLevels: effects.new, LastEffectCarried: effects.later, UnlinkedLevels: unlinked}
            flags[UndeterminedRows] = undetermined & ~unlinked
        if self.structure.in_time:
            classical = ~np.isnan(reaches[0]) & ~later
            flags |= {
                FromAverageUnit if places.withheld else NewGroups: later & ~flags[LaterPeriods],
                RowsWithoutTime: classical & np.isnan(places.periods) & ~places.unreadable,
                UnreadableTimes: classical & places.unreadable,
                NoSeriesModel: classical & unmet & ~modelled,
                UndeterminedChanges: classical & unmet & modelled,
            }
            if places.withheld and self.structure.group not in self.needs:
                flags[UnitsTakenAsKnown] = classical & ~unmet & ~np.isnan(places.periods)
        if self.own.slopes is not None and (self.selected or self.dropped):
            flags[NoIntervalsAfterSelection if self.selected else IntervalsAfterDropping] = ~complete
        errors = np.where(complete | later | self.shrunken | self.selected, np.nan, own.std_error)
        if self.family != GAUSSIAN:  # The errors are of η, and one new observation is not normal about it.
            errors[:] = reaches[1] = np.nan
        return Predicted(fitted, errors, reaches, outside, flags, _unknown_lags(self.own.design, block))

    def ready_for(self, source: Source) -> Self:
        own, whole = replace(self.own, design=self.own.design.for_new_rows(source)), None
        if self.whole:
            with suppress(DataError):  # The rows need not have what only the dropped terms lag.
                whole = replace(self.whole, design=self.whole.design.for_new_rows(source.lenient()))
        return replace(self, own=own, whole=whole)

    def finding(self, kind: type[RowsFinding], count: int, rows: list[int]) -> Finding:
        if kind is IntervalsAfterDropping:
            return IntervalsAfterDropping(count=count, rows=rows, terms=list(self.dropped))
        if kind is NoIntervalsAfterSelection:
            wanted = self.whole.design.predictor_inputs if self.whole else {}
            columns = [name for name in wanted if name not in self.needs]
            return NoIntervalsAfterSelection(count=count, rows=rows, columns=columns)
        if issubclass(kind, RowsWithoutTime | UnreadableTimes):
            return kind(count=count, rows=rows, columns=list(self.structure.wanted))
        if kind is NoSeriesModel:
            lagged = any((self.whole or self.own).design.lags_response)
            return NoSeriesModel(count=count, rows=rows, lagged_response=lagged)
        if kind is UnknownLaggedResponse:
            return UnknownLaggedResponse(count=count, rows=rows, response=self.own.design.sources[-1][0])
        return super().finding(kind, count, rows)


def _matrix_of_known_levels(design: Design, block: Block) -> Array:
    """A row with a level that the data lack is NaN, and is not refused."""
    values, known = dict(design.values(block)), np.ones(block.size, dtype=bool)
    for factor in design.factors:
        cells = evaluate(design.computed(factor.expression), values).tolist()
        labels = {cell: factor.label(cell) for cell in set(cells)}
        unseen = {cell for cell, label in labels.items() if label is not None and factor.position(label) < 0}
        if unseen:
            known &= np.array([cell not in unseen for cell in cells])
    if known.all():
        return design.matrix(block)[0]
    x = np.full((block.size, len(design.names)), np.nan)
    if known.any():
        x[known] = design.matrix(Block(0, int(known.sum()), {k: v[known] for k, v in values.items()}))[0]
    return x


def _unknown_lags(design: Design, block: Block) -> dict[type[RowsFinding], Mask]:
    values, response = design.values(block), design.sources[-1][0]
    causes = dict.fromkeys((UnknownLaggedResponse, UnknownLags), np.zeros(block.size, dtype=bool))
    for lag in design.lags:
        if lag.column != response or any(design.lags_response):
            kind = UnknownLaggedResponse if lag.column == response else UnknownLags
            causes[kind] = causes[kind] | is_missing(values[lag.key])
    if design.past and not len(design.past.last.periods):
        return {LagsNotSaved: causes[UnknownLaggedResponse] | causes[UnknownLags]}
    return {**causes}


def _judged(
    baseline: Baseline, x: Array, block: Block, places: NewPlaces, fitted: Array, weights: Array, level: float
) -> _Judged:
    within, effects = baseline.within(x, block)
    standardized, absent = baseline.scaling.standardize(within), np.full(len(x), np.nan)
    distances = baseline.squared_distances(standardized)
    region = baseline.region
    outside = absent if region is None else region.excludes(standardized, distances).astype(float)
    later = np.zeros(len(x), dtype=bool)
    if baseline.slopes is None:
        return _Judged(absent, np.array([absent, absent]), outside, later, later, later)
    undetermined, leverages = baseline.undetermined(within), baseline.leverages(distances)
    centres, margins = baseline.plane.at(within), np.zeros(len(x))
    if effects and (known := baseline.effects):
        undetermined, leverages = undetermined | known.unlinked(effects), leverages + known.leverages(effects)
        centres, margins = centres + effects.response, known.margins(effects, baseline.slopes, level)
    errors = np.where(undetermined, np.nan, baseline.sigma * np.sqrt(leverages))
    reaches = t_reaches(errors, baseline.sigma, baseline.df, weights, level)
    if margins.any():
        errors, reaches = np.where(margins == 0, errors, np.nan), np.hypot(reaches, margins)
    reaches += np.abs(fitted - centres)
    follows = places.groups >= 0 if effects else True  # A new unit has its margin, and no row to start from.
    if baseline.series is None:
        beyond = places.periods > (baseline.last_row.period if baseline.last_row else -np.inf)
    elif (beyond := baseline.series.is_beyond(places.periods, places.groups) & follows).any():
        ahead = baseline.series.intervals(x, places.periods, level, weights, places.groups)
        later = np.isfinite(ahead.conf_low) & ~undetermined & beyond
        mean = np.maximum(reaches[0], np.maximum(ahead.conf_high - fitted, fitted - ahead.conf_low))
        one = np.maximum(mean, np.maximum(ahead.pred_high - fitted, fitted - ahead.pred_low))
        reaches = np.where(later, [mean, one], reaches)
    outside = np.where(undetermined, 1.0, outside)
    return _Judged(errors, reaches, outside, undetermined, later, beyond & ~later)


def linear_predictor(
    own: Baseline,
    whole: Baseline | None,
    plane: Plane,
    *,
    family: Family,
    event: str | None,
    shrunken: bool,
    selected: bool,
    dropped: tuple[str, ...],
    weights: str | None,
    origin: Origin,
    structure: Structure,
) -> LinearPredictor:
    widened = WidenedIntervals() if event is None else WidenedProbabilities()
    if own.scaling.absorbed and own.effects is None:
        raise DataError(
            "effects_not_saved",
            N_(
                "A prediction needs the absorbed effects, and the saved fit does not hold them. Fit the "
                "model again and save it with {option}."
            ),
            option=Option("with_rows"),
        )
    notes: list[Finding] = [NoIntervals()] if own.slopes is None else [widened] if shrunken else []
    judge = whole if whole and whole.slopes is not None else None
    panel = next((each.series.panel for each in (judge, own) if each and each.series), None)
    return LinearPredictor(
        left=own.design.left if event is None else Name(probability_of(own.design, event)),
        of_new_cases=family == GAUSSIAN,
        needs={**(own.effects.wanted if own.effects else {}), **own.design.predictor_inputs},
        optional=(
            judge.design.predictor_inputs if judge else {},
            structure.wanted,
            {structure.group: "text"} if structure.group and structure.in_time else {},
        ),
        keys=(*filter(None, [structure.group]), *structure.wanted),
        width=len((judge or own).design.names),
        has_intervals=own.slopes is not None and (judge is not None or not selected),
        weights=weights if family == GAUSSIAN else None,
        layouts=_layouts(own, dropped, origin),
        inputs=origin.paths,
        notes=(*notes, *([RegionUnknown()] if own.region is None else [])),
        design=(judge or own).design,
        units=(structure.group, tuple(panel.names)) if structure.group and panel else None,
        lagged=tuple(lag.column for lag in own.design.lags if own.design.inputs[lag.column].kind == "number"),
        known=None if origin.format == "arrays" else (judge or own).design.ranges,
        plane=plane,
        family=family,
        own=own,
        whole=judge,
        shrunken=shrunken,
        selected=selected,
        dropped=dropped,
        structure=structure,
    )


def _layouts(own: Baseline, dropped: tuple[str, ...], origin: Origin) -> tuple[tuple[str, ...], ...]:
    """With transforms, an array could hold either the columns or the terms, so only one column is clear."""
    if own.effects:
        return ()
    columns, names = tuple(own.design.predictor_inputs), own.design.names
    if origin.format == "arrays" and dropped:
        return columns, tuple(f"x{index + 1}" for index in range(len(names) + len(dropped)))
    return (columns,) if columns == names or len(columns) == 1 else ()
