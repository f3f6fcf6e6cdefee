"""The rows of a long table, given a batch of columns at a time so that CSV need not go cell by cell."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import call
from typing import Any, overload

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.report.document import Cell, Number

Batch = Sequence[Array | Sequence[str | None]]
"""Columns of equal length: numbers with NaN for an empty cell, or text."""

PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?$"
"""Text that a spreadsheet can take for a number without harm. 007 and longer runs of digits are codes."""

_CHUNK_ROWS = 128


class BatchedRows(Sequence[Sequence[Cell]]):
    """Reads only as far as a format shows."""

    shows: Sequence[Callable[[Any], Cell]]
    """For each column, what makes a cell of a value."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]: ...

    def reads_numbers(self, column: int) -> bool:
        """Whether a `PLAIN_NUMBER` in a column of text is shown as a number."""
        return isinstance(self.shows[column]("1"), Number)

    def values(self) -> Iterator[tuple[float | str | None, ...]]:
        """The rows as they are, with no cell made."""
        for batch in self.batches():
            for start in range(0, len(batch[0]), _CHUNK_ROWS):
                chunks = (values[start : start + _CHUNK_ROWS] for values in batch)
                lists = (chunk.tolist() if isinstance(chunk, np.ndarray) else chunk for chunk in chunks)
                yield from zip(*lists, strict=True)

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        return (tuple(map(call, self.shows, row)) for row in self.values())

    @overload
    def __getitem__(self, index: int) -> Sequence[Cell]: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sequence[Cell]]: ...
    def __getitem__(self, index: int | slice) -> Sequence[Cell] | Sequence[Sequence[Cell]]:
        if isinstance(index, slice):
            return list(islice(self, *index.indices(len(self))))
        return next(islice(self, range(len(self))[index], None))
