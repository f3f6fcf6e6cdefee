"""Dates as days since 1970-01-01, from the ways that people write them and programs store them."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.cells import Cell, fold, spell
from ridgelab.numerics.dd import Array

ORDERS = ("dmy", "mdy", "ymd")
DAY_SECONDS = 86_400

_EPOCH = datetime(1970, 1, 1)
_DAY = timedelta(days=1)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_TIME = (
    r"(?:[T :] ?(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[AP]M)?"
    r" ?(?:Z|UTC|(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_D, _NAME, _GAP = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})\.?", r"[-/.,_]? ?"
_CERTAIN = [
    re.compile(pattern + _TIME, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<y>[12]\d{3})(?P<gap>[-/.])(?P<m>\d\d?)(?P=gap)(?P<d>\d\d?)",
        r"(?P<y>[12]\d{3})[-/](?P<m>\d\d?)",
        r"(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월](?: ?(?P<d>\d\d?) ?[日号일])?",
        r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>[12]\d{3})",
        rf"{_WEEKDAY}(?:{_D}{_GAP})?{_NAME}{_GAP}(?P<y>[12]\d{{3}})",
        rf"{_WEEKDAY}{_D}{_GAP}{_NAME}{_GAP}'?(?P<y>\d\d)",
        rf"{_WEEKDAY}{_NAME}{_GAP}{_D}[-/, ] ?(?P<y>[12]\d{{3}}|\d\d)",
        rf"(?P<y>[12]\d{{3}}){_GAP}{_NAME}(?:{_GAP}{_D})?",
    )
]
_IN_ANY_ORDER = re.compile(
    r"(?P<a>\d\d?)[-/](?P<b>\d\d?)(?:[-/](?P<year>\d{4})|/(?P<c>\d\d?))" + _TIME, re.IGNORECASE | re.ASCII
)

_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_YEARS = np.array(["0001-01-01", "10000-01-01"], "datetime64[s]")


def read_date(cell: Cell) -> dict[str, float]:
    """The day that `cell` names under each order of day, month and year that makes it a date."""
    if isinstance(cell, np.datetime64):
        return dict.fromkeys(ORDERS, float(days_of(np.asarray(cell))))
    if isinstance(cell, date):
        return dict.fromkeys(ORDERS, _days(cell))
    if not isinstance(cell, str):
        return {}
    text = fold(cell)
    for pattern in _CERTAIN:
        if match := pattern.fullmatch(text):
            days = _day(match.groupdict())
            return {} if days is None else dict.fromkeys(ORDERS, days)
    if not (match := _IN_ANY_ORDER.fullmatch(text)):
        return {}
    parts = (match["a"], match["b"], match["year"] or match["c"])
    readings = {order: _day(match.groupdict() | dict(zip(order, parts, strict=True))) for order in ORDERS}
    return {order: days for order, days in readings.items() if days is not None}


def month_named(text: str) -> int:
    """From 1 for "Jan" or "January" to 12, or else 0."""
    return _MONTH_NUMBERS.get(text.lower().removesuffix("."), 0)


def full_year(digits: str) -> int:
    """Two digits are a year from 1930 to 2029, as in Excel."""
    return int(digits) + (0 if len(digits) > 2 else 2000 if int(digits) < 30 else 1900)


def days_of(moments: NDArray[np.datetime64]) -> Array:
    """A `datetime64` array as days, with NaN for NaT."""
    days: Array = (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return days


def first_days(years: Array | float, parts: Array | float = 1, in_a_year: int = 12) -> Array:
    """The day on which each part of a year begins, or NaN if there is no such year or part."""
    valid = (years >= 1000) & (years < 3000) & (years % 1 == 0)
    valid &= (parts >= 1) & (parts <= in_a_year) & (parts % 1 == 0)
    months = np.where(valid, (years - 1970) * 12 + (parts - 1) * (12 // in_a_year), 0).astype(np.int64)
    return np.where(valid, months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64), np.nan)


def months_of(days: Array) -> Array:
    """The month that holds each day, counted from January of the year 0."""
    valid = np.abs(days) < 10**7
    whole = np.floor(np.where(valid, days, 0)).astype(np.int64).astype("datetime64[D]")
    return np.where(valid, whole.astype("datetime64[M]").astype(np.int64) + 1970 * 12, np.nan)


def dated_days(years: Array, months: Array, days: Array) -> Array:
    """The day with this year, month and day of the month, or NaN."""
    found = (first := first_days(years, months)) + days - 1
    return np.where((months_of(found) == months_of(first)) & (days % 1 == 0), found, np.nan)


def spell_day(days: float) -> str:
    """The ISO form of a day, with the time only if it is not midnight."""
    if not abs(days) < 10**7:
        return spell(days)
    moment = np.datetime64(round(days * 86_400_000), "ms")
    return str(moment).removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")


def _days(moment: date) -> float:
    if not isinstance(moment, datetime):
        return float((moment - _EPOCH.date()).days)
    return (moment - (_EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH)) / _DAY


def _day(parts: dict[str, str]) -> float | None:
    year, hour = full_year(parts["y"]), int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    month = int(parts["m"]) if parts["m"].isdigit() else month_named(parts["m"])
    try:
        moment = datetime(year, month, int(parts.get("d") or 1), hour, int(parts["minute"] or 0))
    except ValueError:
        return None
    zone = timedelta(hours=int(parts["zone_hour"] or 0), minutes=int(parts["zone_minute"] or 0))
    elapsed = moment - _EPOCH + timedelta(seconds=float(parts["second"] or 0))
    return (elapsed + zone if parts["sign"] == "-" else elapsed - zone) / _DAY


class _Count(NamedTuple):
    """How SPSS, Stata, SAS and pandas store a date: in steps of so many seconds or months from `origin`."""

    origin: np.datetime64
    seconds: float = 0
    months: int = 0

    def dates(self, counts: NDArray[np.float64]) -> NDArray[np.datetime64]:
        """NaT where the year would be outside 1 to 9999."""
        seconds = self.seconds or self.months * DAY_SECONDS * 365.2425 / 12
        earliest, latest = (_YEARS - self.origin).astype(np.float64) / seconds
        counts = np.where((counts >= earliest) & (counts < latest), counts, np.nan)
        if self.months:
            origin = self.origin.astype("datetime64[M]")
            steps = (counts * self.months).astype("timedelta64[M]")
        else:
            origin, steps = self.origin, np.round(counts * (self.seconds * 1e6)).astype("timedelta64[us]")
        dates: NDArray[np.datetime64] = origin + steps
        return dates


_1582, _1960, _1970 = (np.datetime64(day, "s") for day in ("1582-10-14", "1960-01-01", "1970-01-01"))
_SPSS = {r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[0-9.]*": _Count(_1582, 1)}
_SAS_MOMENTS = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WEEKV|WKDATX|YEAR|YYQC)|(IS|ND|E|B)8601(D[NTXZ]|LX)"
    r"|NLDATM[A-Z]*|[A-Z]{3}DFDT|(JDATEY|JNENGO)TW?"
)
_SAS_DAYS = (
    r"DATE|(WEEK|WORD)DAT[EX]|(MMDDYY|DDMMYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPSZ]?|MONYY|YYMON|YEAR|QTRR?|MONTH"
    r"|MONNAME|DAY|DOWNAME|WEEKDAY|(YY)?WEEK[UVW]|JUL(IAN|DAY)|PDJUL[GI]|(IS|ND|E|B)8601DA|(NL|J)DATE[A-Z]*"
    r"|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|J?NENGO[A-Z]*|MINGUO|H(EB)?DATE"
)
_SAS = {
    f"(?i)({_SAS_MOMENTS})[0-9.]*": _Count(_1960, 1),
    f"(?i)({_SAS_DAYS})[0-9.]*": _Count(_1960, DAY_SECONDS),
}
_STATA = {
    r"%-?t?d.*": _Count(_1960, DAY_SECONDS),
    r"%-?t[cC](?![HhMmSsAa:._]+$).*": _Count(_1960, 0.001),
}
_FORMATS = {"sav": _SPSS, "por": _SPSS, "sas7bdat": _SAS, "xpt": _SAS, "dta": _STATA}
_PANDAS_SECONDS = {
    "D": DAY_SECONDS,
    "H": 3600,
    "MIN": 60,
    "T": 60,
    "S": 1,
    "MS": 1e-3,
    "US": 1e-6,
    "NS": 1e-9,
}


def as_dates(
    values: NDArray[np.float64], display: str | None, format: str
) -> NDArray[np.float64 | np.datetime64] | list[Cell]:
    """`values` as dates if `display` shows them so. A duration or a time of day stays the number that it is.

    A number that no calendar holds becomes text, so that it is refused by its row, and only if it is used.
    """
    count = next(
        (each for shown, each in _FORMATS[format].items() if re.fullmatch(shown, display or "")), None
    )
    if count is None:
        return values
    dates = count.dates(values)
    if not (stray := np.isnat(dates) & ~np.isnan(values)).any():
        return dates
    cells: list[Cell] = dates.tolist()
    for index in np.flatnonzero(stray):
        cells[index] = spell(values[index])
    return cells


def period_starts(ordinals: NDArray[np.float64], frequency: str) -> NDArray[np.datetime64 | np.float64]:
    """When pandas periods begin. A `frequency` such as Q-MAR or W-SUN names the end of the year or week."""
    unit, _, end = frequency.lstrip("0123456789").upper().partition("-")
    if months := {"Y": 12, "A": 12, "Q": 3, "M": 1}.get(unit):
        origin = _1970.astype("datetime64[M]") - np.timedelta64(12 - (month_named(end) or 12), "M")
        return _Count(origin.astype("datetime64[s]"), months=months).dates(ordinals)
    if unit == "W" and end in _WEEKDAYS:  # Week 1 holds 1970-01-01, a Thursday, if it ends on Sunday.
        return _Count(_1970, DAY_SECONDS).dates(7 * ordinals - 10 + _WEEKDAYS.index(end))
    if unit == "B":
        return _Count(_1970, DAY_SECONDS).dates(ordinals + (ordinals + 3) // 5 * 2)
    return _Count(_1970, _PANDAS_SECONDS[unit]).dates(ordinals) if unit in _PANDAS_SECONDS else ordinals
