"""Typed records as JSON data and back, losing nothing. Reading checks every value against its type.

Only the types that the caller names are ever built, so a file cannot choose what is constructed.
"""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from ridgelab.findings import Finding, restored
from ridgelab.numerics.dd import Array

T = TypeVar("T")

_KEYS = {"total_weight": "mass", "residual_share": "unexplained"}

_NOT_FINITE = "$float"
"""JSON has no NaN or infinity, so one is written as {"$float": "nan"}, "inf" or "-inf"."""


def encoded(value: Any) -> Any:
    """`value` as strict JSON data that `decoded` gives back exactly."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else encoded(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else {_NOT_FINITE: repr(value)}
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Finding):
        return encoded(value.to_dict())
    if dataclasses.is_dataclass(value):
        return {
            _KEYS.get(field.name, field.name): encoded(getattr(value, field.name))
            for field in dataclasses.fields(value)
        }
    if isinstance(value, Mapping):
        return {str(key): encoded(item) for key, item in value.items()}
    return [encoded(item) for item in value]


def decoded(kind: type[T] | Any, value: Any) -> T:
    """The `kind` of thing that `value` spells. Raises ValueError, TypeError or KeyError if it is not one.

    A null is NaN where a float belongs, so the tables of `to_dict` can be read too.
    """
    origin, arguments = get_origin(kind), get_args(kind)
    result: Any
    if origin in (Union, UnionType):
        (other,) = set(arguments) - {NoneType}
        result = None if value is None else decoded(other, value)
    elif kind == Array:
        result = _array(value)
    elif origin in (tuple, Sequence):
        result = tuple(decoded(arguments[0], item) for item in _checked(value, list))
    elif origin in (dict, Mapping):
        result = {_text(key): decoded(arguments[1], item) for key, item in _checked(value, dict).items()}
    elif kind is Finding:
        details = _free(_checked(value, dict))
        result = restored(_text(details.pop("code")), details)
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
        # A field with a default may be absent, so that a later release can add one and still read old files.
        given, hints = _checked(value, dict), _field_types(kind)
        result = kind(
            **{
                name: decoded(hint, given[key])
                for name, hint in hints.items()
                if (key := _KEYS.get(name, name)) in given
            }
        )
    else:
        result = _SIMPLE[kind](value)
    return result


@cache
def _field_types(record: Any) -> dict[str, Any]:
    hints = get_type_hints(record)
    return {field.name: hints[field.name] for field in dataclasses.fields(record)}


def require(condition: object) -> None:
    """For the checks that types cannot make, such as that two arrays are equally long."""
    if not condition:
        raise ValueError


def _checked(value: Any, *kinds: type) -> Any:
    require(type(value) in kinds)
    return value


def _text(value: Any) -> str:
    return _checked(value, str).encode().decode()  # A lone surrogate could never be written out again.


def _number(value: Any) -> float:
    number = math.nan if value is None else _checked(_free(value), float, int)
    float(number)  # Refuses a whole number too large for a double.
    return number


def _array(value: Any) -> Array:
    array = np.array(_checked(value, list))
    if array.dtype == object:
        return np.array(
            [_array(item) if isinstance(item, list) else _number(item) for item in value], dtype=float
        )
    require(array.dtype.kind in "if")
    return array.astype(np.float64)


def _free(value: Any) -> Any:
    """A value of no stated type."""
    if isinstance(value, list):
        return [_free(item) for item in value]
    if not isinstance(value, dict):
        return _text(value) if isinstance(value, str) else value
    if list(value) == [_NOT_FINITE] and value[_NOT_FINITE] in ("nan", "inf", "-inf"):
        return float(value[_NOT_FINITE])
    return {_text(key): _free(item) for key, item in value.items()}


_SIMPLE: dict[Any, Any] = {
    Any: _free,
    str: _text,
    float: _number,
    int: lambda value: _checked(value, int),
    bool: lambda value: _checked(value, bool),
}
