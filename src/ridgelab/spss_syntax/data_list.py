"""DATA LIST: the data that stand in the script, between BEGIN DATA and END DATA."""

import re
from collections.abc import Iterator

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data import Column, MemorySource, Origin
from ridgelab.data.cells import folded
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.tree import Name
from ridgelab.spss_syntax.datafile import check_cells
from ridgelab.spss_syntax.dataset import Dataset, named_twice, new_names
from ridgelab.spss_syntax.formats import Format
from ridgelab.spss_syntax.keywords import (
    Items,
    items_of,
    keyword_of,
    one_number,
    one_text,
    options,
    required,
    runs,
    spelled,
    unsupported,
)
from ridgelab.spss_syntax.script import Line
from ridgelab.spss_syntax.session import Session

_FIELD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,]+)|(?<=,)\s*(?=,)|^\s*(?=,)""")
_COLUMNS = re.compile(
    r"(?P<names>[^()/]+?)(?: (?P<first>[0-9]{1,5})\b(?: ?- ?(?P<last>[0-9]{1,5})\b)?|(?= ?\())"
    r" ?(?:\((?P<format>[^()]*)\))? ?"
)
_BESIDE_COLUMNS = re.compile(r"([A-Za-z]*),?([0-9]{0,2})")


def data_list(session: Session, text: str) -> None:
    head, _slash, tail = text.partition("/")
    layout = options(items_of(head), ("FREE", "LIST", "FIXED", "NOTABLE", "TABLE", "SKIP"), "DATA LIST")
    if session.command.data is None:
        raise required("BEGIN DATA … END DATA")
    skipped = max(int(one_number(layout["SKIP"], "SKIP")), 0) if "SKIP" in layout else 0
    lines = [(number, raw) for number, raw in session.command.data[skipped:] if raw.strip()]
    read = list(_free(tail, lines, layout) if layout.keys() & {"FREE", "LIST"} else _fixed(tail, lines))
    if len({folded(column.name) for column, _ in read}) < len(read):
        raise named_twice()
    columns, values = [column for column, _ in read], {column.name: values for column, values in read}
    session.activate(Dataset.of(MemorySource(columns, values, Origin("DATA LIST", "memory"))))


def _free(text: str, lines: list[Line], layout: dict[str, Items]) -> Iterator[tuple[Column, ColumnValues]]:
    declared = _declared(items_of(text))
    splitter = _splitter(layout.get("LIST") or layout.get("FREE") or ())
    cells = _cells(lines, splitter, len(declared), by_line="LIST" in layout)
    return (_column(*each, cells[at :: len(declared)], fixed=False) for at, each in enumerate(declared))


def _fixed(text: str, lines: list[Line]) -> Iterator[tuple[Column, ColumnValues]]:
    """Columns as in `a b 2-7 (1) s 8-9 (A) p 10-14 (PCT,1)`, or widths as in `a b (2F3.1) p (PCT5.1)`."""
    if odd := next((number for number, raw in lines if not (raw.isascii() and raw.isprintable())), None):
        template = N_("Tabs or wide characters on line {data_line} shift the columns. Use DATA LIST LIST.")
        raise DataError("columns_shifted", template, data_line=odd)
    for name, start, end, format in _fields(text):
        check_cells(len(lines), end)
        yield _column(name, format, [(number, raw[start:end].strip()) for number, raw in lines], fixed=True)


def _fields(text: str) -> Iterator[tuple[str, int, int, Format]]:
    """Each name, with its slice of a line and its format. Several names share their columns equally."""
    rest, start = " ".join(text.split()).removeprefix("1 "), 0
    while match := _COLUMNS.match(rest):
        names, typed = new_names(items_of(match["names"])), (match["format"] or "").replace(" ", "")
        if match["first"] and (beside := _BESIDE_COLUMNS.fullmatch(typed)):
            start = int(match["first"]) - 1
            width, spare = divmod(int(match["last"] or match["first"]) - start, len(names))
            typed = "" if spare or start < 0 else f"{beside[1] or 'F'}{width}.{beside[2] or 0}"
        elif match["first"] or not (typed := typed.removeprefix(str(len(names)))):
            break
        if (format := Format.of(typed)) is None or format.width is None:
            break
        for name in names:
            yield name, start, start + format.width, format
            start += format.width
        if not (rest := rest[match.end() :]):
            return
    raise unsupported(f"DATA LIST FIXED /{rest[:40]}")


def _declared(items: Items) -> list[tuple[str, Format]]:
    """A format covers the names before it, back to the last format or *."""
    declared: list[tuple[str, Format]] = []
    for words, form in runs(items or [Name("*")]):
        format = Format.of(spelled(*form) if isinstance(form, tuple) else "F" if form is None else "")
        if format is None:
            raise unsupported(f"DATA LIST {spelled(form or ())}")
        stars = [index for index, word in enumerate(words) if word == Name("*")]
        plain, own = (words[: stars[-1]], words[stars[-1] + 1 :]) if stars else ((), words)
        declared += [(name, Format()) for name in new_names(plain)] if plain else []
        declared += [(name, format) for name in new_names(own)]
    return declared


def _splitter(items: Items) -> re.Pattern[str] | None:
    """The declared delimiters, if any."""
    marks = ["\t" if keyword_of(item, ["TAB"]) else one_text([item]) for item in items]
    return re.compile(f"[{re.escape(''.join(marks))}]") if any(marks) else None


def _cells(lines: list[Line], splitter: re.Pattern[str] | None, width: int, *, by_line: bool) -> list[Line]:
    cells: list[Line] = []
    for number, raw in lines:
        if splitter:
            fields = [field.strip().strip("'\"") for field in splitter.split(raw)]
        else:
            fields = ["".join(groups) for groups in _FIELD.findall(raw.replace("，", ","))]
        cells += [(number, field) for field in fields]
        if (by_line and len(fields) != width) or (number == lines[-1][0] and len(cells) % width):
            raise DataError(
                "ragged_data",
                N_("The case on line {data_line} does not have {count} values. Write . for a missing one."),
                data_line=number,
                count=width,
            )
    return cells


def _column(name: str, format: Format, cells: list[Line], *, fixed: bool) -> tuple[Column, ColumnValues]:
    def refusal(index: int) -> DataError:
        number, text = cells[index]
        template = N_(
            "'{text}' on line {data_line} is not a number in the format {format}, which '{name}' has."
        )
        return DataError(
            "not_a_number", template, text=text[:40], data_line=number, name=name, format=format.name
        )

    values = format.read([text for _, text in cells], refusal, fixed=fixed)
    return Column(name, "text" if format.is_text else "number"), values
