"""The points of a simple regression, and its line with the confidence and prediction bands."""

from dataclasses import dataclass

import numpy as np

from ridgelab.estimators.fit import Fit
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.rows import Rows

MAX_POINTS = 5000
"""About how many rows are kept to be drawn."""


@dataclass(frozen=True, eq=False)
class RegressionLine:
    points: Array
    """Rows of the predictor and the response."""
    x: Array
    fitted: Array
    mean_margin: Array
    """Half the width of the confidence band, t·s·√h with h = 1/n + (x − x̄)²/Σ(x − x̄)²."""
    prediction_margin: Array | None
    """t·s·√(1 + h). None with weights, where it would depend on the new row's own."""


def is_simple(fit: Fit) -> bool:
    return len(fit.model.names) == 1 and bool(fit.estimate.in_fit[0])


def regression_line(fit: Fit) -> RegressionLine:
    """For a least-squares fit that `is_simple`. Reads the rows again."""
    model, estimate, points = fit.model, fit.estimate, _sample(fit.model)
    x = np.linspace(points[:, 0].min(), points[:, 0].max(), 101)
    scaling = estimate.spectrum.scaling
    leverage = (
        model.intercept / scaling.total_weight + (x - scaling.means[0]) ** 2 * estimate.slope_variances[0]
    )
    scale = fit.summary.sigma * t_critical(fit.level, fit.summary.df_residual)
    predicted = None if model.weighting.weights else scale * np.sqrt(1 + leverage)
    return RegressionLine(points, x, estimate.predict(x[:, None]), scale * np.sqrt(leverage), predicted)


def _sample(model: Model) -> Array:
    share = MAX_POINTS / model.rows_used

    def drawn(rows: Rows) -> list[Array]:
        kept = np.random.default_rng(list(rows.numbers[:1])).random(len(rows)) < share
        return [np.column_stack([rows.x[kept, 0], rows.y[kept]])]

    return np.concatenate(model.map_rows(drawn))
