"""Generalized ridge: a k for each principal component."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_k, checked_name, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function, check_least_squares
from ridgelab.estimators.pcr import tie_findings
from ridgelab.findings import Finding
from ridgelab.findings.estimators import ConditionalErrors, NoStandardErrors
from ridgelab.fitting.fit import Settings, Tables
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import pooled, ties

RULES = ("one_step", "hemmerle")


@dataclass(frozen=True)
class GeneralizedRidgeSettings(Settings):
    rule: str | None
    component_k: Array
    """The k of each component, largest eigenvalue first. It is infinite where nothing is kept."""


@dataclass(frozen=True)
class GeneralizedRidge(Estimator[GeneralizedRidgeSettings, Tables]):
    """Multiplies each canonical coefficient α by λ/(λ + k), with that component's own k.

    `k` is "one_step" (Hoerl and Kennard's s²/α²), "hemmerle" (the limit of repeating that step), or a
    number for each component, largest eigenvalue first. Only given numbers yield standard errors: by
    rule, each k is as uncertain as the one coefficient that it comes from.
    """

    name = "generalized-ridge"
    needs_least_squares = True

    k: str | Sequence[float] | ArrayLike = option(
        "one_step",
        N_("one_step, hemmerle, or a number for each component, largest eigenvalue first."),
        "numbers_or_name",
        positional=True,
    )

    def solve(self, problem: Problem) -> Solution[GeneralizedRidgeSettings]:
        check_least_squares(problem)
        spectrum = problem.spectrum
        given = self.k.split(",") if isinstance(self.k, str) and "," in self.k else self.k
        rule = checked_name("k", given, RULES) if isinstance(given, str) else None
        k = _k_by_rule(spectrum, rule) if rule else _checked_per_component(given, spectrum)
        settings = GeneralizedRidgeSettings(rule, k)
        return Solution(self, problem, _at(spectrum, k), settings, standard_errors=rule is None)

    def findings(self, solution: Solution[GeneralizedRidgeSettings]) -> Iterator[Finding]:
        if solution.settings.rule is None:
            yield ConditionalErrors(setting="component_k", tuned=False)
        else:
            yield from tie_findings(solution.problem.spectrum)
            yield NoStandardErrors()


generalized_ridge = as_function(GeneralizedRidge)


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
