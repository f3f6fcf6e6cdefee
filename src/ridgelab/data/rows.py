"""A row of a sheet or text file, before it is known to be data."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, excerpt, is_blank, loose, spell
from ridgelab.findings import Finding

MAX_MARGIN_ROWS = 100
"""How many filled rows above the data are searched for the header, and below them for notes."""
_QUOTED_ROWS = 10


class Row(NamedTuple):
    """A row, with its line in the file or its row number in the sheet. An empty one has no cells."""

    line: int
    cells: Sequence[Cell]

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if not is_blank(cell)]

    @property
    def key(self) -> tuple[str, ...]:
        """What the row says, whatever its letter case and spacing."""
        return tuple(loose(spell(self.cells[index])) for index in self.filled)


def filled(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.cells]


def rows_finding(kind: Callable[..., Finding], rows: Sequence[Row]) -> list[Finding]:
    """A report that `rows` were passed over, if there are any."""
    lines = [row.line for row in rows[:_QUOTED_ROWS]]
    return [kind(count=len(rows), lines=lines, text=excerpt(*rows[0].cells))] if rows else []


def no_rows() -> DataError:
    return DataError(
        "no_rows", N_("There are no rows of data. A table needs a row of names with values below it.")
    )


def ragged_row(row: Row, width: int) -> DataError:
    return DataError(
        "ragged_row",
        N_(
            "Line {line} has {found} cells where the table has {needed}: '{text}'. Put quotes around a cell "
            "that holds the separator, and write NA for a missing one. If the table was misread, give "
            "{separator} or {header}."
        ),
        line=row.line,
        found=len(row.cells),
        needed=width,
        text=excerpt(*row.cells),
        separator=Option("separator"),
        header=Option("header_row"),
    )
