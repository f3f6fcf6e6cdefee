"""Charts drawn with matplotlib, as files or on a caller's Axes.

Nothing here sets rcParams. Each Axes is laid out once, before the labels that depend on its size are placed.
"""

import io
import math
import re
import threading
import zlib
from typing import Any

import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox

from ridgelab.common.i18n import language
from ridgelab.report.charts import Chart, DotPlot, HeatMap, Panels, XYChart
from ridgelab.report.document import Figure
from ridgelab.report.render.figures import grids, xy
from ridgelab.report.render.figures.frame import POINTS_PER_INCH, Frame

DPI = 300
WIDTH = 420
"""In points. It fits the text block of A4 and Letter pages."""

TALLEST = 600
PANEL_HEIGHT = 175

# Without dates, the same figure gives the same bytes. Flat colours pack as well by runs, and much sooner.
_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_type": zlib.Z_RLE}},
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None, "Creator": None, "Format": None, "Type": None}},
}

_drawing = threading.Lock()  # matplotlib shares its font and text caches between threads.


def picture(figure: Figure, lang: str, extension: str) -> bytes:
    """`figure` as the content of a .png, .svg or .pdf file."""
    with language(lang):
        chart = figure.chart()
    content = io.BytesIO()
    with _drawing:
        page = matplotlib.figure.Figure(_inches(chart), dpi=DPI)
        FigureCanvasAgg(page)  # With one canvas for laying out and drawing, each text is measured once.
        _fill(page, chart, lang)
        page.savefig(
            content,
            format=extension[1:],
            dpi=DPI,
            facecolor="white",
            transparent=False,
            bbox_inches=False,
            **_OPTIONS[extension],
        )
    if extension == ".svg":
        return renumbered(content.getvalue().decode(), "i").encode()
    return content.getvalue()


def renumbered(svg: str, prefix: str) -> str:
    """`svg` with its ids, some of which matplotlib draws at random, counted off after `prefix`."""
    numbers: dict[str, int] = {}

    def counted(found: re.Match[str]) -> str:
        return f"{found[1]}{prefix}{numbers.setdefault(found[2], len(numbers))}" if found[1] else found[0]

    # Comments, which hold users' text, are matched only to be passed over.
    return re.sub(r'<!--.*?-->|( id="| xlink:href="#| clip-path="url\(#)([^")]+)', counted, svg)


def plot(figure: Figure, lang: str, ax: Axes | None) -> Axes:
    """Draw on `ax`, or on a new pyplot figure, whose first Axes is returned."""
    with language(lang):
        chart = figure.chart()
    if ax is None:
        from matplotlib import pyplot

        page = pyplot.figure(figsize=_inches(chart), facecolor="white")
        _fill(page, chart, lang)
        return page.axes[0]
    if not isinstance(chart, Panels):
        _draw(Frame(ax, lang), chart)
        return ax
    ax.set_axis_off()
    for panel, cell in zip(chart.charts, _cells(chart), strict=True):
        _draw(Frame(ax.inset_axes(cell.shrunk(0.78, 0.68).anchored((0.9, 0.65), cell).bounds), lang), panel)
    return ax


def _fill(page: matplotlib.figure.Figure, chart: Chart, lang: str) -> None:
    page.set_layout_engine("none")
    panels = chart if isinstance(chart, Panels) else Panels([chart])
    for panel, cell in zip(panels.charts, _cells(panels), strict=True):
        frame = Frame(page.add_axes(cell.bounds, facecolor="white"), lang, cell)
        frame.ax.grid(False)
        _draw(frame, panel)


def _draw(frame: Frame, chart: XYChart | HeatMap | DotPlot) -> None:
    match chart:
        case XYChart():
            xy.draw(frame, chart)
        case HeatMap():
            grids.draw_heat_map(frame, chart)
        case DotPlot():
            grids.draw_dots(frame, chart)


def _shape(panels: Panels) -> tuple[int, int]:
    across = min(len(panels.charts), 2)
    return math.ceil(len(panels.charts) / across), across


def _cells(panels: Panels) -> list[Bbox]:
    down, across = _shape(panels)
    places = (divmod(index, across) for index in range(len(panels.charts)))
    return [Bbox.from_bounds(x / across, 1 - (y + 1) / down, 1 / across, 1 / down) for y, x in places]


def _inches(chart: Chart) -> tuple[float, float]:
    return WIDTH / POINTS_PER_INCH, min(_height(chart), TALLEST) / POINTS_PER_INCH


def _height(chart: Chart, usual: float = 180) -> float:
    match chart:
        case XYChart():
            return max(usual, xy.height(chart))
        case HeatMap():
            return grids.heat_map_height(chart, WIDTH)
        case DotPlot():
            return grids.dots_height(chart)
        case Panels(charts):
            return _shape(chart)[0] * max(_height(panel, PANEL_HEIGHT) for panel in charts)
