"""What the rows are: a series, a panel, groups, or independent of each other."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Wanted
from ridgelab.model.formula.periods import Calendar
from ridgelab.numerics.dd import Array


@dataclass(frozen=True)
class Structure:
    """Plain data, which is saved with a fit."""

    kind: Literal["independent", "series", "panel", "groups"] = "independent"
    """"groups" have no time."""
    time: str | None = None
    """The column. In a series or a panel, None means the order of the rows."""
    group: str | None = None
    stated: bool = False
    """By the user, and not guessed."""
    seasons: int = 1
    """4 for quarters and 12 for months."""
    calendar: Calendar | None = None
    """There is one wherever there is a time column."""

    @property
    def in_time(self) -> bool:
        return self.kind in ("series", "panel")

    @property
    def wanted(self) -> Wanted:
        """The columns of the time. Text suits them all, and so does the kind that they were fitted as."""
        return dict.fromkeys(self.calendar.columns if self.calendar else (), "text")

    def periods_of(self, block: Block) -> Array:
        """The period of each new row, or NaN where it has no time that can be read."""
        if self.calendar is None or any(name not in block.values for name in self.calendar.columns):
            return np.full(block.size, np.nan)
        return self.calendar.periods_of(block.values)

    def label(self, period: float) -> int | float | str:
        """As in 2017 or "2021-06"."""
        return self.calendar.label(period) if self.calendar else int(period)


@dataclass(frozen=True, eq=False)
class Places:
    """Where each row that is used stands in time and among the groups, in the order of the rows."""

    numbers: NDArray[np.int64]
    periods: Array | None
    """Consecutive periods differ by exactly 1, and a gap is a larger step. The season is the remainder
    after dividing by `Structure.seasons`."""
    groups: NDArray[np.intp] | None = None
    """Positions in `group_labels`."""
    group_labels: tuple[str, ...] = ()
