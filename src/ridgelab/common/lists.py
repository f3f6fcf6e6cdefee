"""The values of options as they are typed, above all lists: `x1,x2`, `x2=+,x3=-`, `b1=1,b2=0.5`, `x2=0:1`.

`reproduce` in the reports writes the same forms.
"""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TypeVar, overload

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import Form, checked_integer, checked_number

T = TypeVar("T")

_PIECE = re.compile(r"`(?:[^`]|``)*`|.", re.DOTALL)
_COMMAS = (",", "，", "、")


def parsed(name: str, form: Form, text: str) -> object:
    """What was typed for the option `name`, on a command line or a page, as the value that it takes."""
    option = Option(name)
    match form:
        case "number":
            return checked_number(option, text)
        case "whole":
            return checked_integer(option, text, 0)
        case "switch":
            return True
        case "number_or_name":
            return number_or_name(text)
        case "numbers_or_name":
            return text if text[:1].isalpha() else numbers(option, text)
        case "items" | "blocks":  # Each block is typed by itself.
            return items(text)
        case "signs":
            return pairs("--signs", text, "x2=+,x3=-")
        case "bounds":
            return bounds(text)
        case "shares":
            return [_share(option, item) for item in items(text)]
        case "symbols":
            return pairs(option, text, "population=P,income=A")
        case "text" | "expression" | "expressions" | "definitions":
            return text


@overload
def items(value: str | None) -> list[str]: ...
@overload
def items(value: Iterable[T] | None) -> list[T]: ...
@overload
def items(value: object) -> list[object]: ...
def items(value: object) -> Sequence[object]:
    """The items of a collection, or else those between the commas of a text.

    A comma inside brackets or backticks belongs to its item.
    """
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    found, depth = [""], 0
    for piece in _PIECE.findall("" if value is None else str(value)):
        depth = max(0, depth + (piece in "([") - (piece in ")]"))
        if piece in _COMMAS and not depth:
            found.append("")
        else:
            found[-1] += piece[1:-1].replace("``", "`") if len(piece) > 1 else piece
    return [item.strip() for item in found if item.strip()]


def joined(given: Iterable[str]) -> str:
    """The text that `items` reads as these. A blank keeps 98, 99 from looking like one number."""
    text = ""
    for item in given:
        text += (", " if text[-1].isdigit() and item.isdigit() else ",") if text else ""
        text += item if items(f"{item},{item}") == [item, item] else "`" + item.replace("`", "``") + "`"
    return text


def numbers(option: str, text: str | None) -> list[float] | None:
    return None if text is None else [checked_number(option, item) for item in items(text)]


def _share(option: str, item: str) -> float:
    """A number that may also be typed as a percentage, as in 10%."""
    number = item.rstrip("%％")
    return checked_number(option, number) / (1 if number == item else 100)


def number_or_name(text: str) -> float | str:
    """The value of an option such as --k, which is a number or else the name of a rule."""
    try:
        return int(text) if text.isdecimal() and len(text) < 16 else float(text)
    except ValueError:
        return text.strip().lower()


def pairs(option: str, text: str | None, example: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items(text):
        name, _equals, value = (part.strip() for part in item.rpartition("="))
        if not name or not value:
            raise _malformed(option, item, example)
        if name in found:
            raise OptionError("named_twice", N_("{option} names '{name}' twice."), option=option, name=name)
        found[name] = value
    return found


def values(option: str, text: str | None) -> dict[str, float] | None:
    """--start b1=1,b2=0.5"""
    given = pairs(option, text, "b1=1,b2=0.5")
    return {name: checked_number(f"{option} {name}", value) for name, value in given.items()} or None


def bounds(text: str | None) -> dict[str, tuple[float, float]] | None:
    """--bounds x2=0:1,x3=:0, where an empty or infinite end is open."""
    example, found = "x2=0:1,x3=:0", {}
    for name, value in pairs("--bounds", text, example).items():
        try:
            low, high = value.split(":")
            found[name] = float(low.strip() or -math.inf), float(high.strip() or math.inf)
        except ValueError:
            raise _malformed("--bounds", f"{name}={value}", example) from None
    return found or None


def _malformed(option: str, item: str, example: str) -> OptionError:
    return OptionError(
        "malformed_list",
        N_("{option} cannot use '{item}'. Write it like this: {option} {example}"),
        option=option,
        item=item,
        example=example,
    )
