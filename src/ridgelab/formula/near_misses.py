"""Text that a column is compared with and never holds, though it holds something very like it."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

from numpy.typing import NDArray

from ridgelab.errors import FormulaError
from ridgelab.formula.factors import MAX_LEVELS
from ridgelab.formula.functions import AS_LEVEL
from ridgelab.formula.spelling import level_key
from ridgelab.formula.tree import Call, Expression, Name, Text, walk
from ridgelab.i18n import N_

ALIKE = 0.75
"""The share of their letters that two texts have in common where one is a slip: Nrth, but not South."""


@dataclass
class SoughtTexts:
    """A tally of a pass, small enough to send between machines."""

    sought: list[tuple[str, str]]
    """Each column and text that are compared."""
    unmet: list[tuple[str, str]]
    """Those that no row so far has matched."""
    held: dict[str, set[str]] = field(default_factory=dict)
    """The first values of those columns."""

    @staticmethod
    def of(expressions: Iterable[Expression]) -> "SoughtTexts":
        """`expressions` are lowered, as `evaluate` takes them."""
        unmet = []
        for node in (node for expression in expressions for node in walk(expression)):
            match node:
                case Call("==" | "!=", (Call(left, (a,)), Call(right, (b,)))) if left == right == AS_LEVEL:
                    pairs = ((a, b), (b, a))
                    unmet += [
                        (x.name, y.value) for x, y in pairs if isinstance(x, Name) and isinstance(y, Text)
                    ]
        return SoughtTexts(unmet, unmet)

    def see(self, values: Mapping[str, NDArray]) -> None:
        for name in {name for name, _ in self.unmet} & values.keys():
            texts = set(values[name].tolist()) - {None}
            keys = set(map(level_key, texts))
            self.unmet = [pair for pair in self.unmet if pair[0] != name or level_key(pair[1]) not in keys]
            held = self.held.setdefault(name, set())
            held.update(islice(texts, max(MAX_LEVELS - len(held), 0)))

    def __add__(self, other: "SoughtTexts") -> "SoughtTexts":
        unmet = [pair for pair in self.unmet if pair in other.unmet]
        held = {name: self.held.get(name, set()) | other.held.get(name, set()) for name, _ in unmet}
        return SoughtTexts(self.sought, unmet, held)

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


def _nearest(text: str, values: Iterable[str]) -> str | None:
    """What `text` is a slip for, or is short or long for. Other digits make another thing: 2021Q3, Ward 2."""
    key, digits = level_key(text)[:100], re.findall(r"\d+", level_key(text))
    keys = {level_key(value): value for value in sorted(values)}
    keys = {other: value for other, value in keys.items() if re.findall(r"\d+", other) == digits}
    close = difflib.get_close_matches(key, keys, 1, ALIKE) or [
        other
        for other in keys
        if (shorter := min(len(key), len(other))) > 1 and key[:shorter] == other[:shorter]
    ]
    return keys[close[0]] if close else None
