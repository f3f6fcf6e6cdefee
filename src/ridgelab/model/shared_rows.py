"""A table in which only some rows can be fitted, while the others keep their place in time."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Source, Wanted
from ridgelab.findings import Finding

T = TypeVar("T")


class WithoutResponses(Source):
    """`whole`, with the `response` column missing in the rows with these `numbers`."""

    def __init__(self, whole: Source, response: str, numbers: NDArray[np.int64]) -> None:
        self.whole, self._response, self._numbers = whole, response, numbers
        self.origin, self.columns = whole.origin, whole.columns
        self.frequencies, self.time = whole.frequencies, whole.time

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        return _blanked(self.whole.blocks(wanted), self._response, self._numbers)

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        response, numbers = self._response, self._numbers  # A cluster is sent these, and not the source.
        return self.whole.reduce_parts(
            wanted, lambda blocks: work(_blanked(blocks, response, numbers)), merge
        )

    def lenient(self) -> Self:
        twin = copy.copy(self)
        twin.whole, twin.strict = self.whole.lenient(), False
        return twin

    def line_of(self, row: int) -> int | None:
        return self.whole.line_of(row)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.whole.findings


def _blanked(blocks: Iterator[Block], column: str, numbers: NDArray[np.int64]) -> Iterator[Block]:
    for block in blocks:
        if column in block.values:
            cells = block.values[column].copy()
            cells[np.isin(block.numbers, numbers)] = None if cells.dtype == object else np.nan
            block = replace(block, values={**block.values, column: cells})
        yield block
