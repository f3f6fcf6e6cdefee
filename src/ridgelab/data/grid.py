"""A table as people lay it out in a sheet or text file, with titles above it and notes below."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import excerpt, first_reading, is_blank, is_period, loose, spell
from ridgelab.data.convert import Cells, convert
from ridgelab.data.header import find_header
from ridgelab.data.kinds import sort_of, styles_of, tally
from ridgelab.data.limits import check_columns
from ridgelab.data.names import INDEX_NAME, distinct, joined, name_in
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import PieceSource, RawRows
from ridgelab.data.rows import (
    MAX_MARGIN_ROWS,
    Form,
    Row,
    filled,
    no_rows,
    ragged_row,
    rows_finding,
    split_notes,
)
from ridgelab.data.source import Column, ColumnValues, Origin, Wanted
from ridgelab.data.turning import may_turn, turned
from ridgelab.findings import Finding
from ridgelab.findings.files import NoteRows, RepeatedHeader, RepeatedNames, TitleRows


@dataclass(frozen=True)
class Layout:
    titles: Sequence[Row]
    """The rows above the data, but for the header."""
    first: int
    """The index of the first row of data."""
    start: int
    """The first line that may hold data."""
    positions: dict[str, int]
    """Where each column is in a row."""
    unnamed: frozenset[str]
    numbered: list[str]
    """The columns that shared a name."""
    form: Form
    headings: Sequence[Row]
    """The rows above the data, with the header."""

    def check(self, rows: Sequence[Row]) -> None:
        """Refuse a row with too many cells or too few, since any of its values may have shifted."""
        for row in rows:
            if self.form.is_ragged(row):
                raise ragged_row(row, self.form.most)

    def without_repeats(self, rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
        """The rows of data, and those that head the table again where it is continued."""
        headings = {key for key in (row.key for row in self.headings) if "word" in map(sort_of, key)}
        starts = {loose(spell(row.cells[0])) for row in self.headings}
        corner, place = next(iter(self.positions.items()))
        table: list[Row] = []
        repeats: list[Row] = []
        for row in rows:
            if self.form.most == 1 or loose(spell(row.cells[0])) not in starts:
                table.append(row)
            elif row.key in headings:
                while table and self._is_title(table[-1], above=row):
                    repeats.append(table.pop())
                repeats.append(row)
            elif (
                row.cells[place : place + 1] == [corner]
                and len(row.filled) > 1
                and all(map(_is_name, row.key))
            ):
                template = N_(
                    "Line {line} starts another table, with other names: '{text}'. Put the two side by side, "
                    "or keep only one in the file."
                )
                raise DataError("second_table", template, line=row.line, text=excerpt(*row.cells))
            else:
                table.append(row)
        return table, repeats

    def _is_title(self, row: Row, above: Row) -> bool:
        return len(row.filled) < min(3, len(above.filled)) and not self.form.has_data(row)


def lay_out(rows: Sequence[Row], settings: ReadSettings, separator: str | None) -> Layout:
    """Find the header and name the columns. `separator` is None for a workbook."""
    check_columns(max(len(row.cells) for row in rows))
    top, at, first, width, numeric = find_header(rows, settings)
    header, names = None, [""] * width
    if at < 0 and not settings.data_row:
        preamble = takewhile(partial(Form(width, width, numeric).is_remark, apart=False), rows[:-1])
        first = len(list(islice(preamble, MAX_MARGIN_ROWS)))
    elif at >= 0:
        header, names = rows[at], _names(rows[at], rows[first:], width, separator)
        top -= top > 0 and len(rows[top - 1].filled) > 1 and len(set(header.key)) < len(header.filled)
        above, below = rows[top:at], rows[at + 1 : first]
        names = joined(names, [row.cells for row in above], [row.cells for row in below])
    positions, unnamed, numbered = _positions(names, rows[first:], header, settings)
    start = max(settings.data_row or 0, rows[first - 1].line + 1 if first else 0)
    titles = [row for row in rows[:first] if row is not header]
    form = Form(max(positions.values()) + 1, len(names), numeric)
    return Layout(titles, first, start, positions, unnamed, numbered, form, rows[:first])


def _is_name(text: str) -> bool:
    return sort_of(text) == "word" or is_period(first_reading(text) or 0)


def _names(header: Row, data: Sequence[Row], width: int, separator: str | None) -> list[str]:
    """The name above each cell of a row, empty where there is none."""
    names = list(map(name_in, header.cells))
    if names[0] == "#" and len(names) == width + 1:  # numpy.savetxt makes its header a comment.
        return names[1:]
    if len(names) == width - 1 and separator != ",":
        # R's write.table names no column of row labels. Among commas, the cause may be a decimal comma.
        whole = [row.cells for row in data if len(row.cells) == width]
        labelled = len({cells[0] for cells in whole}) == len(whole)
        if labelled and not all(is_blank(cells[-1]) for cells in whole):
            return ["", *names]
    return names


def _positions(
    names: list[str], data: Sequence[Row], header: Row | None, settings: ReadSettings
) -> tuple[dict[str, int], frozenset[str], list[str]]:
    """Where each column is, which had no name, and which shared one. A wholly blank column is none."""
    places = [
        index
        for index, name in enumerate(names)
        if name or any(index < len(row.cells) and not is_blank(row.cells[index]) for row in data)
    ]
    if not places:
        raise no_rows()
    if settings.names is not None and (len(settings.names) != len(places) or not all(settings.names)):
        raise OptionError(
            "wrong_name_count",
            N_("{option} gives {found} names, but the table has {needed} columns."),
            option=Option("names"),
            found=sum(map(bool, settings.names)),
            needed=len(places),
        )
    given = list(settings.names or (names[index] for index in places))
    final = distinct(given, settings.formula)
    pairs = list(zip(given, final, strict=True))
    unnamed = frozenset(name for own, name in pairs if header and (not own or INDEX_NAME.fullmatch(own)))
    numbered = [name for own, name in pairs if own and own != name]
    return dict(zip(final, places, strict=True)), unnamed, numbered


class GridSource(PieceSource):
    """Rows held in memory: all of a small table, or with `complete` false the start of a long one."""

    def __init__(
        self,
        rows: Sequence[Row],
        origin: Origin,
        settings: ReadSettings,
        separator: str | None,
        complete: bool = True,
    ) -> None:
        everything, rows = rows, filled(rows)
        if not rows:
            raise no_rows()
        self.settings, self.complete = settings, complete
        self.noticed: list[Finding] = []
        self.repeats: dict[int, Row] = {}
        self.turned = turned(rows, settings) if complete and may_turn(rows, settings) else None
        if self.turned:
            everything = rows = self.turned.rows
            settings, self.time = replace(settings, header_row=1, data_row=2), self.turned.time
            self.noticed += self.turned.findings
        self.layout = layout = lay_out(rows, settings, separator)
        self.noticed += rows_finding(TitleRows, layout.titles)
        self.noticed += [RepeatedNames(columns=layout.numbered)] if layout.numbered else []
        self.rows = self.table_in(rows[layout.first :], at_end=complete and not self.turned)
        if not self.rows:
            raise no_rows()
        tallies = [tally(self._cells(self.rows, name), settings) for name in layout.positions]
        styles = styles_of(tallies, settings, separator or "", complete=complete)
        keys = list(layout.positions)[: self.turned.keys] if self.turned else []
        columns = [
            Column(name, style.kind, row_labels=name in layout.unnamed or name in keys)
            for name, style in zip(layout.positions, styles, strict=True)
        ]
        super().__init__(origin, columns, styles)
        self.unnamed = [name for name in self.unnamed if name not in keys]
        self._converted: dict[str, ColumnValues] = {}
        """The columns of numbers that an earlier pass has read."""
        self.width = len(self.rows[-1].cells)
        self.rows = self.with_empty(self.rows, everything, at_end=complete)

    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        cells: dict[str, Cells] = {}
        for name, kind in wanted.items():
            if kind == "number" == self.styles[name].kind and name not in self._converted:
                values, strays = convert(
                    self._cells(self.rows, name), kind, replace(self.styles[name], missing=frozenset())
                )
                if not len(strays):
                    values.flags.writeable = False
                    self._converted[name] = values
            ready = kind == "number" and name in self._converted
            cells[name] = self._converted[name] if ready else self._cells(self.rows, name)
        yield self.piece(self.rows, {})._replace(cells=cells)

    @property
    def findings(self) -> tuple[Finding, ...]:
        repeats = rows_finding(RepeatedHeader, [self.repeats[line] for line in sorted(self.repeats)])
        return (*self.noticed, *repeats, *super().findings)

    def piece(self, rows: Sequence[Row], wanted: Wanted) -> RawRows:
        lines: Sequence[int] = array("q", [row.line for row in rows])
        if rows and lines[-1] - lines[0] + 1 == len(lines):
            lines = range(lines[0], lines[-1] + 1)
        cells = {name: self._cells(rows, name) for name in wanted}
        return RawRows(len(rows), cells, None if self.turned else lines)

    def table_in(self, rows: Sequence[Row], at_end: bool) -> Sequence[Row]:
        """`rows` without repeated headings and the notes at the end. What is left must fit the table."""
        rows, repeats = self.layout.without_repeats(rows)
        self.repeats.update({row.line: row for row in repeats})
        if at_end:
            rows, notes = split_notes(rows, self.layout.form)
            self.noticed += [each for each in rows_finding(NoteRows, notes) if each not in self.noticed]
        self.layout.check(rows)
        return rows

    def with_empty(self, rows: Sequence[Row], among: Sequence[Row], at_end: bool) -> Sequence[Row]:
        """`rows` with the empty rows of `among` as missing values, if asked for, but none below the table."""
        if self.settings.empty_rows != "keep":
            return rows
        end = max((row.line for row in rows), default=0) if at_end else float("inf")
        lines = (row.line for row in among if not row.cells and self.layout.start <= row.line < end)
        return sorted([*rows, *(Row(line, [""] * self.width) for line in lines)], key=lambda row: row.line)

    def _cells(self, rows: Sequence[Row], name: str) -> list[object]:
        position = self.layout.positions[name]
        return [row.cells[position] for row in rows]
