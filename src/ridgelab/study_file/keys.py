"""The keys of a study file, checked, and their values as Python takes them.

A value means what the same text means on a command line. It may also be a TOML number, list or table.
"""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ridgelab.common import lists
from ridgelab.common.errors import OptionError
from ridgelab.common.files import expanded
from ridgelab.common.i18n import N_
from ridgelab.common.options import FORMS, Form, declared
from ridgelab.fitting.selection.method import tuning_options
from ridgelab.study.options import StudyOptions
from ridgelab.study_file.plan import KEYS

PAGE = "page"
"""The table in which the page keeps what is no part of the study, such as a curve that was tried."""

_PATHS = ("data", "scenarios", "output", "save")
_LISTS_AS_TEXT = ("absorb", "names", "missing", "leave_out")
_LISTED: tuple[Form, ...] = ("items", "numbers_or_name", "shares", "symbols", "signs", "bounds")
_TAKEN_FOR_DATA = ("file", "filename", "data_file", "path", "input")
_OF_TERMS = ("symbols", "signs", "bounds")
_DOT = re.compile(r"[~+]\s*\.(?!\w)")
_FORMS: dict[str, Form] = {
    **{name: takers[0][1].metadata["form"] for name, takers in tuning_options().items()},
    **{each.name: each.metadata["form"] for each in declared(StudyOptions)},
    **FORMS,
}


def keys_of(table: Mapping[str, Any], file: str) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for typed, value in table.items():
        if (name := _name(typed)) == PAGE:
            for entry in value if isinstance(value, dict) else ():
                if _name(entry) in KEYS:
                    raise _strayed(entry, PAGE, file)
            continue
        if name not in KEYS:
            raise _unknown(typed, file)
        if name in keys:
            raise OptionError("named_twice", N_("{option} names '{name}' twice."), option=file, name=name)
        _check_none_strayed(name, table, file)
        keys[name] = _value(name, value)
    for name in ("data", "formula"):
        if not keys.get(name):
            template = N_(
                '{file} has no {key}. It needs lines such as data = "data.csv" and formula = "y ~ x".'
            )
            raise OptionError("study_incomplete", template, file=file, key=name)
    return keys


def located(keys: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """With each path taken from the `folder` of the study file."""
    paths = {name: keys[name] for name in _PATHS if isinstance(keys.get(name), str) and keys[name] != "-"}
    return {**keys, **{name: str(folder / expanded(path)) for name, path in paths.items()}}


def _name(typed: str) -> str:
    return typed.lower().lstrip("-").replace("-", "_")


def _unknown(typed: str, file: str) -> OptionError:
    name = "data" if _name(typed) in _TAKEN_FOR_DATA else _name(typed)
    if nearest := difflib.get_close_matches(name, KEYS, n=1):
        template = N_("{file} has the unknown key '{key}'. Did you mean '{nearest}'?")
        return OptionError("unknown_key", template, file=file, key=typed, nearest=nearest[0])
    template = N_("{file} has the unknown key '{key}'. The keys are the options of '{help}'.")
    return OptionError("unknown_key", template, file=file, key=typed, help="ridgelab analyze --help-all")


def _check_none_strayed(name: str, table: Mapping[str, Any], file: str) -> None:
    """TOML puts every line below [define] into that table, where `where = …` would pass for a variable.

    So an entry that has the name of a key must be a variable that the study mentions. A dot may stand for
    any column, so a table of terms is then left to refuse a name that is not in the model.
    """
    entries = table.get(name)
    if not isinstance(entries, dict) or (name in _OF_TERMS and _DOT.search(str(table.get("formula")))):
        return
    others = [value for value in table.values() if not isinstance(value, dict)]
    mentioned = set(re.findall(r"\w+", str([*others, *entries.values()])))
    for entry in entries:
        if _name(entry) in KEYS and entry not in mentioned:
            raise _strayed(entry, name, file)


def _strayed(key: str, table: str, file: str) -> OptionError:
    template = N_("In {file}, '{key}' stands below [{table}], and so belongs to it. Move it above.")
    return OptionError("key_in_table", template, file=file, key=key, table=table)


def _value(name: str, value: object) -> object:
    form = _FORMS.get(name, "text")
    if form == "switch":
        if not isinstance(value, bool):
            raise _unusable(name, value)
        return value or None
    if value == []:
        return None
    if name == "scenarios" and isinstance(value, list):
        return _grid(value)
    if form == "definitions" and isinstance(value, dict):
        return {key: _text(name, each) for key, each in value.items()}
    if form in ("definitions", "expressions"):
        return _each(name, value)
    if form == "blocks":
        return [lists.items(_listed(name, one)) for one in (value if isinstance(value, list) else [value])]
    takes_a_list = name in _LISTS_AS_TEXT or form in _LISTED
    if not takes_a_list and isinstance(value, list) and len(value) == 1:
        value = value[0]
    return lists.parsed(name, form, _listed(name, value) if takes_a_list else _text(name, value))


def _each(name: str, value: object) -> list[str]:
    return [_text(name, one) for one in (value if isinstance(value, list) else [value])]


def _text(name: str, value: object) -> str:
    if isinstance(value, list | dict) or (isinstance(value, bool) and name != "event"):
        raise _unusable(name, value)
    if name in _PATHS and re.search(r"[\0-\x1f]", str(value)):
        template = N_("Put a path with backslashes between single quotes, as in {key} = 'thesis\\new.csv'.")
        raise OptionError("path_with_escapes", template, key=name)
    return str(value)


def _listed(name: str, value: object) -> str:
    """A list or a table as a command line has it: x1,x2 or x1=P,x2=A or x1=0:1."""
    if isinstance(value, dict):
        if name == "bounds":
            value = {key: ":".join(_each(name, ends)) for key, ends in value.items()}
        value = [f"{key}={item}" for key, items in value.items() for item in _each(name, items)]
    return lists.joined(_each(name, value)) if isinstance(value, list) else _text(name, value)


def _grid(rows: list[object]) -> tuple[tuple[str, ...], ...]:
    """The scenarios, as a row of names and rows of cells, or as a [[scenarios]] table for each row."""
    if tables := [row for row in rows if isinstance(row, dict)]:
        names = list(dict.fromkeys(name for row in tables for name in row))
        rows = [
            names,
            *([row.get(name, "") for name in names] if isinstance(row, dict) else row for row in rows),
        ]
    return tuple(tuple(_each("scenarios", row)) for row in rows)


def _unusable(name: str, value: object) -> OptionError:
    return OptionError(
        "bad_key_value",
        N_("{option} cannot be '{value}'. See '{help}'."),
        option=name,
        value=str(value)[:200],
        help="ridgelab analyze --help-all",
    )
