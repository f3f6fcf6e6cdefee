"""The options that say how to read a file."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from ridgelab.common import lists
from ridgelab.common.errors import Option, OptionError, check_choice
from ridgelab.common.i18n import N_

SEPARATORS = {",": ",", ";": ";", "|": "|", "tab": "\t", "\t": "\t", "\\t": "\t", "blank": " ", " ": " "}

NO_CODES = "none"
"""Among the codes for missing: any other number is data, however like a code it looks."""

_TWO_NUMBERS_OR_ONE = re.compile(r"(?<![^=,，、\s])([-+−]?)([0-9]+),([0-9]+)(?=\s*(?:[,，、]|$))")


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of `open_source`. None, or leaving one out, lets the file decide."""

    sheet: str | int | None
    """A workbook's sheet, by name or by position from 1."""
    encoding: str | None
    """A text file's encoding, such as "gb18030"."""
    separator: str | None
    """What stands between the cells of a text file: ",", ";", "|", "tab" or "blank"."""
    decimal: str | None
    """The decimal mark: "." or ","."""
    date_order: str | None
    """How to read 01/02/2024: "dmy", "mdy" or "ymd"."""
    header_row: int | None
    """The line or sheet row that holds the names, from 1. With 0 there is none, and they are v1, v2, ..."""
    data_row: int | None
    """The line or sheet row where the data start, below a row of units."""
    names: str | list[str] | tuple[str, ...] | None
    """Names to use in place of the file's own, as a sequence or joined by commas."""
    missing: str | list[str] | tuple[str, ...] | None
    """Further spellings of a missing value, as a sequence or joined by commas: "-999" in any column, or
    "age=99" in one. With "none" or "age=none", a number that looks like such a code is data."""
    totals: str | None
    """What to do with rows that may be totals: "drop" them all, "keep" them all, or leave out only those
    that are "certain", because label and arithmetic agree."""
    leave_out: str | int | Sequence[str | int] | None
    """Rows to leave out, by line or by label, as in "5,12-14,World". A frame's lines are its rows, from 1."""
    hidden: str | None
    """With "drop", the rows and columns that a sheet hides are left out. With "keep", they are data."""
    transpose: bool | None
    """Whether the variables are in rows. By default they are if the formula names rows and no column."""
    empty_rows: str | None
    """With "keep", an empty row inside the table is a row of missing values, and keeps its place."""
    scheduler: str | None
    """The address of a Dask scheduler whose workers read a folder of files."""


@dataclass(frozen=True)
class ReadSettings:
    """`ReadOptions`, checked and each in one form."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header_row: int | None = None
    data_row: int | None = None
    names: tuple[str, ...] | None = None
    missing: tuple[str, ...] = ()
    """Split at every comma. `missing_codes` reads what was given by the table's decimal mark."""
    totals: str | None = None
    empty_rows: str | None = None
    transpose: bool | None = None
    leave_out: tuple[str, ...] = ()
    hidden: str | None = None
    scheduler: str | None = None
    formula: str = ""
    rewrite: Callable[[bytes], bytes] | None = None
    """Turns whole lines of a text file, in UTF-8, into the same lines of CSV."""
    given: tuple[tuple[str, object], ...] = ()


def settle(options: ReadOptions, formula: str = "") -> ReadSettings:
    """Check the options that were given."""
    given = {name: value for name, value in options.items() if value is not None}
    # Commands set `empty_rows` themselves, so it is no part of a command that reproduces a result.
    shown = {name: value for name, value in given.items() if name != "empty_rows"}
    checked = {name: _checked(name, value) for name, value in given.items()}
    if re.search(r"\d, \d", codes := missing_given(given.items())):  # A command would lose the blank.
        shown["missing"] = codes
    return ReadSettings(**checked, given=tuple(shown.items()), formula=formula)


def missing_given(options: Iterable[tuple[str, object]]) -> str:
    """The `missing` among the options that a source was opened with, as one text."""
    given = dict(options).get("missing", "")
    return given if isinstance(given, str) else lists.joined(_checked("missing", given))


def missing_codes(text: str, decimal: str | None = ".") -> list[str]:
    """The items of `missing`, for a table with this decimal mark, or with one that is not known.

    Beside decimal commas, -99,9 is one code, and 98,99 may be one or two. Where the mark is not known, as in
    a workbook, only the first is in doubt.
    """

    def settled(pair: re.Match[str]) -> str:
        sign, whole, fraction = pair.groups()
        nines = set(whole + fraction) == {"9"} and len(fraction) <= len(whole)
        if decimal == "." or (decimal is None and not nines):
            return pair[0]
        if decimal == "," and nines:
            return f"`{pair[0]}`"
        raise OptionError(
            "ambiguous_missing_code",
            N_(
                "In {option}, '{text}' may be one code or two. Write {one} for one, or put a blank after "
                "the comma for two: '{two}'."
            ),
            option=Option("missing"),
            text=pair[0],
            one=f"{sign}{whole}.{fraction}",
            two=f"{sign}{whole}, {fraction}",
        )

    return lists.items(_TWO_NUMBERS_OR_ONE.sub(settled, text))


def _checked(name: str, value: object) -> Any:
    """The value of an option as `ReadSettings` holds it."""
    check_choice("option", name, tuple(ReadOptions.__annotations__))
    flag = Option(name)
    match name:
        case "separator":
            if str(value) not in SEPARATORS:
                check_choice(flag, value, (",", ";", "|", "tab", "blank"))
            return SEPARATORS[str(value)]
        case "decimal":
            check_choice(flag, value, (".", ","))
        case "date_order":
            check_choice(flag, value, ("dmy", "mdy", "ymd"))
        case "totals":
            check_choice(flag, value, ("keep", "drop", "certain"))
        case "empty_rows" | "hidden":
            check_choice(flag, value, ("keep", "drop"))
        case "header_row" | "data_row":
            return _line_number(flag, value)
        case "transpose":
            return bool(value)
        case "names" | "missing" | "leave_out":
            if isinstance(value, Mapping):
                value = [f"{column}={item}" for column, each in value.items() for item in lists.items(each)]
            return tuple(str(item).strip() for item in lists.items(value))
        case "encoding":
            return _encoding(str(value))
    return str(value)


def _line_number(flag: str, value: object) -> int:
    if not (str(value).isdecimal() and len(str(value)) < 10):
        raise OptionError(
            "bad_line_number", N_("{option} needs a line number, not '{value}'."), option=flag, value=value
        )
    return int(str(value))


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "backslashreplace")
    except (LookupError, ValueError):
        raise OptionError(
            "unknown_encoding",
            N_("'{encoding}' is not an encoding. Try utf-8, utf-16, gb18030, big5, cp932 or cp1252."),
            encoding=name,
            option=Option("encoding"),
        ) from None
    return codecs.lookup(name).name
