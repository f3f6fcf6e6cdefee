"""The table of least squares with standard errors that allow for unequal variance, groups or time."""

from dataclasses import dataclass, replace

import numpy as np

from ridgelab.fitting.fit.tables import TermColumns
from ridgelab.inference.robust_errors import robust_covariance
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical, t_two_sided


@dataclass(frozen=True)
class RobustErrors:
    kind: str
    groups: int | None
    lags: int | None
    f: float
    """The Wald test of all the slopes, by the same covariance."""
    df_model: float
    df_residual: float
    p_value: float


def robust_table(
    model: Model, classical: TermColumns, kind: str, level: float
) -> tuple[TermColumns, Array, RobustErrors]:
    """The columns, the factor of their covariance, and what to say of them."""
    robust, estimates = robust_covariance(model, kind), classical.estimate
    errors = np.where(np.isnan(robust.df + estimates) | (robust.std_errors <= 0), np.nan, robust.std_errors)
    margins = errors * [t_critical(level, df) for df in robust.df]
    columns = replace(
        classical,
        std_error=errors,
        statistic=estimates / errors,
        p_value=t_two_sided(estimates / errors, robust.df),
        conf_low=estimates - margins,
        conf_high=estimates + margins,
    )
    test = robust.f, robust.df_model, robust.df_residual, robust.p_value
    return columns, robust.factor, RobustErrors(kind, robust.groups, robust.lags, *test)
