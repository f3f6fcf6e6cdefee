"""The spread of an estimator's coefficients and of its tuning over resamples."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.resampling.bootstrap import Bootstrap, Resampled, TermSpread
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.report.charts import Axis, Bars, DotPlot, Dots, Layer, Mark, XYChart
from ridgelab.report.document import Block, Document, Figure, Table
from ridgelab.report.fit import particulars
from ridgelab.report.layout import Field, largest, largest_first, order_note, table
from ridgelab.report.method_names import method_name
from ridgelab.report.numbers import count, in_percent, number, percent
from ridgelab.report.page import model_page, own_bullets
from ridgelab.report.phrases import Names, paragraph

_BINS = 24

_TUNED = {
    "components": N_("Components"),
    "factor": N_("Shrinkage factor"),
    "penalty": N_("Penalty"),
    "vectors_dropped": N_("Vectors dropped"),
}


def document(result: Bootstrap) -> Document:
    title = _("Bootstrap: {fit}", fit=particulars(result.fit).title)
    return model_page(title, result.model, body(result), "bootstrap", result.options)


def body(result: Bootstrap) -> list[Block]:
    times, tuned = result.options["replications"], result.tuning if result.fit.settings.chosen_by else None
    method = (
        _("The rows were resampled {count} times, and every choice was made again each time.", count=times)
        if tuned or result.stability
        else _("The rows were resampled {count} times, with the tuning held fixed.", count=times)
    )
    grouped = _(
        "They were first dealt at random into {count} groups, and the groups were drawn.", count=result.groups
    )
    blocks: list[Block] = [
        *paragraph(particulars(result.fit).introduction, method, grouped if result.groups else None),
        _term_table(result),
        *([_tuning_table(result, tuned)] if tuned else []),
        *own_bullets(result),
        Figure("spread", _("Spread of the coefficients over the resamples"), partial(_spread_chart, result)),
    ]
    if tuned and result.k and result.k.high > 0:
        blocks.append(Figure("k", _("The k of each resample, where above 0"), partial(_k_chart, result)))
    return blocks


def _central(result: Bootstrap) -> str:
    return _("Central {level}% of resamples", level=in_percent(result.options["level"]))


def _term_table(result: Bootstrap) -> Table:
    names, central, fitted = Names(result.model.labels), _central(result), result.resamples
    shares, design = {row.term: row.dropped_share for row in result.stability or ()}, result.model.design
    dropped = {feature.name: shares.get(feature.group) for feature in design.features}
    uneven = any(0 < row.own.resamples < fitted for row in result.terms)
    fields: list[Field[TermSpread]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field("B", lambda row: number(row.own.estimate)),
        Field(_("SD"), lambda row: number(row.own.std_dev)),
        Field(_("Lower"), lambda row: number(row.own.low), central),
        Field(_("Upper"), lambda row: number(row.own.high), central),
        Field(_("Same sign"), lambda row: percent(row.own.same_sign_rate)),
        Field(_("Dropped"), lambda row: percent(dropped.get(row.term))),
        Field(
            _("SD of least squares") if result.model.family == GAUSSIAN else _("SD with no penalty"),
            lambda row: number(row.ols.std_dev),
        ),
        Field(_("Resamples"), lambda row: count(row.own.resamples) if uneven else None),
    ]
    rows = largest_first(
        result.terms,
        lambda row: np.inf if row is result.terms[0] else row.own.estimate * row.to_standardized,
    )
    notes = [
        _("SD is the standard deviation over the resamples. Same sign is the share with the sign of B."),
        _(
            "A term has no coefficient in a resample where it does not vary, or cannot be told apart from "
            "the others, as when a factor's baseline is not drawn."
        )
        if uneven
        else None,
        order_note(rows, result.terms),
    ]
    return table(_("Coefficients over the resamples"), rows, fields, notes)


def _tuning_table(result: Bootstrap, spread: Resampled) -> Table:
    tuned = result.fit.settings.tuned or ""
    fields: list[Field[Resampled]] = [
        Field(_(_TUNED[tuned]) if tuned in _TUNED else tuned, lambda row: number(row.estimate)),
        Field(_("Median"), lambda row: number(row.median)),
        Field(_("Lower"), lambda row: number(row.low), _central(result)),
        Field(_("Upper"), lambda row: number(row.high), _central(result)),
    ]
    return table(_("The tuning over the resamples"), [spread], fields, stubs=0)


def _spread_chart(result: Bootstrap) -> DotPlot:
    slopes, names = result.terms[1:], Names(result.model.labels)
    shown = [slopes[index] for index in largest([row.own.estimate * row.to_standardized for row in slopes])]
    series = [_dots(method_name(result.fit.estimator), shown, lambda row: row.own)]
    if any(row.ols.resamples for row in shown):
        series.append(
            _dots(
                _("Least squares") if result.model.family == GAUSSIAN else _("No penalty"),
                shown,
                lambda row: row.ols,
            )
        )
    return DotPlot([names.drawn(row.term) for row in shown], Axis("Beta"), series, 0.0, _central(result))


def _dots(label: str, rows: Sequence[TermSpread], pick: Callable[[TermSpread], Resampled]) -> Dots:
    figures = np.array([(spread.estimate, spread.low, spread.high) for spread in map(pick, rows)])
    return Dots(label, *(figures.T * [row.to_standardized for row in rows]))


def _k_chart(result: Bootstrap) -> XYChart:
    heights, edges = np.histogram(np.log10(result.tuning_draws[result.tuning_draws > 0]), _BINS)
    layers: list[Layer] = [Bars(10**edges, heights)]
    if k := result.fit.ridge_k:
        layers.append(Mark("x", k, _("Chosen")))
    return XYChart(Axis("k", "log"), Axis(_("Resamples")), layers)
