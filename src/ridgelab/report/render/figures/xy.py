"""Charts of y against x."""

from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ridgelab.report.charts import Band, Bars, Layer, Line, Mark, Points, Values, XYChart
from ridgelab.report.render.figures import labels, scales
from ridgelab.report.render.figures.frame import COLOURS, GREY, INK, LINE, Frame, widest

DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (2.5, 2.5)))
MARKERS = "os^Dv"
MOST_DOTS = 100
MANY_POINTS = 2000
"""Past this, points are drawn as one image, which keeps SVG and PDF files small."""

GRID = 1500
"""Many points are thinned to one per cell of a grid this fine, which is about a printed dot."""


@dataclass
class _Drawn:
    """What the layers leave to be labelled once the Axes has its final size."""

    starts: list[labels.End] = field(default_factory=list)
    ends: list[labels.End] = field(default_factory=list)
    levels: list[tuple[Line2D, Mark]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    points: list[tuple[float, float, str]] = field(default_factory=list)
    keys: list[tuple[Any, str]] = field(default_factory=list)


def height(chart: XYChart) -> float:
    """The least height at which every curve has room for its label."""
    return 75 + LINE * sum(isinstance(layer, Line | Mark) and bool(layer.label) for layer in chart.layers)


def draw(frame: Frame, chart: XYChart) -> None:
    ax = frame.ax
    xs, ys = zip(([], []), *map(_coordinates, chart.layers), strict=True)
    across, up = np.concatenate(xs), np.concatenate(ys)
    scales.set_scale(frame, "x", chart.x, across)
    scales.set_scale(frame, "y", chart.y, up)
    drawn = _draw_layers(ax, chart, np.nanmax(across, initial=-np.inf))
    ax.margins(x=0.04 if any(isinstance(layer, Points | Bars) for layer in chart.layers) else 0, y=0.06)
    scales.fix_view(frame, "x")
    scales.fix_view(frame, "y")

    frame.label_x(chart.x.label)
    frame.label_y(chart.y.label)
    upright = labels.marks_fit_upright(frame, drawn.marks)
    above = labels.marks_height(drawn.marks, upright)
    above += frame.legend([key for key, _ in drawn.keys], [label for _, label in drawn.keys], above)
    frame.title(chart.title, above)
    frame.lay_out(above)

    _label_ends(frame, drawn)
    scales.thin(frame)
    if drawn.marks:
        labels.label_marks(frame, drawn.marks, upright)
    labels.label_points(frame, drawn.points)


def _coordinates(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    match layer:
        case Line(x, y) | Points(x, y):
            return _finite(x), _finite(y)
        case Band(x, low, high):
            return _finite(x), _finite([*low, *high])
        case Bars(edges, heights):
            return _finite(edges), _finite(heights)
        case Mark(axis, at):
            return _finite([at] * (axis == "x")), _finite([at] * (axis == "y"))


def _finite(values: Values) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    return np.where(np.isfinite(array), array, np.nan)


def _draw_layers(ax: Axes, chart: XYChart, last: float) -> _Drawn:
    drawn = _Drawn()
    curves = zip(cycle(COLOURS), cycle(DASHES))
    markers = zip(cycle(COLOURS), cycle(MARKERS))
    bands = cycle([("#9db8d6", "-"), ("#d5dfeb", "--")])
    for layer in chart.layers:
        match layer:
            case Line(guide=True):
                _line(ax, layer, drawn, GREY, DASHES[1], 0.7)
            case Line(x, y, label, observed=True):
                stops_short = bool(np.nanmax(_finite(x), initial=-np.inf) < last)
                line = _line(ax, replace(layer, label="") if stops_short else layer, drawn, INK, "-", 0.9)
                line.set(marker="o" if len(y) <= MOST_DOTS else "", markersize=2.5, zorder=3)
                drawn.keys += [(line, label)] * (stops_short and bool(label))
            case Line():
                _line(ax, layer, drawn, *next(curves), 1.3)
            case Points():
                _points(ax, layer, drawn, *next(markers))
            case Band(x, low, high, label):
                colour, dash = next(bands)
                style: dict[str, Any] = {"facecolor": (colour, 0.5), "edgecolor": GREY, "linestyle": dash}
                area = ax.fill_between(_finite(x), _finite(low), _finite(high), linewidth=0.5, **style)
                drawn.keys += [(area, label)] * bool(label)
            case Bars(edges, heights):
                style = {"color": "#c5d5e8", "edgecolor": COLOURS[0], "linewidth": 0.6}
                ax.bar(edges[:-1], heights, np.diff(edges), align="edge", **style)
            case Mark(at=at) if np.isfinite(at):
                _mark(ax, layer, drawn)
    return drawn


def _line(ax: Axes, line: Line, drawn: _Drawn, colour: str, dash: Any, weight: float) -> Line2D:
    x, y = _finite(line.x), _finite(line.y)
    shown = np.flatnonzero(np.isfinite(x + y))
    marker = "o" if shown.size == 1 else ""
    if line.low is not None and line.high is not None:
        ax.fill_between(x, _finite(line.low), _finite(line.high), facecolor=(colour, 0.13), linewidth=0)
    (curve,) = ax.plot(x, y, color=colour, linestyle=dash, linewidth=weight, marker=marker, markersize=3)
    if line.label and shown.size:
        first, last = (
            labels.End(x[place], y[place], line.label, colour, None if line.guide else dash)
            for place in shown[[np.argmin(x[shown]), np.argmax(x[shown])]]
        )
        drawn.starts.append(first)
        drawn.ends.append(last)
    return curve


def _points(ax: Axes, points: Points, drawn: _Drawn, colour: str, marker: str) -> None:
    x, y = _finite(points.x), _finite(points.y)
    shown = np.isfinite(x + y)
    drawn.points += [(x[row], y[row], text) for row, text in enumerate(points.labels) if text and shown[row]]
    x, y = x[shown], y[shown]
    many = x.size > MANY_POINTS
    if many:
        scaled = ax.transScale.transform(np.column_stack([x, y]))
        cells = np.rint(GRID * (scaled - scaled.min(0)) / np.maximum(np.ptp(scaled, axis=0), 1e-300))
        kept = np.unique(cells @ (GRID + 1, 1), return_index=True)[1]
        x, y = x[kept], y[kept]
    size = 1.5 if many else 2.5 if x.size > 200 else 4
    ax.plot(
        x, y, marker, color=colour, markersize=size, markeredgewidth=0, alpha=0.8, rasterized=many, zorder=3
    )


def _mark(ax: Axes, mark: Mark, drawn: _Drawn) -> None:
    if mark.axis == "x":
        ax.axvline(mark.at, color=INK, linewidth=0.7, linestyle=(0, (4, 2)), zorder=1.5, clip_on=False)
        drawn.marks += [mark] * bool(mark.label)
    else:
        dash = (0, (4, 2)) if mark.label else "-"
        drawn.levels.append((ax.axhline(mark.at, color=GREY, linewidth=0.5, linestyle=dash, zorder=1), mark))
    # These lines widen the view only when they fall outside it, so they are counted as data too.
    ax.update_datalim([(mark.at, mark.at)], updatex=mark.axis == "x", updatey=mark.axis == "y")


def _label_ends(frame: Frame, drawn: _Drawn) -> None:
    """Widen the x range to hold the labels, so that they stay inside any Axes."""
    ax = frame.ax
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    levels = [mark for _, mark in drawn.levels if mark.label and bottom <= mark.at <= top]
    on_left = _fans_out_to_left(frame, drawn)
    edge, curves = (left, drawn.starts) if on_left else (right, drawn.ends)
    ends = labels.fit_ends(frame, curves + [labels.End(edge, mark.at, mark.label, GREY) for mark in levels])
    if not ends:
        return
    share = max(0.4, 1 - (widest(end.text for end in ends) + labels.LEADER + 4 * on_left) / frame.width)
    offset = (1 - share) * on_left
    scale = ax.xaxis.get_transform()
    start, stop = scale.transform(np.array([left, right]))
    wider = scale.inverted().transform(start + (stop - start) * (np.array([0, 1]) - offset) / share)
    ax.set_xlim((wider[0], right) if on_left else (left, wider[1]))
    ax.spines["bottom"].set_bounds(left, right)
    ax.xaxis.label.set_x(offset + share / 2)
    for line, _ in drawn.levels:
        line.set_xdata([offset, offset + share])
    labels.label_ends(frame, ends, share, on_left)


def _fans_out_to_left(frame: Frame, drawn: _Drawn) -> bool:
    """Whether too many curves to tell by their dashes lie much further apart at their left ends."""
    if len(drawn.ends) <= len(DASHES):
        return False
    left, right = (
        np.ptp([frame.in_points(end.x, end.y)[1] for end in side]) for side in (drawn.starts, drawn.ends)
    )
    return bool(left > 2 * right)
