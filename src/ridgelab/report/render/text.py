"""Measuring, cleaning and wrapping text."""

import re
import unicodedata
from collections.abc import Callable

from ridgelab.common.i18n import _, current_language

Measure = Callable[[str], float]
"""Gives the width of a text, in the units of some format."""

_EMS = {
    **dict.fromkeys(" .,", 0.25),
    **dict.fromkeys("fijlrtI()[]-:;/|!'", 0.34),
    **dict.fromkeys("−+<=>×", 0.564),
    **dict.fromkeys("mw%&", 0.833),
    **dict.fromkeys("MW@—…", 1.0),
    "E": 0.611,
}

# Controls, line separators, direction overrides, lone surrogates, and the two characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WIDE = "\u2e80-\ua4cf\uf900-\ufaff\uff00-\uff60"
_OPENING = "（「『《“"
_CLOSING = "，。、；：！？）」』》”・ーァィゥェォッャュョっゃゅょ"
_ASIDE = "（[^（）]{1,3}）"  # Too short to break, as in the header p（压缩）.
_P_CLAUSE = re.compile(r"(?<![A-Za-z0-9_])p [<=] [01]\.[0-9]+")
_NARROW = f"(?:{_P_CLAUSE.pattern}|[^ {_WIDE}])+"
_WORD = re.compile(f" *(?:{_ASIDE}|[{_OPENING}]*(?:[{_WIDE}]|{_NARROW}))[{_CLOSING}]*")


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey or that XML cannot hold."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def unbroken(text: str) -> str:
    """`text` with no-break spaces in "p < 0.001", for a format that leaves the wrapping to its reader.

    Japanese gets narrow ones: after a full one, LibreOffice breaks its lines between the digits.
    """
    space = "\u202f" if current_language() == "ja" else "\u00a0"
    return _P_CLAUSE.sub(lambda found: found[0].replace(" ", space), text)


def is_wide(character: str) -> bool:
    """Whether `character` is East Asian, and so takes two columns."""
    return unicodedata.east_asian_width(character) in "WF"


def width(text: str) -> int:
    """The columns that `text` takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(1 + is_wide(each) for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf"))


def padded(text: str, columns: int, align: str) -> str:
    """`text` in so many `columns`, aligned by "<", "^" or ">"."""
    return format(text, f"{align}{max(columns - width(text), 0) + len(text)}")


def ems(text: str) -> float:
    """About the width of `text` in Times, in font sizes. It is exact for numbers and errs wide for words."""
    return sum(_EMS.get(each) or (0.72 if each.isupper() else 0.5 * width(each)) for each in text)


def words(text: str) -> list[str]:
    """`text` cut wherever a line may break: before a space, and between East Asian characters."""
    return _WORD.findall(text)


def wrap(text: str, room: float, measure: Measure = width) -> list[str]:
    """`text` in lines no wider than `room`. A word is cut only if it is longer than a line."""
    if measure(text) <= room:
        return [text]
    lines = [""]
    for word in words(text):
        for piece in [word] if measure(word.lstrip()) <= room else word:
            if lines[-1] and measure(lines[-1] + piece) > room:
                lines.append("")
            lines[-1] += piece if lines[-1] else piece.lstrip()
    return lines


def leads_in(text: str) -> bool:
    """Whether a paragraph introduces the next block, and so belongs on the same page."""
    return text.endswith((":", "：", "次のとおりである。"))  # Japanese prose has no such colon.


def continued_label(number: object) -> str:
    return _("Table {number} (continued)", number=number)
