"""Forecasts from a fit, a study or a saved fit, under the scenarios of a table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Unpack

import numpy as np

from ridgelab.common.errors import FitError, Option, OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level
from ridgelab.data import ReadOptions, open_source
from ridgelab.findings import Finding
from ridgelab.findings.absorbed import LastEffectCarried, NewLevels, ScenarioEffects, UnlinkedLevels
from ridgelab.findings.forecast import (
    AdvancedByItself,
    AllowanceForBias,
    ErrorsCarriedForward,
    ForecastAfterDropping,
    ForecastAnchored,
    ForecastOfEquation,
    ForecastOfMedian,
    ForecastUndetermined,
    IntervalsOffCentre,
    IntervalsWithoutSeries,
    ObservedPeriodsSkipped,
    ScenariosFollowRows,
    SeriesIntervals,
    YearlyRatesSpread,
)
from ridgelab.findings.prediction import TransformedResponse, WidenedIntervals
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.from_rows import check_last_row
from ridgelab.fitting.prediction.last_row import latest_rows
from ridgelab.fitting.prediction.new_rows import as_columns
from ridgelab.fitting.saved.files import load
from ridgelab.inference.intervals import is_anchored
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.periods import Calendar
from ridgelab.model.formula.tree import Call, names_in
from ridgelab.model.problem.family import check_gaussian
from ridgelab.numerics.dd import Array
from ridgelab.study.forecasting.figures import HOLDS
from ridgelab.study.forecasting.grid import as_source, is_grid
from ridgelab.study.forecasting.headers import USUAL_HEADINGS
from ridgelab.study.forecasting.paths import Path, Projector, cells_of
from ridgelab.study.forecasting.response import Response
from ridgelab.study.forecasting.result import Extrapolation, Forecast, Peak
from ridgelab.study.forecasting.scenarios import Scenarios, drivers_of
from ridgelab.study.forecasting.table import TypedTable

MAX_HISTORY = 2000
"""A forecast shows only this many of the latest observed periods before its paths."""


def forecast(
    fit: object,
    scenarios: object,
    *,
    level: float = 0.95,
    holds: str | None = None,
    anchor: str | None = None,
    **options: Unpack[ReadOptions],
) -> Forecast:
    """The response's path under each scenario, in its original units, with intervals and its peak.

    `fit` is a study, a linear fit or the path of a saved one.
    `scenarios` is a file, a frame, a dict of columns, a list of dicts, or rows of text below a row of names.
    It has a row for each scenario and period, under `scenario`, `from` and `to`, and a column for each
    variable with its yearly growth, such as 5% or 0.05. Or it has a row for each scenario and year, with the
    variables' future values.
    `holds` says what its bare numbers are, where that is unclear: "fractions", "percents" or "values".
    With `anchor="last"`, a series' path is the equation's value plus the last residual, so it starts where
    the data end. With "none" it is the equation's own value, `fitted`. The default is the study's, or "last".
    `level` is that of the prediction intervals.
    `options` say how to read `scenarios`: see `ridgelab.data.ReadOptions`.
    """
    if anchor is None:
        anchor = getattr(getattr(fit, "options", None), "anchor", "last")
    level, fit = checked_level(level), _linear_fit(fit).complete
    check_gaussian(fit.family, "forecast")
    check_last_row(fit.live)
    if holds is not None:
        check_choice(Option("holds"), holds, HOLDS)
    anchored = is_anchored(anchor, fit.data.structure, fit.design, fit.slopes)
    predictor = fit.predictor  # A saved fit that cannot predict says so before the table is read.
    table = _read(fit, scenarios, holds, options)
    label, design, last_row = table.schedule.times.label, fit.design, table.last_row
    projector = Projector(predictor, last_row, table.origin, label, level, anchored)
    response, residual = Response.of(design), projector.residual
    lags = bool((fit.whole or fit.baseline).design.lags)
    paths = tuple(projector.path(table.scenario(name, unbroken=lags)) for name in table.schedule.stages)
    history = _history(fit, response, table)
    observed = history[1][-1] if last_row else np.nan
    start = projector.start(response, observed)
    ranges = {name: (table.courses[name].low, table.courses[name].high) for name in table.figures if last_row}
    yearly = table.schedule.times.years and fit.data.structure.calendar
    return Forecast(
        fit=fit,
        origin=table.sheet.source.origin,
        options={
            "level": None if level == 0.95 else level,
            "holds": holds,
            "anchor": None if anchor == "last" else anchor,
            **options,
        },
        response=response.name,
        level=level,
        last_residual=residual,
        scenarios=paths,
        peaks=tuple(Peak.of(path, start, observed, fit.data.structure.seasons, label) for path in paths),
        extrapolation=tuple(Extrapolation.of(path, ranges, label) for path in paths),
        ranges=ranges,
        history=history,
        rates_per=("year" if yearly else "period") if table.growing else None,
        label=label,
        findings=(
            *_about_table(table, paths),
            *_about_paths(response, residual),
            *_about_effects(paths),
            *_about_intervals(fit, response, paths, anchored=residual is not None),
        ),
    )


def _linear_fit(given: object) -> Fit:
    fit = load(given) if isinstance(given, str | os.PathLike) else getattr(given, "fit", given)
    if not isinstance(fit, Fit):
        raise OptionError(
            "not_a_fit",
            N_(
                "A forecast takes a study, a linear fit or the path of a saved one, not {found}. For a "
                "curve, use predict."
            ),
            found=type(fit).__name__,
        )
    return fit


def _read(fit: Fit, scenarios: object, holds: str | None, options: ReadOptions) -> Scenarios:
    whole, structure = fit.whole or fit.baseline, fit.data.structure
    past = whole.design.past
    if past and (whole.last_row is None or _step(past.clock.calendar) != _step(structure.calendar)):
        raise FitError(
            "lags_need_a_series",
            N_(
                "A fit with lags can be forecast only from one series with a row for each period. Use "
                "predict."
            ),
        )
    defaults: ReadOptions = {"totals": "keep", "transpose": False}
    names = " ".join([*drivers_of(whole.design), USUAL_HEADINGS])
    return Scenarios(TypedTable(open_source(_as_table(scenarios), names, **(defaults | options))), fit, holds)


def _as_table(given: Any) -> Any:
    """A named index is among the columns, and a dict may have each scenario's rows under its name."""
    if is_grid(given):
        return as_source(given)
    if any(getattr(getattr(given, "index", None), "names", ())):
        return given.reset_index(drop=any(name in given.columns for name in given.index.names))
    if isinstance(given, Mapping) and given:
        tables = {name: as_columns(rows) for name, rows in given.items()}
        if all(
            isinstance(table, Mapping) and all(isinstance(key, str) for key in table)
            for table in tables.values()
        ):
            given = [
                {"scenario": name, **dict(zip(table, row, strict=True))}
                for name, table in tables.items()
                for row in zip_longest(*table.values())
            ]
    return as_columns(given)


def _step(calendar: Calendar | None) -> object:
    return calendar and (calendar.unit, round(calendar.step, 6))


def _history(fit: Fit, response: Response, table: Scenarios) -> tuple[Array, Array]:
    if table.last_row is None:
        return np.empty(0), np.empty(0)
    periods, cells = np.array([table.last_row.period]), cells_of(table.last_row)
    if fit.live is not None:
        wanted = {name: fit.design.inputs[name].kind for name in names_in(response.core)}
        periods, cells, _ranges = fit.live.whole.remembered(
            (Forecast, response.core), lambda: latest_rows(fit.model, wanted, MAX_HISTORY)
        )
    observed = np.asarray(evaluate(response.core, cells), dtype=float)
    return periods + (table.origin - table.last_row.period), observed


def _about_table(table: Scenarios, paths: Sequence[Path]) -> Iterator[Finding]:
    times = table.schedule.times
    doubts = [doubt for path in paths for doubt in path.scenario.doubts]
    yield from {doubt.variable: doubt for doubt in reversed(doubts)}.values()
    if table.starts_early:
        yield ObservedPeriodsSkipped(last=str(times.label(table.origin)))
    if table.last_row and not table.structure.calendar:
        yield ScenariosFollowRows(first=str(times.label(table.origin + 1)))
    elif table.growing and times.years not in (None, 1):
        yield YearlyRatesSpread(years=times.years or 1)
    if advancing := [name for name in table.advancing if name in table.needed]:
        yield AdvancedByItself(columns=advancing)


def _about_paths(response: Response, residual: float | None) -> Iterator[Finding]:
    if residual is not None:
        yield ForecastAnchored(residual=residual)
    elif not response.fed_back:
        yield ForecastOfEquation()
    if response.is_median:
        yield ForecastOfMedian(response=response.name)
    if isinstance(response.core, Call) and len(names_in(response.core)) == 1:
        yield TransformedResponse(response=response.name)


def _about_effects(paths: Sequence[Path]) -> Iterator[Finding]:
    new, later, unlinked = (
        [path.scenario.name for path in paths if kind in path.borrowed]
        for kind in (NewLevels, LastEffectCarried, UnlinkedLevels)
    )
    if new or later or unlinked:
        yield ScenarioEffects(new=new, later=later, unlinked=unlinked)


def _about_intervals(
    fit: Fit, response: Response, paths: Sequence[Path], *, anchored: bool
) -> Iterator[Finding]:
    yield from (note for note in fit.predictor.notes if not isinstance(note, WidenedIntervals))
    if bounded := [path for path in paths if np.isfinite(path.pred_low).any()]:
        if response.fed_back:
            yield ErrorsCarriedForward(response=response.fed_back)
        elif all(path.by_series for path in bounded):
            yield SeriesIntervals()
        else:
            yield IntervalsWithoutSeries()
        if anchored:
            yield IntervalsOffCentre()
        elif fit.shrunken:
            yield AllowanceForBias()
    if fit.whole and fit.has_least_squares and not all(path.by_all_terms for path in paths):
        columns = [name for name in drivers_of(fit.whole.design) if name not in drivers_of(fit.design)]
        yield ForecastAfterDropping(columns=columns if fit.predictor.whole else [], selected=fit.selected)
    if names := [path.scenario.name for path in paths if path.undetermined]:
        yield ForecastUndetermined(scenarios=names)
