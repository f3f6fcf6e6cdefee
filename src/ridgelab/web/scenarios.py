"""The grid of scenarios, and how a table that is uploaded or pasted fills it."""

import csv
import io
import re
from collections.abc import Iterable

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.model import Model
from ridgelab.model.formula.tree import number_text
from ridgelab.study.forecasting import headers
from ridgelab.study.forecasting.grid import Grid
from ridgelab.study.forecasting.scenarios import template as template_of
from ridgelab.study.forecasting.table import TypedTable
from ridgelab.web import limits


def is_filled(grid: Grid) -> bool:
    return any(cell for row in grid[1:] for cell in row)


def is_heading(name: str) -> bool:
    """Whether a column so named gives each row's scenario or time."""
    return any(
        headers.named(each, [name]) for each in (headers.SCENARIO, headers.FROM, headers.TO, headers.TIME)
    )


def variables_in(texts: Iterable[str], model: Model) -> dict[str, str]:
    """The variables that some of these texts name, as a file's headers would, each with its text."""
    variables = template_of(model).variables
    worded = (text for text in dict.fromkeys(texts) if any(map(str.isalpha, text)))
    return {name: text for text in worded for name in headers.headers_of(variables, model.labels, [text])}


def is_whole_table(text: str, model: Model) -> bool:
    """Whether pasted text has names of its own, across the top or down the side.

    It takes two, since a scenario may be called after a variable. A variable beside a figure is no header.
    """
    rows = cells_in(text, "\t" if "\t" in text else ",") or [[]]
    cells = {cell for row in rows for cell in row}
    names = {*variables_in(cells, model).values(), *filter(is_heading, cells)}
    figures = [cell for cell in rows[0] if re.fullmatch(r"[-+−]?[\d.,]+[%％]?", cell)]
    is_headed = len(rows) > 1 and not (figures and variables_in(rows[0], model))
    return is_headed and len(names) >= min(2, len(template_of(model).variables) or 1)


def cells_in(text: str, separator: str = "\t") -> list[list[str]]:
    """A spreadsheet quotes a cell that has a line break."""
    rows = csv.reader(io.StringIO(text.rstrip("\r\n"), newline=None), delimiter=separator)
    return [[cell.strip() for cell in row] for row in rows]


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
