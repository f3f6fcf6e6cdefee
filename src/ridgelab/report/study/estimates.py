"""The one fit: its table, its equation, and the checks on its errors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ridgelab.common.i18n import _
from ridgelab.findings.inference import LaggedResponse
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.findings.residuals import Autocorrelation, InfluentialRows, OutlyingRows
from ridgelab.findings.selection import ConditionalOnSelection
from ridgelab.fitting.fit import Fit
from ridgelab.report.charts import Axis, Points, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Equation, Figure, Heading, Number, Paragraph, Table
from ridgelab.report.estimators.ols import line_figure
from ridgelab.report.fit import equation, particulars, standardized_equation
from ridgelab.report.numbers import DOUBLE_DIGITS, number, percent, r_squared, table_digits
from ridgelab.report.phrases import paragraph
from ridgelab.report.residuals import checks
from ridgelab.report.study import panel, several
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.diagnosis import f_test
from ridgelab.report.study.notation import MAX_IN_EQUATION, Notation
from ridgelab.report.study.shape import is_the_baseline, is_usual, simple_regression
from ridgelab.report.study.steadiness import achieved
from ridgelab.report.study.tables import coefficients, on_unit_scale, with_tuning
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.study import Study


def fit_title(study: Study) -> str:
    if study.fit.shrunken or not is_usual(study.fit):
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
    shown, drawn = coefficient_table(study, notation), line(study, fit, notation)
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
        *drawn,
        *paragraph(*_checks(study)),
    ]


def steps_title(study: Study) -> str:
    if simple_regression(study):
        return _("Simple linear regression")
    return _("Hierarchical regression") if study.options.blocks else _("Baseline regression")


def steps(study: Study, notation: Notation) -> list[Block]:
    """Where its last column is the fit, what is said of the fit follows it."""
    table = several.steps(study, notation)
    if not is_the_baseline(study):
        return table
    explained = panel.explained(study.fit, notation) if study.model.absorbed else None
    checks = paragraph(explained, *_checks(study))
    if (simple := simple_regression(study)) is None:
        return [*table, *checks]
    lead = _(
        "By itself, {term} accounts for {share} of the variance of {response}.",
        term=_by_name(study, notation, simple.design.names[0]),
        share=percent(simple.summary.r_squared),
        response=notation.modelled,
    )
    return [
        *paragraph(lead, _("The fitted equation is:")),
        *fitted_equation(simple, notation),
        *line(study, simple, notation),
        Heading(_("Multiple linear regression")),
        *table,
        *_equations(study, notation),
        *checks,
    ]


def _tuning(fit: Fit) -> list[Block]:
    if is_usual(fit):
        return []
    own = particulars(fit)
    figures = [block for block in own.blocks if isinstance(block, Figure)][:1]
    cited = (_("{figure} shows how the fit depends on its tuning.", figure=cite(each)) for each in figures)
    return [*paragraph(own.introduction, *cited), *figures]


def _correlation(study: Study, notation: Notation) -> str | None:
    if len(study.model.names) > 1 or study.model.absorbed:
        return None
    (pair,) = study.correlations.pairs
    return _(
        "The correlation of {response} with {term} is r = {r}.",
        response=notation.modelled,
        term=_by_name(study, notation, pair.b),
        r=r_squared(pair.r, 3),
    )


def _by_name(study: Study, notation: Notation, term: str) -> str:
    named = term in study.described.variables
    return notation.title(term) if named else Notation(study, assign=False).terms(term)


def fitted_equation(fit: Fit, notation: Notation) -> list[Equation]:
    """It has more digits than the tables where large terms cancel."""
    digits = min(table_digits() + max(fit.cancelled_digits - 2, 0), DOUBLE_DIGITS)
    found = equation(
        notation.as_written(fit), notation.in_equations, partial(number, digits=digits), MAX_IN_EQUATION
    )
    return [panel.with_effects(fit.model, each) for each in found]


def _beta(value: float) -> Number | None:
    """An equation shows its sign, so one that would round to 0 keeps a digit."""
    shown = on_unit_scale(value)
    return number(value, digits=1) if shown and not shown.text.strip("0.") else shown


def _equations(study: Study, notation: Notation) -> list[Block]:
    if not (raw := fitted_equation(study.fit, notation)):
        return []
    standardized = standardized_equation(
        notation.as_written(study.fit), notation.in_equations, _beta, fewest=2
    )
    # A series and a shrunken fit are reported by both. For the others, a table of estimates has the βs.
    both = study.model.structure.kind == "series" or study.fit.shrunken or is_the_baseline(study)
    shown = standardized if both and not study.model.absorbed else []
    return [Paragraph(_("The fitted equation is:")), *raw, *shown]


def outliers(study: Study) -> dict[int, str]:
    """The labels of the rows that the notes tell of, and of the named row that is fitted worst."""
    rows = study.accuracy.rows
    found = of_kind(study.findings, OutlyingRows, InfluentialRows)
    numbers = [row for each in found for row in each.rows][:MAX_LISTED]
    if study.accuracy.named:
        numbers.append(max(rows, key=lambda row: abs(row.error)).row)
    return {row.row: row.label for row in rows if row.row in numbers}


def line(study: Study, fit: Fit, notation: Notation) -> list[Block]:
    """The points and the line of a simple regression, with the chapter's names on the axes and outliers."""
    if fit.shrunken or fit.design.factors or study.model.absorbed or not (found := line_figure(fit)):
        return []
    term = fit.design.names[0]
    x = notation.with_unit(term) if term in study.described.variables else _by_name(study, notation, term)
    y = notation.response_axis if notation.response_column == fit.design.response else notation.modelled

    def chart() -> XYChart:
        drawn = found[0].chart()
        assert isinstance(drawn, XYChart)
        *layers, points = drawn.layers
        named, rows = outliers(study), sorted(row.row for row in study.accuracy.rows)
        if isinstance(points, Points) and len(points.x) == len(rows) == study.model.rows_used:
            points = replace(points, labels=[named.get(row, "") for row in rows])
        return replace(drawn, x=Axis(x), y=Axis(y), layers=[*layers, points])

    figure = replace(found[0], chart=chart)
    return [Paragraph(_("{figure} shows the data with the fitted line.", figure=cite(figure))), figure]


def _checks(study: Study) -> Iterator[str]:
    """With a lagged response, Durbin–Watson misses autocorrelation, so its silence says nothing."""
    if study.ols and not study.ols.summary.rss:
        yield _("Least squares fits the data exactly, so there is no error to test against.")
    blind = first(study.findings, LaggedResponse) and not first(study.findings, Autocorrelation)
    if said := list(checks(study.residuals, in_order=study.model.structure.kind == "series" and not blind)):
        if study.dropped:
            yield _("The errors were checked in the model with all the terms.")
        yield from said
