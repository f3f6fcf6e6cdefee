"""The chapter's table of coefficients, and the digits of its numbers."""

import math
from collections import Counter
from collections.abc import Collection, Iterator

from ridgelab.common.i18n import _
from ridgelab.findings.choosing_k import KUnbounded
from ridgelab.findings.inference import FractionalCounts
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.model.formula.factors import Level
from ridgelab.report.document import Cell, Number, Table
from ridgelab.report.fit import particulars, ratio_note, terms_table
from ridgelab.report.layout import Field, number_field
from ridgelab.report.look import current_look
from ridgelab.report.numbers import (
    USUAL_DIGITS,
    count,
    fixed,
    number,
    p_value,
    r_squared,
    table_digits,
    table_figure,
)
from ridgelab.report.phrases import bracketed
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.wording import first


def rounded(value: float) -> Number | None:
    """For a sentence, which gives no more than three digits unless the user has chosen."""
    return number(value, digits=current_look().digits or 3)


def on_unit_scale(value: float) -> Number | None:
    """A standardized coefficient, which is read by its decimals."""
    return fixed(value, current_look().digits or 3)


def bounded(value: float, decimals: int) -> Number | None:
    """A ratio such as t or a VIF. A large one gives up its decimals, to keep to the usual digits."""
    return fixed(value, max(0, min(decimals, max(table_digits(), USUAL_DIGITS) - len(f"{abs(value):.0f}"))))


def goodness(value: float) -> Number | None:
    """An R²."""
    return r_squared(value, table_digits())


def is_unbounded(fit: Fit) -> bool:
    """Whether its k stands for infinity."""
    return first(fit.notes, KUnbounded) is not None


def with_tuning(text: str, fit: Fit) -> str:
    tuning = particulars(fit).tuning if fit.shrunken and not is_unbounded(fit) else ""
    return bracketed(text, tuning) if tuning else text


def coefficients(fit: Fit, notation: Notation, caption: str) -> Table:
    """With a journal's columns. No star stands here, since the verdicts have a table of their own."""
    terms, several = fit.terms, len(fit.design.names) > 1
    levels = {f.name for f in fit.design.features if any(isinstance(part, Level) for part in f.parts)}

    def size(row: Coefficient) -> float:
        """The many levels of a factor come after the other terms: no arctangent reaches 2."""
        return math.atan(abs(row.standardized)) + 2 * (row.term not in levels)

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
    ]
    return terms_table(fit, caption, fields, _notes(fit, levels), size=size, limit=MAX_ROWS, foot=_foot(fit))


def _notes(fit: Fit, levels: Collection[str]) -> Iterator[str]:
    if any(not math.isnan(row.statistic) for row in fit.terms):
        classical = _("The p-values are classical. Significance is judged under “Effects”.")
        yield ratio_note() if fit.shrunken else classical
    if first(fit.notes, FractionalCounts):
        yield _(
            "As in SPSS, this table takes the sum of the sampling weights for n, so its tests do not hold."
        )
    design = fit.design
    uses = Counter(name for group in design.groups.values() for name in design.variables[group[0]])
    numeric = (design.variables[index] for index, term in enumerate(design.names) if term not in levels)
    if any(uses[name] > 1 for names in numeric for name in names):
        yield _("Where a variable stands in several terms, no one coefficient is its effect.")


def _foot(fit: Fit) -> list[list[Cell]]:
    summary, has_errors = fit.summary, fit.covariance_factor is not None or not fit.shrunken
    absorbed = summary.within_r_squared is not None
    rows: list[list[Cell]] = [
        [_("Within R²"), goodness(summary.explained) if absorbed else None],
        [_("Overall R²") if absorbed else "R²", goodness(summary.r_squared)],
        [_("Adjusted R²"), goodness(summary.adj_r_squared) if has_errors and not absorbed else None],
        [
            f"F({count(summary.df_model)}, {count(summary.df_residual)})",
            table_figure(summary.f) if has_errors else None,
        ],
        ["n", count(summary.n)],
    ]
    return [row for row in rows if row[1] is not None]
