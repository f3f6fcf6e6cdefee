"""Numeric axes, whose ticks are plain numbers: no offset in a corner, and no maths to parse."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from matplotlib import ticker

from ridgelab.report import numbers
from ridgelab.report.charts import Axis
from ridgelab.report.render.figures.frame import Frame, fitted, measure

MOST_TICKS = 8
MOST_DECADES = 12
"""How far below its largest value a symlog axis stays logarithmic."""


class PlainNumbers(ticker.Formatter):
    """Evenly spaced ticks share their decimals. Others are each as short as they can be."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return str(numbers.brief(x, 6))

    def format_ticks(self, values: list[float]) -> list[str]:
        steps = np.diff(values)
        if len(steps) == 0 or not np.allclose(steps, steps[0], rtol=0.01, atol=0):
            return [self(value) for value in values]
        place = math.floor(math.log10(abs(steps[0])) + 0.01)
        largest = math.floor(math.log10(max(map(abs, values))))
        if largest in numbers.PLAIN_EXPONENTS:
            return [str(numbers.fixed(value, max(0, -place))) for value in values]
        return [str(numbers.brief(round(float(value), -place), largest - place + 1)) for value in values]


def set_scale(frame: Frame, side: Literal["x", "y"], axis: Axis, values: np.ndarray) -> None:
    """Give one side its scale and ticks. A log axis that has to show 0 or less becomes symlog."""
    values = values[np.isfinite(values)]
    sizes = np.abs(values[values != 0])
    ruler, apply = (
        (frame.ax.xaxis, frame.ax.set_xscale) if side == "x" else (frame.ax.yaxis, frame.ax.set_yscale)
    )
    ticks: ticker.Locator = ticker.MaxNLocator(
        MOST_TICKS - 1, steps=[1, 2, 5, 10], integer=axis.whole, min_n_ticks=2 - axis.whole
    )
    if axis.scale != "linear" and sizes.size:
        least = max(sizes.min(), sizes.max() / 10**MOST_DECADES)
        multiples = (1, 2, 5) if sizes.max() < 100 * least else (1,)
        if axis.scale == "log" and values.min() > 0:
            apply("log")
            ticks = (
                ticker.LogLocator(subs=multiples, numticks=MOST_TICKS) if sizes.max() > 4 * least else ticks
            )
        else:
            linear = 10.0 ** math.floor(math.log10(least) + 1e-9)
            apply("symlog", linthresh=linear, linscale=0.9)
            ticks = ticker.SymmetricalLogLocator(subs=multiples, linthresh=linear, base=10)
    ruler.set_major_locator(ticks)
    ruler.set_minor_locator(ticker.NullLocator())
    ruler.set_major_formatter(_named(axis.names) if axis.names else PlainNumbers())


def _named(names: Callable[[float], object]) -> ticker.Formatter:
    return ticker.FuncFormatter(lambda value, _place: fitted(str(names(value)), 70).replace("$", r"\$"))


def fix_view(frame: Frame, side: Literal["x", "y"]) -> None:
    """Keep one side's range and ticks as the data have them, whatever labels are added."""
    ax = frame.ax
    ruler, (low, high) = (ax.xaxis, ax.get_xlim()) if side == "x" else (ax.yaxis, ax.get_ylim())
    slack = 1e-9 * (high - low)
    ticks = [tick for tick in ruler.get_majorticklocs() if low - slack <= tick <= high + slack]
    ruler.set_major_locator(ticker.FixedLocator(ticks))
    ax.autoscale(False, side)


def thin(frame: Frame) -> None:
    """Keep every second or third tick across, if their labels would run together."""
    ticks = list(frame.ax.get_xticks())
    sizes = np.array([measure(text) + 6 for text in frame.ax.xaxis.get_major_formatter().format_ticks(ticks)])
    places = np.array([frame.in_points(tick, frame.ax.get_ylim()[0])[0] for tick in ticks])
    for step in range(1, len(ticks) + 1):
        if np.all(np.diff(places[::step]) >= (sizes[::step][1:] + sizes[::step][:-1]) / 2):
            return frame.ax.xaxis.set_major_locator(ticker.FixedLocator(ticks[::step]))
    return None
