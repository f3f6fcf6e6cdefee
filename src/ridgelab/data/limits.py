"""How large a file may be. Plain text and Parquet stream, so their rows have no limit."""

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_

MAX_COLUMNS = 100_000
"""A table with more columns is refused."""
MAX_LINE_BYTES = 16 * 2**20
"""A text file with a line of more bytes is refused."""
MAX_WORKBOOK_BYTES = 2**30
"""A workbook that unpacks to more bytes is refused."""
MAX_SHEET_CELLS = 30_000_000
"""A sheet is held in memory, so it is refused if the rectangle around its filled cells has more cells."""
MAX_TURNED_BYTES = 64 * 2**20
"""A text file is held whole to be transposed, so one of more bytes cannot be."""
MAX_STATISTICAL_CELLS = 100_000_000
"""An SPSS, Stata or SAS file with more cells is refused."""
MAX_GZIP_RATIO = 200
"""A gzip file that unpacks to over 64 MiB and this many times its size is refused. Tables shrink 2 to 30
times."""
FREE_GZIP_BYTES = 64 * 2**20


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise LimitError(
            "too_many_columns",
            N_(
                "The table has {count} columns, and the limit is {limit}. Each row should be one observation."
            ),
            count=count,
            limit=MAX_COLUMNS,
        )


def check_cells(rows: int, columns: int, limit: int) -> None:
    if rows * columns > limit:
        raise LimitError(
            "too_many_cells",
            N_(
                "The table spans {rows} rows and {columns} columns, and the limit for this format is {limit} "
                "cells. Delete any cells far outside the data, or save it as CSV or Parquet."
            ),
            rows=rows,
            columns=columns,
            limit=limit,
        )


def check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            "unpacks_too_large",
            N_("The file unpacks to more than the limit of {limit} MiB. Save it as plain CSV or as Parquet."),
            limit=limit // 2**20,
        )
