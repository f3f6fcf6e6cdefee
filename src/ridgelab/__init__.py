"""Regression for collinear predictors: least squares, diagnosis, ridge, and a report fit for a paper.

Public names are imported when first used, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ridgelab.errors import (
    DataError,
    FitError,
    FormulaError,
    LimitError,
    OptionError,
    OutputError,
    RidgelabError,
)
from ridgelab.estimators.registry import ESTIMATORS, estimator_function
from ridgelab.version import __version__ as __version__

if TYPE_CHECKING:  # Editors and type checkers read these, and Python reads `_HOMES` and the registry.
    from ridgelab.diagnostics.collinearity import collinearity as collinearity
    from ridgelab.diagnostics.correlations import correlations as correlations
    from ridgelab.diagnostics.pairwise import pairwise_correlations as pairwise_correlations
    from ridgelab.diagnostics.residuals import residuals as residuals
    from ridgelab.estimators.elastic_net import elastic_net as elastic_net
    from ridgelab.estimators.elastic_net import lasso as lasso
    from ridgelab.estimators.generalized_ridge import generalized_ridge as generalized_ridge
    from ridgelab.estimators.latent_root import latent_root as latent_root
    from ridgelab.estimators.liu import liu as liu
    from ridgelab.estimators.ols import ols as ols
    from ridgelab.estimators.pcr import pcr as pcr
    from ridgelab.estimators.pls import pls as pls
    from ridgelab.estimators.ridge import ridge as ridge
    from ridgelab.estimators.stein import stein as stein
    from ridgelab.estimators.trace import trace as trace
    from ridgelab.forecasting.forecast import forecast as forecast
    from ridgelab.model import Model as Model
    from ridgelab.model.describing import describe as describe
    from ridgelab.nonlinear_fit.curve import curve as curve
    from ridgelab.nonlinear_fit.fit import nonlinear as nonlinear
    from ridgelab.resampling.bootstrap import bootstrap as bootstrap
    from ridgelab.resampling.compare import compare as compare
    from ridgelab.resampling.simulate import simulate as simulate
    from ridgelab.saved.files import load as load
    from ridgelab.saved.predicting import predict as predict
    from ridgelab.selection.k_rules import k_rules as k_rules
    from ridgelab.selection.stepwise import stepwise as stepwise
    from ridgelab.side_by_side.models import models as models
    from ridgelab.spss_syntax.run import spss as spss
    from ridgelab.study.study import analyze as analyze

_HOMES = {
    "Model": "model",
    "analyze": "study.study",
    "bootstrap": "resampling.bootstrap",
    "collinearity": "diagnostics.collinearity",
    "compare": "resampling.compare",
    "correlations": "diagnostics.correlations",
    "describe": "model.describing",
    "curve": "nonlinear_fit.curve",
    "forecast": "forecasting.forecast",
    "models": "side_by_side.models",
    "nonlinear": "nonlinear_fit.fit",
    "pairwise_correlations": "diagnostics.pairwise",
    "k_rules": "selection.k_rules",
    "load": "saved.files",
    "predict": "saved.predicting",
    "residuals": "diagnostics.residuals",
    "spss": "spss_syntax.run",
    "simulate": "resampling.simulate",
    "trace": "estimators.trace",
}

_FITS = {name.replace("-", "_"): name for name in ESTIMATORS}

_ERRORS = (DataError, FitError, FormulaError, LimitError, OptionError, OutputError, RidgelabError)

if not TYPE_CHECKING:  # Hidden, so that a checker reports a mistyped name.
    __all__ = sorted(["__version__", *(error.__name__ for error in _ERRORS), *_HOMES, *_FITS])

    def __getattr__(name: str) -> Any:
        if name in _FITS:
            return estimator_function(_FITS[name])
        if name not in _HOMES:
            raise AttributeError(f"module 'ridgelab' has no attribute {name!r}")
        return getattr(import_module(f"ridgelab.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
