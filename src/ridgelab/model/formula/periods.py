"""A calendar numbers the times of a table, so that consecutive periods differ by 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.dates import DAY_SECONDS, dated_days, first_days, months_of, spell_day
from ridgelab.data.moments import CODINGS, COUNTS, decoded, read_moments
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.factors import MISSING
from ridgelab.numerics.dd import Array, Mask

Unit = Literal["number", "year", "quarter", "month", "day", "working_day"]
Cells = Mapping[str, ColumnValues]

_MONTHS_IN: dict[Unit, int] = {"year": 12, "quarter": 3, "month": 1}
_PARTS_IN_YEAR = {"months": 12, "quarters": 4, "halves": 2}
_DAYS_IN_MONTH = 365.25 / 12
_FIRST_MONDAY = 4
_ALIKE = 0.1
"""Steps within this share of each other are one step, as months of 28 and 31 days are."""
_NEARLY_WHOLE = 0.2
"""How far a typical step may be from a whole number of units. Four months are a third over a quarter."""
_NEARLY_ALL = 0.9
_TAKING_TURNS = 1.5
"""Groups whose own step is this many times the table's report in turns, each once in a period."""


@dataclass(frozen=True)
class Calendar:
    """Which columns tell the time, and how a time becomes the number of a period."""

    columns: tuple[str, ...]
    """The time column, or the columns of the year, of its month or quarter, and perhaps of the day."""
    unit: Unit = "number"
    coding: str = "plain"
    """How to take a number: as it is, as a day ("dates"), or as `moments.decoded` does. With a column
    beside the year, what that holds: one of `_PARTS_IN_YEAR`, or "months_from_4" for a year from April."""
    step: float = 1.0
    """The units in a period."""
    times: tuple[float, ...] = (0.0,)
    periods: tuple[float, ...] = (0.0,)
    """Some times in units, and their periods. One pair is enough where the times keep to the step."""
    days_late: int = 0
    """How long after its end a year, quarter or month may be dated. A year of 53 weeks ends in January."""

    @property
    def seasons(self) -> int:
        count = 12 / _MONTHS_IN.get(self.unit, 12) / self.step
        return int(count) if self.unit in _MONTHS_IN and count % 1 == 0 and len(self.times) == 1 else 1

    def periods_of(self, cells: Cells) -> Array:
        """The period of each row, or NaN where its time cannot be read."""
        return self._numbered(self._in_units(*_readings(self.columns, cells, self.coding)))

    def _numbered(self, times: Array) -> Array:
        periods = _continued(times, self.times, self.periods, 1 / self.step)
        return np.where(np.abs(periods - np.round(periods)) < _ALIKE, np.round(periods), periods)

    def _in_units(self, numbers: Array, days: Array) -> Array:
        if self.unit == "number":
            return numbers
        days = days - self.days_late * (self.coding in ("dates", "yyyymmdd"))
        if self.unit == "year":
            return np.where(np.isnan(numbers) | (numbers >= 3000), months_of(days) // 12, numbers)
        if self.unit in _MONTHS_IN:
            return months_of(days) // _MONTHS_IN[self.unit]
        if self.unit == "day":
            return days
        weeks, weekdays = np.divmod(days - _FIRST_MONDAY, 7)
        return np.where(weekdays < 5, 5 * weeks + weekdays, np.nan)

    def label(self, period: float) -> int | float | str:
        """As in 2017, "2021Q1", "2021-06" or "2021-06-30"."""
        time = float(_continued(np.float64(period), self.periods, self.times, self.step))
        match self.unit:
            case "quarter" if self.step == 2:
                return f"{round(time) // 4}H{round(time) % 4 // 2 + 1}"
            case "quarter":
                return f"{round(time) // 4}Q{round(time) % 4 + 1}"
            case "month":
                return f"{round(time) // 12}-{round(time) % 12 + 1:02}"
            case "day":
                return spell_day(round(time * DAY_SECONDS) / DAY_SECONDS if self.step > 1e-5 else time)
            case "working_day":
                return spell_day(round(time) // 5 * 7 + round(time) % 5 + _FIRST_MONDAY)
        time = float(f"{time:.14g}")
        return int(time) if time % 1 == 0 else time


def _continued(
    at: Array | np.float64, known: Sequence[float], values: Sequence[float], slope: float
) -> Array:
    """Straight lines between the known points, and lines of this slope beyond them."""
    line: Array = np.interp(at, known, values) + (at - np.clip(at, known[0], known[-1])) * slope
    return line


def _readings(columns: Sequence[str], cells: Cells, coding: str) -> tuple[Array, Array]:
    numbers, days = read_moments(cells[columns[0]], dated=coding == "dates")
    if parts := [read_moments(cells[name]).numbers for name in columns[1:]]:
        part, _, first = coding.partition("_from_")
        in_a_year = _PARTS_IN_YEAR.get(part, 12)
        if first:  # A fiscal year is named for the calendar year that holds most of it, or else its end.
            numbers = numbers + (parts[0] < int(first)) - (2 * int(first) > in_a_year)
        if len(parts) > 1:
            return numbers, dated_days(numbers, *parts)
        return numbers, first_days(numbers, parts[0], in_a_year)
    if coding in ("plain", "dates"):
        return numbers, days
    coded = decoded(numbers, coding)
    days = np.where(np.isnan(days) | ((coding == "yyyyqq") & ~np.isnan(coded)), coded, days)
    return np.full(len(days), np.nan) if coding in COUNTS else numbers, days


@dataclass(frozen=True, eq=False)
class Timing:
    """A calendar, and what it makes of the rows that it was drawn from."""

    calendar: Calendar
    periods: Array
    even: bool
    """Whether most times are one step from the next, or most years, quarters or months have a row."""


def timing_of(
    columns: tuple[str, ...],
    cells: Cells,
    coding: str = "plain",
    rows: Mask | EllipsisType = ...,
    groups: NDArray[np.intp] | None = None,
) -> Timing:
    """The calendar that suits these `rows`. With the `coding` "plain", numbers may turn out to be dates.

    With their `groups`, a period is the step that a group takes, on whatever day each one reports.
    """
    if len(columns) > 1 and coding in ("months", "quarters"):  # Two halves alternate whichever comes first.
        years, parts = (read_moments(cells[name]).numbers for name in columns[:2])
        if (first := _first_part(years, parts, _PARTS_IN_YEAR[coding])) > 1:
            coding = f"{coding}_from_{first}"
    numbers, days = (reading[rows] for reading in _readings(columns, cells, coding))
    if len(columns) > 1 or np.isnan(days).sum() < np.isnan(numbers).sum():
        unit, days_late = _unit_of(days, groups, may_be_late=coding == "dates")
    elif (coding := _coding_of(distinct := _distinct(numbers))) != "plain":
        unit, days_late = _unit_of(days := decoded(numbers, coding), groups, may_be_late=coding == "yyyymmdd")
        numbers = np.floor(numbers)
    else:
        are_years = len(distinct) and not np.isnan(first_days(distinct)).any()
        unit, days_late = "year" if are_years else "number", 0
    calendar = Calendar(columns, unit, coding, days_late=days_late)
    times = calendar._in_units(numbers, days)
    if len(distinct := _distinct(times)) < 2:
        return Timing(calendar, times, True)
    step, even = _step_of(steps := np.diff(distinct))
    counted = np.append(0, np.cumsum(np.maximum(np.round(steps / step), 1)))
    average = (distinct[-1] - distinct[0]) / counted[-1]
    regular = np.abs((distinct - distinct[0]) / average - counted).max() < _ALIKE / 2
    even |= bool(regular and unit in _MONTHS_IN and 2 * len(distinct) > counted[-1] and len(distinct) > 3)
    step, kept = (average, 1) if regular else (step, len(distinct))
    if groups is not None and (own := _own_step(times, groups)) >= _TAKING_TURNS * step:
        step, kept, even = own, len(distinct), True
        counted = np.floor((distinct - distinct[0]) / step + _ALIKE / 2)
    periods = counted + np.floor(distinct[0] / step + _ALIKE)
    calendar = replace(
        calendar, step=float(step), times=(*distinct[:kept].tolist(),), periods=(*periods[:kept].tolist(),)
    )
    return Timing(calendar, calendar._numbered(times), even)


def _first_part(years: Array, parts: Array, in_a_year: int) -> int:
    """The month or quarter with which the year begins, as the order of the rows shows it.

    In a fiscal year January follows December with no change of year. The rows may run either way.
    """
    for year, part in ((years, parts), (years[::-1], parts[::-1])):
        onward, turns = np.diff(part) % in_a_year == 1, np.diff(year)
        opening = part[1:][onward & (turns == 1)]
        within = onward & (turns == 0) & (part[1:] == 1)
        if within.any() and onward.sum() >= _NEARLY_ALL * (np.diff(part) != 0).sum():
            # Within one year, the rows must go round once or in whole rounds, as a panel's units do.
            whole = onward.sum() < in_a_year or (part[0] - part[-1]) % in_a_year == 1
            firsts = np.unique(opening) if len(opening) or not whole else part[:1]
            if len(firsts) == 1 and firsts[0] in range(1, in_a_year + 1):
                return int(firsts[0])
    return 1


def _distinct(values: Array) -> Array:
    return np.unique(values[~np.isnan(values)])


def _coding_of(numbers: Array) -> str:
    """The first coding in which every number is a date of recent centuries, unless they are plain years."""
    if len(numbers) < 2 or ((numbers % 1 == 0).all() and numbers[0] < 3000):
        return "plain"
    for coding in (*CODINGS, "yyyymmdd", "fraction"):
        years = months_of(decoded(numbers, coding)) // 12
        # 202101 to 202104 are months, unless 202201 follows.
        if ((years >= 1800) & (years < 2200)).all() and (
            coding != "yyyyqq" or (years[0] < years[-1] and (numbers % 100 == 4).any())
        ):
            return coding
    return "plain"


def _steps(times: Array, groups: NDArray[np.intp] | None) -> tuple[Array, Array]:
    """Each time that a group has after another, and that other: (earlier, later)."""
    if groups is None:
        return (distinct := _distinct(times))[:-1], distinct[1:]
    order = np.lexsort((times, groups))
    times, groups = times[order], groups[order]
    onward = (np.diff(times) > 0) & (np.diff(groups) == 0) & (groups[1:] != MISSING)
    return times[:-1][onward], times[1:][onward]


def _own_step(times: Array, groups: NDArray[np.intp]) -> float:
    """The step that the groups nearly always take, or else 0."""
    earlier, later = _steps(times, groups)
    if len(steps := later - earlier) < 2:
        return 0.0
    usual = np.isclose(steps, np.median(steps), rtol=_ALIKE, atol=0)
    return float(steps[usual].mean()) if usual.mean() >= _NEARLY_ALL else 0.0


def _unit_of(days: Array, groups: NDArray[np.intp] | None, *, may_be_late: bool) -> tuple[Unit, int]:
    """The longest unit that tells a group's days apart and suits their spacing, and its `days_late`."""
    earlier, later = _steps(days, groups)
    if groups is not None and not len(later):
        return _unit_of(days, None, may_be_late=may_be_late)
    gaps = later - earlier
    weekly = len(gaps) > 1 and (gaps == 28).all()
    for unit, months in _MONTHS_IN.items() if len(gaps) and not weekly else ():
        spans = gaps / (months * _DAYS_IN_MONTH)
        if np.median(np.abs(spans - np.maximum(np.round(spans), 1))) > _NEARLY_WHOLE:
            continue
        counts = {
            late: months_of(later - late) // months - months_of(earlier - late) // months
            for late in ((0, 15, 15 * months) if may_be_late else (0,))
        }
        late = max(counts, key=lambda late: np.count_nonzero(counts[late] == np.round(spans)))
        # A firm that moves its closing day may report twice in a year, and the others' years still count.
        if (counts[late] > 0).mean() >= (1 if groups is None else _NEARLY_ALL):
            return unit, late
    days = _distinct(days)
    weekdays = (days % 1 == 0).all() and ((days - _FIRST_MONDAY) % 7 < 5).all()
    return "working_day" if weekdays and len(days) > 5 and np.median(np.diff(days)) == 1 else "day", 0


def _step_of(steps: Array) -> tuple[float, bool]:
    """The shortest step that is common, or else the median, and whether one step is the rule."""
    steps = np.sort(steps)
    alike = np.searchsorted(steps, steps * (1 + _ALIKE), "right") - np.searchsorted(steps, steps)
    common = np.flatnonzero((4 * alike >= len(steps)) & ((alike > 1) | (len(steps) < 5)))
    place = common[0] + alike[common[0]] // 2 if len(common) else (len(steps) - 1) // 2
    return float(steps[place]), bool(2 * alike.max() >= len(steps) and alike.max() >= min(len(steps), 2))


def counted_within(groups: NDArray[np.intp]) -> Array:
    """Periods from the order of the rows: 1 for the first of each group, 2 for its second, and so on."""
    order = np.argsort(groups, kind="stable")
    counts = np.empty(len(groups))
    counts[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order]) + 1
    return counts
