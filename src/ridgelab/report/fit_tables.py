"""The tables and equations that every linear fit has."""

import math
from collections.abc import Sequence

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import AnovaRow, Coefficient, Component, FitSummary
from ridgelab.model.formula import INTERCEPT
from ridgelab.numerics.significance import SIGNIFICANCE, mark
from ridgelab.report import numbers
from ridgelab.report.document import Block, Number, Paragraph, Table, linear_equation
from ridgelab.report.expressions import fitted, standardized, term_math
from ridgelab.report.layout import MAX_ACROSS, Field, largest_first, table
from ridgelab.report.look import current_look
from ridgelab.report.numbers import count, estimate, marked, number, p_value, r_squared
from ridgelab.report.phrases import Names, joined

MACRO_DECIMALS = 7
"""What SPSS's RIDGEREG macro prints, so that users can check one against the other."""

_DIGITS = 5
_TESTS = {
    "series": (
        N_("Series test"),
        N_("The series test allows for the rows' trends and their order in time, and has its own estimates."),
    ),
    "cluster": (
        N_("Cluster-robust test"),
        N_("The cluster-robust test allows for the rows' groups, and for each period of a panel."),
    ),
    "robust": (
        N_("Robust test"),
        N_("The robust test takes the larger of the classical p and that by HC3 standard errors."),
    ),
    None: (
        N_("Least squares"),
        N_("A shrunken coefficient has no test, so these are the classical tests of least squares."),
    ),
}
_SOURCES = {"regression": N_("Regression"), "residual": N_("Residual"), "total": N_("Total")}


def marks_note() -> str:
    return _("* p < 0.05, ** p < 0.01 (two-sided).")


def order_note(shown: object, given: object) -> str | None:
    """The note for a table whose rows `largest_first` has put in another order."""
    return None if shown is given else _("There are many terms, so the largest come first.")


def coefficient(value: float, decimals: int = 3) -> Number | None:
    """A coefficient in the original units."""
    return number(value, decimals=decimals, digits=_DIGITS)


def _decimals(fit: Fit) -> int:
    return MACRO_DECIMALS if fit.method == "ridge" else 3


def summary_table(fit: Fit, caption: str) -> Table:
    decimals = _decimals(fit)
    places = max(decimals, 4)
    fields: list[Field[FitSummary]] = [
        Field("n", lambda row: count(row.n)),
        Field(
            "k", lambda row: numbers.k_value(vars(fit.settings).get("k")) if fit.method == "ridge" else None
        ),
        Field("R", lambda row: r_squared(row.r, places)),
        Field(
            "R²" if fit.summary.centred else _("Uncentred R²"), lambda row: r_squared(row.r_squared, places)
        ),
        Field(_("Adjusted R²"), lambda row: r_squared(row.adj_r_squared, places)),
        Field(_("Standard error of the estimate"), lambda row: estimate(row.sigma, decimals)),
        Field(_("Effective df"), lambda row: estimate(row.effective_df) if fit.biased else None),
        Field("AIC", lambda row: None if fit.biased else numbers.fixed(row.aic, 2)),
        Field("BIC", lambda row: None if fit.biased else numbers.fixed(row.bic, 2)),
    ]
    return table(caption, [fit.summary], fields, stubs=0)


def anova_table(fit: Fit, caption: str) -> Table:
    fields: list[Field[AnovaRow]] = [
        Field(_("Source"), lambda row: _(_SOURCES[row.source])),
        Field(_("Sum of squares"), lambda row: estimate(row.sum_of_squares)),
        Field(_("df"), lambda row: count(row.df)),
        Field(_("Mean square"), lambda row: estimate(row.mean_square)),
        Field("F", lambda row: estimate(row.f, _decimals(fit))),
        Field("p", lambda row: p_value(row.p_value)),
    ]
    approximate = fit.shrunken and not math.isnan(fit.summary.f)
    note = _("F is formed as for least squares, so its p is only approximate for a shrunken fit.")
    return table(caption, fit.anova, fields, [note] if approximate else [])


def _in_order(fit: Fit) -> Sequence[Coefficient]:
    return largest_first(fit.terms, lambda row: math.inf if row.term == INTERCEPT else row.standardized)


def _interval_title(level: float) -> str:
    return _("{level}% confidence interval", level=numbers.brief(100 * level, digits=6))


def coefficient_table(fit: Fit, caption: str) -> Table:
    """A p stands only beside the estimate that it tested. `test_tables` has the others."""
    names, decimals, rows = Names(fit.data.labels), _decimals(fit), _in_order(fit)
    raw, interval = _("Unstandardized"), _interval_title(fit.level)
    starred = not (fit.shrunken or fit.summary.test)
    classical = fit.summary.test and not vars(fit.tables).get("errors")
    fields: list[Field[Coefficient]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field("B", lambda row: coefficient(row.estimate, decimals), raw),
        Field("SE(B)", lambda row: estimate(row.std_error, decimals), raw),
        Field("Beta", lambda row: estimate(row.standardized, decimals)),
        Field("B/SE(B)" if fit.biased else "t", lambda row: estimate(row.statistic, decimals)),
        Field(
            _("p (classical)") if classical else "p",
            lambda row: None if fit.shrunken else marked(p_value(row.p_value), row.mark * starred),
        ),
        Field(_("Lower"), lambda row: estimate(row.conf_low), interval),
        Field(_("Upper"), lambda row: estimate(row.conf_high), interval),
        Field(_("Tolerance"), lambda row: number(row.tolerance, digits=3)),
        Field("VIF", lambda row: estimate(row.vif)),
        *(further_field(fit, name, values) for name, values in fit.tables.by_term().items()),
    ]
    ratio = _("B/SE describes the shrunken coefficient, and does not test that the true one is zero.")
    notes = [
        _("Response: {response}. Beta is the standardized coefficient.", response=names(fit.design.response)),
        ratio if fit.shrunken and fit.covariance_factor is not None else None,
        _("The classical p and interval take the rows as independent.")
        if classical and not fit.shrunken
        else None,
        marks_note() if starred and any(row.mark for row in rows) else None,
        order_note(rows, fit.terms),
    ]
    return table(caption, rows, fields, notes)


def test_tables(fit: Fit) -> list[Table]:
    """The test that suits the rows or, for a shrunken fit of independent rows, that of least squares."""
    if not (fit.shrunken or fit.summary.test):
        return []
    test, names, interval = fit.summary.test, Names(fit.data.labels), _interval_title(1 - SIGNIFICANCE)

    def p_of(row: Coefficient) -> float:
        return row.p_test if test else row.p_value

    fields: list[Field[Coefficient]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("Estimate"), lambda row: coefficient(row.test_estimate)),
        Field(_("Lower"), lambda row: estimate(row.test_low), interval),
        Field(_("Upper"), lambda row: estimate(row.test_high), interval),
        Field("p", lambda row: marked(p_value(p_of(row)), mark(p_of(row)))),
    ]
    rows = [row for row in _in_order(fit) if not math.isnan(p_of(row))]
    among_all = test and fit.whole is not None and fit.whole.slopes is not None
    scope = _("That test is made in the model with all the terms, including those left out here.")
    unsaved = _(
        "The fit was saved without those estimates, so these p-values are not about its coefficients."
    )
    notes = [
        joined(
            _(_TESTS[test][1]),
            scope if among_all else None,
            unsaved if all(math.isnan(row.test_estimate) for row in rows) else None,
        ),
        marks_note() if any(mark(p_of(row)) for row in rows) else None,
    ]
    return (
        [table(_("{test}: estimates and tests", test=test_title(test)), rows, fields, notes)] if rows else []
    )


def test_title(test: str | None) -> str:
    """At the head of a table or of its columns. None is the classical test."""
    return _(_TESTS[test][0])


def further_field(fit: Fit, name: str, values: Sequence[float]) -> Field[Coefficient]:
    by_term = dict(zip(fit.design.names, values, strict=True))
    return Field(name.upper(), lambda row: estimate(by_term.get(row.term)))


def canonical_table(fit: Fit, caption: str) -> Table:
    fields: list[Field[tuple[int, Component]]] = [
        Field(_("Component"), lambda row: count(row[0])),
        Field(_("Eigenvalue"), lambda row: number(row[1].eigenvalue)),
        Field(_("Least-squares coefficient"), lambda row: number(row[1].ols_coefficient)),
        Field(_("Share kept"), lambda row: number(row[1].shrinkage)),
        Field(_("Shrunken coefficient"), lambda row: number(row[1].coefficient)),
    ]
    note = _(
        "The components are the eigenvectors of the predictors' correlation matrix, and the coefficients "
        "are standardized."
    )
    return table(caption, list(enumerate(fit.canonical or (), 1)), fields, [note])


def equations(fit: Fit) -> list[Block]:
    """The fitted equation in the original units, then in standardized ones. None is shown if too long."""
    raw = raw_equation(fit)
    if not (raw and fit.design.intercept and fit.slopes.any()):
        return raw
    symbols = current_look().symbols
    terms = [
        (cell, standardized(term_math(feature, symbols)))
        for feature, value in zip(fit.design.features, fit.standardized.tolist(), strict=True)
        if value and (cell := estimate(value))
    ]
    return [
        *raw,
        Paragraph(_("With every variable standardized (marked *), it is:")),
        linear_equation(standardized(fitted(term_math(fit.design.left, symbols))), terms),
    ]


def raw_equation(fit: Fit, lead: str | None = None) -> list[Block]:
    """It has enough digits to give the fitted values where large terms cancel. A slope of 0 is left out."""
    slopes = [pair for pair in zip(fit.slopes.tolist(), fit.design.features, strict=True) if pair[0]]
    if len(slopes) > MAX_ACROSS:
        return []
    digits, symbols = (
        min(max(_DIGITS, 4 + fit.cancelled_digits), numbers.DOUBLE_DIGITS),
        current_look().symbols,
    )
    terms = [
        (cell, feature and term_math(feature, symbols))
        for value, feature in [*([(fit.intercept, None)] * fit.design.intercept), *slopes]
        if (cell := number(value, decimals=3, digits=digits))
    ]
    return [
        Paragraph(lead or _("In the original units, the fitted equation is:")),
        linear_equation(fitted(term_math(fit.design.left, symbols)), terms),
    ]
