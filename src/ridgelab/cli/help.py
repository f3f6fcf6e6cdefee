"""The text of --help, in the user's language. It shows what most people need, and --help-all the rest."""

import inspect
import re
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from cyclopts import Argument, Group

from ridgelab.cli.commands import COMMANDS, NAMES, NO_NEGATIVES, application
from ridgelab.common.i18n import N_, _
from ridgelab.report.render.text import width, wrap

Entry = tuple[str, str]
"""A command or an option as it is typed, and what it is for."""

_MAIN_COMMANDS = ("analyze", "serve", "describe", "ols", "ridge", "models", "forecast")
_MAIN_SHARED_OPTIONS = {
    "--drop",
    "--time",
    "--group",
    "--output",
    "--lang",
    "--define",
    "--save",
    "--sheet",
    "--where",
}
"""Of the options that many commands share, those in the short help."""
_MINOR_OPTIONS = {
    "--keep",
    "--seed",
    "--holds",
    "--anchor",
    "--blocks",
    "--by",
    "--also",
    "--mediators",
    "--errors",
}
"""Of a command's own options, those left to the long help."""

_NARROWEST, _WIDEST = 60, 110
_ARGUMENTS = Group(N_("Arguments"), sort_key=-1)
_OPTIONS = Group(N_("Options"), sort_key=0)
_EXAMPLES = (
    'ridgelab analyze data.csv "y ~ . - year" -o report.docx',
    'ridgelab ridge data.xlsx "y ~ x2 + x3 + x4" --k 0.08',
    "ridgelab analyze --help",
)


class Help(NamedTuple):
    usage: str
    paragraphs: Sequence[str]
    examples: Sequence[str]
    sections: Mapping[str, list[Entry]]
    """By heading."""
    more: Sequence[str] = ()
    """Lines that say how to see what is left out."""


def help_for(words: Sequence[str]) -> str:
    """The help that a command line asks for. `ridgelab help all` is `ridgelab --help-all`."""
    whole = "--help-all" in words or ("help" in words[:1] and "all" in words)
    name = next((word for word in words if word in NAMES), None)
    return _laid_out(overview(whole) if name is None else of_command(name, whole))


def overview(whole: bool = True) -> Help:
    """The help of `ridgelab` itself."""
    about = _(
        "Regression for collinear predictors: least squares, diagnosis, ridge, and a report fit for a paper."
    )
    sections = {
        _(heading): [(name, _(summary)) for name, _module, summary in listed]
        for heading, listed in COMMANDS.items()
    }
    if not whole:
        summaries = {name: summary for entries in sections.values() for name, summary in entries}
        sections = {_("Main commands"): [(name, summaries[name]) for name in _MAIN_COMMANDS]}
    sections[_("Options")] = [
        ("--help, -h", _("Show this help, or a command's.")),
        ("--help-all", _("Show every command, or every option of a command.")),
        ("--version", _("Show the version.")),
        ("--lang LANG", _("en, zh or ja. By default, the locale's.")),
    ]
    more = _("All {count} commands, with the lasso, diagnostics, curves and SPSS syntax:", count=len(NAMES))
    return Help(
        "ridgelab COMMAND", [about], _EXAMPLES, sections, () if whole else (more, "  ridgelab help all")
    )


def of_command(name: str, whole: bool = True) -> Help:
    """The help of one command: its docstring, whose examples are fenced, and its options by group."""
    app = application()[name]
    docstring = inspect.cleandoc(app.default_command.__doc__ or "")
    prose, examples, _rest = docstring.split("```")
    collection = app.assemble_argument_collection(default_parameter=NO_NEGATIVES)
    arguments = sorted((each for each in collection if each.show), key=lambda each: _group(each).sort_key)
    shown = [each for each in arguments if whole or _is_main(each, docstring)]
    sections: dict[str, list[Entry]] = {}
    for argument in shown:
        group = _group(argument) if whole or _is_bare(argument) else _OPTIONS
        sections.setdefault(_(group.name), []).append((_typed(argument), _purpose(argument)))
    usage = [_typed(each) if each.required else f"[{_typed(each)}]" for each in arguments if _is_bare(each)]
    count = sum(not _is_bare(each) for each in arguments)
    more = _("All {count} options, with those for reading the file:", count=count)
    return Help(
        " ".join(["ridgelab", name, *usage]),
        [_(each) for each in prose.strip().split("\n\n")],
        examples.strip().split("\n"),
        sections,
        (more, f"  ridgelab {name} --help-all") if len(shown) < len(arguments) else (),
    )


def _is_main(argument: Argument, docstring: str) -> bool:
    """The short help explains every option that its own prose and examples use."""
    if argument.name in re.findall(r"--[\w-]+", docstring):
        return True
    if _group(argument) in (_ARGUMENTS, _OPTIONS):
        return argument.name not in _MINOR_OPTIONS
    return argument.name in _MAIN_SHARED_OPTIONS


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


def _laid_out(page: Help) -> str:
    room = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)
    column = 4 + max(width(typed) for entries in page.sections.values() for typed, _text in entries)
    parts = [
        [_("Usage: {usage} [options]", usage=page.usage)],
        *(wrap(each, room) for each in page.paragraphs),
        [_("Examples"), *(f"  {each}" for each in page.examples)],
    ]
    for heading, entries in page.sections.items():
        lines = [
            f"  {typed}".ljust(column) + f"\n{' ' * column}".join(wrap(text, room - column))
            for typed, text in entries
        ]
        parts.append([heading, *lines])
    return "\n\n".join("\n".join(lines) for lines in [*parts, page.more] if lines)
