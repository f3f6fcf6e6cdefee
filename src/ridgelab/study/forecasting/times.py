"""The times of a scenario table as periods of the fit's calendar, and those periods as its columns."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.data import Kind
from ridgelab.data.cells import as_ascii
from ridgelab.data.dates import first_days
from ridgelab.data.moments import CODINGS, COUNTS, read_moments
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.periods import Calendar, timing_of
from ridgelab.numerics.dd import Array

_THROUGH = re.compile(r"\s*(?:[-~‐‑‒―─至到]+|\.\.+|から|\bto\b|\bthrough\b)\s*", re.IGNORECASE)
_BRACKETED = re.compile(r".*\((.*\d.*)\)")
_IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "day": 365.25, "working_day": 365.25 * 5 / 7}
_COLUMN = "time"


@dataclass(frozen=True)
class Times:
    calendar: Calendar
    """It reads one column, even where the data have the year and the month apart."""

    @staticmethod
    def of(calendar: Calendar) -> "Times":
        coding = calendar.coding
        if coding not in (*CODINGS, *COUNTS, "yyyymmdd", "fraction"):
            coding = {"month": "yyyymm", "quarter": "yyyyq", "day": "yyyymmdd"}.get(calendar.unit, "plain")
        return Times(replace(calendar, columns=(_COLUMN,), coding=coding))

    @staticmethod
    def of_table(texts: Sequence[str]) -> "Times":
        """For a fit with no calendar: the unit that the table itself counts in."""
        parts = [part for text in texts for part in _ends_of(text) or [text]]
        found = timing_of((_COLUMN,), {_COLUMN: np.array(parts, dtype=object)}).calendar
        return Times(Calendar((_COLUMN,), found.unit, found.coding))

    @property
    def years(self) -> float | None:
        """The length of a period, or None where the time is a bare count."""
        unit = self.calendar.unit
        return self.calendar.step / _IN_A_YEAR[unit] if unit in _IN_A_YEAR else None

    def span(self, first: str, last: str) -> tuple[float, float] | None:
        """The first and the last period. In a monthly series, 2021 is all twelve of its months."""
        cells = np.array([first, last], dtype=object)
        periods, numbers = self.calendar.periods_of({_COLUMN: cells}), read_moments(cells).numbers
        if self.calendar.unit == "year" and (numbers < 1000).any():
            return None
        if self.calendar.unit not in ("year", "number"):
            for side in np.flatnonzero(np.isnan(periods) & ~np.isnan(first_days(numbers))):
                year = int(numbers[side])
                days = [f"{year}-12-{31 - day}" if side else f"{year}-01-0{1 + day}" for day in range(3)]
                found = self.calendar.periods_of({_COLUMN: np.array(days, dtype=object)})
                periods[side] = np.floor(np.fmax.reduce(found)) if side else np.ceil(np.fmin.reduce(found))
        return (float(periods[0]), float(periods[1])) if np.isfinite(periods).all() else None

    def span_in(self, text: str) -> tuple[float, float] | None:
        """Of one cell, such as 2030, 2017-2025, 2017—25年 or 十四五(2021—2025)."""
        plain = as_ascii(text).removesuffix("まで")
        for each in (plain, *_BRACKETED.findall(plain)):
            for first, last in _splits(each):
                if (span := self.span(first, self._in_full(first, last))) and span[0] <= span[1]:
                    return span
        return self.span(text, text)

    def _in_full(self, first: str, last: str) -> str:
        """2017-25 ends in 2025, but 2017-18 is the name of one year."""
        if (
            self.calendar.unit == "year"
            and re.fullmatch(r"\d{4}年?", first)
            and re.fullmatch(r"\d\d年?", last)
        ):
            return first if int(last[:2]) == int(first[2:4]) + 1 else first[:2] + last
        return last

    def label(self, period: float) -> int | float | str:
        return self.calendar.label(period)

    def cells(self, periods: Array, kind: Kind, origin: float, last: float) -> ColumnValues:
        """The time column in these periods. It keeps the day of the month of `last`, its cell at `origin`."""
        labels = np.array([str(self.label(each)) for each in (*periods, origin)], dtype=object)
        if kind == "text":
            return labels[:-1]
        numbers, days = read_moments(labels)
        values = numbers if kind == "number" else np.where(np.isnan(days), first_days(numbers), days)
        return values[:-1] + (last - values[-1]) if math.isfinite(last) else values[:-1]


def _splits(text: str) -> list[tuple[str, str]]:
    pairs = ((text[: mark.start()], text[mark.end() :]) for mark in _THROUGH.finditer(text[:100]))
    return [pair for pair in pairs if all(pair)]


def _ends_of(text: str) -> tuple[str, str] | None:
    for pair in _splits(as_ascii(text)):
        numbers, days = read_moments(np.array(pair, dtype=object))
        if numbers[0] <= numbers[1] or days[0] <= days[1]:
            return pair
    return None
