"""GET DATA: a whole sheet, or a whole delimited file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ridgelab.common.errors import DataError, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.data import ReadOptions, Source
from ridgelab.model.formula.spelling import folded
from ridgelab.spss_syntax.datafile import UNDECODED, Import
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.dialect import Dialect
from ridgelab.spss_syntax.dictionary import rename
from ridgelab.spss_syntax.formats import Format
from ridgelab.spss_syntax.grammar import unexpected
from ridgelab.spss_syntax.keywords import (
    Items,
    each_once,
    keyword_of,
    one_number,
    one_text,
    options,
    required,
    unsupported,
)
from ridgelab.spss_syntax.opening import named_source, read_file
from ridgelab.spss_syntax.session import Session

_Given = Mapping[str, Items]

_OF_ANY = ("TYPE", "FILE", "DATATYPEMIN", "LEADINGSPACES", "TRAILINGSPACES", "MAP")
_OF_SHEETS = ("SHEET", "CELLRANGE", "READNAMES", "HIDDEN", "ASSUMEDSTRWIDTH")
_OF_TEXT = (
    *("ENCODING", "DELCASE", "DELIMITERS", "QUALIFIER", "MULTIPLESPACES"),
    *("ARRANGEMENT", "FIRSTCASE", "IMPORTCASES"),
)
_ONLY = {
    "CELLRANGE": ("FULL",),
    "READNAMES": ("ON",),
    "DELCASE": ("LINE",),
    "ARRANGEMENT": ("DELIMITED",),
    "IMPORTCASES": ("ALL",),
}
_VARIABLES = re.compile(r"""'[^']*'|"[^"]*"|/\s*VAR[A-Z]*\s*=?([^/]*)""", re.IGNORECASE)
_WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")


def get_data(session: Session, text: str) -> None:
    words = [word for match in _VARIABLES.findall(text) for word in match.split()]
    declared, formats = words[::2], list(map(_format, words[1::2]))
    if len(formats) < len(declared):
        raise unexpected(declared[-1])
    rest = _VARIABLES.sub(lambda match: match[0] if match[1] is None else "", text)
    given = each_once(rest, _OF_ANY + _OF_SHEETS + _OF_TEXT)
    for keyword, allowed in _ONLY.items():
        options(given.get(keyword, ()), allowed, keyword)
    if not (kind := options(given.get("TYPE", ()), ("XLS", "XLSX", "XLSM", "ODS", "TXT"), "TYPE")):
        raise required("/TYPE")
    if foreign := given.keys() & (_OF_SHEETS if "TXT" in kind else _OF_TEXT):
        raise unsupported(f"/TYPE={min(kind)} /{min(foreign)}")
    typed = one_text(given.get("FILE", ()))
    source = _text(session, typed, given, declared) if "TXT" in kind else _sheet(session, typed, given)
    how = Import(
        keeps_leading_spaces=not _ignores(given, "LEADINGSPACES"), width=_count(given, "ASSUMEDSTRWIDTH")
    )
    if not declared:
        session.dataset = session.opened(source, how)
        return
    columns = _columns_declared(source, declared, stand_in=session.data is not None)
    how = replace(how, formats=dict(zip(columns, formats, strict=True)))
    session.dataset = session.opened(source, how).keeping(columns)
    rename(session, {at: new for at, new in zip(columns, declared, strict=True) if folded(at) != folded(new)})


def _format(typed: str) -> Format:
    if (format := Format() if typed.upper() == "AUTO" else Format.of(typed)) is None:
        raise unsupported(f"/VARIABLES … {typed[:40]}")
    return format


def _ignores(given: _Given, keyword: str) -> bool | None:
    """Whether a subcommand says IGNORE=YES. None if it is not given."""
    return "YES" in options(given[keyword], ("IGNORE", "YES", "NO"), keyword) if keyword in given else None


def _count(given: _Given, keyword: str) -> int | None:
    return max(int(one_number(given[keyword], keyword)), 1) if keyword in given else None


def _sheet(session: Session, typed: str, given: _Given) -> Source:
    """Of a workbook that stands in, the script's sheet is taken if there is one of that name."""
    read: ReadOptions = {}
    if (hidden := _ignores(given, "HIDDEN")) is not None:
        read["hidden"] = "drop" if hidden else "keep"
    if named := given.get("SHEET"):
        by_index = keyword_of(named[0], ["INDEX"])
        read["sheet"] = int(one_number(named[1:], "INDEX")) if by_index else one_text(named[1:])

    def stand_in(path: Path) -> Source | None:
        if path.suffix.lower() not in _WORKBOOKS:
            return None
        try:
            return read_file(session, path, read)
        except RidgelabError as error:
            if error.code != "unknown_sheet" or session.file_named != (typed, read.get("sheet")):
                raise
            return read_file(session, path, read | {"sheet": None})

    return named_source(session, typed, partial(read_file, session, read=read), stand_in, read.get("sheet"))


def _text(session: Session, typed: str, given: _Given, declared: list[str]) -> Source:
    """A file that stands in is split as the script says, if that gives the variables that it lists.

    Its names are looked for as in any file, since they may not stand where those of the script's file did.
    """
    first, dialect = _count(given, "FIRSTCASE") or 1, _dialect(session, given)
    read: ReadOptions = {"encoding": _encoding(given)}
    rows: ReadOptions = {}
    if declared or first > 1:
        rows = {"header_row": first - 1, "data_row": None if session.options.get("header_row") else first}
    own = partial(read_file, session, read=read | rows, dialect=dialect)

    def stand_in(path: Path) -> Source | None:
        for way in [own] if first > 2 else [partial(read_file, session, read=read, dialect=dialect), own]:
            with suppress(RidgelabError):
                source = way(path)
                names = [column.name for column in source.columns]
                if not UNDECODED.search("".join(_columns_declared(source, declared or names, stand_in=True))):
                    return source
        return None

    source = named_source(session, typed, own, stand_in)
    if source is session.given_source:
        if first > 2:
            raise unsupported(f"/FIRSTCASE={first}")
        if dialect and dialect.qualifier not in '"' and _has_enclosed(source, dialect.qualifier):
            raise unsupported(f"/QUALIFIER={dialect.qualifier}")
    return source


def _has_enclosed(source: Source, mark: str) -> bool:
    blocks = source.blocks({column.name: "text" for column in source.columns if column.kind == "text"})
    cells = (cell for block in blocks for texts in block.values.values() for cell in texts if cell)
    return any(cell[0] == mark == cell[-1] for cell in cells)


def _dialect(session: Session, given: _Given) -> Dialect | None:
    """None where the script leaves the separator to the file."""
    qualifier = one_text(given["QUALIFIER"]) if "QUALIFIER" in given else ""
    if "DELIMITERS" not in given:
        if qualifier not in '"':
            raise required("/DELIMITERS")
        return None
    delimiters = re.sub(
        r"\\([t\\])", lambda match: match[1].replace("t", "\t"), one_text(given["DELIMITERS"])
    )
    if len(qualifier) > 1 or (qualifier and qualifier in delimiters):
        raise unsupported(f"/QUALIFIER={qualifier}")
    return Dialect(delimiters or "\n", qualifier, _ignores(given, "MULTIPLESPACES") is not False)


def _encoding(given: _Given) -> str | None:
    """LOCALE is that of the writer's computer, which has to be found from the file."""
    name = one_text(given["ENCODING"]).strip().upper() if "ENCODING" in given else "LOCALE"
    return None if name == "LOCALE" else re.sub(r"^UTF-?16(?=[BL]E$)", "UTF-16-", name)


def _columns_declared(source: Source, declared: list[str], *, stand_in: bool) -> list[str]:
    """SPSS names the columns by position. Data that stand in, and have all the names, keep their own."""
    dataset = Dataset.of(source)
    own, found = list(dataset.variables), [dataset.lookup(name) for name in declared]
    if stand_in and all(found):
        return list(map(dataset.find, declared))
    if len(own) == len(declared) and all(name in (None, at) for name, at in zip(found, own, strict=True)):
        return own
    template = N_("/VARIABLES lists {declared}, but the columns of the data are {columns}.")
    raise DataError("columns_differ", template, declared=declared, columns=own)
