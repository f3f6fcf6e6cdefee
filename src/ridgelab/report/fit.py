"""The report of any linear fit. What is particular to an estimator comes from `report.estimators`."""

from ridgelab.common.i18n import _
from ridgelab.fitting.fit import Fit
from ridgelab.report.document import Block, Document
from ridgelab.report.estimators import Particulars
from ridgelab.report.fit_tables import (
    anova_table,
    canonical_table,
    coefficient_table,
    equations,
    summary_table,
    test_tables,
)
from ridgelab.report.method_names import wording_of
from ridgelab.report.page import model_page, own_findings
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.wording import bullets


def document(fit: Fit) -> Document:
    own = particulars(fit)
    return model_page(own.title, fit.data, body(fit), fit.estimator.replace("-", "_"), own.options)


def particulars(fit: Fit) -> Particulars:
    return wording_of(fit.estimator).particulars(fit)


def is_least_squares(fit: Fit) -> bool:
    """Whether its estimator neither shrinks nor selects."""
    return not (fit.biased or particulars(fit).selects)


def body(fit: Fit) -> list[Block]:
    own = particulars(fit)
    return [
        *paragraph(own.introduction),
        *own.opening,
        summary_table(fit, _("Model summary")),
        anova_table(fit, _("Analysis of variance")),
        coefficient_table(fit, _("Coefficients")),
        *test_tables(fit),
        *bullets(own_findings(fit), Names(fit.data.labels)),
        *equations(fit),
        *([canonical_table(fit, _("Canonical form"))] if fit.canonical else []),
        *own.blocks,
    ]
