"""Liu's estimator."""

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.liu import LiuSettings
from ridgelab.fitting.fit import Fit, Tables
from ridgelab.report.estimators import Particulars
from ridgelab.report.numbers import r_squared

NAME = N_("Liu")

_GIVEN = N_("Liu's parameter was set to d = {d}, where 1 gives least squares.")
_CHOSEN = N_("The rule '{rule}' chose Liu's parameter d = {d}, where 1 gives least squares.")


def particulars(fit: Fit[LiuSettings, Tables]) -> Particulars:
    rule, d = fit.settings.rule, fit.settings.d
    introduction = _(_CHOSEN if rule else _GIVEN, rule=rule, d=r_squared(d))
    return Particulars(_("Liu regression"), introduction, {"d": rule or d}, f"d = {r_squared(d)}")
