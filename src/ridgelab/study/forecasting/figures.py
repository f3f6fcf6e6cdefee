"""Whether the numbers of a scenario table are growth rates or future values, by each variable's own scale.

"65%" may be growth or a level, and as a level it is 0.65 in one file and 65 in another.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.cells import as_ascii
from ridgelab.fitting.prediction.last_row import Course
from ridgelab.study.forecasting.headers import ScenarioHeader
from ridgelab.study.forecasting.table import Schedule, TypedNumber

HOLDS = ("fractions", "percents", "values")

Refusal = Callable[..., DataError]
"""From a code, a template and its details to an error about one cell, whose {place} and {text} it knows."""

_ORDINARY_RATE = 0.2
"""A bare number below this is a fraction of ordinary size. A larger one may be in percent."""

_LOGGED = re.compile(r"ln|log(?!i)", re.IGNORECASE)
_OPTIONS = {name: Option("holds", name) for name in HOLDS}

TIMES_FASTEST = 3
"""Growth is out of character beyond this many times the fastest in the data."""

SMALL_RATE = 0.1
"""Growth below this is ordinary for any variable."""

_NEAR = 2
"""A level within this factor of the last value could well be a later one."""

_SHARE = re.compile(
    r"%|(?<![a-z])(?:share(?!.price)|proportion|percent(?:age)?|pct|infl(?:ation)?"
    r"|(?<!exchange.)(?<!wage.)rate)(?![a-z])|unemp|urban(?:i[sz]|[^a-z]*$)"
    r"|[占佔]比|比[重例]|份额|割合|構成比|シェア|(?<![汇匯产產效功频])率",
    re.IGNORECASE,
)
"""Names of what is counted in percent. Exchange rates, urban incomes, productivity and the like are not."""

_SYMBOL = re.compile(r"[A-Za-z]{1,2}_?[0-9]*")
"""A name such as U or x3, which does not say what it stands for."""


@dataclass(frozen=True)
class Scale:
    """The scale of a variable in the data, against which a scenario's numbers are judged."""

    course: Course
    years: float
    """The length of a period."""
    title: str
    """The variable's name and label."""
    from_percentages: bool
    """Whether the data's cells had a % sign, so that 65% is held as 0.65."""

    @property
    def fastest(self) -> float:
        """The largest yearly growth in the data. NaN unless the variable was always positive."""
        return math.expm1(min(self.course.fastest / self.years, 100))

    @property
    def is_share(self) -> bool:
        """Whether the data say that it is a share, or a rate such as that of unemployment."""
        named = _SHARE.search(as_ascii(self.title)) is not None and self._size <= 100
        return self.from_percentages or named

    @property
    def whole(self) -> float:
        """What 100% would be, for a variable that has kept between nothing and that. Otherwise NaN."""
        may_be_share = self.is_share or _SYMBOL.fullmatch(self.title.strip())
        whole = 100 if may_be_share and not self.from_percentages and self._size > 1 else 1
        return whole if self.course.low >= 0 and self.course.high <= whole else math.nan

    @property
    def is_bounded(self) -> bool:
        """Whether `whole` is surely 100%. Numbers below 1 that are headed (%) may be percent or fractions."""
        return self.is_share and (self.from_percentages or self._size > 1 or not self._headed_percent)

    def level(self, figure: TypedNumber) -> float:
        """A cell as a value on the data's scale."""
        assert figure.value is not None
        if not (figure.percent or figure.parts):
            return figure.value
        written, fraction = figure.written, figure.fraction
        if figure.percent and (self.from_percentages or not (self._size > 1 or self._headed_percent)):
            return fraction
        # The two readings differ a hundredfold, so ten times the data's size lies midway.
        is_fraction = abs(written) >= 10 * self._size if self._size <= 1 else self.from_percentages
        return fraction if is_fraction else written

    def is_near(self, level: float, factor: float = _NEAR) -> bool:
        """Whether the variable could go from its last value to `level`: by `factor`, or as it has before."""
        if not self.course.low > 0:
            return self.course.low <= level <= self.course.high
        factor = max(factor, 1 + self.fastest)
        last: float = self.course.last
        return last / factor <= level <= last * factor

    def is_a_hundredfold_off(self, level: float) -> bool:
        """Whether a share was given in percent where the data have fractions, or the reverse."""
        meant = level / 100 if self.whole == 1 else level * 100
        return self.whole > 0 and self.is_near(meant) and not self.is_near(level)

    def may_be_level(self, rate: float) -> bool:
        """Whether what was read as growth is close to the variable's own value.

        Unless that is a share, or may be one, this is mere chance where the growth is in character.
        """
        level = self.level(TypedNumber(rate, True, ""))
        if self.is_share or (rate >= SMALL_RATE and rate > TIMES_FASTEST * self.fastest):
            return bool(rate) and self.is_near(level)
        return bool(rate) and self.whole == 1 and self.is_near(level, 1 + SMALL_RATE)

    @property
    def _size(self) -> float:
        return max(abs(self.course.low), abs(self.course.high))

    @property
    def _headed_percent(self) -> bool:
        return "%" in as_ascii(self.title)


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
    figure: TypedNumber, column: str, fastest: float, refusal: Refusal, *, certain: bool, holds: str | None
) -> float:
    """One cell as a fraction. `fastest` is the largest growth in the data, and `certain` is of its unit."""
    value, percent, _text, parts = figure
    assert value is not None
    settled = percent or not value or holds in ("fractions", "percents")
    if not (settled or (certain if parts else _is_fraction(abs(value), fastest))):
        template = N_(
            "{place}: the growth rate {text} could be {text}% or {hundredfold}%. Write the % sign in the "
            "cell, or give {percents} if 5 means 5% or {fractions} if 0.05 does. For future values, give "
            "{values}."
        )
        raise refusal("ambiguous_rate", template, hundredfold=f"{100 * value:.12g}", **_OPTIONS)
    parts = {"percents": parts or 100, "fractions": 0}.get(holds or "", parts)
    rate = figure._replace(parts=parts).fraction
    if not -1 < rate < math.inf:
        template = N_("{place}: nothing can grow by {text}. A rate is above −100%.")
        raise refusal("impossible_rate", template, **_OPTIONS)
    if holds is None and _LOGGED.match(column) and abs(rate) > TIMES_FASTEST * fastest:
        template = N_(
            "{place}: this column seems to be a logarithm, and growth of {text} in a logarithm is far more "
            "than in its variable. Fit the variable itself, inside ln() in the formula, or give future "
            "values. If it is meant, give {fractions}."
        )
        raise refusal("rate_of_a_logarithm", template, **_OPTIONS)
    return rate


def level_of(figure: TypedNumber, scale: Scale, refusal: Refusal) -> float:
    """One cell as a future value."""
    level, course = scale.level(figure), scale.course
    plausible = course.high <= 1 or scale.is_share or scale.is_near(level)
    if figure.percent and (course.indicator or not plausible):
        template = N_(
            "{place}: '{text}' is a percentage, where the variable's own value is needed, as in the data. If "
            "the column holds growth, add that word to its header."
        )
        raise refusal("percent_for_a_value", template)
    if not course.indicator and scale.is_a_hundredfold_off(level):
        template = N_(
            "{place}: {text} is about a hundredfold off the last value in the data, which is {last}. Write "
            "it on that scale, or as a percentage with its % sign."
        )
        raise refusal("value_off_scale", template, last=f"{course.last:.6g}")
    return level
