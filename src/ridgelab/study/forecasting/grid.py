"""A table of scenarios that is typed into the page or a study file. It is read as a CSV file would be."""

import csv
import io
from collections.abc import Sequence
from typing import TypeGuard

from ridgelab.data import Origin, Source
from ridgelab.data.files import stream_source
from ridgelab.data.options import ReadOptions, settle
from ridgelab.study.forecasting.headers import parts_in

Grid = Sequence[Sequence[str]]
"""Rows of text, of which the first has the names."""


def is_grid(table: object) -> TypeGuard[Grid]:
    return (
        isinstance(table, list | tuple)
        and bool(table)
        and all(isinstance(row, list | tuple) and all(isinstance(cell, str) for cell in row) for row in table)
    )


def as_csv(grid: Grid) -> bytes:
    """Without its empty columns. Each row is on the line that the grid gives it."""
    used = [at for at in range(max(map(len, grid))) if any(at < len(row) and row[at] for row in grid[1:])]
    text = io.StringIO()
    csv.writer(text).writerows([_inert(row[at]) if at < len(row) else "" for at in used] for row in grid)
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. The space is passed over when it is read."""
    return f" {cell}" if cell.startswith(("=", "@", "+", "-")) and any(map(str.isalpha, cell)) else cell


def as_source(grid: Grid) -> Source:
    """It takes no reading options, so it must need none. A row of units, such as %, may follow the names."""
    has_units = len(grid) > 2 and any(map(parts_in, grid[1])) and not any(map(str.isdigit, "".join(grid[1])))
    layout: ReadOptions = {"separator": ",", "header_row": 1, "data_row": 2 + has_units, "transpose": False}
    settings = settle({"totals": "keep", **layout}, " ".join(grid[0]))
    return stream_source(io.BytesIO(as_csv(grid)), Origin("scenarios", "file"), settings)
