"""A document's tables as CSV at full precision. One table is a header and its rows, and nothing else."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator

from ridgelab.common.i18n import _, language
from ridgelab.report import citations
from ridgelab.report.document import BatchedRows, Cell, Document, Number, Table
from ridgelab.report.render import pages, tables

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def render(document: Document) -> Iterator[bytes]:
    """UTF-8 with the byte order mark, without which Excel reads it in the system's own encoding.

    It comes in parts, because predictions can make a file as large as the data.
    """
    yield codecs.BOM_UTF8
    several = len(document.tables) > 1
    with language(document.lang):
        headed = [
            (table, f"{citations.label('table', number)} {table.caption}", tables.flat_titles(table))
            for number, table in pages.resolved(document)
            if isinstance(table, Table)
        ]
        error = _("Standard error")
    for table, caption, titles in headed:
        yield _lines([[caption], titles] if several else [titles])
        if isinstance(table.rows, BatchedRows):
            from ridgelab.report.render import csv_batches

            yield from csv_batches.lines(table.rows, _field)
        else:
            # Numbers have no brackets here, so a line of errors is named.
            yield _lines(
                [line[0] or error, *line[1:]] if tables.holds_errors(line) else line
                for line in tables.lines(table.rows)
            )
        yield _lines(tables.foot_lines(table))
        if several:
            yield _lines([*([note] for note in table.notes), []])


def _lines(rows: Iterable[Iterable[Cell]]) -> bytes:
    content = io.StringIO(newline="")
    csv.writer(content).writerows(map(_field, row) for row in rows)
    return content.getvalue().encode()


def _field(cell: Cell) -> str:
    if isinstance(cell, Number):
        return repr(float(cell.value)).removesuffix(".0")
    text = tables.shown(cell)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
