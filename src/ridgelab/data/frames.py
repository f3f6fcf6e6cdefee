"""Mappings, pandas, polars and Arrow frames, and Parquet files."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import narwhals as nw
import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import spell
from ridgelab.data.convert import Cells
from ridgelab.data.dates import period_starts
from ridgelab.data.kinds import SAMPLE_CELLS, Style, Tally, styles_of, tally
from ridgelab.data.limits import check_columns
from ridgelab.data.names import INDEX_NAME, distinct
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import BLOCK_ROWS, READING, MemorySource, PieceSource, RawRows, unreadable_file
from ridgelab.data.source import DOUBLE_ROUNDING, Column, Origin, Stamp, Wanted
from ridgelab.numerics.threads import in_order

if TYPE_CHECKING:
    import polars as pl

SINGLE_ROUNDING = 2.0**-24

_SLICE_CELLS = 2**23


class FrameColumn(NamedTuple):
    """One column of a frame, with what its type declares."""

    name: str
    cells: Cells
    rounding: float = DOUBLE_ROUNDING
    categorical: bool = False
    levels: tuple[str, ...] | None = None
    label: str | None = None
    in_index: bool = False

    def tally(self, settings: ReadSettings) -> Tally:
        if self.categorical:
            return Counter(text=1)
        if isinstance(self.cells, np.ndarray):
            empty = len(self.cells) and np.isnan(self.cells[0]) and np.isnan(self.cells).all()
            sorts = {"M": ["date"], "m": ["number", "days"]}.get(self.cells.dtype.kind, ["number"])
            return Counter([] if empty else sorts)
        if isinstance(self.cells, Sequence):
            return tally(self.cells, settings)
        filled = self.cells.drop_nulls()
        counts = tally(filled.gather_every(len(filled) // SAMPLE_CELLS + 1).to_list(), settings)
        return counts if counts.total() else tally(filled.unique(maintain_order=True).to_list(), settings)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    import polars as pl

    # Times are read in UTC, so the name of a zone does not matter, and polars refuses one such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise unreadable_file(name, error) from None


def frame_source(data: Any, settings: ReadSettings) -> "MemorySource | LazySource":
    """Open a mapping or a frame that is on this machine."""
    origin = Origin(type(data).__name__, "frame", options=settings.given)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping) or nw.dependencies.is_pandas_dataframe(data):
        fields = [field_of(name, values) for name, values in data.items()]
        index = [] if isinstance(data, Mapping) else _index_fields(data.index, fields)
        source = fields_source([*fields, *index], origin, settings)
        in_index = {column.name for column in source.columns[len(fields) :]}
        source.unnamed = [name for name in source.unnamed if name not in in_index]
        return source
    if nw.dependencies.is_polars_lazyframe(data):
        return LazySource(data, origin, settings)
    with _reading(origin.name):
        try:
            frame = nw.from_native(data, pass_through=True)
            if isinstance(frame, nw.DataFrame | nw.LazyFrame):
                frame = (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_polars()
            elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
                frame = nw.from_arrow(data, backend="polars").to_native()
            else:
                raise _not_a_table(data)
        except nw.exceptions.DuplicateError:
            template = N_("Some columns of the {frame} share a name. Rename all but one of them.")
            raise DataError("duplicate_names", template, frame=origin.name) from None
    return fields_source([_polars_field(column) for column in frame], origin, settings)


def _index_fields(index: Any, columns: Sequence[FrameColumn]) -> list[FrameColumn]:
    """Each level of a pandas index that has a name, or holds dates and is then called "date"."""
    taken, found = {field.name for field in columns}, []
    for level, key in enumerate(index.names):
        values = index.get_level_values(level)
        dated = values.inferred_type in ("datetime64", "datetime", "date", "period")
        name = name_of(key) if key is not None else "date" if dated else ""
        if name and name not in taken:
            taken.add(name)
            found.append(_pandas_field(name, values)._replace(in_index=True))
    return found


def _not_a_table(data: object) -> DataError:
    return DataError(
        "not_a_table",
        N_(
            "The data are of type {type}. Give a path, a pandas, polars, Arrow or Dask frame, or a dict of "
            "columns. For arrays, use Model.from_arrays."
        ),
        type=type(data).__name__,
    )


def fields_source(fields: Sequence[FrameColumn], origin: Origin, settings: ReadSettings) -> MemorySource:
    styles = styles_of([field.tally(settings) for field in fields], settings, complete=True)
    columns = columns_of(fields, styles, settings.formula)
    cells = {column.name: field.cells for column, field in zip(columns, fields, strict=True)}
    return MemorySource(columns, cells, origin, styles)


def columns_of(fields: Sequence[FrameColumn], styles: Sequence[Style], formula: str = "") -> list[Column]:
    check_columns(len(fields))
    names = distinct([field.name for field in fields], formula)
    return [
        Column(
            name,
            style.kind,
            field.label,
            field.rounding,
            field.levels,
            field.in_index or not field.name or bool(INDEX_NAME.fullmatch(name)),
        )
        for name, field, style in zip(names, fields, styles, strict=True)
    ]


def name_of(key: object) -> str:
    """A frame's column label as a name. The parts of a pandas MultiIndex are joined."""
    return " ".join(filter(None, map(spell, key))) if isinstance(key, tuple) else spell(key)


def field_of(key: object, values: Any) -> FrameColumn:
    """One column, from a series, an array or a list."""
    name = name_of(key)
    if nw.dependencies.is_pandas_series(values) or nw.dependencies.is_pandas_index(values):
        return _pandas_field(name, values)
    if nw.dependencies.is_into_series(values):
        return _polars_field(nw.from_native(values, series_only=True).to_polars().alias(name))
    if hasattr(values, "__array__") and np.ndim(values) == 1:
        return _array_field(name, np.asanyarray(values))
    if (
        hasattr(values, "__array__")
        or isinstance(values, str | bytes | Mapping | set)
        or not isinstance(values, Iterable)
    ):
        raise DataError(
            "not_a_column",
            N_("Column '{column}' must be a list or an array with one dimension."),
            column=name,
        )
    return FrameColumn(name, list(values))


def _array_field(name: str, values: np.ndarray) -> FrameColumn:
    narrow = values.dtype.kind == "f" and values.dtype.itemsize < 8
    rounding = float(np.finfo(values.dtype).eps) / 2 if narrow else DOUBLE_ROUNDING
    if values.dtype.kind not in "biufmM" or np.ma.is_masked(values):
        return FrameColumn(name, values.tolist(), rounding)
    return FrameColumn(name, np.asarray(values), rounding)


def _pandas_field(name: str, values: Any) -> FrameColumn:
    import pandas as pd

    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _array_field(name, values.to_numpy())
    values = pd.Series(values)
    if isinstance(dtype, pd.SparseDtype):
        return _pandas_field(name, values.sparse.to_dense())
    if dtype.kind == "m":
        return _array_field(name, values.astype("timedelta64[us]").to_numpy())
    if isinstance(dtype, pd.PeriodDtype):
        return _array_field(name, values.dt.to_timestamp().to_numpy())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _array_field(name, values.dt.tz_convert(None).to_numpy())
    if dtype.kind == "f":
        return _array_field(name, values.to_numpy(dtype=f"f{dtype.itemsize}", na_value=np.nan))
    cells = values.astype(object).where(values.notna(), None).tolist()
    if isinstance(dtype, pd.CategoricalDtype):
        return FrameColumn(
            name, cells, categorical=True, levels=tuple(dict.fromkeys(map(spell, dtype.categories)))
        )
    return FrameColumn(name, cells)


def _polars_field(values: "pl.Series") -> FrameColumn:
    import polars as pl

    name, dtype = name_of(values.name), values.dtype
    if dtype == pl.String:
        return FrameColumn(name, values)
    if isinstance(dtype, pl.Enum | pl.Categorical):
        levels = tuple(map(spell, dtype.categories)) if isinstance(dtype, pl.Enum) else None
        return FrameColumn(name, values.cast(pl.String), categorical=True, levels=levels)
    if isinstance(dtype, pl.BaseExtension) and dtype.ext_name() == "pandas.period":
        ordinals = values.ext.storage().cast(pl.Float64).to_numpy()
        return FrameColumn(
            name, period_starts(ordinals, json.loads(dtype.ext_metadata() or "{}").get("freq", ""))
        )
    if dtype == pl.Boolean:
        return _array_field(name, values.cast(pl.Int8).to_numpy())
    if dtype.is_decimal() or dtype == pl.Int128:  # Through text, so that each is correctly rounded.
        return _array_field(name, values.cast(pl.String).cast(pl.Float64).to_numpy())
    if dtype.is_integer() and values.null_count():  # numpy would get small integers as float32.
        return _array_field(name, values.cast(pl.Float64).to_numpy())
    if dtype.is_numeric() or isinstance(dtype, pl.Date | pl.Datetime | pl.Duration):
        return _array_field(name, values.to_numpy())
    return FrameColumn(name, values.to_list(), categorical=dtype.is_nested() or dtype == pl.Binary)


class LazySource(PieceSource):
    """A polars query, of which only the wanted columns are ever computed."""

    typed = True

    def __init__(
        self, query: "pl.LazyFrame", origin: Origin, settings: ReadSettings, stamp: Stamp | None = None
    ) -> None:
        """`stamp` is that of the file that the query scans."""
        import polars as pl

        self._query, self._stamp = query, stamp
        with _reading(origin.name):
            empty = pl.DataFrame(schema=query.collect_schema())
            sample = query.select(pl.col(pl.String)).head(BLOCK_ROWS).collect()
            self.rows: int | None = query.select(pl.len()).collect().item() if stamp else None
        sampled = {column.name: column for column in sample}
        fields = [_polars_field(sampled.get(column.name, column)) for column in empty]
        styles = styles_of([field.tally(settings) for field in fields], settings, complete=False)
        super().__init__(origin, columns_of(fields, styles), styles)
        self._positions = {column.name: position for position, column in enumerate(self.columns)}

    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        import polars as pl

        # By position, because polars reads a name like ^a$ or * as a pattern.
        query = self._query.select(pl.nth([self._positions[name] for name in wanted] or [0]))
        done = 0
        try:
            with _reading(self.origin.name):
                for batch in self._batches(query, max(len(wanted), 1)):
                    progress.advance(READING, done, self.rows)
                    cells = (_polars_field(column).cells for column in batch)
                    yield RawRows(batch.height, dict(zip(wanted, cells, strict=False)))
                    done += batch.height
        except DataError:
            self._check_unchanged()
            raise
        self._check_unchanged()
        progress.advance(READING, done, done)

    def _check_unchanged(self) -> None:
        if self._stamp:
            self._stamp.check()

    def _batches(self, query: "pl.LazyFrame", width: int) -> Iterator["pl.DataFrame"]:
        """A file is read in slices, since a streaming scan decodes several whole row groups ahead."""
        if self.rows is None:
            yield from query.collect_batches(chunk_size=BLOCK_ROWS)
            return
        step = max(_SLICE_CELLS // width, 1024)
        first = min(BLOCK_ROWS, step)  # It is short, since a look at the first rows goes no further.

        def slice_from(start: int) -> "pl.DataFrame":
            self._check_unchanged()
            return query.slice(start, step if start else first).collect()

        yield slice_from(0)
        with ThreadPoolExecutor(1) as pool:  # The next slice is decoded while this one is used.
            for frame in in_order(slice_from, iter(range(first, self.rows, step)), pool, 1):
                yield from frame.iter_slices(BLOCK_ROWS)


def parquet_source(path: Path, origin: Origin, settings: ReadSettings) -> LazySource:
    import polars as pl

    query = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    return LazySource(query, origin, settings, Stamp.of(path, origin.name))
