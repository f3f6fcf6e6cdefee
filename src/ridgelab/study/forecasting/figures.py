"""Whether the numbers of a scenario table are growth rates or future values, and rates as fractions."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.study.forecasting.headers import ScenarioHeader
from ridgelab.study.forecasting.scales import SMALL_RATE, TIMES_FASTEST, Scale
from ridgelab.study.forecasting.table import Schedule, TypedNumber, TypedTable

HOLDS = ("fractions", "percents", "values")

_ORDINARY_RATE = 0.2
_LOGGED = re.compile(r"ln|log(?!i)", re.IGNORECASE)
_OPTIONS = {name: Option("holds", name) for name in HOLDS}


def growing(
    columns: Mapping[str, Sequence[TypedNumber]],
    headers: Mapping[str, ScenarioHeader],
    scales: Mapping[str, Scale],
    schedule: Schedule,
    holds: str | None,
) -> set[str]:
    """The variables whose columns hold rates. With a row for each period, the sizes of the numbers tell."""
    stated = {name for name in columns if headers[name].growth}
    if holds or schedule.spans:
        return stated if holds == "values" else set(columns)
    firsts = [stages[0].row for stages in schedule.stages.values()]
    continuing = {
        name for name in columns if all(_continues(columns[name][row], scales[name]) for row in firsts)
    }
    stated |= {name for name in columns if headers[name].rate and name not in continuing}
    others = [name for name in columns if name not in stated]
    given = (figure for name in others for figure in columns[name] if figure.value is not None)
    rates = not any(abs(figure.written) >= 1 and not (figure.percent or figure.parts) for figure in given)
    values = continuing.issuperset(others)
    if rates != values or not others:
        return set(columns) if rates else stated
    raise DataError(
        "rates_or_values",
        N_(
            "The numbers in the scenarios could be growth rates or future values. Say which with {values}, "
            "with {percents} if 5 means 5%, or with {fractions} if 0.05 does."
        ),
        **_OPTIONS,
    )


def _continues(figure: TypedNumber, scale: Scale) -> bool:
    """Whether a number could be the next value of a column. One that was always positive stays so."""
    course = scale.course
    if figure.value is None or (figure.percent and not (scale.is_share or course.high <= 1)):
        return not figure.percent
    return not (course.low > 0 and scale.level(figure) < min(course.low, course.last / 3) / 1.5)


def in_percent(columns: Iterable[Sequence[TypedNumber]]) -> bool:
    """Whether columns headed (%) are so. A spreadsheet may still hold their 5% as 0.05."""
    bare = (each for column in columns for each in column if each.parts and not each.percent)
    return any(abs(each.written) >= _ORDINARY_RATE for each in bare)


def _is_fraction(size: float, fastest: float) -> bool:
    """0.05 is 5%. But 0.3 for a population is more likely 0.3%, and is 30% only if the data moved so fast."""
    ordinary = min(max(2 * TIMES_FASTEST * fastest, SMALL_RATE), _ORDINARY_RATE)
    return size < 1 and not (size >= ordinary and size > TIMES_FASTEST * fastest)


def rate_of(
    sheet: TypedTable,
    header: ScenarioHeader,
    figure: TypedNumber,
    row: int,
    *,
    fastest: float,
    headed: bool,
    holds: str | None,
) -> float:
    """One cell as a fraction. `fastest` is the largest growth in the data, and `headed` is `in_percent`."""
    value, percent, text, parts = figure
    assert value is not None
    details: dict[str, Any] = {"row": row, "column": header.column, "text": text, **_OPTIONS}
    settled = percent or not value or holds in ("fractions", "percents")
    # A small number under a header of (%) is in doubt. Under a unit of % it is not, if formats can be seen.
    certain = headed or not (header.percent or sheet.hides_percent_signs)
    if not (settled or (certain if parts else _is_fraction(abs(value), fastest))):
        template = N_(
            "{place}: the growth rate {text} could be {text}% or {hundredfold}%. Write the % sign in the "
            "cell, or give {percents} if 5 means 5% or {fractions} if 0.05 does. For future values, give "
            "{values}."
        )
        raise sheet.refusal("ambiguous_rate", template, hundredfold=f"{100 * value:.12g}", **details)
    parts = {"percents": parts or 100, "fractions": 0}.get(holds or "", parts)
    rate = figure._replace(parts=parts).fraction
    if not -1 < rate < math.inf:
        raise sheet.refusal(
            "impossible_rate", N_("{place}: nothing can grow by {text}. A rate is above −100%."), **details
        )
    if holds is None and _LOGGED.match(header.column) and abs(rate) > TIMES_FASTEST * fastest:
        template = N_(
            "{place}: this column seems to be a logarithm, and growth of {text} in a logarithm is far more "
            "than "
            "in its variable. Fit the variable itself, inside ln() in the formula, or give future values. If "
            "it is meant, give {fractions}."
        )
        raise sheet.refusal("rate_of_a_logarithm", template, **details)
    return rate


def level_of(sheet: TypedTable, header: ScenarioHeader, figure: TypedNumber, row: int, scale: Scale) -> float:
    """One cell as a future value."""
    level, course = scale.level(figure), scale.course
    plausible = course.high <= 1 or scale.is_share or scale.is_near(level)
    if figure.percent and (course.indicator or not plausible):
        template = N_(
            "{place}: '{text}' is a percentage, where the variable's own value is needed, as in the data. If "
            "the column holds growth, add that word to its header."
        )
        raise sheet.refusal("percent_for_a_value", template, row, header.column, text=figure.text)
    if not course.indicator and scale.is_a_hundredfold_off(level):
        template = N_(
            "{place}: {text} is about a hundredfold off the last value in the data, which is {last}. Write "
            "it on that scale, or as a percentage with its % sign."
        )
        raise sheet.refusal(
            "value_off_scale", template, row, header.column, text=figure.text, last=f"{course.last:.6g}"
        )
    return level
