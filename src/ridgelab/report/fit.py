"""The report of any linear fit, and its tables and equations.

What is particular to an estimator comes from `report.estimators`.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import starmap

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import AnovaRow, Coefficient, Component
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.tree import Call, Name
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN, FitSummary
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.report.document import (
    Block,
    Cell,
    Document,
    Equation,
    Number,
    Paragraph,
    Table,
    linear_equation,
)
from ridgelab.report.estimators import Particulars, logistic
from ridgelab.report.expressions import fitted, standardized, term_math
from ridgelab.report.layout import (
    MAX_ACROSS,
    MAX_TABLE_TERMS,
    Field,
    largest_first,
    order_note,
    table,
    unabsorbed,
)
from ridgelab.report.look import current_look
from ridgelab.report.method_names import wording_of
from ridgelab.report.numbers import (
    DOUBLE_DIGITS,
    USUAL_DIGITS,
    Format,
    count,
    estimate,
    fixed,
    k_value,
    note_of_stars,
    number,
    p_value,
    r_squared,
    starred_p,
)
from ridgelab.report.page import model_page, own_findings
from ridgelab.report.phrases import Names, confidence_title, joined, paragraph
from ridgelab.report.wording import bullets

MACRO_DECIMALS = 7
"""What SPSS's RIDGEREG macro prints, so that users can check one against the other."""

_DIGITS = 5
"""The significant digits of a coefficient in the original units."""

_LOG_ODDS = Call("logit", (Name("P"),))

_TESTS = {
    "series": (
        N_("Series test"),
        N_("The series test allows for the rows' trends and their order in time, and has its own estimates."),
    ),
    "cluster": (
        N_("Cluster-robust test"),
        N_("The cluster-robust test allows for the rows' groups, and for each period of a pooled panel."),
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
_UNSHRUNKEN = {
    False: (
        N_("Maximum likelihood"),
        N_("A shrunken coefficient has no test, so these are Wald's tests of the fit with no shrinkage."),
    ),
    True: (
        N_("Firth's method"),
        N_("A shrunken coefficient has no test, so these are the penalized tests of Firth's fit."),
    ),
}
_SOURCES = {"regression": N_("Regression"), "residual": N_("Residual"), "total": N_("Total")}


def document(fit: Fit) -> Document:
    own = particulars(fit)
    return model_page(own.title, fit.data, body(fit), fit.estimator.replace("-", "_"), own.options)


def particulars(fit: Fit) -> Particulars:
    """A family other than the Gaussian and the binomial has one wording for all its estimators."""
    module = wording_of(fit.estimator if fit.family in (GAUSSIAN, BINOMIAL) else fit.family.name)
    own: Particulars = module.particulars(fit)
    return own


def is_least_squares(fit: Fit) -> bool:
    """Whether its estimator neither shrinks nor selects."""
    return not (fit.biased or particulars(fit).selects)


def body(fit: Fit) -> list[Block]:
    own, gaussian = particulars(fit), fit.family == GAUSSIAN
    return [
        *paragraph(own.introduction),
        *own.opening,
        *_goodness_tables(fit),
        coefficient_table(fit, _("Coefficients")),
        *test_tables(fit),
        *bullets(own_findings(fit), Names(fit.data.labels)),
        *(_equations(fit) if gaussian else raw_equation(fit) if fit.family == BINOMIAL else []),
        *([canonical_table(fit, _("Canonical form"))] if fit.canonical else []),
        *own.blocks,
    ]


def coefficient(value: float, decimals: int = 3) -> Number | None:
    """A coefficient in the original units."""
    return number(value, decimals=decimals, digits=_DIGITS)


def odds_ratio(value: float) -> Number | None:
    """With enough decimals to show two digits of its distance from 1."""
    distance = abs(value - 1)
    return estimate(value, min(math.ceil(-math.log10(distance)) + 1, 10) if 0 < distance < 0.01 else 3)


def _decimals(fit: Fit) -> int:
    return MACRO_DECIMALS if fit.ridge_k is not None and fit.family == GAUSSIAN else 3


def _goodness_tables(fit: Fit) -> list[Table]:
    """A family that is not known here opens with its own."""
    if fit.family != GAUSSIAN:
        return logistic.goodness_tables(fit) if fit.family == BINOMIAL else []
    return [summary_table(fit, _("Model summary")), anova_table(fit, _("Analysis of variance"))]


def summary_table(fit: Fit, caption: str) -> Table:
    decimals = _decimals(fit)
    places = max(decimals, 4)
    absorbed = fit.summary.within_r_squared is not None
    name = "R²" if fit.summary.centred else _("Uncentred R²")
    fields: list[Field[FitSummary]] = [
        Field("n", lambda row: count(row.n)),
        Field("k", lambda row: k_value(fit.ridge_k)),
        Field("R", lambda row: r_squared(row.r, places)),
        Field(_("Overall R²") if absorbed else name, lambda row: r_squared(row.r_squared, places)),
        Field(_("Adjusted R²"), lambda row: r_squared(row.adj_r_squared, places)),
        Field(_("Within R²"), lambda row: r_squared(row.within_r_squared, places)),
        Field(_("Standard error of the estimate"), lambda row: estimate(row.sigma, decimals)),
        Field(_("Effective df"), lambda row: estimate(row.effective_df) if fit.biased else None),
        Field("AIC", lambda row: None if fit.biased else fixed(row.aic, 2)),
        Field("BIC", lambda row: None if fit.biased else fixed(row.bic, 2)),
    ]
    note = _("The overall R² counts the absorbed effects. The within R² is of the variance that they leave.")
    return table(caption, [fit.summary], fields, [note] if absorbed else [], stubs=0)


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


def _by_beta(row: Coefficient) -> float:
    return row.standardized


def _in_order(
    rows: Sequence[Coefficient], size: Callable[[Coefficient], float] = _by_beta, limit: int = MAX_TABLE_TERMS
) -> Sequence[Coefficient]:
    return largest_first(rows, lambda row: math.inf if row.term == INTERCEPT else size(row), limit + 1)


def terms_table(
    fit: Fit,
    caption: str,
    fields: Iterable[Field[Coefficient]],
    notes: Iterable[str | None],
    *,
    size: Callable[[Coefficient], float] = _by_beta,
    limit: int = MAX_TABLE_TERMS,
    foot: Iterable[Sequence[Cell]] = (),
) -> Table:
    """The table of coefficients: these `fields`, and then any of the estimator's own.

    Of more terms than `limit`, a page lists the constant and those of the largest `size`.
    """

    def own_field(name: str, values: Sequence[float]) -> Field[Coefficient]:
        by_term = dict(zip(fit.design.names, values, strict=True))
        return Field(name.upper(), lambda row: estimate(by_term.get(row.term)))

    rows = _in_order(terms := unabsorbed(fit.terms, fit.design, fit.data.findings), size, limit)
    fields = [*fields, *starmap(own_field, fit.tables.by_term().items())]
    return table(caption, rows, fields, [*notes, order_note(rows, terms)], preview=limit + 1, foot=foot)


def ratio_note() -> str:
    return _("B/SE describes the shrunken coefficient, and does not test that the true one is zero.")


def coefficient_table(fit: Fit, caption: str) -> Table:
    """With SPSS's columns. A p stands only beside the estimate that it tested: `test_tables` has the rest."""
    names, decimals = Names(fit.data.labels), _decimals(fit)
    raw, interval = _("Unstandardized"), confidence_title(fit.level)
    classical = fit.summary.test and not getattr(fit.tables, "errors", None)
    has_stars = not (fit.shrunken or classical)
    odds, firth = fit.family == BINOMIAL, logistic.is_firths(fit)
    raw, statistic = "" if odds else raw, "B/SE(B)" if fit.biased else "t" if fit.family == GAUSSIAN else "z"
    fields: list[Field[Coefficient]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field("B", lambda row: coefficient(row.estimate, decimals), raw),
        Field("SE(B)", lambda row: estimate(row.std_error, decimals), raw),
        Field("Beta", lambda row: None if odds and not fit.biased else estimate(row.standardized, decimals)),
        Field(
            statistic, lambda row: None if firth and not fit.shrunken else estimate(row.statistic, decimals)
        ),
        Field(
            _("p (classical)") if classical else "p",
            lambda row: None if fit.shrunken else (starred_p if has_stars else p_value)(row.p_value),
        ),
        Field(_("Odds ratio"), lambda row: odds_ratio(row.odds_ratio)),
        Field(_("Lower"), lambda row: odds_ratio(row.odds_low) if odds else estimate(row.conf_low), interval),
        Field(
            _("Upper"), lambda row: odds_ratio(row.odds_high) if odds else estimate(row.conf_high), interval
        ),
        Field(_("Tolerance"), lambda row: None if odds else number(row.tolerance, digits=3)),
        Field("VIF", lambda row: estimate(row.vif)),
    ]
    independent = _("The classical p and interval take the rows as independent.")
    response = names(fit.design.response)
    notes = [
        logistic.table_note(fit)
        if odds
        else _("Response: {response}. Beta is the standardized coefficient.", response=response),
        ratio_note() if fit.shrunken and fit.covariance_factor is not None else None,
        independent if classical and not fit.shrunken else particulars(fit).errors,
        note_of_stars(row.p_value for row in fit.terms) if has_stars else None,
    ]
    return terms_table(fit, caption, fields, notes)


def test_tables(fit: Fit) -> list[Table]:
    """The test that suits the rows or, for a shrunken fit of independent rows, that of least squares."""
    if not (fit.shrunken or fit.summary.test):
        return []
    test, names, interval = fit.summary.test, Names(fit.data.labels), confidence_title(1 - SIGNIFICANCE)

    def p_of(row: Coefficient) -> float:
        return row.p_test if test else row.p_value

    fields: list[Field[Coefficient]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("Estimate"), lambda row: coefficient(row.test_estimate)),
        Field(_("Lower"), lambda row: estimate(row.test_low), interval),
        Field(_("Upper"), lambda row: estimate(row.test_high), interval),
        Field("p", lambda row: starred_p(p_of(row))),
    ]
    rows = [row for row in _in_order(fit.terms) if not math.isnan(p_of(row))]
    if not rows:
        return []
    among_all = test and fit.whole is not None and fit.whole.slopes is not None
    scope = _("That test is made in the model with all the terms, including those left out here.")
    unsaved = _(
        "The fit was saved without those estimates, so these p-values are not about its coefficients."
    )
    title, meaning = _TESTS[test] if test or fit.family == GAUSSIAN else _UNSHRUNKEN[logistic.is_firths(fit)]
    notes = [
        joined(
            _(meaning),
            scope if among_all else None,
            unsaved if all(math.isnan(row.test_estimate) for row in rows) else None,
        ),
        note_of_stars(map(p_of, rows)),
    ]
    return [table(_("{test}: estimates and tests", test=_(title)), rows, fields, notes)]


def test_title(test: str | None) -> str:
    """At the head of a table or of its columns. None is the classical test."""
    return _(_TESTS[test][0])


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


def equation(fit: Fit, symbols: Mapping[str, str], show: Format, limit: int) -> list[Equation]:
    """In the original units, without the slopes of 0. There is none with more than `limit` terms."""
    slopes = [pair for pair in zip(fit.slopes.tolist(), fit.design.features, strict=True) if pair[0]]
    if len(slopes) > limit:
        return []
    constant = [(fit.intercept, None)] if fit.design.intercept else []
    terms = [*constant, *((slope, term_math(feature, symbols)) for slope, feature in slopes)]
    left = term_math(_LOG_ODDS, {}) if fit.family == BINOMIAL else fitted(term_math(fit.design.left, symbols))
    return [linear_equation(left, [(cell, term) for value, term in terms if (cell := show(value))])]


def standardized_equation(fit: Fit, symbols: Mapping[str, str], show: Format, fewest: int) -> list[Block]:
    """What follows `equation`, if that has a constant and at least `fewest` terms."""
    terms = [
        (cell, standardized(term_math(feature, symbols)))
        for feature, value in zip(fit.design.features, fit.standardized.tolist(), strict=True)
        if value and (cell := show(value))
    ]
    if not fit.design.intercept or len(terms) < fewest:
        return []
    return [
        Paragraph(_("With every variable standardized (marked *), it is:")),
        linear_equation(standardized(fitted(term_math(fit.design.left, symbols))), terms),
    ]


def raw_equation(fit: Fit) -> list[Block]:
    """The equation of a single fit, with enough digits to give the fitted values where large terms cancel."""
    digits = min(max(_DIGITS, USUAL_DIGITS + fit.cancelled_digits), DOUBLE_DIGITS)
    shown = equation(fit, current_look().symbols, partial(number, decimals=3, digits=digits), MAX_ACROSS)
    lead = N_("In the original units, the fitted equation is:")
    if fit.data.described.get("absorbed"):
        lead = N_(
            "In the original units, and with the absorbed effects at their average, the fitted equation is:"
        )
    return [Paragraph(_(lead)), *shown] if shown else []


def _equations(fit: Fit) -> list[Block]:
    raw = raw_equation(fit)
    return [*raw, *standardized_equation(fit, current_look().symbols, estimate, fewest=1)] if raw else []
