"""What prediction needs of any fit, linear or not."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from ridgelab.data import Block, Source, Wanted
from ridgelab.findings import Finding
from ridgelab.findings.prediction import RowsFinding
from ridgelab.model.formula.design import Design, Ranges
from ridgelab.model.formula.tree import Expression
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import t_critical


@dataclass(frozen=True, eq=False)
class Predicted:
    """A block's predictions. NaN marks a figure that a row does not have."""

    fitted: Array
    std_error: Array
    reaches: Array
    """How far the confidence interval, and then the prediction interval, reach on each side of `fitted`."""
    outside: Array
    """1 where the row lies outside the region of the data, and 0 where it lies inside."""
    flags: Mapping[type[RowsFinding], Mask] = field(default_factory=dict)
    """The rows that each kind of finding should name."""
    causes: Mapping[type[RowsFinding], Mask] = field(default_factory=dict)
    """Likewise for the rows that have no prediction, though none of their own cells is missing."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictor(ABC):
    left: Expression
    """The left side of the formula, which is the scale of the predictions."""
    needs: Wanted
    """The columns that new rows must have."""
    optional: tuple[Wanted, ...] = ()
    """Sets of further columns. Each is used if the new rows have all of it."""
    keys: tuple[str, ...] = ()
    """The columns of the data's group and time."""
    width: int
    """How many numbers `predict` works with for each row."""
    has_intervals: bool
    of_new_cases: bool = True
    """Whether there are intervals for one new case, besides those for the mean. A yes or a no has none."""
    weights: str | None = None
    """The column of the fit's weights."""
    layouts: tuple[tuple[str, ...], ...] = ()
    """The names that the columns of a bare array stand for, one tuple for each width that it may have."""
    inputs: tuple[Path, ...] = ()
    """The files behind the fit, which no output may replace."""
    notes: tuple[Finding, ...] = ()
    """What holds for every prediction."""
    design: Design | None = None
    """Of a linear fit, with all the terms that new rows may have. It knows their value labels."""
    units: tuple[str, tuple[str, ...]] | None = None
    """A panel's column of units, and the names and codes that the fit knows them by."""
    lagged: tuple[str, ...] = ()
    """The columns of numbers whose earlier values the equation needs."""
    known: Ranges | None = None
    """Where the columns' values lay, to tell a code for missing. None if numbers are taken as given."""

    @abstractmethod
    def predict(self, block: Block, weights: Array, level: float) -> Predicted:
        """`block` has the columns of `needs`, under those names. `weights` is NaN where a row has none."""

    def ready_for(self, source: Source) -> Self:
        """The predictor for the blocks of `source`. A fit with lags looks through it first."""
        return self

    def to_response(self, values: Array) -> Array:
        """From the scale of `predict` to the response's, where the two differ. It must be monotone."""
        return values

    def finding(self, kind: type[RowsFinding], count: int, rows: list[int]) -> Finding:
        """The finding for the rows that `predict` flagged."""
        return kind(count=count, rows=rows)


def t_reaches(errors: Array, sigma: float, df: float, weights: Array, level: float) -> Array:
    """The half-widths of the t intervals for the mean and for one new case, given the mean's errors."""
    spreads: Array = np.array([errors, np.hypot(errors, sigma / np.sqrt(weights))])
    return t_critical(level, df) * spreads
