"""The commands that bring in data, or choose among datasets."""

import re
from contextlib import suppress
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import cast

from ridgelab.data import ReadOptions, Source, open_source
from ridgelab.errors import DataError, FormulaError, Option, RidgelabError
from ridgelab.formula.spelling import folded
from ridgelab.formula.tree import Name, Text
from ridgelab.i18n import N_
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.dictionary import rename
from ridgelab.spss_syntax.formats import Format
from ridgelab.spss_syntax.grammar import parse_parts, unexpected
from ridgelab.spss_syntax.keywords import (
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
from ridgelab.spss_syntax.transformations import nothing_more

_SHEET = ("TYPE", "FILE", "SHEET", "CELLRANGE", "READNAMES")
_GUESSING = ("ASSUMEDSTRWIDTH", "DATATYPEMIN", "HIDDEN", "LEADINGSPACES", "TRAILINGSPACES")
_TEXT = ("ENCODING", "DELCASE", "DELIMITERS", "QUALIFIER", "ARRANGEMENT", "FIRSTCASE", "IMPORTCASES", "MAP")
_ONLY = {
    "TYPE": ("XLS", "XLSX", "XLSM", "ODS", "TXT"),
    "CELLRANGE": ("FULL",),
    "READNAMES": ("ON",),
    "DELCASE": ("LINE",),
    "ARRANGEMENT": ("DELIMITED",),
    "IMPORTCASES": ("ALL",),
}
_VARIABLES = re.compile(r"""'[^']*'|"[^"]*"|/\s*VAR[A-Z]*\s*=?([^/]*)""", re.IGNORECASE)
_WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")


def get_file(session: Session, text: str) -> None:
    parts = list(subcommands(text, ("FILE", "KEEP", "DROP", "MAP"), first="FILE"))
    if not parts or parts[0][0] != "FILE":
        raise required("FILE")
    session.dataset = session.opened(_source(session, one_text(parts[0][1]), {}))
    for keyword, items in parts[1:]:
        if keyword != "MAP":
            dataset, named = session.dataset, session.dataset.listed(items)
            kept = named if keyword == "KEEP" else [name for name in dataset.variables if name not in named]
            session.dataset = dataset.keeping(kept)


def get_data(session: Session, text: str) -> None:
    """A whole sheet, or a whole delimited file, with names above the data or listed in /VARIABLES."""
    words = [word for match in _VARIABLES.findall(text) for word in match.split()]
    declared, formats = words[::2], list(map(_format, words[1::2]))
    if len(formats) < len(declared):
        raise unexpected(declared[-1])
    rest = _VARIABLES.sub(lambda match: match[0] if match[1] is None else "", text)
    given = each_once(rest, _SHEET + _GUESSING + _TEXT)
    for keyword, allowed in _ONLY.items():
        options(given.get(keyword, ()), allowed, keyword)
    read: ReadOptions = {}
    if sheet := given.get("SHEET"):
        by_index = keyword_of(sheet[0], ["INDEX"])
        read["sheet"] = int(one_number(sheet[1:], "INDEX")) if by_index else one_text(sheet[1:])
    if hidden := options(given.get("HIDDEN", ()), ("IGNORE", "YES", "NO"), "HIDDEN"):
        read["hidden"] = "drop" if "YES" in hidden else "keep"
    if declared:
        first = int(one_number(given["FIRSTCASE"], "FIRSTCASE")) if "FIRSTCASE" in given else 1
        if session.data is None:
            read["header_row"] = max(first - 1, 0)
        elif first > 2:
            raise unsupported(f"/FIRSTCASE={first}")
    source = _source(session, one_text(given.get("FILE", ())), read)
    if not declared:
        session.dataset = session.opened(source)
        return
    columns = _columns_declared(Dataset.of(source), declared, stand_in=session.data is not None)
    session.dataset = session.opened(source, dict(zip(columns, formats, strict=True))).keeping(columns)
    rename(session, {at: new for at, new in zip(columns, declared, strict=True) if folded(at) != folded(new)})


def _format(typed: str) -> Format:
    if (format := Format() if typed.upper() == "AUTO" else Format.of(typed)) is None:
        raise unsupported(f"/VARIABLES … {typed[:40]}")
    return format


def _columns_declared(dataset: Dataset, declared: list[str], *, stand_in: bool) -> list[str]:
    """SPSS names the columns by position. Data that stand in, and have all the names, keep their own."""
    own, found = list(dataset.variables), [dataset.lookup(name) for name in declared]
    if stand_in and all(found):
        return list(map(dataset.find, declared))
    if len(own) == len(declared) and all(name in (None, at) for name, at in zip(found, own, strict=True)):
        return own
    template = N_("/VARIABLES lists {declared}, but the columns of the data are {columns}.")
    raise DataError("columns_differ", template, declared=declared, columns=own)


def _source(session: Session, typed: str, read: ReadOptions) -> Source:
    """The file that the script names, or what stands in for it. The active dataset is put away."""
    if _file_name(typed) in map(_file_name, session.unwritten):
        template = N_(
            "This may read what SAVE would have written, but a script writes no files. Split it here."
        )
        raise FormulaError("get_after_save", template)
    if session.data is None:
        source = _read(session, _located(typed, session.folder), read)
    else:
        source = _stand_in(session, typed, read)
    session.activate(None)
    return source


def _read(session: Session, path: Path, read: ReadOptions) -> Source:
    """The user's options come before the script's."""
    given = {name: value for name, value in session.options.items() if value is not None}
    return open_source(path, **(read | cast(ReadOptions, given)))


def _stand_in(session: Session, typed: str, read: ReadOptions) -> Source:
    """The user's data. If they are a workbook with the sheet that the script names, that sheet."""
    asked = (typed, read.get("sheet"))
    first = session.file_named = session.file_named or asked
    workbook = isinstance(session.data, str | PathLike) and Path(session.data).suffix.lower() in _WORKBOOKS
    if workbook and typed == first[0] and "sheet" in read and session.options.get("sheet") is None:
        try:
            return _read(session, Path(session.data), read)
        except RidgelabError as error:
            if error.code != "unknown_sheet" or asked != first:
                raise
    if asked != first:
        template = N_(
            "The script reads a second table, from '{file}', but {option} can stand in for only one."
        )
        raise DataError("second_file", template, file=typed, option=Option("data"))
    return session.given()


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
    places = (
        [folder / path.name]
        if path.drive.startswith("\\")
        else [folder / path.as_posix(), folder / path.name]
    )
    for place in places:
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
    nothing_more(session, text)
    session.activate(None)


def include(session: Session, text: str) -> None:
    """RIDGEREG is built in, so the file of its macro is not needed. No other file of syntax is run."""
    items = [item for part in parse_parts(text) for item in part]
    path = _windows_path("".join(item.value for item in items if isinstance(item, Text)))
    if not re.fullmatch(r"ridge[\s_-]*reg(ression)?( ?\(\d\))?", path.stem.strip(), re.IGNORECASE):
        raise unsupported(f"INCLUDE '{path.name}'")
