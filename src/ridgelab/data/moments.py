"""Periods as people write them, in a cell or a heading: 2017年, 平成30年, 2021Q1, 202106, Jan, 2020p."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np

from ridgelab.data.cells import NUMBER, as_ascii, fold, spell
from ridgelab.data.dates import (
    ORDERS,
    dated_days,
    first_days,
    full_year,
    month_named,
    months_of,
    read_date,
    spell_day,
)
from ridgelab.data.kinds import sort_of
from ridgelab.data.rows import Row
from ridgelab.data.source import ColumnValues
from ridgelab.numerics.dd import Array

_LATEST = 1e20
"""No clock counts so far, even in nanoseconds."""
_ERAS = {
    **dict.fromkeys(("令和", "r"), 2018),
    **dict.fromkeys(("平成", "h"), 1988),
    **dict.fromkeys(("昭和", "s"), 1925),
    **dict.fromkeys(("大正", "民國", "民国"), 1911),
    "明治": 1867,
}
_ERA = re.compile(rf"({'|'.join(_ERAS)})\.?(\d{{1,3}}|元)(?!\d)")
_NUMERALS = dict(zip(("十二", "十一", *"十九八七六五四三二一"), range(12, 0, -1), strict=True))
_NUMERAL = re.compile("|".join(_NUMERALS))
_FOOTNOTE = re.compile("[⁰¹²³⁴-⁹⁽⁾①-⒇❶-❿]")
"""These go before the text is normalized, which would make digits of them."""
_NOTE = re.compile(r"(?<=.)[(\[【].*?[)\]】]|[*†‡※#]+|\s")
_Y = r"(?:fy|cy|yr?)?(?P<year>[12]\d{3})(?:年度?)?"
_YY = r"(?:fy|cy|yr?|')?(?P<year>[12]\d{3}|\d\d)(?:年度?)?"
_YEAR = re.compile(rf"{_Y}(?:[末底pref]|[-/~](?P<next>\d\d|\d{{4}})(?:[学學]?年度?|-01)?)?")
"""A year, perhaps with the next, as in 2005-06, which a reader may have taken for 2005-06-01."""
_PARTS_OF_A_YEAR = [
    (re.compile(pattern), months)
    for pattern, months in (
        (rf"{_YY}[-/.:_]?q(?:tr)?(?P<part>[1-4])", 3),
        (rf"{_Y}[-/.:_]?第?(?P<part>[1-4])(?:q|季度?|四半期)", 3),
        (rf"{_Y}[-/.:_]?(?P<part>i{{1,3}}|iv)", 3),
        (rf"q(?P<part>[1-4])[-/.,]?{_YY}", 3),
        (rf"(?P<part>[1-4])(?:q|(?:st|nd|rd|th)q(?:uarte|t)r)[-/.,]?{_YY}", 3),
        (rf"{_Y}[-/.:_]?[hs](?P<part>[12])", 6),
        (rf"h(?P<part>[12])[-/.,]?{_Y}", 6),
        (rf"(?P<part>[12])h[-/.]?{_YY}", 6),
        (rf"{_Y}(?:[-/.:_]?m|[:_])(?P<part>\d\d?)", 1),
        (rf"{_Y}(?:\d\d?月?[-~至])?(?P<part>\d\d?)月[份期末]?", 1),
        (rf"(?P<part>\d\d?)[-/]{_Y}", 1),
        (rf"{_Y}[-/,]?[a-z]{{3}}[-~](?P<part>[a-z]{{3}})", 1),
        (rf"[a-z]{{3}}[-~](?P<part>[a-z]{{3}})[-/,]?{_Y}", 1),
    )
]
_MONTH_OR_QUARTER = re.compile(rf"{_Y}[:_]0?(?P<part>[1-4])")
"""2021:3 is also the number 202103, since only its column can show whether it is March or a quarter."""
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_QUARTER_BY_MONTHS = re.compile(r"(?:1[-~〜]3|4[-~〜]6|7[-~〜]9|10[-~〜]12)月期?")
_SHORT_MONTH = re.compile(
    r"([a-z]{3,9})[-/. ]? ?'?(\d\d)|(\d\d)[-/. ]?([a-z]{3,9})", re.IGNORECASE | re.ASCII
)
_WEEK = re.compile(rf"{_Y}-?[w第](?P<part>\d\d?)[周週]?")
_COUNTED = re.compile(
    r"(?:[a-z]{1,7}[._]?|第)?(\d+)(?:[年月日天周週期回次波季]|月份|年度|年目|季度|四半期|q)?"
)
_PART_ALONE = {
    "months": re.compile(r"(\d\d?|[一二三四五六七八九十]{1,2})月份?"),
    "quarters": re.compile(r"[qQ][1-4]|[1-4]Q|第?[1-4一二三四](季度?|四半期)|" + _QUARTER_BY_MONTHS.pattern),
}

CODINGS = {
    "yyyyqq": (1, 100, 4),
    "yyyymm": (1, 100, 12),
    "yyyyq": (1, 10, 4),
    "yyyy.q": (10, 10, 4),
    "yyyy.mm": (100, 100, 12),
}
"""Ways to write a year and a part of it as one number: a multiplier that makes it whole, the divisor that
then parts the two, and the number of parts in a year."""
COUNTS = {"weeks_from_1960": 52, "months_from_1960": 12, "quarters_from_1960": 4, "halves_from_1960": 2}
"""Stata's ways to number the periods, and how many each has in a year."""

# A heading is read more strictly than a cell, since what follows its period is kept as a mark.
_HEADED = r"(?:FY|CY|[XY])? ?([12][0-9]{3})"
_HEADED_YEAR = re.compile(rf"{_HEADED}(?:[-/~]([0-9]{{2}}|[0-9]{{4}}))? ?(?:年度?)?(?: ?\[YR[0-9]{{4}}\])?")
_HEADED_QUARTER = re.compile(rf"{_HEADED}[ 年-]*[Qq第]([1-4一二三四])(?:季度?|四半期)?(?: \[.*\])?")
_HEADED_MONTH = re.compile(rf"{_HEADED}[ -]?M(0?[1-9]|1[0-2])(?: \[.*\])?")
_MARK_IN_FRONT = re.compile(r"(?i)\W*(?:(?:prov|prel|est|proj|forecast|rev)[a-z]*\W*|[预預]计|初步|速報)?")
_FOOTNOTE_OR_ERA = re.compile(r"[(\[注][0-9]{1,2}[)\]]|(?:令和|平成|昭和|民[國国])[0-9]+")
_NO_MARK = re.compile(
    r"[0-9]{2}|^[-/~.][0-9]|[月半季周週]|[qhsmw][0-9]|[1-4][qh]|half|quarter|month|"
    r"\b(?:jan|feb|mar(?:ch|\b)|apr|may|jun|jul|aug|sep|oct|nov|dec)|"
    r"[增増比占]|位次|排名|順位|目[标標]|change|growth|rank|share|target",
    re.IGNORECASE,
)
"""What follows a period is a mark, unless it names a part of it, a second one or another quantity."""
_MAX_STUBS = 12
_LONGEST_PERIOD = 32


class Moments(NamedTuple):
    """The two readings of a column of times, each NaN where a cell has none."""

    numbers: Array
    days: Array
    """Since 1970-01-01. A month or a quarter stands for its first day."""


def read_moments(cells: ColumnValues, *, dated: bool = False) -> Moments:
    """`cells` are as a block holds them. `dated` says that numbers among them are days."""
    if cells.dtype != object:
        absent = np.full(len(cells), np.nan)
        values = np.where(np.abs(cells) < _LATEST, cells, np.nan)
        return Moments(absent, values) if dated else Moments(values, absent)
    texts = cells.tolist()
    known = {text: _read(text or "") for text in set(texts)}
    unread = [text for text, (_, day, _) in known.items() if text and day != day]
    settled = _monthly(filter(None, known)) if any(map(read_date, unread)) else _short_months(unread)
    known |= {text: (np.nan, day, 0) for text, day in settled.items()}
    places = {text: place for place, text in enumerate(known)}
    numbers, days, eras = np.reshape([*known.values()], (-1, 3))[[places[text] for text in texts]].T
    # A yearbook names an era once: 平成29年, 30, 令和元年, 2.
    latest = np.maximum.accumulate(np.where(eras > 0, np.arange(len(eras)), 0))
    return Moments(np.where(numbers < 100, numbers + eras[latest], numbers), days)


def _short_months(texts: list[str]) -> dict[str, float]:
    """The days of Jan-15 and 15-Jan, unless the cells lie closer together as days of one year."""
    matches = {text: match.groups("") for text in texts if (match := _SHORT_MONTH.fullmatch(text))}
    parts = {
        text: (month_named(a + d), b + c) for text, (a, b, c, d) in matches.items() if month_named(a + d)
    }
    if not parts:
        return {}
    months, digits = np.array([(month, int(two)) for month, two in parts.values()]).T
    years = np.array([full_year(two) for _, two in parts.values()])
    may_be_days = np.ptp(months) > 0 and ((digits >= 1) & (digits <= 31)).all()
    if may_be_days and np.ptp(31 * months + digits) < np.ptp(12 * digits + months):
        return {}
    return dict(zip(parts, first_days(years, months).tolist(), strict=True))


def _monthly(texts: Iterable[str]) -> dict[str, float]:
    """The days of such as 01/02/2015, if one order keeps to one day of the month over several years."""
    readings = {text: each for text in texts if (each := read_date(text))}
    fitting = []
    for order in ORDERS:
        days = np.array([by_order.get(order, np.nan) for by_order in readings.values()])
        months = months_of(days)
        if np.ptp(days - first_days(months // 12, months % 12 + 1)) == 0 and np.ptp(months // 12) > 0:
            fitting.append(days.tolist())
    return dict(zip(readings, fitting[0], strict=True)) if len(fitting) == 1 else {}


def part_of_year(cells: ColumnValues) -> str | None:
    """ "months" if the cells are all such as Jan or 1月, and "quarters" if such as Q1 or 第一季度."""
    texts = set(cells.tolist()) - {None} if cells.dtype == object else set()
    if len(texts) < 2:
        return None
    for part, pattern in _PART_ALONE.items():
        if all(
            pattern.fullmatch(as_ascii(text)) or (part == "months" and month_named(text)) for text in texts
        ):
            return part
    return None


def _plainly(text: str) -> tuple[str, int]:
    """The cell in figures and without notes, and the year before the era that it names."""
    plain = _NOTE.sub("", unicodedata.normalize("NFKC", _FOOTNOTE.sub("", as_ascii(text))).lower())
    plain = _NUMERAL.sub(lambda numeral: str(_NUMERALS[numeral[0]]), plain)
    plain = re.sub("[上下]半?[年期]", lambda half: "h1" if half[0][0] == "上" else "h2", plain)
    era = 0
    if named := _ERA.match(plain):
        era = _ERAS[named[1]]
        plain = f"{era + int(named[2].replace('元', '1'))}{plain[named.end() :]}"
    return plain, era


def _read(text: str) -> tuple[float, float, int]:
    """The cell as a number, as a day, and the year before the era that it names."""
    plain, era = _plainly(text)
    day = _day(text, plain)
    counted = _COUNTED.fullmatch(plain) if day != day else None  # Q1 2020 is not number 12020.
    number = _number(plain)
    return float(counted[1][:15]) if counted and number != number else number, day, era


def _number(plain: str) -> float:
    if NUMBER.fullmatch(plain):
        return float(plain) if abs(float(plain)) < _LATEST else np.nan
    if year := _YEAR.fullmatch(plain):
        return float(year["year"]) if _is_one_year(year["year"], year["next"]) else np.nan
    if either := _MONTH_OR_QUARTER.fullmatch(plain):
        return 100 * int(either["year"]) + int(either["part"])
    if _QUARTER_BY_MONTHS.fullmatch(plain):
        return int(re.findall(r"\d+", plain)[1]) / 3
    return month_named(plain) or _ROMAN.get(plain, np.nan)


def _is_one_year(first: str, last: str | None) -> bool:
    """Whether a span such as 2005-06 or 2005/2006 is a fiscal or academic year."""
    return last is None or str(int(first) + 1).endswith(last)


def _day(text: str, plain: str) -> float:
    if len(days := set((read_date(text) or read_date(plain)).values())) == 1:
        return days.pop()
    return _start_and_months(plain)[0]


def _start_and_months(plain: str) -> tuple[float, int]:
    """The first day of a part of a year, or NaN, and its length in whole months. A week has none."""
    for pattern, months in _PARTS_OF_A_YEAR:
        if match := pattern.fullmatch(plain):
            part = match["part"]
            number = int(part) if part.isdecimal() else _ROMAN.get(part) or month_named(part)
            return float(first_days(np.float64(full_year(match["year"])), number, 12 // months)), months
    if (week := _WEEK.fullmatch(plain)) and 1 <= int(week["part"]) <= 53:
        first = date.fromisocalendar(int(week["year"]), 1, 1) - date(1970, 1, 1)
        return first.days + 7.0 * (int(week["part"]) - 1), 0
    return np.nan, 0


def span_of_part(text: str) -> tuple[float, float] | None:
    """The first day of a half, quarter, month or week such as 2020H1 or 2020-W05, and the day after it."""
    start, months = _start_and_months(_plainly(text)[0])
    if np.isnan(start):
        return None
    after = months_of(np.asarray(start)) + months
    return start, float(first_days(after // 12, after % 12 + 1)) if months else start + 7


def period_coding(display: str | None) -> str | None:
    """What a Stata format such as %tm counts. The counts stay numbers, so that a trend is per period."""
    shown = re.match(r"%-?t([wmqh])", display or "")
    return shown and next(coding for coding in COUNTS if coding.startswith(shown[1]))


def decoded(numbers: Array, coding: str) -> Array:
    """The days that `numbers` stand for in `CODINGS`, `COUNTS`, "yyyymmdd", or as a "fraction" of a year."""
    if in_a_year := COUNTS.get(coding):
        years, within = np.divmod(numbers, in_a_year)
        if in_a_year > 12:
            weeks: Array = first_days(1960 + years) + 7 * within
            return weeks
        # A number as large as 2030 is a year that someone has typed.
        return first_days(np.where(numbers < 1900, 1960 + years, np.nan), within + 1, in_a_year)
    if coding == "yyyymmdd":
        return dated_days(numbers // 10_000, numbers // 100 % 100, numbers % 100)
    multiplier, divisor, parts = CODINGS.get(coding, (12, 12, 12))
    whole = np.round(numbers * multiplier)
    whole = np.where(np.abs(numbers * multiplier - whole) < 0.05, whole, np.nan)
    return first_days(whole // divisor, whole % divisor + (coding == "fraction"), parts)


class Period(NamedTuple):
    label: str
    """In a spelling that sorts by time."""
    mark: str
    """The rest of the heading, such as a footnote's sign or a word for "provisional"."""


def periods_in(row: Row) -> dict[int, Period]:
    """The columns that `row` heads with periods of the length that most of them have, each period once."""
    by_length: dict[str, dict[int, Period]] = {"year": {}, "quarter": {}, "day": {}}
    dated = 0
    for index in row.filled:
        text = fold(spell(row.cells[index]))
        if readings := _periods_of(text):
            dated += 1
        elif sort_of(text) == "value" or (index > _MAX_STUBS and not dated):
            return {}
        for length, period in readings.items():
            by_length[length][index] = period
    found = max(by_length.values(), key=len)
    columns = defaultdict(list)
    for index, period in found.items():
        columns[period.label].append(index)
    # Beside "2020", "2020 growth" is another quantity. "2020 men" and "2020 women" are not periods at all.
    plain = [each if len(each) == 1 else [n for n in each if not found[n].mark] for each in columns.values()]
    marks = Counter(period.mark for period in found.values())
    if any(len(each) != 1 for each in plain) or 0 in found or not (marks[""] or len(marks) < len(found)):
        return {}
    return {index: found[index] for (index,) in plain}


def _periods_of(heading: str) -> dict[str, Period]:
    """The longest start of `heading` that is a period, by its length. 2010-11 may be a year or a month."""
    text = _MARK_IN_FRONT.sub("", heading, count=1)
    for end in range(min(len(text), _LONGEST_PERIOD), 3, -1) if re.search("[0-9]", text) else ():
        if not re.match("[0-9]{2}", text[end - 1 :]) and (labels := _labels(text[:end])):
            if _NO_MARK.search(_FOOTNOTE_OR_ERA.sub("", text[end:])):
                break
            mark = heading.replace(text[:end], "", 1)
            return {length: Period(label, mark) for length, label in labels.items()}
    return {}


def _labels(text: str) -> dict[str, str]:
    """The year, quarter and day that `text` may be, each in a spelling that sorts by time."""
    labels = {}
    if (year := _HEADED_YEAR.fullmatch(text)) and _is_one_year(year[1], year[2]):
        labels["year"] = year[1]
    if quarter := _HEADED_QUARTER.fullmatch(text):
        labels["quarter"] = f"{quarter[1]}Q{_NUMERALS.get(quarter[2], quarter[2])}"
    month = _HEADED_MONTH.fullmatch(text)
    if len(days := set(read_date(f"{month[1]}-{month[2]}" if month else text).values())) == 1:
        labels["day"] = spell_day(days.pop())
    return labels
