"""Whether the numbers of a scenario table are growth rates or future values, and rates as fractions."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ridgelab.errors import DataError, Option
from ridgelab.forecasting.headers import Header
from ridgelab.forecasting.table import Figure, Schedule, Sheet
from ridgelab.i18n import N_
from ridgelab.prediction.last_row import Course

HOLDS = ("fractions", "percents", "values")

_ORDINARY_RATE = 0.2
"""A bare number below this is a fraction. From here to 1 it is one only if the data have moved so fast."""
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


def rate_of(
    sheet: Sheet,
    header: Header,
    figures: Sequence[Figure],
    row: int,
    fastest: float,
    holds: str | None,
) -> float:
    """One cell as a fraction. `fastest` is the largest rate of growth or decline that the data have seen."""
    value, percent, text = figures[row]
    assert value is not None
    details: dict[str, Any] = {"row": row, "column": header.column, "text": text, **_OPTIONS}
    if not percent and value and holds not in ("fractions", "percents"):
        if header.percent:  # Under such a header, a spreadsheet may still hold 5% as 0.05.
            clear = any(abs(other.value or 0) >= _ORDINARY_RATE for other in figures if not other.percent)
        else:
            clear = abs(value) < _ORDINARY_RATE or (
                abs(value) < 1 and not abs(value) > _TIMES_FASTEST * fastest
            )
        if not clear:
            template = N_(
                "{place}: the growth rate {text} could be {text}% or {hundredfold}%. Write the % sign in the "
                "cell, or give {percents} if 5 means 5% or {fractions} if 0.05 does. For future values, give "
                "{values}."
            )
            raise sheet.refusal("ambiguous_rate", template, hundredfold=f"{100 * value:.12g}", **details)
    rate = (
        value / 100
        if not percent and (holds == "percents" or (header.percent and holds != "fractions"))
        else value
    )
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
