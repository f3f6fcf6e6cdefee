"""The rows of a long table as CSV, a batch of columns at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from ridgelab.numerics.dd import Array
from ridgelab.report.document import PLAIN_NUMBER, BatchedRows


def lines(rows: BatchedRows, guard: Callable[[str], str]) -> Iterator[str]:
    """`guard` makes a text safe for a spreadsheet to open."""
    for batch in rows.batches():
        frame = pl.DataFrame({str(index): _fields(values, guard) for index, values in enumerate(batch)})
        yield frame.write_csv(include_header=False, line_terminator="\r\n")


def _fields(values: Array | Sequence[str | None], guard: Callable[[str], str]) -> pl.Series:
    if isinstance(values, np.ndarray):
        return pl.Series(values, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    texts = pl.Series(values, dtype=pl.String)
    words = texts.filter(~texts.str.contains(PLAIN_NUMBER)).unique()
    return texts.replace({word: safe for word in words if (safe := guard(word) or None) != word})
