"""The text of a study file, which is TOML, as a table of keys."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from ridgelab.common.errors import LimitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.pieces import unreadable_file
from ridgelab.data.text import guess_encoding

MAX_STUDY_BYTES = 4 * 2**20
"""A study file of more bytes than this is refused."""

_TEXTS_AND_KEYS = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#[^\n]*'''
    r"""|(?:^|(?<=[{,]))(?P<indent>[ \t\u3000]*+)(?P<key>[^\s"'#=,{}\[\]][^\n"'#=,{}\[\]]*+)(?==)""",
    re.DOTALL | re.MULTILINE,
)
_WIDE_MARKS = re.compile("[“”‘’＝，［］【】「」\u3000]")


def text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_STUDY_BYTES + 1)
    except OSError as error:
        raise unreadable_file(str(path), error) from None
    if len(content) > MAX_STUDY_BYTES:
        template = N_("{file} is larger than {limit} MiB, which is the limit for a study file.")
        raise LimitError("study_too_large", template, file=str(path), limit=MAX_STUDY_BYTES // 2**20)
    return text_in(content)


def text_in(content: bytes) -> str:
    return content.decode(guess_encoding(content), "backslashreplace").removeprefix("\ufeff")


def table_in(text: str, file: str) -> dict[str, Any]:
    """TOML wants quotes round a key such as 密度, which nobody types, so they are put in first."""
    try:
        return tomllib.loads(_TEXTS_AND_KEYS.sub(_with_key_quoted, text))
    except (ValueError, RecursionError) as error:
        lines = text.strip("\n").split("\n") if "end of document" in str(error) else text.split("\n")
        place = re.search(r"at line (\d+)", str(error))
        number = int(place[1]) if place else len(lines)
        line = lines[number - 1].strip()[:200]
        raise OptionError(
            "bad_study_file", _cause(line, str(error)), file=file, line=number, text=line
        ) from None


def _with_key_quoted(found: re.Match[str]) -> str:
    if found["key"] is None:
        return found[0]
    return json.dumps(found["key"].strip(), ensure_ascii=False)


def _cause(line: str, complaint: str) -> str:
    if re.search("overwrite|twice|Duplicate", complaint):
        return N_("Line {line} of {file} gives a key a second time: {text}")
    if "\\" in line:
        return N_(
            "Line {line} of {file} cannot be read: {text}. Put a path with backslashes between single "
            "quotes, as in data = 'C:\\thesis\\data.xlsx'."
        )
    if _WIDE_MARKS.search(line):
        return N_(
            "Line {line} of {file} cannot be read: {text}. Outside the text itself, type the quotes, commas, "
            "brackets, blanks and = in half-width characters."
        )
    return N_(
        "Line {line} of {file} cannot be read: {text}. A study file has lines such as "
        'formula = "y ~ x1 + x2", '
        "with any text between quotes."
    )
