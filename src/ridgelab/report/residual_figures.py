"""The residual, Q-Q, influence and sequence plots."""

import numpy as np

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.diagnostics.influence import RowMeasures
from ridgelab.fitting.diagnostics.residuals import Residuals
from ridgelab.numerics.dd import Array
from ridgelab.report.charts import Axis, Layer, Line, Mark, Points, XYChart
from ridgelab.report.document import Figure
from ridgelab.report.layout import largest

_NAMED_POINTS = 3
_JOINED_POINTS = 200
_SCALES = {
    "studentized": N_("Studentized residual"),
    "standardized": N_("Standardized residual"),
    "raw": N_("Residual"),
}


def figures(result: Residuals) -> list[Figure]:
    """None for an exact fit, whose residuals are all zero."""
    if not result.fit.summary.rss:
        return []

    def caption(text: str) -> str:
        return _("{caption} (the most unusual rows and a sample)", caption=text) if result.thinned else text

    found = [
        Figure("residuals", caption(_("Residuals against fitted values")), lambda: _scatter(result)),
        Figure("qq", caption(_("Normal Q-Q plot of the residuals")), lambda: _quantiles(result)),
        Figure("influence", caption(_("Cook's distance against leverage")), lambda: _influence(result)),
        Figure("sequence", caption(_("Residuals in row order")), lambda: _sequence(result)),
    ]
    has_influence = not np.isnan(result.rows.cooks_distance).all()
    return [figure for figure in found if has_influence or figure.name != "influence"]


def _heights(result: Residuals) -> tuple[Axis, Array]:
    """The sample's residuals, on the best scale that the fit has."""
    scale, values = result.heights
    return Axis(_(_SCALES[scale])), values


def _numbered(rows: RowMeasures, sizes: Array) -> list[str]:
    named = set(largest(sizes, _NAMED_POINTS))
    return [str(row) if index in named else "" for index, row in enumerate(rows.row.tolist())]


def _scatter(result: Residuals) -> XYChart:
    sample, (axis, heights) = result.sample, _heights(result)
    points = Points(sample.fitted, heights, _numbered(sample, heights))
    return XYChart(Axis(_("Fitted value")), axis, [Mark("y", 0), points])


def _quantiles(result: Residuals) -> XYChart:
    sample, (axis, heights) = result.sample, _heights(result)
    scores, mean, spread = result.normal_plot
    ends = np.array([np.nanmin(scores), np.nanmax(scores)])
    layers: list[Layer] = [
        Line(ends, mean + spread * ends, guide=True),
        Points(scores, heights, _numbered(sample, heights)),
    ]
    return XYChart(Axis(_("Normal quantile")), axis, layers)


def _influence(result: Residuals) -> XYChart:
    rows, limit = result.shortlist, result.thresholds.cooks_distance
    layers: list[Layer] = [Points(rows.leverage, rows.cooks_distance, _numbered(rows, rows.cooks_distance))]
    if np.nanmax(rows.cooks_distance) > limit / 2:  # Far above the points, the line would flatten them.
        layers.append(Mark("y", limit))
    return XYChart(Axis(_("Leverage")), Axis(_("Cook's distance")), layers)


def _sequence(result: Residuals) -> XYChart:
    sample, (axis, heights) = result.sample, _heights(result)
    joins = [Line(sample.row, heights, guide=True)] if len(sample) <= _JOINED_POINTS else []
    return XYChart(Axis(_("Row")), axis, [Mark("y", 0), *joins, Points(sample.row, heights)])
