"""The periods that head the columns of a table, as in 2019年, 2020p and 2021年(初步数)."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from ridgelab.data.cells import fold, spell
from ridgelab.data.dates import read_date, spell_day
from ridgelab.data.kinds import sort_of
from ridgelab.data.rows import Row

_Y = r"(?:FY|CY|[XY])? ?([12][0-9]{3})"
_YEAR = re.compile(rf"{_Y}(?:[-/~]([0-9]{{2}}|[0-9]{{4}}))? ?(?:年度?)?(?: ?\[YR[0-9]{{4}}\])?")
_QUARTER = re.compile(rf"{_Y}[ 年-]*[Qq第]([1-4一二三四])(?:季度?|四半期)?(?: \[.*\])?")
_MONTH = re.compile(rf"{_Y}[ -]?M(0?[1-9]|1[0-2])(?: \[.*\])?")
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
        if readings := _readings(text):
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


def _readings(heading: str) -> dict[str, Period]:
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
    labels = {}
    if (year := _YEAR.fullmatch(text)) and (not year[2] or str(int(year[1]) + 1).endswith(year[2])):
        labels["year"] = year[1]
    if quarter := _QUARTER.fullmatch(text):
        labels["quarter"] = f"{quarter[1]}Q{'1234一二三四'.index(quarter[2]) % 4 + 1}"
    month = _MONTH.fullmatch(text)
    if len(days := set(read_date(f"{month[1]}-{month[2]}" if month else text).values())) == 1:
        labels["day"] = spell_day(days.pop())
    return labels
