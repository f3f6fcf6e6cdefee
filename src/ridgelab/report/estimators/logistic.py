"""Logistic regression, and the goodness of any fit of a yes or a no."""

import math

from ridgelab.common.i18n import N_, _, current_language
from ridgelab.findings.logistic import SeparatedRows
from ridgelab.fitting.fit import Fit
from ridgelab.model.event import probability_of
from ridgelab.model.problem.family import BINOMIAL, LogisticSummary
from ridgelab.report.document import Table
from ridgelab.report.estimators import Particulars
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import brief, count, estimate, fixed, k_value, p_clause, p_value, r_squared
from ridgelab.report.phrases import joined
from ridgelab.report.reproduce import unless_usual

NAME = N_("Logistic regression")


def particulars(fit: Fit) -> Particulars:
    summary = _summary(fit)
    asked = summary.firth and not any(isinstance(note, SeparatedRows) for note in fit.notes)
    options = {"level": unless_usual(fit.level), "firth": asked, "family": None}  # It is implied.
    introduction = joined(
        _(
            "The event occurs in {events} of {n} observations.",
            events=count(summary.events),
            n=count(summary.n),
        ),
        None if math.isnan(summary.p_value) else model_test(summary),
    )
    title = _("Logistic regression by Firth's method") if summary.firth else _(NAME)
    return Particulars(title, introduction, options)


def _summary(fit: Fit) -> LogisticSummary:
    summary: object = fit.summary
    assert isinstance(summary, LogisticSummary)
    return summary


def is_firths(fit: Fit) -> bool:
    return fit.family == BINOMIAL and _summary(fit).firth


def table_note(fit: Fit) -> str:
    """For the table of coefficients."""
    probability = probability_of(fit.design, _summary(fit).event)
    if is_firths(fit):
        tests = _("Tests and intervals are by the penalized profile likelihood.")
    else:
        tests = _("Tests and intervals are Wald's.")
    return joined(
        _("B is in log odds of {probability}, and the odds ratio is exp(B).", probability=probability),
        _("Beta is B times the term's standard deviation.") if fit.biased else None,
        None if fit.shrunken else tests,
    )


def model_test(summary: LogisticSummary) -> str:
    ratio = f"χ²({summary.df_model}) = {brief(summary.chi_squared, 4)}"
    test = ("，" if current_language() == "zh" else ", ").join([ratio, p_clause(summary.p_value)])
    if summary.firth:
        return _("The penalized likelihood-ratio test of all the terms gives {test}.", test=test)
    return _("The likelihood-ratio test of all the terms gives {test}.", test=test)


def goodness_tables(fit: Fit) -> list[Table]:
    summary = _summary(fit)
    fields: list[Field[LogisticSummary]] = [
        Field("n", lambda row: count(row.n)),
        Field(_("Events"), lambda row: count(row.events)),
        Field("k", lambda row: k_value(fit.ridge_k)),
        Field(_("−2 log-likelihood"), lambda row: estimate(row.deviance)),
        Field(_("Cox–Snell R²"), lambda row: r_squared(row.cox_snell)),
        Field(_("Nagelkerke R²"), lambda row: r_squared(row.nagelkerke)),
        Field("AUC", lambda row: r_squared(row.auc)),
        Field(_("Effective df"), lambda row: estimate(row.effective_df) if fit.biased else None),
        Field("AIC", lambda row: fixed(row.aic, 2)),
        Field("BIC", lambda row: fixed(row.bic, 2)),
    ]
    note = _("The AUC is of the rows that were fitted, and will be lower for new ones.")
    return [table(_("Model summary"), [summary], fields, [note], stubs=0), *_tests_tables(summary)]


def _tests_tables(summary: LogisticSummary) -> list[Table]:
    ratio = _("Penalized likelihood ratio") if summary.firth else _("Likelihood ratio")
    calibration = summary.hosmer_lemeshow, summary.hosmer_lemeshow_df, summary.hosmer_lemeshow_p
    of_terms = summary.chi_squared, summary.df_model, summary.p_value
    tests = [(ratio, *of_terms), (_("Hosmer–Lemeshow"), *calibration)]
    fields: list[Field[tuple[str, float, int, float]]] = [
        Field(_("Test"), lambda row: row[0]),
        Field("χ²", lambda row: estimate(row[1])),
        Field(_("df"), lambda row: count(row[2])),
        Field("p", lambda row: p_value(row[3])),
    ]
    note = _("A small p in the Hosmer–Lemeshow test means that the probabilities do not match the outcomes.")
    notes = [note] if summary.hosmer_lemeshow_df else []
    rows = [row for row in tests if not math.isnan(row[3])]
    return [table(_("Tests of the model"), rows, fields, notes)] if rows else []
