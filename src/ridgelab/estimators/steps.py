"""A sequence of nested least-squares models, and the test of each against the one before."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ridgelab.numerics.distributions import f_upper
from ridgelab.numerics.significance import ratio
from ridgelab.numerics.summary import Summary, whole_if_exact


class Stage(NamedTuple):
    """One model of a sequence."""

    rank: int
    residual_share: float
    """1 − R²."""


@dataclass(frozen=True)
class SharedSums:
    """What all the models on the same rows and response share."""

    n: float
    intercept: bool
    total: float
    """The total sum of squares."""
    log_weights: float
    absorbed: int = 0
    """The degrees of freedom that absorbed effects have taken. R² is then that within them."""

    @staticmethod
    def of(summary: Summary, intercept: bool) -> "SharedSums":
        about = summary if intercept else summary.about_zero()
        return SharedSums(
            summary.count, intercept, float(about.scatter.hi[-1, -1]), summary.log_weights, summary.absorbed
        )

    @property
    def df(self) -> float:
        return self.n - self.absorbed - self.intercept


@dataclass(frozen=True)
class Step:
    """A change of model, and the model after it. NaN marks a figure that does not apply."""

    step: int
    entered: tuple[str, ...]
    removed: tuple[str, ...]
    r: float
    r_squared: float
    adj_r_squared: float
    sigma: float
    r_squared_change: float
    f_change: float
    """Tests the smaller of the two models against the larger."""
    df_change: int
    df_residual: float
    """Of the larger model, whose error variance `f_change` uses."""
    p_change: float
    aic: float
    """As in a fit's summary, where σ² counts as a parameter."""
    bic: float
    vif: float = np.nan
    """Of the term removed, in elimination by VIF."""


def step_between(
    before: Stage,
    after: Stage,
    totals: SharedSums,
    number: int,
    terms: tuple[str, ...],
    *,
    removal: bool = False,
) -> Step:
    """The step in which `terms` were entered or removed."""
    small, large = (after, before) if removal else (before, after)
    df_change, df_large = large.rank - small.rank, totals.df - large.rank
    gain = max(small.residual_share - large.residual_share, 0.0) if df_change else 0.0
    f = ratio(ratio(gain, df_change), ratio(large.residual_share, df_large))
    r_squared, df = max(1 - after.residual_share, 0.0), totals.df - after.rank
    rss, size = after.residual_share * totals.total, after.rank + totals.absorbed + totals.intercept + 1
    deviance = totals.n * (np.log(2 * np.pi * rss / totals.n) + 1) - totals.log_weights if rss else np.nan
    return Step(
        step=number,
        entered=() if removal else terms,
        removed=terms if removal else (),
        r=float(np.sqrt(r_squared)),
        r_squared=r_squared,
        adj_r_squared=1 - ratio(after.residual_share * totals.df, df),
        sigma=float(np.sqrt(ratio(rss, df))),
        r_squared_change=-gain if removal else gain,
        f_change=f,
        df_change=df_change,
        df_residual=whole_if_exact(df_large),
        p_change=float(f_upper(f, df_change, df_large)),
        aic=float(deviance + 2 * size),
        bic=float(deviance + np.log(totals.n) * size),
    )
