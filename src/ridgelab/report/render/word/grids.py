"""Three-line tables: a rule above, one under the header and one below."""

from dataclasses import dataclass

from ridgelab.report.citations import Citation
from ridgelab.report.document import Cell, Number, Table
from ridgelab.report.render import tables
from ridgelab.report.render.text import ems, is_wide
from ridgelab.report.render.word import xml
from ridgelab.report.render.word.xml import TEXT_WIDTH, TWIPS, Element, element, paragraph, prose, runs

STYLES = {9: "TableText", 8: "TableTextSmall", 7.5: "TableTextTiny"}
"""The paragraph style for each font size."""

SUBSTITUTE = 1.3
"""How much wider than Times New Roman a stand-in font may be. Columns allow for it, so no number wraps."""

GAP = 0.35
PADDING = 15
"""Each cell's left and right margin, in twips."""

HEAVY, LIGHT = 12, 6
"""The weights of the rules, in eighths of a point."""


def blocks(table: Table, target: Citation) -> list[Element]:
    """The caption, the table and its notes. A wide table comes in parts under the same number."""
    size, parts = tables.fit(table, TEXT_WIDTH / TWIPS, list(STYLES), _measure, GAP)
    together = tables.is_short(parts, ems)
    made: list[Element] = []
    for part in parts:
        title = table.caption
        made.append(xml.continued(target, title) if made else xml.caption(target, title, "TableCaption"))
        grid = _Grid(part.table, _widths(part, size), size)
        made += [grid.table(together), *grid.notes()]
    return made


def _measure(text: str) -> float:
    """East Asian characters are as wide in any font, so such text needs its own space from its neighbours."""
    wide = sum(map(is_wide, text))
    return SUBSTITUTE * (ems(text) - wide) + wide + 0.5 * (wide > 0)


def _widths(part: tables.Part, size: float) -> list[int]:
    total = tables.outer_width(part, TEXT_WIDTH / TWIPS / size)
    extra = (total - sum(part.widths)) / len(part.widths)
    return [int((width + extra) * size * TWIPS) for width in part.widths]


def _rule(side: str, weight: int) -> Element:
    return element(f"w:{side}", val="single", sz=weight, space=0, color="000000")


@dataclass(frozen=True)
class _Grid:
    source: Table
    widths: list[int]
    size: float

    def table(self, together: bool) -> Element:
        margins = (element(f"w:{side}", w=PADDING, type="dxa") for side in ("left", "right"))
        properties = element(
            "w:tblPr",
            element("w:tblStyle", val="ThreeLineTable"),
            element("w:tblW", w=sum(self.widths), type="dxa"),
            element("w:jc", val="center"),
            element("w:tblBorders", _rule("top", HEAVY), _rule("bottom", HEAVY)),
            element("w:tblLayout", type="fixed"),
            element("w:tblCellMar", *margins),
        )
        columns = element("w:tblGrid", *(element("w:gridCol", w=width) for width in self.widths))
        return element("w:tbl", properties, columns, *self._header(), *self._body(together))

    def notes(self) -> list[Element]:
        """The notes, as wide as the table. An empty one keeps what follows off the bottom rule."""
        inset = (TEXT_WIDTH - sum(self.widths)) // 2
        made = []
        for place, note in enumerate(self.source.notes, 1):
            keep = element("w:keepNext") if place < len(self.source.notes) else None
            properties = (keep, element("w:keepLines"), element("w:ind", left=inset, right=inset))
            made.append(paragraph("TableNote", *prose(note), properties=properties))
        return made or [paragraph("AfterTable")]

    def _header(self) -> list[Element]:
        groups = [
            self._cell(self._text(span.title, "center", True), span.start, span.size, ruled=bool(span.title))
            for span in tables.spans(self.source)
        ]
        aligns = ["center" if numeric else "left" for numeric in tables.numeric_columns(self.source)]
        titles = [
            self._cell(self._text(column.title, aligns[index], True), index, ruled=True)
            for index, column in enumerate(self.source.columns)
        ]
        return [
            element("w:tr", element("w:trPr", element("w:cantSplit"), element("w:tblHeader")), *cells)
            for cells in (groups, titles)
            if cells
        ]

    def _body(self, together: bool) -> list[Element]:
        sizes = tables.number_sizes(self.source, ems)
        body, rows = self.source.rows, []
        for place, row in enumerate(body, 1):
            keep = (
                together or tables.holds_errors(body[place]) if place < len(body) else bool(self.source.notes)
            )
            ruled = place == tables.foot_start(self.source)
            cells = (
                self._cell(self._value(cell, index, sizes[index], keep), index, ruled=ruled)
                for index, cell in enumerate(row)
            )
            rows.append(element("w:tr", element("w:trPr", element("w:cantSplit")), *cells))
        return rows

    def _value(self, cell: Cell, index: int, size: tables.NumberSize | None, keep: bool) -> Element:
        if not isinstance(cell, Number) or size is None:
            text = cell if isinstance(cell, str) else tables.shown(cell)
            return self._text(text, "center" if size else "left", keep)
        # An indent that makes up for missing decimals lines up the points without adding a character.
        em = self.size * TWIPS
        room, taken = self.widths[index] - 2 * PADDING, (size.head + size.tail) * em
        margin = max(0, min((room - taken) / 2, room - SUBSTITUTE * taken - 0.15 * em))
        indent = margin + (size.tail - ems(tables.tail(cell))) * em
        return self._text(tables.shown(cell), "right", keep, round(indent))

    def _text(self, text: str, align: str, keep: bool, indent: int = 0) -> Element:
        properties = (
            element("w:keepNext") if keep else None,
            element("w:ind", right=indent) if indent else None,
            element("w:jc", val=align),
        )
        return paragraph(STYLES[self.size], *runs(text), properties=properties)

    def _cell(self, content: Element, start: int, columns: int = 1, ruled: bool = False) -> Element:
        properties = element(
            "w:tcPr",
            element("w:tcW", w=sum(self.widths[start : start + columns]), type="dxa"),
            element("w:gridSpan", val=columns) if columns > 1 else None,
            element("w:tcBorders", _rule("bottom", LIGHT)) if ruled else None,
            element("w:vAlign", val="bottom" if ruled else "center"),
        )
        return element("w:tc", properties, content)
