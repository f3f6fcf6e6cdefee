"""Lists of values and ranges, as MISSING VALUES and RECODE take them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.model.formula.tree import Number, Text
from ridgelab.numerics.dd import Mask
from ridgelab.spss_syntax.grammar import Item, unexpected
from ridgelab.spss_syntax.keywords import Items, keyword_of, spelled

_ENDS = {"LO": -math.inf, "LOWEST": -math.inf, "HI": math.inf, "HIGHEST": math.inf}


def is_text(values: NDArray) -> bool:
    return values.dtype == object


def mixed_types() -> FormulaError:
    return FormulaError(
        "text_and_numbers",
        N_("Text and numbers are mixed here. Text can only be compared with quoted text, as in (sex = 'F')."),
    )


@dataclass(frozen=True)
class ValueSet:
    ranges: tuple[tuple[float, float], ...] = ()
    """With both ends included. A single value is its own range."""
    texts: tuple[str, ...] = ()

    @staticmethod
    def of(items: Items) -> "ValueSet":
        ranges, texts, pending = [], [], list(reversed(items))
        while pending:
            if isinstance(item := pending.pop(), Text):
                texts.append(item.value.rstrip())
            elif len(pending) > 1 and keyword_of(pending[-1], ("THRU", "THROUGH")):
                pending.pop()
                low, high = sorted((_end(item), _end(pending.pop())))
                ranges.append((low, high))
            else:
                ranges.append((_end(item), _end(item)))
        return ValueSet(tuple(ranges), tuple(texts))

    def contains(self, values: NDArray) -> Mask:
        if self.ranges if is_text(values) else self.texts:
            raise mixed_types()
        found = np.zeros(len(values), dtype=bool)
        for low, high in self.ranges:
            found |= (low <= values) & (values <= high)
        for text in self.texts:
            found |= values == text
        return found


def _end(item: Item) -> float:
    if isinstance(item, Number):
        return item.value
    if word := keyword_of(item, _ENDS):
        return _ENDS[word]
    raise unexpected(spelled(item))
