"""A study reads its data more than once, and must never mix two versions of them."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.source import Block, Wanted

Digests = Counter[tuple[str, str]]
"""A checksum for each column, by name and kind. Those of a table's parts add."""


@dataclass(frozen=True)
class Stamp:
    """A file as it was when it was opened."""

    path: Path
    name: str
    size: int
    version: tuple[int, ...]

    @classmethod
    def of(cls, path: Path, name: str) -> "Stamp":
        try:
            status = path.stat()
        except OSError:
            return cls(path, name, 0, ())
        return cls(path, name, status.st_size, (status.st_mtime_ns, status.st_ino))

    def check(self) -> None:
        if Stamp.of(self.path, self.name) != self:
            template = N_("{file} has changed since it was opened. Open it again.")
            raise DataError("file_changed", template, file=self.name)


def digesting(blocks: Iterator[Block], wanted: Wanted, digests: Digests) -> Iterator[Block]:
    """`blocks`, while their values and the places of those values are added to `digests`."""
    for block in blocks:
        weights = 2 * block.numbers.astype(np.uint64) + 1
        for name, kind in wanted.items():
            values = block.values[name]
            if kind == "text":
                codes = {text: zlib.crc32(ascii(text).encode()) for text in set(values)}
                values = np.fromiter(map(codes.get, values), np.float64, block.size)
            bits = values.view(np.uint64)
            digests[name, kind] += int((bits ^ (bits >> 37)) @ weights)
        yield block


def check_same(first: dict[tuple[str, str], int], digests: Digests, name: str) -> None:
    """Refuse a frame that gave other values on an earlier pass. `first` remembers those."""
    if any(first.setdefault(key, digest % 2**64) != digest % 2**64 for key, digest in digests.items()):
        template = N_(
            "The {frame} has changed since it was first read. Build the model again, or give it a copy. A "
            "query whose rows come in no fixed order must be computed first."
        )
        raise DataError("file_changed", template, frame=name)
