"""How names and operators may be typed."""

import re
import unicodedata

from ridgelab.data.cells import loose

_LETTER = r"[^\s\x00-\x40\x5b-\x5e\x60\x7b-\x7f]"
NAME = rf"{_LETTER}(?:{_LETTER}|[0-9.])*"
"""Any script, marks and signs included: all but blanks and ASCII punctuation, and no digit or dot first."""

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")

_NAME = re.compile(NAME)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LOOKALIKES = str.maketrans("〜∼˜−–—×÷“”‘’。、\u200b\ufeff", "~~~---*/\"\"''.,  ")
_KEYBOARD = _FULL_WIDTH | _LOOKALIKES

# The minus key of a Japanese keyboard gives ー, which is a letter only after kana.
_LONG_VOWEL_AS_MINUS = re.compile("(?<![ぁ-ヿｦ-ﾟ])[ーｰ]")

_IDLE_BLANK = re.compile(r"(?<!\d) | (?!\d)")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)
"""AA, Aa and aa differ in nothing but case, and are meant to."""


def as_ascii(text: str) -> str:
    """`text`, of the same length, with what CJK keyboards and word processors put for ASCII put back."""
    return text if text.isascii() else _LONG_VOWEL_AS_MINUS.sub("-", text.translate(_KEYBOARD))


def is_plain(name: str) -> bool:
    """Whether `name` needs no backticks."""
    return _NAME.fullmatch(as_ascii(name)) is not None


def folded(name: str) -> str:
    """What is left of a name when letter case, character width and spacing are ignored."""
    return loose(as_ascii(name))


def level_key(level: str) -> str:
    """What is left of a category when letter case, width, spacing and a final full stop are ignored."""
    text = " ".join(unicodedata.normalize("NFKC", level).split())
    text = _IDLE_BLANK.sub("", text.removesuffix(".").removesuffix("。")) or text
    return text if _GENOTYPE.fullmatch(text) else text.casefold()
