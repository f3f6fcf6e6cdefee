"""The rows to predict, as a source, with the columns that the fit needs and those copied to its output."""

import math
import os
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from numbers import Real
from typing import TYPE_CHECKING, Any, Union, Unpack

import numpy as np

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import ReadOptions, Source, Wanted, open_source
from ridgelab.data.convert import Cells, convert
from ridgelab.data.kinds import Style
from ridgelab.data.pieces import PieceSource
from ridgelab.findings import Finding
from ridgelab.findings.prediction import LinesSkipped
from ridgelab.fitting.prediction.predictor import Predictor
from ridgelab.model.formula import Design
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.definitions import behind, definitions_of, made_from, makings
from ridgelab.model.formula.tree import number_text
from ridgelab.model.missing_codes import CodeSearch
from ridgelab.numerics.dd import Array

if TYPE_CHECKING:
    import polars as pl

Values = Union[Array, Sequence[str | None], "pl.Series"]


def open_new_rows(data: Any, predictor: Predictor, **options: Unpack[ReadOptions]) -> Source:
    """What `open_source` takes, a list of dicts, one row as a dict, or an array in the terms' order."""
    data = _repeating_scalars(data) if _is_labelled_row(data, predictor) else as_columns(data)
    if _is_array(data):
        data = _named_columns(data, predictor)
    options.setdefault("empty_rows", "keep")
    if not isinstance(data, str | os.PathLike):  # The caller pairs each row of a frame with its prediction.
        options.setdefault("totals", "keep")
    names = sorted(made_from(predictor.needs, predictor.design.definitions if predictor.design else {}))
    return open_source(data, " + ".join(f"`{name}`" for name in names), **options)


def as_columns(data: object) -> Any:
    """A list of dicts, or a dict with single values, as a dict of columns. Anything else is left as it is."""
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return {name: [row.get(name) for row in data] for name in names}
    return _repeating_scalars(data) if isinstance(data, Mapping) else data


def _is_labelled_row(data: Any, predictor: Predictor) -> bool:
    """A pandas Series with the columns' names as its index, as `frame.iloc[0]` gives."""
    is_series = getattr(data, "ndim", None) == 1 and hasattr(data, "keys")
    defined = predictor.design.definitions if predictor.design else {}
    return is_series and any(name in data for name in made_from(predictor.needs, defined))


def _is_array(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is None
    # A Series is the one thing with a dtype and one dimension.
    return isinstance(data, list | tuple | range | Real) or (hasattr(data, "dtype") and np.ndim(data) == 1)


def _repeating_scalars(data: Mapping[object, object]) -> Mapping[object, object]:
    """A single value stands for every row, as in {"x": [1, 2, 3], "g": "A"}."""
    single = {
        name: np.asarray(value)[()] if hasattr(value, "ndim") else value
        for name, value in data.items()
        if isinstance(value, str) or not np.iterable(value)
    }
    sizes = (len(values) for name, values in data.items() if name not in single and isinstance(values, Sized))
    size = next(sizes, 1)
    return {name: [single[name]] * size if name in single else values for name, values in data.items()}


def _named_columns(data: Any, predictor: Predictor) -> dict[str, object]:
    if not predictor.layouts:
        raise DataError(
            "array_needs_names",
            N_("This fit needs named columns: {columns}. Give a frame, or a dict of those columns."),
            columns=list(predictor.needs),
        )
    # Lists keep their objects, so that a row may mix numbers, text and None.
    typed = hasattr(data, "dtype")
    matrix = data if np.ma.is_masked(data) else np.asarray(data, dtype=None if typed else object)
    if matrix.ndim < 2:
        width = len(predictor.layouts[0])
        matrix = matrix.reshape((-1, width) if width == 1 or not matrix.size else (1, -1))
    names = next((names for names in predictor.layouts if matrix.shape[1:] == (len(names),)), None)
    if names is None:
        raise DataError(
            "bad_shape",
            N_("The new rows have shape {shape}, but each needs {count} values, in this order: {columns}."),
            shape=str(matrix.shape),
            count=len(predictor.layouts[0]),
            columns=predictor.layouts[0],
        )
    return dict(zip(names, matrix.T, strict=True))


def matched_columns(names: Sequence[str], source: Source, design: Design | None = None) -> dict[str, str]:
    """The column of `source` for each of the fit's `names`, in another letter case if only one fits."""
    columns = Columns(source)
    defined = design.definitions if design else {}
    known = list(made_from(names, defined))
    missing = [name for name in names if not _candidates(name, known, columns)]
    if not missing:
        return {name: columns.find(name).name for name in names}
    template = N_("The new rows lack columns that the fit needs: {missing}. Their columns are: {columns}.")
    if source.origin.encoding_guessed and not all(map(str.isascii, missing)):
        template = N_(
            "The new rows lack columns that the fit needs: {missing}. Read as {encoding}, which is a guess, "
            "their columns are: {columns}. If these look wrong, name the file's encoding with {option}."
        )
    raise DataError(
        "missing_columns",
        template,
        missing=[f"{name} = {defined[name].response}" if name in defined else name for name in missing],
        columns=list(columns.exact),
        encoding=source.origin.encoding,
        **({"option": Option("encoding")} if "{option}" in template else {}),
    )


def optional_columns(predictor: Predictor, source: Source) -> dict[str, str]:
    """As `matched_columns`, for each set of the predictor's optional columns that `source` has whole."""
    columns, found = Columns(source), dict[str, str]()
    for names in map(list, predictor.optional):
        matches = {name: _candidates(name, names, columns) for name in names}
        if all(len(each) == 1 or name in each for name, each in matches.items()):
            found |= {name: name if name in each else each[0] for name, each in matches.items()}
    return found


def code_search(
    predictor: Predictor, source: Source, columns: Mapping[str, str], wanted: Wanted
) -> CodeSearch:
    """In the `wanted` columns, and in those that the rows hold only for the lags of later rows."""
    present = Columns(source)
    lagged = {name: match for name in predictor.lagged for match in present.matches(name)[:1]}
    known, defined = predictor.known or {}, behind(wanted, definitions_of(source))
    items = makings(wanted, defined)
    read: Wanted = {**dict.fromkeys(lagged.values(), "number"), **items, **wanted}
    calculated = predictor.design.definitions if predictor.design else {}
    columns = {**{name: name for name in items}, **columns}
    return CodeSearch.of(
        {name: kind for name, kind in read.items() if name not in calculated},
        [each.left for each in defined.values()],
        known={column: known[name] for name, column in {**lagged, **columns}.items() if name in known},
    )


def key_columns(predictor: Predictor, source: Source) -> tuple[str, ...]:
    """The columns that say which row it is: the fit's group and time, or a first that is no predictor."""
    columns = Columns(source)
    if keys := {match for name in predictor.keys for match in columns.matches(name)[:1]}:
        return tuple(name for name in columns.exact if name in keys)
    needed = {match for name in predictor.needs for match in columns.matches(name)}
    return tuple(
        first.name for first in source.columns[:1] if first.name not in needed or first.kind != "number"
    )


def _candidates(name: str, names: Sequence[str], columns: Columns) -> list[str]:
    """Where the fit has both `x` and `X`, neither may stand in for the other."""
    return [match for match in columns.matches(name) if match == name or match not in names]


def skipped_lines(source: Source, rows: int) -> list[Finding]:
    """Readers pass over empty lines. Whoever pastes the predictions beside the file has to know where."""
    first, last = source.line_of(1), source.line_of(rows)
    if first is None or last is None or last - first < rows or source.origin.format == "folder":
        return []
    row = bisect_right(range(rows + 1), first - 1, lo=1, key=lambda row: (source.line_of(row) or 0) - row)
    return [LinesSkipped(row=row, line=source.line_of(row))]


def copied_kinds(source: Source, numeric: Collection[str]) -> Wanted:
    return {column.name: "number" if column.name in numeric else "text" for column in source.columns}


def copied_columns(source: Source, numeric: Collection[str]) -> Iterator[list[Values]]:
    """Every column, a block at a time. Those in `numeric` are as the fit read them, and the rest as typed.

    So a code such as 007 keeps its zeros, and a stray word in a column that the fit does not use is kept.
    """
    wanted = copied_kinds(source, numeric)
    if not isinstance(source, PieceSource):
        for block in source.blocks(wanted):
            yield [block.values[name] if name in numeric else block.values[name].tolist() for name in wanted]
        return
    for piece in source.kept_pieces(wanted):
        yield [
            convert(piece.cells[name], kind, source.styles[name]).values
            if name in numeric
            else _as_typed(piece.cells[name], source.styles[name])
            for name, kind in wanted.items()
        ]


def _as_typed(cells: Cells, style: Style) -> Values:
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "f" and style.kind != "date":
            return cells
        spelled = cells.astype(str) if cells.dtype.kind in "iu" else convert(cells, "text", style).values
        return list(spelled.tolist())
    texts: Sequence[str | None] | pl.Series
    if isinstance(cells, Sequence):
        spelled = convert([None if isinstance(cell, str) else cell for cell in cells], "text", style).values
        texts = [cell if isinstance(cell, str) else text for cell, text in zip(cells, spelled, strict=True)]
    else:
        texts = cells
    if style.kind != "number" or style.decimal != ",":
        return texts
    # The predictions have decimal points, and a table has one mark.
    numbers = convert(cells, "number", style).values.tolist()
    return [
        number_text(number) if text and not text.isdecimal() and math.isfinite(number) else text
        for text, number in zip(texts, numbers, strict=True)
    ]
