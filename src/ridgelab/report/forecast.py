"""The report of a forecast. A study's chapter and the page take its parts, or all of `body`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ridgelab.common.i18n import N_, _, current_language
from ridgelab.findings import ForReader
from ridgelab.findings.forecast import ForecastAnchored, ForecastOfEquation
from ridgelab.numerics.dd import Array
from ridgelab.report.calculations import titles_of
from ridgelab.report.charts import Axis, Layer, Line, Points, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Document, Figure, Number, Table
from ridgelab.report.expressions import symbol
from ridgelab.report.inline import Typeset
from ridgelab.report.layout import MAX_ACROSS, Field, table
from ridgelab.report.look import current_look
from ridgelab.report.numbers import brief, column_format, fixed, in_percent
from ridgelab.report.page import page, source_sentence
from ridgelab.report.phrases import Names, joined, paragraph, with_unit, without_units
from ridgelab.report.reproduce import reproducing_command
from ridgelab.report.wording import bullets, of_kind, worded
from ridgelab.study.forecasting.headers import says_scenario
from ridgelab.study.forecasting.paths import Path
from ridgelab.study.forecasting.result import Forecast, ForecastRow, Peak
from ridgelab.study.forecasting.scenarios import Assumption

MAX_TOLD = 6
"""Of more scenarios than this, the prose leaves the figures to the table."""
MAX_SHADED = 4
"""With more scenarios than this, the figure of the forecasts shades no intervals."""
MAX_DRAWN = 12
"""The figure of the forecasts draws this many scenarios. The tables have them all."""

_MAX_PERIODS_SHOWN = 300
_UNSURE = "†"
_TOO_WIDE = {
    "within": N_("{course}, but the intervals are too wide to tell a peak from none."),
    "end": N_("{course}, but the intervals are too wide to rule out a peak."),
    "start": N_("{course}, but the intervals are too wide to rule out a rise to a later peak."),
}
_PEAK, _HIGHEST = N_("{scenario} (peak in {time})"), N_("{scenario} (highest in {time})")
_OF_THE_METHOD = (ForecastAnchored, ForecastOfEquation)


def document(result: Forecast) -> Document:
    model = _("The model is {formula}.", formula=result.fit.design.formula.replace("`", ""))
    blocks = [*paragraph(source_sentence(result.origin), model), *body(result)]
    for_author = (each for each in result.findings if not isinstance(each, ForReader))
    blocks += bullets(for_author, _names(result))
    if result.fit.loaded_from and result.origin.paths:
        files = [str(result.fit.loaded_from), result.origin.name]
        blocks += reproducing_command("forecast", files, result.options)
    return page(_("Forecasts"), blocks)


def body(result: Forecast, *, distances: bool = True) -> list[Block]:
    """What the reader needs, with no heading: three tables and a figure, each cited in the prose."""
    assumed, outcome = assumptions_table(result), peaks_table(result, distances=distances)
    drawn, outside = figure(result), extrapolation_sentences(result, distances=distances)
    periods = paths_table(result)
    if result.rates_per:
        lead = _(
            "{table} gives the scenarios. Each variable grows from its value in {time}, the last period "
            "observed.",
            table=cite(assumed),
            time=_spoken(result, result.label(result.history[0][-1])),
        )
    else:
        lead = _("{table} gives the values that the scenarios assume.", table=cite(assumed))
    shown = _(
        "{figure} shows the paths, {table} their peaks and last values, and {periods} the forecast for each "
        "period.",
        periods=cite(periods),
        figure=cite(drawn),
        table=cite(outcome),
    )
    method = worded(of_kind(result.findings, *_OF_THE_METHOD), _titles(result))
    caveats = [each for each in of_kind(result.findings, ForReader) if not isinstance(each, _OF_THE_METHOD)]
    return [
        *paragraph(lead, *method),
        assumed,
        *paragraph(shown, *peak_sentences(result)),
        drawn,
        outcome,
        periods,
        *paragraph(*outside, *worded(caveats, _titles(result))),
    ]


def peak_sentences(result: Forecast) -> list[str]:
    told = list(zip(result.scenarios, result.peaks, strict=True))
    return [_peak_sentence(result, *each) for each in told] if len(told) <= MAX_TOLD else []


def _peak_sentence(result: Forecast, path: Path, peak: Peak) -> str:
    course, show = _course(result, path, peak), column_format(path.forecast)
    if np.isfinite(path.pred_low[-1]):
        course = _(
            "{course} ({level}% prediction interval {low} to {high})",
            course=course,
            level=in_percent(result.level),
            low=show(path.pred_low[-1]),
            high=show(path.pred_high[-1]),
        )
    if peak.established is False and len(path.forecast) > 1:
        return _(_TOO_WIDE[peak.highest], course=course)
    if peak.established is None and peak.highest == "within":
        return _("{course}, but there is no interval to tell a peak from none.", course=course)
    return _("{course}.", course=course)


def _course(result: Forecast, path: Path, peak: Peak) -> str:
    show, (response, unit) = column_format(path.forecast), _split_names(result)[result.response]
    details = {
        "scenario": _called(peak.scenario),
        "response": response,
        "end": _spoken(result, result.label(path.scenario.periods[-1])),
        "last": with_unit(show(path.forecast[-1]), unit),
    }
    if len(path.forecast) == 1:
        return _("In {scenario}, the forecast of {response} for {end} is {last}", **details)
    if peak.highest == "within":
        return _(
            "In {scenario}, the forecast of {response} peaks in {time} at {peak}, and is {last} in {end}",
            time=_spoken(result, peak.time),
            peak=with_unit(show(peak.forecast), unit),
            **details,
        )
    if peak.highest == "end":
        return _(
            "In {scenario}, the forecast of {response} has no peak within the horizon, and reaches {last} "
            "in {end}",
            **details,
        )
    return _(
        "In {scenario}, the forecast of {response} is highest at the start, with no peak ahead, and is "
        "{last} in {end}",
        **details,
    )


def _called(scenario: str) -> str:
    """A name such as "Base case" or 基准情景 says already what it names."""
    return _("'{name}'", name=scenario) if says_scenario(scenario) else _("scenario '{name}'", name=scenario)


def extrapolation_sentences(result: Forecast, *, distances: bool = True) -> Iterator[str]:
    outside = [each for each in result.extrapolation if each.periods_outside]
    if not outside:
        if not np.isnan(result.extrapolation[0].distance):
            yield _("Every path stays within the region of the data.")
        return
    beyond = list(dict.fromkeys(name for each in outside for name in each.beyond_range))
    yield _("These forecasts go outside the data, and hold only if the model does there.")
    if beyond:
        yield _("They take {variables} beyond the observed range.", variables=_titles(result).listed(beyond))
    yield from distance_sentences(result) if distances else ()


def distance_sentences(result: Forecast) -> Iterator[str]:
    farthest = max(result.extrapolation, key=lambda each: each.distance)
    if farthest.distance > 1:
        yield _(
            "At its farthest, {scenario} lies {distance} times as far from the centre of the "
            "data as any observed row.",
            scenario=_called(farthest.scenario),
            distance=fixed(farthest.distance, 2),
        )


def assumptions_table(result: Forecast) -> Table:
    rows = [row for path in result.scenarios for row in path.scenario.assumptions]
    variables = list(dict.fromkeys(name for row in rows for name in (*row.rates, *row.values)))
    percents = [100 * rate for row in rows for rate in row.rates.values()]
    decimals = next((n for n in range(4) if np.allclose(np.round(percents, n), percents, rtol=1e-9)), 4)
    fields: list[Field[Assumption]] = [
        Field(_("Scenario"), lambda row: row.scenario),
        Field(
            _("Period"), lambda row: str(row.first) if row.first == row.last else f"{row.first}–{row.last}"
        ),
        *(_assumed(result, name, decimals) for name in variables[:MAX_ACROSS]),
    ]
    caption = {
        "year": _("Yearly growth rates of the scenarios"),
        "period": _("Growth rates of the scenarios, per period"),
        None: _("Values assumed in the scenarios"),
    }[result.rates_per]
    levels = _titles(result).listed(list(dict.fromkeys(name for row in rows for name in row.values)))
    mixed = _("The entries for {variables} are values, and not growth rates.", variables=levels)
    more = _("The JSON output has all {count} variables.", count=len(variables))
    notes = [mixed if result.rates_per and levels else None, more if len(variables) > MAX_ACROSS else None]
    return table(caption, rows, fields, notes, stubs=2)


def _assumed(result: Forecast, name: str, decimals: int) -> Field[Assumption]:
    def cell(row: Assumption) -> Cell:
        if name in row.rates:
            return Number(row.rates[name], f"{fixed(100 * row.rates[name], decimals)}%")
        value = row.values.get(name)
        return value if isinstance(value, str) else brief(value, 6)

    symbols, grows = current_look().symbols, name in result.scenarios[0].scenario.assumptions[0].rates
    names = _titles(result) if grows else _names(result)
    return Field(Typeset(symbol(symbols[name])) if name in symbols else names.drawn(name), cell)


def peaks_table(result: Forecast, *, distances: bool = True) -> Table:
    peaks, reach = result.peaks, result.extrapolation
    ends = [result.points(path)[-1] for path in result.scenarios]
    show = column_format(value for end in ends for value in (end.forecast, end.pred_low, end.pred_high))
    peak, last, outside = _("Peak"), _("End of the horizon"), _("Outside the data")
    no_peak = {"start": _("highest at the start"), "end": _("no peak yet")}
    times = [
        no_peak.get(each.highest, str(each.time)) + _UNSURE * (each.established is False) for each in peaks
    ]
    leaving = [None if each.first_outside is None else str(each.first_outside) for each in reach]
    fields: list[Field[int]] = [
        Field(_("Scenario"), lambda at: peaks[at].scenario),
        Field(_("Period"), lambda at: times[at], peak),
        Field(_("Forecast"), lambda at: show(peaks[at].forecast), peak),
        Field(_("Period"), lambda at: str(ends[at].time), last),
        Field(_("Forecast"), lambda at: show(ends[at].forecast), last),
        Field(_("Lower"), lambda at: show(ends[at].pred_low), last),
        Field(_("Upper"), lambda at: show(ends[at].pred_high), last),
        Field(_("First in"), lambda at: leaving[at], outside),
        Field(_("Distance"), lambda at: fixed(reach[at].distance, 2) if distances else None, outside),
    ]
    note = joined(
        _("{mark} The intervals are too wide to tell a peak from none.", mark=_UNSURE)
        if any(each.established is False for each in result.peaks)
        else None,
        _limits_note(result),
        _(
            "Distance is the path's largest Mahalanobis distance from the centre of the data, over that of "
            "the farthest observed row."
        )
        if distances
        else None,
    )
    caption = _("Peak and last forecast of {response}", response=_names(result)(result.response))
    return table(caption, range(len(peaks)), fields, [note])


def paths_table(result: Forecast) -> Table:
    """Every period of every scenario. Pages set a few scenarios side by side, with a row for each period."""
    points = result.paths
    show = column_format(
        value for point in points for value in (point.forecast, point.pred_low, point.pred_high)
    )
    interval = _("{level}% prediction interval", level=in_percent(result.level))
    words = {True: _("yes"), False: _("no"), None: None}
    fields: list[Field[ForecastRow]] = [
        Field(_("Scenario"), lambda point: point.scenario),
        Field(_("Period"), lambda point: str(point.time)),
        Field(_("Forecast"), lambda point: show(point.forecast)),
        Field(_("Lower"), lambda point: show(point.pred_low), interval),
        Field(_("Upper"), lambda point: show(point.pred_high), interval),
        Field(_("Outside the data"), lambda point: words[point.outside]),
    ]
    caption = _("Forecasts of {response} by period", response=_names(result)(result.response))
    listed = table(caption, points, fields, stubs=2, preview=_MAX_PERIODS_SHOWN)
    if len(result.scenarios) > MAX_DRAWN:
        return listed

    def column(title: str, path: Path, values: Array) -> Field[float]:
        by_period = dict(zip(path.scenario.periods.tolist(), values.tolist(), strict=True))
        return Field(title, lambda period: show(by_period.get(period)), path.scenario.name)

    across: list[Field[float]] = [Field(_("Period"), lambda period: str(result.label(period)))]
    for path in result.scenarios:
        figures = {_("Forecast"): path.forecast, _("Lower"): path.pred_low, _("Upper"): path.pred_high}
        across += [column(title, path, values) for title, values in figures.items()]
    periods = np.unique(np.concatenate([path.scenario.periods for path in result.scenarios])).tolist()
    notes = [_limits_note(result)]
    return replace(listed, narrower=table(caption, periods, across, notes, preview=_MAX_PERIODS_SHOWN))


def _limits_note(result: Forecast) -> str | None:
    note = _("Lower and Upper bound the {level}% prediction interval.", level=in_percent(result.level))
    return note if _bounded(result) else None


def figure(result: Forecast) -> Figure:
    response, count = _titles(result)(result.response), len(result.scenarios)
    shaded = count <= MAX_SHADED and _intervals_fit(result)
    if shaded:
        caption = _(
            "{response} under each scenario, with {level}% prediction intervals",
            response=response,
            level=in_percent(result.level),
        )
    elif count <= MAX_DRAWN:
        caption = _("{response} under each scenario", response=response)
    else:
        caption = _("{response} under the first {count} scenarios", response=response, count=MAX_DRAWN)
    return Figure("forecast", caption, lambda: _chart(result, shaded))


def _intervals_fit(result: Forecast) -> bool:
    """Intervals so wide that they would flatten the paths are left to the table."""
    paths = np.concatenate([result.history[1], *(path.forecast for path in result.scenarios)])
    ends = np.concatenate([end for path in result.scenarios for end in (path.pred_low, path.pred_high)])
    span = np.ptp(np.append(paths, ends[~np.isnan(ends)]))
    return _bounded(result) and bool(len(result.scenarios) == 1 or span <= 2 * np.ptp(paths))


def _chart(result: Forecast, shaded: bool) -> XYChart:
    periods, observed = result.history
    layers: list[Layer] = [Line(periods, observed, _("Observed"), observed=True)] if len(periods) else []
    for path, peak in list(zip(result.scenarios, result.peaks, strict=True))[:MAX_DRAWN]:
        values, low, high = (
            np.append(observed[-1:], each) for each in (path.forecast, path.pred_low, path.pred_high)
        )
        x, name = np.append(periods[-1:], path.scenario.periods), peak.scenario
        if peak.time is not None:
            name = _(_PEAK if peak.established else _HIGHEST, scenario=name, time=_spoken(result, peak.time))
        layers.append(Line(x, values, name, low=low if shaded else None, high=high if shaded else None))
        top = [] if peak.time is None else [path.forecast.argmax() - len(path.forecast)]
        layers.append(Points(x[top], values[top]))
    time = Axis(result.fit.data.structure.time or _("Period"), whole=True, names=result.label)
    return XYChart(time, Axis(_names(result)(result.response)), layers)


def _spoken(result: Forecast, time: object) -> str:
    """In a Chinese or Japanese sentence a year is 2030年."""
    calendar = result.fit.data.structure.calendar
    suffix = {"zh": " 年", "ja": "年"}.get(current_language(), "")
    return f"{time}{suffix if calendar and calendar.unit == 'year' else ''}"


def _names(result: Forecast) -> Names:
    return Names({**result.fit.data.labels, **titles_of(result.fit.design.calculations)})


def _split_names(result: Forecast) -> dict[str, tuple[str, str]]:
    """Each variable's title and unit."""
    names, columns = _names(result), [result.response, *result.fit.design.inputs, *result.ranges]
    split = without_units({name: names(name) for name in columns})
    if result.response not in result.fit.design.inputs:  # The brackets of a calculation hold no unit.
        split[result.response] = (names.drawn(result.response), "")
    return split


def _titles(result: Forecast) -> Names:
    """For the prose, where a unit goes with the figure. Tables and axes keep it in the name."""
    return Names({name: title for name, (title, _unit) in _split_names(result).items()})


def _bounded(result: Forecast) -> bool:
    return any(np.isfinite(path.pred_low).any() for path in result.scenarios)
