"""What a finding says, in no language yet. `report.wording` translates it and shows its values.

A float is shown to three digits, a list as "a, b and c", and a dict as "a = 1 and b = 2". For anything else,
a field has one of the annotated types below, and another value is wrapped in `Styled`.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, TypeAlias

MAX_LISTED = 12
"""A sentence names this many items of a list, and counts the rest."""


class Digits(int):
    """The style of a figure with this many significant digits."""


Styling: TypeAlias = (
    Digits
    | Literal["term", "scheme", "family", "test", "rows"]  # What the reader's language calls it.
    | Literal["k", "p", "count", "percent", "whole_percent", "r_squared", "correlation", "proportion"]
)

TermName = Annotated[str, "term"]
TermNames = Annotated[list[str], "term"]
KValue = Annotated[float, "k"]
PValue = Annotated[float, "p"]
"""Shown as a clause: "p = 0.030" or "p < 0.001"."""
RowNumbers = Annotated[list[int], "rows"]
"""The first few of the finding's `count` rows, shown as "rows 4, 7 and 9 more"."""


class Phrase:
    """A template with values for its places. Any other place takes the finding's attribute of that name."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template, self.values = template, values


Sentences: TypeAlias = Iterable[str | Phrase]


class Styled:
    """A value, or each item of a list or a dict, in a style."""

    def __init__(self, value: object, style: Styling) -> None:
        self.value, self.style = value, style


class FirstFew:
    """The first `items` of a list whose length is `total`."""

    def __init__(self, items: Sequence[object], total: int) -> None:
        self.items, self.total = items, total


class MethodName:
    """What an estimator is called. Ridge is told apart by its `k`, which is a rule or a number."""

    def __init__(self, method: str, k: float | str | None) -> None:
        self.method, self.k = method, k


class InFormula:
    """The `columns` as a formula must spell them, each in a `pattern` such as "factor({})"."""

    def __init__(self, pattern: str, *columns: str) -> None:
        self.pattern, self.columns = pattern, columns


class Combination:
    """A constant plus multiples of terms, as in 1 − g + 2·h."""

    def __init__(self, constant: float, coefficients: dict[str, float]) -> None:
        self.constant, self.coefficients = constant, coefficients
