"""The whole study as a results section: the conclusions, then the evidence in order, then the methods."""

from dataclasses import replace

from ridgelab.i18n import _
from ridgelab.report.document import Block, Document, Heading
from ridgelab.report.page import page
from ridgelab.report.phrases import Names
from ridgelab.report.study import evidence
from ridgelab.report.study.comparison import comparison
from ridgelab.report.study.conclusions import conclusions
from ridgelab.report.study.methods import methods
from ridgelab.study.study import Study


def document(study: Study) -> Document:
    response = Names(study.model.labels).drawn(study.model.response)
    pages = page(_("Regression analysis of {response}", response=response), body(study))
    return replace(pages, gallery=evidence.gallery(study))


def body(study: Study) -> list[Block]:
    sections = [
        (_("Conclusions"), conclusions),
        (_("Data and correlations"), evidence.data),
        (_("Least-squares regression"), evidence.least_squares),
        (_("Collinearity diagnostics"), evidence.diagnosis),
        (_("Ridge trace"), evidence.whole_trace),
        (_("Selection of terms"), evidence.selection),
        (_("Ridge regression"), evidence.final_fit),
        (_("The fits side by side") if study.ols else _("Error of prediction"), comparison),
        (_("Residual diagnostics"), evidence.checks),
        (_("Methods"), methods),
    ]
    blocks: list[Block] = []
    for title, section in sections:
        if content := section(study):
            blocks += [Heading(title), *content]
    return blocks
