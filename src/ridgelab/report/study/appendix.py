"""The rest of the evidence, in the tables and with the digits of the single commands."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.fitting.estimators.ridge import RidgeSettings, RidgeTables
from ridgelab.fitting.estimators.trace import Trace, trace_at
from ridgelab.fitting.fit import Fit
from ridgelab.report import collinearity, correlations, residual_figures, residuals, trace
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Figure, Heading, Table
from ridgelab.report.fit import particulars
from ridgelab.report.fit_tables import (
    anova_table,
    canonical_table,
    coefficient_table,
    summary_table,
    test_tables,
)
from ridgelab.report.layout import panelled
from ridgelab.report.pairs import correlations_table, descriptives_table
from ridgelab.report.phrases import MAX_LISTED, Names, listed, paragraph
from ridgelab.report.study.accuracy import accuracy_figure, is_listed, rows_table
from ridgelab.report.study.choice import trace_figures
from ridgelab.report.study.diagnosis import is_plain_least_squares
from ridgelab.report.study.estimates import fit_title
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.rivals import rivals_figure
from ridgelab.report.trace_figures import fit_figures
from ridgelab.report.wording import bullets
from ridgelab.study.study import Study

_FEW_TERMS = 8
"""How many terms fit across a page in a table of the trace."""


def appendix(study: Study, chapter: Sequence[Block]) -> Iterator[Block]:
    """No figure of the `chapter` is shown again."""
    drawn = {block.name for block in chapter if isinstance(block, Figure)}
    parts = [
        (_("Data and correlations"), _correlations),
        (_("Least-squares regression"), _least_squares),
        (_("Collinearity diagnostics"), _collinearity),
        (_("Ridge trace"), _traces),
        (fit_title(study), _fit),
        (_("Residual diagnostics"), _residuals),
    ]
    yield Heading(_("Further evidence"), role="appendix")
    for title, part in parts:
        blocks = [block for block in part(study) if not (isinstance(block, Figure) and block.name in drawn)]
        if shown := [cite(block) for block in blocks if isinstance(block, Table | Figure)]:
            runs = (shown[start : start + MAX_LISTED] for start in range(0, len(shown), MAX_LISTED))
            yield from (
                Heading(title, 2),
                *paragraph(*(_("See {places}.", places=listed(run)) for run in runs)),
                *blocks,
            )


def gallery(study: Study) -> list[Figure]:
    """The figures that can be asked for by name, whether or not the pages show them. The trace is first."""
    notation = Notation(study)
    plots = residual_figures.figures(study.residuals)
    blocks = [
        *trace_figures(study, notation),
        *fit_figures(study.selected_trace or study.trace, study.ridge.settings.k),
        *plots,
        *panelled("residual_plots", plots),
        correlations.figure(study.correlations),
        *_collinearity(study),
        accuracy_figure(study, notation),
        rivals_figure(study, notation),
    ]
    return [block for block in blocks if isinstance(block, Figure)]


def _correlations(study: Study) -> list[Block]:
    result, names = study.correlations, Names(study.model.labels)
    pairs = correlations_table(result.pairs, names, result.one_tailed)
    return [descriptives_table(result.descriptives, names), pairs, correlations.figure(result)]


def _least_squares(study: Study) -> list[Block]:
    if (fit := study.ols) is None:
        return []
    return [
        summary_table(fit, _("Model summary for least squares")),
        anova_table(fit, _("Analysis of variance for least squares")),
        coefficient_table(fit, _("Least-squares coefficients")),
        *(test_tables(fit) if is_plain_least_squares(study) else ()),
    ]


def _collinearity(study: Study) -> list[Block]:
    if study.collinearity is None or len(study.model.names) < 2:
        return []
    blocks = collinearity.diagnosis(study.collinearity, with_vif=False)
    return [block for block in blocks if isinstance(block, Table | Figure)]


def _traces(study: Study) -> Iterator[Block]:
    captions = (
        _("R² and the standardized coefficients along k"),
        _("R² and the standardized coefficients along k, after selection"),
    )
    yield from trace_figures(study, Notation(study))
    for path, caption in zip((study.trace, study.selected_trace), captions, strict=True):
        if path:
            yield trace.coefficient_table(_tabulated(path, study.ridge), caption, with_vif=True)
    yield from bullets(study.drops, Names(study.model.labels))
    if study.fit.method == "ridge":
        yield from fit_figures(study.selected_trace or study.trace, study.ridge.settings.k)


def _tabulated(path: Trace, fit: Fit[RidgeSettings, RidgeTables]) -> Trace:
    """A k that the user gave was read off even steps, so the table gains those of SPSS and ten around k."""
    if fit.settings.rule or not fit.settings.k or len(path.model.names) > _FEW_TERMS:
        return path
    step = Decimal(f"{fit.settings.k / 4:.0e}")
    even = [*(index / 20 for index in range(21)), *(float(step * index) for index in range(11))]
    return trace_at(path.model, np.unique([*path.k, *even, fit.settings.k]))


def _fit(study: Study) -> Iterator[Block]:
    if is_plain_least_squares(study):
        return
    fit, own = study.fit, particulars(study.fit)
    yield from own.opening
    yield summary_table(fit, _("Model summary"))
    yield anova_table(fit, _("Analysis of variance"))
    yield coefficient_table(fit, _("Coefficients"))
    yield from test_tables(fit)
    if fit.canonical:
        yield canonical_table(fit, _("Canonical form"))
    yield from own.blocks
    yield rivals_figure(study, Notation(study))


def _residuals(study: Study) -> Iterator[Block]:
    checked = study.residuals
    if study.ols:
        yield from paragraph(_("These are the residuals of the least-squares fit."))
        yield from residuals.test_tables(checked)
        yield from panelled("residual_plots", residual_figures.figures(checked))
    if study.fit.summary.rss and not is_listed(study):
        yield rows_table(study, Notation(study))
