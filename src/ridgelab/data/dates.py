"""Dates as days since 1970-01-01."""

import re
from datetime import UTC, date, datetime, timedelta

import numpy as np

from ridgelab.data.cells import Cell, fold, spell

ORDERS = ("dmy", "mdy", "ymd")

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


def days_of(moments: np.ndarray) -> np.ndarray:
    """A `datetime64` array as days, with NaN for NaT."""
    return (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")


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
