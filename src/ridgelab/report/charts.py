"""What a figure shows, free of any drawing library. Values that are not finite are left undrawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Values = Sequence[float] | np.ndarray


@dataclass(frozen=True)
class Axis:
    """A "symlog" axis is linear up to its smallest value above 0 and logarithmic beyond, so it can show 0.

    A `whole` axis, such as one of years, has ticks at whole numbers only. `names` words such a tick.
    """

    label: str
    scale: Literal["linear", "log", "symlog"] = "linear"
    whole: bool = False
    names: Callable[[float], object] | None = None


@dataclass(frozen=True)
class Line:
    """A curve with its `label` at one end. A `guide` is thin and grey, like a Q-Q plot's diagonal.

    What was `observed` is black with a dot at each value, and is named in the legend if other curves go on
    after it. The interval from `low` to `high` is shaded in the curve's colour.
    """

    x: Values
    y: Values
    label: str = ""
    guide: bool = False
    observed: bool = False
    low: Values | None = None
    high: Values | None = None


@dataclass(frozen=True)
class Points:
    """`labels` is empty, or has a text for each point, which is "" for those that go unnamed."""

    x: Values
    y: Values
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Band:
    """The area between two curves, named in a legend."""

    x: Values
    low: Values
    high: Values
    label: str = ""


@dataclass(frozen=True)
class Bars:
    """A histogram: bar i runs from `edges[i]` to `edges[i + 1]`."""

    edges: Values
    heights: Values


@dataclass(frozen=True)
class Mark:
    """A line across the chart where the coordinate `axis` equals `at`."""

    axis: Literal["x", "y"]
    at: float
    label: str = ""


Layer = Line | Points | Band | Bars | Mark


@dataclass(frozen=True)
class XYChart:
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    title: str = ""


@dataclass(frozen=True)
class HeatMap:
    """`values[row][column]`, written in the cells. The scale is −1 to 1 if `diverging`, and else 0 to 1."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]] | np.ndarray
    diverging: bool = False
    row_label: str = ""
    title: str = ""


@dataclass(frozen=True)
class Dots:
    """One value for each category of a dot plot, with the ends of its interval if it has one."""

    label: str
    values: Values
    low: Values | None = None
    high: Values | None = None


@dataclass(frozen=True)
class DotPlot:
    """Categories down the side and values across, with a marker shape for each series."""

    categories: Sequence[str]
    axis: Axis
    series: Sequence[Dots]
    reference: float | None = None
    title: str = ""


@dataclass(frozen=True)
class Panels:
    """Several charts in one figure, two to a row, told apart by their titles."""

    charts: Sequence[XYChart | HeatMap | DotPlot]


Chart = XYChart | HeatMap | DotPlot | Panels
