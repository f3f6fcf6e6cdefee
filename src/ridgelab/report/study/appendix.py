"""The rest of the evidence, in the tables and with the digits of the single commands."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ridgelab.common.i18n import _
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.report import collinearity, correlations, residual_figures, residuals, trace
from ridgelab.report.citations import cite
from ridgelab.report.correlations import correlations_table, descriptives_table
from ridgelab.report.document import Block, Figure, Heading, Table
from ridgelab.report.fit import (
    anova_table,
    body,
    canonical_table,
    coefficient_table,
    particulars,
    summary_table,
    test_tables,
)
from ridgelab.report.layout import panelled
from ridgelab.report.phrases import Names, listed, paragraph, r_squared_title
from ridgelab.report.study.accuracy import accuracy_figure, is_listed, rows_table
from ridgelab.report.study.choice import trace_figures
from ridgelab.report.study.effects import effects_figure
from ridgelab.report.study.estimates import fit_title
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.rivals import rivals_figure
from ridgelab.report.study.shape import is_plain_least_squares
from ridgelab.report.study.yes_no import prediction
from ridgelab.report.trace import fit_figures
from ridgelab.report.wording import bullets
from ridgelab.study.study import (
    ACCURACY,
    CHOICE,
    DIAGNOSIS,
    DISCRIMINATION,
    EFFECTS,
    ESTIMATES,
    LOGISTIC,
    RIVALS,
    Section,
    Study,
)


def appendix(study: Study, chapter: Sequence[Block]) -> Iterator[Block]:
    """More of the sections that the study has. No figure of the `chapter` is shown again."""
    drawn = {block.name for block in chapter if isinstance(block, Figure)}
    parts: list[tuple[Section, str, Callable[[Study], Iterable[Block]]]] = [
        (DIAGNOSIS, _("Data and correlations"), _correlations),
        (DIAGNOSIS, _("Least-squares regression"), _least_squares),
        (DIAGNOSIS, _("Collinearity diagnostics"), _collinearity),
        (CHOICE, _("Ridge trace"), _traces),
        (ESTIMATES, fit_title(study), _fit),
        (ACCURACY, _("Residual diagnostics"), _residuals),
        (LOGISTIC, particulars(study.fit).title, lambda study: body(study.fit)),
        (LOGISTIC, _("Collinearity diagnostics"), _collinearity),
    ]
    yield Heading(_("Further evidence"), role="appendix")
    for section, title, part in parts:
        if section not in study.sections:
            continue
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
    notation, blocks = Notation(study), list[Block]()
    if CHOICE in study.sections:
        blocks += [*trace_figures(study, notation), *fit_figures(study.fit_trace, study.ridge.settings.k)]
    if ACCURACY in study.sections:
        plots = residual_figures.figures(study.residuals)
        blocks += [*plots, *panelled("residual_plots", plots)]
    if EFFECTS in study.sections:
        blocks += effects_figure(study, notation)
    if DIAGNOSIS in study.sections:
        blocks += [correlations.figure(study.correlations), *_collinearity(study)]
    if DISCRIMINATION in study.sections:
        blocks += prediction.figures(study)
    for section, figure in ((ACCURACY, accuracy_figure), (RIVALS, rivals_figure)):
        if section in study.sections:
            blocks.append(figure(study, notation))
    return [block for block in blocks if isinstance(block, Figure)]


def _correlations(study: Study) -> list[Block]:
    result, names = correlations.without_absorbed(study.correlations), Names(study.model.labels)
    pairs = [correlations_table(result.pairs, names, result.one_tailed)] if result.pairs else []
    return [
        descriptives_table(result.descriptives, names, within=bool(result.model.absorbed)),
        *pairs,
        correlations.figure(result),
    ]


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
    share = r_squared_title(study.model.absorbed)
    captions = (
        _("{share} and the standardized coefficients along k", share=share),
        _("{share} and the standardized coefficients along k, after selection", share=share),
    )
    yield from trace_figures(study, Notation(study))
    for path, caption in zip(study.tabulated_traces, captions, strict=False):
        yield trace.coefficient_table(path, caption, with_vif=True)
    yield from bullets(study.drops, Names(study.model.labels))
    if study.fit.ridge_k is not None:
        yield from fit_figures(study.fit_trace, study.fit.ridge_k)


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
