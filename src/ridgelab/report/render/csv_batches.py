"""The rows of a long table as CSV, a batch of columns at a time."""

import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, cast

import numpy as np
import polars as pl

from ridgelab.numerics.dd import Array
from ridgelab.numerics.threads import in_order
from ridgelab.report.document import PLAIN_NUMBER, Batch, BatchedRows

_EXACT_INTEGERS = 2**53


class _Parts(io.RawIOBase):
    """Keeps what is written as it comes. Growing one buffer would take as long as spelling the numbers."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, part: Any) -> int:
        self.parts.append(bytes(part))
        return len(part)


def lines(rows: BatchedRows, guard: Callable[[str], str]) -> Iterator[bytes]:
    """`guard` makes a text safe for a spreadsheet to open."""

    def written(batch: Batch) -> list[bytes]:
        frame = pl.DataFrame({str(index): _fields(values, guard) for index, values in enumerate(batch)})
        frame.write_csv(cast(IO[bytes], content := _Parts()), include_header=False, line_terminator="\r\n")
        return content.parts

    with ThreadPoolExecutor(1) as pool:  # One batch is spelt out while the last goes to the disk.
        for parts in in_order(written, rows.batches(), pool, 1):
            yield from parts


def _fields(values: Array | Sequence[str | None] | pl.Series, guard: Callable[[str], str]) -> pl.Series:
    if isinstance(values, np.ndarray):
        numbers, whole = pl.Series(values, nan_to_null=True), values == np.rint(values)
        if not whole.any():
            return numbers
        if (whole & (np.abs(values) < _EXACT_INTEGERS) | np.isnan(values)).all():
            return numbers.cast(pl.Int64)
        # A whole number among others is mended as text, which takes longer than all the rest.
        return numbers.cast(pl.String).str.strip_suffix(".0")
    texts = pl.Series(values, dtype=pl.String)
    words = texts.filter(~texts.str.contains(PLAIN_NUMBER)).unique()
    return texts.replace({word: safe for word in words if (safe := guard(word) or None) != word})
