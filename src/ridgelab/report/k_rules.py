"""The rules for k, side by side."""

import math

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.fitting.selection.k_rules import KRules, RuleRow
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.method_names import rule_description
from ridgelab.report.numbers import fixed, k_value, marked, number, r_squared
from ridgelab.report.page import model_page, own_bullets
from ridgelab.report.phrases import paragraph, r_squared_title

_REJECTED = "†"
_LEAVES_REGION = (
    N_(
        "{mark} The data reject a k above {cap}: the fit leaves the 95% confidence region of "
        "maximum likelihood."
    ),
    N_("{mark} The data reject a k above {cap}: the fit leaves the 95% confidence region of least squares."),
)


def document(result: KRules) -> Document:
    return model_page(_("Rules for choosing k"), result.model, body(result), "k_rules", result.options)


def body(result: KRules) -> list[Block]:
    advice = _(
        "Use {rule} to predict, and trace for coefficients that can be read. Any rule can be given as k, "
        "as in {option}.",
        rule=result.rules[0].rule,
        option=Option("k", "reml"),
    )
    return [
        _rules_table(result),
        *own_bullets(result),
        *paragraph(None if math.isnan(result.cap) else advice),
    ]


def _rules_table(result: KRules) -> Table:
    fields: list[Field[RuleRow]] = [
        Field(_("Rule"), lambda row: row.rule),
        Field(_("Method"), lambda row: rule_description(row.rule)),
        Field("k", lambda row: marked(k_value(row.k), _REJECTED if row.beyond_cap else "")),
        Field(r_squared_title(result.model.absorbed), lambda row: r_squared(row.r_squared)),
        Field(_("Deviance"), lambda row: fixed(row.deviance, 3)),
        Field(_("Largest VIF"), lambda row: number(row.largest_vif)),
        Field(_("Effective df"), lambda row: fixed(row.effective_df, 2)),
        Field(_("Leave-one-out RMSE"), lambda row: number(row.loo_rmse)),
        Field(_("Leave-one-out deviance"), lambda row: number(row.loo_deviance)),
    ]
    notes = [
        _(
            "The first {count} rules are the recommended ones.",
            count=sum(row.recommended for row in result.rules),
        ),
        _("The leave-one-out error holds k and the scaling of the predictors fixed."),
    ]
    if math.isfinite(result.cap) and any(row.beyond_cap for row in result.rules):
        notes.append(
            _(_LEAVES_REGION[result.model.family == GAUSSIAN], mark=_REJECTED, cap=k_value(result.cap))
        )
    return table(_("The k that each rule chooses"), result.rules, fields, notes, stubs=2)
