"""The one fit: its table, its equation, and the checks on its errors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ridgelab.common.i18n import _
from ridgelab.findings.inference import LaggedResponse
from ridgelab.findings.residuals import Autocorrelation
from ridgelab.findings.selection import ConditionalOnSelection
from ridgelab.fitting.fit import Fit
from ridgelab.report.charts import Axis, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Equation, Figure, Paragraph, Table
from ridgelab.report.estimators.ols import line_figure
from ridgelab.report.fit import equation, is_least_squares, particulars, standardized_equation
from ridgelab.report.numbers import DOUBLE_DIGITS, number, percent, r_squared, table_digits
from ridgelab.report.phrases import paragraph
from ridgelab.report.residuals import checks
from ridgelab.report.study import panel
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.diagnosis import f_test, is_plain_least_squares
from ridgelab.report.study.notation import MAX_IN_EQUATION, Notation
from ridgelab.report.study.steadiness import achieved
from ridgelab.report.study.tables import coefficients, on_unit_scale, with_tuning
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.study import Study


def _is_usual(fit: Fit) -> bool:
    """Whether it is by least squares or ridge, which the chapter has its own sections for."""
    return fit.ridge_k is not None or is_least_squares(fit)


def fit_title(study: Study) -> str:
    if study.fit.shrunken or not _is_usual(study.fit):
        return particulars(study.fit).title
    if study.model.absorbed:
        return _("Regression with fixed effects")
    return _("Simple linear regression") if study.fit.is_simple else _("Multiple linear regression")


def coefficient_table(study: Study, notation: Notation) -> Table:
    caption = _("{method}: the estimates", method=fit_title(study))
    return coefficients(study.fit, notation, with_tuning(caption, study.fit))


def estimates(study: Study, notation: Notation) -> list[Block]:
    fit = study.fit
    if is_the_baseline(study):
        return []
    shown, drawn = coefficient_table(study, notation), line(study, notation)
    lead = _(
        "{table} gives the estimates. The fit accounts for {share} of the variance of {response}.",
        table=cite(shown),
        share=percent(fit.summary.r_squared),
        response=notation.modelled,
    )
    if particulars(fit).selects or study.model.absorbed:
        lead = _("{table} gives the estimates.", table=cite(shown))
    conditional = of_kind(fit.notes, ConditionalOnSelection)
    flipped = [name for name in fit.design.names if name in fit.signs_from_shrinkage]
    signs = _(
        "For {terms} the sign comes from shrinkage: least squares on the same terms gives the opposite one.",
        terms=notation.terms.listed(flipped),
    )
    cited = (_("{figure} shows the data with the fitted line.", figure=cite(each)) for each in drawn)
    return [
        *_tuning(fit),
        *paragraph(
            _correlation(study, notation),
            lead,
            panel.explained(fit, notation) if study.model.absorbed else None,
            f_test(study),
            signs if flipped else None,
            *worded(conditional, notation.terms),
        ),
        shown,
        *([] if is_ridge(study) else paragraph(*achieved(study, notation.terms))),
        *_equations(study, notation),
        *paragraph(*cited),
        *drawn,
        *paragraph(*_checks(study)),
    ]


def is_the_baseline(study: Study) -> bool:
    """Whether the fit is the last column of a panel's baseline table, which then stands for it."""
    in_panel = study.model.structure.kind == "panel" and bool(study.model.absorbed)
    return in_panel and is_plain_least_squares(study) and _is_usual(study.fit) and bool(study.several.steps)


def after_baseline(study: Study, notation: Notation) -> list[Block]:
    if not is_the_baseline(study):
        return []
    return [*paragraph(panel.explained(study.fit, notation), *_checks(study)), *_equations(study, notation)]


def _tuning(fit: Fit) -> list[Block]:
    if _is_usual(fit):
        return []
    own = particulars(fit)
    figures = [block for block in own.blocks if isinstance(block, Figure)][:1]
    cited = (_("{figure} shows how the fit depends on its tuning.", figure=cite(each)) for each in figures)
    return [*paragraph(own.introduction, *cited), *figures]


def _correlation(study: Study, notation: Notation) -> str | None:
    if len(study.model.names) > 1 or study.model.absorbed:
        return None
    (pair,) = study.correlations.pairs
    term = notation.title(pair.b) if pair.b in study.described.variables else notation.terms(pair.b)
    return _(
        "The correlation of {response} with {term} is r = {r}.",
        response=notation.modelled,
        term=term,
        r=r_squared(pair.r, 3),
    )


def fitted_equation(fit: Fit, notation: Notation) -> list[Equation]:
    """It has more digits than the tables where large terms cancel."""
    digits = min(table_digits() + max(fit.cancelled_digits - 2, 0), DOUBLE_DIGITS)
    found = equation(
        notation.as_written(fit), notation.in_equations, partial(number, digits=digits), MAX_IN_EQUATION
    )
    return [panel.with_effects(fit.model, each) for each in found]


def _equations(study: Study, notation: Notation) -> list[Block]:
    if not (raw := fitted_equation(study.fit, notation)):
        return []
    standardized = standardized_equation(
        notation.as_written(study.fit), notation.in_equations, on_unit_scale, fewest=2
    )
    return [Paragraph(_("The fitted equation is:")), *raw, *([] if study.model.absorbed else standardized)]


def line(study: Study, notation: Notation) -> list[Figure]:
    """The points and the line of a simple regression, with the chapter's names on the axes."""
    fit = study.fit
    if fit.shrunken or fit.design.factors or study.model.absorbed or not (found := line_figure(fit)):
        return []
    term = fit.design.names[0]
    x = notation.with_unit(term) if term in study.described.variables else notation.terms(term)
    y = notation.response_axis if notation.response_column == fit.design.response else notation.modelled

    def chart() -> XYChart:
        drawn = found[0].chart()
        assert isinstance(drawn, XYChart)
        return replace(drawn, x=Axis(x), y=Axis(y))

    return [replace(found[0], chart=chart)]


def _checks(study: Study) -> Iterator[str]:
    """With a lagged response, Durbin–Watson misses autocorrelation, so its silence says nothing."""
    if study.ols and not study.ols.summary.rss:
        yield _("Least squares fits the data exactly, so there is no error to test against.")
    blind = first(study.findings, LaggedResponse) and not first(study.findings, Autocorrelation)
    if said := list(checks(study.residuals, in_order=study.model.structure.kind == "series" and not blind)):
        if study.dropped:
            yield _("The errors were checked in the model with all the terms.")
        yield from said
