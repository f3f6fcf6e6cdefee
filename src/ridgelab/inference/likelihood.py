"""The tests of a logistic fit to independent rows: that of Wald, and the penalized ratio of Firth's fit.

Both take the variance that the family implies, so θ has the covariance I/L², where L is the length to which
the basis scales the working response.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.inference.basis import ORTHOGONAL, Basis, Outcome
from ridgelab.model import Model
from ridgelab.model.linearized import Linearized
from ridgelab.model.problem.firth import Firth
from ridgelab.model.problem.separation import separation
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import TMixture, chi2_upper
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.summary import reciprocal


@dataclass(frozen=True, eq=False)
class Wald:
    basis: Basis

    @property
    def absorbed(self) -> Array:
        return np.zeros((self.basis.size, 0))

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        z = coordinates * self.basis.spectrum.scaling.response_length
        return [_outcome(float(np.sum((z @ each) ** 2)), each.shape[1]) for each in hypotheses]

    def distributions(self, contrasts: Array) -> TMixture:
        shifts = np.zeros(contrasts.shape[1])
        return TMixture.single(shifts, shifts + 1 / self.basis.spectrum.scaling.response_length, np.inf)


@dataclass(frozen=True, eq=False)
class PenalizedRatio(Wald):
    """Wald's test stands in where no coefficient is `profiled`, and its `distributions` are Wald's."""

    model: Model

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        found = super().outcomes(hypotheses, coordinates)
        for at, contrasts in enumerate(hypotheses):
            combinations = contrasts.T @ self._from_coefficients
            if self._profiled.intersection(self._involved(combinations)):
                found[at] = _outcome(*Firth.of(self.model).test(combinations)[:2])
        return found

    def profiles(self, contrasts: Array) -> Array:
        """Three rows: for each column c, the p of c′θ = 0 and the ends of its interval. NaN leaves Wald's."""
        firth, level, found = Firth.of(self.model), 1 - SIGNIFICANCE, np.full((3, contrasts.shape[1]), np.nan)
        for at, combination in enumerate(contrasts.T @ self._from_coefficients):
            if not self._profiled.intersection(involved := self._involved(combination[None])):
                continue
            if involved[1:]:
                found[:, at] = firth.test(combination)[2], *firth.interval(combination, level)
            else:
                p_value, *ends = profile(self.model, involved[0], level)
                found[:, at] = p_value, *np.sort(combination[involved[0]] * np.array(ends))
        return found

    @cached_property
    def _profiled(self) -> set[int]:
        return set(profiled(self.model))

    def _involved(self, combinations: Array) -> list[int]:
        """The coefficients whose weight, in their standard errors, is more than rounding."""
        sizes = np.linalg.norm(combinations, axis=0) * np.linalg.norm(self.basis.to_coefficients, axis=1)
        return np.flatnonzero(sizes > ORTHOGONAL * sizes.max()).tolist()

    @cached_property
    def _from_coefficients(self) -> Array:
        """From the intercept and the slopes to θ."""
        spectrum, scaling = self.basis.spectrum, self.basis.spectrum.scaling
        slopes = (spectrum.vectors * np.sqrt(spectrum.values)).T * reciprocal(scaling.slope_units)
        level = np.append(1, scaling.means) * np.sqrt(scaling.total_weight) / scaling.response_length
        return np.vstack([level, np.pad(slopes, ((0, 0), (1, 0)))])[0 if scaling.intercept else 1 :]


def likelihood_test(model: Linearized) -> Wald:
    basis = Basis.of(model)
    return PenalizedRatio(basis, model.original) if model.about.firth else Wald(basis)


def profile(model: Model, index: int, level: float) -> tuple[float, ...]:
    """The p of a coefficient of Firth's fit, counted from the intercept, and the ends of its interval."""
    firth, unit = Firth.of(model), np.eye(1, len(model.names) + 1, index)[0]
    return model.remembered(
        (profile, index, level), lambda: (firth.test(unit)[2], *firth.interval(unit, level))
    )


def estimated(model: Model) -> list[int]:
    """The coefficients that have an estimate, counted from the intercept."""
    return np.flatnonzero([model.intercept, *model.independent.scaling.in_fit]).tolist()


def profiled(model: Model) -> list[int]:
    """The coefficients, counted from the intercept. There are none if the rows are too many to hold."""
    if Firth.of(model).reader.held is None:
        return []
    found, every = separation(model), estimated(model)
    separating = [term + 1 for term in (*found.alone, *found.together)] if found else []
    affordable = Firth.of(model).affordable
    return list(dict.fromkeys([*separating, *filter(None, every), *every]))[
        : max(affordable, len(separating[:2]))
    ]


def _outcome(chi_squared: float, size: int) -> Outcome:
    return Outcome(chi2_upper(chi_squared, size), np.inf, chi_squared / size, size) if size else Outcome()
