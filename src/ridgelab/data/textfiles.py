"""CSV, TSV and blank-aligned text. A short file is held whole and a long one streams."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import DataError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.delimited import WIDE_GAP, find_separator, split_rows, take_declared_separator
from ridgelab.data.grid import GridSource
from ridgelab.data.limits import MAX_TURNED_BYTES
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import READING, RawRows
from ridgelab.data.rows import MAX_MARGIN_ROWS, Row, filled
from ridgelab.data.source import Origin, Stamp, Wanted
from ridgelab.data.text import Chunk, TextFile, eurostat_as_table
from ridgelab.data.turning import may_turn
from ridgelab.findings.files import EurostatLayout, NoteRows

if TYPE_CHECKING:
    from ridgelab.data.parsed import ParsedOnce

CHUNK_BYTES = 2**23
_CHUNK_BYTES_PER_COLUMN = 1500
"""Each column of a chunk has a fixed cost, so a very wide file needs longer chunks."""
_PARSING_THREADS = 2
_MARKUP = re.compile(r'\s*(<[?!]|<html|<table|%PDF|\{\s*"|\[\s*[{\[]|\{\\rtf)', re.IGNORECASE)
_CONTROL = re.compile(r'[\x01-\x08\x0e-\x1a]|\0(?![\0\s,;|"])')
"""A control character, but for the NULs that pad a cell."""
_PROBED_CHARACTERS = 4000
_MAX_CONTROLS = 10
"""In those characters. A few are slips in a cell, while compressed bytes have more than a hundred."""
_FORMATS = {"\t": "tsv", " ": "text", WIDE_GAP: "text"}


class TextSource(GridSource):
    """The first rows are held. If there are more, they are read again on each pass."""

    _kept: "ParsedOnce | None" = None

    def __init__(self, path: Path, origin: Origin, settings: ReadSettings) -> None:
        self._stamp = Stamp.of(path, origin.name)
        self._file = TextFile(path, origin.name, settings.encoding, settings.rewrite)
        with closing(self._file.chunks(CHUNK_BYTES // 32)) as chunks:
            parts = [chunk.data for chunk in islice(chunks, 3)]
            complete = len(parts) < 3
            head = b"".join(parts if complete else parts[:1])
            text = head.decode().removeprefix("\ufeff")
            if _MARKUP.match(text) or len(_CONTROL.findall(text, 0, _PROBED_CHARACTERS)) > _MAX_CONTROLS:
                template = N_(
                    "{file} is not in a format that can be read. Save the table as CSV, xlsx, ods or Parquet."
                )
                raise DataError("unknown_format", template, file=origin.name)
            declared, text = take_declared_separator(text)
            self._separator = separator = settings.separator or declared or find_separator(text)
            rows = split_rows(text, separator)
            self._skipped = head.count(b"\n")
            small = path.stat().st_size <= MAX_TURNED_BYTES
            if not complete and (small or settings.transpose) and may_turn(filled(rows), settings):
                rest = bytearray(b"".join(parts[1:]))
                for chunk in chunks:
                    rest += chunk.data
                    _check_turned(len(rest))
                rows, complete = rows + split_rows(rest.decode(), separator, self._skipped + 1), True
        super().__init__(
            rows, replace(origin, format=_FORMATS.get(separator, "csv")), settings, separator, complete
        )
        self.noticed += [EurostatLayout()] * (self._file.rewrite is eurostat_as_table)
        self._headings = head.split(b"\n", self.layout.start)[: max(self.layout.start - 1, 0)]
        self._state_encoding()

    def continued_in(self, path: Path) -> "TextSource | None":
        """Another file of a folder, read as this one is, if it starts with the same lines."""
        if not self._headings or self.turned or any(style.empty for style in self.styles.values()):
            return None
        stamp, start = Stamp.of(path, path.name), b"\n".join([*self._headings, b""])
        file = TextFile(path, path.name, self.settings.encoding if start.isascii() else self._file.encoding)
        with closing(file.chunks(1, len(self._headings))) as chunks:
            if not any(chunk.data.startswith(start) for chunk in islice(chunks, 1)):
                return None
        twin = copy.copy(self)
        twin._stamp, twin._file, twin._skipped, twin.complete = stamp, file, len(self._headings), False
        twin.rows, twin.repeats, twin._converted, twin._lines = [], {}, {}, {}
        twin.noticed = [found for found in self.noticed if not isinstance(found, NoteRows)]
        twin.origin = replace(self.origin, name=path.name, paths=(path,))
        return twin

    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        if self.rows:
            yield from super().pieces(wanted)
        if self.complete:
            return
        self._stamp.check()
        yield from self._kept.pieces(wanted, self._parse) if self._kept else self._parse(wanted)
        self._state_encoding()

    def expect_more_passes(self, later: Wanted | None = None) -> None:
        if not (self.complete or self._kept):
            from ridgelab.data.parsed import ParsedOnce

            self._kept = ParsedOnce(later or {})

    def _parse(self, wanted: Wanted) -> Iterator[RawRows]:
        last_rows: list[Row] = []
        yield from self._middle(wanted, last_rows)
        self._stamp.check()
        yield self.piece(self._table(last_rows, at_end=True), wanted)

    def _state_encoding(self) -> None:
        encoding = self._file.encoding or "utf-8"
        guessed = self.settings.encoding is None and not encoding.startswith("utf")
        self.origin = replace(self.origin, encoding=encoding, encoding_guessed=guessed)

    def _table(self, rows: Sequence[Row], at_end: bool) -> Sequence[Row]:
        return self.with_empty(self.table_in(filled(rows), at_end), rows, at_end)

    def _middle(self, wanted: Wanted, last_rows: list[Row]) -> Iterator[RawRows]:
        """Parse a few chunks ahead of the caller, and put the file's last rows in `last_rows`."""
        from concurrent.futures import ThreadPoolExecutor

        from ridgelab.data.regular import ChunkReader
        from ridgelab.numerics.threads import in_order

        def split(data: bytes, line: int) -> Sequence[Row]:
            return self._table(split_rows(data.decode(), self._separator, line), at_end=False)

        positions = {name: self.layout.positions[name] for name in wanted}
        numbers = {name for name in wanted if wanted[name] == "number" == self.styles[name].kind}
        plain = {name for name in numbers if self.styles[name].plain}
        reader = ChunkReader(self._separator, self.width, positions, plain, self._headings, split)
        with ThreadPoolExecutor(_PARSING_THREADS) as pool:
            yield from in_order(reader.read, self._middle_chunks(last_rows), pool, _PARSING_THREADS)
        progress.advance(READING, self._stamp.size, self._stamp.size)

    def _middle_chunks(self, last_rows: list[Row]) -> Iterator[Chunk]:
        filler = b" \t\r\n\x1a" + self._separator.encode()[:1]
        size = max(CHUNK_BYTES, _CHUNK_BYTES_PER_COLUMN * self.width)
        held = None
        with closing(self._file.chunks(size, self._skipped)) as chunks:
            next(chunks, None)
            for chunk in (chunk for chunk in chunks if chunk.data.lstrip(filler)):
                progress.advance(READING, min(chunk.position, self._stamp.size - 1), self._stamp.size)
                # The last rows may straddle two chunks, so one that may hold few joins the one before.
                few = len(chunk.data) < size or not chunk.data[-1000:].lstrip(filler)
                if held and few and held.line + len(held.ends) == chunk.line and len(held.data) < 2 * size:
                    ends = np.r_[held.ends, chunk.ends + len(held.data)]
                    chunk = Chunk(held.data + chunk.data, held.line, ends, chunk.position)
                elif held:
                    yield held
                held = chunk
        if held:
            cut = self._start_of_tail(held.data, filler)
            ends = held.ends[held.ends < cut]
            if cut:
                yield held._replace(data=held.data[:cut], ends=ends)
            last_rows += split_rows(held.data[cut:].decode(), self._separator, held.line + len(ends))

    def _start_of_tail(self, data: bytes, filler: bytes) -> int:
        """Where the last row of data starts, with any notes below it. No quoted cell is cut in two."""
        cut, quotes = len(data.rstrip(filler)), 0
        for lines in range(3 * MAX_MARGIN_ROWS):
            end, cut = cut, data.rfind(b"\n", 0, max(cut - 1, 0)) + 1
            quotes += data.count(b'"', cut, end)
            last = [] if quotes else filled(split_rows(data[cut:end].decode(), self._separator))
            past_notes = lines > MAX_MARGIN_ROWS and not quotes % 2
            if not cut or past_notes or (last and self.layout.form.has_data(last[0])):
                break
        return cut


def _check_turned(size: int) -> None:
    if size > MAX_TURNED_BYTES:
        template = N_("A text file can be transposed only up to the limit of {limit} MiB. Export fewer rows.")
        raise LimitError("too_large_to_turn", template, limit=MAX_TURNED_BYTES // 2**20)
