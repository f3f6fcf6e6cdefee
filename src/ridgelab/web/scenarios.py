"""The grid of scenarios, and how a table that is uploaded fills it."""

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.model.formula.tree import number_text
from ridgelab.study.forecasting import headers
from ridgelab.study.forecasting.grid import Grid
from ridgelab.study.forecasting.table import TypedTable
from ridgelab.web import limits


def is_filled(grid: Grid) -> bool:
    return any(cell for row in grid[1:] for cell in row)


def is_heading(name: str) -> bool:
    """Whether a column so named gives each row's scenario or time."""
    return any(
        headers.named(each, [name]) for each in (headers.SCENARIO, headers.FROM, headers.TO, headers.TIME)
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
