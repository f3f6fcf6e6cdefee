"""Charts with named rows: heat maps and dot plots."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.collections import QuadMesh
from matplotlib.colors import LinearSegmentedColormap, Normalize

from ridgelab.report import numbers
from ridgelab.report.charts import DotPlot, HeatMap
from ridgelab.report.render.figures import scales
from ridgelab.report.render.figures.frame import (
    COLOURS,
    GREY,
    INK,
    LINE,
    SMALL_SIZE,
    Frame,
    fitted,
    measure,
    widest,
)

LONGEST_NAME = 110
NARROWEST_CELL = 11
SMALLEST_SIZE = 4.5
"""The font size below which cells go unlabelled and a colour bar takes over."""
_DARK = 0.62
"""Past this value a cell is too dark for black text."""

MOST_VECTOR_CELLS = 2500
MARKERS = "os^DvP<X>"

_SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", ["#f7f9fc", "#86aed6", "#0b4682"])
_DIVERGING = LinearSegmentedColormap.from_list(
    "diverging", ["#96330a", "#e5a57f", "#fafafa", "#86aed6", "#0b4682"]
)


def heat_map_height(chart: HeatMap, width: float) -> float:
    cell = (width - min(widest(chart.rows), LONGEST_NAME) - 20) / max(1, len(chart.columns))
    names = widest(chart.columns)
    footer = 2 * LINE if names < cell - 4 else min(names, LONGEST_NAME)
    return 25 + footer + max(2, len(chart.rows)) * min(max(cell, LINE + 1), 26)


def draw_heat_map(frame: Frame, chart: HeatMap) -> None:
    ax = frame.ax
    values = np.ma.masked_invalid(np.asarray(chart.values, dtype=float))
    rows, columns = values.shape
    large = values.size > MOST_VECTOR_CELLS
    mesh = ax.pcolormesh(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        values,
        cmap=_DIVERGING if chart.diverging else _SEQUENTIAL,
        norm=Normalize(-1 if chart.diverging else 0, 1),
        edgecolors="none" if large else "white",
        linewidth=0.4,
        rasterized=large,
    )
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    frame.title(chart.title)
    frame.label_y(chart.row_label)
    names = _name_rows(frame, chart.rows, max(60, frame.width - 30 - NARROWEST_CELL * columns))
    _name_columns(frame, chart.columns, frame.width - names - 16 - 15 * bool(chart.row_label))
    frame.lay_out()
    if not _write_values(frame, values):
        _add_key(frame, mesh, values)
        frame.lay_out()


def _add_key(frame: Frame, mesh: QuadMesh, values: np.ma.MaskedArray) -> None:
    """A colour bar, and a dash in the clearly negative cells, as grey alone does not show a sign."""
    place = frame.ax.inset_axes((1 + 6 / frame.width, 0.25, 7 / frame.width, 0.5))
    bar = frame.ax.figure.colorbar(mesh, cax=place)
    ticks = np.linspace(*mesh.get_clim(), 3).tolist()
    bar.set_ticks(ticks, labels=scales.PlainNumbers().format_ticks(ticks), **frame.style())
    rows, columns = np.nonzero(values.filled(0) < -0.3)
    style: dict[str, Any] = {"markersize": 0.5 * frame.width / values.shape[1], "markeredgewidth": 0.4}
    frame.ax.plot(columns, rows, "_", color=INK, scalex=False, scaley=False, rasterized=True, **style)


def _write_values(frame: Frame, values: np.ma.MaskedArray) -> bool:
    """Write each value in its cell, without its leading zero if room is short. False if none fits."""
    rows, columns = values.shape
    cell = frame.width / columns
    terse = cell < 30
    size = min(SMALL_SIZE, (cell - 0.5) / measure("−.00" if terse else "−0.999", 1), frame.height / rows)
    if size < SMALLEST_SIZE:
        return False
    for row, column in np.argwhere(~np.ma.getmaskarray(values)):
        value = values[row, column]
        text = _cell_text(value, terse)
        style = frame.style(size, "white" if abs(value) > _DARK else INK)
        frame.ax.text(column, row, text, ha="center", va="center", in_layout=False, **style)
    return True


def _cell_text(value: float, terse: bool) -> str:
    """Two decimals, or one more near 1. What would still round to 1 is cut instead, so only 1 shows as 1."""
    decimals = 3 if 0.995 <= abs(value) < 1 - 1e-12 and not terse else 2
    if abs(value) < 1 - 1e-12:
        value = math.copysign(min(abs(value), 1 - 10.0**-decimals), value)
    text = str(numbers.fixed(value, decimals))
    return text.replace("0.", ".").replace("1.00", "1") if terse else text


def _name_rows(frame: Frame, names: Sequence[str], room: float = math.inf) -> float:
    """Returns the width that they take."""
    pitch = frame.height / max(1, len(names))
    places = range(0, len(names), math.ceil(0.85 * LINE / pitch))
    room = min(room, 0.35 * frame.width)
    texts = [fitted(names[place], room, 2 if pitch > 2.1 * LINE else 1) for place in places]
    frame.ax.set_yticks(places, texts, **frame.style())
    frame.ax.set_ylim(max(1, len(names)) - 0.5, -0.5)
    return widest(texts)


def _name_columns(frame: Frame, names: Sequence[str], width: float) -> None:
    pitch = width / len(names)
    texts = [fitted(name, pitch - 4, 2) for name in names]
    if widest(names) < pitch - 4 or (pitch > 40 and not any("…" in text for text in texts)):
        frame.ax.set_xticks(range(len(names)), texts, **frame.style())
        return
    places = range(0, len(names), math.ceil(0.85 * LINE / pitch))
    room = min(LONGEST_NAME, 0.45 * frame.height)
    texts = [fitted(names[place], room, 2 if pitch > 2.1 * LINE else 1) for place in places]
    frame.ax.set_xticks(places, texts, rotation=90, ma="right", **frame.style())


def dots_height(chart: DotPlot) -> float:
    named = len(chart.series) > 1
    return 65 + 20 * named + len(chart.categories) * max(16, 6 + 5 * len(chart.series))


def draw_dots(frame: Frame, chart: DotPlot) -> None:
    ax = frame.ax
    ends = [part for dots in chart.series for part in (dots.values, dots.low, dots.high) if part is not None]
    reference = [] if chart.reference is None else [chart.reference]
    scales.set_scale(frame, "x", chart.axis, np.concatenate([reference, *ends]).astype(float))
    rows = np.arange(len(chart.categories))
    rules = rows if len(chart.series) == 1 else rows[1:] - 0.5  # Through lone dots, or between groups.
    ax.hlines(rules, 0, 1, transform=ax.get_yaxis_transform(), color="#d4d4d4", linewidth=0.5, zorder=0)
    keys = []
    for index, (dots, colour, marker) in enumerate(zip(chart.series, cycle(COLOURS), cycle(MARKERS))):
        levels = rows + 0.7 * ((index + 0.5) / len(chart.series) - 0.5)
        if dots.low is not None and dots.high is not None:
            ax.hlines(levels, dots.low, dots.high, color=colour, linewidth=0.9)
        face = "white" if index % 2 else colour
        values = np.asarray(dots.values, dtype=float)
        keys += ax.plot(values, levels, marker, color=colour, markerfacecolor=face, markersize=4.5)
    for value in reference:
        ax.axvline(value, color=GREY, linewidth=0.6, zorder=1)
        ax.update_datalim([(value, 0)], updatey=False)
    ax.margins(x=0.06)
    scales.fix_view(frame, "x")
    ax.tick_params(axis="y", length=0)
    _name_rows(frame, chart.categories)
    frame.label_x(chart.axis.label)
    above = frame.legend(keys, [dots.label for dots in chart.series]) if len(keys) > 1 else 0
    frame.title(chart.title, above)
    frame.lay_out()
    scales.thin(frame)
