"""All that the user has chosen, as one value. Every request carries it, and a saved study holds it.

Names of columns stand in lists, and never as keys, so that any name is safe in the browser too.
"""

import json
import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

from ridgelab.common import lists
from ridgelab.common.errors import OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.common.options import Form
from ridgelab.fitting.saved.records import decoded
from ridgelab.web.words import READING

Columns = tuple[str, ...]
TermKey = tuple[str, ...]
"""The columns that are multiplied: one, the same twice, or two. Taking a logarithm leaves it the same."""
TextByColumn = tuple[tuple[str, str], ...]

TICKED = "*"

_AS_ASCII = str.maketrans("−–ー。", "---.")
_DECIMAL_COMMA = re.compile(r"(?![1-9]\d{0,2},\d{3}$)-?\d*,\d+([eE][-+]?\d+)?")
"""But not 1,000, which may be a thousand."""


@dataclass(frozen=True)
class File:
    key: str = ""
    """That of an open data set."""
    name: str = ""
    fingerprint: str = ""
    example: bool = False


@dataclass(frozen=True)
class Named:
    """A variable that the user makes: a scale of ticked items, or else a typed calculation."""

    name: str = ""
    scoring: str = ""
    """A scale's function, "mean" or "sum"."""
    items: Columns = ()
    reversed: Columns = ()
    low: str = ""
    """With `high`, the ends of the items' range, for reversing. By default they are those of the answers."""
    high: str = ""
    calculation: str = ""


@dataclass(frozen=True)
class Variables:
    """The part that each column plays, its form, and the rows."""

    response: str = ""
    predictors: Columns = ()
    logs: Columns = ()
    squares: Columns = ()
    centred: Columns = ()
    categories: Columns = ()
    """Numbers that are codes."""
    numbers: Columns = ()
    """Codes that the file labels, and that are to count as numbers all the same."""
    products: tuple[tuple[str, str], ...] = ()
    differences: Columns = ()
    lags: TextByColumn = ()
    """The periods by which a predictor is lagged. The response's lag is a further term."""
    baselines: TextByColumn = ()
    named: tuple[Named, ...] = ()
    family: str = ""
    event: str = ""
    absorb: str = ""
    """As the command takes it, or `TICKED` for the columns in `absorbed`."""
    absorbed: Columns = ()
    cluster: str = ""
    weights: str = ""
    frequencies: str = ""
    time: str = ""
    group: str = ""
    where: str = ""
    focus: Columns = ()
    """This and what follows ask questions of the model, and are no part of it."""
    mediators: Columns = ()
    blocks: tuple[tuple[TermKey, ...], ...] = ()
    by: str = ""
    also: tuple[str, ...] = ()
    errors: str = ""

    @property
    def of_the_model(self) -> "Variables":
        return replace(self, focus=(), mediators=(), blocks=(), by="", also=(), errors="")

    @property
    def terms(self) -> list[TermKey]:
        """In the order of the formula."""
        squared = set(self.squares)
        powers = [(name,) * power for name in self.predictors for power in range(1, 2 + (name in squared))]
        earlier = [(self.response,)] if self.response in dict(self.lags) else []
        return [*earlier, *powers, *self.products]


@dataclass(frozen=True)
class Choices:
    data: File | None = None
    options: dict[str, str] = field(default_factory=dict)
    """How to read the file."""
    missing: TextByColumn = ()
    """Each column's own codes for a missing value."""
    variables: Variables | None = None
    off: tuple[TermKey, ...] = ()
    keep: tuple[TermKey, ...] = ()
    select: bool = False
    """Whether the trace drops further terms, other than those in `keep`."""
    signs: TextByColumn = ()
    method: str = ""
    """An estimator's name. With none, the study decides between ridge and least squares."""
    tuning: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each estimator's options, as they were typed."""
    symbols: TextByColumn = ()
    look: dict[str, str] = field(default_factory=dict)
    """The report's `digits`, `detail`, `stars` and `standardized`."""
    scenarios: tuple[tuple[str, ...], ...] = ()
    """A table of text, with its names in the first row."""
    forecast: dict[str, str] = field(default_factory=dict)
    """What the bare numbers of that table are, as `holds`, and the `anchor` of the paths."""
    new_rows: File | None = None
    new_options: dict[str, str] = field(default_factory=dict)
    """How to read `new_rows`."""
    curve: dict[str, str] = field(default_factory=dict)
    """A nonlinear `model` with its `start`, `fixed` and `bounds`, and whether to `refit` the families."""
    written: str = ""
    """A study file whose keys are yet to become choices, which takes its data."""

    @classmethod
    def parse(cls, body: bytes) -> "Choices":
        try:
            choices: Choices = decoded(cls, {**json.loads(body)})
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise OptionError("bad_request", N_("The request was not understood. Reload the page.")) from None
        for option in (*choices.options, *choices.new_options):
            check_choice("option", option, tuple(READING))
        return choices


def typed_value(name: str, form: Form, text: str) -> Any:
    """What was typed into the field of an option, with its numbers first put as a command line has them."""
    if form in ("number", "whole", "number_or_name"):
        text = as_ascii(text)
        if _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
    elif form in ("numbers_or_name", "shares"):
        text = as_ascii(text)
    elif form == "bounds":  # The names stay as they are.
        text = re.sub("[=＝][^,，、]*", lambda ends: as_ascii(ends[0]), text)
    return lists.parsed(name, form, text)


def as_ascii(text: str) -> str:
    """The page prints a true minus, and a Chinese or Japanese keyboard gives its own digits and stops."""
    return unicodedata.normalize("NFKC", text).translate(_AS_ASCII).strip()
