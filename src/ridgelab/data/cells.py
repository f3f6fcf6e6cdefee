"""What one cell says: a number, a missing value or a word. And which spellings of a word are the same."""

import math
import re
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np

Cell = object
"""Text, or a value that a workbook or frame has typed already."""

MISSING_TEXT = frozenset(
    {"", ".", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
)
"""Missing in any column. "None", "-" and "无" are not here, since each may be a category."""

_MISSING_NUMBER = re.compile(
    r"[-.?/\\*・·―ー─_ ]*|[+-]?nan|nat|n\.?[ad]\.?|<na>|n/a|null|none|nil|missing|\\n|\.[a-z]|:"
    r"|#[a-z/0 ]+[!?]|#n/a|#nv|#getting_data|err:\d+|缺失值?|缺|无|無|空|欠損値?|欠測|不明|不详|不詳|なし",
    re.IGNORECASE,
)
_NAMED = {"true": 1.0, "false": 0.0} | {
    sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")
}
_FULL_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
# NFKC would also turn 10² into 102 and ① into 1, so only width, dashes and spaces are folded.
_FOLDED = (
    _FULL_WIDTH
    | dict.fromkeys(map(ord, "−–—‐‑‒﹣"), ord("-"))
    | dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" "))
    | {ord("’"): ord("'"), ord("…"): ord("."), ord("‥"): ord("."), ord("￥"): ord("¥")}
)
PADDING = " \t\r\n\v\f\x00\x1a\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_NUMBER = re.compile(
    r"(?P<sign>[+-]?)(?:[$¥€£] ?(?P<late_sign>-?))?(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)"
    r"(?:[eE](?P<exponent>[+-]?[0-9]{1,4}))? ?(?P<suffix>[%‰€]?)"
)
_KEPT_AS_TEXT = re.compile(r"'([^']+)|=\"(.+)\"")
"""The two ways to make a spreadsheet leave a number alone."""
_YEAR = re.compile(r"([12][0-9]{3}) ?年度?")
_DURATION = re.compile(r"(-?)([0-9]{1,6}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)")
_ISO_DURATION = re.compile(r"(-?)PT([0-9]{1,6})H([0-5]?[0-9])M([0-5]?[0-9](?:\.[0-9]+)?)S")
"""As an ods file has one of a day or more."""
_SHIFT = {"%": 2, "‰": 3}
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{group}' ])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*)"
        rf"(?:[{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, group in (".,", ",.")
}

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")

_LOOKALIKES = str.maketrans("〜∼˜−–—×÷“”‘’。、\u200b\ufeff", "~~~---*/\"\"''.,  ")
_KEYBOARD = _FULL_WIDTH | _LOOKALIKES

# The minus key of a Japanese keyboard gives ー, which is a letter only after kana.
_LONG_VOWEL_AS_MINUS = re.compile("(?<![ぁ-ヿｦ-ﾟ])[ーｰ]")

_IDLE_BLANK = re.compile(r"(?<!\d) | (?!\d)")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)
"""AA, Aa and aa differ in nothing but case, and are meant to."""


class CellNumber(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None where it cannot be."""

    with_point: float | None
    with_comma: float | None


def trim(text: str) -> str:
    return text.strip(PADDING)


def fold(text: str) -> str:
    """`text` unpadded, with ASCII in place of its full-width characters, dashes and odd spaces."""
    text = trim(text)
    return text if text.isascii() else text.translate(_FOLDED)


def is_blank(cell: Cell) -> bool:
    return not trim(cell) if isinstance(cell, str) else cell is None


def is_percentage(cell: Cell) -> bool:
    return isinstance(cell, str) and fold(cell).endswith(tuple(_SHIFT))


def is_missing(cell: Cell) -> bool:
    """Whether `cell` stands for a missing number or date."""
    if isinstance(cell, str):
        return _MISSING_NUMBER.fullmatch(fold(cell)) is not None
    if isinstance(cell, Decimal):
        return cell.is_nan()
    return cell is None or (isinstance(cell, Real | date | np.datetime64) and bool(cell != cell))


def read_number(cell: Cell) -> CellNumber | None:
    """The readings of `cell` as a number, each correctly rounded, or None if it has none."""
    if not isinstance(cell, str):
        return _typed_number(seconds_of(cell) if isinstance(cell, time | timedelta) else cell)
    text = fold(cell)
    if quoted := _KEPT_AS_TEXT.fullmatch(text):
        text = quoted[1] or quoted[2]
    if match := _NUMBER.fullmatch(text):
        number = CellNumber(_value(match, "."), _value(match, ","))
        return None if number == (None, None) else number
    value = float(year[1]) if (year := _YEAR.fullmatch(text)) else _NAMED.get(text.lower(), seconds_of(text))
    return None if value is None else CellNumber(value, value)


def first_reading(cell: Cell) -> float | None:
    """The value of `cell` with a decimal point, or else with a decimal comma."""
    return next((value for value in read_number(cell) or () if value is not None), None)


def is_period(number: float) -> bool:
    """Whether `number` is a year, or a month like 202106."""
    return number % 1 == 0 and (
        1900 <= number < 2100 or (190001 <= number < 210000 and 0 < number % 100 < 13)
    )


def seconds_of(cell: Cell) -> float | None:
    """A duration or a time of day, typed or written like 1:30:00."""
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    text = fold(str(cell)) if isinstance(cell, str | time) else ""
    parts = _DURATION.fullmatch(text) or _ISO_DURATION.fullmatch(text)
    return parts and (-1 if parts[1] else 1) * (3600 * int(parts[2]) + 60 * int(parts[3]) + float(parts[4]))


def _typed_number(cell: Cell) -> CellNumber | None:
    if not isinstance(cell, float | Real | Decimal | np.bool_) or is_missing(cell):
        return None
    try:
        value = float(cell)
    except OverflowError:
        value = -math.inf if cell < 0 else math.inf
    return CellNumber(value, value)


def _value(match: re.Match[str], mark: str) -> float | None:
    digits = _DIGITS[mark].fullmatch(match["digits"])
    sign = match["sign"] + (match["late_sign"] or "")
    if digits is None or len(sign) > 1:
        return None
    whole = digits["whole"].replace(digits["gap"], "") if digits["gap"] else digits["whole"]
    exponent = int(match["exponent"] or 0) - _SHIFT.get(match["suffix"], 0)
    return float(f"{sign}{whole}.{digits['fraction'] or ''}e{exponent}")


def spell(cell: Cell) -> str:
    """`cell` as a name or a category: 3.0 is "3", and a date is in ISO form."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", trim(cell))
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    if isinstance(cell, float | np.floating):
        return str(cell + 0).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return "" if cell is None else str(cell)


def excerpt(*cells: Cell) -> str:
    """The start of what `cells` say, on one line, for a message."""
    text = " ".join(" | ".join(spell(cell) for cell in cells if not is_blank(cell)).split())
    return text if len(text) <= 80 else text[:79] + "…"


def loose(text: str) -> str:
    """`text` without its letter case, character width and spaces."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_ascii(text: str) -> str:
    """`text`, of the same length, with what CJK keyboards and word processors put for ASCII put back."""
    return text if text.isascii() else _LONG_VOWEL_AS_MINUS.sub("-", text.translate(_KEYBOARD))


def folded(name: str) -> str:
    """What is left of a name when letter case, character width and spacing are ignored."""
    return loose(as_ascii(name))


def level_key(level: str) -> str:
    """What is left of a category when letter case, width, spacing and a final full stop are ignored."""
    text = " ".join(unicodedata.normalize("NFKC", level).split())
    text = _IDLE_BLANK.sub("", text.removesuffix(".").removesuffix("。")) or text
    return text if _GENOTYPE.fullmatch(text) else text.casefold()
