"""CSV, TSV and blank-aligned text. A short file is held whole and a long one streams."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ridgelab import progress
from ridgelab.data.delimited import WIDE_GAP, find_separator, split_rows, take_declared_separator
from ridgelab.data.grid import GridSource
from ridgelab.data.layout import MAX_MARGIN_ROWS, Row, filled
from ridgelab.data.options import Settings
from ridgelab.data.pieces import READING, Piece
from ridgelab.data.source import Origin, Wanted
from ridgelab.data.text import Chunk, TextFile, guess_encoding, not_a_table
from ridgelab.data.totals import MAX_SUMMARY_ROWS, Sums
from ridgelab.errors import DataError
from ridgelab.i18n import N_

CHUNK_BYTES = 2**23
_CHUNK_BYTES_PER_COLUMN = 1500
"""Each column of a chunk has a fixed cost, so a very wide file needs longer chunks."""
_PARSING_THREADS = 2
_NO_TABLE = re.compile(
    r'\s*(<[?!]|<html|<table|%PDF|\{\s*"|\[\s*[{\[]|\{\\rtf)|.{0,200}[\x00-\x08]', re.IGNORECASE | re.DOTALL
)
_FORMATS = {"\t": "tsv", " ": "text", WIDE_GAP: "text"}


def text_source(path: Path, origin: Origin, settings: Settings) -> GridSource:
    file = _text_file(TextFile(path, origin.name, origin.format == "gzip"), settings)
    with closing(file.chunks(CHUNK_BYTES)) as chunks:
        head, more = next(chunks, None), next(chunks, None)
        beyond = next(chunks, None) if more and len(more.data) < CHUNK_BYTES // 32 else more
    data = (head.data if head else b"") + (more.data if more and not beyond else b"")
    text = _decoded(data).removeprefix("\ufeff")
    if _NO_TABLE.match(text.replace("\0", "", 1)):  # One NUL is a slip in a cell; more are a binary file.
        raise not_a_table(origin.name)
    declared, text = take_declared_separator(text)
    separator = settings.separator or declared or find_separator(text)
    origin = _encoded(replace(origin, format=_FORMATS.get(separator, "csv")), file.encoding, settings)
    rows = split_rows(text, separator)
    if beyond:
        undecided = data.isascii() and not file.recoded and settings.encoding is None
        return StreamedSource(file, rows, origin, settings, separator, undecided)
    return GridSource(rows, origin, settings, separator)


def _text_file(file: TextFile, settings: Settings) -> TextFile:
    head = file.head()
    encoding = settings.encoding or guess_encoding(head)
    recoded = encoding != "utf-8" or re.search(rb"\r[^\n]", head) is not None
    return replace(file, encoding=encoding, recoded=recoded)


def _encoded(origin: Origin, encoding: str, settings: Settings) -> Origin:
    guessed = settings.encoding is None and not encoding.startswith("utf")
    return replace(origin, encoding=encoding.replace("cp950", "big5"), encoding_guessed=guessed)


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "backslashreplace")


class StreamedSource(GridSource):
    """A long file: its first and last rows are held, and the chunks between them are read on each pass."""

    def __init__(
        self,
        file: TextFile,
        rows: Sequence[Row],
        origin: Origin,
        settings: Settings,
        separator: str,
        undecided: bool,
    ) -> None:
        """`undecided` says that the first rows are ASCII, so that a later chunk must show the encoding."""
        super().__init__(rows, origin, settings, separator, complete=False)
        self._file, self._separator = file, separator
        self._late_encoding = None if undecided else "utf-8"
        self._stamp = self._current_stamp()
        self._tail: list[Sequence[Row]] = []  # In a list, so that a `lenient` copy shares it.
        if self.settings.totals != "keep" and self.margins(self.rows[:1000]).is_suspect(0):
            between, rows = self._add_up()
            tail = self._checked_tail(rows)
            lines = self.totals([*self.rows, *tail], True, between)
            self.rows = self.without(lines, self.rows)
            self._tail.append(self.with_empty(self.without(lines, tail), rows, at_end=True))

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        if self._current_stamp() != self._stamp:
            raise DataError(
                "file_changed",
                N_("{file} has changed since it was opened. Open it again."),
                file=self.origin.name,
            )
        yield from super().pieces(wanted)
        last_rows: list[Row] = []
        yield from self._middle(wanted, last_rows)
        if not self._tail:
            tail = self._without_totals(self._checked_tail(last_rows))
            self._tail.append(self.with_empty(tail, last_rows, at_end=True))
        yield self.piece(self._tail[0], wanted)

    def _current_stamp(self) -> tuple[int, int]:
        try:
            status = self._file.path.stat()
        except OSError:
            return 0, 0
        return status.st_size, status.st_mtime_ns

    def _checked_tail(self, rows: Sequence[Row]) -> Sequence[Row]:
        rows = self.without_notes(filled(rows))
        self.layout.check(rows)
        return rows

    def _without_totals(self, tail: Sequence[Row]) -> Sequence[Row]:
        """Adding up every column takes a pass of its own, so a clean file must not come to it."""
        margins = self.margins(tail)
        last = range(max(len(tail) - MAX_SUMMARY_ROWS, 1), len(tail))
        if self.settings.totals == "keep" or not any(map(margins.is_suspect, last)):
            return tail
        return self.without(self.totals([*self.rows, *tail], False, self._add_up()[0]), tail)

    def _add_up(self) -> tuple[Sums, list[Row]]:
        """The sums of the chunks between the first rows and the last, and those last rows."""
        last_rows: list[Row] = []
        sums = Sums.of(self.numbers(self.piece([], self.numeric)))
        for piece in self._middle(self.numeric, last_rows):
            sums += Sums.of(self.numbers(piece))
        return sums, last_rows

    def _middle(self, wanted: Wanted, last_rows: list[Row]) -> Iterator[Piece]:
        """Parse a few chunks ahead of the caller, and put the file's last rows in `last_rows`."""
        from concurrent.futures import ThreadPoolExecutor

        from ridgelab.data.regular import RegularReader
        from ridgelab.numerics.threads import in_order

        positions = {name: self.layout.positions[name] for name in wanted}
        plain = {
            name
            for name, kind in wanted.items()
            if kind == "number" == self.styles[name].kind and self.styles[name].plain
        }
        reader = RegularReader(self._separator, self._width, positions, plain)

        def parse(chunk: Chunk) -> Piece:
            if piece := reader.read(chunk, skip_empty=self.settings.empty_rows != "keep"):
                return piece
            rows = self._split(chunk)
            self.layout.check(table := filled(rows))
            return self.piece(self.with_empty(table, rows, at_end=False), wanted)

        size = self._stamp[0]

        def chunks() -> Iterator[Chunk]:
            for chunk in self._middle_chunks(last_rows):
                progress.advance(READING, min(chunk.position, size - 1), size)
                yield chunk

        with ThreadPoolExecutor(_PARSING_THREADS) as pool:
            yield from in_order(parse, chunks(), pool, _PARSING_THREADS)
        progress.advance(READING, size, size)

    def _middle_chunks(self, last_rows: list[Row]) -> Iterator[Chunk]:
        filler = b" \t\r\n\x1a" + self._separator.encode()[:1]
        size = max(CHUNK_BYTES, _CHUNK_BYTES_PER_COLUMN * self._width)
        held = None
        with closing(self._file.chunks(size)) as chunks:
            next(chunks, None)
            for chunk in map(self._in_utf8, chunks):
                if not chunk.data.lstrip(filler):
                    continue
                # The last rows may straddle two chunks, so one that may hold few joins the one before.
                few = len(chunk.data) < size or not chunk.data[-1000:].lstrip(filler)
                if held and few and held.line + held.lines == chunk.line and len(held.data) < 2 * size:
                    chunk = Chunk(held.data + chunk.data, held.line, held.lines + chunk.lines, chunk.position)
                elif held:
                    yield held
                held = chunk
        if held:
            body, tail = _cut_tail(held, filler)
            if body.lines:
                yield body
            last_rows += self._split(tail)

    def _in_utf8(self, chunk: Chunk) -> Chunk:
        if self._late_encoding is None and np.frombuffer(chunk.data, np.uint8).max() > 127:
            self._late_encoding = codecs.lookup(guess_encoding(chunk.data) or "utf-8").name
            self.origin = _encoded(self.origin, self._late_encoding, self.settings)
        if self._late_encoding is None or self._late_encoding == "utf-8":
            return chunk
        return chunk._replace(data=chunk.data.decode(self._late_encoding, "backslashreplace").encode())

    def _split(self, chunk: Chunk) -> list[Row]:
        return split_rows(_decoded(chunk.data), self._separator, chunk.line)


def _cut_tail(chunk: Chunk, filler: bytes) -> tuple[Chunk, Chunk]:
    """`chunk` without its last filled lines, and those lines. No quoted cell is cut in two."""
    data = chunk.data
    cut = len(data.rstrip(filler))
    lines = quotes = 0
    while cut > 0 and (lines < MAX_MARGIN_ROWS or quotes % 2):
        end, cut = cut, data.rfind(b"\n", 0, cut - 1) + 1
        quotes += data.count(b'"', cut, end)
        lines += 1
    lines = data.count(b"\n", cut)
    body = chunk._replace(data=data[:cut], lines=chunk.lines - lines)
    return body, chunk._replace(data=data[cut:], line=chunk.line + body.lines, lines=lines)
