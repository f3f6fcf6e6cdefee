"""The estimators side by side on the data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.resampling.compare import Comparison, Entry, Validation
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.report.charts import Axis, DotPlot, Dots, Panels
from ridgelab.report.document import Block, Column, Document, Figure, Table
from ridgelab.report.estimators import MIXES_ROWS
from ridgelab.report.estimators.penalized import HELD_OUT_DEVIANCE, LOG_ODDS
from ridgelab.report.fit import particulars
from ridgelab.report.layout import MAX_TABLE_TERMS, Field, largest, largest_first, order_note, table
from ridgelab.report.method_names import method_name
from ridgelab.report.model_columns import ModelColumn, models_table
from ridgelab.report.numbers import count, marked, number, r_squared
from ridgelab.report.page import model_page, own_bullets
from ridgelab.report.phrases import Names, joined, paragraph, r_squared_title

_MAX_PANELS = 6
_OPPOSED = "†"
_SCHEMES = {
    "leave_one_out": N_("The error of prediction is found by leaving out each row in turn."),
    "folds": N_("The error of prediction is found by {folds}-fold cross-validation."),
    "groups": N_("The error of prediction is found by leaving out whole groups, in {splits} folds."),
    "rolling": N_(
        "The error of prediction is found by a rolling origin: the first {first_origin} rows in time, and "
        "then more and more of them, predict 1 to {horizon} periods ahead, and those errors are pooled."
    ),
}
_NEXT_PERIOD = N_(
    "The error of prediction is found by a rolling origin: the first {first_origin} rows in time, and then "
    "more and more of them, predict the next period. Errors further ahead are larger."
)


def document(result: Comparison) -> Document:
    return model_page(_("Estimators compared"), result.model, body(result), "compare", result.options)


def body(result: Comparison) -> list[Block]:
    caption = (
        _("Standardized coefficients by estimator")
        if len(result.model.names) <= _MAX_PANELS
        else _("The standardized coefficients on which the estimators differ most")
    )
    return [
        *paragraph(
            validation_sentence(result.validation),
            _("Every estimator is scaled, selected and tuned again without the rows that it predicts."),
        ),
        _fit_table(result),
        *own_bullets(result),
        _coefficient_table(result, _("Coefficients in the original units"), standardized=False),
        _coefficient_table(result, _("Standardized coefficients"), standardized=True),
        Figure("coefficients", caption, partial(_coefficient_chart, result)),
        Figure("errors", _("Error of prediction by estimator"), partial(_error_chart, result)),
    ]


def _name(entry: Entry) -> str:
    return method_name(entry.method, entry.k)


def validation_sentence(validation: Validation) -> str:
    scheme = _(_NEXT_PERIOD if validation.horizon == 1 else _SCHEMES[validation.scheme], **vars(validation))
    return joined(scheme, anchoring_sentence(validation))


def anchoring_sentence(validation: Validation) -> str | None:
    if not validation.anchored:
        return None
    return _("Each prediction is the equation's value plus the last residual of the rows that were fitted.")


def _fit_table(result: Comparison) -> Table:
    ordinary = result.validation.scheme in ("leave_one_out", "folds") or bool(result.model.absorbed)
    vif: Field[Entry] = Field(_("Largest VIF"), lambda row: number(row.largest_vif))
    scores: list[Field[Entry]]
    if result.model.family == GAUSSIAN:
        scores = [
            Field(
                r_squared_title(result.model.absorbed),
                lambda row: r_squared(row.fit.summary.explained),
            ),
            vif,
            Field(_("Cross-validated RMSE"), lambda row: None if ordinary else number(row.cv_rmse)),
            Field(_("RMSE of prediction"), lambda row: number(row.rmse)),
        ]
        notes = [
            _("RMSE is the root mean squared error in predicting rows that were held out. Lower is better."),
            None if ordinary else _(MIXES_ROWS),
        ]
    else:
        scores = [
            vif,
            Field(_(HELD_OUT_DEVIANCE), lambda row: number(row.deviance)),
            Field(_("Held-out AUC"), lambda row: r_squared(row.auc, 3)),
        ]
        meaning = _(
            "The deviance is −2 times the mean log probability given to the outcomes that were held out. "
            "Lower is better, and a model with no terms has {null}.",
            null=number(result.estimators[0].mean_rmse ** 2),
        )
        notes = [meaning, _(LOG_ODDS)]
    fields: list[Field[Entry]] = [
        Field(_("Estimator"), _name),
        Field(_("Tuning"), lambda row: particulars(row.fit).tuning),
        *scores,
        Field(_("Rank"), lambda row: count(result.rank(row))),
    ]
    fixed = _("A VIF takes the shrinkage as fixed. An estimator that is not linear in the response has none.")
    return table(_("Fit and prediction"), result.estimators, fields, [*notes, fixed])


def _coefficient_table(result: Comparison, caption: str, *, standardized: bool) -> Table:
    names, terms, first = Names(result.model.labels), result.model.names, result.estimators[0]

    def column(entry: Entry) -> ModelColumn[str]:
        values = dict(zip(terms, entry.standardized, strict=True)) if standardized else entry.fit.coefficients
        opposed = {terms[index] for index in np.flatnonzero(entry.signs * first.signs < 0)}
        cells = {term: marked(number(value), _OPPOSED * (term in opposed)) for term, value in values.items()}
        return ModelColumn(Column(_name(entry)), cells)

    sizes = dict(zip(terms, first.standardized.tolist(), strict=True))
    given: Sequence[str] = terms if standardized else (INTERCEPT, *terms)
    rows = largest_first(given, lambda term: sizes.get(term, np.inf))
    disputed = any((entry.signs * first.signs < 0).any() for entry in result.estimators)
    note = _("{mark} The sign differs from that in the first column.", mark=_OPPOSED) if disputed else None
    stubs, columns = {term: names.cell(term) for term in rows}, list(map(column, result.estimators))
    shown = models_table(caption, stubs, columns, [note, order_note(rows, given)])
    return replace(shown, preview=MAX_TABLE_TERMS + 1)


def _coefficient_chart(result: Comparison) -> Panels:
    """A panel for each term, or for those on which the estimators differ most."""
    names, labels = Names(result.model.labels), [_name(entry) for entry in result.estimators]
    values = np.array([entry.standardized for entry in result.estimators])
    varying = np.flatnonzero(~np.isnan(values).all(axis=0))
    gaps = np.nanmax(values[:, varying], axis=0) - np.nanmin(values[:, varying], axis=0)

    def panel(index: int) -> DotPlot:
        title = names.drawn(result.model.names[index])
        return DotPlot(labels, Axis("Beta"), [Dots("", values[:, index])], 0.0, title)

    return Panels([panel(index) for index in varying[largest(gaps, _MAX_PANELS)]])


def _error_chart(result: Comparison) -> DotPlot:
    gaussian = result.model.family == GAUSSIAN
    errors = Dots("", [entry.rmse if gaussian else entry.deviance for entry in result.estimators])
    axis = Axis(_("RMSE of prediction") if gaussian else _(HELD_OUT_DEVIANCE))
    return DotPlot([_name(entry) for entry in result.estimators], axis, [errors])
