"""What was typed into a field, as the value that the library takes."""

import re
import unicodedata
from typing import Any

from ridgelab.common import lists
from ridgelab.common.errors import Option
from ridgelab.common.options import Form, checked_integer, checked_number

_AS_ASCII = str.maketrans("−–ー。", "---.")
_DECIMAL_COMMA = re.compile(r"(?![1-9]\d{0,2},\d{3}$)-?\d*,\d+([eE][-+]?\d+)?")
"""But not 1,000, which may be a thousand."""


def parsed(name: str, form: Form, text: str) -> Any:
    option = Option(name)
    match form:
        case "number":
            return checked_number(option, _number(text))
        case "whole":
            return checked_integer(option, _number(text), 0)
        case "number_or_name":
            return lists.number_or_name(_number(text))
        case "numbers_or_name":
            return text if text[:1].isalpha() else lists.numbers(option, _ascii(text))
        case "switch":
            return True
        case "items":
            return lists.items(text)
        case "signs":
            return lists.signs(text)
        case "bounds":
            return lists.bounds(re.sub("[=＝][^,，、]*", lambda ends: _ascii(ends[0]), text))
    return text


def values(name: str, text: str) -> dict[str, float] | None:
    """As in a=1, b=0.5."""
    return lists.values(Option(name), _ascii(text))


def _ascii(text: str) -> str:
    """The page prints a true minus, and a Chinese or Japanese keyboard gives its own digits and stops."""
    return unicodedata.normalize("NFKC", text).translate(_AS_ASCII).strip()


def _number(text: str) -> str:
    text = _ascii(text)
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
