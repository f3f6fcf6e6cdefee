"""An Axes with what every chart needs: fonts, measured text and a legend. Lengths are in points."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, offset_copy
from noto_cjk_sans_jp_regular import FONT_PATH

from ridgelab.report.render.text import printable, width, wrap

POINTS_PER_INCH = 72
LABEL_SIZE = 9.0
SMALL_SIZE = 8.0
LINE_HEIGHT = 1.25
"""The distance between lines of text, in font sizes."""
LINE = SMALL_SIZE * LINE_HEIGHT

INK = "#1a1a1a"
GREY = "#707070"
COLOURS = ("#0b5394", "#c2490a", "#1b7a4b", "#7b3294", "#8a6d00", "#222222", "#b0245f")
"""All dark enough to print in black and white, where dashes and markers tell the series apart."""

_FAMILY = "Noto Sans CJK for ridgelab"
_GLYPH_SHAPES = {"zh": "zh-Hans", "ja": "ja", "en": "zh-Hans"}
_LONGEST_TEXT = 400
_PADDING = 4


@cache
def families() -> list[str]:
    """The bundled font, under a name that no other figure asks for, then two that come with matplotlib."""
    fontManager.ttflist.append(FontEntry(fname=str(FONT_PATH), name=_FAMILY, weight=400, size="scalable"))
    return [_FAMILY, "DejaVu Sans", "Last Resort High-Efficiency"]


def font(size: float) -> FontProperties:
    return FontProperties(family=families(), style="normal", weight="normal", stretch="normal", size=size)


@lru_cache(maxsize=4096)
def _advance(line: str) -> float:
    return text_to_path.get_text_width_height_descent(line, font(1), ismath=False)[0] if line else 0


def measure(text: str, size: float = SMALL_SIZE) -> float:
    """The width of the longest line of `text`."""
    return size * max(map(_advance, text.split("\n")))


def widest(texts: Iterable[str], size: float = SMALL_SIZE) -> float:
    return max((measure(text, size) for text in texts), default=0)


def fitted(text: str, room: float, lines: int = 1, size: float = SMALL_SIZE) -> str:
    """`text` on at most `lines` lines within `room`. If it must be cut, its two ends are kept."""
    text = printable(text)
    kept = min(len(text), _LONGEST_TEXT)
    while True:
        short = text if kept == len(text) else f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
        full = measure(short, size)
        if full <= room or kept <= 1:
            return short
        wrapped = wrap(short, max(1, int(0.95 * width(short) * room / full)))
        if len(wrapped) <= lines and widest(wrapped, size) <= room:
            return "\n".join(wrapped)
        kept = max(1, min(kept - 1, int(kept * lines * room / full)))


@dataclass
class Frame:
    """`cell` is the part of the figure that `ax` and its labels fill, or None if the caller lays it out."""

    ax: Axes
    lang: str
    cell: Bbox | None = None

    def __post_init__(self) -> None:
        self.ax.tick_params(
            labelfontfamily=families(), labelsize=SMALL_SIZE, colors=INK, length=3, width=0.6, pad=2.5
        )
        for axis in (self.ax.xaxis, self.ax.yaxis):
            axis.majorTicks[0].label1.set_usetex(False)  # Later ticks are copies of the first.
        for side, spine in self.ax.spines.items():
            spine.set(visible=side in ("left", "bottom"), linewidth=0.6, edgecolor=INK)

    @property
    def width(self) -> float:
        return self.ax.bbox.width * POINTS_PER_INCH / self.ax.figure.dpi

    @property
    def height(self) -> float:
        return self.ax.bbox.height * POINTS_PER_INCH / self.ax.figure.dpi

    def style(self, size: float = SMALL_SIZE, color: str = INK) -> dict[str, Any]:
        """The properties of a text that is shown as typed, in this language's glyph shapes."""
        return {
            "fontproperties": font(size),
            "color": color,
            "parse_math": False,
            "usetex": False,
            "language": _GLYPH_SHAPES[self.lang],
        }

    def in_points(self, x: float, y: float) -> np.ndarray:
        """Where a data point lies, from the lower left corner of the Axes."""
        shares = self.ax.transLimits.transform(self.ax.transScale.transform([(x, y)]))[0]
        place: np.ndarray = shares * (self.width, self.height)
        return place

    def lay_out(self, above: float = 0) -> None:
        """Fit the Axes and all that matplotlib finds around it in the cell, with `above` points over it."""
        if self.cell is None or (outer := self.ax.get_tightbbox(for_layout_only=True)) is None:
            return
        page, point = self.ax.figure.transFigure, self.ax.figure.dpi / POINTS_PER_INCH
        margins = outer.get_points() - self.ax.bbox.get_points()
        margins[1, 1] = max(margins[1, 1], above * point)
        room = self.cell.transformed(page).padded(-_PADDING * point)
        self.ax.set_position(Bbox(room.get_points() - margins).transformed(page.inverted()))

    def label_x(self, text: str) -> None:
        self.ax.set_xlabel(fitted(text, 0.8 * self.width, 2, LABEL_SIZE), **self.style(LABEL_SIZE))

    def label_y(self, text: str) -> None:
        self.ax.set_ylabel(fitted(text, 0.75 * self.height, 2, LABEL_SIZE), **self.style(LABEL_SIZE))

    def title(self, text: str, above: float = 0) -> None:
        """Write `text` over the Axes and over the `above` points that other labels take."""
        text = fitted(text, 0.8 * self.width, 2, LABEL_SIZE)
        self.ax.set_title(text, loc="left", y=1, pad=above + 5, **self.style(LABEL_SIZE))

    def legend(self, handles: list[Any], labels: list[str], above: float = 0) -> float:
        """Name `handles` in rows over the Axes, where they hide nothing. Returns the height taken."""
        if not handles:
            return 0
        names = self.ax.yaxis.get_tightbbox() or Bbox.unit()
        room = self.width - names.width * POINTS_PER_INCH / self.ax.figure.dpi - 15
        labels = [fitted(label, room - 30) for label in labels]
        across = max(1, min(len(labels), int(room / (widest(labels) + 28))))
        legend = self.ax.legend(
            handles,
            ["?"] * len(labels),  # The real labels are set below, where none is read as maths or hidden.
            loc="lower left",
            bbox_to_anchor=(0, 1),
            bbox_transform=offset_copy(
                self.ax.transAxes, self.ax.get_figure(root=True), y=above, units="points"
            ),
            ncols=across,
            frameon=False,
            prop=font(SMALL_SIZE),
            borderaxespad=0.3,
            borderpad=0.1,
            handlelength=1.4,
            handletextpad=0.5,
            columnspacing=1.4,
            labelspacing=0.3,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, **self.style())
        return -(-len(labels) // across) * 12 + 4
