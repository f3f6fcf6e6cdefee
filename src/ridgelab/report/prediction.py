"""The report of a prediction: one table, with the new rows' own columns and then the predictions."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.i18n import _
from ridgelab.fitting.prediction.new_rows import Values, copied_columns
from ridgelab.fitting.prediction.result import Prediction
from ridgelab.model.where import unfiltered
from ridgelab.report.document import (
    MINUS,
    PLAIN_NUMBER,
    Batch,
    BatchedRows,
    Cell,
    Column,
    Document,
    Number,
    Table,
)
from ridgelab.report.numbers import count, estimate, in_percent
from ridgelab.report.page import page, source_sentence
from ridgelab.report.phrases import Names, confidence_title, paragraph
from ridgelab.report.wording import bullets

_BATCH_CELLS = 2**21

MAX_SHOWN_ROWS = 100
"""A page lists this many predicted rows. Excel, CSV and JSON hold them all."""

MAX_COPIED_COLUMNS = 1_000
"""Of new rows with more columns than this, only those that name the row are copied to the predictions."""

MAX_PRINTED_COLUMNS = 8
"""Of new rows with more columns than this, a page shows only those that name the row."""


def document(result: Prediction) -> Document:
    introduction = paragraph(
        source_sentence(result.source.origin),
        _("Rows predicted: {predicted} of {total}.", predicted=result.predicted, total=len(result)),
    )
    table = replace(_table(result, MAX_COPIED_COLUMNS), narrower=_table(result, MAX_PRINTED_COLUMNS))
    return page(_("Predictions"), [*introduction, table, *bullets(result.findings, Names())])


def _interval(title: str, result: Prediction, kind: str) -> dict[Column, tuple[Prediction, str]]:
    ends = {_("Lower"): f"{kind}_low", _("Upper"): f"{kind}_high"}
    return {Column(end, title): (result, name) for end, name in ends.items()}


def _table(result: Prediction, most_copied: int) -> Table:
    """Its columns depend on the fit and not on the values in the new rows, so that files line up."""
    predictor, level = result.predictor, in_percent(result.level)
    figures, notes = {Column(_("Predicted {response}", response=result.response)): (result, "fitted")}, []
    if predictor.has_intervals:
        figures |= _interval(confidence_title(result.level), result, "conf")
    if predictor.has_intervals and predictor.of_new_cases:
        figures |= _interval(_("{level}% prediction interval", level=level), result, "pred")
        meaning = _(
            "The confidence interval is for the mean response, and the prediction interval for one new case."
        )
        notes.append(meaning)
    if (original := result.original) is not None:
        figures[Column(_("Predicted {response}", response=original.response))] = original, "fitted"
        if predictor.has_intervals:
            title = _("{level}% prediction interval of {response}", level=level, response=original.response)
            figures |= _interval(title, original, "pred")
    keys = result.key_columns
    others = [column.name for column in result.source.columns if column.name not in keys]
    if len(result.source.columns) > most_copied:
        notes.append(_("Columns of the new rows that are not shown: {count}.", count=len(others)))
        others = []
    rows = _Rows(result, [*keys, *others], list(figures.values()))
    columns = [Column(_("Row")), *map(Column, rows.copied), *figures, Column(_("Outside the data"))]
    return Table(_("Predictions"), columns, rows, notes, stubs=1 + len(keys), preview=MAX_SHOWN_ROWS)


class _Rows(BatchedRows):
    def __init__(self, result: Prediction, copied: list[str], figures: list[tuple[Prediction, str]]) -> None:
        self.result, self.copied, self.figures = result, copied, figures
        self.words = np.array([_("no"), _("yes"), None])
        kinds = {column.name: column.kind for column in result.source.columns}
        copying = [_number if kinds[name] == "number" else _text for name in copied]
        self.shows = [count, *copying, *[estimate] * len(figures), _text]

    def __len__(self) -> int:
        return len(self.result)

    def batches(self) -> Iterator[Batch]:
        """The table is read again beside the figures, which lack any rows that a condition left out."""
        result, source, rows_read, done = self.result, unfiltered(self.result.source), 0, 0
        places = {column.name: place for place, column in enumerate(source.columns)}
        for columns in copied_columns(source, result.numeric_columns):
            size = len(columns[0])
            kept = result.part(done, done + size)["row"].astype(np.intp) - rows_read - 1
            kept = kept[kept < size]
            for start in range(0, len(kept), step := _BATCH_CELLS // len(self.shows)):
                rows = kept[start : start + step]
                parts = {id(each): each for each, _name in self.figures}
                found = {key: each.part(done, done + len(rows)) for key, each in parts.items()}
                own = found[id(result)]
                yield [
                    own["row"],
                    *(_taken(columns[places[name]], rows) for name in self.copied),
                    *(found[id(each)][name] for each, name in self.figures),
                    self.words[np.nan_to_num(own["outside"], nan=2).astype(np.intp)].tolist(),
                ]
                done += len(rows)
            rows_read += size


def _taken(values: Values, rows: NDArray[np.intp]) -> Values:
    if rows[-1] - rows[0] + 1 == len(rows):
        return values[rows[0] : rows[-1] + 1]
    return [values[row] for row in rows.tolist()] if isinstance(values, Sequence) else values[rows]


def _text(value: float | str | None) -> Cell:
    return _number(value) if isinstance(value, float) else value


def _number(value: float | str | None) -> Cell:
    """A copied number keeps all of its digits."""
    if isinstance(value, float):
        return None if math.isnan(value) else _shown(value, f"{value:.15g}")
    return _shown(float(value), value) if value and re.fullmatch(PLAIN_NUMBER, value) else value


def _shown(value: float, text: str) -> Number:
    return Number(value, text.upper().replace("-", MINUS))
