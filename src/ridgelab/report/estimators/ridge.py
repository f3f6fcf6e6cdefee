"""Ridge regression, and its k in other software."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.ridge import RidgeSettings, RidgeTables
from ridgelab.fitting.fit import Fit
from ridgelab.report.document import Block, Paragraph
from ridgelab.report.estimators import Particulars, calls_table
from ridgelab.report.method_names import rule_name
from ridgelab.report.numbers import brief, k_value, percent
from ridgelab.report.phrases import joined

NAME = N_("Ridge")

RidgeFit = Fit[RidgeSettings, RidgeTables]


def particulars(fit: RidgeFit) -> Particulars:
    given = fit.settings
    options = {"k": given.rule or given.k, "signs": given.signs, "bounds": given.bounds, "seed": given.seed}
    tuning = f"k = {k_value(given.k)}"
    return Particulars(_("Ridge regression"), _introduction(fit), options, tuning, _equivalents(fit))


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
    caveat = _(
        "With so few rows for the terms, a close fit says nothing about how well new rows are predicted."
    )
    return joined(k_sentence(fit), shrinkage, None if fit.has_least_squares else caveat)


def k_sentence(fit: RidgeFit) -> str:
    if fit.settings.rule is None:
        return _("The ridge parameter was set to k = {k}.", k=k_value(fit.settings.k))
    return _(
        "The ridge parameter k = {k} was chosen by {rule}.",
        rule=rule_name(fit.settings.rule),
        k=k_value(fit.settings.k),
    )


def _equivalents(fit: RidgeFit) -> list[Block]:
    same, weighting = fit.tables.equivalents, fit.data.weighting
    columns_of = {"w": weighting.weights, "f": weighting.frequencies, "s": weighting.sampling}
    factors = [name for name, column in columns_of.items() if column]
    product = " * ".join(factors)
    in_python, in_r = (f", sample_weight={product}", f", weights = {product}") if factors else ("", "")
    repeated = ", subset = rep(seq_along(y), f)" if weighting.frequencies else ""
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
    note = joined(
        _("x is the matrix of the terms and y the response, in the rows used."),
        weighting.weights and _("w holds the weights."),
        weighting.frequencies and _("f holds the frequencies."),
        weighting.sampling and _("s holds the sampling weights, divided by their mean."),
        _("scikit-learn's coefficients are those of the scaled terms."),
    )
    return [Paragraph(lead), calls_table(rows, [note])]
