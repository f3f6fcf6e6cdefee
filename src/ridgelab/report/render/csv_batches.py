"""The rows of a long table as CSV, a batch of columns at a time."""

import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from ridgelab.numerics.dd import Array
from ridgelab.numerics.threads import in_order
from ridgelab.report.document import PLAIN_NUMBER, Batch, BatchedRows


def lines(rows: BatchedRows, guard: Callable[[str], str]) -> Iterator[bytes]:
    """`guard` makes a text safe for a spreadsheet to open."""

    def written(batch: Batch) -> bytes:
        frame = pl.DataFrame({str(index): _fields(values, guard) for index, values in enumerate(batch)})
        frame.write_csv(content := io.BytesIO(), include_header=False, line_terminator="\r\n")
        return content.getvalue()

    with ThreadPoolExecutor(1) as pool:  # One batch is spelt out while the last goes to the disk.
        yield from in_order(written, rows.batches(), pool, 1)


def _fields(values: Array | Sequence[str | None] | pl.Series, guard: Callable[[str], str]) -> pl.Series:
    if isinstance(values, np.ndarray):
        numbers = pl.Series(values, nan_to_null=True)
        # Only a whole number needs mending as text, which takes longer than all the rest.
        return (
            numbers.cast(pl.String).str.strip_suffix(".0") if (values == np.rint(values)).any() else numbers
        )
    texts = pl.Series(values, dtype=pl.String)
    words = texts.filter(~texts.str.contains(PLAIN_NUMBER)).unique()
    return texts.replace({word: safe for word in words if (safe := guard(word) or None) != word})
