"""Sentences for what a study concludes about its one fit."""

import math

from ridgelab.findings.study import OlsWillDo, PredictionError, RidgeOnly
from ridgelab.i18n import _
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
    return joined(own, None if math.isnan(found.ols_rmse) else rival)
