"""What a reader should take away, before any table."""

from collections.abc import Iterable

from ridgelab.findings import Finding
from ridgelab.i18n import _
from ridgelab.report.document import Block
from ridgelab.report.estimators.ols import fit_sentence
from ridgelab.report.fit import particulars
from ridgelab.report.fit_tables import raw_equation
from ridgelab.report.numbers import count
from ridgelab.report.page import rows_sentence
from ridgelab.report.phrases import Names, listed, paragraph
from ridgelab.report.wording import worded
from ridgelab.study.study import Study

_ABOUT_THE_DESIGN = ("exact_fit", "exact_dependence", "no_least_squares", "high_vif")
_ABOUT_THE_FIT = (
    "k_unbounded",
    "k_rejected",
    "sign_from_shrinkage",
    "sign_unreachable",
    "bound_unreachable",
    "conditional_on_selection",
    "factor_baseline",
)
_MAX_SAID = 3
"""How many findings of one code the conclusions word. The sections below give the rest."""


def conclusions(study: Study) -> list[Block]:
    names = Names(study.model.labels)
    dropped = _("Reading the ridge trace led to dropping {terms}.", terms=names.listed(study.dropped))
    fit = study.fit
    return [
        *paragraph(*_setting(study, names)),
        *paragraph(dropped if study.drops else None, *worded(study.conclusions, names)),
        *paragraph(
            particulars(fit).introduction,
            *_said(fit.findings, _ABOUT_THE_FIT, names),
        ),
        *raw_equation(fit, None),
        *paragraph(_caution(study), _("These results describe association, and do not show cause.")),
    ]


def _setting(study: Study, names: Names) -> list[str | None]:
    """What was fitted to what, how well, and whether the terms are collinear."""
    model = study.model
    opening = _(
        "The response {response} was regressed on {terms}, with {n} observations.",
        response=names.cell(model.response),
        terms=listed([names.cell(term) for term in model.design.groups]),
        n=count(model.n),
    )
    return [
        opening,
        rows_sentence(model.rows_used, model.rows_left_out) if model.rows_left_out else None,
        fit_sentence(study.ols) if study.ols else None,
        *_said(study.findings, _ABOUT_THE_DESIGN, names),
    ]


def _said(findings: Iterable[Finding], codes: Iterable[str], names: Names) -> list[str]:
    alike = ([finding for finding in findings if finding.code == code] for code in codes)
    return [text for found in alike for text in worded(found, names, limit=_MAX_SAID)]


def _caution(study: Study) -> str | None:
    if all(finding.code == "exact_fit" for finding in study.residuals.own_findings):
        return None
    return _(
        "The residual diagnostics below raise points that should be checked before relying on the tests."
    )
