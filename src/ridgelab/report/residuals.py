"""The report of the residual diagnostics."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.i18n import _
from ridgelab.findings import Finding
from ridgelab.findings.residuals import Autocorrelation, NonNormal, UnequalVariance
from ridgelab.fitting.diagnostics.residuals import Residuals
from ridgelab.fitting.diagnostics.unequal_variance import RobustTerm
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.fit import particulars
from ridgelab.report.layout import Field, by_size, table, unabsorbed
from ridgelab.report.numbers import (
    Format,
    brief,
    count,
    estimate,
    fixed,
    note_of_stars,
    p_clause,
    p_value,
    starred,
)
from ridgelab.report.page import model_page
from ridgelab.report.phrases import Names, bracketed, listed, paragraph
from ridgelab.report.residual_figures import figures
from ridgelab.report.wording import bullets

MAX_SHOWN_ROWS = 50
"""A page lists this many rows of residuals. Excel, CSV and JSON hold all that the result has."""


def document(result: Residuals) -> Document:
    fit = result.fit
    own = particulars(fit)
    method = fit.method if fit.ridge_k is None else None  # A k alone asks for ridge.
    options = {"method": method, **own.options} if fit.biased else {}
    options["all_rows"] = result.complete and result.thinned
    blocks = [*paragraph(own.introduction if fit.biased else None), *body(result)]
    return model_page(_("Residual diagnostics"), result.model, blocks, "residuals", options)


def body(result: Residuals) -> list[Block]:
    return [
        *verdict(result),
        *test_tables(result),
        *_robust_tables(result),
        *_row_tables(result),
        *figures(result),
    ]


def verdict(result: Residuals) -> list[Block]:
    """What was found, or that nothing was."""
    blocks: list[Block] = [*bullets(result.own_findings, Names(result.model.labels))]
    if result.fit.shrunken:
        return blocks + paragraph(
            _(
                "The residuals of a shrunken fit hold its bias, so they are neither studentized nor tested. "
                "For the tests of the errors, use the least-squares fit."
            )
        )
    if blocks or math.isnan(result.tests.jarque_bera.p_value):
        return blocks
    return [*paragraph(_("No row is unduly influential."), *checks(result, in_order=True))]


def checks(result: Residuals, *, in_order: bool) -> Iterator[str]:
    """The tests of the errors in words. Autocorrelation is among them only for rows that are `in_order`."""
    tests, detected = result.tests, {type(found): large for found, large in result.departures}
    serial, spread, shape = tests.durbin_watson, tests.breusch_pagan, tests.jarque_bera
    ranked = not math.isnan(tests.shapiro_wilk.p_value)
    shape_test = "Shapiro–Wilk" if ranked else "Jarque–Bera"
    shape_p = tests.shapiro_wilk.p_value if ranked else shape.p_value
    named: dict[type[Finding], str] = {}

    def name(kind: type[Finding], fault: str, p: float, figures: str) -> None:
        if not math.isnan(p):
            named[kind] = bracketed(fault, figures)

    if in_order and result.model.weighting.frequencies is None:
        figures = _("Durbin–Watson d = {d}, {p}", d=fixed(serial.statistic, 2), p=p_clause(serial.p_value))
        name(Autocorrelation, _("autocorrelation"), serial.p_value, figures)
    name(UnequalVariance, _("unequal variance"), spread.p_value, f"Breusch–Pagan {p_clause(spread.p_value)}")
    name(NonNormal, _("departure from normality"), shape_p, f"{shape_test} {p_clause(shape_p)}")
    if present := [text for kind, text in named.items() if kind in detected]:
        yield _("The least-squares residuals show {faults}.", faults=listed(present))
    slight = {
        Autocorrelation: _(
            "The autocorrelation is slight, however (r = {r}).", r=brief(serial.autocorrelation, 2)
        ),
        UnequalVariance: _("The variance changes only slightly with the predictors, however."),
        NonNormal: _(
            "Their skewness ({skewness}) and excess kurtosis ({kurtosis}) are small, however.",
            skewness=brief(shape.skewness, 2),
            kurtosis=brief(shape.excess_kurtosis, 2),
        ),
    }
    yield from (text for kind, text in slight.items() if kind in named and not detected.get(kind, True))
    if absent := [text for kind, text in named.items() if kind not in detected]:
        yield _(
            "In the least-squares residuals, the evidence of {faults} is not significant.",
            faults=listed(absent),
        )


def test_tables(result: Residuals) -> list[Table]:
    """The tests of the errors, if any applies."""
    tests = result.tests
    serial, spread = tests.durbin_watson, tests.breusch_pagan
    ranked, shape = tests.shapiro_wilk, tests.jarque_bera
    variance, normality = _("Equal variance"), _("Normality")
    rows = [
        (_("Durbin–Watson"), _("No autocorrelation"), serial.statistic, None, serial.p_value),
        (_("Breusch–Pagan (Koenker)"), variance, spread.statistic, spread.df, spread.p_value),
        (_("Breusch–Pagan (original)"), variance, spread.original, spread.df, spread.original_p_value),
        (_("Shapiro–Wilk"), normality, ranked.statistic, None, ranked.p_value),
        (_("Jarque–Bera"), normality, shape.statistic, 2, shape.p_value),
    ]
    fields: list[Field[tuple[str, str, float, int | None, float]]] = [
        Field(_("Test"), lambda row: row[0]),
        Field(_("Hypothesis"), lambda row: row[1]),
        Field(_("Statistic"), lambda row: estimate(row[2])),
        Field(_("df"), lambda row: count(row[3])),
        Field("p", lambda row: p_value(row[4])),
    ]
    rows = [row for row in rows if not math.isnan(row[2])]
    return [table(_("Tests of the errors"), rows, fields, _test_notes(result))] if rows else []


def _test_notes(result: Residuals) -> list[str | None]:
    method, weighting = result.tests.durbin_watson.method, result.model.weighting
    return [
        _("Durbin–Watson takes the rows in their order, and means something only if that is time order.")
        if weighting.frequencies is None
        else _(
            "Durbin–Watson counts the copies of a row as neighbours, so it means little with frequencies."
        ),
        _("Its p is two-sided and exact.") if method == "exact" else None,
        _("Its p is two-sided, from the beta approximation.") if method == "beta" else None,
        weighting.weights and _("Each residual is multiplied by the square root of its weight."),
    ]


def _robust_tables(result: Residuals) -> list[Table]:
    """The standard errors that allow for unequal variance, if the fit has them."""
    names, robust = Names(result.model.labels), _("Robust standard error")
    fields: list[Field[RobustTerm]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field("B", lambda row: starred(estimate(row.estimate), row.p_value)),
        Field("SE(B)", lambda row: estimate(row.std_error)),
        Field("HC0", lambda row: estimate(row.hc0), robust),
        Field("HC1", lambda row: estimate(row.hc1), robust),
        Field("HC2", lambda row: estimate(row.hc2), robust),
        Field("HC3", lambda row: estimate(row.hc3), robust),
        Field("t", lambda row: estimate(row.statistic)),
        Field("p", lambda row: p_value(row.p_value)),
    ]
    tested = any(not math.isnan(row.p_value) for row in result.robust)
    notes = [
        _("t and p use HC3, which is the most cautious in small samples.") if tested else None,
        note_of_stars(row.p_value for row in result.robust),
    ]
    caption = _("Standard errors that allow for unequal variance")
    rows = unabsorbed(result.robust, result.model.design, result.model.findings)
    return [table(caption, rows, fields, notes)] if result.robust else []


def _row_tables(result: Residuals) -> list[Table]:
    """Residuals and influence by row, then DFBETAS."""
    rows, names = result.rows, Names(result.model.labels)
    sizes = np.where(rows.leverage == 1, np.inf, rows.cooks_distance)
    ranked = len(rows) > MAX_SHOWN_ROWS and not np.isnan(sizes).all()
    order = by_size(sizes) if ranked else range(len(rows))
    part = _(
        "Of the {total} rows, only the most unusual and an even sample are kept. Use --all-rows to keep all.",
        total=result.model.rows_used,
    )
    notes = [
        _("There are many rows, so those with the largest Cook's distance come first.") if ranked else None,
        None if result.complete else part,
    ]
    studentized, usual = _("Studentized residual"), partial(fixed, decimals=3)
    # Leverages and Cook's distances fall as 1/n, so they need more decimals in a large sample.
    small = partial(fixed, decimals=max(3, math.ceil(math.log10(result.model.n)) + 1))
    fields = [
        _field(_("Row"), rows.row, count),
        *([_field(_("Count"), rows.count, count)] if result.model.weighting.frequencies else []),
        _field(_("Observed"), rows.observed, estimate),
        _field(_("Fitted"), rows.fitted, estimate),
        _field(_("Residual"), rows.residual, estimate),
        *([_field(_("Deleted residual"), rows.deleted, estimate)] if result.fit.shrunken else []),
        _field(_("Internal"), rows.studentized_internal, usual, studentized),
        _field(_("External"), rows.studentized_external, usual, studentized),
        _field(_("Leverage"), rows.leverage, small),
        _field(_("Cook's distance"), rows.cooks_distance, small),
        _field("DFFITS", rows.dffits, usual),
    ]
    tables = [table(_("Residuals and influence"), order, fields, notes, preview=MAX_SHOWN_ROWS)]
    if np.isnan(rows.dfbetas).all():
        return tables
    terms = [
        _field(names.short(row.term), values, usual)
        for row, values in zip(result.fit.terms, rows.dfbetas.T, strict=True)
    ]
    meaning = _("Each figure is how far the row moves the coefficient, in standard errors.")
    return [*tables, table("DFBETAS", order, [fields[0], *terms], [meaning, *notes], preview=MAX_SHOWN_ROWS)]


def _field(title: str, values: NDArray[np.number], show: Format, group: str = "") -> Field[int]:
    return Field(title, lambda index: show(float(values[index])), group)
