"""The result of a prediction, which also serves as the array of its fitted values."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from ridgelab.common.errors import OutputError
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result
from ridgelab.data import Source
from ridgelab.findings import Finding
from ridgelab.fitting.prediction.predictor import Predictor
from ridgelab.model.formula.functions import inverse_of
from ridgelab.model.formula.tree import Expression, Name, to_text
from ridgelab.numerics.dd import Array, Mask

_CHUNK_ROWS = 2**16

FIGURES = ("fitted", "std_error", "conf_low", "conf_high", "pred_low", "pred_high")
COLUMNS = ("row", *FIGURES, "outside")

MAX_HELD_BYTES = 2**23
"""Past this many bytes, the predictions for a file wait in a temporary file, and not in memory."""

_ROW_BYTES = 8 * len(COLUMNS)


class Figures:
    """Rows of `COLUMNS`. If they may `spill`, a large number go to a private temporary file with no name."""

    def __init__(self, spill: bool, rows: Iterable[Array] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_HELD_BYTES if spill else 0)  # noqa: SIM115
        self._lock, self.size = threading.Lock(), 0
        weakref.finalize(self, self._file.close)
        for part in rows:
            self.append(part)

    def append(self, rows: Array) -> None:
        """Every row is appended before any is read."""
        try:
            self._file.write(rows.tobytes())
            self._file.flush()
        except OSError as error:
            template = N_("The predictions cannot be kept in the temporary folder {folder}: {reason}.")
            raise OutputError(
                "copy_failed", template, folder=tempfile.gettempdir(), reason=error.strerror
            ) from None
        self.size += len(rows)

    def read(self, start: int, stop: int) -> Array:
        with self._lock:
            self._file.seek(start * _ROW_BYTES)
            return np.frombuffer(self._file.read((stop - start) * _ROW_BYTES)).reshape(-1, len(COLUMNS))

    def __reduce__(self) -> tuple[object, ...]:
        return Figures, (False, [self.read(0, self.size)])


def _figure(name: str) -> "cached_property[Array]":
    return cached_property(lambda prediction: prediction._column(name))


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Result, NDArrayOperatorsMixin):
    """Each array has a value for every new row, in order. NaN marks a figure that a row does not have."""

    kind = "prediction"
    of_rows = True

    predictor: Predictor
    response: str
    """What the figures are of."""
    source: Source
    numeric_columns: frozenset[str]
    """The columns of `source` that the fit read as numbers."""
    key_columns: tuple[str, ...]
    """Those that say which row it is, such as the year."""
    level: float
    figures: tuple[Figures, ...]
    """Of each part of `source`. An array is made from them when it is first asked for."""
    predicted: int
    """How many rows have a prediction."""
    findings: tuple[Finding, ...]
    undone: Expression | None = None
    """The response whose logarithm or root is taken off the figures."""

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """The rows' numbers in the table, which skip those that a condition leaves out."""
        return self._column("row").astype(np.int64)

    fitted = _figure("fitted")
    std_error = _figure("std_error")
    """Of `fitted`. A biased fit has none, since it would leave out the bias."""
    conf_low = _figure("conf_low")
    """With `conf_high`, the interval for the mean response."""
    conf_high = _figure("conf_high")
    pred_low = _figure("pred_low")
    """With `pred_high`, the interval for one new observation."""
    pred_high = _figure("pred_high")
    outside = _figure("outside")
    """1 outside the region of the data, and 0 inside it."""

    def _column(self, name: str) -> Array:
        values = np.empty(len(self))
        for start in range(0, len(self), _CHUNK_ROWS):
            values[start : start + _CHUNK_ROWS] = self.part(start, start + _CHUNK_ROWS)[name]
        values.flags.writeable = False
        return values

    def part(self, start: int, stop: int) -> dict[str, Array]:
        """Each of `COLUMNS` for these positions among the predictions."""
        pieces = []
        for figures in self.figures:
            if start < figures.size and stop > 0:
                pieces.append(figures.read(max(start, 0), min(stop, figures.size)))
            start, stop = start - figures.size, stop - figures.size
        columns = dict(zip(COLUMNS, np.vstack([np.empty((0, len(COLUMNS))), *pieces]).T, strict=True))
        if inverse := self.undone and inverse_of(self.undone):
            with np.errstate(over="ignore"):
                columns |= {name: inverse[1](columns[name]) for name in FIGURES}
            columns["std_error"] = np.full(len(columns["row"]), np.nan)
        return columns

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*self.predictor.inputs, *self.source.origin.paths)

    @cached_property
    def original(self) -> "Prediction | None":
        """For a response such as log(y), the same for y. The median takes the place of the mean."""
        inverse = inverse_of(self.predictor.left)
        if inverse is None:
            return None
        # Nothing is left to undo, whatever is still around the response.
        response = to_text(inverse[0], backticks=False)
        predictor = replace(self.predictor, left=Name(response))
        return replace(self, predictor=predictor, response=response, undone=self.predictor.left)

    def content(self) -> dict[str, object]:
        origin = self.source.origin
        return {
            "response": self.response,
            "level": self.level,
            "data": {"source": origin.name, **origin.reading},
        }

    def to_dict(self) -> dict[str, Any]:
        original = self.original
        undone = None if original is None else {"response": original.response, "rows": original._records()}
        return {"rows": self._records(), "original": undone, **super().to_dict()}

    def _records(self) -> list[dict[str, object]]:
        """Made by columns, which is many times quicker than `plain` for a million rows."""
        columns = {
            "row": self.rows.tolist(),
            **{name: _or_none(values := getattr(self, name), values) for name in FIGURES},
            "outside": _or_none(self.outside == 1, self.outside),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),)

    def tolist(self) -> list[float]:
        values: list[float] = self.fitted.tolist()
        return values

    def __len__(self) -> int:
        return sum(figures.size for figures in self.figures)

    def __getitem__(self, index: Any) -> Any:
        return self.fitted[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self.tolist())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return (np.asarray if copy is False else np.array)(self.fitted, dtype=dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: Any) -> Any:
        if any(isinstance(target, Prediction) for target in options.get("out", ())):
            del options["out"]  # So that `prediction += 1` gives a new array, as it would for a number.
        arrays = (value.fitted if isinstance(value, Prediction) else value for value in inputs)
        return getattr(ufunc, method)(*arrays, **options)


def _or_none(values: Array | Mask, known: Array) -> list[object]:
    cells = values.astype(object)
    cells[~np.isfinite(known)] = None
    return list(cells)
