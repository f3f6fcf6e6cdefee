"""How a result is to look, which the module that words it asks for as it does for the language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from numbers import Integral, Real

from ridgelab.common.errors import Option, OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.numerics.significance import STAR_LEVELS

DETAILS = ("chapter", "full")
FEWEST_DIGITS, MOST_DIGITS = 2, 10
LONGEST_SYMBOL = 40
MOST_STARS = 4


@dataclass(frozen=True)
class Look:
    """`symbols` gives variables' short names, and `digits` the significant digits, if the user chose them."""

    symbols: Mapping[str, str] = field(default_factory=dict)
    digits: int | None = None
    detail: str = "chapter"
    stars: Sequence[float] | None = None
    """A p earns a star for each of these levels that it is below. No verdict depends on them."""
    standardized: bool = False
    """Whether a table of models has standardized coefficients in place of raw ones."""

    def __post_init__(self) -> None:
        check_choice("detail", self.detail, DETAILS)
        _check_digits(self.digits)
        _check_symbols(self.symbols)
        if self.stars is not None:
            object.__setattr__(self, "stars", _checked_stars(self.stars))

    @property
    def star_levels(self) -> Sequence[float]:
        return self.stars or STAR_LEVELS


def _checked_stars(stars: object) -> tuple[float, ...]:
    """The levels, from that of one star on."""
    levels = list(stars) if isinstance(stars, Iterable) and not isinstance(stars, str) else [stars]
    shares = {float(level) for level in levels if isinstance(level, Real) and 0 < float(level) < 1}
    if not 0 < len(shares) == len(levels) <= MOST_STARS:
        raise OptionError(
            "bad_stars",
            N_("{option} takes 1 to {limit} different levels between 0 and 1, as in 0.1,0.05,0.01."),
            option=Option("stars"),
            limit=MOST_STARS,
        )
    return tuple(sorted(shares, reverse=True))


def _check_digits(digits: object) -> None:
    if digits is not None and not (
        isinstance(digits, Integral) and FEWEST_DIGITS <= int(digits) <= MOST_DIGITS
    ):
        raise OptionError(
            "bad_digits",
            N_("{option} must be a whole number from {low} to {high}, not {value}."),
            option=Option("digits"),
            low=FEWEST_DIGITS,
            high=MOST_DIGITS,
            value=str(digits),
        )


def _check_symbols(symbols: object) -> None:
    if not isinstance(symbols, Mapping) or not all(
        isinstance(name, str) and isinstance(symbol, str) and symbol.strip() and len(symbol) <= LONGEST_SYMBOL
        for name, symbol in symbols.items()
    ):
        raise OptionError(
            "bad_symbols",
            N_("{option} must pair each variable's name with a symbol of 1 to {limit} characters."),
            option=Option("symbols"),
            limit=LONGEST_SYMBOL,
        )
    owners: dict[str, str] = {}
    for name, symbol in symbols.items():
        if (first := owners.setdefault(symbol.strip(), name)) != name:
            raise OptionError(
                "repeated_symbol",
                N_("{option} gives '{symbol}' to both {first} and {second}. Give each its own symbol."),
                option=Option("symbols"),
                symbol=symbol,
                first=first,
                second=name,
            )


_chosen: ContextVar[Look | None] = ContextVar("look", default=None)


def current_look() -> Look:
    """The look set by the innermost `looking` block, else the usual one."""
    return _chosen.get() or Look()


@contextmanager
def looking(look: Look | None) -> Iterator[None]:
    """Use `look` within the block, in this thread or task alone. None keeps the current look."""
    token = _chosen.set(look or current_look())
    try:
        yield
    finally:
        _chosen.reset(token)
