"""A sheet of a workbook in any format: its cells, and what it hides and merges. All counts are from 0."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, is_blank, is_period, read_number, spell
from ridgelab.data.kinds import sort_of
from ridgelab.data.limits import MAX_SHEET_CELLS, check_cells
from ridgelab.data.rows import MAX_MARGIN_ROWS

_FREE_CELLS = 2_000_000
"""A larger rectangle must have a value in one cell of a hundred."""

_MAX_HEADER_ROWS = 6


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


def unmerge(grid: list[list[Cell]], areas: Sequence[Area], join_headers: bool) -> None:
    """Repeat a label beside each row of data that it spans, and make one row of a header in tiers."""
    areas = [
        Area(rows[: len(grid) - rows.start], columns[: len(grid[0]) - columns.start])
        for rows, columns in areas
        if rows and columns and rows.start < len(grid) and columns.start < len(grid[0])
    ]
    tall = sorted((area for area in areas if len(area.rows) > 1), key=lambda area: area.rows.start)
    headers = (area.rows for area in tall if _is_tiered_header(grid, area.rows, areas))
    if join_headers and (tiers := next(headers, None)):
        _join(grid, tiers, [area for area in areas if area.rows.start in tiers])
    for rows, (column, *_) in tall:
        label = grid[rows.start][column]
        # A figure across rows may be their joint amount, so only a year is repeated.
        if _is_label(label) and _has_figures(grid[rows.start]):
            for row in filter(_has_figures, grid[rows.start + 1 : rows.stop]):
                row[column] = label


def _is_label(cell: Cell) -> bool:
    number = read_number(cell)
    return number is None or is_period(number.with_point or 0)


def _has_figures(row: Sequence[Cell]) -> bool:
    return any(read_number(cell) and not _is_label(cell) for cell in row)


def _is_tiered_header(grid: list[list[Cell]], rows: range, areas: Sequence[Area]) -> bool:
    """Whether `rows`, which one name spans, are above all figures and are more than names over units."""
    if (
        rows.start > MAX_MARGIN_ROWS
        or len(rows) > _MAX_HEADER_ROWS
        or any(map(_has_figures, grid[: rows.stop]))
    ):
        return False
    filled = [[not is_blank(cell) for cell in grid[row]] for row in rows]
    headed = any(len(columns) > 1 and span.start in rows and span.stop < rows.stop for span, columns in areas)
    return sum(filled[0]) > 1 and (headed or max(map(sum, zip(*filled, strict=True))) == 1)


def _join(grid: list[list[Cell]], tiers: range, areas: Sequence[Area]) -> None:
    """Name each column by its own cells, after the headings above them if it would else be unclear."""
    headings: dict[int, list[str]] = {}
    for rows, columns in sorted(areas, key=lambda area: area.rows.start):
        if len(columns) > 1 and rows.stop < tiers.stop:
            for column in columns:
                headings.setdefault(column, []).append(spell(grid[rows.start][columns.start]))
            grid[rows.start][columns.start] = ""
    own = [
        " ".join(spell(cell) for cell in cells if not is_blank(cell))
        for cells in zip(*grid[tiers.start : tiers.stop], strict=True)
    ]
    counts = Counter(own)
    for row in tiers:
        grid[row] = [""] * len(own)
    grid[tiers[-1]] = [
        name if counts[name] == 1 and sort_of(name) == "word" else " ".join([*headings.get(column, ()), name])
        for column, name in enumerate(own)
    ]
