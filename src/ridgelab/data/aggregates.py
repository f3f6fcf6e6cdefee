"""The first sign of a total: a label that names an aggregate. The names are in aggregates.toml."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.cells import Cell, loose, spell
from ridgelab.data.convert import Cells

_LETTER = re.compile(r"[^\x00-@T\[-`]")
"""Every name has one besides the T of 2024-01-31T09:00. Numbers and dates have none, and are not searched."""


class Labels(NamedTuple):
    """An entry of aggregates.toml, which explains the fields."""

    kind: Literal["total", "mean", "bloc", "statistic"]
    names: Sequence[str]
    among: Sequence[str] | Literal["countries"] = ()
    unless: Sequence[str] = ()
    answer: bool = False

    def found_in(self, texts: Collection[str], candidates: Collection[str]) -> list[str]:
        """Those of the `candidates` that these names fit, in a column that holds `texts`."""
        found = _matching(self.names, candidates)
        if not found or (self.unless and _matching(self.unless, texts)):
            return []
        others = set(texts) - set(found)
        if self.among == "countries":
            return found if _mostly_countries(others - set(candidates) or others) else []
        return found if not self.among or _matching(self.among, others) else []


def aggregates_among(values: Collection[Cell]) -> dict[str, Labels]:
    """Which of a column's distinct values name aggregates. Some must be left for them to sum."""
    if not (candidates := _candidates(values)):
        return {}
    texts = [spell(value) for value in values if value is not None]
    found = {text: entry for entry in _entries()[::-1] for text in entry.found_in(texts, candidates)}
    if len(found) == len(values):
        found = {text: entry for text, entry in found.items() if entry.kind != "bloc"}
    return found if len(found) < len(values) else {}


def candidates_in(cells: Cells) -> NDArray[np.intp]:
    """Where the cells are that would name an aggregate in some column."""
    if isinstance(cells, np.ndarray):
        return np.empty(0, np.intp)
    if not isinstance(cells, Sequence):
        worded = cells.str.contains(_LETTER.pattern).arg_true()
        named = worded.filter(cells.gather(worded).str.contains(_any_name())) if len(worded) else worded
        return named.to_numpy().astype(np.intp)
    found = set(_candidates(distinct_texts(cells)))
    return np.flatnonzero([isinstance(cell, str) and cell in found for cell in cells] if found else [])


def distinct_texts(cells: Cells) -> set[Cell]:
    """With None for any other cell, unless all are numbers."""
    if isinstance(cells, Sequence):
        return {cell if isinstance(cell, str) else None for cell in cells}
    return set(cells.tolist() if isinstance(cells, np.ndarray) else cells.unique())


def _mostly_countries(texts: Collection[str]) -> bool:
    """Whether half of `texts` or more are the names or ISO codes of countries."""
    return 2 * sum(loose(text) in _countries() for text in texts) >= max(len(texts), 1)


@cache
def _countries() -> set[str]:
    from babel.core import Locale, get_global

    names = [item for lang in ("en", "zh", "ja") for item in Locale(lang).territories.items()]
    names += [(code, code) for code in get_global("territory_aliases")]
    return {loose(text) for code, name in names if code.isalpha() for text in (code, name)}


@cache
def _entries() -> list[Labels]:
    import tomllib

    with Path(__file__).with_suffix(".toml").open("rb") as file:
        return [Labels(**entry) for entry in tomllib.load(file)["labels"]]


@cache
def _any_name() -> str:
    return _pattern([name for entry in _entries() for name in entry.names])


def _candidates(values: Collection[Cell]) -> list[str]:
    texts = [value for value in values if isinstance(value, str) and _LETTER.search(value)]
    return list(filter(re.compile(_any_name()).match, texts)) if texts else []


def _pattern(names: Sequence[str]) -> str:
    """It allows a code before the name, a note after it, and blanks between Chinese characters."""
    spaced = re.sub(
        r"(\[[\u4e00-\u9fff]+\]|[\u4e00-\u9fff](?![\u4e00-\u9fff]*\]))\??", r"\g<0>\\s*", "|".join(names)
    )
    return rf"(?i)^[\s0-9_.*#【-]*(?:{spaced})[\s:：】*①-⑨]*(?:[(（\[].*[)）\]]|[0-9][)/])?\s*$"


def _matching(names: Sequence[str], texts: Collection[str]) -> list[str]:
    return list(filter(re.compile(_pattern(names)).match, texts))
