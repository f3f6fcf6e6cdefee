"""The known coefficients and error from which `simulate` draws responses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ridgelab.common.errors import FitError, LimitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_number
from ridgelab.estimators.estimator import check_least_squares
from ridgelab.model import Model, check_shrinkable
from ridgelab.model.problem import Folds, Problem
from ridgelab.model.problem.family import check_gaussian
from ridgelab.model.problem.samples import SummarySample
from ridgelab.numerics.dd import DD, Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary, reciprocal

Coefficients = Mapping[str, float] | Sequence[float]
"""Slopes in the original units: some by name, or all in order."""

MAX_SCALE = 1e30
"""A simulation refuses a σ or an effect that is off the observed response's size by a larger factor."""

# Ten rows with r = .986, and one response drawn from y = 10 + 2·x1 + 3·x2 + e with σ = 1.
_TEACHING_ROWS = {
    "x1": [1.1, 1.4, 1.7, 1.7, 1.8, 1.8, 1.9, 2.0, 2.3, 2.4],
    "x2": [1.1, 1.5, 1.8, 1.7, 1.9, 1.8, 1.8, 2.1, 2.4, 2.5],
    "y": [16.3, 16.8, 19.2, 18.0, 19.5, 20.9, 21.1, 20.9, 20.3, 22.0],
}
_TEACHING_SLOPES, _TEACHING_SIGMA = (2.0, 3.0), 1.0


@dataclass(frozen=True, eq=False)
class Truth:
    """Standardized figures are on the scale of the observed response, which is the same for every draw."""

    model: Model
    slopes: Array
    sigma: float

    @property
    def to_original(self) -> Array:
        """What takes a standardized coefficient to its slope. It is 0 for a constant term."""
        return self.model.spectrum.scaling.slope_units

    @cached_property
    def standardized(self) -> Array:
        return self.slopes * reciprocal(self.to_original)

    @cached_property
    def coordinates(self) -> Array:
        return self.standardized @ self.model.spectrum.vectors

    @property
    def noise(self) -> float:
        """σ on the standardized scale."""
        return self.sigma / self.model.spectrum.scaling.response_length

    def draw(self, random: np.random.Generator) -> tuple[Problem, float]:
        """A new response with normal errors, and its length over the observed one's.

        Every estimator sees a response through α̂ and RSS alone. They are independent, N(α, σ²/λ) and
        σ²χ²(ν), so no row is needed.
        """
        spectrum = self.model.spectrum
        errors = random.standard_normal(spectrum.rank) / np.sqrt(spectrum.values)
        coordinates = self.coordinates + self.noise * errors
        rss = self.noise**2 * random.chisquare(spectrum.df_residual)
        total = rss + float(spectrum.values @ coordinates**2)
        length = float(np.sqrt(total))
        scaling = replace(spectrum.scaling, response_length=spectrum.scaling.response_length * length)
        drawn = replace(
            spectrum,
            scaling=scaling,
            coordinates=coordinates / length,
            residual_share=rss / total,
            solution=None,
        )
        return _Drawn(self.model, drawn), length


class _Drawn(Problem):
    """The model's predictors with another response, of which only the spectrum has been drawn."""

    has_rows = False
    wide = False

    def __init__(self, model: Model, spectrum: Spectrum) -> None:
        self.design, self.rounding, self.spectrum = model.design, model.rounding, spectrum
        self._observed = model.summary

    @cached_property
    def basis(self) -> Summary:
        spectrum, observed = self.spectrum, self._observed
        correlations = np.append(spectrum.expand(spectrum.values * spectrum.coordinates), 1.0)
        length = spectrum.scaling.response_length
        scatter = DD(observed.scatter.hi.copy(), observed.scatter.lo.copy())
        scatter[-1] = scatter[:, -1] = DD.of(correlations * np.append(observed.lengths[:-1], length) * length)
        return replace(observed, scatter=scatter)

    def keep(self, indices: Sequence[int]) -> Problem:
        return SummarySample(self.design, self.basis).keep(indices)

    def folds(self, seed: int = 0) -> Folds:
        return Folds(0, tuple)


def truth_of(model: Model | None, coefficients: Coefficients | None, sigma: float | None) -> Truth:
    """What is not given comes from the least-squares fit, or with no model from the teaching example."""
    if model is None:
        model = Model(_TEACHING_ROWS, "y ~ x1 + x2")
        slopes, usual_sigma = np.array(_TEACHING_SLOPES), _TEACHING_SIGMA
    else:
        _check_identified(model)
        fit = Estimate.ridge(model.spectrum, 0.0)
        slopes, usual_sigma = fit.slopes.copy(), float(np.sqrt(fit.rss / model.spectrum.df_residual))
    for indices, value in _given_slopes(model, coefficients):
        slopes[list(indices)] = checked_number("coefficients", value)
    truth = Truth(model, slopes, usual_sigma if sigma is None else checked_number("sigma", sigma))
    _check_sizes(truth)
    return truth


def _check_identified(model: Model) -> None:
    check_shrinkable(model)
    check_gaussian(model.family, "simulate")
    check_least_squares(model)
    if relations := model.spectrum.relations:
        raise FitError(
            "simulation_needs_independence",
            N_(
                "These terms follow exactly from others, so no estimator could recover the true "
                "coefficients: {terms}. Leave them out to simulate."
            ),
            terms=[model.names[relation.term] for relation in relations],
        )


def _given_slopes(model: Model, coefficients: Coefficients | None) -> list[tuple[Sequence[int], float]]:
    if coefficients is None or isinstance(coefficients, Mapping):
        return [(model.columns_of(term), value) for term, value in (coefficients or {}).items()]
    values = np.ravel(np.asarray(coefficients, dtype=object))
    if len(values) != len(model.names):
        raise OptionError(
            "wrong_number_of_coefficients",
            N_("Give the coefficients by name, or one for each of the {needed} terms in order, not {found}."),
            needed=len(model.names),
            found=len(values),
        )
    return [((index,), value) for index, value in enumerate(values)]


@np.errstate(over="ignore")
def _check_sizes(truth: Truth) -> None:
    if truth.sigma <= 0:
        raise OptionError(
            "simulation_needs_error",
            N_("With sigma = {sigma} there is no error to simulate. Give a sigma above 0."),
            sigma=truth.sigma,
        )
    if not 1 / MAX_SCALE <= truth.noise <= MAX_SCALE or np.abs(truth.standardized).max() > MAX_SCALE:
        raise LimitError(
            "truth_out_of_scale",
            N_("sigma or a coefficient is off the scale of the data by more than {limit}. Check its units."),
            limit=MAX_SCALE,
        )
