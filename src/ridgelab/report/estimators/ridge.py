"""Ridge regression, and its k in other software."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.ridge import Equivalents, LogisticEquivalents, RidgeSettings, RidgeTables
from ridgelab.fitting.fit import Fit
from ridgelab.report.document import Block, Paragraph
from ridgelab.report.estimators import Particulars, calls_table
from ridgelab.report.estimators.penalized import case_weights, logistic_calls
from ridgelab.report.method_names import rule_name
from ridgelab.report.numbers import brief, k_value, percent
from ridgelab.report.phrases import joined

NAME = N_("Ridge")

RidgeFit = Fit[RidgeSettings, RidgeTables]

_FEW_ROWS = N_(
    "With so few rows for the terms, a close fit says nothing about how well new rows are predicted."
)


def particulars(fit: RidgeFit) -> Particulars:
    given = fit.settings
    options = {"k": given.rule or given.k, "signs": given.signs, "bounds": given.bounds, "seed": given.seed}
    tuning = f"k = {k_value(given.k)}"
    if isinstance(same := fit.tables.equivalents, LogisticEquivalents):
        df = _(
            "The fit uses {effective} effective degrees of freedom of {df}.",
            effective=brief(fit.summary.effective_df),
            df=fit.summary.df_model,
        )
        introduction = joined(k_sentence(fit), df, None if fit.has_least_squares else _(_FEW_ROWS))
        return Particulars(
            _("Logistic ridge regression"), introduction, options, tuning, logistic_calls(fit, same)
        )
    return Particulars(_("Ridge regression"), _introduction(fit), options, tuning, _equivalents(fit, same))


def _introduction(fit: RidgeFit) -> str:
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
    return joined(k_sentence(fit), shrinkage, None if fit.has_least_squares else _(_FEW_ROWS))


def k_sentence(fit: RidgeFit) -> str:
    if fit.settings.rule is None:
        return _("The ridge parameter was set to k = {k}.", k=k_value(fit.settings.k))
    return _(
        "The ridge parameter k = {k} was chosen by {rule}.",
        rule=rule_name(fit.settings.rule),
        k=k_value(fit.settings.k),
    )


def _equivalents(fit: RidgeFit, same: Equivalents) -> list[Block]:
    in_python, in_r, note = case_weights(fit)
    repeated = ", subset = rep(seq_along(y), f)" if fit.data.weighting.frequencies else ""
    sklearn = f"Ridge(alpha={{}}).fit(StandardScaler().fit_transform(x{in_python}), y{in_python})"
    mass = f"MASS::lm.ridge(y ~ x, lambda = {{}}{repeated})"
    glmnet = f"glmnet::glmnet(x, y, alpha = 0, lambda = {{}}{in_r}, thresh = 1e-24, maxit = 1e9)"
    calls = [
        ("SPSS RIDGEREG, SAS PROC REG", fit.settings.k, "k = {}"),
        ("scikit-learn", same.sklearn_alpha, sklearn),
        ("R", same.mass_lambda if fit.data.n % 1 == 0 else math.nan, mass),
        ("R", same.glmnet_lambda if len(fit.design.names) > 1 else math.nan, glmnet),
    ]
    rows = [[name, call.format(f"{value:.10g}")] for name, value, call in calls if math.isfinite(value)]
    lead = _(
        "Other programs scale the penalty in their own ways, so k itself would give other coefficients "
        "there. These calls give the same fit."
    )
    return [Paragraph(lead), calls_table(rows, [note])]
