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
