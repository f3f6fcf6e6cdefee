"""Input formats, such as PCT5.1 or ADATE10: how SPSS reads a piece of text as a value."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from ridgelab.common.errors import RidgelabError
from ridgelab.data.cells import NUMBER, as_ascii
from ridgelab.data.dates import DAY_SECONDS, month_named
from ridgelab.data.source import ColumnValues

FIRST_DAY = date(1582, 10, 14)
"""SPSS holds a date as seconds from this day."""

_NUMBERS: dict[str, Mapping[int, int | None]] = {
    **dict.fromkeys(("F", "E", "N"), str.maketrans("", "")),
    "COMMA": str.maketrans("", "", ","),
    "DOLLAR": str.maketrans("", "", "$,"),
    "PCT": str.maketrans("", "", "%,"),
    "DOT": str.maketrans(",", ".", "."),
}
_DATES = {
    **dict.fromkeys(("DATE", "EDATE", "DATETIME"), "dmy"),
    **dict.fromkeys(("SDATE", "YMDHMS"), "ymd"),
    **{"ADATE": "mdy", "MOYR": "my", "QYR": "qy"},
}
_DURATIONS = {"DTIME": (DAY_SECONDS, 3600, 60, 1), "TIME": (3600, 60, 1), "MTIME": (60, 1)}
_FORMAT = re.compile(r"([A-Z]+)([0-9]{0,5})(?:\.([0-9]{1,2}))?")


class Format(NamedTuple):
    name: str = "F"
    width: int | None = None
    decimals: int = 0

    @staticmethod
    def of(typed: str) -> "Format | None":
        """None for a format that is not supported."""
        match = _FORMAT.fullmatch(typed.upper())
        if not match or match[1] not in ("A", *_NUMBERS, *_DATES, *_DURATIONS):
            return None
        return Format(match[1], int(match[2] or 0) or None, int(match[3] or 0))

    @property
    def is_text(self) -> bool:
        return self.name == "A"

    def read(
        self, texts: Sequence[str], refusal: Callable[[int], RidgelabError], *, fixed: bool = False
    ) -> ColumnValues:
        """The values. In `fixed` columns, a number without its own point has the format's decimals.

        A text is cut to the width only if it is ASCII, since SPSS counts bytes of an unknown encoding.
        """
        if self.is_text:
            cut = [text[: self.width] if text.isascii() else text for text in texts]
            return np.array([text.rstrip() for text in cut], dtype=object)
        values = np.empty(len(texts))
        for index, text in enumerate(texts):
            try:
                values[index] = self._value(as_ascii(text).strip(), self.decimals if fixed else 0)
            except (ValueError, OverflowError):
                raise refusal(index) from None
        return values

    def _value(self, text: str, implied: int) -> float:
        if text in ("", "."):
            return math.nan
        if self.name in _DATES:
            return _moment(text, _DATES[self.name])
        if self.name in _DURATIONS:
            return _duration(text, _DURATIONS[self.name])
        if not NUMBER.fullmatch(plain := text.translate(_NUMBERS[self.name]).strip()):
            raise ValueError(text)
        return float(f"{plain}e-{implied}" if plain.lstrip("+-").isdigit() else plain)


def _duration(text: str, units: Sequence[int]) -> float:
    parts = re.split("[: ]+", text.lstrip("+-"))
    if not 2 <= len(parts) <= len(units) or not all(re.fullmatch("[0-9.]+", part) for part in parts):
        raise ValueError(text)
    seconds = sum(float(part) * unit for part, unit in zip(parts, units, strict=False))
    return -seconds if text.startswith("-") else seconds


def _moment(text: str, order: str) -> float:
    """A date, and perhaps a time. A year of two digits lies in the century that began 69 years ago."""
    gap = " *[qQ] *" if "q" in order else "[-/., ]+|(?<=[0-9])T"
    parts = re.split(gap, text, maxsplit=len(order))
    named = dict(zip(order, parts[: len(order)], strict=True))
    year, month = int(named["y"]), named["m"] if "m" in named else str(3 * int(named["q"]) - 2)
    if len(named["y"]) <= 2:
        epoch = date.today().year - 69
        year = epoch + (year - epoch) % 100
    number = int(month) if month.isdigit() else month_named(month[:3])
    days = (date(year, number, int(named.get("d", 1))) - FIRST_DAY).days
    return days * DAY_SECONDS + sum(_duration(time, _DURATIONS["TIME"]) for time in parts[len(order) :])
