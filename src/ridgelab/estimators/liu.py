"""Liu's estimator: a straight line from ridge at k = 1 (d = 0) to least squares (d = 1)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_name, checked_number, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function, check_least_squares
from ridgelab.findings import Finding
from ridgelab.findings.estimators import ConditionalErrors, DClipped, DOutsideRange
from ridgelab.fitting.fit import Settings, Tables
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum

RULES = ("dcl", "dopt", "dmm", "press")
MAX_D = 1e6
"""Liu's d is refused if it is further from 0 than this."""


@dataclass(frozen=True)
class LiuSettings(Settings):
    tuned = "d"

    rule: str | None
    d: float
    d_unclipped: float


@dataclass(frozen=True)
class Liu(Estimator[LiuSettings, Tables]):
    """(R + I)⁻¹(R + dI)β on the correlation scale, which multiplies each α by (λ + d)/(λ + 1).

    `d` is a number, which is used as given, or a rule: "dcl" and "press" aim at prediction, "dopt" and
    "dmm" at the coefficients. A rule's d is held within 0 to 1, because a negative d reverses the weak
    components instead of shrinking them; `d_unclipped` in the summary has the formula's own value.
    """

    name = "liu"
    needs_least_squares = True

    d: float | str = option(
        "dcl",
        N_("A number, where 1 is least squares, or a rule: dcl, dopt, dmm or press."),
        "number_or_name",
        positional=True,
    )

    def solve(self, problem: Problem) -> Solution[LiuSettings]:
        check_least_squares(problem)
        if isinstance(self.d, str):
            rule = checked_name("d", self.d, RULES)
            unclipped = _press_d(problem) if rule == "press" else _d_by_rule(problem.spectrum, rule)
            settings = LiuSettings(rule, _clipped(unclipped), unclipped)
        else:
            d = checked_number("d", self.d, -MAX_D, MAX_D)
            settings = LiuSettings(None, d, d)
        return Solution(self, problem, _at(problem.spectrum, settings.d), settings)

    def findings(self, solution: Solution[LiuSettings]) -> Iterator[Finding]:
        rule, d, unclipped = solution.settings.rule, solution.settings.d, solution.settings.d_unclipped
        if unclipped != _clipped(unclipped):
            yield DOutsideRange(d=d) if rule is None else DClipped(rule=rule, value=unclipped, d=d)
        yield ConditionalErrors(setting="d", tuned=rule is not None)


liu = as_function(Liu)


def _at(spectrum: Spectrum, d: float) -> Estimate:
    values = spectrum.values
    return Estimate.filtered(spectrum, (values + d) / (values + 1), (1 - d) / (values + 1))


def _clipped(d: float) -> float:
    return min(max(d, 0.0), 1.0)


def _d_by_rule(spectrum: Spectrum, rule: str) -> float:
    """Each rule is 1 − s²·noise/signal. In that form an exact fit gives exactly 1."""
    values, squares, variance = spectrum.values, spectrum.coordinates**2, spectrum.variance
    weights = values if rule == "dcl" else 1.0
    if rule == "dopt":
        squares = squares + variance / values
    noise = float((weights / (values * (values + 1))).sum())
    signal = float((weights * squares / (values + 1) ** 2).sum())
    return 1 - variance * noise / signal if signal else -np.inf


def _press_d(problem: Problem) -> float:
    """The leave-one-out residual is (1 − d)·a + d·c, for ridge's a and least squares' c: a parabola in d.

    A summary holds no leverages. With many rows they are small, and "dcl" estimates the same error.
    """
    spectrum = problem.spectrum
    if not problem.has_rows:
        return _d_by_rule(spectrum, "dcl")

    def sums(rows: Rows) -> Array:
        ridge, least_squares = Scored.of(spectrum, rows).left_out_residuals(np.array([1.0, 0.0])).T
        gap = ridge - least_squares
        products: Array = np.stack([ridge, gap]) @ (gap * rows.case_weights_or_ones)
        return products

    top, bottom = problem.map_rows(sums)
    return float(top / bottom) if bottom and spectrum.residual_share else 1.0
