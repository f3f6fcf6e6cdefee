"""Numeric axes, whose ticks are plain numbers: no offset in a corner, and no maths to parse."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from matplotlib.axis import Axis as Ruler
from matplotlib.ticker import Formatter, FuncFormatter, Locator, MaxNLocator, NullLocator

from ridgelab.render.figures.frame import Frame, fitted, widest
from ridgelab.report import numbers
from ridgelab.report.charts import Axis

MOST_TICKS = 8
MOST_DECADES = 12
"""How far below its largest value a symlog axis stays logarithmic."""


class Ticks(Locator):
    """At most `most` round values from `start` to `stop`. From `smallest` up, if set, they are decades."""

    def __init__(self, smallest: float | None, whole: bool) -> None:
        self.smallest, self.whole = smallest, whole
        self.start, self.stop = -math.inf, math.inf
        self.most = MOST_TICKS

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        low, high = sorted(self.axis.get_view_interval())
        return self.tick_values(max(low, self.start), min(high, self.stop))

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        slack = 1e-9 * (vmax - vmin)
        if self.smallest is not None and vmax > 4 * (start := max(vmin, self.smallest)):
            return self._decades(start, vmax, vmin)
        even = MaxNLocator(
            self.most - 1, steps=[1, 2, 5, 10], integer=self.whole, min_n_ticks=2 - self.whole
        ).tick_values(vmin, vmax)
        return [tick for tick in even if vmin - slack <= tick <= vmax + slack]

    def _decades(self, start: float, stop: float, low: float) -> list[float]:
        powers = range(math.floor(math.log10(start)), math.ceil(math.log10(stop)) + 1)
        step = math.ceil(math.log10(stop / start) / (self.most - 1))
        multiples = (1, 2, 5) if stop / start < 100 else (1,)
        ticks = [float(f"{each}e{power}") for power in powers if power % step == 0 for each in multiples]
        ticks = [tick for tick in ticks if start * (1 - 1e-9) <= tick <= stop * (1 + 1e-9)]
        if low > 0:
            return ticks
        ticks = [tick for tick in ticks if tick >= start * 10 ** (step - 1) * (1 - 1e-9)]
        return [-tick for tick in reversed(ticks) if -tick >= low] + [0.0] + ticks


class PlainNumbers(Formatter):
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


def set_scale(frame: Frame, side: Literal["x", "y"], axis: Axis, values: np.ndarray) -> Ticks:
    """Give one side its scale and ticks. A log axis that has to show 0 or less becomes symlog."""
    values = values[np.isfinite(values)]
    sizes = np.abs(values[values != 0])
    apply = frame.ax.set_xscale if side == "x" else frame.ax.set_yscale
    smallest = None
    if axis.scale == "log" and values.size and values.min() > 0:
        apply("log")
        smallest = 0.0
    elif axis.scale != "linear" and sizes.size:
        smallest = 10.0 ** math.floor(math.log10(max(sizes.min(), sizes.max() / 10**MOST_DECADES)) + 1e-9)
        apply("symlog", linthresh=smallest, linscale=0.9)
    ruler: Ruler = frame.ax.xaxis if side == "x" else frame.ax.yaxis
    ticks = Ticks(smallest, axis.whole)
    ruler.set_major_locator(ticks)
    ruler.set_minor_locator(NullLocator())
    ruler.set_major_formatter(_named(axis.names) if axis.names else PlainNumbers())
    return ticks


def _named(names: Callable[[float], object]) -> Formatter:
    return FuncFormatter(lambda value, _place: fitted(str(names(value)), 70).replace("$", r"\$"))


def label_width(ticks: Ticks) -> float:
    """The width of the widest tick label."""
    assert isinstance(ticks.axis, Ruler)
    return widest(ticks.axis.get_major_formatter().format_ticks(list(ticks())))


def thin(ticks: Ticks, room: float) -> None:
    """Drop ticks until their labels fit side by side in `room`."""
    while ticks.most > 2 and len(ticks()) * (label_width(ticks) + 6) > room:
        ticks.most -= 1
