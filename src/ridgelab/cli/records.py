"""A command's flags, made from the record that declares its options."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import Field
from typing import Annotated, Any

from cyclopts import Parameter

from ridgelab.cli import lists
from ridgelab.cli.inputs import Whole
from ridgelab.errors import Option
from ridgelab.i18n import _
from ridgelab.options import Form

Command = Callable[..., None]

_TYPES: dict[Form, tuple[Any, ...]] = {
    "number": (float | None,),
    "whole": (int | None, Whole),
    "switch": (bool,),
    "blocks": (list[str] | None, Parameter(alias="--block")),
}

_PARSERS: dict[Form, Callable[[str, Any], Any]] = {
    "number_or_name": lambda flag, text: lists.number_or_name(text),
    "numbers_or_name": lambda flag, text: text if text[:1].isalpha() else lists.numbers(flag, text),
    "items": lambda flag, text: lists.items(text),
    "blocks": lambda flag, texts: list(map(lists.items, texts)),
    "signs": lambda flag, text: lists.signs(text),
    "bounds": lambda flag, text: lists.bounds(text),
}


def with_options(fields: Iterable[Field[Any]], tuning: bool = False) -> Callable[[Command], Command]:
    """Give a command that ends in `**options` a flag for each field. It gets the values of those that are
    given.

    With `tuning`, it also takes the options of any estimator that `--method` may name.
    """
    flags = {each.name: (each.metadata["form"], _help(each)) for each in fields}
    if tuning:
        flags = _tuning_flags() | flags

    def decorate(command: Command) -> Command:
        def run(*arguments: Any, **options: Any) -> None:
            typed = {name: options.pop(name, None) for name in flags}
            given = {name: value for name, value in typed.items() if value is not None and value is not False}
            command(
                *arguments, **options, **{name: _parsed(name, flags[name][0], given[name]) for name in given}
            )

        own = [
            each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD
        ]
        first = sum(each.kind == each.POSITIONAL_ONLY for each in own)
        parameters = [*own[:first], *(_parameter(name, *flag) for name, flag in flags.items()), *own[first:]]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate


def _help(field: Field[Any]) -> Callable[[], str]:
    shown = field.default not in (None, ()) and field.metadata["form"] != "switch"
    return lambda: f"{_(field.metadata['help'])} [{field.default}]" if shown else _(field.metadata["help"])


def _tuning_flags() -> dict[str, tuple[Form, Callable[[], str]]]:
    from ridgelab.selection.method import tuning_options

    def flag(takers: list[tuple[str, Field[Any]]]) -> tuple[Form, Callable[[], str]]:
        first = takers[0][1]
        return first.metadata["form"], lambda: f"{takers[0][0]}: {_help(first)()}"

    return {name: flag(takers) for name, takers in tuning_options().items()}


def _parameter(name: str, form: Form, description: Callable[[], str]) -> inspect.Parameter:
    kind, *more = _TYPES.get(form, (str | None,))
    annotation = Annotated[kind, Parameter(help=description(), show_default=False), *more]  # type: ignore[valid-type]
    default = False if form == "switch" else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _parsed(name: str, form: Form, value: Any) -> Any:
    return _PARSERS[form](Option(name), value) if form in _PARSERS else value
