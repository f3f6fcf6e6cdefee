"""The tables of a least-squares fit that was built in steps, and its partial and part correlations."""

import math
from collections.abc import Sequence

from ridgelab.common.i18n import _
from ridgelab.estimators.ols import LeastSquaresTables, TermCorrelation
from ridgelab.estimators.steps import Step
from ridgelab.fitting.fit import Fit, Settings
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.report.document import Table
from ridgelab.report.fit import test_title
from ridgelab.report.layout import Field, largest_first, table
from ridgelab.report.look import current_look
from ridgelab.report.model_columns import Regression, regressions_table
from ridgelab.report.numbers import count, estimate, p_value, r_squared, starred_p, stars_note
from ridgelab.report.phrases import Names, listed
from ridgelab.study.side_by_side.stars import of_step

_MAX_STEP_ROWS = 1000


def steps_tables(fit: Fit[Settings, LeastSquaresTables], criterion: str | None = None) -> list[Table]:
    """What each step of a selection changed, and the coefficients after it. The `criterion` may add a column.

    The terms of a step that the data chose have no test but that among them all.
    """
    changes = [_steps_table(fit, fit.tables.steps, criterion)] if fit.tables.steps else []
    return [*changes, _by_step(fit, tested=False)] if len(fit.tables.step_models) > 1 else changes


def blocks_tables(fit: Fit[Settings, LeastSquaresTables]) -> list[Table]:
    """The model after each block, side by side, then its coefficients in full, as SPSS gives them."""
    if len(fit.tables.step_models) < 2:
        return steps_tables(fit)
    models = [
        Regression(fit, model.terms, of_step(fit, model.terms), step, change=step, against=step.step - 1)
        for step, model in zip(fit.tables.steps, fit.tables.step_models, strict=True)
    ]
    changes = [_steps_table(fit, fit.tables.steps, None)] if current_look().detail == "full" else []
    return [regressions_table(_("The model after each block"), models), *changes, _by_step(fit, tested=True)]


def _steps_table(fit: Fit, steps: Sequence[Step], criterion: str | None) -> Table:
    model, change = _("Model after the step"), _("Change")
    fields: list[Field[Step]] = [
        Field(_("Step"), lambda row: count(row.step)),
        Field(_("Entered"), lambda row: listed(row.entered) or None),
        Field(_("Removed"), lambda row: listed(row.removed) or None),
        Field("VIF", lambda row: estimate(row.vif)),
        Field(
            "R²" if fit.summary.within_r_squared is None else _("Within R²"),
            lambda row: r_squared(row.r_squared),
            model,
        ),
        Field(_("Adjusted R²"), lambda row: r_squared(row.adj_r_squared), model),
        Field(_("Standard error"), lambda row: estimate(row.sigma), model),
        Field("AIC", lambda row: estimate(row.aic) if criterion == "aic" else None, model),
        Field("BIC", lambda row: estimate(row.bic) if criterion == "bic" else None, model),
        Field("ΔR²", lambda row: r_squared(row.r_squared_change), change),
        Field("ΔF", lambda row: estimate(row.f_change), change),
        Field("df1", lambda row: count(row.df_change), change),
        Field("df2", lambda row: count(row.df_residual), change),
        Field("p", lambda row: p_value(row.p_change), change),
    ]
    return table(_("Steps, and the change in R²"), steps, fields, preview=_MAX_STEP_ROWS)


def _by_step(fit: Fit[Settings, LeastSquaresTables], *, tested: bool) -> Table:
    names, numbered = Names(fit.data.labels), enumerate(fit.tables.step_models, 1)
    rows = [(None if at else step, term) for step, each in numbered for at, term in enumerate(each.terms)]
    test = test_title(fit.summary.test)
    fields: list[Field[tuple[int | None, Coefficient]]] = [
        Field(_("Step"), lambda row: count(row[0])),
        Field(_("Term"), lambda row: names.cell(row[1].term)),
        Field("B", lambda row: estimate(row[1].estimate)),
        Field("SE(B)", lambda row: estimate(row[1].std_error)),
        Field("Beta", lambda row: estimate(row[1].standardized)),
        Field("t", lambda row: estimate(row[1].statistic)),
        Field("p", lambda row: (p_value if fit.summary.test else starred_p)(row[1].p_value)),
        Field("VIF", lambda row: estimate(row[1].vif)),
    ]
    if tested:
        fields += [
            Field(_("Estimate"), lambda row: estimate(row[1].test_estimate), test),
            Field("p", lambda row: starred_p(row[1].p_test), test),
        ]
    return table(_("Coefficients after each step"), rows, fields, [stars_note()], stubs=2)


def partial_correlations_tables(fit: Fit[Settings, LeastSquaresTables]) -> list[Table]:
    """No table for a single term, whose three correlations are one."""
    names = Names(fit.data.labels)
    rows = [row for row in fit.tables.partial_correlations if not math.isnan(row.part)]
    fields: list[Field[TermCorrelation]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("Zero-order"), lambda row: r_squared(row.zero_order, 3)),
        Field(_("Partial"), lambda row: r_squared(row.partial, 3)),
        Field(_("Part"), lambda row: r_squared(row.part, 3)),
    ]
    note = _("The square of a part correlation is what R² would lose without that term.")
    shown = largest_first(rows, lambda row: row.part)
    return [table(_("Correlations with the response"), shown, fields, [note])] if len(rows) > 1 else []
