"""What a study says of each variable: its effect by the equation, and by the test that gives its verdict.

One rule says which of the two is quoted. The equation's figure is, where it lies within the test's 95%
interval or there is no test. Elsewhere the data reject that figure, and the test's estimate is quoted.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.study import ClassicalOnly, NotTheEffect, SignificantButLeftOut
from ridgelab.inference.verdicts import VariableTest
from ridgelab.numerics.significance import SIGNIFICANCE, is_same_estimate

Source = Literal["both", "equation", "test", "untested"]
"""Whose figure is quoted. With "both" the equation's is the test's, and with "untested" there is no test."""


@dataclass(frozen=True, kw_only=True)
class Size:
    """The size of an effect. What belongs to the test is NaN, or None, where there is none."""

    change: float = np.nan
    """In the response, by the equation: a fraction of it if `relative`, and otherwise in its units.
    Those of a yes or a no are log odds, so the odds ratio is its exponential."""
    test_slope: float = np.nan
    """The slope or the difference, as the response is modelled, by the verdict's test."""
    test_low: float = np.nan
    """With `test_high`, the 95% interval of `test_slope`."""
    test_high: float = np.nan
    test_change: float = np.nan
    """With `test_change_low` and `test_change_high`, those three in the terms of `change`."""
    test_change_low: float = np.nan
    test_change_high: float = np.nan
    supported: bool | None = None
    """Whether the equation's figure lies within the interval. That of a dropped variable is 0."""

    @staticmethod
    def of(figure: float, slope: float, low: float, high: float, change: Callable[[float], float]) -> "Size":
        """From the equation's `figure`, and the test's `slope` with its interval."""
        least, most = sorted([change(low), change(high)])
        return Size(
            change=change(float(figure)),
            test_slope=float(slope),
            test_low=float(low),
            test_high=float(high),
            test_change=change(slope),
            test_change_low=least,
            test_change_high=most,
            supported=None if math.isnan(slope) else bool(low <= figure <= high),
        )

    @property
    def source(self) -> Source:
        if self.supported is None:
            return "untested"
        if is_same_estimate(self.change, self.test_change, self.test_change_high - self.test_change_low):
            return "both"
        return "equation" if self.supported else "test"

    def quoted(self, source: Source) -> float:
        return self.test_change if source == "test" else self.change


def source_of(sizes: Iterable[Size]) -> Source:
    """Sizes that are read against each other, as a factor's levels are, all come from one model."""
    sources = {size.source for size in sizes}
    in_order: tuple[Source, ...] = ("test", "equation", "both")
    return next((source for source in in_order if source in sources), "untested")


@dataclass(frozen=True)
class Contrast(Size):
    """A level against the baseline, or a condition against its opposite."""

    level: str
    baseline: str | None
    """None for a condition."""
    difference: float
    """In the response as it is modelled."""


@dataclass(frozen=True)
class Turn:
    at: float
    """In the variable's original units."""
    kind: Literal["peak", "trough"]
    reached: bool
    """Whether it lies within the data."""
    supported: bool | None = None
    """Whether the verdict's test allows a slope of 0 there, and finds no bend the other way."""


@dataclass(frozen=True)
class SimpleSlope(Size):
    """The effect where another variable, with which it forms a product, has one value."""

    moderator: str
    at: float | str
    """In original units, or a level."""
    slope: float
    deviations: int | None = None
    """-1, 0 or 1, where `at` is so many standard deviations from the moderator's mean."""


@dataclass(frozen=True)
class Effect(Size, VariableTest):
    """The verdict, the interval and the share are from the model with all the terms. The rest is the fit's.

    A variable with no slope and one contrast has that contrast's `test_slope`, interval and `supported`.
    """

    status: Literal["fitted", "dropped", "zero", "aliased", "absorbed"] = "fitted"
    slope: float = np.nan
    """At the means, with each side as the formula has it: in logs if it is always in logs."""
    elasticity: float = np.nan
    """At the means, where both sides are in logs."""
    per: Literal["unit", "percent"] = "unit"
    step: float = 1.0
    """How many units or per cent `change` is for. It is less than 1 for a variable that spans less."""
    sd_step: float = np.nan
    """A standard deviation of the variable on the scale of `slope`, or the gap between its two values."""
    relative: bool = False
    on_growth: bool = False
    """Whether a variable in levels acts on the growth of a response that is a difference of logs."""
    constant: bool = True
    """Whether the figure that is quoted holds everywhere, and not only at the means."""
    two_values: tuple[float, float] | None = None
    """If the variable has only two values, `step` is from the one to the other."""
    lags: tuple[int, ...] = ()
    """The periods back over which the effect is summed, unless it is all in the same period."""
    turning_point: float = np.nan
    """The first of `turns`."""
    turning_point_reached: bool | None = None
    turns: tuple[Turn, ...] = ()
    """Those within the data or, if there is none, the vertex of a parabola."""
    curved: bool = False
    bend_p: float = np.nan
    """Where the data reach a turning point, the p of the verdict's test for the variable's powers alone."""
    contrasts: tuple[Contrast, ...] = ()
    simple_slopes: tuple[SimpleSlope, ...] = ()
    share: float = np.nan
    """Its part of the R² of least squares."""
    share_of_explained: float = np.nan
    """`share` over that R²."""
    largest_standardized: float = 0.0
    """The size of the largest standardized coefficient among its terms."""

    @property
    def has_slope(self) -> bool:
        return not math.isnan(self.sd_step)

    @property
    def is_elasticity(self) -> bool:
        return self.per == "percent" and self.relative and not self.on_growth

    @property
    def bends(self) -> bool:
        """Whether the verdict's test finds that its curve bends."""
        return self.bend_p < SIGNIFICANCE

    @property
    def headline(self) -> Size | None:
        """The one size that stands for the variable: its slope, or its only contrast."""
        return self if self.has_slope else self.contrasts[0] if len(self.contrasts) == 1 else None

    @property
    def only_jointly_significant(self) -> bool:
        """Whether its terms are significant together, while the interval of its one size holds 0."""
        size = self.headline
        return bool(self.significant and size and size.test_low <= 0 <= size.test_high)

    @property
    def sizes(self) -> Sequence[Size]:
        """Its slope and its contrasts."""
        return (self, *self.contrasts) if self.has_slope else self.contrasts


def rows_trend(effects: Sequence[Effect]) -> bool:
    """Whether rows without a time trend with their order, so that the series test has a say too."""
    return any(row.reason == "trending_rows" for row in effects)


def effect_findings(effects: Sequence[Effect]) -> Iterator[Finding]:
    if names := [row.variable for row in effects if row.verdict == "classical_only"]:
        yield ClassicalOnly(variables=names, test="series" if rows_trend(effects) else effects[0].test)
    if names := [
        row.variable for row in effects if row.status == "fitted" and source_of(row.sizes) == "test"
    ]:
        yield NotTheEffect(variables=names)
    if names := [row.variable for row in effects if row.significant and row.status in ("dropped", "zero")]:
        yield SignificantButLeftOut(variables=names)
