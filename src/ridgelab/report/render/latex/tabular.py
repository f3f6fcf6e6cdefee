"""Tables with booktabs rules, with numbers lined up on their decimal points."""

import math

from ridgelab.report.citations import Citation
from ridgelab.report.document import Cell, Number, Table
from ridgelab.report.render import tables
from ridgelab.report.render.latex.characters import anchor, escape, prose
from ridgelab.report.render.latex.formulas import digits
from ridgelab.report.render.text import continued_label, ems

TEXT_WIDTH = 455
"""In points: A4 less two margins of 25 mm."""

SIZES: dict[float, str] = {9: r"\small", 8: r"\footnotesize", 7: r"\scriptsize"}
GAP = 0.9


def table(source: Table, target: Citation) -> str:
    """One table, in several parts under the same number if it is wide."""
    size, parts = tables.fit(source, TEXT_WIDTH, list(SIZES), _measure, GAP)
    captions = [rf"\caption{{{escape(source.caption)}}}\label{{{anchor(target)}}}"]
    captions += [_continued(source.caption, target)] * (len(parts) - 1)
    short = tables.is_short(parts, _measure)
    return "\n\n".join(
        _whole(part, caption, size) if short else _long(part, caption, target, size)
        for part, caption in zip(parts, captions, strict=True)
    )


def _measure(text: str) -> float:
    """Latin Modern's letters are wider than those of Times, and more so in small sizes."""
    return 1.07 * ems(text) + 0.25 * sum(map(text.count, "_<>=+#"))


def _continued(caption: str, target: Citation) -> str:
    label = escape(continued_label("NUMBER")).replace("NUMBER", rf"\ref{{{anchor(target)}}}")
    return rf"\caption*{{\textbf{{{label}}}\quad {escape(caption)}}}"


def _width(part: tables.Part, size: float) -> str:
    return rf"{tables.outer_width(part, TEXT_WIDTH / size) * size / TEXT_WIDTH:.3f}\linewidth"


def _whole(part: tables.Part, caption: str, size: float) -> str:
    width = _width(part, size)
    return "\n".join(
        [
            r"\begin{table}[H]",
            rf"\centering{SIZES[size]}\setlength{{\tabcolsep}}{{0.3em}}",
            caption,
            rf"\begin{{tabular*}}{{{width}}}{{{_columns(part)}}}",
            *_header(part),
            *_rows(part),
            r"\bottomrule",
            r"\end{tabular*}",
            *_notes(part.table, width),
            r"\end{table}",
        ]
    )


def _long(part: tables.Part, caption: str, target: Citation, size: float) -> str:
    width = _width(part, size)
    first = r"\label" in caption
    return "\n".join(
        [
            rf"\begingroup{SIZES[size]}\setlength{{\tabcolsep}}{{0.3em}}",
            rf"\setlength{{\LTleft}}{{\dimexpr(\linewidth-{width})/2\relax plus 1fil}}",
            r"\setlength{\LTright}{\LTleft}",
            r"\setlength{\LTpost}{0pt}" + r"\addtocounter{table}{-1}" * (not first),
            rf"\begin{{longtable}}{{{_columns(part)}}}",
            caption + r"\\",
            *_header(part),
            r"\endfirsthead",
            _continued(part.table.caption, target) + r"\\",
            *_header(part),
            r"\endhead",
            r"\bottomrule",
            r"\endfoot",
            *_rows(part),
            r"\end{longtable}",
            r"\centering",
            *_notes(part.table, width),
            r"\par\endgroup\bigskip",
        ]
    )


def _columns(part: tables.Part) -> str:
    kinds = [
        f"D{{.}}{{.}}{{{math.ceil(2 * size.head)}.{max(0, math.ceil(2 * size.tail - 0.6))}}}"
        if size
        else rf">{{\raggedright\arraybackslash}}p{{{width:.1f}em}}"
        for size, width in zip(tables.number_sizes(part.table, ems), part.widths, strict=True)
    ]
    return r"@{\extracolsep{\fill}}" + "".join(kinds) + "@{}"


def _header(part: tables.Part) -> list[str]:
    lines = [r"\toprule"]
    if spans := tables.spans(part.table):
        lines.append(_row([_group(span, part) for span in spans]))
        rules = (
            rf"\cmidrule(lr){{{span.start + 1}-{span.start + span.size}}}" for span in spans if span.title
        )
        lines.append("".join(rules))
    columns = zip(part.table.columns, part.widths, tables.numeric_columns(part.table), strict=True)
    titles = [
        _centred(column.title, width) if numeric else _stacked(column.title, width, "l")
        for column, width, numeric in columns
    ]
    return [*lines, _row(titles), r"\midrule"]


def _rows(part: tables.Part) -> list[str]:
    numeric = tables.numeric_columns(part.table)
    rule = tables.foot_start(part.table)
    return [
        "\\midrule\n" * (place == rule) + _row(list(map(_cell, row, part.widths, numeric)))
        for place, row in enumerate(part.table.rows)
    ]


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell, width: float, numeric: bool) -> str:
    if isinstance(cell, Number):
        return _number(cell)
    if not (cell and isinstance(cell, str)):
        return ""
    if numeric:
        return _centred(cell, width)
    return r"\newline ".join(_lines(cell, width))


def _number(cell: Number) -> str:
    """dcolumn aligns on a point. Without one, whatever follows the whole part must take no room."""
    mark = rf"\rlap{{\textsuperscript{{{escape(cell.mark.replace('*', '∗'))}}}}}" if cell.mark else ""
    rest = "" if "." in cell.text else tables.tail(cell).removesuffix(cell.mark)
    if not rest:
        return digits(cell.text) + mark
    return rf"{digits(cell.text.removesuffix(rest))}\rlap{{${digits(rest)}${mark}}}"


def _group(span: tables.Span, part: tables.Part) -> str:
    """The columns already have room for the title. In a box of no width, it cannot widen just the last."""
    room = sum(part.widths[span.start : span.start + span.size]) + GAP * (span.size - 1)
    title = rf"\makebox[0pt]{{{_stacked(span.title, room, 'c')}}}" if span.title else ""
    return rf"\multicolumn{{{span.size}}}{{c}}{{{title}}}"


def _centred(text: str, width: float) -> str:
    return rf"\multicolumn{{1}}{{c}}{{{_stacked(text, width, 'c')}}}"


def _lines(text: str, width: float) -> list[str]:
    """Mathematics that has to wrap is set from its plain text."""
    lines = tables.cell_lines(text, width, _measure)
    return [escape(line) for line in (lines if lines[1:] else [text])]


def _stacked(text: str, width: float, align: str) -> str:
    lines = _lines(text, width)
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


def _notes(source: Table, width: str) -> list[str]:
    if not source.notes:
        return []
    notes = r"\par ".join(map(prose, source.notes))
    return [rf"\par\nopagebreak\smallskip\parbox{{{width}}}{{\footnotesize\raggedright {notes}}}"]
