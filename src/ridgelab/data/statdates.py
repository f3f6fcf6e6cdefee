"""SPSS, Stata, SAS and pandas store a date as a count, which only its format tells from a number."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.cells import spell
from ridgelab.data.convert import Cells
from ridgelab.data.dates import month_named

_DAY = 86_400
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_YEARS = np.array(["0001-01-01", "10000-01-01"], "datetime64[s]")


class _Count(NamedTuple):
    """Steps of so many seconds or months from the `origin`."""

    origin: np.datetime64
    seconds: float = 0
    months: int = 0

    def dates(self, counts: NDArray[np.float64]) -> NDArray[np.datetime64]:
        """NaT where the year would be outside 1 to 9999."""
        seconds = self.seconds or self.months * _DAY * 365.2425 / 12
        earliest, latest = (_YEARS - self.origin).astype(np.float64) / seconds
        counts = np.where((counts >= earliest) & (counts < latest), counts, np.nan)
        if self.months:
            return self.origin.astype("datetime64[M]") + (counts * self.months).astype("timedelta64[M]")
        return self.origin + np.round(counts * (self.seconds * 1e6)).astype("timedelta64[us]")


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
_SAS = {f"(?i)({_SAS_MOMENTS})[0-9.]*": _Count(_1960, 1), f"(?i)({_SAS_DAYS})[0-9.]*": _Count(_1960, _DAY)}
_STATA = {
    r"%-?t?d.*": _Count(_1960, _DAY),
    r"%-?t[cC](?![HhMmSsAa:._]+$).*": _Count(_1960, 0.001),
}
_STATA_PERIODS = {"w": "weeks", "m": "months", "q": "quarters", "h": "halves"}
_FORMATS = {"sav": _SPSS, "por": _SPSS, "sas7bdat": _SAS, "xpt": _SAS, "dta": _STATA}
_PANDAS_SECONDS = {"D": _DAY, "H": 3600, "MIN": 60, "T": 60, "S": 1, "MS": 1e-3, "US": 1e-6, "NS": 1e-9}


def as_dates(values: NDArray[np.float64], display: str | None, format: str) -> Cells:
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
    cells = dates.tolist()
    for index in np.flatnonzero(stray):
        cells[index] = spell(values[index])
    return cells


def period_coding(display: str | None) -> str | None:
    """What a Stata format such as %tm counts. The counts stay numbers, so that a trend is per period."""
    shown = re.match(r"%-?t([wmqh])", display or "")
    return shown and f"{_STATA_PERIODS[shown[1]]}_from_1960"


def period_starts(ordinals: NDArray[np.float64], frequency: str) -> NDArray[np.datetime64 | np.float64]:
    """When pandas periods begin. A `frequency` such as Q-MAR or W-SUN names the end of the year or week."""
    unit, _, end = frequency.lstrip("0123456789").upper().partition("-")
    if months := {"Y": 12, "A": 12, "Q": 3, "M": 1}.get(unit):
        origin = _1970.astype("datetime64[M]") - np.timedelta64(12 - (month_named(end) or 12), "M")
        return _Count(origin.astype("datetime64[s]"), months=months).dates(ordinals)
    if unit == "W" and end in _WEEKDAYS:  # Week 1 holds 1970-01-01, a Thursday, if it ends on Sunday.
        return _Count(_1970, _DAY).dates(7 * ordinals - 10 + _WEEKDAYS.index(end))
    if unit == "B":
        return _Count(_1970, _DAY).dates(ordinals + (ordinals + 3) // 5 * 2)
    return _Count(_1970, _PANDAS_SECONDS[unit]).dates(ordinals) if unit in _PANDAS_SECONDS else ordinals
