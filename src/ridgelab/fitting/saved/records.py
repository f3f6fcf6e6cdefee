"""Typed records as JSON data and back, losing nothing. Reading checks every value against its type.

Only the types that the caller names are ever built, so a file cannot choose what is constructed.
"""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ridgelab.findings import Finding, kinds
from ridgelab.model.formula import Design
from ridgelab.model.formula.saved import design_from_dict, design_to_dict
from ridgelab.numerics.dd import Array

if TYPE_CHECKING:
    from cattrs import Converter

_NOT_FINITE = "$float"
"""JSON has no NaN or infinity, so one is written as {"$float": "nan"}, "inf" or "-inf"."""

_EMPTY = "$empty"
"""A matrix with no entries is written as its shape."""


def encoded(value: Any) -> object:
    """`value` as strict JSON data that `decoded` gives back exactly. Unlike `plain`, it keeps NaN apart."""
    if isinstance(value, np.ndarray) and value.ndim > 1 and not value.size:
        return {_EMPTY: list(value.shape)}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else encoded(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else {_NOT_FINITE: repr(value)}
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, Design):
        return design_to_dict(value)
    if isinstance(value, Finding):
        return encoded(value.to_dict())
    if is_dataclass(value):
        return {
            each.name: encoded(getattr(value, each.name))
            for each in fields(value)
            if each.metadata.get("saved", True)
        }
    if isinstance(value, Mapping):
        return {str(key): encoded(item) for key, item in value.items()}
    return [encoded(item) for item in value]


def decoded(kind: Any, value: object) -> Any:
    """The `kind` of thing that `value` spells. Raises ValueError, TypeError or KeyError if it is not one.

    A field with a default may be absent, so that a later release can add one and still read old files.
    A null is NaN where a float belongs, so the tables of `to_dict` can be read too.
    """
    from cattrs.errors import CattrsError

    try:
        return _converter().structure(value, kind)
    except CattrsError as error:
        raise ValueError from error


def require(condition: object) -> None:
    """For the checks that types cannot make, such as that two arrays are equally long."""
    if not condition:
        raise ValueError


@cache
def _converter() -> "Converter":
    from cattrs import Converter

    converter = Converter(detailed_validation=False)
    converter.register_structure_hook(float, lambda value, _: _number(value))
    converter.register_structure_hook(int, lambda value, _: _checked(value, int))
    converter.register_structure_hook(bool, lambda value, _: _checked(value, bool))
    converter.register_structure_hook(str, lambda value, _: _text(value))
    converter.register_structure_hook(Design, lambda value, _: design_from_dict(value))
    when = converter.register_structure_hook_func
    when(lambda kind: kind == Array, lambda value, _: _array(value))
    when(lambda kind: kind in (Any, object), lambda value, _: _free(value))
    when(lambda kind: kind is Finding, lambda value, _: decoded(kinds()[value["code"]], value))
    return converter


def _checked(value: object, *kinds: type) -> Any:
    require(type(value) in kinds)
    return value


def _text(value: object) -> str:
    return str(_checked(value, str)).encode().decode()  # A lone surrogate could never be written out again.


def _number(value: object) -> float:
    number = math.nan if value is None else _checked(_free(value), float, int)
    float(number)  # Refuses a whole number too large for a double.
    return number


def _array(value: Any) -> Array:
    if isinstance(value, dict):
        require(0 in value[_EMPTY])
        return np.empty(value[_EMPTY])
    array = np.array(_checked(value, list))
    if array.dtype == object:
        return np.array(
            [_array(item) if isinstance(item, list) else _number(item) for item in value], dtype=float
        )
    require(array.dtype.kind in "if")
    return array.astype(np.float64)


def _free(value: object) -> object:
    """A value of no stated type."""
    if isinstance(value, list):
        return [_free(item) for item in value]
    if not isinstance(value, dict):
        return _text(value) if isinstance(value, str) else value
    if list(value) == [_NOT_FINITE] and value[_NOT_FINITE] in ("nan", "inf", "-inf"):
        return float(value[_NOT_FINITE])
    return {_text(key): _free(item) for key, item in value.items()}
