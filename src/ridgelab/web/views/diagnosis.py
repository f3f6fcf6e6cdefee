"""Least squares on the chosen variables, and what is wrong with it."""

from ridgelab.common.i18n import _
from ridgelab.findings.files import UnusedMissingCodes
from ridgelab.report import collinearity, correlations
from ridgelab.report.document import Block, Paragraph
from ridgelab.report.estimators.ols import fit_sentence
from ridgelab.report.fit_tables import (
    anova_table,
    coefficient_table,
    raw_equation,
    summary_table,
    test_tables,
)
from ridgelab.report.page import own_findings, rows_sentence, weighting_sentence
from ridgelab.report.phrases import paragraph
from ridgelab.report.wording import bullets, page_wording
from ridgelab.web.markup import markup
from ridgelab.web.work import Work


def diagnosis(work: Work) -> object:
    """What to read first, and the `more` that stays folded away."""
    study = work.of_all_terms
    fit, diagnosed = study.ols, study.collinearity
    if fit is None or diagnosed is None:
        return {"html": markup(_rows_used(work)), "more": ""}
    first = [
        *_rows_used(work),
        *paragraph(fit_sentence(fit)),
        *bullets([*own_findings(diagnosed), *own_findings(fit), *study.opposed_signs], work.names),
        coefficient_table(fit, _("Least-squares coefficients")),
        *test_tables(fit),
    ]
    more = [
        summary_table(fit, _("Model summary for least squares")),
        anova_table(fit, _("Analysis of variance for least squares")),
        *raw_equation(fit),
        *(block for block in collinearity.diagnosis(diagnosed) if not isinstance(block, Paragraph)),
        *correlations.body(study.correlations),
    ]
    return {"html": markup(first), "more": markup(more)}


@page_wording()
def _rows_used(work: Work) -> list[Block]:
    """How the file was read stands in the step above, but missing codes are typed in this one."""
    model, said = work.model, work.description.findings
    weighting = weighting_sentence(model.weighting.weights, model.weighting.frequencies, model.n)
    rows = rows_sentence(model.rows_used, model.rows_left_out)
    found = [finding for finding in model.findings if finding not in said]
    found += [finding for finding in said if isinstance(finding, UnusedMissingCodes)]
    return [*paragraph(rows, weighting), *bullets(found, work.names)]
