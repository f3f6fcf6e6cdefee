"""Turn a column's cells into the array that a `Block` holds."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Union

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.cells import Cell, fold, is_missing, is_percentage, read_number, spell, trim
from ridgelab.data.dates import days_of, read_date, spell_day
from ridgelab.data.kinds import Style
from ridgelab.data.source import ColumnValues, Kind, T

if TYPE_CHECKING:
    import polars as pl

Cells = Union[ColumnValues, Sequence[Cell], "pl.Series"]
"""A numeric or `datetime64` array, a list of cells, or a polars series of strings."""

_PADDED_CODE = re.compile(r"0[0-9]+")
_NOT_PLAIN = re.compile(r"[^0-9.eE+\- ]")


class Converted(NamedTuple):
    values: ColumnValues
    strays: NDArray[np.intp] = np.empty(0, np.intp)
    """Where the cells are that could not be read. They are missing in `values`."""


def convert(cells: Cells, kind: Kind, style: Style) -> Converted:
    """Read `cells`, which are written in `style`, as `kind`."""
    if isinstance(cells, np.ndarray):
        converted = _from_array(cells, kind, style)
    elif isinstance(cells, Sequence):
        converted = _from_list(cells, kind, style)
    else:
        converted = _from_strings(cells, kind, style)
    if kind == "number" and (codes := _missing_codes(style)):
        return converted._replace(values=np.where(np.isin(converted.values, codes), np.nan, converted.values))
    return converted


def taken(cells: Cells, indices: NDArray[np.intp]) -> Cells:
    return [cells[index] for index in indices.tolist()] if isinstance(cells, Sequence) else cells[indices]


def number_of(cell: Cell, style: Style) -> float | None:
    """The value of `cell`: NaN if it is missing, None if it is no number or could be either of two."""
    number = read_number(cell)
    if number is None:
        return math.nan if _is_missing(cell, style) else None
    if not style.percentages and is_percentage(cell):
        return None
    if style.decimal is not None:
        return number.with_point if style.decimal == "." else number.with_comma
    if number.with_point is None:
        return number.with_comma
    if number.with_comma in (None, number.with_point) or (style.trust_point and "," not in fold(str(cell))):
        return number.with_point
    return None


def day_of(cell: Cell, style: Style) -> float | None:
    """As `number_of`, for a date."""
    if _is_missing(cell, style):
        return math.nan
    readings = read_date(cell)
    if style.date_order:
        return readings.get(style.date_order)
    days = set(readings.values())
    return days.pop() if len(days) == 1 else None


def text_of(cell: Cell, style: Style) -> str | None:
    """`cell` as a category. A number or date has one spelling, but a code like 007 keeps its zeros."""
    if style.empty:
        return None
    if style.kind == "text":
        if isinstance(cell, str):
            if trim(cell) in style.missing_text or trim(cell) in style.missing:
                return None
            return " " * (len(cell) - len(cell.lstrip(" "))) + spell(cell) if style.indented else spell(cell)
        return None if is_missing(cell) else spell(cell)
    value = number_of(cell, style) if style.kind == "number" else day_of(cell, style)
    if value is None or abs(value) >= 2**53:  # Long identifiers differ in digits that a double drops.
        return spell(cell)
    if math.isnan(value) or (style.missing and value in _missing_codes(style)):
        return None
    if style.kind == "date":
        return spell_day(value)
    return spell(cell) if isinstance(cell, str) and _PADDED_CODE.fullmatch(trim(cell)) else spell(value)


def _is_missing(cell: Cell, style: Style) -> bool:
    return is_missing(cell) or (isinstance(cell, str) and trim(cell) in style.missing)


@lru_cache
def _missing_codes(style: Style) -> list[float]:
    return [value for text in style.missing for value in _values_of_code(text, style)]


def _values_of_code(text: str, style: Style) -> set[float]:
    """A code may be typed with either decimal mark, and a file may hold it in single precision."""
    point, comma = read_number(text) or (None, None)
    values = {
        value for value in (comma if point is None else point, number_of(text, style)) if value is not None
    }
    return {value for value in values if value == value} | {
        float(np.float32(value)) for value in values if abs(value) < 2**24
    }


def spellings_met(cells: Cells, read: ColumnValues, style: Style) -> set[str]:
    """Those of the user's spellings of missing that `cells` hold. `read` is what they were converted to."""
    gone = taken(cells, np.flatnonzero(read == np.array(None) if read.dtype == object else np.isnan(read)))
    distinct = np.unique(gone).tolist() if isinstance(gone, np.ndarray) else set(gone)
    held = {trim(cell) for cell in distinct if isinstance(cell, str)}
    numbers = {number_of(cell, style) for cell in distinct}
    return {text for text in style.missing if text in held or numbers & _values_of_code(text, style)}


def _from_array(cells: ColumnValues, kind: Kind, style: Style) -> Converted:
    held: Kind = "date" if cells.dtype.kind == "M" or style.kind == "date" else "number"
    values: ColumnValues = days_of(cells) if cells.dtype.kind == "M" else cells
    values = values / np.timedelta64(1, "D") if values.dtype.kind == "m" else values
    if kind == "text":
        distinct, positions = np.unique(values, return_inverse=True)
        if held == "date":
            texts = [None if day != day else spell_day(day) for day in distinct.tolist()]
        else:
            texts = [
                None if value != value or value in _missing_codes(style) else spell(value)
                for value in distinct
            ]
        return Converted(np.array(texts, dtype=object)[positions])
    values = values.astype(np.float64, copy=False)
    if kind == held:
        return Converted(values)
    return Converted(np.full(len(values), np.nan), np.flatnonzero(~np.isnan(values)))


def _from_list(cells: Sequence[Cell], kind: Kind, style: Style) -> Converted:
    if kind == "text":
        return Converted(np.array(_each(text_of, cells, style), dtype=object))
    if kind == "number" and (plain := _plain_numbers(cells, style)) is not None:
        return Converted(plain)
    values = _each(number_of if kind == "number" else day_of, cells, style)
    return Converted(np.array(values, dtype=np.float64), np.flatnonzero([value is None for value in values]))


def _plain_numbers(cells: Sequence[Cell], style: Style) -> NDArray[np.float64] | None:
    """All of `cells` at once, if numpy reads each as `number_of` would."""
    if not set(map(type, cells)) <= {str, float, int, type(None)}:
        return None
    joined = "".join([cell for cell in cells if isinstance(cell, str)])
    if _NOT_PLAIN.search(joined) or ("." in joined and not style.plain):
        return None
    try:
        return np.array([None if cell == "" else cell for cell in cells], dtype=np.float64)
    except (ValueError, OverflowError):
        return None


def _each(read: Callable[[Cell, Style], T], cells: Sequence[Cell], style: Style) -> list[T]:
    known = {text: read(text, style) for text in {cell for cell in cells if isinstance(cell, str)}}
    return [known[cell] if isinstance(cell, str) else read(cell, style) for cell in cells]


def _from_strings(cells: "pl.Series", kind: Kind, style: Style) -> Converted:
    """Let polars read the common spellings, and look at each distinct one of the other cells once."""
    from ridgelab.data import long_columns

    if kind == "text":
        distinct, places = _distinct(cells)
        texts = np.append(distinct.to_numpy(), np.array(None))
        others = np.flatnonzero(~long_columns.are_categories(distinct, style))
        texts[others] = _from_list(distinct.gather(others).to_list(), kind, style).values
        return Converted(texts[places])
    if kind == "number":
        values = long_columns.numbers(cells, style)
    else:
        values = long_columns.moments(cells, style, lambda days: _by_distinct(days, kind, style).values)
    if not len(others := np.flatnonzero(np.isnan(values))):
        return Converted(values)
    rest = _by_distinct(cells.gather(others), kind, style)
    values[others] = rest.values
    return Converted(values, others[rest.strays])


def _distinct(cells: "pl.Series") -> tuple["pl.Series", NDArray[np.int64]]:
    """The distinct texts, and the place of each cell among them. That of an empty cell is one further."""
    import polars as pl

    distinct = cells.drop_nulls().unique()
    places = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(len(distinct))
    return distinct, places.to_numpy()


def _by_distinct(cells: "pl.Series", kind: Kind, style: Style) -> Converted:
    distinct, places = _distinct(cells)
    values, strays = _from_list([*distinct.to_list(), None], kind, style)
    return Converted(values[places], np.flatnonzero(np.isin(places, strays)))
