"""What ridgelab raises for input that it cannot use."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

from ridgelab.common.i18n import LANGUAGES, N_, _, comma, language

MAX_LISTED = 30
"""The names or rows that an error message lists. The rest are left off."""


_spelling: ContextVar[Callable[["Option"], str] | None] = ContextVar("spelling", default=None)


class Option(str):
    """An option that a message names, as in `Option("totals", "drop")`, which reads "--totals drop".

    Pass it for a place in the message. A way in that has no flags words it otherwise, by `spelling_options`.
    """

    name: str
    value: str | None

    def __new__(cls, name: str, value: object = None) -> Self:
        flag = "--" + name.replace("_", "-")
        typed = f'"{value}"' if re.search(r"\S \S|[()]", str(value)) else value  # As a shell needs it.
        option = super().__new__(cls, flag if value is None else f"{flag} {typed}")
        option.name, option.value = name, None if value is None else str(value)
        return option

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.name, self.value

    def __format__(self, specification: str) -> str:
        spell = _spelling.get()
        return spell(self) if spell else str(self)


@contextmanager
def spelling_options(spell: Callable[[Option], str]) -> Iterator[None]:
    """Within the block, messages and sentences call each option what `spell` calls it."""
    token = _spelling.set(spell)
    try:
        yield
    finally:
        _spelling.reset(token)


class RidgelabError(ValueError):
    """Bad input, with a stable `code`, the `details` behind it, and a message in any of the languages."""

    def __init__(self, code: str, template: str, /, **details: object) -> None:
        super().__init__(code)
        self.code = code
        self.template = template
        self.details: dict[str, Any] = details

    @property
    def options(self) -> tuple[Option, ...]:
        """The options that the message names, as the cause or as the remedy."""
        return tuple(value for value in self.details.values() if isinstance(value, Option))

    @property
    def option(self) -> str | None:
        """The name of the option to change or to give, such as "encoding", if there is one."""
        return self.options[0].name if self.options else self.details.get("option")

    def message(self, lang: str | None = None) -> str:
        """The cause and what to do about it, as plain text."""
        with language(lang):
            return _(self.template, **{name: _spelled(value) for name, value in self.details.items()})

    def __str__(self) -> str:
        return self.message()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.code!r}, {self.message('en')!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[str, str], dict[str, object]]:
        # Errors cross processes when a cluster's worker meets a bad cell.
        return type(self), (self.code, self.template), self.__dict__


class DataError(RidgelabError):
    """A file or frame cannot be read as a table, or holds a value that cannot be used."""


class FormulaError(RidgelabError):
    """A formula, expression or script is malformed, or names something that is not there."""


class FitError(RidgelabError):
    """The data cannot support the fit that was asked for."""


class OptionError(RidgelabError):
    """An option has a value that it cannot take."""


class LimitError(RidgelabError):
    """The input is past one of the documented limits of size or nesting."""


class OutputError(RidgelabError):
    """A file cannot be written."""


def check_choice(option: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse a `value` that is not among the `choices` of `option`."""
    if not isinstance(value, str) or value not in choices:
        raise OptionError(
            "unknown_choice",
            N_("{option} cannot be '{value}'. Choose from: {choices}."),
            option=option,
            value=value,
            choices=choices,
        )


def check_language(lang: str | None) -> None:
    """Refuse a language that has no catalogue."""
    if lang is not None:
        check_choice("lang", lang, LANGUAGES)


def _spelled(value: object) -> object:
    if isinstance(value, RidgelabError):
        return value.message()
    if not isinstance(value, list | tuple):
        return value
    return comma().join(map(str, value[:MAX_LISTED])) + (f"{comma()}…" if len(value) > MAX_LISTED else "")
