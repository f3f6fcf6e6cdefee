"""A table as people lay it out in a sheet or text file, with titles above it and notes below."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace

from numpy.typing import NDArray

from ridgelab.data.convert import Cells, convert
from ridgelab.data.kinds import styles_of, tally
from ridgelab.data.layout import lay_out
from ridgelab.data.notes import split_notes
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import PieceSource, RawRows
from ridgelab.data.rows import Row, filled, no_rows, rows_finding
from ridgelab.data.source import Column, Origin, Wanted
from ridgelab.data.turning import may_turn, turned
from ridgelab.findings import Finding
from ridgelab.findings.files import NoteRows, RepeatedHeader, RepeatedNames, TitleRows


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
        self._converted: dict[str, NDArray] = {}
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
