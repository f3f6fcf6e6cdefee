"""One pass over a table, which settles the rows that are left out and those that are in doubt."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypedDict

import numpy as np

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.aggregates import aggregates_among, candidates_in
from ridgelab.data.cells import excerpt, loose, spell
from ridgelab.data.convert import Cells, convert, taken
from ridgelab.data.kinds import Style
from ridgelab.data.pieces import PieceSource
from ridgelab.data.source import Column
from ridgelab.data.sums import CLEARLY_LARGER, Indices, Sums, Texts
from ridgelab.data.totals import signs_of
from ridgelab.findings import Finding
from ridgelab.findings.files import NamedRows, SubtotalRows, TotalExceeded, TotalsRow
from ridgelab.numerics.dd import Mask

MAX_HELD_CELLS = 3_000_000
"""Past this many numbers in a table, only its labelled and its largest rows are examined as totals."""
_NUMBER_COLUMNS, _NAME_COLUMNS = 24, 6
_LISTED_ROWS, _WORDED_ROWS = 1000, 8
_LINES = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")

AreUsed = Callable[[Indices], Mask]
"""Which of these rows, as numbered with none left out, meet the user's condition."""


class Place(TypedDict):
    line: int
    label: str
    file: str | None


class Part(NamedTuple):
    """A table, a folder's file with the cells that its path gives, or a partition after `start` rows."""

    source: PieceSource
    file: str | None = None
    keys: Mapping[str, str] = {}
    start: int = 0


class Held(NamedTuple):
    """What is kept of some rows. One of them may stand for a run of ordinary rows."""

    files: Texts
    lines: Indices
    named: Mask
    """For each row, which items of `leave_out` name it."""
    names: Texts
    """For each row, the cells that may name it."""
    sums: Sums

    def place(self, row: int, label: str = "") -> Place:
        """A name tells more than the code beside it."""
        texts = [text for text in self.names[row] if isinstance(text, str)]
        label = label or min(texts, key=lambda text: text[-1:].isdigit(), default="")
        return {"line": int(self.lines[row]), "label": excerpt(label), "file": self.files[row]}


class Ruling(NamedTuple):
    left_out: Indices = np.empty(0, np.intp)
    """Positions in the whole table, from 0."""
    findings: Sequence[Finding] = ()
    doubt: DataError | None = None


def naming(columns: Sequence[Column]) -> list[Column]:
    """The columns that may name a row. "Total" may also stand under the years."""
    worded = [each for each in columns[1:] if each.kind != "number" or labels_an_aggregate(each)]
    return [columns[0], *worded[:_NAME_COLUMNS]]


def labels_an_aggregate(column: Column) -> bool:
    """Whether one of its value labels names an aggregate."""
    return bool(column.value_labels and aggregates_among([label for _, label in column.value_labels]))


def held(columns: Sequence[Column], part: Part, share: float, leave_out: Sequence[str]) -> list[Held]:
    """Read a part, which may take this `share` of the room."""
    source, words = part.source, [each.name for each in naming(columns)]
    numbers = [each.name for each in columns if each.kind == "number"][:_NUMBER_COLUMNS]
    styles = {each.name: Style(each.kind) for each in columns} | source.styles
    labels = {each.name: dict(each.value_labels) for each in naming(columns) if labels_an_aggregate(each)}
    items, pieces, done = [item.removeprefix(f"{part.file}:") for item in leave_out], [], 0
    wanted = {name: styles[name].kind for name in (*words, *numbers) if name in source.styles}
    for piece in source.pieces(wanted):
        cells = {
            name: piece.cells.get(name, [part.keys.get(name)] * piece.size) for name in (*words, *numbers)
        }
        values = [convert(cells[name], "number", styles[name]).values for name in numbers]
        for name, by_code in labels.items():
            cells[name] = [
                by_code.get(code, code) for code in convert(cells[name], "text", styles[name]).values
            ]
        sums, rows = Sums.of(np.column_stack(values or [np.full(piece.size, np.nan)])), np.arange(piece.size)
        lines = np.array(piece.lines or part.start + done + 1 + rows, np.intp)
        named, done = _named(items, lines, [cells[name] for name in words]), done + piece.size
        if piece.size and done * max(len(numbers), len(words)) > share * MAX_HELD_CELLS:
            labelled = (at for name in words if len(at := candidates_in(cells[name])) < piece.size)
            alone = np.r_[*labelled, rows[named.any(axis=1)], sums.high.argmax(axis=0), rows[-10:]]
            rows = np.unique(np.r_[0, alone, alone + 1])[:-1]
            sums = sums.runs(rows, np.r_[rows[1:], piece.size])
        shown = styles | dict.fromkeys(labels, Style("text"))
        names = np.column_stack([_names(taken(cells[name], rows), shown[name]) for name in words])
        pieces.append(Held(np.full(len(rows), part.file, object), lines[rows], named[rows], names, sums))
    return pieces


def _names(cells: Cells, style: Style) -> Texts:
    if style.kind != "text" and not len((read := convert(cells, style.kind, style)).strays):
        return np.where(np.isnan(read.values), np.array(None), read.values)
    return convert(cells, "text", style).values


def _named(items: Sequence[str], lines: Indices, words: Sequence[Cells]) -> Mask:
    named, spans = np.zeros((len(lines), len(items)), bool), list(map(_LINES.fullmatch, items))
    labels = [] if all(spans) else [np.array([loose(spell(cell)) for cell in cells]) for cells in words]
    for index, (item, span) in enumerate(zip(items, spans, strict=True)):
        if span:
            named[:, index] = (lines >= int(span[1])) & (lines <= int(span[2] or span[1]))
        else:
            named[:, index] = np.any([column == loose(item) for column in labels], axis=0)
    return named


def ruling(
    pieces: Sequence[Held], totals: str | None, leave_out: Sequence[str], are_used: AreUsed | None, given: int
) -> Ruling:
    """A row goes where its label and its sums agree. The first `given` rows can no longer be taken back."""
    if not any(len(piece.lines) for piece in pieces):
        return Ruling()
    *fields, runs = zip(*pieces, strict=True)
    table = Held._make([*map(np.concatenate, fields), Sums(*map(np.vstack, zip(*runs, strict=True)))])
    if absent := [item for item, found in zip(leave_out, table.named.T, strict=True) if not found.any()]:
        template = N_("{option} names '{item}', but no row of data has that line number or that label.")
        raise OptionError("unknown_row", template, option=Option("leave_out"), item=absent[0])
    sizes, named = table.sums.rows[:, 0], table.named.sum(axis=1) > 0
    positions = sizes.cumsum() - sizes
    if totals == "keep":
        return Ruling(positions[named], _together(NamedRows, table, named))
    used = cache(lambda: ~named & (are_used(positions + 1) if are_used else True))
    labels, holds = signs_of(table.sums, table.names, table.files, used)
    agree, either = (labels != "") & (holds != ""), (labels != "") | (holds != "")
    out = (either if totals == "drop" else agree) & ~named & (positions >= given) & (sizes == 1)
    grouped = out & (agree & (holds == "subtotal") | (out.sum() > _WORDED_ROWS))
    findings = [*_together(NamedRows, table, named), *_together(SubtotalRows, table, grouped, labels)]
    for row in np.flatnonzero(out & ~grouped).tolist():
        place = table.place(row, labels[row])
        findings.append(TotalsRow(**place, statistic=holds[row] if agree[row] else "other"))
        by_label_alone = not holds[row] and (labels == labels[row]).sum() == 1
        if by_label_alone and _exceeded(table.sums, row, used() & ~out):
            findings.append(TotalExceeded(**place))
    doubt = None
    if totals != "certain" and either.any() and len(rows := np.flatnonzero(either & used() & ~out)):
        doubt = _in_doubt(table, rows, positions, labels, "certain" if (out & used()).any() else "keep")
    return Ruling(positions[out | named], findings, doubt)


def _exceeded(sums: Sums, total: int, rows: Mask) -> bool:
    """Whether `rows` add up to clearly more than the row `total`, in every additive column."""
    additive = sums.high[total] > sums.high[rows].max(axis=0, initial=0)
    larger = sums.total[rows].sum(axis=0) > CLEARLY_LARGER * sums.total[total]
    return bool(additive.any() and larger[additive].all())


def _together(
    kind: type[NamedRows | SubtotalRows], table: Held, rows: Mask, labels: Texts | None = None
) -> list[Finding]:
    """One finding for the `rows` of each file."""
    findings: list[Finding] = []
    for file in dict.fromkeys(table.files[rows]):
        some = np.flatnonzero(rows & (table.files == file))
        text = table.place(some[0], "" if labels is None else labels[some[0]])["label"]
        findings.append(kind(count=len(some), lines=table.lines[some[:10]].tolist(), text=text, file=file))
    return findings


def line_in(row: Mapping[str, object]) -> str:
    """A row in doubt as `leave_out` names it: 12, or in a folder part1.csv:12."""
    return ":".join(str(row[key]) for key in ("file", "line") if row.get(key))


def _in_doubt(table: Held, at: Indices, positions: Indices, labels: Texts, keeping: str) -> DataError:
    """Where each of the rows is incomplete, a model may have no use for them."""
    rows = [{"row": int(positions[row]) + 1, **table.place(row, labels[row])} for row in at[:_LISTED_ROWS]]
    complete = table.sums.known[at].all(axis=1) & (table.names[at] != np.array(None)).all(axis=1)
    return DataError(
        "doubtful_totals",
        N_(
            "These lines may hold totals or means of the other rows, and not observations: {lines}. Give "
            "{drop} to leave them out, or {keep} to read them as data. To leave out only some, name them "
            "with {some} and give {keep} too."
        ),
        lines=[f"{line_in(row)} ({row['label']})" if row["label"] else line_in(row) for row in rows],
        rows=[{key: value for key, value in row.items() if value is not None} for row in rows],
        count=len(at),
        incomplete=not complete.any(),
        line=rows[0]["line"],
        label=rows[0]["label"],
        drop=Option("totals", "drop"),
        keep=Option("totals", keeping),
        some=Option("leave_out"),
    )
