"""The scale of a variable in the data, against which a scenario's numbers are judged.

"65%" may be growth or a level, and as a level it is 0.65 in one file and 65 in another.
"""

import math
import re
from dataclasses import dataclass

from ridgelab.fitting.prediction.last_row import Course
from ridgelab.model.formula.spelling import as_ascii
from ridgelab.study.forecasting.table import TypedNumber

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
        return self.course.last / factor <= level <= self.course.last * factor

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
