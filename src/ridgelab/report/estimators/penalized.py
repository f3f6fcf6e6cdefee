"""What the reports of penalized logistic fits share: their scale, and their penalty in other software."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.ridge import LogisticEquivalents
from ridgelab.fitting.fit import Fit
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.report.document import Block, Paragraph
from ridgelab.report.estimators import calls_table
from ridgelab.report.phrases import joined

HELD_OUT_DEVIANCE = N_("Held-out deviance")

LOG_ODDS = N_(
    "A standardized coefficient is the change in the log odds for one standard deviation of its term."
)

OTHER_SCALES = N_(
    "Other programs scale the penalty in their own ways, and on collinear terms they stop short of the "
    "solution unless told otherwise. These calls give the same fit."
)


def case_weights(fit: Fit) -> tuple[str, str, str]:
    """The argument that weights the rows in Python, that in R, and the note that explains a call's names."""
    weighting = fit.data.weighting
    columns_of = {"w": weighting.weights, "f": weighting.frequencies, "s": weighting.sampling}
    product = " * ".join(name for name, column in columns_of.items() if column)
    scaled = weighting.sampling_mean != 1 and not weighting.sampling
    weights = N_("w holds the weights, divided by their mean.") if scaled else N_("w holds the weights.")
    note = joined(
        _("x is the matrix of the terms and y the response, in the rows used."),
        _("y is 1 for the event and 0 otherwise.") if fit.family == BINOMIAL else None,
        weighting.weights and _(weights),
        weighting.frequencies and _("f holds the frequencies."),
        weighting.sampling and _("s holds the sampling weights, divided by their mean."),
        _("scikit-learn's coefficients are those of the scaled terms."),
    )
    return (f", sample_weight={product}", f", weights = {product}", note) if product else ("", "", note)


def logistic_calls(fit: Fit, same: LogisticEquivalents) -> list[Block]:
    in_python, in_r, note = case_weights(fit)
    strength = f"{same.sklearn_c:.12g}" if math.isfinite(same.sklearn_c) else "float('inf')"
    solver = 'solver="newton-cholesky", tol=1e-12'
    if same.sklearn_l1_ratio and same.glmnet_lambda:
        solver = f'l1_ratio={same.sklearn_l1_ratio:.12g}, solver="saga", tol=1e-12, max_iter=1_000_000'
    data = f"StandardScaler().fit_transform(x{in_python}), y{in_python}"
    glmnet = (
        f'glmnet::glmnet(x, y, family = "binomial", alpha = {same.glmnet_alpha:.12g}, '
        f"lambda = {same.glmnet_lambda:.12g}{in_r}, thresh = 1e-24, maxit = 1e9)"
    )
    rows = [["scikit-learn ≥ 1.8", f"LogisticRegression(C={strength}, {solver}).fit({data})"], ["R", glmnet]]
    return [Paragraph(_(OTHER_SCALES)), calls_table(rows[: 1 + (len(fit.design.names) > 1)], [note])]
