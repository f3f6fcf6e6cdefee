"""Columns that divide the rows into groups, such as the schools of pupils."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Column
from ridgelab.formula.factors import MISSING, grouped
from ridgelab.formula.functions import is_missing
from ridgelab.formula.lags import UNLABELLED
from ridgelab.formula.moments import read_moments
from ridgelab.model.column_names import holds_labels, is_called_id, is_of_a_life, is_of_the_calendar
from ridgelab.model.shape import ROWS_PER_LABEL

SCALE_POINTS = 10
"""A rating has no more values than this, so fewer numbers are never taken for codes by their look."""


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    codes: NDArray[np.intp]
    """For each row that is used, a position in `labels`."""
    labels: tuple[str, ...]

    @staticmethod
    def of(column: Column, cells: NDArray[Any]) -> "Grouping":
        """A blank has the code `MISSING`."""
        codes, labels = grouped(cells, dated=column.kind == "date")
        named = dict(column.value_labels)
        return Grouping(column.name, codes, tuple(named.get(label, label) for label in labels))

    @property
    def blank(self) -> NDArray[np.bool_]:
        return np.equal(self.codes, MISSING)

    def completed(self) -> "Grouping":
        """With the blanks, if any, as one more group."""
        if not (blank := self.blank).any():
            return self
        return Grouping(
            self.column, np.where(blank, len(self.labels), self.codes), (*self.labels, UNLABELLED)
        )


def heads_blocks(cells: NDArray[Any]) -> bool:
    """Whether each label is written once, as if for the blank cells below it too."""
    written = ~is_missing(cells)
    count = np.count_nonzero(written)
    recurs = count > 1 and len(cells) >= ROWS_PER_LABEL * count
    return bool(recurs and written[0] and len(set(cells[written].tolist())) == count)


def filled_down(cells: NDArray[Any]) -> NDArray[Any]:
    return cells[np.maximum.accumulate(np.where(is_missing(cells), 0, np.arange(len(cells))))]


def may_hold_groups(column: Column, cells: NDArray[Any]) -> bool:
    """Whether it holds labels, and neither a measurement nor a part of the time.

    Numbers that nothing declares to be codes must be whole, and count up from 1 or stand in blocks.
    """
    if is_of_the_calendar(column) or is_of_a_life(column):
        return False
    if holds_labels(column):
        return True
    numbers = read_moments(cells).numbers
    numbers = numbers[~np.isnan(numbers)]
    if (numbers > np.floor(numbers)).any():
        return False
    distinct = np.unique(numbers)
    if len(distinct) >= SCALE_POINTS and np.count_nonzero(numbers[1:] != numbers[:-1]) < len(distinct):
        return True
    # Schools are of like sizes, while most values of a count lie near its lower end.
    numbered = np.count_nonzero(distinct > 0) > SCALE_POINTS and distinct[0] in (0, 1)
    return bool(numbered and 3 * np.median(numbers) >= distinct[-1] and 2 * len(distinct) > distinct[-1])


def groupings_among(columns: Iterable[tuple[Column, NDArray[Any]]]) -> list[Grouping]:
    """Those whose labels recur. The items of a questionnaire are known by sharing their few answers."""
    found = []
    for column, cells in columns:
        groups = Grouping.of(column, cells)
        labelled = np.count_nonzero(~groups.blank)
        if len(groups.labels) > 1 and labelled >= max(ROWS_PER_LABEL * len(groups.labels), len(cells) / 2):
            found.append((groups, len(groups.labels) > SCALE_POINTS or is_called_id(column)))
    uses = Counter(groups.labels for groups, _ in found)
    return [groups.completed() for groups, no_item in found if no_item or uses[groups.labels] == 1]
