"""A command's flags, made from the record that declares its options."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import Field
from typing import Annotated

from cyclopts import Group, Parameter

from ridgelab.cli.inputs import Whole
from ridgelab.common import lists
from ridgelab.common.options import Form

Command = Callable[..., None]

_TYPES: dict[Form, tuple[object, ...]] = {
    "number": (float | None,),
    "whole": (int | None, Whole),
    "switch": (bool,),
    "blocks": (list[str] | None, Parameter(alias="--block")),
    "expressions": (list[str] | None,),
}


def with_options(fields: Iterable[Field[object]], tuning: bool = False) -> Callable[[Command], Command]:
    """Give a command that ends in `**options` a flag for each field. It gets the values of those that are
    given.

    With `tuning`, it also takes the options of any estimator that `--method` may name.
    """
    flags: dict[str, tuple[Field[object], Group | None]] = {each.name: (each, None) for each in fields}
    if tuning:
        flags = {**_tuning_flags(), **flags}

    def decorate(command: Command) -> Command:
        def run(*arguments: object, **options: object) -> None:
            typed = {name: options.pop(name, None) for name in flags}
            given = {name: value for name, value in typed.items() if value is not None and value is not False}
            command(*arguments, **options, **{name: _parsed(flags[name][0], given[name]) for name in given})

        own = [
            each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD
        ]
        first = sum(each.kind == each.POSITIONAL_ONLY for each in own)
        parameters = [*own[:first], *(_parameter(*flag) for flag in flags.values()), *own[first:]]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate


def _tuning_flags() -> dict[str, tuple[Field[object], Group]]:
    """Each stands in the help under the estimators that take it."""
    from ridgelab.fitting.selection.method import tuning_options

    return {
        name: (
            takers[0][1],
            Group("--method " + ", ".join(method for method, _field in takers), sort_key=0.5),
        )
        for name, takers in tuning_options().items()
    }


def _parameter(field: Field[object], group: Group | None) -> inspect.Parameter:
    """The flag's own default is None, which leaves the record's in force."""
    switch = field.metadata["form"] == "switch"
    kind, *more = _TYPES.get(field.metadata["form"], (str | None,))
    shown = None if switch or field.default in (None, ()) else str(field.default)
    flag = Parameter(help=field.metadata["help"], show_default=shown, group=group)
    annotation = Annotated[kind, flag, *more]  # type: ignore[valid-type]
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=False if switch else None, annotation=annotation
    )


def _parsed(field: Field[object], value: object) -> object:
    """cyclopts has converted numbers and switches, and gives a list for a flag that may be repeated."""
    if isinstance(value, list):
        return [_parsed(field, each) for each in value]
    return lists.parsed(field.name, field.metadata["form"], value) if isinstance(value, str) else value
