"""How large a file may be. Plain text and Parquet stream, so their rows have no limit."""

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_

MAX_COLUMNS = 100_000
MAX_LINE_BYTES = 16 * 2**20
MAX_WORKBOOK_BYTES = 2**30
"""Unpacked."""
MAX_SHEET_CELLS = 30_000_000
"""In the rectangle around a sheet's filled cells, all of which is held in memory."""
MAX_TURNED_BYTES = 64 * 2**20
"""Of a text file that is transposed, and so held whole."""
MAX_STATISTICAL_CELLS = 100_000_000
MAX_GZIP_RATIO = 200
"""Tables of numbers shrink 2 to 30 times. The ratio binds only past `FREE_GZIP_BYTES`."""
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


def check_turned(size: int) -> None:
    if size > MAX_TURNED_BYTES:
        template = N_("A text file can be transposed only up to the limit of {limit} MiB. Export fewer rows.")
        raise LimitError("too_large_to_turn", template, limit=MAX_TURNED_BYTES // 2**20)
