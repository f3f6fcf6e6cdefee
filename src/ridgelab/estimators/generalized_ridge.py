"""Generalized ridge: a k for each principal component."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.errors import OptionError
from ridgelab.estimators.fit import Fit
from ridgelab.estimators.shrinkage import (
    check_least_squares,
    conditional_errors,
    no_standard_errors,
    tie_findings,
)
from ridgelab.estimators.tables import Component, canonical_form
from ridgelab.i18n import N_
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import pooled, ties
from ridgelab.options import checked_k, checked_name

RULES = ("one_step", "hemmerle")


@dataclass(frozen=True, eq=False, repr=False)
class GeneralizedRidgeFit(Fit):
    @property
    def component_k(self) -> Array:
        """The k of each component, largest eigenvalue first. It is infinite where nothing is kept."""
        return np.asarray(self.settings["component_k"])

    @cached_property
    def canonical(self) -> tuple[Component, ...]:
        return canonical_form(_at(self.estimate.spectrum, self.component_k))


def generalized_ridge(model: Model, k: str | Sequence[float] | ArrayLike = "one_step") -> GeneralizedRidgeFit:
    """Multiplies each canonical coefficient α by λ/(λ + k), with that component's own k.

    `k` is "one_step" (Hoerl and Kennard's s²/α²), "hemmerle" (the limit of repeating that step), or a
    number for each component, largest eigenvalue first. Only given numbers yield standard errors: by
    rule, each k is as uncertain as the one coefficient that it comes from.
    """
    check_least_squares(model)
    spectrum = model.spectrum
    if not isinstance(k, str):
        given = _checked_per_component(k, spectrum)
        settings: dict[str, object] = {"rule": None, "component_k": given}
        note = conditional_errors("component_k", tuned=False)
        return GeneralizedRidgeFit(model, "generalized-ridge", _at(spectrum, given), settings, (note,))
    rule = checked_name("k", k, RULES)
    chosen = _k_by_rule(spectrum, rule)
    estimate = replace(_at(spectrum, chosen), filters=None)
    notes = (*tie_findings(spectrum), no_standard_errors())
    settings = {"rule": rule, "component_k": chosen}
    return GeneralizedRidgeFit(model, "generalized-ridge", estimate, settings, notes)


def generalized_ridge_estimate(spectrum: Spectrum) -> Estimate:
    return _at(spectrum, _k_by_rule(spectrum, "one_step"))


def _k_by_rule(spectrum: Spectrum, rule: str) -> Array:
    """Tied components share the mean of their α², which no rotation among them changes.

    With t² = λα²/s², repeating k = s²/(fα)² ends at f = ½ + √(¼ − 1/t²), or at 0 if t² < 4.
    """
    if not spectrum.residual_share:
        return np.zeros(spectrum.rank)
    squares = pooled(spectrum.values, spectrum.coordinates**2)
    if rule == "hemmerle":
        noise = _quotient(spectrum.variance, spectrum.values * squares)
        squares = np.where(noise <= 0.25, squares * (0.5 + np.sqrt(np.maximum(0.25 - noise, 0))) ** 2, 0)
    return _quotient(spectrum.variance, squares)


def _quotient(top: float, bottom: Array) -> Array:
    with np.errstate(divide="ignore", over="ignore"):
        return top / bottom


def _at(spectrum: Spectrum, k: Array) -> Estimate:
    total = spectrum.values + k
    removed = np.divide(k, total, out=np.ones(len(k)), where=np.isfinite(k))
    return Estimate.filtered(spectrum, spectrum.values / total, removed)


def _checked_per_component(k: Sequence[float] | ArrayLike, spectrum: Spectrum) -> Array:
    values = np.array([checked_k(value) for value in np.ravel(np.asarray(k, dtype=object))])
    if len(values) != spectrum.rank:
        raise OptionError(
            "wrong_number_of_k",
            N_(
                "Generalized ridge needs one k for each of the {needed} components, largest eigenvalue "
                "first, but got {found}. For a single k, use ridge."
            ),
            needed=spectrum.rank,
            found=len(values),
        )
    for first, last in ties(spectrum.values):
        if np.ptp(values[first - 1 : last]):
            raise OptionError(
                "tied_components",
                N_(
                    "Components {first} to {last} have the same eigenvalue, so the data cannot tell them "
                    "apart. Give them the same k."
                ),
                first=first,
                last=last,
            )
    return values
