"""Sentences for the rows of models that stand side by side."""

from ridgelab.common.i18n import _
from ridgelab.findings.side_by_side import FitsOnOtherRows, RowsOfOtherModels, VerdictDiffers
from ridgelab.report.numbers import brief, p_clause
from ridgelab.report.phrases import Names, listed
from ridgelab.report.sentences.inference import TEST_NAMES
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


@wording
def verdict_differs(found: VerdictDiffers, names: Names) -> str:
    each = [
        _("{estimate} for {term} ({p})", estimate=brief(estimate), term=names(term), p=p_clause(p))
        for term, estimate, p in zip(found.terms, found.estimates, found.p_values, strict=True)
    ]
    return _(
        "These stars do not agree with the verdicts, which come from {test}. It gives {results}.",
        test=_(TEST_NAMES[found.test]),
        results=listed(each),
    )
