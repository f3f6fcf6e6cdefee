"""The commands that bring in data, or choose among datasets."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PureWindowsPath
from typing import cast

from ridgelab.common.errors import DataError, FormulaError, Option, RidgelabError
from ridgelab.common.files import expanded
from ridgelab.common.i18n import N_
from ridgelab.data import Origin, ReadOptions, Source, open_source
from ridgelab.data.cells import folded
from ridgelab.data.files import file_source
from ridgelab.data.options import settle
from ridgelab.model.formula.tree import Name, Text
from ridgelab.spss_syntax.datafile import UNDECODED, Import
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.dictionary import rename
from ridgelab.spss_syntax.formats import Format
from ridgelab.spss_syntax.grammar import parse_parts, unexpected
from ridgelab.spss_syntax.keywords import (
    Items,
    each_once,
    items_of,
    keyword_of,
    one_number,
    one_text,
    options,
    required,
    spelled,
    subcommands,
    unsupported,
)
from ridgelab.spss_syntax.session import Session

_Given = Mapping[str, Items]

_OF_ANY = ("TYPE", "FILE", "DATATYPEMIN", "LEADINGSPACES", "TRAILINGSPACES", "MAP")
_OF_SHEETS = ("SHEET", "CELLRANGE", "READNAMES", "HIDDEN", "ASSUMEDSTRWIDTH")
_OF_TEXT = (
    *("ENCODING", "DELCASE", "DELIMITERS", "QUALIFIER", "MULTIPLESPACES"),
    *("ARRANGEMENT", "FIRSTCASE", "IMPORTCASES"),
)
_ONLY = {
    "CELLRANGE": "FULL",
    "READNAMES": "ON",
    "DELCASE": "LINE",
    "ARRANGEMENT": "DELIMITED",
    "IMPORTCASES": "ALL",
}
"""The subcommands of which only one setting is supported."""
_VARIABLES = re.compile(r"""'[^']*'|"[^"]*"|/\s*VAR[A-Z]*\s*=?([^/]*)""", re.IGNORECASE)
_WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")

_SEPARATORS = (",", ";", "|", "\t")


@dataclass(frozen=True)
class Dialect:
    """How GET DATA splits the lines of a text file, by its /DELIMITERS and /QUALIFIER."""

    delimiters: str
    """Each of these characters ends a field."""
    qualifier: str
    """The character that may enclose a field, and stands twice for itself inside one.

    Where the script names none, double quotes still enclose a field, though not past the end of a line.
    """
    joins_spaces: bool
    """Whether spaces that are delimiters count once, together with any other delimiter among them."""

    @property
    def separator(self) -> str:
        """What stands between the cells that `as_csv` gives."""
        return self.delimiters if self.delimiters in _SEPARATORS else ","

    @property
    def _mark(self) -> str:
        return self.qualifier or '"'

    def as_csv(self, lines: bytes) -> bytes:
        """The same fields on the same lines, written so that any reader of CSV finds just those."""
        text = lines.decode()
        if self.delimiters == self.separator:
            marks = "" if self.qualifier == '"' else f'"{self.qualifier}'
            if text[:1] != " " and not any(odd in text for odd in (*marks, "\n ", f"{self.separator} ")):
                return lines
        if " " in self.delimiters and self.joins_spaces:
            text = re.sub(r"^ +|(?<! ) +(?=\r?$)", "", text, flags=re.MULTILINE)
        return self._field.sub(self._quoted, text).encode()

    @cached_property
    def _field(self) -> re.Pattern[str]:
        ends, mark = re.escape(self.delimiters), re.escape(self._mark)
        stops = mark if self.qualifier else rf"{mark}\r\n"
        gap = f"[{ends}]"
        if " " in self.delimiters and self.joins_spaces:
            gap = f" *+[{ends}] *| +"
        enclosed = f"{mark}(?P<enclosed>(?:[^{stops}]|{mark}{mark})*+){mark} *?"
        return re.compile(rf"(?:{enclosed}|(?P<bare>[^{ends}\r\n]*+))(?:(?P<end>\r?\n|\r)|{gap})")

    def _quoted(self, match: re.Match[str]) -> str:
        field = match["bare"] or (match["enclosed"] or "").replace(self._mark * 2, self._mark)
        return (field and '"' + field.replace('"', '""') + '"') + (match["end"] or self.separator)


def get_file(session: Session, text: str) -> None:
    parts = list(subcommands(text, ("FILE", "KEEP", "DROP", "MAP"), first="FILE"))
    if not parts or parts[0][0] != "FILE":
        raise required("FILE")
    source = _named_source(session, one_text(parts[0][1]), partial(_read_file, session, read={}))
    session.dataset = session.opened(source)
    for keyword, items in parts[1:]:
        if keyword != "MAP":
            dataset, named = session.dataset, session.dataset.listed(items)
            kept = named if keyword == "KEEP" else [name for name in dataset.variables if name not in named]
            session.dataset = dataset.keeping(kept)


def _named_source(
    session: Session,
    typed: str,
    read: Callable[[Path], Source],
    stand_in: Callable[[Path], Source | None] = lambda _: None,
    sheet: str | int | None = None,
) -> Source:
    """The file that the script names, or the user's data in its place. The active dataset is put away.

    `stand_in` reads the user's file as the command says, or gives None where that does not suit it.
    """
    if _file_name(typed) in map(_file_name, session.unwritten):
        template = N_(
            "This may read what SAVE would have written, but a script writes no files. Split it here."
        )
        raise FormulaError("get_after_save", template)
    session.activate(None)
    if session.data is None:
        return read(_located(typed, session.folder))
    first = session.file_named = session.file_named or (typed, sheet)
    path = expanded(os.fsdecode(session.data)) if isinstance(session.data, str | os.PathLike) else None
    is_new_sheet = sheet is not None and session.options.get("sheet") is None
    suits = typed == first[0] and (sheet == first[1] or is_new_sheet)
    if suits and path and path.is_file() and (source := stand_in(path)):
        return source
    if (typed, sheet) != first:
        template = N_(
            "The script reads a second table, from '{file}', but {option} can stand in for only one."
        )
        raise DataError("second_file", template, file=typed, option=Option("data"))
    return session.given()


def _read_file(session: Session, path: Path, read: ReadOptions, dialect: Dialect | None = None) -> Source:
    """The user's options come before the script's."""
    given = {key: value for key, value in session.options.items() if value is not None}
    read = read | cast(ReadOptions, given)
    if dialect is None:
        return open_source(path, **read)
    if separator := settle(read).separator:
        dialect = replace(dialect, delimiters=separator)
    settings = replace(settle(read | {"separator": dialect.separator}), rewrite=dialect.as_csv)
    return file_source(path, Origin(str(path), "file", (path.absolute(),), options=settings.given), settings)


def _windows_path(typed: str) -> PureWindowsPath:
    """Japanese books print the backslash as a yen sign."""
    return PureWindowsPath(re.sub("[¥￥＼]", "/", typed))


def _file_name(typed: str) -> str:
    return folded(_windows_path(typed).name).removesuffix(".sav")


def change_folder(session: Session, text: str) -> None:
    """A folder of another computer is passed over."""
    path = _windows_path(one_text(items_of(text)))
    with suppress(OSError):
        if not path.drive.startswith("\\") and (folder := session.folder / path.as_posix()).is_dir():
            session.folder = folder
            return
    session.skip("CD")


def _located(typed: str, folder: Path) -> Path:
    """The file as typed, or else one of its name beside the script. Another computer's share is not tried."""
    path = _windows_path(typed)
    as_typed = [] if path.drive.startswith("\\") else [folder / path.as_posix()]
    for place in (*as_typed, folder / path.name):
        with suppress(OSError):
            if place.is_file():
                return place
    raise DataError(
        "script_file_missing",
        N_("The file '{file}' was not found, there or beside the script. Give the data with {option}."),
        option=Option("data"),
        file=typed,
    )


def _dataset_name(text: str) -> str:
    items = items_of(text)
    if not items or not isinstance(items[0], Name):
        raise required("DataSet1")
    options(items[1:], ("WINDOW", "FRONT", "ASIS", "HIDDEN", "MINIMIZED"), "DATASET")
    return folded(items[0].name)


def dataset_name(session: Session, text: str) -> None:
    session.name = _dataset_name(text)
    session.others.pop(session.name, None)


def dataset_copy(session: Session, text: str) -> None:
    session.others[_dataset_name(text)] = session.dataset


def dataset_declare(session: Session, text: str) -> None:
    session.declared.add(name := _dataset_name(text))
    session.others.pop(name, None)
    session.skip("DATASET DECLARE")


def dataset_activate(session: Session, text: str) -> None:
    """The first name that a script activates is that of the data that were open in SPSS, which are ours."""
    name = _dataset_name(text)
    if name in session.others:
        session.activate(session.others.pop(name), name)
    elif session.name == name or (
        session.name is None and not session.others and name not in session.declared
    ):
        session.name = name
    else:
        template = N_("The script has not opened the dataset '{name}'. Add GET FILE and DATASET NAME for it.")
        raise DataError("unknown_dataset", template, name=spelled(items_of(text)[0]))


def new_file(session: Session, text: str) -> None:
    session.activate(None)


def include(session: Session, text: str) -> None:
    """RIDGEREG is built in, so the file of its macro is not needed. No other file of syntax is run."""
    items = [item for part in parse_parts(text) for item in part]
    path = _windows_path("".join(item.value for item in items if isinstance(item, Text)))
    if not re.fullmatch(r"ridge[\s_-]*reg(ression)?( ?\(\d\))?", path.stem.strip(), re.IGNORECASE):
        raise unsupported(f"INCLUDE '{path.name}'")


def get_data(session: Session, text: str) -> None:
    words = [word for match in _VARIABLES.findall(text) for word in match.split()]
    declared, formats = words[::2], list(map(_format, words[1::2]))
    if len(formats) < len(declared):
        raise unexpected(declared[-1])
    rest = _VARIABLES.sub(lambda match: match[0] if match[1] is None else "", text)
    given = each_once(rest, _OF_ANY + _OF_SHEETS + _OF_TEXT)
    for keyword, allowed in _ONLY.items():
        options(given.get(keyword, ()), [allowed], keyword)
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
            return _read_file(session, path, read)
        except RidgelabError as error:
            if error.code != "unknown_sheet" or session.file_named != (typed, read.get("sheet")):
                raise
            return _read_file(session, path, read | {"sheet": None})

    return _named_source(session, typed, partial(_read_file, session, read=read), stand_in, read.get("sheet"))


def _text(session: Session, typed: str, given: _Given, declared: list[str]) -> Source:
    """A file that stands in is split as the script says, if that gives the variables that it lists.

    Its names are looked for as in any file, since they may not stand where those of the script's file did.
    """
    first, dialect = _count(given, "FIRSTCASE") or 1, _dialect(session, given)
    read: ReadOptions = {"encoding": _encoding(given)}
    rows: ReadOptions = {}
    if declared or first > 1:
        rows = {"header_row": first - 1, "data_row": None if session.options.get("header_row") else first}
    own = partial(_read_file, session, read=read | rows, dialect=dialect)

    def stand_in(path: Path) -> Source | None:
        for way in [own] if first > 2 else [partial(_read_file, session, read=read, dialect=dialect), own]:
            with suppress(RidgelabError):
                source = way(path)
                names = [column.name for column in source.columns]
                if not UNDECODED.search("".join(_columns_declared(source, declared or names, stand_in=True))):
                    return source
        return None

    source = _named_source(session, typed, own, stand_in)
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
