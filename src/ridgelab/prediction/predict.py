"""Predictions for new rows, with their intervals."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridgelab.data import Block, ReadOptions, Source
from ridgelab.errors import OptionError
from ridgelab.findings import Finding
from ridgelab.formula.columns import Columns
from ridgelab.formula.inverse import inverse_of
from ridgelab.formula.printing import to_text
from ridgelab.formula.tree import Expression, Name
from ridgelab.i18n import N_
from ridgelab.model.cases import MAX_NAMED
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import t_critical
from ridgelab.options import checked_level
from ridgelab.prediction.new_rows import matched_columns, open_new_rows, skipped_lines
from ridgelab.prediction.predictor import Predictor
from ridgelab.prediction.result import Prediction
from ridgelab.prediction.saved import load

# The most cells of the design that are built at once, however many terms there are.
_PIECE_CELLS = 2**19


def predict(
    fit: Any,
    data: Any,
    *,
    level: float = 0.95,
    weights: str | ArrayLike | None = None,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """Predict each row of `data` from `fit`, which may be the path of a saved one.

    Columns are matched by name. A weighted fit's prediction intervals need each new row's weight: the
    column that the fit used, or `weights` as another column's name, one number, or a number for each row.
    `level` is that of the confidence and prediction intervals.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.
    """
    predictor, level = _predictor_of(fit), checked_level(level)
    source = open_new_rows(data, predictor, **options)
    columns = matched_columns(list(predictor.needs), source)
    weight_column = _weight_column(predictor, source, weights)
    gathered = _gather(predictor, source, columns, weight_column)
    fitted, centre, errors, outside, row_weights = np.hstack([np.empty((5, 0)), *gathered.figures])
    if weight_column is None:
        row_weights = _given_weights(predictor, weights, len(fitted))
    unweighted = ~((row_weights > 0) & np.isfinite(row_weights))
    gathered.flag("rows_outside", outside == 1)
    gathered.flag("rows_without_weight", unweighted & ~np.isnan(errors))
    read = (*source.findings, *skipped_lines(source, len(fitted)))
    with np.errstate(all="ignore"):
        spreads = np.hypot(errors, predictor.sigma / np.sqrt(np.where(unweighted, np.nan, row_weights)))
        predicted = predictor.to_response(fitted)
        return Prediction(
            predictor,
            to_text(predictor.left, backticks=False),
            source,
            frozenset(columns[name] for name, kind in predictor.needs.items() if kind == "number"),
            level,
            predicted,
            np.where(predictor.biased | (predicted != fitted), np.nan, errors),
            *_interval(predictor, level, fitted, centre, errors),
            *_interval(predictor, level, fitted, centre, spreads),
            outside,
            (*read, *gathered.findings(), *predictor.notes, *_scale_findings(predictor.left)),
        )


def _scale_findings(left: Expression) -> list[Finding]:
    response = to_text(left, backticks=False)
    if inverse := inverse_of(left):
        return [Finding("back_transformed", response=response, original=to_text(inverse[0], backticks=False))]
    return [] if isinstance(left, Name) else [Finding("transformed_response", response=response)]


def _predictor_of(fit: Any) -> Predictor:
    fit = load(fit) if isinstance(fit, str | os.PathLike) else getattr(fit, "fit", fit)
    if not isinstance(predictor := getattr(fit, "predictor", None), Predictor):
        raise OptionError(
            "not_a_fit",
            N_("Prediction takes a fit, as from ols or ridge, or the path of a saved one, not {found}."),
            found=type(fit).__name__,
        )
    return predictor


def _interval(
    predictor: Predictor, level: float, fitted: Array, centre: Array, errors: Array
) -> tuple[Array, Array]:
    """The shortest interval about `fitted` that holds centre ± t·errors, and so covers at least as often."""
    reach = t_critical(level, predictor.df) * errors + np.abs(fitted - centre)
    ends = predictor.to_response(fitted - reach), predictor.to_response(fitted + reach)
    return np.minimum(*ends), np.maximum(*ends)


def _weight_column(predictor: Predictor, source: Source, weights: object) -> str | None:
    columns = Columns(source)
    if isinstance(weights, str):
        return columns.find(weights).name
    if weights is None and predictor.weights is not None and columns.matches(predictor.weights):
        return columns.find(predictor.weights).name
    return None


def _given_weights(predictor: Predictor, weights: Any, size: int) -> Array:
    if weights is None:
        return np.full(size, 1.0 if predictor.weights is None else np.nan)
    try:
        return np.broadcast_to(np.asarray(weights, dtype=np.float64), size)
    except (TypeError, ValueError):
        raise OptionError(
            "bad_weights",
            N_("weights must be a column's name, one number, or a number for each of the {rows} new rows."),
            rows=size,
        ) from None


@dataclass
class _Gathered:
    """The figures of consecutive blocks, and the rows that findings will name."""

    figures: list[Array] = field(default_factory=list)
    flagged: dict[str, tuple[int, list[int]]] = field(default_factory=dict)
    lacking: dict[str, None] = field(default_factory=dict)
    """The columns with a missing value, as an ordered set."""

    def flag(self, code: str, rows: Mask, start: int = 0) -> None:
        if len(found := np.flatnonzero(rows)):
            self._note(code, len(found), (found[:MAX_NAMED] + start + 1).tolist())

    def _note(self, code: str, count: int, rows: list[int]) -> None:
        earlier, named = self.flagged.get(code, (0, []))
        self.flagged[code] = earlier + count, (named + rows)[:MAX_NAMED]

    def joined(self, other: "_Gathered") -> "_Gathered":
        total = _Gathered(self.figures + other.figures, dict(self.flagged), self.lacking | other.lacking)
        for code, (count, rows) in other.flagged.items():
            total._note(code, count, rows)
        return total

    def findings(self) -> Iterator[Finding]:
        for code, (count, rows) in sorted(self.flagged.items()):
            columns = {"columns": list(self.lacking)[:MAX_NAMED]} if code == "incomplete_rows" else {}
            yield Finding(code, count=count, rows=rows, **columns)


def _gather(predictor: Predictor, source: Source, columns: dict[str, str], weights: str | None) -> _Gathered:
    wanted = {columns[name]: kind for name, kind in predictor.needs.items()}
    if weights is not None:
        wanted[weights] = "number"
    if not wanted:  # The fit is a constant, but some column has to count the rows.
        wanted[source.columns[0].name] = "text"
    step = max(_PIECE_CELLS // (predictor.width + 1), 256)

    def on_part(blocks: Iterator[Block]) -> _Gathered:
        gathered = _Gathered()
        for block in (piece for whole in blocks for piece in whole.pieces(step)):
            values = {name: block.values[column] for name, column in columns.items()}
            figures = _figures(predictor, Block(block.start, block.size, values), gathered)
            row_weights = np.ones(block.size) if weights is None else block.values[weights]
            gathered.figures.append(np.vstack([figures, row_weights]))
        return gathered

    return source.reduce_parts(wanted, on_part, _Gathered.joined)


def _figures(predictor: Predictor, block: Block, gathered: _Gathered) -> Array:
    """A row with no finite prediction has no figure at all, and is flagged with the reason."""
    forecast = predictor.forecast(block)
    figures = np.array([forecast.fitted, forecast.centre, forecast.std_error, forecast.outside])
    failed = ~np.isfinite(forecast.fitted)
    for code, rows in forecast.flags.items():
        gathered.flag(code, rows & ~failed, block.start)
    if failed.any():
        figures[:, failed] = np.nan
        gaps = {name: _missing(values) & failed for name, values in block.values.items()}
        incomplete = np.any(list(gaps.values()), axis=0)
        gathered.lacking |= dict.fromkeys(name for name, rows in gaps.items() if rows.any())
        gathered.flag("incomplete_rows", incomplete, block.start)
        gathered.flag("undefined_rows", failed & ~incomplete, block.start)
    return figures


def _missing(values: NDArray[Any]) -> Mask:
    return np.array([text is None for text in values]) if values.dtype == object else np.isnan(values)
