"""A chunk of a long text file. polars parses it, once the few rows that are odd have been written afresh.

polars pads a short row in silence and stumbles on a stray quotation mark, so rows are measured here first.
"""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ridgelab.data.delimited import ONE_COLUMN
from ridgelab.data.pieces import RawRows
from ridgelab.data.rows import Row
from ridgelab.data.text import Chunk, places


@dataclass
class ChunkReader:
    """Reads the same columns from one chunk after another."""

    separator: str
    width: int
    positions: Mapping[str, int]
    plain: set[str]
    """The columns that are parsed as doubles, for as long as they hold nothing else."""
    headings: Sequence[bytes]
    """The lines above the data."""
    split: Callable[[bytes, int], Sequence[Row]]
    """The row of data in an odd line, if there is one. It refuses a ragged row."""

    def __post_init__(self) -> None:
        self.separator = self.separator if self.separator.isascii() else ONE_COLUMN

    def read(self, chunk: Chunk) -> RawRows:
        if self.separator == " ":
            data = b"\n".join([b" ".join(line.split()) for line in chunk.data.split(b"\n")])
            chunk = chunk._replace(data=data, ends=places(data, "\n"))
        data, lines = self._mended(chunk.data, chunk.line, chunk.ends)
        plain = self.plain
        try:
            frame = self._parse(data, plain)
        except pl.exceptions.ComputeError:
            frame, plain = self._parse(data, set()), set()
            self.plain = {name for name in self.plain if _holds_doubles(frame[str(self.positions[name])])}
        columns = {column.name: column for column in frame}
        series = {name: columns[str(position)] for name, position in self.positions.items()}
        return RawRows(
            len(lines), {name: s.to_numpy() if name in plain else s for name, s in series.items()}, lines
        )

    def _parse(self, data: bytes, plain: set[str]) -> pl.DataFrame:
        doubles = {self.positions[name] for name in plain}
        schema = {str(index): pl.Float64 if index in doubles else pl.String for index in range(self.width)}
        if not (data and self.positions):
            return pl.DataFrame(schema=schema)
        columns = sorted(self.positions.values())
        return pl.read_csv(data, has_header=False, separator=self.separator, schema=schema, columns=columns)

    def _mended(self, data: bytes, first_line: int, breaks: NDArray[np.intp]) -> tuple[bytes, Sequence[int]]:
        """`data` with one complete row in each record, and the line that each starts on."""
        codes = np.frombuffer(data, np.uint8)
        ends, gaps, strays = breaks, _bits(data, self.separator), breaks[:0]
        if b'"' in data:
            quotes, strays = self._quotes(data, codes)
            ends = np.append(ends[:-1][np.searchsorted(quotes, ends[:-1]) % 2 == 0], ends[-1])
            spans = np.diff(np.r_[0, quotes, 64 * len(gaps)])
            gaps &= np.packbits(np.repeat(np.arange(len(spans)) % 2 == 0, spans), bitorder="little").view(
                "<u8"
            )
        starts = np.r_[0, ends[:-1] + 1]
        odd = np.diff(_set_before(gaps, ends), prepend=0) != self.width - 1
        odd[np.searchsorted(ends, strays)] = True
        filler = np.zeros(256, bool)  # A row that starts and ends with these may be empty.
        filler[list(f' \t\r\n"{self.separator}'.encode())] = True
        maybe = np.flatnonzero(filler[codes[starts]])
        second, last = np.minimum(starts[maybe] + 1, ends[maybe]), ends[maybe] - 1
        odd[maybe] |= filler[codes[second]] & filler[codes[last - (codes[last] == ord("\r"))]]
        for heading in filter(None, self.headings):
            alike = np.flatnonzero(ends - starts == len(heading))
            odd[alike] |= codes[starts[alike]] == heading[0]
        if len(ends) == len(breaks) and not odd.any():
            return data, range(first_line, first_line + len(ends))
        lines = np.asarray(first_line + np.searchsorted(breaks, starts))
        kept = ~odd
        parts: list[bytes | memoryview] = []
        done = 0
        for index in np.flatnonzero(odd).tolist():
            parts.append(memoryview(data)[done : starts[index]])
            done = ends[index] + 1
            for row in self.split(data[starts[index] : done], int(lines[index]))[:1]:
                cells = [*map(str, row.cells), *[""] * self.width][: self.width]
                quoted = ['"' + cell.replace('"', '""') + '"' if cell else "" for cell in cells]
                parts.append(f"{self.separator.join(quoted)}\n".encode())
                kept[index] = True
        return b"".join([*parts, memoryview(data)[done:]]), array("q", lines[kept].astype(np.int64).tobytes())

    def _quotes(self, data: bytes, codes: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where the quotation marks are that open and close cells, and those that polars would misread."""
        quotes, edges = places(data, '"'), list(f'{self.separator}\n\r"'.encode())
        if len(quotes) % 2 or not np.isin(codes[quotes[::2] - 1], edges).all():
            paired = [-2, -2]
            for at in quotes.tolist():
                before = data[max(at - 40, 0) : at].rstrip(b" " * (self.separator != " "))[-1:]
                if len(paired) % 2 or paired[-1] == at - 1 or before in f"{self.separator}\n".encode():
                    paired.append(at)
            strays, quotes = np.setdiff1d(quotes, paired), np.array(paired[2:], np.intp)
        else:
            strays = quotes[:0]
        beside = codes[quotes + np.where(np.arange(len(quotes)) % 2, 1, -1)]
        return quotes, np.r_[strays, quotes[~np.isin(beside, edges)], quotes[len(quotes) // 2 * 2 :]]


def _bits(data: bytes, character: str) -> NDArray[np.uint64]:
    """A bit for each byte, set where it is `character`."""
    packed = np.packbits(np.frombuffer(data, np.uint8) == ord(character), bitorder="little")
    return np.pad(packed, (0, -len(packed) % 8)).view("<u8")


def _set_before(words: NDArray[np.uint64], places: NDArray[np.intp]) -> NDArray[np.int64]:
    """How many bits are set before each place. Counting 64 at a time is much faster than `cumsum`."""
    later = np.bitwise_count(words[places >> 6] >> (places & 63).astype(np.uint64))
    counts: NDArray[np.int64] = np.bitwise_count(words).cumsum(dtype=np.int64)[places >> 6] - later
    return counts


def _holds_doubles(texts: pl.Series) -> bool:
    return texts.cast(pl.Float64, strict=False).null_count() == texts.null_count()
