"""The report of a ridge trace."""

from collections.abc import Callable, Iterator
from decimal import Decimal

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.findings.reading_trace import Curve
from ridgelab.fitting.estimators.trace import Trace
from ridgelab.numerics.dd import Array
from ridgelab.report.document import Block, Cell, Document, Table
from ridgelab.report.layout import MAX_ACROSS, Field, table
from ridgelab.report.numbers import brief, estimate, fixed, number, r_squared
from ridgelab.report.page import model_page, own_findings
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import Options
from ridgelab.report.trace_figures import coefficient_figure, fit_figures, shown_terms
from ridgelab.report.wording import bullets

_PREVIEW = 201


def document(trace: Trace) -> Document:
    return model_page(_("Ridge trace"), trace.model, body(trace), "trace", _grid_options(trace))


def body(trace: Trace) -> list[Block]:
    return [
        coefficient_table(trace, _("R² and the standardized coefficients along k")),
        coefficient_figure(trace, "trace", _("Ridge trace")),
        *readings(trace),
        inflation_table(trace),
        *fit_figures(trace),
    ]


def readings(trace: Trace) -> list[Block]:
    """What each curve does, after the range of k over which it is read."""
    found = own_findings(trace)
    settled = next((finding.k for finding in found if isinstance(finding, Curve)), 0)
    lead = _("The standardized coefficients have settled by k = {k}. From 0 to there:", k=brief(settled, 2))
    return [*paragraph(lead if settled else None), *bullets(found, Names(trace.model.labels))]


def coefficient_table(trace: Trace, caption: str, *, with_vif: bool = False) -> Table:
    """With the decimals that SPSS's RIDGEREG macro prints, and the largest VIF if asked."""
    fields: list[Field[int]] = [
        Field("R²", lambda row: r_squared(trace.r_squared[row], 5)),
        *_by_term(trace, trace.standardized, lambda value: fixed(value, 6), "Beta"),
        Field(_("Largest VIF"), lambda row: number(np.nanmax(trace.vif[row])) if with_vif else None),
    ]
    return _along_k(trace, caption, fields)


def inflation_table(trace: Trace) -> Table:
    fields: list[Field[int]] = [
        Field(_("Effective df"), lambda row: fixed(trace.effective_df[row], 3)),
        Field("GCV", lambda row: estimate(trace.gcv[row], 1)),
        *_by_term(trace, trace.vif, lambda value: fixed(value, 3), "VIF"),
    ]
    return _along_k(trace, _("Effective degrees of freedom, GCV and VIF along k"), fields)


def _by_term(trace: Trace, values: Array, cell: Callable[[float], Cell], group: str) -> Iterator[Field[int]]:
    def field(term: int) -> Field[int]:
        return Field(trace.model.names[term], lambda row: cell(values[row, term]), group)

    return map(field, shown_terms(trace))


def _along_k(trace: Trace, caption: str, fields: list[Field[int]]) -> Table:
    note = _(
        "Only the {shown} terms with the largest coefficients are shown, of {total}. The JSON output has "
        "them all.",
        shown=MAX_ACROSS,
        total=len(trace.model.names),
    )
    k: Field[int] = Field("k", lambda row: brief(trace.k[row], digits=10))
    notes = [note] * (len(trace.model.names) > MAX_ACROSS)
    return table(caption, range(len(trace.k)), [k, *fields], notes, preview=_PREVIEW)


def _grid_options(trace: Trace) -> Options:
    if trace.automatic:
        return {}
    k = trace.k.tolist()
    if len(k) > 2:
        step = float(Decimal(repr(k[1])) - Decimal(repr(k[0])))
        if step > 0 and np.allclose(np.diff(k), step, rtol=1e-10, atol=0):
            return {"start": k[0], "stop": k[-1], "step": step}
    return {"k": k}
