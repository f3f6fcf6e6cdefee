"""The study file that the page saves, and any study file as the page opens it.

Its keys are the study. Its [page] table has the choices that gave them, so that it opens without its data,
and opens half finished. Those choices hold only while the keys are as they were saved.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from ridgelab.common.errors import RidgelabError
from ridgelab.common.i18n import _, current_language
from ridgelab.common.result import plain
from ridgelab.report.reproduce import study_text
from ridgelab.study_file.keys import PAGE, keys_of
from ridgelab.study_file.text import table_in
from ridgelab.web import format_1
from ridgelab.web.choices import Choices, File, Variables
from ridgelab.web.words import READING
from ridgelab.web.work import Work
from ridgelab.web.written import as_typed

FORMAT = 2


def keys_to_run(work: Work) -> dict[str, Any]:
    """Those of the study, and of its Word report."""
    return {**work.keys, "output": work.file_name("report.docx"), "lang": current_language()}


def saved(work: Work) -> tuple[str, str | None]:
    """The text of the file and, if the study is not yet one that can be run, what to say of that."""
    keys, note = {"data": work.data.name}, None
    try:
        keys = keys_to_run(work)
    except RidgelabError as error:
        note = _("The study is saved, but is not finished. {cause}", cause=error.message())
    data = replace(work.choices.data or File(name=work.data.name), key="")
    choices = replace(work.choices, data=data, new_rows=None, new_options={}, written="")
    stated = _without_blanks(replace(choices, scenarios=()) if "scenarios" in keys else choices)
    text = study_text(keys)
    page = {"format": FORMAT, "keys": _digest(table_in(text, "")), "choices": stated}
    comment = _("For the web page alone. If you edit the lines above, it takes the study from them.")
    return f"{text}\n# {comment}\n{study_text({PAGE: page})}", note


def _without_blanks(choices: Choices) -> str:
    def stated(value: object) -> object:
        if isinstance(value, dict):
            return {name: stated(each) for name, each in value.items() if each}
        return list(map(stated, value)) if isinstance(value, list) else value

    return json.dumps(stated(plain(choices)), ensure_ascii=False)


def _digest(keys: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(keys, sort_keys=True, default=str).encode()).hexdigest()[:16]


def choices_in(text: str, file: str) -> Choices:
    """A file that was written or edited by hand stays `written`, until its data are open."""
    if text.lstrip().startswith("{"):
        return format_1.choices_in(text, file)
    table = table_in(text, file)
    page = table.get(PAGE, {})
    if not isinstance(page, dict) or page.get("format", FORMAT) != FORMAT:
        raise format_1.not_a_study(file)
    try:
        earlier = Choices.parse(str(page.get("choices", "{}")).encode())
    except RidgelabError:
        earlier, page = Choices(), {}
    study = {name: value for name, value in table.items() if name != PAGE}
    if page.keys() == {"format", "keys", "choices"} and page["keys"] == _digest(study):
        return replace(earlier, scenarios=tuple(map(tuple, table.get("scenarios", earlier.scenarios))))
    keys = keys_of(table, file)
    name = PureWindowsPath(keys["data"]).name
    return Choices(
        data=earlier.data if earlier.data and earlier.data.name == name else File(name=name),
        options={option: as_typed(keys[option]) for option in READING if keys.get(option) is not None},
        variables=Variables(),
        curve=earlier.curve,
        written=text,
    )
