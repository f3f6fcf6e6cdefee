"""Choosing k from the trace: the smallest k that is steady and plausible, but none that the data reject."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ridgelab.fitting.tuning.expectations import Expectation, Expectations
from ridgelab.fitting.tuning.minimizers import Margin, first_k
from ridgelab.fitting.tuning.needs import has_least_squares
from ridgelab.numerics import criteria
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import f_quantile
from ridgelab.numerics.spectrum import Spectrum

STEADY_SPEED = 1.0
"""The most that a steady standardized coefficient moves per unit of k."""

VIF_LIMIT = 10.0
"""The largest ridge VIF of a coefficient of plausible size (Marquardt 1970)."""

CAP_LEVEL = 0.95

# The search stops a hair past the boundary that it is given, and the cap must not lie outside.
_JUST_INSIDE = 1 - 1e-10


def coefficients(spectrum: Spectrum, k: Array) -> Array:
    """The standardized coefficients, terms by k."""
    values = spectrum.values[:, None]
    return spectrum.vectors @ (spectrum.coordinates[:, None] * values / (values + k))


def speeds(spectrum: Spectrum, k: Array) -> Array:
    """The derivatives of the coefficients with respect to k, terms by k, for a response of length 1."""
    values = spectrum.values[:, None]
    length = np.sqrt(spectrum.residual_share + spectrum.values @ spectrum.coordinates**2) or 1.0
    rates: Array = spectrum.vectors @ (-spectrum.coordinates[:, None] * values / (values + k) ** 2) / length
    return rates


def inflations(spectrum: Spectrum, k: Array) -> Array:
    """The ridge VIFs, terms by k, for terms of length 1, which those of a working response are not."""
    values = spectrum.values[:, None]
    return spectrum.squared_vectors @ (values / (values + k) ** 2) * (spectrum.squared_vectors @ values)


def cap(spectrum: Spectrum) -> float:
    """The largest k whose fit lies in the 95% confidence region of least squares.

    That is where RSS(k) = RSS(0)·(1 + p·F/ν). It is infinite if the region takes in coefficients of
    zero, and NaN where there is no least squares.
    """
    if not has_least_squares(spectrum):
        return np.nan
    return first_k(spectrum, [_excess_rss(spectrum, _JUST_INSIDE)])


def is_rejected(spectrum: Spectrum, k: float) -> bool:
    """Whether `k` is past the cap, which this tells without searching for it."""
    return has_least_squares(spectrum) and bool(_excess_rss(spectrum, 1.0)(np.array([k]))[0] > 0)


def _excess_rss(spectrum: Spectrum, share: float) -> Margin:
    """RSS(k) − RSS(0), less this share of what the confidence region allows."""
    rank, parts = spectrum.rank, spectrum.values * spectrum.coordinates**2
    allowed = share * rank * f_quantile(CAP_LEVEL, rank, spectrum.df_residual) * spectrum.variance
    return lambda k: parts @ criteria.shrinkage(spectrum, k) ** 2 - allowed


def vif_k(spectrum: Spectrum) -> float:
    """The smallest k at which no VIF exceeds 10."""
    return first_k(spectrum, [lambda k: VIF_LIMIT - inflations(spectrum, k).max(axis=0)])


def delivering_k(spectrum: Spectrum, expectation: Expectation) -> float:
    """The smallest k at which a coefficient is as expected, or infinity if none is."""
    return first_k(spectrum, [partial(expectation_margin, spectrum, expectation)])


def expectation_margin(spectrum: Spectrum, expectation: Expectation, k: Array) -> Array:
    """How far inside its expected range a coefficient lies at each k. One of 0 has neither sign."""
    scaling, values, index = spectrum.scaling, spectrum.values[:, None], expectation.index
    standardized = spectrum.vectors[index] * spectrum.coordinates @ (values / (values + k))
    slopes = standardized * scaling.inverse_lengths[index] * scaling.response_length
    margin = np.minimum(slopes - expectation.low, expectation.high - slopes)
    return np.where(slopes == 0, -1.0, margin) if expectation.kind == "sign" else margin


@dataclass(frozen=True)
class TraceChoice:
    steady_k: float
    """The smallest k that meets the conditions, whatever the cap."""
    cap: float

    @property
    def capped(self) -> bool:
        return self.steady_k > self.cap

    @property
    def k(self) -> float:
        return min(self.steady_k, self.cap)


def trace_choice(
    spectrum: Spectrum, expectations: Expectations = (), limit: float | None = None
) -> TraceChoice:
    """The smallest k at which the coefficients are steady, of plausible size, and as expected.

    An expectation that cannot be met under the cap along with those before it is set aside, since
    shrinking further for its sake would gain nothing. `limit` is the cap, if not that of `spectrum`.
    """
    limit = cap(spectrum) if limit is None else limit
    bounds = [each for each in expectations if each.kind == "bound" and delivering_k(spectrum, each) <= limit]
    zero = np.zeros(1)
    within_bounds = all(expectation_margin(spectrum, each, zero)[0] >= 0 for each in bounds)
    if within_bounds and inflations(spectrum, zero).max() <= VIF_LIMIT:
        return TraceChoice(0.0, limit)
    unbounded = np.delete(np.arange(len(spectrum.vectors)), [each.index for each in bounds])
    margins: list[Margin] = [
        lambda k: STEADY_SPEED - np.abs(speeds(spectrum, k)).max(axis=0),
        lambda k: VIF_LIMIT - inflations(spectrum, k)[unbounded].max(axis=0, initial=0.0),
    ]
    steady_k = first_k(spectrum, margins)
    for expectation in expectations:
        margin = partial(expectation_margin, spectrum, expectation)
        if np.isfinite(k := first_k(spectrum, [*margins, margin], limit)):
            margins.append(margin)
            steady_k = k
    return TraceChoice(steady_k, limit)
