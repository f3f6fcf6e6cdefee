"""Dask DataFrames and Arrays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ridgelab.data.frames import columns_of, field_of, name_of
from ridgelab.data.kinds import Style, Tally, styles_of, with_own_missing
from ridgelab.data.memory import MemorySource
from ridgelab.data.names import distinct
from ridgelab.data.options import Settings
from ridgelab.data.partitioned import PartitionedSource, Reader, compute, task_of
from ridgelab.data.pieces import check_present, column_findings
from ridgelab.data.source import Block, Column, Origin, Strictness, Wanted
from ridgelab.errors import DataError
from ridgelab.findings import Finding
from ridgelab.i18n import N_


class DaskFrameSource(PartitionedSource):
    def __init__(self, frame: Any, settings: Settings) -> None:
        self.origin = Origin("Dask DataFrame", "dask", options=settings.given)
        super().__init__(settings.scheduler)
        # Taken once for all passes: Dask regroups partitions to suit the columns that a query selects.
        self._partitions = frame.to_delayed()
        fields = [field_of(key, values) for key, values in frame._meta.items()]
        # Dask marks categories that it has not seen with a stand-in.
        fields = [
            field._replace(levels=None) if "__UNKNOWN_CATEGORIES__" in (field.levels or ()) else field
            for field in fields
        ]
        names = [field.name for field in fields]
        distinct(names, " ~ ".join(f"`{name}`" for name in names))  # Refuses any that repeats.
        tallies = {field.name: field.tally(settings) for field in fields}
        untyped = [name for name, counts in tallies.items() if not counts.total()]
        survey = task_of(partial(_survey, untyped, settings))
        surveys = compute([survey(part) for part in self._partitions], self.scheduler)
        self._sizes = [size for size, _ in surveys]
        for index, name in enumerate(untyped):
            tallies[name] = sum((counts[index] for _, counts in surveys), Counter())
        styles = styles_of(list(tallies.values()), settings, complete=True)
        self.columns = tuple(columns_of(fields, styles))
        self._styles = with_own_missing(dict(zip(tallies, styles, strict=True)))

    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[Any], Sequence[int]]:
        check_present(wanted, self._styles)
        names = list(wanted) or [self.columns[0].name]
        return (
            partial(_read_frame, {name: self._styles[name] for name in names}),
            self._partitions,
            self._sizes,
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(
            column_findings([column.name for column in self.columns if column.row_labels], self._styles)
        )


def _survey(names: Sequence[str], settings: Settings, frame: Any) -> tuple[int, list[Tally]]:
    """A partition's size, and counts of the sorts of cell in the columns `names`."""
    columns = {name_of(key): values for key, values in frame.items()}
    return len(frame), [field_of(name, columns[name]).tally(settings) for name in names]


def _read_frame(
    styles: dict[str, Style], part: Any, wanted: Wanted, start: int, strict: Strictness
) -> Iterator[Block]:
    held = {name_of(key): values for key, values in part.items()}
    cells = {name: field_of(name, held[name]).cells for name in styles}
    columns = [Column(name, style.kind) for name, style in styles.items()]
    source = MemorySource(columns, cells, styles=list(styles.values()))
    return source.refusing(strict).blocks(wanted, start)


class DaskArraySource(PartitionedSource):
    """The columns of X as x1, x2, ..., and y. Either may be a numpy array."""

    as_given = True

    def __init__(self, X: Any, y: Any) -> None:
        import dask.array as da

        X, y = (_with_known_chunks(da.asarray(values)) for values in (X, y))
        X = X[:, None] if X.ndim == 1 else X
        y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
        if X.ndim != 2 or y.shape != X.shape[:1] or not {X.dtype.kind, y.dtype.kind} <= set("biuf"):
            raise DataError(
                "array_shapes",
                N_("X must be a matrix of numbers with one row per number in y. The shapes are {x} and {y}."),
                x=str(X.shape),
                y=str(y.shape),
            )
        self.origin = Origin("Dask Array", "dask")
        super().__init__(None)
        x_rounding, y_rounding = (field_of("", np.empty(0, values.dtype)).rounding for values in (X, y))
        predictors = (Column(f"x{number + 1}", "number", rounding=x_rounding) for number in range(X.shape[1]))
        self.columns = (*predictors, Column("y", "number", rounding=y_rounding))
        self._sizes = [size for size in X.chunks[0] if size] or [0]
        rows = tuple(self._sizes)
        matrices, responses = X.rechunk((rows, -1)).to_delayed().ravel(), y.rechunk((rows,)).to_delayed()
        self._parts = list(zip(matrices, responses, strict=True))

    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[Any], Sequence[int]]:
        return partial(_read_arrays, self.columns), self._parts, self._sizes


def _with_known_chunks(array: Any) -> Any:
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array


def _read_arrays(
    columns: Sequence[Column], part: Any, wanted: Wanted, start: int, strict: Strictness
) -> Iterator[Block]:
    X, y = part
    cells = {
        column.name: field_of(column.name, values).cells
        for column, values in zip(columns, [*X.T, y], strict=True)
    }
    return MemorySource(columns, cells).blocks(wanted, start)
