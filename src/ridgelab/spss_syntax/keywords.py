"""Keywords, which may be cut short, and the values and ranges that follow them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.tree import Name, Number, Text, number_text
from ridgelab.numerics.dd import Mask
from ridgelab.spss_syntax.grammar import Item, parse_parts, unexpected

Items = Sequence[Item]

_SHORTEST = 3
"""A keyword may be cut to this many letters."""
_EXCERPT = 60

_ENDS = {"LO": -math.inf, "LOWEST": -math.inf, "HI": math.inf, "HIGHEST": math.inf}


def abbreviates(typed: str, keyword: str) -> bool:
    typed = typed.upper()
    return typed == keyword or (len(typed) >= _SHORTEST and keyword.startswith(typed))


def keyword_of(item: Item, keywords: Iterable[str]) -> str | None:
    """The keyword that `item` is, or else the first that it is short for."""
    if not isinstance(item, Name):
        return None
    fitting = [keyword for keyword in keywords if abbreviates(item.name, keyword)]
    return item.name.upper() if item.name.upper() in fitting else next(iter(fitting), None)


def after_optional(keyword: str, items: Items) -> Items:
    """The items, without `keyword` if they start with it."""
    return items[1:] if items and keyword_of(items[0], [keyword]) else items


def spelled(*items: Item) -> str:
    """The start of the items, much as they were typed."""

    def one(item: Item) -> str:
        if isinstance(item, tuple):
            return f"({spelled(*item)})"
        if isinstance(item, Text):
            return f"'{item.value}'"
        return item.name if isinstance(item, Name) else number_text(item.value)

    return " ".join(map(one, items[:_EXCERPT]))[:_EXCERPT]


def unsupported(what: str) -> FormulaError:
    return FormulaError(
        "unsupported_syntax",
        N_(
            "{what} is not supported. It could change the data or the numbers, so nothing was run. "
            "Check its spelling, or remove it, or run that part in SPSS and save the data."
        ),
        what=what,
    )


def required(what: str) -> FormulaError:
    return FormulaError("missing_subcommand", N_("The command needs {what}."), what=what)


def subcommands(text: str, known: Sequence[str], first: str | None = None) -> Iterator[tuple[str, Items]]:
    """Each subcommand's keyword and items. The keyword `first` may be left out of the first one."""
    for position, part in enumerate(parse_parts(text)):
        if first and not position and not text.lstrip().startswith("/"):
            yield first, after_optional(first, part)
        elif keyword := keyword_of(part[0], known):
            yield keyword, part[1:]
        else:
            raise unsupported("/" + spelled(part[0]))


def each_once(text: str, known: Sequence[str], first: str | None = None) -> dict[str, Items]:
    """As `subcommands`, for a command where a second of the same keyword would undo the first."""
    given: dict[str, Items] = {}
    for keyword, items in subcommands(text, known, first):
        if given.setdefault(keyword, items) != items:
            raise unsupported(f"/{keyword} … /{keyword}")
    return given


def options(items: Items, known: Sequence[str], subcommand: str) -> dict[str, Items]:
    """The keywords among `items`, each with what follows it in brackets, or the number after it."""
    found: dict[str, Items] = {}
    last = None
    for item in items:
        if isinstance(item, tuple | Number) and last:
            found[last], last = item if isinstance(item, tuple) else (item,), None
        elif last := keyword_of(item, known):
            found[last] = ()
        else:
            raise unsupported(f"/{subcommand} {spelled(item)}")
    return found


def one_number(items: Items, keyword: str) -> float:
    if len(items) != 1 or not isinstance(items[0], Number):
        raise FormulaError(
            "number_needed",
            N_("{keyword} needs one number, such as 0.05, not '{found}'."),
            keyword=keyword,
            found=spelled(*items),
        )
    return items[0].value


def one_text(items: Items) -> str:
    """A quoted text, which may be written in pieces joined by +."""
    pieces = [item.value for item in items[::2] if isinstance(item, Text)]
    if not items or len(pieces) != len(items[::2]) or any(item != Name("+") for item in items[1::2]):
        raise FormulaError("text_needed", N_("The name of a file or sheet goes between quotation marks."))
    return "".join(pieces)


def items_of(text: str) -> Items:
    """The items of a command that has no subcommands."""
    parts = parse_parts(text)
    if len(parts) > 1:
        raise unexpected("/" + spelled(*parts[1]))
    return parts[0] if parts else ()


def runs(items: Items) -> Iterator[tuple[Items, Item | None]]:
    """Each run of words, with the item after it: the shape of `a b (9) c (99)`."""
    words: list[Item] = []
    for item in items:
        if isinstance(item, Name):
            words.append(item)
        else:
            yield words, item
            words = []
    if words:
        yield words, None


def before_and_after(items: Items, word: str) -> tuple[Items, Items | None]:
    """The items on each side of a word such as WITH. The second is None if the word is absent."""
    for index, item in enumerate(items):
        if isinstance(item, Name) and item.name.upper() == word:
            return items[:index], items[index + 1 :]
    return items, None


def is_text(values: ColumnValues) -> bool:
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

    def contains(self, values: ColumnValues) -> Mask:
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
