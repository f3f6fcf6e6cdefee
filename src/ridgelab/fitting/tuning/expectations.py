"""What the user expects of the coefficients: their signs, and bounds on their sizes."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ridgelab.common.errors import FormulaError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_number
from ridgelab.model.problem import Problem

Signs = Mapping[str, str | int]
"""By term: "+" or "-", or 1 or −1."""

Bounds = Mapping[str, tuple[float | None, float | None]]
"""By term: the least and greatest plausible coefficient, in the original units. None is no limit."""

_SIGNS = {"+": 1, "1": 1, "+1": 1, "1.0": 1, "positive": 1, "-": -1, "-1": -1, "-1.0": -1, "negative": -1}
_TO_ASCII = str.maketrans("＋－−", "+--")


@dataclass(frozen=True)
class Expectation:
    """That the coefficient of the term at `index` lies from `low` to `high`, in the original units."""

    kind: Literal["sign", "bound"]
    term: str
    index: int
    low: float
    high: float


Expectations = tuple[Expectation, ...]


def expectations_of(problem: Problem, signs: Signs | None, bounds: Bounds | None) -> Expectations:
    """What is expected of the terms that `problem` still has. That of a factor applies to each level."""
    found = []
    for kind, term, ends in _stated(signs, bounds):
        with suppress(FormulaError):
            found += [
                Expectation(kind, problem.names[index], index, *ends) for index in problem.columns_of(term)
            ]
    return tuple(found)


def check_expectations(problem: Problem, signs: Signs | None, bounds: Bounds | None) -> None:
    """Refuse signs and bounds that are malformed, or that name a term which `problem` lacks."""
    problem.columns_named([term for _kind, term, _ends in _stated(signs, bounds)])


def _stated(
    signs: Signs | None, bounds: Bounds | None
) -> Iterator[tuple[Literal["sign", "bound"], str, tuple[float, float]]]:
    yield from (("sign", term, _side(term, sign)) for term, sign in _by_term("signs", signs).items())
    yield from (("bound", term, _range(term, ends)) for term, ends in _by_term("bounds", bounds).items())


def _by_term(option: str, value: object) -> Mapping[str, object]:
    if value is not None and not isinstance(value, Mapping):
        raise OptionError(
            "not_a_mapping",
            N_("{option} must be a dictionary by term, such as {example}."),
            option=option,
            example="{'x2': '+'}" if option == "signs" else "{'x2': (0, 0.5)}",
        )
    return value or {}


def _side(term: str, sign: object) -> tuple[float, float]:
    direction = _SIGNS.get(str(sign).strip().lower().translate(_TO_ASCII))
    if direction is None:
        raise OptionError(
            "bad_sign", N_("The sign of '{term}' must be + or -, not '{value}'."), term=term, value=sign
        )
    return (0.0, math.inf) if direction > 0 else (-math.inf, 0.0)


def _range(term: str, ends: object) -> tuple[float, float]:
    ends = ends.tolist() if isinstance(ends, np.ndarray) else ends
    if isinstance(ends, tuple | list) and len(ends) == 2:
        low, high = (
            absent if end is None or end == absent else checked_number("bounds", end)
            for end, absent in zip(ends, (-math.inf, math.inf), strict=True)
        )
        if low < high and (math.isfinite(low) or math.isfinite(high)):
            return low, high
    raise OptionError(
        "bad_bounds",
        N_("The bounds of '{term}' must be a lower and a higher number, not '{value}'."),
        term=term,
        value=str(ends),
    )
