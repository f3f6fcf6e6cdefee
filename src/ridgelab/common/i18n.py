"""The language of what is being written, and its gettext catalogue."""

import locale
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import resources

LANGUAGES = ("en", "zh", "ja")

_chosen: ContextVar[str | None] = ContextVar("language", default=None)

_SPACE_BY_A_PLACE = re.compile(r"( (?=\{)|(?<=\}) )")
_NEEDS_NO_SPACE = re.compile("[“”\u2e80-\ua4cf\uff00-\uff60]{2}")


def locale_language() -> str:
    """The language that the user's locale asks for, or English where there is no catalogue for it."""
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = (next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)).lower()
    if name.startswith(("zh", "chinese")):  # Windows spells its locales out.
        return "zh"
    return "ja" if name.startswith("ja") else "en"


def current_language() -> str:
    """The language set by the innermost `language` block, else the locale's."""
    return _chosen.get() or locale_language()


def comma() -> str:
    """What stands between the items of a list."""
    return ", " if current_language() == "en" else "、"


@contextmanager
def language(lang: str | None) -> Iterator[None]:
    """Write in `lang` within the block, in this thread or task alone. None keeps the current language."""
    token = _chosen.set(lang or current_language())
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def _catalogue(lang: str) -> dict[str, str]:
    if lang == "en":
        return {}
    from babel.messages.pofile import read_po

    with (resources.files("ridgelab") / "locale" / f"{lang}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


def _(template: str, /, **values: object) -> str:
    """Translate `template` into the current language and fill its `{named}` places."""
    translation = _catalogue(current_language()).get(template)
    return _filled(translation, values) if translation else template.format(**values)


def _filled(translation: str, values: dict[str, object]) -> str:
    """The space beside a place sets off Latin letters and digits, so it goes if the value is East Asian."""
    pieces = [piece.format(**values) for piece in _SPACE_BY_A_PLACE.split(translation)]
    for space in range(1, len(pieces), 2):
        if _NEEDS_NO_SPACE.fullmatch(pieces[space - 1][-1:] + pieces[space + 1][:1]):
            pieces[space] = ""
    return "".join(pieces)


def N_(template: str) -> str:
    """Mark `template` for the catalogues, to be translated later by `_`."""
    return template
