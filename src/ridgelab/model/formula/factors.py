"""Categories: the levels of a factor, and the indicator of one level."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import NUMBER, level_key
from ridgelab.data.dates import DAY_SECONDS, spell_day
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.tree import Expression, number_text, to_text
from ridgelab.numerics.distinct import distinct, offsets

MAX_LEVELS = 2000
"""A factor with more levels is refused."""
MISSING, _UNSEEN = -1, -2

_DAYS_TO_YEAR_9999 = 2_932_896

# A whole number below this is spelled as an int is, which is the quicker.
_SPELLED_IN_FULL = 1e15


@dataclass(frozen=True)
class Factor:
    """An expression whose values are categories. Two factors of one expression are the same factor."""

    expression: Expression
    kind: str = "text"
    """"number" if 1.50 and 1.5 are one level, "date" if the levels are days, else "text"."""
    baseline: str | None = field(default=None, compare=False)
    """The level that the user chose to come first."""
    levels: tuple[str, ...] = field(default=(), compare=False)
    """Those of the rows that are fitted, the baseline first."""
    unused: frozenset[str] = field(default=frozenset(), compare=False)
    """The values met only in rows that are left out."""
    coded: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Pairs of a code and the level that its value label names."""
    exact: bool = field(default=False, compare=False)
    """Whether levels that differ only in letter case, width or spacing are kept apart."""

    @property
    def name(self) -> str:
        return to_text(self.expression, backticks=False)

    def label(self, value: str | float | None) -> str | None:
        """A cell as text, or None if it is missing."""
        if isinstance(value, str):
            return number_text(float(value)) if self.kind == "number" and NUMBER.fullmatch(value) else value
        if value is None or math.isnan(value):
            return None
        if self.kind == "date" and abs(value) <= _DAYS_TO_YEAR_9999:
            return str(np.datetime64(round(value * DAY_SECONDS), "s")).removesuffix("T00:00:00")
        return number_text(value)

    @cached_property
    def _positions(self) -> tuple[dict[str, int], dict[str, int]]:
        """Of each level and code, and of each one's `level_key` where that leaves no doubt."""
        known = {level: position for position, level in enumerate(self.levels)}
        known |= {code: known[level] for code, level in self.coded}
        loose: dict[str, int] = {}
        for text, position in () if self.exact else known.items():
            if loose.setdefault(key := level_key(text), position) != position:
                loose[key] = _UNSEEN
        return known, loose

    def position(self, label: str) -> int:
        """Where the level that is so written or coded stands in `levels`. It is negative if none does."""
        known, loose = self._positions
        return known[label] if label in known else loose.get(level_key(label), _UNSEEN)

    def labels(self, cells: ColumnValues) -> tuple[list[str | None], NDArray[np.intp]]:
        """The labels of the distinct `cells`, and for each row the position of its label."""
        if cells.dtype != object:
            numbers, positions = np.unique(cells, return_inverse=True)
            return [self.label(number) for number in numbers.tolist()], positions
        texts = cells.tolist()
        index = {text: position for position, text in enumerate(dict.fromkeys(texts))}
        return [self.label(text) for text in index], np.fromiter(map(index.__getitem__, texts), np.intp)

    def codes(self, cells: ColumnValues, numbers: NDArray[np.int64], *, fitting: bool) -> NDArray[np.intp]:
        """Each row's position in `levels`, or `MISSING`. While `fitting`, an unused level is missing."""
        labels, positions = self.labels(cells)
        absent = self.unused if fitting else ()
        places = [MISSING if label is None or label in absent else self.position(label) for label in labels]
        codes = np.array(places, dtype=np.intp)[positions]
        if len(unseen := np.flatnonzero(codes == _UNSEEN)):
            raise DataError(
                "unseen_level",
                N_(
                    "Row {row} has '{level}' in {column}, a level that the fit has not seen. "
                    "Correct it or remove the row. The fit knows: {levels}."
                ),
                row=int(numbers[unseen[0]]),
                level=labels[positions[unseen[0]]],
                column=self.name,
                levels=self.levels,
            )
        return codes


@dataclass(frozen=True, slots=True)
class Level:
    """1 in the rows where `factor` has this `level`, else 0."""

    factor: Factor
    level: str

    @property
    def name(self) -> str:
        return f"{self.factor.name}[{self.level}]"


def sort_key(level: str) -> tuple[bool, float, str]:
    """Numbers by size, then text by code point, which is the same in every locale."""
    return (False, float(level), level) if NUMBER.fullmatch(level) else (True, 0.0, level)


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each way to write a category, the commonest. Of equally common ones, the tidiest: North."""

    def preference(text: str) -> tuple[int, bool, int, bool, str]:
        return -counts[text], not text.isascii(), len(text), not text.istitle(), text

    usual: dict[str, str] = {}
    return {text: usual.setdefault(level_key(text), text) for text in sorted(counts, key=preference)}


def grouped(cells: ColumnValues, *, dated: bool = False) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """Each cell's position among the distinct labels, or `MISSING`, and those labels in order."""
    if cells.dtype != object:
        numbers, codes = distinct(cells)
        if len(given := numbers[~np.isnan(numbers)]) < len(numbers):
            codes[np.isnan(cells)] = MISSING
        if not dated and offsets(given) is not None and np.abs(given).max() < _SPELLED_IN_FULL:
            return codes, tuple(map(str, given.astype(np.int64).tolist()))
        return codes, tuple(map(spell_day if dated else number_text, given.tolist()))
    counts = Counter(texts := cells.tolist())
    del counts[None]
    usual = usual_spellings(counts)
    labels = sorted(set(usual.values()))  # Plain texts sort much faster, and are then nearly in order.
    places = {label: code for code, label in enumerate(sorted(labels, key=sort_key))}
    known: dict[str | None, int] = {text: places[label] for text, label in usual.items()}
    known[None] = MISSING
    return np.fromiter(map(known.__getitem__, texts), np.intp, len(texts)), tuple(places)
