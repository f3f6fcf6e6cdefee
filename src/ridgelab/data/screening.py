"""Keep totals, and the rows that the user names, out of a table of any size or format.

A short table is examined when it is opened. A long one is watched as it streams, and is examined, in one more
pass, before the first piece that looks suspect is handed on.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.aggregates import LABEL, Verdict, judge, labels_among
from ridgelab.data.cells import excerpt, loose, spell
from ridgelab.data.convert import Cells, convert, taken
from ridgelab.data.kinds import sort_of
from ridgelab.data.options import Settings
from ridgelab.data.pieces import Piece, PieceSource
from ridgelab.data.rows import Row, rows_finding
from ridgelab.data.source import Wanted
from ridgelab.data.sums import Sums
from ridgelab.errors import DataError, Option, OptionError
from ridgelab.findings import Finding
from ridgelab.findings.files import (
    DominantRow,
    NamedRows,
    SubtotalRows,
    SumsKept,
    TotalExceeded,
    TotalsLabelKept,
    TotalsRow,
)
from ridgelab.i18n import N_

SHORT_ROWS = 5_000
MAX_HELD_CELLS = 3_000_000
"""Past this many numbers, an examination holds only the labelled and the largest rows, and sums the rest."""
_EXAMINED_COLUMNS, _WATCHED_COLUMNS, _LABEL_COLUMNS = 24, 4, 6
_FIRST_ROWS, _LISTED_ROWS = 250, 1000
_LINES = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")


class _Held(NamedTuple):
    row: int
    line: int
    label: str


def screened(source: PieceSource, settings: Settings, at_once: bool) -> PieceSource:
    if source.columns and (settings.totals != "keep" or settings.leave_out):
        source.screen = screen = Screen(source, settings)
        if at_once or settings.leave_out or settings.totals == "drop":
            screen.examine(source)
    return source


class Screen:
    def __init__(self, source: PieceSource, settings: Settings) -> None:
        self.settings = settings
        self.findings: list[Finding] = []
        self._numeric = [column.name for column in source.columns if column.kind == "number"]
        self._texts = texts = [column.name for column in source.columns if column.kind == "text"][
            :_LABEL_COLUMNS
        ]
        # "Total" may also stand under the years.
        self._labels = texts if source.typed else list(dict.fromkeys([*texts, source.columns[0].name]))
        self._named_in = self._labels
        self._left_out: NDArray | None = None
        self._watched: set[str] = set()
        self._given = 0
        self._unlabelled_stay = source.origin.format == "frame" and not source.indexed_by_name
        """A program's frame may be one of thousands that it simulates, so chance must never stop it."""

    def pieces(self, source: PieceSource, wanted: Wanted) -> Iterator[Piece]:
        numbers = [name for name in self._numeric if wanted.get(name) == "number"]
        numbers = numbers[:: len(numbers) // _WATCHED_COLUMNS + 1] + numbers[-1:][: len(numbers) > 3]
        watching = self._left_out is None and not {*numbers, *self._labels} <= self._watched
        labels = {name: source.styles[name].kind for name in self._labels if watching}
        done, before = 0, np.zeros(len(numbers))
        for piece in source.pieces({**labels, **wanted}):
            if watching and self._left_out is None and self._is_suspect(source, piece, numbers, done, before):
                self.examine(source)
            start, done = done, done + piece.size
            self._given = max(self._given, done)
            if self._left_out is not None and len(self._left_out):
                kept = np.flatnonzero(~np.isin(np.arange(start, done), self._left_out))
                cells = {name: taken(piece.cells[name], kept) for name in wanted}
                piece = Piece(len(kept), cells, np.take(_lines(piece, start), kept).tolist())
            yield piece
        self._watched |= {*numbers, *self._labels}

    @np.errstate(all="ignore")
    def _is_suspect(
        self, source: PieceSource, piece: Piece, numbers: list[str], done: int, before: NDArray
    ) -> bool:
        """`before` has the sums of the sizes so far, and is brought up to date."""
        if not done:
            self._drop_constant_labels(piece)
        if any(len(_labelled(piece.cells[name])) for name in self._labels):
            return True
        columns = [convert(piece.cells[name], "number", source.styles[name]).values for name in numbers]
        if columns and not done and piece.size:
            first = np.column_stack([column[:_FIRST_ROWS] for column in columns])
            if judge(Sums.of(first, np.arange(len(first))), [""] * len(first)):
                return True
        for index, sizes in enumerate(map(np.abs, columns)):
            if not np.isfinite(total := sizes.sum()):
                total = np.nan_to_num(sizes, copy=False, posinf=0).sum()
            if sizes.max(initial=0) > 0.3 * before[index]:
                dwarfs = (sizes > 0.25 * (before[index] + sizes.cumsum())) & (sizes > 0)
                if dwarfs[max(_FIRST_ROWS - done, 0) :].any():
                    return True
            before[index] += total
        return False

    def _drop_constant_labels(self, piece: Piece) -> None:
        """A column that says "Total" in most rows tells which figures these are, and marks no row."""
        most = max(0.6 * piece.size, 2)
        self._labels = [name for name in self._labels if len(_labelled(piece.cells[name])) <= most]

    def examine(self, source: PieceSource) -> None:
        """Read the table through, and settle which rows are left out."""
        held, table, named = self._gather(source.lenient())
        totals = self.settings.totals
        verdicts = judge(table, [row.label for row in held]) if table and totals != "keep" else {}
        self._settle({held[index]: verdict for index, verdict in verdicts.items()}, named)

    @np.errstate(all="ignore")
    def _gather(self, source: PieceSource) -> tuple[list[_Held], Sums | None, list[_Held]]:
        """The rows that stand for runs, the numbers of those runs, and the rows that the user names."""
        numeric = self._numeric[:_EXAMINED_COLUMNS]
        items = dict.fromkeys(self.settings.leave_out, False)
        held: list[_Held] = []
        named: list[_Held] = []
        parts, done = [], 0
        for piece in source.pieces({name: source.styles[name].kind for name in [*self._named_in, *numeric]}):
            marked = self._named(piece, _lines(piece, done), items)
            named += self._held(piece, done, np.flatnonzero(marked))
            if not done:
                self._drop_constant_labels(piece)
            if numeric and len(rows := np.flatnonzero(~marked)):
                values = np.column_stack(
                    [convert(piece.cells[name], "number", source.styles[name]).values for name in numeric]
                )
                alone = np.arange(done, done + piece.size) * len(numeric) < MAX_HELD_CELLS
                for some in np.fmax(np.abs(values), 0).argmax(axis=0), slice(-10, None):
                    alone[some] = True
                for name in self._labels:
                    alone[_labelled(piece.cells[name])] = True
                starts = np.flatnonzero(alone[rows] | np.r_[True, alone[rows[:-1]]])
                parts.append(Sums.of(values[rows], starts))
                held += self._held(piece, done, rows[starts])
            done += piece.size
        if absent := [item for item, found in items.items() if not found and not self.settings.in_folder]:
            template = N_("{option} names '{item}', but no row of data has that line number or that label.")
            raise OptionError("unknown_row", template, option=Option("leave_out"), item=absent[0])
        return held, Sums.joined(parts) if parts else None, named

    def _named(self, piece: Piece, lines: Sequence[int], items: dict[str, bool]) -> NDArray:
        marked = np.zeros(piece.size, bool)
        by_label = self._named_in if not all(map(_LINES.fullmatch, items)) else []
        labels = [np.array([loose(spell(cell)) for cell in piece.cells[name]]) for name in by_label]
        for item in items:
            if span := _LINES.fullmatch(item):
                found = (np.array(lines) >= int(span[1])) & (np.array(lines) <= int(span[2] or span[1]))
            else:
                found = np.any([column == loose(item) for column in labels], axis=0)
            marked |= found
            items[item] |= bool(found.any())
        return marked

    def _held(self, piece: Piece, done: int, rows: NDArray) -> list[_Held]:
        labels = np.full(piece.size, "", object)
        columns = {
            name: cells for name in self._labels if not isinstance(cells := piece.cells[name], np.ndarray)
        }
        words = [_words(taken(cells, rows), name in self._texts) for name, cells in columns.items()]
        # A name tells more than the code beside it.
        for column in sorted(words, key=lambda texts: bool(re.search("[0-9]", "".join(texts[:9])))):
            labels[rows] = np.where(labels[rows] == "", np.array(column, object), labels[rows])
        for cells in columns.values():
            at = _labelled(cells)
            labels[at] = [excerpt(cell) for cell in taken(cells, at)]
        lines = _lines(piece, done)
        return [_Held(done + row + 1, lines[row], labels[row]) for row in rows.tolist()]

    def _settle(self, verdicts: dict[_Held, Verdict], named: list[_Held]) -> None:
        mentions = {"dominant": DominantRow, "label kept": TotalsLabelKept}
        exceeded = [row for row, verdict in verdicts.items() if verdict == "exceeded"]
        verdicts |= dict.fromkeys(exceeded, "doubt")
        if self.settings.totals == "drop":
            self.findings += [TotalExceeded(line=row.line, label=row.label) for row in exceeded]
            verdicts |= {row: "other" for row, was in verdicts.items() if was in ("doubt", "label kept")}
        elif self._unlabelled_stay:
            kept = [row for row, verdict in verdicts.items() if verdict == "doubt" and not row.label]
            self.findings += rows_finding(SumsKept, [Row(row.line, ()) for row in kept])
            verdicts = {row: was for row, was in verdicts.items() if was != "doubt" or row.label}
        out = {row: verdict for row, verdict in verdicts.items() if verdict not in ("doubt", *mentions)}
        # A row that has been handed on already cannot be taken back.
        doubtful = [
            row for row in verdicts if verdicts[row] == "doubt" or (row in out and row.row <= self._given)
        ]
        if doubtful and self.settings.totals != "certain":
            raise _in_doubt(doubtful, "certain" if out else "keep")
        out = {row: verdict for row, verdict in out.items() if row.row > self._given}
        together = [row for row in out if out[row] == "subtotal" or (out[row] == "other" and len(out) > 8)]
        self.findings += rows_finding(NamedRows, [Row(row.line, [row.label]) for row in named])
        self.findings += rows_finding(SubtotalRows, [Row(row.line, [row.label]) for row in together])
        for row, verdict in verdicts.items():
            if verdict in mentions:
                self.findings.append(mentions[verdict](line=row.line, label=row.label))
            elif row in out and (
                verdict == "sum" or verdict == "mean" or (verdict == "other" and len(out) <= 8)
            ):
                self.findings.append(TotalsRow(line=row.line, label=row.label, statistic=verdict))
        self._left_out = np.array([row.row - 1 for row in [*out, *named]])


def _lines(piece: Piece, done: int) -> Sequence[int]:
    return range(done + 1, done + piece.size + 1) if piece.lines is None else piece.lines


def _labelled(cells: Cells) -> NDArray:
    """Where the cells are that may label a total."""
    if isinstance(cells, np.ndarray):
        return np.empty(0, np.intp)
    if not isinstance(cells, Sequence):
        return cells.str.contains(LABEL).arg_true().to_numpy().astype(np.intp)
    found = labels_among({cell for cell in cells if isinstance(cell, str)})
    return np.flatnonzero([isinstance(cell, str) and cell in found for cell in cells] if found else [])


def _words(cells: Cells, is_text: bool) -> list[str]:
    return [c.strip()[:80] if isinstance(c, str) and (is_text or sort_of(c) == "word") else "" for c in cells]


def _in_doubt(rows: Sequence[_Held], keeping: str) -> DataError:
    return DataError(
        "doubtful_totals",
        N_(
            "These lines may hold totals or means of the other rows, and not observations: {lines}. Give "
            "{drop} to leave them out, or {keep} to read them as data. To leave out only some, name them "
            "with {some} and give {keep} too."
        ),
        lines=[f"{row.line} ({row.label})" if row.label else str(row.line) for row in rows[:_LISTED_ROWS]],
        rows=[row._asdict() for row in rows[:_LISTED_ROWS]],
        count=len(rows),
        line=rows[0].line,
        label=rows[0].label,
        drop=Option("totals", "drop"),
        keep=Option("totals", keeping),
        some=Option("leave_out"),
    )
