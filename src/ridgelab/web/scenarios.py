"""The grid of scenarios, to and from a file. It is read as the file that the copied command will read."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data import Origin, Source
from ridgelab.data.files import stream_source
from ridgelab.data.options import settle
from ridgelab.model.formula.tree import number_text
from ridgelab.study.forecasting import headers
from ridgelab.study.forecasting.table import TypedTable
from ridgelab.web import limits

Grid = Sequence[Sequence[str]]
"""Rows of text, of which the first has the names."""


def is_filled(grid: Grid) -> bool:
    return any(cell for row in grid[1:] for cell in row)


def is_heading(name: str) -> bool:
    """Whether a column so named gives each row's scenario or time."""
    return any(
        headers.named(each, [name]) for each in (headers.SCENARIO, headers.FROM, headers.TO, headers.TIME)
    )


def as_csv(grid: Grid) -> bytes:
    """Without its empty columns. Each row is on the line that the grid gives it."""
    header, *rows = grid
    used = [at for at in range(len(header)) if any(at < len(row) and row[at] for row in rows)]
    text = io.StringIO()
    csv.writer(text).writerows(
        [_inert(row[at]) if at < len(row) else "" for at in used] for row in [header, *rows]
    )
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. The space is passed over when it is read."""
    return f" {cell}" if cell.startswith(("=", "@", "+", "-")) and any(map(str.isalpha, cell)) else cell


def as_source(grid: Grid, name: str) -> Source:
    origin = Origin(name, "file", (Path(name),))
    return stream_source(
        io.BytesIO(as_csv(grid)), origin, settle({"totals": "keep", "transpose": False}, " ".join(grid[0]))
    )


def grid_of(source: Source) -> Grid:
    """Numbers are written with a decimal point, and percentages, by their cell or their unit, with a sign."""
    sheet = TypedTable(source)
    if sheet.size * len(sheet.names) > limits.MAX_GRID_CELLS:
        template = N_("The table of scenarios has more than {limit} cells, which is the limit on this page.")
        raise LimitError("scenarios_too_large", template, limit=limits.MAX_GRID_CELLS)
    columns = []
    for column in source.columns:
        cells = [text or "" for text in sheet.texts[column.name]]
        for at, figure in enumerate(sheet.figures(column.name) if column.kind == "number" else ()):
            if cells[at] and figure.value is not None and figure.value == figure.value:
                if figure.percent or (figure.parts and not is_heading(column.name)):
                    cells[at] = f"{100 * figure.fraction:.13g}%"
                elif "," in cells[at]:
                    cells[at] = number_text(figure.value)
        columns.append([column.name, *cells])
    return list(zip(*columns, strict=True))
