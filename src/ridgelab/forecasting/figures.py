"""Whether the numbers of a scenario table are growth rates or future values, and rates as fractions."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ridgelab.errors import DataError, Option
from ridgelab.forecasting.headers import Header
from ridgelab.forecasting.table import Figure, Schedule, Sheet
from ridgelab.i18n import N_
from ridgelab.prediction.last_row import Course

HOLDS = ("fractions", "percents", "values")

_SMALL_RATE, _ORDINARY_RATE = 0.1, 0.2
_TIMES_FASTEST = 3
_LOGGED = re.compile(r"ln|log(?!i)", re.IGNORECASE)
_OPTIONS = {name: Option("holds", name) for name in HOLDS}


def growing(
    columns: Mapping[str, Sequence[Figure]],
    headers: Mapping[str, Header],
    courses: Mapping[str, Course],
    schedule: Schedule,
    holds: str | None,
) -> set[str]:
    """The variables whose columns hold rates. With a row for each period, the sizes of the numbers tell."""
    stated = {name for name in columns if headers[name].growth}
    if holds or schedule.spans:
        return stated if holds == "values" else set(columns)
    firsts, rates, values = [stages[0].row for stages in schedule.stages.values()], True, True
    for name, figures in columns.items():
        if name not in stated:
            given = [
                figure for figure in figures if figure.value is not None and figure.value == figure.value
            ]
            rates &= all(
                figure.percent or headers[name].percent or abs(figure.value or 0) < 1 for figure in given
            )
            values &= all(_continues(figures[row], courses.get(name)) for row in firsts)
    if rates != values or stated == set(columns):
        return set(columns) if rates else stated
    raise DataError(
        "rates_or_values",
        N_(
            "The numbers in the scenarios could be growth rates or future values. Say which with {values}, "
            "with {percents} if 5 means 5%, or with {fractions} if 0.05 does."
        ),
        **_OPTIONS,
    )


def _continues(figure: Figure, course: Course | None) -> bool:
    """Whether a number could be the next value of a column. One that was always positive stays so."""
    if course is None or not course.low > 0 or figure.value is None:
        return not figure.percent or (course is not None and course.high <= 1)
    return not figure.value < min(course.low, course.last / 3) / (1 if figure.percent else 1.5)


def in_percent(columns: Iterable[Sequence[Figure]]) -> bool:
    """Whether columns headed (%) are so. A spreadsheet may still hold their 5% as 0.05."""
    return any(
        abs(each.value or 0) >= _ORDINARY_RATE for column in columns for each in column if not each.percent
    )


def _is_fraction(size: float, fastest: float) -> bool:
    """0.05 is 5%. But 0.3 for a population is more likely 0.3%, and is 30% only if the data moved so fast."""
    ordinary = min(max(2 * _TIMES_FASTEST * fastest, _SMALL_RATE), _ORDINARY_RATE)
    return size < 1 and not (size >= ordinary and size > _TIMES_FASTEST * fastest)


def rate_of(
    sheet: Sheet, header: Header, figure: Figure, row: int, *, fastest: float, headed: bool, holds: str | None
) -> float:
    """One cell as a fraction. `fastest` is the largest growth in the data, and `headed` is `in_percent`."""
    value, percent, text = figure
    assert value is not None
    details: dict[str, Any] = {"row": row, "column": header.column, "text": text, **_OPTIONS}
    settled = percent or not value or holds in ("fractions", "percents")
    if not (settled or (headed if header.percent else _is_fraction(abs(value), fastest))):
        template = N_(
            "{place}: the growth rate {text} could be {text}% or {hundredfold}%. Write the % sign in the "
            "cell, or give {percents} if 5 means 5% or {fractions} if 0.05 does. For future values, give "
            "{values}."
        )
        raise sheet.refusal("ambiguous_rate", template, hundredfold=f"{100 * value:.12g}", **details)
    hundredths = not percent and (holds == "percents" or (header.percent and holds != "fractions"))
    rate = value / 100 if hundredths else value
    if not -1 < rate < math.inf:
        raise sheet.refusal(
            "impossible_rate", N_("{place}: nothing can grow by {text}. A rate is above −100%."), **details
        )
    if holds is None and _LOGGED.match(header.column) and abs(rate) > _TIMES_FASTEST * fastest:
        template = N_(
            "{place}: this column seems to be a logarithm, and growth of {text} in a logarithm is far more "
            "than "
            "in its variable. Fit the variable itself, inside ln() in the formula, or give future values. If "
            "it is meant, give {fractions}."
        )
        raise sheet.refusal("rate_of_a_logarithm", template, **details)
    return rate
