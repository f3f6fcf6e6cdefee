"""The commands that bring in data, or choose among datasets."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import cast

from ridgelab.common.errors import DataError, FormulaError, Option
from ridgelab.common.files import expanded
from ridgelab.common.i18n import N_
from ridgelab.data import Origin, ReadOptions, Source, open_source
from ridgelab.data.files import file_source
from ridgelab.data.options import settle
from ridgelab.model.formula.spelling import folded
from ridgelab.model.formula.tree import Name, Text
from ridgelab.spss_syntax.dialect import Dialect
from ridgelab.spss_syntax.grammar import parse_parts
from ridgelab.spss_syntax.keywords import (
    items_of,
    one_text,
    options,
    required,
    spelled,
    subcommands,
    unsupported,
)
from ridgelab.spss_syntax.session import Session
from ridgelab.spss_syntax.transformations import nothing_more


def get_file(session: Session, text: str) -> None:
    parts = list(subcommands(text, ("FILE", "KEEP", "DROP", "MAP"), first="FILE"))
    if not parts or parts[0][0] != "FILE":
        raise required("FILE")
    source = named_source(session, one_text(parts[0][1]), partial(read_file, session, read={}))
    session.dataset = session.opened(source)
    for keyword, items in parts[1:]:
        if keyword != "MAP":
            dataset, named = session.dataset, session.dataset.listed(items)
            kept = named if keyword == "KEEP" else [name for name in dataset.variables if name not in named]
            session.dataset = dataset.keeping(kept)


def named_source(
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


def read_file(session: Session, path: Path, read: ReadOptions, dialect: Dialect | None = None) -> Source:
    """The user's options come before the script's."""
    read = read | cast(
        ReadOptions, {key: value for key, value in session.options.items() if value is not None}
    )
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
