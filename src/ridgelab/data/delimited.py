"""Split lines into cells, and find what separates them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from ridgelab.common.errors import DataError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import excerpt, is_blank
from ridgelab.data.kinds import sort_of
from ridgelab.data.rows import MAX_MARGIN_ROWS, Row

ONE_COLUMN = "\x1f"
"""The separator of a file that has none."""
WIDE_GAP = "\u2003"
"""Stands for two or more blanks, where single ones are inside cells such as New York."""
_GAP = re.compile(r"\s{2,}|\t")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\r?\n)', re.IGNORECASE)
_PROBED_CHARACTERS = 600


def split_rows(text: str, separator: str, first_line: int = 1) -> list[Row]:
    """The rows of `text`. Blanks as the separator count once however many they are."""
    if '"' in text and separator != " ":
        text = re.sub(rf'" +(?=[{re.escape(separator)}\r\n])', '"', text)
    lines = io.StringIO(text, newline=None).readlines()
    if separator == " ":
        lines = [" ".join(line.split()) + "\n" for line in lines]
    elif separator == WIDE_GAP:
        lines = [_GAP.sub(WIDE_GAP, line.strip()) + "\n" for line in lines]
    # In a single column, "" is how a missing value is written. Among several, an empty line is no row.
    single = separator == ONE_COLUMN
    return [
        row if not all(map(is_blank, row.cells)) or (single and row.cells == [""]) else Row(row.line, ())
        for row in _records(lines, separator, first_line)
        if single or len(row.cells) > 1 or not all(map(is_blank, row.cells))
    ]


def _records(lines: list[str], separator: str, first_line: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            if reader.line_num == start + 1 and len(lines[start]) > csv.field_size_limit():
                template = N_("Line {line} has a cell longer than the limit of {limit} characters.")
                limit = csv.field_size_limit()
                raise LimitError("cell_too_long", template, line=first_line + start, limit=limit) from None
            if reader.line_num > start + 1:
                raise DataError(
                    "unclosed_quote",
                    N_("Line {line} has a cell that does not end: '{text}'. Check its quotation marks."),
                    line=first_line + start,
                    text=excerpt(lines[start]),
                ) from None
            cells = next(csv.reader(lines[start : start + 1], delimiter=separator, skipinitialspace=True))
        yield Row(first_line + start, cells)


def take_declared_separator(text: str) -> tuple[str | None, str]:
    """The separator that Excel's first line "sep=;" declares, and the text with that line left empty."""
    match = _DECLARED.match(text)
    return (match[1], text[match.end() :]) if match and match[1] in ",;\t| :" else (None, text)


def find_separator(text: str) -> str:
    """What separates the cells, judged by lines with figures in them and the names above those."""
    lines = [line.strip(" \r") for line in text.split("\n", 3 * MAX_MARGIN_ROWS)[:-1] if line.strip()]
    figures = [bool(re.search(r"\d", line)) for line in lines]
    lines = [line for n, line in enumerate(lines) if any(figures[n : n + 2])] or lines
    lines = [re.sub(r'"[^"]*"', "0", line)[:_PROBED_CHARACTERS] for line in lines[:20] + lines[20:][-20:]]
    sample = re.sub(r" *([,;\t|， ]) *", r"\1", re.sub(r"[^\w\n,;\t|， .:%+-]", "x", "\n".join([*lines, ""])))
    present = [
        mark
        for mark in ",;\t|， "
        if 2 * sum(mark in line for line in sample.split("\n")) >= max(len(lines) - 1, 1)
    ]
    present = present or [
        mark for mark in ",;\t|，" if lines and mark in lines[-1] and sample.count(mark) > 1
    ]
    if not present or _is_one_column(lines):
        return ONE_COLUMN
    separator, probed = present[0], sample.split("\n")[:-1]
    # Blanks that some lines lack are inside cells, which spares the half second that the detector takes.
    in_cells = all(separator in line for line in probed) and not all(" " in line for line in probed)
    if len(present) > 1 + (in_cells and " " in present):
        from clevercsv import Detector

        dialect = Detector().detect(sample, delimiters=present)
        separator = (dialect and dialect.delimiter) or separator
    if separator not in " \t":
        return separator
    # Lined up by hand, a table has as many blanks or tabs between its cells as it takes.
    lines = [line for line in lines if separator in line]
    ways = {separator: re.escape(separator) + "+" * (separator == " "), " ": r"\s+", WIDE_GAP: _GAP.pattern}
    widths = {way: Counter(len(re.split(gap, line)) for line in lines) for way, gap in ways.items()}
    return max(ways, key=lambda way: max([n for width, n in widths[way].items() if width > 1], default=0))


def _is_one_column(lines: list[str]) -> bool:
    """Whether each line under the name is one number or a few words, with a comma or a blank inside."""
    if re.search("[,;\t|，]", lines[0]) or sort_of(lines[0]) != "word":
        return False
    if not re.search(r"[,;\t|，\d]|  ", "".join(lines)):
        return True
    named = len(lines[0].split()) == 1 or not any(" " in line for line in lines[1:])
    return named and all(sort_of(line) != "word" for line in lines[1:])
