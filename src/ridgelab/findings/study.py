"""What a study concludes about its one fit."""

from ridgelab.findings import Finding


class OlsWillDo(Finding):
    ols_rmse: float
    gcv_rmse: float
    ridge_predicts_better: bool


class RidgeOnly(Finding):
    k: float
    rmse: float


class PredictionError(Finding):
    """The honest error of the study's fit, beside that of least squares on all the terms."""

    scheme: str
    rmse: float
    ols_rmse: float
    fitted_rmse: float | None = None
    """That of the equation's own values, where the other two add the last residual."""


class ClassicalOnly(Finding):
    """The classical test finds an effect of these variables, and the test that suits the rows does not."""

    variables: list[str]
    test: str


class NotTheEffect(Finding):
    """The equation's figure for these variables lies outside the 95% interval of their test."""

    variables: list[str]


class SignificantButLeftOut(Finding):
    """These variables are significant in the model with all the terms, and the fit has none of them."""

    variables: list[str]
