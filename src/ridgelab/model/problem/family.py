"""How the response depends on the linear predictor η = b₀ + x′b. Least squares is the Gaussian family.

The terms are those of McCullagh and Nelder (1989), Generalized Linear Models, chapter 2.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import special

from ridgelab.common.errors import FitError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.distributions import chi2_upper, f_upper
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.significance import ratio
from ridgelab.numerics.summary import whole_if_exact

# Past these log odds a row's weight is nothing beside the others', so they are cut short of overflow.
_LOG_ODDS_AGAINST = -500.0, 40.0


@dataclass(frozen=True, eq=False)
class Plane:
    """The linear predictor, held by its `height` at a `centre` among the data, so that no digits are lost."""

    centre: Array
    height: float
    slopes: Array

    @staticmethod
    def of(estimate: Estimate) -> "Plane":
        scaling = estimate.spectrum.scaling
        return Plane(scaling.means, scaling.response_mean, estimate.slopes)

    def at(self, x: Reals) -> Array:
        """η for rows of the design."""
        rise: Array = np.subtract(x, self.centre, dtype=np.float64) @ self.slopes
        return self.height + rise


class Goodness(ABC):
    """How well a fit fits. Each family has a frozen dataclass of its own, which is the fit's `summary`."""

    test: str | None = None
    """The test behind `Coefficient.p_test`: "series" or "cluster"."""

    @classmethod
    @abstractmethod
    def of(cls, estimate: Estimate, deviance: float, null_deviance: float) -> Self:
        """`null_deviance` is that of the model with no terms."""


@dataclass(frozen=True)
class Family(ABC):
    name: ClassVar[str]
    goodness: ClassVar[type[Goodness]]

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """μ, the expected response."""

    @abstractmethod
    def link(self, mean: float) -> float:
        """The η that gives this μ."""

    @abstractmethod
    def loss(self, y: Array, eta: Array) -> Array:
        """The deviance of each observation."""

    @abstractmethod
    def working(self, y: Array, eta: Array) -> tuple[Array, Array]:
        """The working response z = η + (y − μ)/μ′ and its weight w = μ′²/V(μ) > 0, where μ′ = dμ/dη."""

    def dispersion(self, estimate: Estimate) -> tuple[float, float]:
        """φ in Var(y) = φ·V(μ), and its degrees of freedom, which are infinite where it is known."""
        return 1.0, np.inf

    def deviance(self, rows: Rows, plane: Plane) -> float:
        """It is not finite where a step of the fit has gone too far."""
        with np.errstate(all="ignore"):
            return float(rows.case_weights_or_ones @ self.loss(rows.y, plane.at(rows.x)))


@dataclass(frozen=True)
class FitSummary(Goodness):
    """The goodness of a Gaussian fit. A biased fit has that of SPSS's RIDGEREG macro, with its own RSS."""

    n: float
    r: float
    r_squared: float
    adj_r_squared: float
    sigma: float
    rss: float
    f: float
    p_value: float
    df_model: int
    df_residual: float
    effective_df: float
    log_likelihood: float
    aic: float
    """As in R, AIC and BIC count σ² as a parameter. All three are given only where nothing is shrunk."""
    bic: float
    centred: bool
    """False with no intercept, where the sums of squares and R² are taken about zero."""
    test: str | None = None
    within_r_squared: float | None = None
    """With absorbed effects, the share of what they leave, which F tests. The other R² count them."""

    @property
    def explained(self) -> float:
        """The share of the variance that the terms account for, within any absorbed effects."""
        return self.r_squared if self.within_r_squared is None else self.within_r_squared

    @classmethod
    def of(cls, estimate: Estimate, deviance: float, null_deviance: float) -> Self:
        """The deviance is the RSS. R² is the estimate's own, which keeps its digits near 0."""
        spectrum, scaling, r_squared = estimate.spectrum, estimate.spectrum.scaling, estimate.r_squared
        count, df = scaling.count, spectrum.df_residual
        f = ratio(ratio(r_squared, spectrum.rank), ratio(estimate.residual_share, df))
        log_likelihood, parameters = np.nan, spectrum.rank + scaling.absorbed + scaling.intercept + 1
        if deviance and not estimate.removed.any():
            log_likelihood = (scaling.log_weights - count * (np.log(2 * np.pi * deviance / count) + 1)) / 2
        within, left = (r_squared if scaling.absorbed else None), estimate.residual_share
        if scaling.absorbed:
            left = deviance / (null_deviance + scaling.absorbed_squares)
            r_squared = 1 - left
        return cls(
            n=whole_if_exact(count),
            r=np.sqrt(r_squared) if r_squared >= 0 else np.nan,
            r_squared=r_squared,
            adj_r_squared=1 - ratio(left * (count - scaling.intercept), df),
            sigma=np.sqrt(ratio(deviance, df)),
            rss=deviance,
            f=f,
            p_value=float(f_upper(f, spectrum.rank, df)),
            df_model=spectrum.rank,
            df_residual=whole_if_exact(df),
            effective_df=estimate.effective_df,
            log_likelihood=log_likelihood,
            aic=2 * parameters - 2 * log_likelihood,
            bic=np.log(count) * parameters - 2 * log_likelihood,
            centred=scaling.intercept,
            within_r_squared=within,
        )


class Gaussian(Family):
    """Whatever its slopes, a fit passes through the means. So the rows' summary is all that it needs."""

    name = "gaussian"
    goodness = FitSummary

    def mean(self, eta: Array) -> Array:
        return eta

    def link(self, mean: float) -> float:
        return mean

    def loss(self, y: Array, eta: Array) -> Array:
        return (y - eta) ** 2

    def working(self, y: Array, eta: Array) -> tuple[Array, Array]:
        return y, np.ones(len(y))

    def dispersion(self, estimate: Estimate) -> tuple[float, float]:
        """The fit's own RSS over n − rank − 1, even if it is biased, as in SPSS's RIDGEREG macro."""
        df = estimate.spectrum.df_residual
        return ratio(estimate.rss, df), df


@dataclass(frozen=True)
class LogisticSummary(Goodness):
    """The goodness of a binomial fit. Its tests, AIC and BIC are given only where nothing is shrunk."""

    n: float
    deviance: float
    """−2 times the log-likelihood."""
    null_deviance: float
    chi_squared: float
    """The likelihood-ratio test of all the slopes. In Firth's fit the likelihoods are penalized."""
    df_model: int
    p_value: float
    effective_df: float
    mcfadden: float
    log_likelihood: float
    aic: float
    bic: float
    event: str = "1"
    """The value of the response whose probability is modelled."""
    events: float = np.nan
    """How many of the observations have it."""
    family: str = "binomial"
    cox_snell: float = np.nan
    nagelkerke: float = np.nan
    auc: float = np.nan
    """The area under the ROC curve of the fitted rows themselves, which flatters the fit."""
    hosmer_lemeshow: float = np.nan
    hosmer_lemeshow_df: int = 0
    hosmer_lemeshow_p: float = np.nan
    firth: bool = False
    """Whether the unshrunken fit, which gives the tests, is Firth's and not maximum likelihood."""
    test: str | None = None

    @classmethod
    def of(cls, estimate: Estimate, deviance: float, null_deviance: float) -> Self:
        """The fields with defaults need the rows, and are filled in by `estimators.binomial`."""
        scaling, rank = estimate.spectrum.scaling, estimate.spectrum.rank
        unshrunken = np.nan if estimate.removed.any() else deviance
        chi_squared = float(np.maximum(null_deviance - unshrunken, 0)) if rank else np.nan
        parameters = rank + scaling.intercept
        return cls(
            n=whole_if_exact(scaling.count),
            deviance=deviance,
            null_deviance=null_deviance,
            chi_squared=chi_squared,
            df_model=rank,
            p_value=chi2_upper(chi_squared, rank),
            effective_df=estimate.effective_df,
            mcfadden=1 - deviance / null_deviance,
            log_likelihood=-unshrunken / 2,
            aic=unshrunken + 2 * parameters,
            bic=unshrunken + np.log(scaling.count) * parameters,
        )


class Binomial(Family):
    """A response of 0 or 1, whose log odds are η: logistic regression."""

    name = "binomial"
    goodness = LogisticSummary

    def mean(self, eta: Array) -> Array:
        probability: Array = special.expit(eta)
        return probability

    def link(self, mean: float) -> float:
        return float(special.logit(mean))

    def loss(self, y: Array, eta: Array) -> Array:
        against = (1 - 2 * y) * eta
        return np.asarray(2 * (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(eta)))))

    def working(self, y: Array, eta: Array) -> tuple[Array, Array]:
        """With odds o against what happened, y − μ = ±o/(1 + o) and w = o/(1 + o)². So nothing cancels."""
        sign = np.copysign(1.0, y - 0.5)
        odds = np.exp(np.clip(-sign * eta, *_LOG_ODDS_AGAINST))
        return eta + sign * (1 + odds), odds / (1 + odds) ** 2


GAUSSIAN, BINOMIAL = Gaussian(), Binomial()

FAMILIES: dict[str, Family] = {GAUSSIAN.name: GAUSSIAN, BINOMIAL.name: BINOMIAL}


def check_gaussian(family: Family, function: str) -> None:
    """Refuse any other family, for a function whose figures are those of least squares."""
    if family != GAUSSIAN:
        template = N_(
            "`{function}` is only for least squares, and this model's response is a yes or a no. Use "
            "`logistic` or `analyze` for it, and `predict` for each row's probability."
        )
        raise FitError("needs_gaussian", template, function=function)


def family_named(name: str) -> Family:
    check_choice("family", name, tuple(FAMILIES))
    return FAMILIES[name]
