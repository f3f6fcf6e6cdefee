"""Sentences for the rows of models that stand side by side."""

from ridgelab.findings.side_by_side import FitsOnOtherRows, RowsOfOtherModels
from ridgelab.i18n import _
from ridgelab.report.phrases import Names
from ridgelab.report.sentences.model import rows_named
from ridgelab.report.wording import wording


@wording
def rows_of_other_models(found: RowsOfOtherModels, names: Names) -> str:
    return _(
        "Left out because a model beside this one cannot use them: {rows}.",
        rows=rows_named(found.rows, found.count),
    )


@wording
def fits_on_other_rows(found: FitsOnOtherRows, names: Names) -> str:
    return _(
        "These fits are not on the same rows, so their R² cannot be compared. To fit the same rows, give "
        "formulas in place of fits."
    )
