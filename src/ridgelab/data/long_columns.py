"""The common spellings in a long column of text, which polars reads all at once.

Each function gives exactly what `convert` would make of a cell, or leaves that cell for it to read.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from ridgelab.data.cells import PADDING
from ridgelab.data.dates import DAY_SECONDS
from ridgelab.data.kinds import Style
from ridgelab.numerics.dd import Array, Mask

_DAY_AND_CLOCK = r"^([^:]*\w)[T ]([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{1,3})?))?Z?$"
_DAY_MILLISECONDS = 1000 * DAY_SECONDS


def numbers(cells: pl.Series, style: Style) -> Array:
    """Plain numbers and, where the decimal mark is settled, 1,234.5 and 12%. Any other cell is NaN."""
    texts = cells.str.strip_chars(" ")
    values = _doubles(texts if style.plain else _blanked(texts, texts.str.contains(".", literal=True)), style)
    if style.decimal and len(rest := np.flatnonzero(np.isnan(values))):
        texts, gap = texts.gather(rest), "," if style.decimal == "." else "."
        whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{gap}][0-9]{{3}})+)"
        known = texts.str.contains(rf"^-?{whole}(?:[{style.decimal}][0-9]+)?{'%?' * style.percentages}$")
        texts = _blanked(texts, ~known).str.replace_all(gap, "", literal=True)
        values[rest] = _doubles(texts.str.replace("%", "e-2", literal=True), style)
    return values


def _blanked(texts: pl.Series, where: pl.Series) -> pl.Series:
    return texts.set(where.fill_null(False), None)


def _doubles(texts: pl.Series, style: Style) -> Array:
    pointed = texts.str.replace(",", ".", literal=True) if style.decimal == "," else texts
    return pointed.cast(pl.Float64, strict=False).to_numpy(writable=True)


def moments(cells: pl.Series, style: Style, days_of: Callable[[pl.Series], Array]) -> Array:
    """A day followed by a time such as 9:30:00. Any other cell is NaN.

    Such cells are all different, but their days are few, and `days_of` reads those.
    """
    if not cells.str.contains(":", literal=True).any():
        return np.full(len(cells), np.nan)
    cells = _blanked(cells, cells.is_in(list(style.missing))) if style.missing else cells
    day, *clock = cells.str.extract_groups(_DAY_AND_CLOCK).struct.unnest()
    hour, minute, second = (part.cast(pl.Float64).fill_null(0).to_numpy() for part in clock)
    since_midnight = np.rint(1000 * (3600 * hour + 60 * minute + second))
    days: Array = (days_of(day) * _DAY_MILLISECONDS + since_midnight) / _DAY_MILLISECONDS
    return days


def are_categories(cells: pl.Series, style: Style) -> Mask:
    """Which cells are their own category, just as they are written."""
    if style.kind != "text" or style.empty:
        return np.zeros(len(cells), bool)
    tidy = cells.str.strip_chars(PADDING).str.normalize("NFC") == cells
    return (tidy & ~cells.is_in([*style.missing_text, *style.missing])).fill_null(False).to_numpy()
