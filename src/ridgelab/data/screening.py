"""Keep totals, and the rows that the user names, out of a table of any size or format.

A short table is examined before its first row is handed on. A long one is watched as it streams, and is
examined, in one more pass, before the first piece that looks suspect.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from ridgelab.data.aggregates import aggregates_among, candidates_in, distinct_texts
from ridgelab.data.cells import Cell
from ridgelab.data.convert import Cells, convert, taken
from ridgelab.data.examination import AreUsed, Held, Part, Ruling, held, labels_an_aggregate, naming, ruling
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import PieceSource, RawRows
from ridgelab.data.source import Wanted
from ridgelab.data.sums import Indices, Sums, adding_up
from ridgelab.findings import Finding
from ridgelab.numerics.dd import Array

SHORT_ROWS = 5_000
_WATCHED_COLUMNS, _SAMPLE = 4, 250
_LABELS = ""
"""Among the columns that have been watched, this stands for all those that name the rows."""
_SUSPECT_SHARE = 0.45
"""A total is about half of all that its column holds."""


def screened(source: PieceSource, settings: ReadSettings, at_once: bool) -> PieceSource:
    if source.columns and (settings.totals != "keep" or settings.leave_out):
        read = partial(held, source.columns, Part(source.lenient()), 1)
        at_once = at_once or any(map(labels_an_aggregate, source.columns))
        source.screen = Screen(read, settings.totals, settings.leave_out, lambda: at_once)
    return source


def _numbers_among(wanted: Wanted, source: PieceSource) -> list[str]:
    return [name for name, kind in wanted.items() if kind == "number" == source.styles[name].kind]


@dataclass
class Watch:
    """What one pass has seen of a table: its rows, each column's sum of sizes, and a sample of its texts."""

    partial: bool = False
    """Other parts of the table are watched elsewhere, so even a row that stands alone may be a total."""
    rows: int = 0
    sizes: dict[str, float] = field(default_factory=dict)
    texts: dict[str, set[Cell]] = field(default_factory=dict)

    def pieces(
        self, source: PieceSource, wanted: Wanted, *, with_labels: bool = True
    ) -> Iterator[tuple[RawRows, bool]]:
        """Each piece, and whether it may hold a total."""
        numbers = _numbers_among(wanted, source)
        numbers = numbers[:: len(numbers) // _WATCHED_COLUMNS + 1] + numbers[-1:]
        named = naming(source.columns) if with_labels else ()
        labels = {c.name: c.kind for c in named if c.kind == "text" or not source.typed}
        for piece in source.pieces({**labels, **wanted}):
            values = {
                name: convert(piece.cells[name], "number", source.styles[name]).values for name in numbers
            }
            labelled = any(self._has_label(name, piece.cells[name]) for name in labels)
            yield piece, labelled or (piece.size > 0 and self._has_large_row(values))

    def _has_label(self, name: str, cells: Cells) -> bool:
        texts = self.texts.setdefault(name, {None} if self.partial else set())
        if 0 < len(texts) < _SAMPLE and not isinstance(cells, Sequence | np.ndarray):
            cells = cells.unique()  # Few distinct texts are quicker to find than to match.
        sample = np.arange(0, len(cells) * (len(texts) < _SAMPLE), len(cells) // _SAMPLE + 1)
        new = distinct_texts(taken(cells, np.r_[candidates_in(cells), sample])) - texts
        texts |= new
        return bool(new and aggregates_among(texts))

    @np.errstate(all="ignore")
    def _has_large_row(self, columns: Mapping[str, Array]) -> bool:
        """Whether a row is about as large as those before it. In the first rows, smaller sums count too."""
        found, first = False, not self.sizes
        searched = first and all(len(values) < _SAMPLE for values in columns.values())
        if columns and first:
            sums = Sums.of(np.column_stack([values[:_SAMPLE] for values in columns.values()]))
            sections = np.zeros(len(sums.rows), np.intp)
            holds, _ = adding_up(sums, sections, labelled=np.zeros(len(sections), bool))
            found = any(holds)
        for name, values in columns.items():
            sizes, earlier = np.abs(values), self.sizes.get(name, 0)
            if not np.isfinite(total := sizes.sum()):
                total = np.nan_to_num(sizes, copy=False, posinf=0).sum()
            if sizes.max() > _SUSPECT_SHARE * earlier and (self.partial or not searched):
                so_far = np.maximum(earlier + sizes.cumsum(), sizes[:_SAMPLE].sum() * first)
                found |= bool((sizes > _SUSPECT_SHARE * so_far).any())
            self.sizes[name] = earlier + total
        return found


@dataclass
class Screen:
    read: Callable[[Sequence[str]], list[Held]]
    """Reads the table through, given `leave_out`."""
    totals: str | None
    leave_out: Sequence[str]
    at_once: Callable[[], bool]
    are_used: AreUsed | None = None
    _ruling: Ruling | None = field(default=None, init=False)
    _watched: set[tuple[int, str]] = field(default_factory=set, init=False)

    def changed(self, **changes: object) -> Self:
        return replace(self, **changes)  # type: ignore[arg-type]

    def ruling(self, given: int | None = None) -> Ruling:
        """`given` is how many rows had been handed on when a piece looked suspect."""
        if self._ruling is None and (
            self.leave_out or (self.totals != "keep" and (given is not None or self.totals or self.at_once()))
        ):
            self._ruling = ruling(
                self.read(self.leave_out), self.totals, self.leave_out, self.are_used, given or 0
            )
        return self._ruling or Ruling()

    @property
    def findings(self) -> Sequence[Finding]:
        return self.ruling().findings

    def pieces(self, source: PieceSource, wanted: Wanted, watch: Watch | None = None) -> Iterator[RawRows]:
        """The files of a folder share a `watch`.

        A doubt stops a lenient source only at its end, so that its first rows can be looked at.
        """
        found, seen = self.ruling(), watch or Watch()
        start = seen.rows
        columns = {(start, name) for name in (_LABELS, *_numbers_among(wanted, source))}
        if self._ruling or self.totals == "keep" or columns <= self._watched:
            pairs: Iterator[tuple[RawRows, bool]] = ((piece, False) for piece in source.pieces(wanted))
        else:
            pairs = seen.pieces(source, wanted, with_labels=(start, _LABELS) not in self._watched)
        for piece, suspect in pairs:
            found = self.ruling(seen.rows) if suspect else found
            if found.doubt and source.strict:
                break
            yield without(found.left_out - start, piece, seen.rows - start)
            seen.rows += piece.size
        if found.doubt:
            raise found.doubt
        self._watched |= columns


def without(left_out: Indices, piece: RawRows, done: int) -> RawRows:
    """A piece that follows `done` rows, less the rows at the positions `left_out`."""
    if not len(left_out):
        return piece
    kept = np.flatnonzero(~np.isin(np.arange(done, done + piece.size), left_out))
    lines = done + 1 + kept if piece.lines is None else np.take(piece.lines, kept)
    return RawRows(
        len(kept), {name: taken(cells, kept) for name, cells in piece.cells.items()}, lines.tolist()
    )
