"""The text of --help, in the user's language."""

import inspect
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from cyclopts import App, Argument, Group

from ridgelab.cli.usage import NO_NEGATIVES
from ridgelab.common.i18n import N_, _
from ridgelab.report.render.text import width, wrap

Entry = tuple[str, str]
"""A command or an option as it is typed, and what it is for."""

_WIDEST = 110
_ARGUMENTS = Group(N_("Arguments"), sort_key=-1)
_OPTIONS = Group(N_("Options"), sort_key=0)
_EXAMPLES = (
    'ridgelab analyze data.csv "y ~ . - year" -o report.docx',
    'ridgelab ridge data.xlsx "y ~ x2 + x3 + x4" --k 0.08',
    "ridgelab ridge --help",
)


def overview(commands: Mapping[str, Sequence[tuple[str, str, str]]]) -> str:
    """The help of `ridgelab` itself."""
    about = _(
        "Regression for collinear predictors: least squares, diagnosis, ridge, and a report fit for a paper."
    )
    sections = {
        _(heading): [(name, _(summary)) for name, _place, summary in listed]
        for heading, listed in commands.items()
    }
    sections[_("Options")] = [
        ("--help, -h", _("Show this help, or a command's.")),
        ("--version", _("Show the version.")),
        ("--lang LANG", _("en, zh or ja. By default, the locale's.")),
    ]
    return _page("ridgelab COMMAND", [about], _EXAMPLES, sections)


def of_command(name: str, app: App) -> str:
    """The help of one command: its docstring, whose examples are fenced, and its options by group."""
    prose, examples, _rest = inspect.cleandoc(app.default_command.__doc__ or "").split("```")
    collection = app.assemble_argument_collection(default_parameter=NO_NEGATIVES)
    arguments = [each for each in collection if each.show]
    sections: dict[str, list[Entry]] = {}
    for argument in sorted(arguments, key=lambda each: _group(each).sort_key):
        sections.setdefault(_(_group(argument).name), []).append((_typed(argument), _purpose(argument)))
    usage = [_typed(each) if each.required else f"[{_typed(each)}]" for each in arguments if _is_bare(each)]
    paragraphs = [_(each) for each in prose.strip().split("\n\n")]
    return _page(" ".join(["ridgelab", name, *usage]), paragraphs, examples.strip().split("\n"), sections)


def _is_bare(argument: Argument) -> bool:
    return not argument.name.startswith("-")


def _group(argument: Argument) -> Group:
    groups = cast(tuple[Group, ...], argument.parameter.group or ())
    own = [each for each in groups if each.sort_key]
    return _ARGUMENTS if _is_bare(argument) else next(iter(own), _OPTIONS)


def _typed(argument: Argument) -> str:
    names = ", ".join(argument.names)
    takes_a_value = not _is_bare(argument) and not argument.is_flag()
    return f"{names} …" if takes_a_value else names


def _purpose(argument: Argument) -> str:
    """The description, and the default in brackets."""
    text, default = _(argument.parameter.help or ""), argument.field_info.default
    shown = default if type(default) in (int, float) else argument.parameter.show_default
    return text if shown is None else f"{text} [{shown}]"


def _page(
    usage: str, paragraphs: Iterable[str], examples: Iterable[str], sections: Mapping[str, list[Entry]]
) -> str:
    room = min(max(shutil.get_terminal_size().columns, 60), _WIDEST)
    column = 4 + max(width(typed) for entries in sections.values() for typed, _text in entries)
    parts = [
        _("Usage: {usage} [options]", usage=usage),
        *("\n".join(wrap(each, room)) for each in paragraphs),
    ]
    parts.append("\n".join([_("Examples"), *(f"  {each}" for each in examples)]))
    for heading, entries in sections.items():
        lines = [
            f"  {typed}".ljust(column) + f"\n{' ' * column}".join(wrap(text, room - column))
            for typed, text in entries
        ]
        parts.append("\n".join([heading, *lines]))
    return "\n\n".join(parts)
