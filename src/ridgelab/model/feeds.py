"""Where a model's complete rows come from, as often as they are asked for: a table, or arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common import progress
from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Source, Wanted
from ridgelab.data.source import DOUBLE_ROUNDING
from ridgelab.model.cases import Omissions, Weighting, as_named, usable_rows
from ridgelab.model.formula import Design
from ridgelab.model.formula.comparisons import SoughtTexts
from ridgelab.model.formula.functions import is_absent
from ridgelab.model.formula.tree import Call
from ridgelab.model.keys import KeyRows
from ridgelab.model.levels import UNKNOWN, Levels
from ridgelab.model.missing_codes import CodeSearch
from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.rows import Rows

T = TypeVar("T")

Work = Callable[[Iterator[Rows]], T]
Merge = Callable[[T, T], T]

# The most cells of the design that are built at once, however large the reader's blocks are.
_BLOCK_CELLS = 2**22


class Feed(ABC):
    @abstractmethod
    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> tuple[T, Omissions]:
        """Run `work` on the complete rows of each part of the data, where that part lives, and merge."""

    @abstractmethod
    def sampled(self, weighting: Weighting) -> "Feed":
        """The same rows, with the sampling weights that `weighting` describes."""

    def outline(self) -> "Feed":
        """A feed of the same rows that is cheap to count. Its columns may be others."""
        return self

    def with_design(self, design: Design) -> "Feed":
        """The same rows, with the columns of `design`."""
        raise TypeError("these rows cannot be read from their source")

    @property
    def levels(self) -> tuple[Levels, ...]:
        """Of each factor that is absorbed."""
        return ()


@dataclass(eq=False)
class Recorder:
    """Keeps the columns that place the rows in time and groups, as the first pass goes by."""

    wanted: Wanted
    limit: float
    """Past this many rows it gives up."""
    parts: list[KeyRows] = field(default_factory=list)
    rows: int = 0

    def add(self, parts: list[KeyRows], rows: int) -> "Recorder":
        self.rows += rows
        self.parts += parts
        if self.rows > self.limit:
            self.parts.clear()
        return self

    def taken(self) -> list[KeyRows]:
        """What was kept, which the recorder then lets go."""
        parts, self.parts = self.parts, []
        return parts

    def record(self, block: Block, used: Rows) -> None:
        kept = np.ones(block.size, bool) if len(used) == block.size else np.isin(block.numbers, used.numbers)
        cells = {name: block.values[name].copy() for name in self.wanted}
        self.add([KeyRows(block.numbers, kept, cells)], block.size)


@dataclass(frozen=True, eq=False)
class TableFeed(Feed):
    source: Source
    design: Design
    weighting: Weighting
    recorder: Recorder | None = None
    """It is filled by the first pass."""
    search: CodeSearch | None = None
    """With one, the first pass also checks the rows: for codes for missing, and for the formula's texts."""
    levels: tuple[Levels, ...] = ()

    @property
    def wanted(self) -> Wanted:
        absorbed = {name: kind for each in self.levels for name, kind in each.wanted.items()}
        return {**absorbed, **self.design.wanted, **self.weighting.wanted}

    def with_design(self, design: Design) -> "TableFeed":
        return replace(self, design=design)

    def sampled(self, weighting: Weighting) -> "TableFeed":
        return replace(self, weighting=weighting)

    def outline(self) -> "TableFeed":
        return replace(self, design=self.design.outline(), recorder=None, search=None)

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> tuple[T, Omissions]:
        # A cluster is sent these, and not the source.
        design, weighting, levels = self.design, self.weighting, self.levels
        step = max(_BLOCK_CELLS // (len(design.names) + 1), 1024)
        recorder = self.recorder if self.recorder and not self.recorder.rows else None
        keys, limit = (recorder.wanted, recorder.limit) if recorder else ({}, 0)
        search = self.search if self.search and self.search.ranges is None else None
        compared = (
            [design.computed(each) for each in design.expressions if isinstance(each, Call)] if search else []
        )

        def on_part(blocks: Iterator[Block]) -> tuple[T, Omissions, Recorder, SoughtTexts]:
            omitted, recorded, sought = Omissions(), Recorder(keys, limit), SoughtTexts.of(compared)

            def rows() -> Iterator[Rows]:
                for piece in (piece for block in blocks for piece in block.pieces(step)):
                    complete = _complete_rows(piece, design, weighting, levels, omitted)
                    sought.see(piece.values)
                    if limit:
                        recorded.record(piece, complete)
                    yield complete

            return work(filter(len, rows())), omitted, recorded, sought

        read = partial(search.reduce_parts, self.source) if search else self.source.reduce_parts
        outcome, omitted, recorded, sought = read(
            {**keys, **self.wanted},
            on_part,
            lambda a, b: (merge(a[0], b[0]), a[1] + b[1], a[2].add(b[2].parts, b[2].rows), a[3] + b[3]),
        )
        sought.check()
        if recorder:
            recorder.add(recorded.parts, recorded.rows)
        return outcome, omitted


def _complete_rows(
    block: Block, design: Design, weighting: Weighting, levels: Sequence[Levels], omitted: Omissions
) -> Rows:
    x, x_low = design.matrix(block)
    inverse_variances, counts = weighting.values(block)
    codes = np.array([each.codes(block.values) for each in levels]).T if levels else None
    rows = Rows(x, design.outcome(block), block.numbers, inverse_variances, counts, x_low, codes)
    if _is_complete(rows) and (codes is None or codes.min() >= 0):
        return rows
    weights, values = weighting.columns(block), design.values(block)
    terms = [((design.response,), rows.y[:, None]), (design.names, x)]
    # A missing input costs its row only where it reaches a term, which in missing(x) it does not.
    failed = np.isnan(rows.y) | np.isnan(x).any(axis=1)

    def blamed(names: Mapping[str, str]) -> dict[str, Array]:
        return {shown: np.where(failed & is_absent(values[key]), np.nan, 0) for key, shown in names.items()}

    labels = {name: block.values[name] for each in levels for name in each.columns}
    inputs = as_named({**blamed({name: name for name in design.wanted}), **labels, **weights})
    lags = as_named(blamed({lag.key: lag.name for lag in design.lags}))
    rows = rows[usable_rows(block.numbers, inputs, terms, weights, omitted, lags)]
    if rows.levels is not None and (rows.levels == UNKNOWN).any():
        raise data_changed()
    return rows


def data_changed() -> DataError:
    return DataError("data_changed", N_("The data changed while they were being read. Run this again."))


def _factors(rows: Rows) -> dict[str, Array]:
    """The weights and the frequencies, as far as the rows have them."""
    factors = {"weights": rows.weights, "frequencies": rows.counts}
    return {name: values for name, values in factors.items() if values is not None}


@np.errstate(invalid="ignore", over="ignore")
def _is_complete(rows: Rows) -> bool:
    """A quick test, which most blocks pass."""
    factors = _factors(rows).values()
    finite = all(np.isfinite(part.sum(dtype=np.float64)) for part in (rows.x, rows.y, *factors))
    return finite and all((factor > 0).all() for factor in factors)


@dataclass(frozen=True, eq=False)
class ArrayFeed(Feed):
    rows: Rows
    names: Sequence[str]
    trusted: bool = True
    """Skips the search for missing values. One that is there shows in the summary, which is then redone."""

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> tuple[T, Omissions]:
        omitted = Omissions()
        return work(filter(len, self._pieces(omitted))), omitted

    def sampled(self, weighting: Weighting) -> "ArrayFeed":
        rows = self.rows
        rows = replace(rows, weights=rows.case_weights, counts=None) if weighting.sampling else rows
        assert rows.weights is not None
        return replace(self, rows=replace(rows, weights=rows.weights / weighting.sampling_mean))

    @property
    def columns(self) -> dict[str, Array]:
        return {**dict(zip(self.names, self.rows.x.T, strict=True)), "y": self.rows.y, **_factors(self.rows)}

    def _pieces(self, omitted: Omissions) -> Iterator[Rows]:
        done = 0
        for piece in self.rows.tasks():
            yield piece if self.trusted or _is_complete(piece) else _usable(piece, self.names, omitted)
            done += len(piece)
            progress.advance(N_("Reading rows"), done, len(self.rows))


def _usable(rows: Rows, names: Sequence[str], omitted: Omissions) -> Rows:
    weights = _factors(rows)
    terms = [(("y",), rows.y[:, None]), (names, rows.x)]
    return rows[usable_rows(np.asarray(rows.numbers), [*terms, *as_named(weights)], terms, weights, omitted)]


def rows_from_arrays(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None, frequencies: ArrayLike | None
) -> tuple[Rows, Array]:
    """The arrays as rows, with X not copied, and the rounding of each column of [X, y]."""
    matrix, response = _numeric("X", x), _numeric("y", y)
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2:
        raise DataError(
            "bad_shape",
            N_("X has shape {shape}. It needs a row for each observation."),
            shape=str(matrix.shape),
        )
    rounding = np.append(np.full(matrix.shape[1], _rounding(matrix)), _rounding(response))
    inverse_variances, counts = [
        None if values is None else _vector(name, _numeric(name, values), len(matrix))
        for name, values in (("weights", weights), ("frequencies", frequencies))
    ]
    return Rows(
        matrix, _vector("y", response, len(matrix)), range(1, len(matrix) + 1), inverse_variances, counts
    ), rounding


def _numeric(name: str, values: ArrayLike) -> Reals:
    try:
        if np.ma.is_masked(values):
            values = np.ma.filled(np.ma.asarray(values, np.float64), np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "biuf":
            return array
        if array.dtype == object:
            return array.astype(np.float64)
    except (TypeError, ValueError):
        pass
    raise DataError(
        "not_numeric",
        N_("{name} is not a dense array of real numbers. For text or dates, use a frame and a formula."),
        name=name,
    )


def _vector(name: str, values: Reals, size: int) -> Array:
    if values.shape not in ((size,), (size, 1)):
        raise DataError(
            "length_mismatch",
            N_("{name} has shape {shape}, but X has {rows} rows. It needs one value for each row."),
            name=name,
            shape=str(values.shape),
            rows=size,
        )
    return values.reshape(size).astype(np.float64, copy=False)


def _rounding(array: Reals) -> float:
    """Half precision is too coarse to tell a dependence from rounding, so it counts as single."""
    return 2.0**-24 if array.dtype.kind == "f" and array.dtype.itemsize < 8 else DOUBLE_ROUNDING
