"""Every estimator, by name. The commands, the functions, `compare`, `--method` and loading all read this.

Nothing is imported until it is asked for.
"""

from importlib import import_module
from typing import Any, NamedTuple

from ridgelab.common.errors import check_choice
from ridgelab.common.i18n import N_


class Registered(NamedTuple):
    record: str
    """Its module within ridgelab, and its class. The module has the function too."""
    summary: str
    family: str | None = "gaussian"
    """The one family that it fits, or None if it fits any."""


ESTIMATORS = {
    "ols": Registered("estimators.ols:LeastSquares", N_("Least squares."), None),
    "stepwise": Registered(
        "fitting.selection.stepwise:Stepwise", N_("Select terms by p, AIC, BIC or VIF."), None
    ),
    "ridge": Registered("estimators.ridge:Ridge", N_("Ridge regression at one k."), None),
    "generalized-ridge": Registered(
        "estimators.generalized_ridge:GeneralizedRidge", N_("Ridge with a k for each principal component.")
    ),
    "pcr": Registered("estimators.pcr:PrincipalComponents", N_("Principal components regression.")),
    "stein": Registered("estimators.stein:Stein", N_("Every least-squares slope shrunk by one factor.")),
    "latent-root": Registered(
        "estimators.latent_root:LatentRoots", N_("Least squares without the useless near dependences.")
    ),
    "liu": Registered("estimators.liu:Liu", N_("Liu's estimator.")),
    "lasso": Registered(
        "estimators.elastic_net:Lasso", N_("The lasso, which sets some coefficients to 0."), None
    ),
    "elastic-net": Registered(
        "estimators.elastic_net:ElasticNet", N_("A blend of the lasso and ridge."), None
    ),
    "pls": Registered("estimators.pls:PartialLeastSquares", N_("Partial least squares regression.")),
    "logistic": Registered(
        "estimators.logistic:Logistic", N_("Logistic regression, for a yes or a no."), "binomial"
    ),
}


def estimators_for(family: str) -> list[str]:
    return [name for name, entry in ESTIMATORS.items() if entry.family in (None, family)]


def estimator_name(method: object) -> str:
    """The name in the registry, from one in any letter case and with - or _."""
    name = str(method).strip().lower().replace("_", "-")
    check_choice("method", name, tuple(ESTIMATORS))
    return name


def estimator_class(method: str) -> Any:
    module, _colon, record = ESTIMATORS[estimator_name(method)].record.partition(":")
    return getattr(import_module(f"ridgelab.{module}"), record)


def estimator_function(method: str) -> Any:
    return getattr(import_module(estimator_class(method).__module__), method.replace("-", "_"))
