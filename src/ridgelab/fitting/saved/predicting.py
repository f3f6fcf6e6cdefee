"""Prediction from any fit, or from the file of one."""

import os
from typing import Any, Unpack

from numpy.typing import ArrayLike

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import ReadOptions
from ridgelab.fitting.prediction.predict import predict_with
from ridgelab.fitting.prediction.predictor import Predictor
from ridgelab.fitting.prediction.result import Prediction
from ridgelab.fitting.saved.files import load


def predict(
    fit: Any,
    data: Any,
    *,
    level: float = 0.95,
    weights: str | ArrayLike | None = None,
    where: str | None = None,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """Predict each row of `data` from `fit`, which may be the path of a saved one.

    Columns are matched by name. A weighted fit's prediction intervals need each new row's weight: the
    column that the fit used, or `weights` as another column's name, one number, or a number for each row.
    `level` is that of the confidence and prediction intervals.
    `where` keeps the rows that meet a condition, such as "year > 2020". They keep their numbers.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.
    """
    return predict_with(_predictor_of(fit), data, level=level, weights=weights, where=where, **options)


def _predictor_of(fit: Any) -> Predictor:
    fit = load(fit) if isinstance(fit, str | os.PathLike) else getattr(fit, "fit", fit)
    if not isinstance(predictor := getattr(fit, "predictor", None), Predictor):
        raise OptionError(
            "not_a_fit",
            N_("Prediction takes a fit, as from ols or ridge, or the path of a saved one, not {found}."),
            found=type(fit).__name__,
        )
    return predictor
