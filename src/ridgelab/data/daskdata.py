"""Dask DataFrames and Arrays."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.convert import Cells
from ridgelab.data.examination import Held, Part, held
from ridgelab.data.frames import columns_of, field_of, name_of
from ridgelab.data.kinds import Style, Tally, styles_of, with_own_missing
from ridgelab.data.names import distinct
from ridgelab.data.options import ReadSettings
from ridgelab.data.partitioned import PartitionedSource, Reader, compute, task_of
from ridgelab.data.pieces import MemorySource, Sieve, check_present, column_findings
from ridgelab.data.screening import SHORT_ROWS, Screen, Watch
from ridgelab.data.source import Block, Column, Origin, Strictness, Wanted
from ridgelab.findings import Finding


class DaskFrameSource(PartitionedSource):
    def __init__(self, frame: Any, settings: ReadSettings) -> None:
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
        self._sizes = [size for size, _, _ in surveys]
        for index, name in enumerate(untyped):
            tallies[name] = sum((counts[index] for _, counts, _ in surveys), Counter())
        styles = styles_of(list(tallies.values()), settings, complete=True)
        self.columns = tuple(columns_of(fields, styles))
        self._styles = with_own_missing(dict(zip(tallies, styles, strict=True)))
        suspect = sum(self._sizes) <= SHORT_ROWS or any(suspect for _, _, suspect in surveys)
        self.screen = Screen(self._held, settings.totals, settings.leave_out, lambda: suspect)

    def _held(self, leave_out: Sequence[str]) -> list[Held]:
        hold = task_of(partial(_held, self.columns, self._styles, 1 / len(self._sizes), leave_out))
        tasks = list(map(hold, self._partitions, accumulate([0, *self._sizes])))
        return [piece for part in compute(tasks, self.scheduler) for piece in part]

    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[object], Sequence[int]]:
        check_present(wanted, self._styles)
        names = list(wanted) or [self.columns[0].name]
        styles = {name: self._styles[name] for name in names}
        return partial(_read_frame, styles), self._partitions, self._sizes

    @property
    def findings(self) -> tuple[Finding, ...]:
        unnamed = [column.name for column in self.columns if column.row_labels]
        return (*column_findings(unnamed, self._styles), *(self.screen.findings if self.screen else ()))


def _survey(names: Sequence[str], settings: ReadSettings, frame: Any) -> tuple[int, list[Tally], bool]:
    """A partition's size, counts of the sorts of cell in the columns `names`, and if it may hold a total."""
    fields = {name_of(key): field_of(key, values) for key, values in frame.items()}
    tallies = {name: field.tally(settings) for name, field in fields.items()}
    styles = dict(zip(fields, styles_of(list(tallies.values()), settings, complete=True), strict=True))
    source = _partition(styles, {name: field.cells for name, field in fields.items()})
    numbers: Wanted = {name: "number" for name, style in styles.items() if style.kind == "number"}
    watched = Watch(partial=True).pieces(source, numbers)
    suspect = settings.totals is None and any(found for _, found in watched)
    return len(frame), [tallies[name] for name in names], suspect


def _held(
    columns: Sequence[Column],
    styles: Mapping[str, Style],
    share: float,
    leave_out: Sequence[str],
    frame: Any,
    start: int,
) -> list[Held]:
    return held(columns, Part(_partition(styles, _cells(frame, styles)), start=start), share, leave_out)


def _cells(frame: Any, names: Collection[str]) -> dict[str, Cells]:
    return {
        name_of(key): field_of(key, values).cells for key, values in frame.items() if name_of(key) in names
    }


def _partition(styles: Mapping[str, Style], cells: Mapping[str, Cells]) -> MemorySource:
    columns = [Column(name, style.kind) for name, style in styles.items()]
    return MemorySource(columns, cells, styles=list(styles.values()))


def _read_frame(
    styles: dict[str, Style], part: Any, wanted: Wanted, start: int, strict: Strictness, sieve: Sieve
) -> Iterator[Block]:
    return _partition(styles, _cells(part, styles)).refusing(strict).blocks(wanted, start, sieve)


class DaskArraySource(PartitionedSource):
    """The columns of X as x1, x2, ..., and y. Either may be a numpy array."""

    as_given = True

    def __init__(self, X: object, y: object) -> None:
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

    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[object], Sequence[int]]:
        return partial(_read_arrays, self.columns), self._parts, self._sizes


def _with_known_chunks(array: Any) -> Any:
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array


def _read_arrays(
    columns: Sequence[Column], part: Any, wanted: Wanted, start: int, strict: Strictness, sieve: Sieve
) -> Iterator[Block]:
    X, y = part
    cells = {
        column.name: field_of(column.name, values).cells
        for column, values in zip(columns, [*X.T, y], strict=True)
    }
    return MemorySource(columns, cells).blocks(wanted, start)
