"""A text file as chunks of whole lines in UTF-8, whatever its encoding, line ends and compression."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ridgelab.data.limits import FREE_GZIP_BYTES, MAX_GZIP_RATIO, MAX_LINE_BYTES, check_unpacked
from ridgelab.data.pieces import unreadable_file
from ridgelab.errors import DataError, LimitError
from ridgelab.i18n import N_, current_language

HEAD_BYTES = 2**19
"""A file of this size is held whole. Of a longer one, this much decides the layout and the kinds."""
HEAD_LINES = 30

_LINES_IN_A_CELL = 200
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = {
    "en": ("cp1252", "gb18030", "cp932", "big5"),
    "zh": ("gb18030", "cp932", "big5"),
    "ja": ("cp932", "gb18030"),
}
_BETWEEN_WORDS = re.compile(rb"[\x00-/:-?]+")


class Chunk(NamedTuple):
    data: bytes
    """Whole lines, each ending in a line feed."""
    line: int
    """The number of its first line."""
    lines: int
    position: int
    """How much of the file on disk has been read."""


def count(data: bytes, character: str) -> int:
    """As `bytes.count`, several times faster."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def guess_encoding(data: bytes) -> str:
    """The likeliest encoding for a user of the current language."""
    if data.isascii() and 0 not in data:
        return "utf-8"
    import chardet

    if 0 not in data:  # Figures and words in ASCII say nothing of a code page, and dilute the words that do.
        data = b" ".join(dict.fromkeys(word for word in _BETWEEN_WORDS.split(data) if not word.isascii()))
    found = chardet.detect(
        data, include_encodings=_UNICODE + _CODE_PAGES[current_language()], compat_names=False
    )
    return codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text of `data`, and its encoding. A byte that does not fit the encoding becomes an escape."""
    encoding = encoding or guess_encoding(data)
    return data.decode(encoding, "backslashreplace").removeprefix("\ufeff"), encoding


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    gzipped: bool
    encoding: str = "utf-8"
    recoded: bool = False
    """Whether the bytes are anything but UTF-8 with line feeds."""

    def head(self) -> bytes:
        """The first bytes, cut where no encoding is in the middle of a character."""
        with self._opened() as (_, stream):
            data = stream.read(HEAD_BYTES)
        ends = range(len(data), 0, -2) if len(data) == HEAD_BYTES else ()
        return data[: next((end for end in ends if data[end - 1] < ord("0")), None)]

    def chunks(self, size: int) -> Generator[Chunk, None, None]:
        """The head, of at least `HEAD_LINES` lines, and then the rest in chunks of `size` or just over."""
        with self._opened() as (disk, stream):
            # Escapes keep bytes that cannot be decoded distinct, so no two categories become one.
            reader = io.TextIOWrapper(stream, self.encoding, "backslashreplace") if self.recoded else stream
            line, unpacked = 1, 0
            while data := self._read(reader, size if line > 1 else HEAD_BYTES, 0 if line > 1 else HEAD_LINES):
                unpacked += len(data)
                if self.gzipped:
                    check_unpacked(unpacked, max(FREE_GZIP_BYTES, MAX_GZIP_RATIO * disk.tell()))
                lines = count(data, "\n")
                yield Chunk(data, line, lines, disk.tell())
                line += lines

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], Any]]:
        try:
            with (
                self.path.open("rb") as disk,
                gzip.GzipFile(fileobj=disk) if self.gzipped else disk as stream,
            ):
                yield disk, stream
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            raise unreadable_file(self.name, error) from None

    def _read(self, reader: IO[Any], size: int, least_lines: int) -> bytes:
        parts = self._lines(reader, size)
        if least_lines:
            parts += [self._line(reader) for _ in range(least_lines - parts[0].count(b"\n"))]
        quotes = sum(count(part, '"') for part in parts if b'"' in part)
        for _ in range(_LINES_IN_A_CELL):  # Read on to the end of a quoted cell. A lone inch mark has none.
            if quotes % 2 == 0:
                break
            parts.append(self._line(reader))
            quotes += parts[-1].count(b'"')
        data = b"".join(filter(None, parts))
        return data if not data or data.endswith(b"\n") else data + b"\n"

    def _lines(self, reader: IO[Any], size: int) -> list[bytes]:
        """`size` and the rest of that line: in one piece where looking ahead is free, which saves a copy."""
        if self.recoded or self.gzipped:
            return [_utf8(reader.read(size)), self._line(reader)]
        start = reader.tell()
        reader.seek(start + size)
        size += len(self._line(reader))
        reader.seek(start)
        return [reader.read(size)]

    def _line(self, reader: IO[Any]) -> bytes:
        line = reader.readline(MAX_LINE_BYTES)
        if len(line) == MAX_LINE_BYTES:
            raise LimitError(
                "line_too_long",
                N_("{file} has a line longer than the limit of {limit} MiB. Check that it is a table."),
                file=self.name,
                limit=MAX_LINE_BYTES // 2**20,
            )
        return _utf8(line)


def _utf8(text: str | bytes) -> bytes:
    return text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text


def not_a_table(name: str) -> DataError:
    return DataError(
        "unknown_format",
        N_("{file} is not in a format that can be read. Save the table as CSV, xlsx, ods or Parquet."),
        file=name,
    )
