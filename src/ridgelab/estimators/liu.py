"""Liu's estimator: a straight line from ridge at k = 1 (d = 0) to least squares (d = 1)."""

import numpy as np

from ridgelab.estimators.fit import Fit
from ridgelab.estimators.shrinkage import check_least_squares, conditional_errors
from ridgelab.findings import Finding
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.options import checked_name, checked_number

RULES = ("dcl", "dopt", "dmm", "press")
MAX_D = 1e6


def liu(model: Model, d: float | str = "dcl") -> Fit:
    """(R + I)⁻¹(R + dI)β on the correlation scale, which multiplies each α by (λ + d)/(λ + 1).

    `d` is a number, which is used as given, or a rule: "dcl" and "press" aim at prediction, "dopt" and
    "dmm" at the coefficients. A rule's d is held within 0 to 1, because a negative d reverses the weak
    components instead of shrinking them; `d_unclipped` in the summary has the formula's own value.
    """
    check_least_squares(model)
    notes = [conditional_errors("d", tuned=isinstance(d, str))]
    if isinstance(d, str):
        rule = checked_name("d", d, RULES)
        unclipped = _press_d(model) if rule == "press" else _d_by_rule(model.spectrum, rule)
        used = _clipped(unclipped)
        if used != unclipped:
            notes.insert(0, Finding("d_clipped", rule=rule, value=unclipped, d=used))
    else:
        rule, used = None, checked_number("d", d, -MAX_D, MAX_D)
        unclipped = used
        if used != _clipped(used):
            notes.insert(0, Finding("d_outside_range", d=used))
    settings = {"rule": rule, "d": used, "d_unclipped": unclipped}
    return Fit(model, "liu", _at(model.spectrum, used), settings, tuple(notes))


def liu_estimate(spectrum: Spectrum) -> Estimate:
    return _at(spectrum, _clipped(_d_by_rule(spectrum, "dcl")))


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


def _press_d(model: Model) -> float:
    """The leave-one-out residual is (1 − d)·a + d·c, for ridge's a and least squares' c: a parabola in d."""
    spectrum = model.spectrum

    def sums(rows: Rows) -> Array:
        ridge, least_squares = Scored.of(spectrum, rows).left_out_residuals(np.array([1.0, 0.0])).T
        gap = ridge - least_squares
        return np.stack([ridge, gap]) @ (gap if rows.case_weights is None else gap * rows.case_weights)

    top, bottom = model.map_rows(sums)
    return float(top / bottom) if bottom and spectrum.residual_share else 1.0
