"""A saved study of format 1, which is the page's own choices as JSON.

A page whose server has gone cannot write a study file, so it still saves these, marked as format 2.
"""

import json
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.web.choices import Choices
from ridgelab.web.datasets import DataSet, example_path
from ridgelab.web.work import Work

_OF_ANY_VERSION = {"sheet", "missing", "transpose"}
"""The reading options that still hold once the file has been edited. A line's number, for one, does not."""


def choices_in(text: str, file: str) -> Choices:
    """Format 1 knew only least squares with nothing absorbed, and its studies stay as they were."""
    try:
        mark = json.loads(text)["ridgelab_study"]
    except (ValueError, KeyError, RecursionError):
        mark = None
    if mark not in (1, 2):
        raise not_a_study(file)
    try:
        choices = Choices.parse(text.encode())
    except OptionError:
        raise not_a_study(file) from None
    if mark == 1 and choices.variables and choices.variables.response:
        return replace(choices, variables=replace(choices.variables, family="gaussian", absorb="none"))
    return choices


def not_a_study(file: str) -> OptionError:
    template = N_("{file} is not a study that this version of ridgelab can open.")
    return OptionError("bad_study", template, file=file)


def keys_of_choices(text: str, file: Path) -> dict[str, Any]:
    """The keys of the same study, whose data are looked for beside it."""
    choices = choices_in(text, str(file))
    name = PureWindowsPath(choices.data.name).name if choices.data else ""
    path = example_path() if choices.data and choices.data.example else file.parent / name
    if not (name and path.exists()):
        template = N_("{file} is a study of '{name}'. Put that file in the same folder.")
        raise OptionError("data_not_beside", template, file=str(file), name=name)
    data = DataSet(path, str(path))
    stale = sorted(choices.options.keys() - _OF_ANY_VERSION)
    if stale and choices.data and choices.data.fingerprint != data.fingerprint():
        template = N_(
            "'{name}' has changed since {file} was saved, so its {options} may no longer hold. Open both on "
            "the page, check how the data are read, and save the study again."
        )
        raise OptionError("data_edited", template, file=str(file), name=name, options=stale)
    return Work(choices, data).keys
