"""Ridge regression, and its k in other software."""

from ridgelab.estimators.ridge import RidgeSettings, RidgeTables
from ridgelab.fit import Fit
from ridgelab.i18n import N_, _
from ridgelab.report.document import Block, Cell, Column, Paragraph, Table
from ridgelab.report.estimators import Particulars
from ridgelab.report.method_names import rule_name
from ridgelab.report.numbers import brief, k_value, percent
from ridgelab.report.phrases import joined

NAME = N_("Ridge")


def particulars(fit: Fit[RidgeSettings, RidgeTables]) -> Particulars:
    given = {name: fit.settings[name] for name in ("signs", "bounds", "seed")}
    options = {"k": fit.settings.rule or fit.settings.k, **given}
    return Particulars(
        _("Ridge regression"), introduction(fit), options, f"k = {k_value(fit.settings.k)}", equivalents(fit)
    )


def introduction(fit: Fit[RidgeSettings, RidgeTables]) -> str:
    """Where k came from, and how much it shrinks."""
    if not fit.shrunken:
        return joined(k_sentence(fit), _("Nothing is shrunk, so this is the least-squares fit."))
    shrinkage = _(
        "The fit uses {effective} effective degrees of freedom of {df}, and accounts for {share} of the "
        "variance of the response.",
        effective=brief(fit.summary.effective_df),
        df=fit.summary.df_model,
        share=percent(fit.summary.r_squared),
    )
    caveat = _(
        "With so few rows for the terms, a close fit says nothing about how well new rows are predicted."
    )
    return joined(k_sentence(fit), shrinkage, None if fit.has_least_squares else caveat)


def k_sentence(fit: Fit[RidgeSettings, RidgeTables]) -> str:
    if fit.settings.rule is None:
        return _("The ridge parameter was set to k = {k}.", k=k_value(fit.settings.k))
    return _(
        "The ridge parameter k = {k} was chosen by {rule}.",
        rule=rule_name(fit.settings.rule),
        k=k_value(fit.settings.k),
    )


def equivalents(fit: Fit[RidgeSettings, RidgeTables]) -> list[Block]:
    same = fit.tables.equivalents
    settings = [
        ("SPSS RIDGEREG, SAS PROC REG", "k", fit.settings.k),
        ("scikit-learn: StandardScaler, Ridge", "alpha", same.sklearn_alpha),
        ("R: MASS::lm.ridge", "lambda", same.mass_lambda),
        ("R: glmnet(alpha = 0)", "lambda", same.glmnet_lambda),
    ]
    lead = _(
        "Other programs scale the penalty in their own ways, so k itself would give other coefficients "
        "there. These settings give the same fit."
    )
    columns = [Column(_("Software")), Column(_("Parameter")), Column(_("Value"))]
    rows: list[list[Cell]] = [
        [software, name, cell] for software, name, value in settings if (cell := brief(value, digits=7))
    ]
    return [Paragraph(lead), Table(_("The same fit in other software"), columns, rows)]
