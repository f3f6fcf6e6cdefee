"""Regression for collinear predictors: least squares, diagnosis, ridge, and a report fit for a paper.

Public names are imported when first used, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ridgelab.common.errors import (
    DataError,
    FitError,
    FormulaError,
    LimitError,
    OptionError,
    OutputError,
    RidgelabError,
)
from ridgelab.common.version import __version__ as __version__
from ridgelab.estimators.registry import ESTIMATORS, estimator_function

if TYPE_CHECKING:  # Editors and type checkers read these, and Python reads `_HOMES` and the registry.
    from ridgelab.estimators.elastic_net import elastic_net as elastic_net
    from ridgelab.estimators.elastic_net import lasso as lasso
    from ridgelab.estimators.generalized_ridge import generalized_ridge as generalized_ridge
    from ridgelab.estimators.latent_root import latent_root as latent_root
    from ridgelab.estimators.liu import liu as liu
    from ridgelab.estimators.logistic import logistic as logistic
    from ridgelab.estimators.ols import ols as ols
    from ridgelab.estimators.pcr import pcr as pcr
    from ridgelab.estimators.pls import pls as pls
    from ridgelab.estimators.ridge import ridge as ridge
    from ridgelab.estimators.stein import stein as stein
    from ridgelab.estimators.trace import trace as trace
    from ridgelab.fitting.diagnostics.collinearity import collinearity as collinearity
    from ridgelab.fitting.diagnostics.correlations import correlations as correlations
    from ridgelab.fitting.diagnostics.pairwise import pairwise_correlations as pairwise_correlations
    from ridgelab.fitting.diagnostics.residuals import residuals as residuals
    from ridgelab.fitting.nonlinear.curve import curve as curve
    from ridgelab.fitting.nonlinear.fit import nonlinear as nonlinear
    from ridgelab.fitting.resampling.bootstrap import bootstrap as bootstrap
    from ridgelab.fitting.resampling.compare import compare as compare
    from ridgelab.fitting.resampling.simulate import simulate as simulate
    from ridgelab.fitting.saved.files import load as load
    from ridgelab.fitting.saved.files import predict as predict
    from ridgelab.fitting.selection.k_rules import k_rules as k_rules
    from ridgelab.fitting.selection.stepwise import stepwise as stepwise
    from ridgelab.model import Model as Model
    from ridgelab.model.where import describe as describe
    from ridgelab.running import run as run
    from ridgelab.spss_syntax.run import spss as spss
    from ridgelab.study.forecasting.forecast import forecast as forecast
    from ridgelab.study.mediation import mediation as mediation
    from ridgelab.study.path_analysis import path_analysis as path_analysis
    from ridgelab.study.reliability import reliability as reliability
    from ridgelab.study.side_by_side.models import models as models
    from ridgelab.study.study import analyze as analyze

_HOMES = {
    "Model": "model",
    "analyze": "study.study",
    "bootstrap": "fitting.resampling.bootstrap",
    "collinearity": "fitting.diagnostics.collinearity",
    "compare": "fitting.resampling.compare",
    "correlations": "fitting.diagnostics.correlations",
    "describe": "model.where",
    "curve": "fitting.nonlinear.curve",
    "forecast": "study.forecasting.forecast",
    "mediation": "study.mediation",
    "path_analysis": "study.path_analysis",
    "models": "study.side_by_side.models",
    "nonlinear": "fitting.nonlinear.fit",
    "reliability": "study.reliability",
    "pairwise_correlations": "fitting.diagnostics.pairwise",
    "k_rules": "fitting.selection.k_rules",
    "load": "fitting.saved.files",
    "predict": "fitting.saved.files",
    "residuals": "fitting.diagnostics.residuals",
    "run": "running",
    "spss": "spss_syntax.run",
    "simulate": "fitting.resampling.simulate",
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
