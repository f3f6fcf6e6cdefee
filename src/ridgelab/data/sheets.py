"""A sheet of a workbook in any format: its cells, and what it hides and merges. All counts are from 0."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell
from ridgelab.data.limits import MAX_SHEET_CELLS, check_cells

_FREE_CELLS = 2_000_000
"""A larger rectangle must have a value in one cell of a hundred."""


class Area(NamedTuple):
    rows: range
    columns: range


@dataclass
class Outline:
    """How far the filled cells reach, and which parts of the sheet are hidden or merged."""

    rows: int = 0
    columns: int = 0
    cells: int = 0
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)

    def fill(self, rows: int, columns: int, cells: int) -> None:
        """Count further filled `cells`, which lie within the first `rows` and `columns`."""
        self.rows, self.columns = max(self.rows, rows), max(self.columns, columns)
        self.cells += cells
        check_cells(self.rows, self.columns, MAX_SHEET_CELLS)

    def check_filled(self) -> None:
        if self.rows * self.columns > max(_FREE_CELLS, 100 * self.cells):
            template = N_(
                "The sheet has {cells} filled cells, but they reach to row {rows} and column {columns}, "
                "which is past the limit for so few. Delete the cells far outside the table."
            )
            raise LimitError(
                "too_many_cells", template, cells=self.cells, rows=self.rows, columns=self.columns
            )


class Sheet(NamedTuple):
    name: str
    visible: bool
    """False for a chart too."""
    read: Callable[[], tuple[list[list[Cell]], Outline]]
    """Gives the rectangle from A1 to the farthest filled cells."""
