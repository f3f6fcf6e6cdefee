"""The chapter's table of coefficients, and the digits of its numbers."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from ridgelab.common.i18n import _
from ridgelab.findings.choosing_k import KUnbounded
from ridgelab.findings.inference import FractionalCounts
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.factors import Level
from ridgelab.report.document import Cell, Number, Table
from ridgelab.report.fit import particulars
from ridgelab.report.fit_tables import further_field, order_note
from ridgelab.report.layout import Field, by_size, number_field, table
from ridgelab.report.look import current_look
from ridgelab.report.numbers import USUAL_DIGITS, count, fixed, number, p_value, r_squared
from ridgelab.report.study.notation import MAX_ROWS, Notation

T = TypeVar("T")


def digits() -> int:
    return current_look().digits or USUAL_DIGITS


def figure(value: float) -> Number | None:
    """With the digits of the tables."""
    return number(value, digits=digits())


def rounded(value: float) -> Number | None:
    """For a sentence, which gives no more than three digits unless the user has chosen."""
    return number(value, digits=current_look().digits or 3)


def on_unit_scale(value: float) -> Number | None:
    """A standardized coefficient, which is read by its decimals."""
    return fixed(value, current_look().digits or 3)


def bounded(value: float, decimals: int) -> Number | None:
    """A ratio such as t or a VIF. A large one gives up its decimals, to keep to the usual digits."""
    return fixed(value, max(0, min(decimals, max(digits(), USUAL_DIGITS) - len(f"{abs(value):.0f}"))))


def goodness(value: float) -> Number | None:
    """An R²."""
    return r_squared(value, digits())


def is_unbounded(fit: Fit) -> bool:
    """Whether its k stands for infinity."""
    return any(isinstance(note, KUnbounded) for note in fit.notes)


def with_tuning(text: str, fit: Fit) -> str:
    tuning = particulars(fit).tuning if fit.shrunken and not is_unbounded(fit) else ""
    return _("{term} ({value})", term=text, value=tuning) if tuning else text


def shortlisted(records: Sequence[T], size: Callable[[T], float], limit: int = MAX_ROWS) -> Sequence[T]:
    """`records` as they are if the page lists them all, and otherwise the largest first."""
    return records if len(records) <= limit else [records[i] for i in by_size([size(row) for row in records])]


def coefficients(fit: Fit, notation: Notation, caption: str) -> Table:
    """No star stands here, since the verdicts have a table of their own."""
    terms = fit.terms
    levels = {f.name for f in fit.design.features if any(isinstance(part, Level) for part in f.parts)}

    def size(row: Coefficient) -> float:
        """The many levels of a factor come after the other terms."""
        return (
            math.inf
            if row.term == INTERCEPT
            else math.atan(abs(row.standardized)) + 2 * (row.term not in levels)
        )

    rows, several = shortlisted(terms, size, MAX_ROWS + 1), len(fit.design.names) > 1
    fields: list[Field[Coefficient]] = [
        Field(_("Term"), lambda row: notation.term_cell(row.term)),
        number_field(
            _("Coefficient B") if several else _("Regression coefficient B"), terms, lambda row: row.estimate
        ),
        number_field(_("Standard error"), terms, lambda row: row.std_error),
        Field(
            _("Standardized β") if several else _("Standardized coefficient β"),
            lambda row: on_unit_scale(row.standardized),
        ),
        Field("B/SE" if fit.shrunken else "t", lambda row: bounded(row.statistic, 2)),
        Field("p", lambda row: None if fit.shrunken else p_value(row.p_value)),
        Field("VIF", lambda row: bounded(row.vif, 2) if several and fit.has_least_squares else None),
        *(further_field(fit, name, values) for name, values in fit.tables.by_term().items()),
    ]
    tested = any(not math.isnan(row.statistic) for row in terms)
    ratio = _("B/SE describes the shrunken coefficient, and does not test that the true one is zero.")
    numeric = [
        fit.design.variables[index] for index, name in enumerate(fit.design.names) if name not in levels
    ]
    uses = Counter(name for group in fit.design.groups.values() for name in fit.design.variables[group[0]])
    shared = any(uses[name] > 1 for names in numeric for name in names)
    counted = _(
        "As in SPSS, this table takes the sum of the sampling weights for n, so its tests do not hold."
    )
    at_zero = _("Where a variable stands in several terms, no one coefficient is its effect.")
    notes = [
        (ratio if fit.shrunken else _("The p-values are classical. Significance is judged under “Effects”."))
        if tested
        else None,
        counted if any(isinstance(note, FractionalCounts) for note in fit.notes) else None,
        at_zero if shared else None,
        order_note(rows, terms),
    ]
    return table(caption, rows, fields, notes, preview=MAX_ROWS + 1, foot=_foot(fit))


def _foot(fit: Fit) -> list[list[Cell]]:
    summary, has_errors = fit.summary, fit.covariance_factor is not None or not fit.shrunken
    rows: list[list[Cell]] = [
        ["R²", goodness(summary.r_squared)],
        [_("Adjusted R²"), goodness(summary.adj_r_squared) if has_errors else None],
        [
            f"F({count(summary.df_model)}, {count(summary.df_residual)})",
            figure(summary.f) if has_errors else None,
        ],
        ["n", count(summary.n)],
    ]
    return [row for row in rows if row[1] is not None]
