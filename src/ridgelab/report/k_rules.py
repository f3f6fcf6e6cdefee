"""The rules for k, side by side."""

import math

from ridgelab.common.errors import Option
from ridgelab.common.i18n import _
from ridgelab.fitting.selection.k_rules import KRules, RuleRow
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.method_names import rule_description
from ridgelab.report.numbers import fixed, k_value, marked, number, r_squared
from ridgelab.report.page import model_page, own_bullets
from ridgelab.report.phrases import paragraph

_REJECTED = "†"


def document(result: KRules) -> Document:
    return model_page(_("Rules for choosing k"), result.model, body(result), "k_rules", result.options)


def body(result: KRules) -> list[Block]:
    advice = _(
        "Use gcv to predict, and trace for coefficients that can be read. Any rule can be given as k, "
        "as in {option}.",
        option=Option("k", "reml"),
    )
    return [
        _rules_table(result),
        *own_bullets(result),
        *paragraph(advice if result.model.has_least_squares else None),
    ]


def _rules_table(result: KRules) -> Table:
    fields: list[Field[RuleRow]] = [
        Field(_("Rule"), lambda row: row.rule),
        Field(_("Method"), lambda row: rule_description(row.rule)),
        Field("k", lambda row: marked(k_value(row.k), _REJECTED if row.beyond_cap else "")),
        Field("R²", lambda row: r_squared(row.r_squared)),
        Field(_("Largest VIF"), lambda row: number(row.largest_vif)),
        Field(_("Effective df"), lambda row: fixed(row.effective_df, 2)),
        Field(_("Leave-one-out RMSE"), lambda row: number(row.loo_rmse)),
    ]
    notes = [
        _(
            "The first {count} rules are the recommended ones.",
            count=sum(row.recommended for row in result.rules),
        ),
        _("The leave-one-out error holds k and the scaling of the predictors fixed."),
    ]
    if math.isfinite(result.cap) and any(row.beyond_cap for row in result.rules):
        rejected = _(
            "{mark} The data reject a k above {cap}: the fit leaves the 95% confidence region of "
            "least squares.",
            mark=_REJECTED,
            cap=k_value(result.cap),
        )
        notes.append(rejected)
    return table(_("The k that each rule chooses"), result.rules, fields, notes, stubs=2)
