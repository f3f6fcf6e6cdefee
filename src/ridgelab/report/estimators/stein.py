"""Stein shrinkage."""

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.stein import SteinSettings
from ridgelab.fitting.fit import Fit, Tables
from ridgelab.report.estimators import Particulars
from ridgelab.report.numbers import r_squared

NAME = N_("Stein")

_INTRODUCTIONS = {
    "james_stein": N_(
        "Every least-squares slope was multiplied by the positive-part James–Stein factor, c = {factor}."
    ),
    "min_mse": N_(
        "Every least-squares slope was multiplied by the factor with the least estimated mean squared "
        "error, c = {factor}."
    ),
}


def particulars(fit: Fit[SteinSettings, Tables]) -> Particulars:
    rule, factor = fit.settings.rule, r_squared(fit.settings.factor)
    introduction = _(_INTRODUCTIONS[rule], factor=factor)
    return Particulars(_("Stein shrinkage"), introduction, {"rule": rule}, f"c = {factor}")
