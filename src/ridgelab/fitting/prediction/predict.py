"""Predictions for new rows, with their intervals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level
from ridgelab.data import Block, ReadOptions, Source
from ridgelab.findings import Finding
from ridgelab.findings.model import RowsSelected
from ridgelab.findings.prediction import (
    BackTransformed,
    IncompleteRows,
    LagsNotSaved,
    RowsFinding,
    RowsOutside,
    RowsWithoutWeight,
    TransformedResponse,
    UndefinedRows,
    UnknownLaggedResponse,
    UnknownLags,
)
from ridgelab.fitting.prediction.new_rows import (
    code_search,
    copied_kinds,
    key_columns,
    matched_columns,
    open_new_rows,
    optional_columns,
    skipped_lines,
)
from ridgelab.fitting.prediction.predictor import Predictor
from ridgelab.fitting.prediction.result import Figures, Prediction
from ridgelab.model.cases import MAX_NAMED
from ridgelab.model.defined import with_fitted_variables
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.functions import inverse_of, is_missing
from ridgelab.model.formula.tree import Expression, Name, to_text
from ridgelab.model.formula.value_labels import in_fitted_codes
from ridgelab.model.where import selected, unfiltered
from ridgelab.numerics.dd import Array, Mask

# The most cells of the design that are built at once, however many terms there are.
_PIECE_CELLS = 2**19

_UNPREDICTED = (IncompleteRows, UnknownLaggedResponse, UnknownLags, LagsNotSaved, UndefinedRows)


class PredictOptions(ReadOptions, total=False):
    """The keyword arguments of `ridgelab.predict`."""

    level: float
    weights: str | ArrayLike | None
    where: str | None


def predict_with(
    predictor: Predictor,
    data: object,
    *,
    level: float = 0.95,
    weights: str | ArrayLike | None = None,
    where: str | None = None,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """The options are those of `ridgelab.predict`."""
    level, source = checked_level(level), selected(open_new_rows(data, predictor, **options), where)
    rows, every_row = (with_fitted_variables(each, predictor.design) for each in (source, unfiltered(source)))
    columns = matched_columns(list(predictor.needs), rows, predictor.design)
    predictor = predictor.ready_for(in_fitted_codes(every_row, predictor.design, predictor.units))
    job = _Job(predictor, level, _weights(predictor, rows, weights))
    further = optional_columns(predictor, rows)
    numeric = frozenset(columns[name] for name, kind in predictor.needs.items() if kind == "number")
    if 2 * len(columns) > len(source.columns):  # The others, which a report copies, then cost little more.
        unfiltered(source).expect_more_passes(copied_kinds(source, numeric))
    try:
        gathered = job.run(rows, further | columns)
    except DataError:
        if further.keys() <= columns.keys():
            raise
        # A bad cell is refused only where the equation needs it. Elsewhere it counts as missing.
        job.run(rows, columns)
        gathered = job.run(rows.lenient(), further | columns)
    size = sum(figures.size for figures in gathered.figures)
    total = next((found.total for found in source.findings if isinstance(found, RowsSelected)), size)
    if isinstance(job.weights, np.ndarray) and job.weights.size not in (1, total):
        raise _bad_weights(total)
    predicted = size - sum(gathered.flagged.get(kind, (0, []))[0] for kind in _UNPREDICTED)
    if not predicted and LagsNotSaved in gathered.flagged:
        raise DataError(
            LagsNotSaved.code,
            N_(
                "The lags need each unit's earlier periods, and the saved fit holds no unit's rows. Add "
                "those periods to the new rows, or fit the model again and save it with {option}."
            ),
            option=Option("with_rows"),
        )
    read = (*source.findings, *(skipped_lines(source, size) if where is None else ()))
    return Prediction(
        predictor,
        to_text(predictor.left, backticks=False),
        source,
        numeric,
        key_columns(predictor, source),
        level,
        tuple(gathered.figures),
        predicted,
        (*read, *gathered.findings(predictor), *predictor.notes, *_scale_findings(predictor.left)),
    )


def _scale_findings(left: Expression) -> list[Finding]:
    response = to_text(left, backticks=False)
    if inverse := inverse_of(left):
        return [BackTransformed(response=response, original=to_text(inverse[0], backticks=False))]
    return [] if isinstance(left, Name) else [TransformedResponse(response=response)]


def _weights(predictor: Predictor, source: Source, weights: str | ArrayLike | None) -> str | Array:
    """The column of the new rows' weights, or the numbers. They are NaN if a weighted fit finds neither."""
    columns = Columns(source)
    if isinstance(weights, str):
        return columns.find(weights).name
    if weights is None and predictor.weights is not None:
        found = columns.matches(predictor.weights)
        return columns.find(predictor.weights).name if found else np.array([np.nan])
    if weights is None:
        return np.ones(1)
    try:
        return np.asarray(weights, dtype=np.float64).reshape(np.size(weights) if np.ndim(weights) < 2 else 1)
    except (TypeError, ValueError):
        raise _bad_weights("n") from None


def _bad_weights(rows: object) -> OptionError:
    return OptionError(
        "bad_weights",
        N_("weights must be a column's name, one number, or a number for each of the {rows} new rows."),
        rows=rows,
    )


@dataclass
class _Gathered:
    """The figures of consecutive blocks, and the rows that findings will name."""

    figures: list[Figures] = field(default_factory=list)
    flagged: dict[type[RowsFinding], tuple[int, list[int]]] = field(default_factory=dict)
    lacking: dict[str, None] = field(default_factory=dict)
    """The columns with a missing value, as an ordered set."""

    def flag(self, kind: type[RowsFinding], rows: Mask, block: Block) -> None:
        if len(found := np.flatnonzero(rows)):
            self._note(kind, len(found), block.numbers[found[:MAX_NAMED]].tolist())

    def _note(self, kind: type[RowsFinding], count: int, rows: list[int]) -> None:
        earlier, named = self.flagged.get(kind, (0, []))
        self.flagged[kind] = earlier + count, (named + rows)[:MAX_NAMED]

    def joined(self, other: "_Gathered") -> "_Gathered":
        total = _Gathered(self.figures + other.figures, dict(self.flagged), self.lacking | other.lacking)
        for kind, (count, rows) in other.flagged.items():
            total._note(kind, count, rows)
        return total

    def findings(self, predictor: Predictor) -> Iterator[Finding]:
        for kind, (count, rows) in sorted(self.flagged.items(), key=lambda item: item[0].code):
            if kind is IncompleteRows:
                yield IncompleteRows(count=count, rows=rows, columns=list(self.lacking)[:MAX_NAMED])
            else:
                yield predictor.finding(kind, count, rows)


@dataclass(frozen=True, eq=False)
class _Job:
    predictor: Predictor
    level: float
    weights: str | Array
    """Their column, one for all the rows, or one for each."""

    def run(self, source: Source, columns: Mapping[str, str]) -> _Gathered:
        """`columns` has the source's name for each of the fit's."""
        kinds = {
            name: kind
            for wanted in (*reversed(self.predictor.optional), self.predictor.needs)
            for name, kind in wanted.items()
        }
        wanted = {column: kinds[name] for name, column in columns.items()}
        if isinstance(self.weights, str):
            wanted[self.weights] = "number"
        if not wanted:  # The fit is a constant, but some column has to count the rows.
            wanted[source.columns[0].name] = "text"
        step = max(_PIECE_CELLS // (self.predictor.width + 1), 256)
        spill = bool(source.origin.paths) or source.origin.name == "-"

        def on_part(blocks: Iterator[Block]) -> _Gathered:
            gathered = _Gathered([figures := Figures(spill)])
            for block in (piece for whole in blocks for piece in whole.pieces(step)):
                values = {name: block.values[column] for name, column in columns.items()}
                found = self._figures(replace(block, values=values), self._weights_of(block), gathered)
                figures.append(np.vstack([block.numbers, found]).T)
            return gathered

        source = in_fitted_codes(source, self.predictor.design, self.predictor.units)
        if self.predictor.known is None:
            return source.reduce_parts(wanted, on_part, _Gathered.joined)
        search = code_search(self.predictor, source, columns, wanted)
        return search.reduce_parts(source, wanted, on_part, _Gathered.joined)

    def _weights_of(self, block: Block) -> Array:
        if isinstance(self.weights, str):
            weights = block.values[self.weights]
        else:
            weights = np.take(np.resize(self.weights, self.weights.size or 1), block.numbers - 1, mode="clip")
        return np.where((weights > 0) & np.isfinite(weights), weights, np.nan)

    @np.errstate(all="ignore")
    def _figures(self, block: Block, weights: Array, gathered: _Gathered) -> Array:
        """A row with no finite prediction has no figure at all, and is flagged with the reason."""
        found, to_response = self.predictor.predict(block, weights, self.level), self.predictor.to_response
        ends = []
        for reach in found.reaches:  # The response may fall as the scale of the fit rises.
            below, above = to_response(found.fitted - reach), to_response(found.fitted + reach)
            ends += [np.minimum(below, above), np.maximum(below, above)]
        figures = np.vstack([to_response(found.fitted), found.std_error, *ends, found.outside])
        failed = ~np.isfinite(found.fitted)
        unweighted = np.isnan(weights) & ~np.isnan(found.reaches[0])
        flags = {**found.flags, RowsOutside: found.outside == 1, RowsWithoutWeight: unweighted}
        for kind, rows in flags.items():
            gathered.flag(kind, rows & ~failed, block)
        if failed.any():
            figures[:, failed] = np.nan
            gaps = {name: is_missing(block.values[name]) & failed for name in self.predictor.needs}
            incomplete = np.asarray(np.any(list(gaps.values()), axis=0))
            gathered.lacking |= dict.fromkeys(name for name, rows in gaps.items() if rows.any())
            flags = {IncompleteRows: incomplete, **found.causes, UndefinedRows: failed}
            for kind, rows in flags.items():
                gathered.flag(kind, rows & failed, block)
                failed = failed & ~rows
        return figures
