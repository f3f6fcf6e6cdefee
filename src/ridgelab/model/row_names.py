"""What to call a row: its name, where a column gives every row its own."""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Source
from ridgelab.model.keys import first_block

_MAX_CANDIDATES = 20


def column_of_names(source: Source, taken: Collection[str]) -> str | None:
    """The first column of text in which nearly all the first rows have a label, and no two the same."""
    names = [c.name for c in source.columns if c.kind == "text" and c.name not in taken][:_MAX_CANDIDATES]
    block = first_block(source, dict.fromkeys(names, "text")) if names else None
    for name in names if block else ():
        assert block is not None
        labels = [label for label in block.values[name].tolist() if label is not None]
        if len(set(labels)) == len(labels) >= 0.9 * block.size:
            return name
    return None


def names_of_rows(source: Source, column: str, numbers: NDArray[np.int64]) -> dict[int, str]:
    """The names that the rows with these numbers have."""

    def on_part(blocks: Iterator[Block]) -> dict[int, str]:
        found: dict[int, str] = {}
        for block in blocks:
            asked = np.isin(block.numbers, numbers)
            found.update(zip(block.numbers[asked].tolist(), block.values[column][asked], strict=True))
        return {number: name for number, name in found.items() if name is not None}

    return source.reduce_parts({column: "text"}, on_part, lambda first, second: first | second)
