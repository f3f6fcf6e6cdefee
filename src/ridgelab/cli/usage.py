"""Parsing a command line. One that cannot be parsed becomes an error in the user's language."""

import difflib
from collections.abc import Callable, Sequence
from functools import partial

from cyclopts import exceptions

from ridgelab.cli.commands import NAMES, application
from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_


def parsed_command(words: Sequence[str]) -> Callable[[], None]:
    """The command that `words` name, with its arguments."""
    try:
        command, bound, _ignored = application().parse_args(words, print_error=False, exit_on_error=False)
    except exceptions.CycloptsError as error:
        raise _usage_error(error, words) from error
    return partial(command, *bound.args, **bound.kwargs)


def _usage_error(error: exceptions.CycloptsError, words: Sequence[str]) -> OptionError:
    if words[0].startswith("-"):
        return OptionError(
            "usage",
            N_("The command comes first, and options such as {option} after it. See '{help}'."),
            option=words[0],
            help="ridgelab --help",
        )
    if words[0] not in NAMES:
        return OptionError(
            "unknown_command",
            N_("There is no command '{command}'. The commands, nearest first, are: {commands}."),
            command=words[0],
            commands=difflib.get_close_matches(words[0], NAMES, n=len(NAMES), cutoff=0),
        )
    template, details = _cause(error)
    return OptionError("usage", template, help=f"ridgelab {words[0]} --help", **details)


def _cause(error: exceptions.CycloptsError) -> tuple[str, dict[str, object]]:
    name = error.argument.name if error.argument else ""
    match error:
        case exceptions.UnknownOptionError():
            return _unknown_option(error)
        case exceptions.UnusedCliTokensError():
            return _UNUSED, {"words": " ".join(error.unused_tokens or ())}
        case exceptions.MissingArgumentError() if error.keyword:
            return N_("{option} needs a value. See '{help}'."), {"option": error.keyword}
        case exceptions.MissingArgumentError() if name.lstrip("-").upper() == "FORMULA":
            return N_("Give a formula after the file, such as \"y ~ x1 + x2\". See '{help}'."), {}
        case exceptions.MissingArgumentError():
            return N_("{argument} is missing. See '{help}'."), {"argument": name}
        case exceptions.RepeatArgumentError():
            return N_("{option} is given twice. Give it once."), {"option": error.token.keyword}
        case exceptions.CoercionError() if error.token:
            return _bad_value(error.target_type), {"option": name, "value": error.token.value}
    return N_("The command line cannot be understood. See '{help}'."), {}


_UNUSED = N_(
    "These words were not expected: {words}. Put a formula, or anything else with spaces in it, "
    'between quotes, as in "y ~ x1 + x2".'
)


def _unknown_option(error: exceptions.UnknownOptionError) -> tuple[str, dict[str, object]]:
    option = (error.token.keyword or error.token.value).partition("=")[0]
    known = [
        name for argument in error.argument_collection for name in argument.names if name.startswith("-")
    ]
    if nearest := _meant(option, known):
        return N_("This command has no option {option}. Did you mean {nearest}?"), {
            "option": option,
            "nearest": nearest,
        }
    return N_("This command has no option {option}. See '{help}'."), {"option": option}


def _meant(option: str, known: Sequence[str]) -> str | None:
    """The option of which `option` is a misspelling, or the only one that it is the start of."""
    # The dashes are left out, as they would make any two short names look alike.
    typed, names = option.lstrip("-").lower(), {name.lstrip("-"): name for name in known}
    swapped = [name for name in names if name[:1] == typed[:1] and sorted(name) == sorted(typed)]
    begun = [name for name in names if len(typed) > 2 and name.startswith(typed)]
    found = swapped or begun * (len(begun) == 1) or difflib.get_close_matches(typed, names, n=1, cutoff=0.8)
    return names[found[0]] if found else None


def _bad_value(wanted: type | None) -> str:
    if wanted is int:
        return N_("{option} must be a whole number, not {value}.")
    if wanted is float:
        return N_("{option} must be a finite number, not '{value}'.")
    return N_("{option} cannot be '{value}'. See '{help}'.")
