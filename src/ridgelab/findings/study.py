"""What a study concludes about its one fit."""

import math
from typing import Annotated

from ridgelab.common.i18n import N_
from ridgelab.findings import ForReader
from ridgelab.findings.phrases import Sentences, TermNames


class OlsWillDo(ForReader):
    ols_rmse: float
    gcv_rmse: float
    ridge_predicts_better: bool
    template = N_("There is no severe collinearity, so least squares will do.")


class RidgeOnly(ForReader):
    k: float
    rmse: float
    template = N_("With so few rows, ridge may serve prediction, but single coefficients should not be read.")


class PredictionError(ForReader):
    """The honest error of the study's fit, beside that of least squares on all the terms."""

    scheme: Annotated[str, "scheme"]
    rmse: float
    ols_rmse: float
    fitted_rmse: float | None = None
    """That of the equation's own values, where the other two add the last residual."""

    def sentences(self) -> Sentences:
        yield N_(
            "By {scheme}, with every choice made again each time, the root mean squared error (RMSE) of "
            "prediction is {rmse}."
        )
        if not math.isnan(self.ols_rmse):
            yield N_("That of least squares on all the terms is {ols_rmse}.")
        if self.fitted_rmse is not None:
            yield N_(
                "The predictions add the last residual, as forecast does. Those of predict do not, and have "
                "an RMSE of {fitted_rmse}."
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


class ClassicalOnly(ForReader):
    """The classical test finds an effect of these variables, and the test that suits the rows does not."""

    variables: TermNames
    test: str

    def sentences(self) -> Sentences:
        yield _CLASSICAL_ONLY[self.test]


class NotTheEffect(ForReader):
    variables: TermNames
    template = N_(
        "For {variables}, the equation's figure lies outside the 95% interval, so the equation's coefficient "
        "serves the fit and is not to be read as the effect."
    )


class SignificantButLeftOut(ForReader):
    """These variables are significant in the model with all the terms, and the fit has none of them."""

    variables: TermNames
    template = N_(
        "The equation leaves out {variables} in spite of that verdict, so the remaining coefficients may "
        "take up part of the effect."
    )
