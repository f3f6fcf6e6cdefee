"""Columns that divide the rows into groups, such as the schools of pupils."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Column
from ridgelab.data.moments import read_moments
from ridgelab.data.source import ColumnValues
from ridgelab.model.column_names import holds_labels, is_called_id
from ridgelab.model.formula.factors import MISSING, grouped
from ridgelab.model.formula.lags import UNLABELLED
from ridgelab.model.shape import ROWS_PER_LABEL

SCALE_POINTS = 10
"""A rating has no more values than this, so fewer numbers are never taken for codes by their look."""
_THIN_END = 0.4
"""Of the average size of a group. In the outer fifths of a bell curve's range it is about a quarter."""
_FEWEST_BLANKS = 3
"""One or two blanks are lost labels, however small the groups are."""
_AS_ABOVE = frozenset({None, "〃", "″", '"', "同上", "ditto"})


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    codes: NDArray[np.intp]
    """For each row that is used, a position in `labels`."""
    labels: tuple[str, ...]

    @staticmethod
    def of(column: Column, cells: ColumnValues) -> "Grouping":
        """A blank has the code `MISSING`."""
        codes, labels = grouped(cells, dated=column.kind == "date")
        named = dict(column.value_labels)
        return Grouping(column.name, codes, tuple(map(named.get, labels, labels)) if named else labels)

    @property
    def blank(self) -> NDArray[np.bool_]:
        return np.equal(self.codes, MISSING)

    @property
    def blanks_fill_a_group(self) -> bool:
        """Whether there are at least half as many blanks as a typical group has rows."""
        sizes = np.bincount(self.codes + 1)
        return len(sizes) > 1 and bool(sizes[0] >= max(np.median(sizes[1:]) / 2, _FEWEST_BLANKS))

    def completed(self) -> "Grouping":
        """With the blanks, if any, as one more group."""
        if not (blank := self.blank).any():
            return self
        return Grouping(
            self.column, np.where(blank, len(self.labels), self.codes), (*self.labels, UNLABELLED)
        )


def _are_written(cells: ColumnValues) -> NDArray[np.bool_]:
    if cells.dtype != object:
        written: NDArray[np.bool_] = ~np.isnan(cells)
        return written
    return np.fromiter((cell not in _AS_ABOVE for cell in cells.tolist()), bool, len(cells))


def heads_blocks(cells: ColumnValues) -> bool:
    """Whether each label is written once, as if for the cells below it too. A new page may repeat it."""
    written = _are_written(cells)
    if not (len(cells) and written[0] and len(cells) >= ROWS_PER_LABEL * len(labels := cells[written])):
        return False
    return 1 < len(set(labels.tolist())) == 1 + int((labels[1:] != labels[:-1]).sum())


def filled_down(cells: ColumnValues) -> ColumnValues:
    return cells[np.maximum.accumulate(np.where(_are_written(cells), np.arange(len(cells)), 0))]


def may_hold_groups(column: Column, cells: ColumnValues) -> bool:
    """Whether it holds labels, or whole numbers that may be codes.

    Codes stand in blocks, or else are about as common at both ends of their range, where the values of a
    measurement or a count thin out.
    """
    if holds_labels(column):
        return True
    numbers = read_moments(cells).numbers
    numbers = numbers[~np.isnan(numbers)]
    distinct, sizes = np.unique(numbers, return_counts=True)
    if len(distinct) < SCALE_POINTS or (distinct % 1).any():
        return False
    if np.count_nonzero(np.diff(numbers)) < len(distinct):
        return True
    fifth = len(sizes) // 5
    return bool(min(sizes[:fifth].mean(), sizes[-fifth:].mean()) >= _THIN_END * sizes.mean())


def groupings_among(columns: Iterable[tuple[Column, ColumnValues]]) -> list[Grouping]:
    """Those whose labels recur. The items of a questionnaire are known by sharing their few answers."""
    found = []
    for column, cells in columns:
        groups = Grouping.of(column, cells)
        labelled = np.count_nonzero(~groups.blank)
        if len(groups.labels) > 1 and labelled >= max(ROWS_PER_LABEL * len(groups.labels), len(cells) / 2):
            found.append((groups, len(groups.labels) > SCALE_POINTS or is_called_id(column)))
    uses = Counter(groups.labels for groups, _ in found)
    return [groups.completed() for groups, no_item in found if no_item or uses[groups.labels] == 1]
