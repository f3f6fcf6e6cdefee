"""How numbers are shown. Each function gives a table cell, whose `str` also serves in a sentence.

A figure that does not apply (None or NaN) gives None, which is an empty cell.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from ridgelab.common.i18n import _, current_language
from ridgelab.numerics.significance import SIGNIFICANCE, mark
from ridgelab.report.document import MINUS, Number
from ridgelab.report.look import current_look

DOUBLE_DIGITS = 15
"""The significant digits that a double always holds."""

PLAIN_EXPONENTS = range(-4, 12)
"""The powers of ten that are written out. Others take E notation."""

USUAL_DIGITS = 4
SMALLEST_P = 0.001

Format = Callable[[float], Number | None]


def number(value: float | None, *, decimals: int = 0, digits: int = 4) -> Number | None:
    """At least `decimals` decimals and `digits` significant digits, but no more than a double holds.

    −0.00777944 is −0.007779, and with `decimals=3`, 1963.33686 is 1963.337. 0.0000808 is 8.080E−5.
    """
    if value is None or math.isnan(value):
        return None
    if math.isinf(value):
        return _shown(value, "∞" if value > 0 else "-∞")
    if value == 0:
        return _shown(0.0, f"{0:.{decimals}f}")
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    exponent = int(power)
    if exponent not in PLAIN_EXPONENTS:
        return _shown(value, f"{mantissa}E{exponent:+d}")
    places = min(max(decimals, digits - 1 - exponent), DOUBLE_DIGITS - 1 - exponent)
    return _shown(value, _rounded(value, places))


def fixed(value: float | None, decimals: int) -> Number | None:
    """Exactly `decimals` decimals, for a figure on a known scale such as a variance proportion."""
    if value is None or not abs(value) < 10**PLAIN_EXPONENTS.stop:
        return number(value)
    return _shown(value, _rounded(value, decimals))


def table_digits() -> int:
    """The significant digits of a chapter's or a journal's table."""
    return current_look().digits or USUAL_DIGITS


def table_figure(value: float) -> Number | None:
    return number(value, digits=table_digits())


def column_format(
    values: Iterable[float | None], digits: int | None = None
) -> Callable[[float | None], Number | None]:
    """The format for a column of `values`, at the significant `digits` of the current look unless given.

    They share their decimals if that costs the smallest at most one digit, as in 12.35 and 1.23. Sizes that
    differ more each keep all their digits, as in −42.35 and 0.01900, so that none is lost to rounding.
    """
    kept = digits or table_digits()
    powers = {
        int(f"{each:.{kept - 1}e}".partition("e")[2]) for each in values if each and math.isfinite(each)
    }
    spare = 1 if kept > 2 else 0
    if powers and max(powers) - min(powers) <= spare and powers <= set(PLAIN_EXPONENTS):
        return lambda value: fixed(value, max(0, kept - 1 - max(powers)))
    return lambda value: number(value, digits=kept)


def estimate(value: float | None, decimals: int = 3) -> Number | None:
    """A coefficient, standard error, sum of squares or test statistic."""
    return number(value, decimals=decimals)


def brief(value: float | None, digits: int = 3) -> Number | None:
    """For a sentence: `digits` significant digits without trailing zeros, as in 0.08, 74.1 and 1963."""
    shown = number(value, digits=digits)
    if shown is None or "." not in shown.text:
        return shown
    mantissa, letter, exponent = shown.text.partition("E")
    return replace(shown, text=mantissa.rstrip("0").rstrip(".") + letter + exponent)


def digits_between(low: float, high: float) -> int:
    """The significant digits that tell these two apart, up to the ten that a fit keeps. 0 for NaN."""
    if not 0 < high - low < math.inf:
        return 0
    return min(math.floor(math.log10(max(-low, high))) - math.floor(math.log10(high - low)) + 1, 10)


def k_value(value: float | None) -> Number | None:
    """A ridge parameter or another tuning constant."""
    return brief(value, digits=4)


def r_squared(value: float | None, decimals: int = 4) -> Number | None:
    """R², R or a correlation, with as many more decimals as it takes not to pass for exactly 1 or −1."""
    if value is not None and abs(value) < 1:
        while decimals <= DOUBLE_DIGITS and abs(round(value, decimals)) == 1:
            decimals += 1
    return fixed(value, decimals)


def p_value(value: float | None) -> Number | None:
    """Three decimals, or more where rounding would land on the level of a star. The smallest are <0.001."""
    if value is None or math.isnan(value):
        return None
    if value < SMALLEST_P:
        return Number(float(value), f"<{SMALLEST_P}")
    decimals, levels = 3, (SIGNIFICANCE, *current_look().star_levels)
    while decimals < DOUBLE_DIGITS and value not in levels and round(value, decimals) in levels:
        decimals += 1
    return fixed(value, decimals)


def p_clause(value: float) -> str:
    """For a sentence: "p = 0.030" or "p < 0.001"."""
    return f"p < {SMALLEST_P}" if value < SMALLEST_P else f"p = {p_value(value)}"


def count(value: float | None) -> Number | None:
    """A number of rows or of degrees of freedom, which need not be whole."""
    if value is not None and float(value).is_integer():
        return _shown(value, f"{value:z.0f}")
    return number(value, decimals=2)


def percent(share: float | None, decimals: int = 1) -> Number | None:
    """0.9901 as 99.0%, and never 100% for less than all."""
    shown = r_squared(share, decimals + 2)
    if shown is None or "." not in shown.text or "E" in shown.text:
        return shown
    places = len(shown.text.partition(".")[2]) - 2
    return _shown(shown.value, f"{shown.value:z.{places}%}")


def in_percent(level: float) -> Number | None:
    """A level of 0.95 as 95, for a template that has the sign."""
    return brief(100 * level, digits=6)


def marked(cell: Number | None, sign: str) -> Number | None:
    """`cell` with a sign such as † after it, which a note explains."""
    return cell and replace(cell, mark=sign)


def starred(cell: Number | None, p: float) -> Number | None:
    """`cell` with the stars that `p` earns."""
    return marked(cell, mark(p, current_look().star_levels))


def starred_p(p: float) -> Number | None:
    return starred(p_value(p), p)


def stars_note(one_tailed: bool = False) -> str:
    each = (f"{'*' * stars} p < {brief(level)}" for stars, level in enumerate(current_look().star_levels, 1))
    levels = ("，" if current_language() == "zh" else ", ").join(each)
    return (
        _("{levels} (one-sided).", levels=levels) if one_tailed else _("{levels} (two-sided).", levels=levels)
    )


def note_of_stars(p_values: Iterable[float]) -> str | None:
    """`stars_note`, if any of these earns a star."""
    return stars_note() if any(p < current_look().star_levels[0] for p in p_values) else None


def _rounded(value: float, places: int) -> str:
    """An exact half goes away from zero, as in Excel, where Python would take the even digit."""
    if value * 2.0 ** (places + 1) % 2 == 1:
        value = math.nextafter(value, 2 * value)
    return f"{value:z.{places}f}"


def _shown(value: float, text: str) -> Number:
    return Number(float(value), text.replace("-", MINUS))
