"""Spelling out what an encoding lacks. A "?" for a minus would misstate a result."""

import codecs
import re
import unicodedata

ERRORS = "ridgelab"
"""The name of the error handler, for a stream's `errors`."""

_SIGNS = {
    "−": "-",
    "─": "-",
    "━": "=",
    "·": "*",
    "×": "x",
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "±": "+/-",
    "≈": "~",
}
_SIGNS |= {"\u0302": "^", "∞": "inf", "√": "sqrt", "†": "+", "⁄": "/", "•": "*", "→": "->", "λ": "lambda"}
_SIGNS |= {"“": '"', "”": '"', "‘": "'", "’": "'", "′": "'"}
_POWER = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")


def spelled(text: str, encoding: str) -> str:
    """`text` in the characters of `encoding`."""
    return text.encode(encoding, ERRORS).decode(encoding)


def _handle(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    if power := _POWER.match(error.object, error.start):
        return "^" + "".join(map(_stand_in, power[0])), power.end()
    return _stand_in(error.object[error.start]), error.start + 1


def _stand_in(character: str) -> str:
    """A character with no stand-in is escaped, so that two names never look the same."""
    if character in _SIGNS:
        return _SIGNS[character]
    if unicodedata.category(character) == "Pd":
        return "-"
    if greek := _GREEK.fullmatch(unicodedata.name(character, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    parts = "".join(_SIGNS.get(part, part) for part in unicodedata.normalize("NFKD", character))
    if character.isalpha():
        parts = "".join(part for part in parts if not unicodedata.combining(part))
    return parts if parts.isascii() else character.encode("ascii", "backslashreplace").decode()


codecs.register_error(ERRORS, _handle)
