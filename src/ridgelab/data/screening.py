"""Keep totals, and the rows that the user names, out of a table of any size or format.

A short table is examined before its first row is handed on. A long one is watched as it streams, and is
examined, in one more pass, before the first piece that looks suspect.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from ridgelab.data.aggregates import aggregates_among, candidates_in
from ridgelab.data.convert import convert, taken
from ridgelab.data.examination import AreUsed, Held, Part, Ruling, held, naming, ruling
from ridgelab.data.options import Settings
from ridgelab.data.pieces import Piece, PieceSource
from ridgelab.data.source import Wanted
from ridgelab.data.sums import Indices, Sums, adding_up
from ridgelab.findings import Finding

SHORT_ROWS = 5_000
_WATCHED_COLUMNS, _FIRST_ROWS = 4, 250
_SUSPECT_SHARE = 0.45
"""A total is about half of all that its column holds."""


def screened(source: PieceSource, settings: Settings, at_once: bool) -> PieceSource:
    if source.columns and (settings.totals != "keep" or settings.leave_out):
        read = partial(held, source.columns, Part(source.lenient()), 1)
        source.screen = Screen(read, settings.totals, settings.leave_out, lambda: at_once)
    return source


@dataclass
class Passed:
    """What one pass has seen of a table in parts: how many rows, and each watched column's sum of sizes."""

    rows: int = 0
    sizes: dict[str, float] = field(default_factory=dict)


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

    def pieces(self, source: PieceSource, wanted: Wanted, passed: Passed | None = None) -> Iterator[Piece]:
        """A doubt stops a lenient source only at its end, so that its first rows can be looked at."""
        found, seen = self.ruling(), passed or Passed()
        start, columns = seen.rows, {(seen.rows, name) for name in ("", *wanted)}
        settled = self._ruling or self.totals == "keep" or columns <= self._watched
        pairs = ((p, False) for p in source.pieces(wanted)) if settled else watched(source, wanted, passed)
        for piece, suspect in pairs:
            found = self.ruling(seen.rows) if suspect else found
            if found.doubt and source.strict:
                break
            yield without(found.left_out - start, piece, seen.rows - start)
            seen.rows += piece.size
        if found.doubt:
            raise found.doubt
        self._watched |= columns


def without(left_out: Indices, piece: Piece, done: int) -> Piece:
    """A piece that follows `done` rows, less the rows at the positions `left_out`."""
    if not len(left_out):
        return piece
    kept = np.flatnonzero(~np.isin(np.arange(done, done + piece.size), left_out))
    lines = done + 1 + kept if piece.lines is None else np.take(piece.lines, kept)
    return Piece(len(kept), {name: taken(cells, kept) for name, cells in piece.cells.items()}, lines.tolist())


def watched(source: PieceSource, wanted: Wanted, passed: Passed | None) -> Iterator[tuple[Piece, bool]]:
    """Each piece, and whether it may hold a total. `passed` is given for a part of a table."""
    numbers = [name for name, kind in wanted.items() if kind == "number" == source.styles[name].kind]
    numbers = list(dict.fromkeys(numbers[:: len(numbers) // _WATCHED_COLUMNS + 1] + numbers[-1:]))
    labels = {c.name: c.kind for c in naming(source.columns) if c.kind == "text" or not source.typed}
    before = passed.sizes if passed else {}
    for piece in source.pieces({**labels, **wanted}):
        columns = {name: convert(piece.cells[name], "number", source.styles[name]).values for name in numbers}
        suspect = bool(piece.size) and _has_large_row(columns, before, alone=passed is None)
        for cells in (piece.cells[name] for name in labels):
            if len(at := candidates_in(cells)) == piece.size > 0:  # Such a column may say "Total" throughout.
                suspect |= piece.size < _FIRST_ROWS or passed is not None
            elif len(at):
                suspect |= bool(aggregates_among({cell for cell in cells if isinstance(cell, str)} | {None}))
        yield piece, suspect


@np.errstate(all="ignore")
def _has_large_row(columns: dict[str, np.ndarray], before: dict[str, float], alone: bool) -> bool:
    """Whether a row is about as large as those before it. Among the first rows, smaller sums count too."""
    found, first = False, not before
    if columns and first:
        sums = Sums.of(np.column_stack([values[:_FIRST_ROWS] for values in columns.values()]))
        nothing = np.zeros(len(sums.rows), np.intp)
        found = bool((adding_up(sums, nothing, nothing > 0) != "").any())
        if alone and len(sums.rows) < _FIRST_ROWS:  # One of a few rows is often large.
            return found
    for name, values in columns.items():
        sizes, earlier = np.abs(values), before.get(name, 0)
        if not np.isfinite(total := sizes.sum()):
            total = np.nan_to_num(sizes, copy=False, posinf=0).sum()
        if sizes.max() > _SUSPECT_SHARE * earlier:
            so_far = np.maximum(earlier + sizes.cumsum(), sizes[:_FIRST_ROWS].sum() * first)
            found |= bool((sizes > _SUSPECT_SHARE * so_far).any())
        before[name] = earlier + total
    return found
