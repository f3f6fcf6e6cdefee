"""Sentences for what a study concludes about its one fit."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.findings.study import (
    ClassicalOnly,
    NotTheEffect,
    OlsWillDo,
    PredictionError,
    RidgeOnly,
    SignificantButLeftOut,
)
from ridgelab.report.method_names import scheme_name
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import Names, joined
from ridgelab.report.wording import wording


@wording
def ridge_only(found: RidgeOnly, names: Names) -> str:
    return _("With so few rows, ridge may serve prediction, but single coefficients should not be read.")


@wording
def ols_will_do(found: OlsWillDo, names: Names) -> str:
    return _("There is no severe collinearity, so least squares will do.")


@wording
def prediction_error(found: PredictionError, names: Names) -> str:
    own = _(
        "By {scheme}, with every choice made again each time, the root mean squared error (RMSE) of "
        "prediction is {rmse}.",
        scheme=scheme_name(found.scheme),
        rmse=brief(found.rmse),
    )
    rival = _("That of least squares on all the terms is {rmse}.", rmse=brief(found.ols_rmse))
    anchored = _(
        "The predictions add the last residual, as forecast does. Those of predict do not, and have an RMSE "
        "of {rmse}.",
        rmse=brief(found.fitted_rmse),
    )
    return joined(
        own, None if math.isnan(found.ols_rmse) else rival, None if found.fitted_rmse is None else anchored
    )


_CLASSICAL_ONLY = {
    "series": N_(
        "Only the classical test finds an effect of {variables}. A shared trend can deceive that test, so "
        "the effect is not established."
    ),
    "cluster": N_(
        "Only the classical test finds an effect of {variables}. That test takes the rows of a group to be "
        "independent, so the effect is not established."
    ),
    "robust": N_(
        "Only the classical test finds an effect of {variables}. That test takes the errors to be "
        "independent and of equal variance, so the effect is not established."
    ),
}


@wording
def classical_only(found: ClassicalOnly, names: Names) -> str:
    return _(_CLASSICAL_ONLY[found.test], variables=names.listed(found.variables))


@wording
def not_the_effect(found: NotTheEffect, names: Names) -> str:
    return _(
        "For {variables}, the equation's figure lies outside the 95% interval, so the equation's coefficient "
        "serves the fit and is not to be read as the effect.",
        variables=names.listed(found.variables),
    )


@wording
def significant_but_left_out(found: SignificantButLeftOut, names: Names) -> str:
    return _(
        "The equation leaves out {variables} in spite of that verdict, so the remaining coefficients may "
        "take up part of the effect.",
        variables=names.listed(found.variables),
    )
