"""How an option is declared, and checks on the numbers and names that users pass for one."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import Field, field, fields
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ridgelab.common.errors import OptionError, check_choice
from ridgelab.common.i18n import N_

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T")
R = TypeVar("R", bound="DataclassInstance")

Form = Literal[
    "text",
    "number",
    "whole",
    "switch",
    "number_or_name",
    "numbers_or_name",
    "items",
    "blocks",
    "expression",
    "expressions",
    "definitions",
    "shares",
    "symbols",
    "signs",
    "bounds",
]
"""How the value of an option is typed on a command line or a page."""

EXPRESSIONS: tuple[Form, ...] = ("expression", "expressions", "definitions")
"""These are typed as in a formula, and each of several takes a flag of its own."""

FORMS: dict[str, Form] = {
    "where": "expression",
    "also": "expressions",
    "define": "definitions",
    "stars": "shares",
    "symbols": "symbols",
    "digits": "whole",
    **dict.fromkeys(("transpose", "with_rows", "json", "standardized"), "switch"),
}
"""For the code that reads or writes the options of any command, and has no record that declares them."""


def checked_number(option: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise OptionError(
            "not_a_number", N_("{option} must be a finite number, not '{value}'."), option=option, value=value
        )
    if number < low:
        template = N_("{option} must be at least {bound}, not {value}.")
        raise OptionError("out_of_range", template, option=option, value=value, bound=low)
    if number > high:
        template = N_("{option} must be at most {bound}, not {value}.")
        raise OptionError("out_of_range", template, option=option, value=value, bound=high)
    return number


def checked_integer(option: str, value: object, low: int, high: float = math.inf) -> int:
    """`value` as a whole number from `low` to `high`."""
    number = checked_number(option, value, low, high)
    if number != int(number):
        raise OptionError(
            "not_an_integer", N_("{option} must be a whole number, not {value}."), option=option, value=value
        )
    return int(number)


def checked_k(value: object) -> float:
    k = checked_number("k", value, high=1e100)
    if k < 0:
        raise OptionError(
            "negative_k",
            N_("k cannot be negative, but is {value}. Give 0 for least squares, or a number such as 0.05."),
            value=value,
        )
    return k


def checked_level(value: object) -> float:
    level = checked_number("level", value)
    if not 0 < level < 1:
        raise OptionError(
            "bad_level",
            N_("The confidence level must lie between 0 and 1, such as 0.95, not {value}."),
            value=value,
        )
    return level


def checked_name(option: str, value: object, names: tuple[str, ...]) -> str:
    """The one of `names` that `value` names, in any letter case and with - or _."""
    name = str(value).strip().lower().replace("-", "_")
    check_choice(option, name, names)
    return name


def option(default: T, description: str, form: Form = "text", *, positional: bool = False) -> T:
    """A field of a record of options. Its function's signature, its flag and its help all come from this."""
    return field(default=default, kw_only=not positional, metadata={"help": description, "form": form})


def seed_option() -> int:
    return option(0, N_("Deals the rows into folds for cross-validation."), "whole")


def declared(record: "DataclassInstance | type[DataclassInstance]") -> list[Field[object]]:
    """The fields of a record that are options."""
    return [each for each in fields(record) if "form" in each.metadata]


def given(record: "DataclassInstance") -> dict[str, object]:
    """The options of a record that are not at their defaults."""
    values = {each: getattr(record, each.name) for each in declared(record)}
    return {
        each.name: value
        for each, value in values.items()
        if type(value) is not type(each.default) or value != each.default
    }


def record_from(record: type[R], options: Mapping[str, object]) -> R:
    """The `record` of those of the `options` that are its fields."""
    return record(**{each.name: options[each.name] for each in fields(record) if each.name in options})


def names_listed(value: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name, several or none."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
