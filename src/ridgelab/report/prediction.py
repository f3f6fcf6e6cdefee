"""The report of a prediction: one table, with the new rows' own columns and then the predictions."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ridgelab.i18n import _
from ridgelab.numerics.dd import Array
from ridgelab.prediction.copied import copied_columns
from ridgelab.prediction.result import Prediction
from ridgelab.report.batches import PLAIN_NUMBER, Batch, BatchedRows
from ridgelab.report.document import MINUS, Cell, Column, Document, Number, Table
from ridgelab.report.numbers import brief, count, estimate
from ridgelab.report.page import page, source_sentence
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.wording import bullets

MAX_SHOWN_ROWS = 100
"""How many rows a page lists. Excel, CSV and JSON hold them all."""

MAX_COPIED_COLUMNS = 1_000
"""With more columns than this in the new rows, none is copied beside the predictions."""


def document(result: Prediction) -> Document:
    predicted = int(np.isfinite(result.fitted).sum())
    introduction = paragraph(
        source_sentence(result.source.origin),
        _("Rows predicted: {predicted} of {total}.", predicted=predicted, total=len(result)),
    )
    return page(_("Predictions"), [*introduction, _table(result), *bullets(result.findings, Names())])


def _table(result: Prediction) -> Table:
    """Its columns depend on the fit and not on the values in the new rows, so that files line up."""
    predictor, level = result.predictor, brief(100 * result.level, digits=6)
    figures, notes = {Column(_("Predicted {response}", response=result.response)): result.fitted}, []
    if predictor.has_intervals:
        for title, low, high in (
            (_("{level}% confidence interval", level=level), result.conf_low, result.conf_high),
            (_("{level}% prediction interval", level=level), result.pred_low, result.pred_high),
        ):
            figures |= {Column(_("Lower"), title): low, Column(_("Upper"), title): high}
        notes.append(
            _(
                "The confidence interval is for the mean response, and the prediction interval for one new "
                "case."
            )
        )
    if (original := result.original) is not None:
        figures[Column(_("Predicted {response}", response=original.response))] = original.fitted
        if predictor.has_intervals:
            title = _("{level}% prediction interval of {response}", level=level, response=original.response)
            figures |= {
                Column(_("Lower"), title): original.pred_low,
                Column(_("Upper"), title): original.pred_high,
            }
    rows = _Rows(result, list(figures.values()))
    columns = [Column(_("Row")), *map(Column, rows.copied), *figures, Column(_("Outside the data"))]
    return Table(_("Predictions"), columns, rows, notes, preview=MAX_SHOWN_ROWS)


class _Rows(BatchedRows):
    def __init__(self, result: Prediction, figures: list[Array]) -> None:
        self.result, self.figures = result, figures
        columns = result.source.columns if len(result.source.columns) <= MAX_COPIED_COLUMNS else ()
        self.copied = [column.name for column in columns]
        self.words = np.array([_("no"), _("yes"), None])
        copying = [_number if column.kind == "number" else _text for column in columns]
        self.shows = [count, *copying, *[estimate] * len(figures), _text]

    def __len__(self) -> int:
        return len(self.result)

    def batches(self) -> Iterator[Batch]:
        result, start = self.result, 0
        for copied in copied_columns(result.source, result.numeric_columns) if self.copied else [[]]:
            stop = start + len(copied[0]) if copied else len(result)
            outside = self.words[np.nan_to_num(result.outside[start:stop], nan=2).astype(np.intp)].tolist()
            figures = (values[start:stop] for values in self.figures)
            yield [np.arange(start + 1.0, stop + 1), *copied, *figures, outside]
            start = stop


def _text(value: float | str | None) -> Cell:
    return _number(value) if isinstance(value, float) else value


def _number(value: float | str | None) -> Cell:
    """A copied number keeps all of its digits."""
    if isinstance(value, float):
        return None if math.isnan(value) else _shown(value, f"{value:.15g}")
    return _shown(float(value), value) if value and re.fullmatch(PLAIN_NUMBER, value) else value


def _shown(value: float, text: str) -> Number:
    return Number(value, text.upper().replace("-", MINUS))
