"""SPSS, Stata and SAS hold a date as a number, which only the variable's display format tells apart."""

import re

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.cells import spell
from ridgelab.data.convert import Cells

_DAY = 86_400
_SPSS = [(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[0-9.]*", "1582-10-14", 1.0)]
_SAS = [
    (r"(DATETIME|DATEAMPM|MDYAMPM|DTDATE|(IS|E|B)8601D[NT])[0-9.]*", "1960-01-01", 1.0),
    (
        r"(DATE|(WEEK|WORD)DAT[EX]|(MMDDYY|DDMMYY|YYMMDD|YYMM|MMYY|YYQ)[BCDNPS]?|MONYY|YYMON"
        r"|(IS|E|B)8601DA)[0-9.]*",
        "1960-01-01",
        _DAY,
    ),
]
_STATA = [(r"%-?t?d.*", "1960-01-01", _DAY), (r"%-?t[cC](?![HhMmSsAa:._]+$).*", "1960-01-01", 0.001)]
_CALENDARS = {"sav": _SPSS, "por": _SPSS, "sas7bdat": _SAS, "xpt": _SAS, "dta": _STATA}
"""For each kind of file: the formats of dates, the day that they count from, and the seconds in a unit."""

_YEARS = np.array(["0001-01-01", "10000-01-01"], "datetime64[s]")


def as_dates(values: NDArray[np.float64], display: str | None, format: str) -> Cells:
    """`values` as dates if `display` shows them so. A duration or a time of day stays the number that it is.

    A number that no calendar holds becomes text, so that it is refused by its row, and only if it is used.
    """
    for pattern, first_day, unit in _CALENDARS[format]:
        if re.fullmatch(pattern, display or ""):
            origin = np.datetime64(first_day, "s")
            earliest, latest = (_YEARS - origin).astype(np.float64) / unit
            stray = (values < earliest) | (values >= latest)
            microseconds = np.round(np.where(stray, np.nan, values) * (unit * 1e6))
            dates = origin + microseconds.astype("timedelta64[us]")
            if not stray.any():
                return dates
            cells = dates.tolist()
            for index in np.flatnonzero(stray):
                cells[index] = spell(values[index])
            return cells
    return values
