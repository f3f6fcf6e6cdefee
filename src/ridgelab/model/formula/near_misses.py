"""Constants that the column they are compared with shows to be slips: Nort, or 2020 for 202001."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.model.formula.comparisons import MIRRORED
from ridgelab.model.formula.factors import MAX_LEVELS
from ridgelab.model.formula.functions import AS_LEVEL
from ridgelab.model.formula.printing import number_text
from ridgelab.model.formula.spelling import level_key
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Text, walk

ALIKE = 0.75
"""The share of their letters that two texts have in common where one is a slip: Nrth, but not South."""


@dataclass
class SoughtTexts:
    """A tally of a pass, small enough to send between machines."""

    sought: list[tuple[str, str]]
    """Each column and text that are compared."""
    unmet: list[tuple[str, str]]
    """Those that no row so far has matched."""
    times: list[tuple[str, float]]
    """Each column and number that are compared, where the number is like a year, a month or a day."""
    ends: dict[str, list[float]] = field(default_factory=dict)
    """The least and greatest values of the columns in `times`."""
    held: dict[str, set[str]] = field(default_factory=dict)
    """The first values of the columns in `unmet`."""

    @staticmethod
    def of(expressions: Iterable[Expression]) -> "SoughtTexts":
        """`expressions` are lowered, as `evaluate` takes them."""
        unmet, times = [], []
        for node in (node for expression in expressions for node in walk(expression)):
            match node:
                case Call("==" | "!=", (Call(left, (a,)), Call(right, (b,)))) if left == right == AS_LEVEL:
                    pairs = ((a, b), (b, a))
                    unmet += [
                        (x.name, y.value) for x, y in pairs if isinstance(x, Name) and isinstance(y, Text)
                    ]
                case Call(symbol, (Name(name), Number(number)) | (Number(number), Name(name))):
                    times += [(name, number)] if symbol in MIRRORED and _digits_of_time(number) else []
        return SoughtTexts(unmet, unmet, times)

    def see(self, values: Mapping[str, NDArray]) -> None:
        for name in {name for name, _ in self.unmet} & values.keys():
            texts = set(values[name].tolist()) - {None}
            keys = set(map(level_key, texts))
            self.unmet = [pair for pair in self.unmet if pair[0] != name or level_key(pair[1]) not in keys]
            held = self.held.setdefault(name, set())
            held.update(islice(texts, max(MAX_LEVELS - len(held), 0)))
        for name in {name for name, _ in self.times} & values.keys():
            if values[name].dtype != object:
                self.ends[name] = _ends(np.append(values[name], self.ends.get(name, [])))

    def __add__(self, other: "SoughtTexts") -> "SoughtTexts":
        unmet = [pair for pair in self.unmet if pair in other.unmet]
        held = {name: self.held.get(name, set()) | other.held.get(name, set()) for name, _ in unmet}
        ends = {name: _ends(self.ends.get(name, []) + other.ends.get(name, [])) for name, _ in self.times}
        return SoughtTexts(self.sought, unmet, self.times, ends, held)

    def check(self) -> None:
        for name, text in self.unmet:
            named = {level_key(other) for column, other in self.sought if column == name}
            if nearest := _nearest(text, (x for x in self.held.get(name, ()) if level_key(x) not in named)):
                raise FormulaError(
                    "unknown_value",
                    N_(
                        "No row has '{text}' in {column}. Did you mean '{nearest}'? Correct the comparison, "
                        "or leave it out."
                    ),
                    text=text,
                    column=name,
                    nearest=nearest,
                )
        for name, number in self.times:
            low, high = _ends(self.ends.get(name, []))
            if _digits_of_time(low) == _digits_of_time(high) not in (None, _digits_of_time(number)):
                raise FormulaError(
                    "unlike_time",
                    N_(
                        "{column} runs from {low} to {high}, but is compared with {value}. Write it as the "
                        "column does."
                    ),
                    column=name,
                    low=number_text(low),
                    high=number_text(high),
                    value=number_text(number),
                )


def _ends(values: ArrayLike) -> list[float]:
    return [float(end.reduce(values, initial=np.nan)) for end in (np.fmin, np.fmax)]


def _nearest(text: str, values: Iterable[str]) -> str | None:
    """What `text` is a slip for, or is short or long for. Other digits make another thing: 2021Q3, Ward 2."""
    key = level_key(text)[:100]
    keys = {level_key(value): value for value in sorted(values)}
    same_digits = [other for other in keys if re.findall(r"\d+", other) == re.findall(r"\d+", key)]
    close = difflib.get_close_matches(key, same_digits, 1, ALIKE) or [
        other for other in keys if _begins(key, other) or _begins(other, key)
    ]
    return keys[close[0]] if close else None


def _begins(short: str, long: str) -> bool:
    return len(short) > 1 and long.startswith(short) and not long[len(short) - 1 :][:2].isdigit()


def _digits_of_time(number: float) -> int | None:
    """4, 6 or 8, if `number` is like 2020, 202006 or 20200615."""
    return next((4 + more for more in (0, 2, 4) if 1900 <= number / 10**more < 2100), None)
