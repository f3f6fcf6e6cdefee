"""A file of syntax as a list of commands, by SPSS's interactive rules."""

import re
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

from ridgelab.common.errors import FormulaError, LimitError, Option, OptionError, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import as_ascii
from ridgelab.data.pieces import unreadable_file
from ridgelab.data.text import guess_encoding

MAX_BYTES = 20_000_000
"""An SPSS script of more bytes is refused."""
MAX_COMMANDS = 20_000
"""An SPSS script with more commands is refused."""
MAX_COMMAND_LENGTH = 200_000
"""An SPSS command of more characters is refused."""

Line = tuple[int, str]

_PIECE = re.compile(r"""('[^']*'|"[^"]*")|(/\*.*?(?:\*/|$))|[^'"/]+|.""")
_COMMENT = re.compile(r"\*|comm(e|en|ent)?\b", re.IGNORECASE)
_BEGIN = re.compile(r"beg(?:in?)?\s+(data?|gpl)\s*\.?$", re.IGNORECASE)
_ALWAYS_NEW = re.compile(r"\s*(ridgereg\s|begin\s+(data|gpl)\b)", re.IGNORECASE)
_DATA_LIST = re.compile(r"data?\s+list?\b", re.IGNORECASE)

# A first word alone is not enough, since lists hold variables named weight, sample or aggregate.
# A word in angle brackets may be cut short.
_SHAPES = (
    r"(<COMPUTE>|COUNT|CREATE|RMV)\s+[^\s=]+\s*=",
    r"(<SELECT>|DO|ELSE|END)\s+IF\b|IF\b.*=|<RECODE>.*\(.*=",
    r"(<WEIGHT>|<FILTER>)\s+(BY|OFF)\b|<TEMPORARY>\s*$",
    r"(<SPLIT>|MATCH|ADD|NEW)\s+<FILES>|(<SORT>|N\s+OF)\s+<CASES>",
    r"SAMPLE\s+[0-9.]+\s*(FROM\b|$)|USE\s+(ALL\s*$|[0-9]+\s+THRU\b)",
    r"<MISSING>\s+<VALUES>|(<RENAME>|<DELETE>|<DESCRIPTIVES>|<CORRELATIONS>|RANK|FLIP)[\s/]+<VARIABLES>",
    r"(GET|INCLUDE|INSERT)\s*(FILE\b|DATA\b|'')|AGGREGATE[\s/]+<OUTFILE>",
    r"DATA\s+LIST\b|DATASET\s+(<ACTIVATE>|NAME\b|COPY\b)|DO\s+<REPEAT>|MODEL\s+<PROGRAM>",
    r"(VARSTOCASES|CASESTOVARS|AUTORECODE|CURVEFIT|RIDGEREG|(?-i:CORRELATIONS|REGRESSION))\b",
    r"<REGRESSION>[\s/]+(<DEPENDENT>|<MISSING>|<VARIABLES>)|REGRESSION\s*$",
)


@dataclass(frozen=True)
class Command:
    lines: tuple[Line, ...]
    """Numbered, and without comments or the final period."""
    typed: str
    """The same lines as they stand in the script."""
    data: tuple[Line, ...] | None = None
    """For DATA LIST, the lines between BEGIN DATA and END DATA."""

    @property
    def line(self) -> int:
        return self.lines[0][0]

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.lines).strip()

    @property
    def is_comment(self) -> bool:
        return _COMMENT.match(self.text) is not None


def at_line(line: int, error: RidgelabError) -> RidgelabError:
    """The same kind of error, saying where in the script it arose."""
    return type(error)(error.code, N_("Line {line} of the script: {cause}"), line=line, cause=error)


def read_script(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise unreadable_file(str(path), error) from None
    _check_length(len(raw))
    encoding = encoding or guess_encoding(raw)
    try:
        text = raw.decode(encoding)
    except (LookupError, ValueError):
        text = "\0"
    if "\0" in text:
        raise OptionError(
            "script_not_text",
            N_(
                "{file} cannot be read as SPSS syntax in {encoding}. Give a .sps file, and name its "
                "encoding with {option} if need be. The data go after {data}."
            ),
            file=str(path),
            encoding=encoding,
            option=Option("script_encoding"),
            data=Option("data"),
        )
    return text, encoding.replace("_", "-")


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise LimitError(
            "script_too_long",
            N_(
                "The script is longer than the limit of {limit} MB. Put its data in a file, and use {option}."
            ),
            option=Option("data"),
            limit=MAX_BYTES // 10**6,
        )


def split(text: str) -> list[Command]:
    """The commands and comments. Each ends with a line that ends in a period, or at a blank line."""
    _check_length(len(text))
    typed = re.split(r"\r\n|\r|\n", text.lstrip("\ufeff").rstrip("\x1a"))
    lines = deque(enumerate(typed, 1))
    commands: list[Command] = []
    ended = True
    while lines:
        number, raw = lines.popleft()
        if not (first := _cleaned(raw)).strip():
            continue
        if block := _BEGIN.match(first.strip()):
            _attach(commands, number, _block(lines, number, block[1]))
            continue
        own, had_period = _rest_of_command((number, raw), lines)
        if commands and _continues(commands[-1], ended, first.lstrip()[0]):
            own = [*commands.pop().lines, *own]
        commands.append(Command(tuple(own), "\n".join(typed[at - 1] for at, _ in own)))
        ended = had_period
        _check_size(commands)
    return commands


def _continues(previous: Command, had_period: bool, initial: str) -> bool:
    """Whether a line that no command could start with belongs to the one before.

    Syntax copied from a web page is often double-spaced, and a comment may go on after a full-width period.
    """
    return not initial.isascii() if previous.is_comment else initial == "/" and not had_period


def _cleaned(raw: str) -> str:
    """A line without /* comments */, and with ASCII for full-width signs outside quotation marks."""
    return "".join(piece[1] or (" " if piece[2] else as_ascii(piece[0])) for piece in _PIECE.finditer(raw))


def _rest_of_command(first: Line, lines: deque[Line]) -> tuple[list[Line], bool]:
    """The lines of one command, and whether a period ended it.

    Textbooks often print INCLUDE and RIDGEREG with no period between them, which can be read only one way.
    """
    comment = _COMMENT.match(as_ascii(first[1]).lstrip()) is not None
    own, (number, raw) = [], first
    while raw.strip():
        text = (as_ascii(raw) if comment else _cleaned(raw)).rstrip()
        own.append((number, text.removesuffix(".")))
        if text.endswith("."):
            return own, True
        if not lines or (not comment and _ALWAYS_NEW.match(as_ascii(lines[0][1]))):
            break
        number, raw = lines.popleft()
    return own, False


def _block(lines: deque[Line], start: int, word: str) -> tuple[Line, ...] | None:
    """The lines of BEGIN DATA, or None for the lines of a chart."""
    name = "GPL" if word.upper() == "GPL" else "DATA"
    end = re.compile(rf"\s*end\s+{name}\s*\.?\s*$", re.IGNORECASE)
    inside: list[Line] = []
    while lines:
        number, raw = lines.popleft()
        if end.match(as_ascii(raw)):
            return tuple(inside) if name == "DATA" else None
        inside.append((number, raw))
    unclosed = FormulaError(
        "block_not_ended", N_("{begin} has no {end} after it."), begin=f"BEGIN {name}", end=f"END {name}"
    )
    raise at_line(start, unclosed)


def _attach(commands: list[Command], line: int, data: tuple[Line, ...] | None) -> None:
    if data is None:
        return
    for index in reversed(range(len(commands))):
        if _DATA_LIST.match(commands[index].text):
            if commands[index].data is not None:
                break
            commands[index] = replace(commands[index], data=data)
            return
    raise at_line(line, misplaced("BEGIN DATA", "DATA LIST"))


def misplaced(command: str, needed: str) -> FormulaError:
    return FormulaError(
        "misplaced_command", N_("{command} needs {needed} before it."), command=command, needed=needed
    )


def _check_size(commands: list[Command]) -> None:
    if len(commands) > MAX_COMMANDS or len(commands[-1].text) > MAX_COMMAND_LENGTH:
        error = LimitError(
            "script_too_long",
            N_("A script can have {commands} commands, each of up to {length} characters. Split it up."),
            commands=MAX_COMMANDS,
            length=MAX_COMMAND_LENGTH,
        )
        raise at_line(commands[-1].line, error)


def _any_length(word: re.Match[str]) -> str:
    return rf"({'|'.join(word[1][:end] for end in range(3, len(word[1]) + 1))})\b"


_START = re.compile(re.sub(r"<(\w+)>", _any_length, "|".join(_SHAPES)), re.IGNORECASE)
QUOTED = re.compile("'[^']*'|\"[^\"]*\"")
_HEAD = 500


def swallowed(command: Command) -> int | None:
    """The first line on which another command seems to start, as it does where a period is left out."""
    last = 1 if command.is_comment else None
    for number, text in command.lines:
        sentences = re.split(r"\.\s", QUOTED.sub("''", text))
        if any(_START.match(each.lstrip()[:_HEAD]) for each in sentences[number == command.line : last]):
            return number
    return None
