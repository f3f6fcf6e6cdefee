"""A text file as chunks of whole lines in UTF-8, whatever its encoding, line ends and compression."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_, current_language
from ridgelab.data.limits import FREE_GZIP_BYTES, MAX_GZIP_RATIO, MAX_LINE_BYTES, check_unpacked
from ridgelab.data.pieces import unreadable_file

HEAD_BYTES = 2**19
"""Of a long file, this much decides the layout and the kinds."""
HEAD_LINES = 30

_LINES_IN_A_CELL = 200
_PROBED_BYTES = 2**16
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = {
    "en": ("cp1252", "gb18030", "cp932", "big5"),
    "zh": ("gb18030", "cp932", "big5"),
    "ja": ("cp932", "gb18030"),
}
_WIDE = re.compile(rb"\A\xff\xfe|\A\xfe\xff|(?:[\t-~]\0){3}")
"""The signs of UTF-16. NULs alone are none, since they also pad cells."""
_NOT_ASCII = re.compile(rb"[A-Za-z]{0,7}(?:[\x80-\xff][0-9@-~]{0,7})+")
"""A word that is not plain ASCII. Only these tell one code page from another, and figures drown them."""
_GBK_SYMBOLS = re.compile(rb"(?:[\xa1-\xa9][\xa1-\xfe]|[ -~])*+")
"""Greek letters, units and wide digits. Alone they resemble no language, so no detector knows them."""

_EUROSTAT_HEADING = re.compile(rb"(?:\xef\xbb\xbf)?\w+(?:,\w+)*\\\w+ ?\t")
r"""As in unit,geo\TIME_PERIOD, which names the labels and then what the other columns stand for."""
_EUROSTAT_LABELS = re.compile(rb"^([^\t\n\\]*)(?:\\\w+)?", re.MULTILINE)
_EUROSTAT_FLAGS = re.compile(rb"(?<=[0-9:]) [A-Za-z@|]{1,6}(?=[\t\r\n])")


class Chunk(NamedTuple):
    data: bytes
    """Whole lines, each ending in a line feed."""
    line: int
    """The number of its first line."""
    ends: NDArray[np.intp]
    """Where its line feeds are."""
    position: int
    """How much of the file on disk has been read."""


def places(data: bytes, character: str) -> NDArray[np.intp]:
    """Where `character` stands in `data`."""
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character))


def guess_encoding(data: bytes) -> str:
    """The likeliest of Unicode and the code pages that a user of the current language meets.

    A table is mostly digits, among which chardet misses a few words. So it is shown only those words.
    """
    import chardet

    sample = data if 0 in data else b" ".join([*dict.fromkeys(_NOT_ASCII.findall(data)), b""])
    pages = ("gb18030",) if _GBK_SYMBOLS.fullmatch(sample) else _CODE_PAGES[current_language()]
    found = chardet.detect(
        sample, include_encodings=_UNICODE + pages, no_match_encoding=pages[0], compat_names=False
    )
    return codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")


@dataclass
class TextFile:
    path: Path
    name: str
    encoding: str | None
    """None until the first chunk that is not plain ASCII has shown it."""
    rewrite: Callable[[bytes], bytes] | None = None
    """Makes a plain table of lines that are written in a dialect."""

    def chunks(self, size: int, head_lines: int | None = None) -> Generator[Chunk, None, None]:
        """The head, and then the rest in chunks of `size` or just over."""
        try:
            with self.path.open("rb") as disk:
                stream: Any = gzip.GzipFile(fileobj=disk) if disk.peek(2)[:2] == b"\x1f\x8b" else disk
                start = stream.read(_PROBED_BYTES)
                stream.seek(0)
                if _WIDE.search(start):
                    self.encoding = self.encoding or guess_encoding(start)
                # Lines can be told apart in the bytes, but for UTF-16 and the line ends of an old Mac.
                wide = (self.encoding or "").startswith(("utf-16", "utf-32"))
                codec = self.encoding if wide else "latin-1" if re.search(rb"\r[^\n]", start) else None
                reader = io.TextIOWrapper(stream, codec, "backslashreplace") if codec else stream
                line, unpacked = 1, 0
                head = (HEAD_BYTES, HEAD_LINES) if head_lines is None else (0, head_lines)
                while data := self._read(reader, *(head if line == 1 else (size, 0)), reader is disk):
                    unpacked += len(data)
                    check_unpacked(unpacked, max(FREE_GZIP_BYTES, MAX_GZIP_RATIO * disk.tell()))
                    if not wide and (not data.isascii() or "2022" in (self.encoding or "")):
                        self.encoding = self.encoding or guess_encoding(data.replace(b"\0", b""))
                        # Escapes keep bytes that do not fit distinct, so that no two categories become one.
                        text = data.decode(self.encoding, "backslashreplace").removeprefix("\ufeff")
                        data = text.encode("utf-8", "backslashreplace")
                    if line == 1 and _EUROSTAT_HEADING.match(data):
                        self.rewrite = self.rewrite or eurostat_as_table
                    data = self.rewrite(data) if self.rewrite else data
                    ends = places(data, "\n")
                    yield Chunk(data, line, ends, disk.tell())
                    line += len(ends)
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            raise unreadable_file(self.name, error) from None

    def _read(self, reader: IO[Any], size: int, least_lines: int, on_disk: bool) -> bytes:
        if size and on_disk:  # Looking ahead for the end of the line is free, and saves a copy.
            start = reader.tell()
            reader.seek(start + size)
            size += len(self._line(reader))
            reader.seek(start)
            parts = [reader.read(size)]
        else:
            parts = [_bytes(reader, reader.read(size)), self._line(reader)] if size else []
        if least_lines:
            parts += [self._line(reader) for _ in range(least_lines - b"".join(parts).count(b"\n"))]
        quotes = sum(len(places(part, '"')) for part in parts if size and b'"' in part)
        for _ in range(_LINES_IN_A_CELL):  # Read on to the end of a quoted cell. A lone inch mark has none.
            if quotes % 2 == 0:
                break
            parts.append(self._line(reader))
            quotes += parts[-1].count(b'"')
        data = b"".join(filter(None, parts))
        return data if not data or data.endswith(b"\n") else data + b"\n"

    def _line(self, reader: IO[Any]) -> bytes:
        line = reader.readline(MAX_LINE_BYTES)
        if len(line) == MAX_LINE_BYTES:
            raise LimitError(
                "line_too_long",
                N_("{file} has a line longer than the limit of {limit} MiB. Check that it is a table."),
                file=self.name,
                limit=MAX_LINE_BYTES // 2**20,
            )
        return _bytes(reader, line)


def _bytes(reader: Any, text: str | bytes) -> bytes:
    """The file's own bytes, or UTF-8 where they had to be decoded to find the lines."""
    if isinstance(text, bytes):
        return text
    return text.encode("latin-1" if reader.encoding == "latin-1" else "utf-8", "backslashreplace")


def eurostat_as_table(lines: bytes) -> bytes:
    """Eurostat's TSV, with a cell for each label of a row, and without flags such as the p of "39.5 p"."""
    return _EUROSTAT_LABELS.sub(
        lambda labels: labels[1].replace(b",", b"\t"), _EUROSTAT_FLAGS.sub(b"", lines)
    )
