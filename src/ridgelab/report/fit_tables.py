"""The tables and equations that every linear fit has."""

import math

import numpy as np

from ridgelab.estimators.fit import Fit
from ridgelab.estimators.tables import AnovaRow, Component, FitSummary, Term
from ridgelab.formula import INTERCEPT
from ridgelab.i18n import N_, _
from ridgelab.report import numbers
from ridgelab.report.document import Block, Name, Number, Paragraph, Table, linear_equation
from ridgelab.report.layout import MAX_ACROSS, Field, largest_first, table
from ridgelab.report.numbers import count, estimate, marked, number, p_value, r_squared
from ridgelab.report.phrases import Names

MACRO_DECIMALS = 7
"""What SPSS's RIDGEREG macro prints, so that users can check one against the other."""

_DIGITS = 5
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
        Field("k", lambda row: numbers.k_value(fit.settings.get("k")) if fit.method == "ridge" else None),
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


def coefficient_table(fit: Fit, caption: str) -> Table:
    names, decimals = Names(fit.model.labels), _decimals(fit)
    raw, level = _("Unstandardized"), numbers.brief(100 * fit.level, digits=6)
    interval = _("{level}% confidence interval", level=level)
    fields: list[Field[Term]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field("B", lambda row: marked(coefficient(row.estimate, decimals), row.mark), raw),
        Field("SE(B)", lambda row: estimate(row.std_error, decimals), raw),
        Field("Beta", lambda row: estimate(row.standardized, decimals)),
        Field("B/SE(B)" if fit.biased else "t", lambda row: estimate(row.statistic, decimals)),
        Field(_("p (shrunken)"), lambda row: p_value(row.p_shrunken)),
        Field(_("p (true)") if fit.biased else "p", lambda row: p_value(row.p_value)),
        Field(_("Lower"), lambda row: estimate(row.conf_low), interval),
        Field(_("Upper"), lambda row: estimate(row.conf_high), interval),
        Field(_("Tolerance"), lambda row: number(row.tolerance, digits=3)),
        Field("VIF", lambda row: estimate(row.vif)),
    ]
    rows = largest_first(fit.terms, lambda row: math.inf if row.term == INTERCEPT else row.standardized)
    return table(caption, rows, fields, [*_coefficient_notes(fit), order_note(rows, fit.terms)])


def _coefficient_notes(fit: Fit) -> list[str]:
    response = Names(fit.model.labels)(fit.model.response)
    notes = [_("Response: {response}. Beta is the standardized coefficient.", response=response)]
    if any(not math.isnan(row.p_shrunken) for row in fit.terms):
        notes.append(
            _(
                "p (shrunken) is the two-sided t probability of B/SE(B). It is about the shrunken "
                "coefficient, and does not test that the true one is zero."
            )
        )
    if fit.biased and any(not math.isnan(row.p_value) for row in fit.terms):
        notes.append(
            _(
                "p (true) is the exact test that the true coefficient is zero, which is the least-squares "
                "test. Stars follow it, except where shrinkage has changed the sign."
            )
        )
    return [*notes, marks_note()] if any(row.mark for row in fit.terms) else notes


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
    return table(caption, list(enumerate(fit.canonical, 1)), fields, [note])


def equations(fit: Fit) -> list[Block]:
    """The fitted equation in the original units, then in standardized ones. None is shown if too long."""
    raw = raw_equation(fit)
    if not (raw and fit.model.intercept and fit.estimate.in_fit.any()):
        return raw
    terms = [(cell, Name(row.term, star=True)) for row in fit.terms if (cell := estimate(row.standardized))]
    return [
        *raw,
        Paragraph(_("With every variable standardized (marked *), it is:")),
        linear_equation(Name(fit.model.response, hat=True, star=True), terms),
    ]


def raw_equation(fit: Fit, lead: str | None = None) -> list[Block]:
    if len(fit.model.names) > MAX_ACROSS:
        return []
    digits = _equation_digits(fit)
    terms = [
        (cell, None if row.term == INTERCEPT else Name(row.term))
        for row in fit.terms
        if (cell := number(row.estimate, decimals=3, digits=digits))
    ]
    return [
        Paragraph(lead or _("In the original units, the fitted equation is:")),
        linear_equation(Name(fit.model.response, hat=True), terms),
    ]


def _equation_digits(fit: Fit) -> int:
    """Enough digits for the printed equation to give the fitted values where large terms cancel."""
    scaling = fit.estimate.spectrum.scaling
    spread = scaling.response_length / math.sqrt(scaling.total_weight)
    largest = float(np.abs(fit.estimate.slopes * scaling.means).max(initial=spread))
    cancelled = math.ceil(math.log10(largest / spread)) if spread else 0
    return min(max(_DIGITS, 4 + cancelled), numbers.DOUBLE_DIGITS)
