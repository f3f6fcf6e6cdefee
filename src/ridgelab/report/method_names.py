"""What the estimators, the rules for k, the tests and the families of curves are called."""

from importlib import import_module
from types import ModuleType

from ridgelab.common.i18n import N_, _
from ridgelab.report.numbers import k_value
from ridgelab.report.phrases import bracketed

_SCHEMES = {
    "leave_one_out": N_("leaving out each row in turn"),
    "folds": N_("cross-validation"),
    "groups": N_("leaving out whole groups"),
    "rolling": N_("a rolling origin"),
}

TEST_NAMES = {
    "series": N_("the series test"),
    "cluster": N_("the cluster-robust test"),
    "robust": N_("the robust test"),
    "wald": N_("Wald's test"),
    "firth": N_("the penalized likelihood-ratio test"),
}
_FAMILIES = {
    "linear": N_("Linear"),
    "logarithmic": N_("Logarithmic"),
    "inverse": N_("Inverse"),
    "quadratic": N_("Quadratic"),
    "cubic": N_("Cubic"),
    "compound": N_("Compound"),
    "power": N_("Power"),
    "s": N_("S-curve"),
    "growth": N_("Growth"),
    "exponential": N_("Exponential"),
    "logistic": N_("Logistic"),
}

_DESCRIPTIONS = {
    "gcv": N_("Generalized cross-validation"),
    "trace": N_("Steady ridge trace"),
    "loo": N_("Leave-one-out"),
    "reml": N_("Restricted likelihood"),
    "vif": N_("No VIF above 10"),
    "kfold": N_("Cross-validation"),
    "hkb_iterated": N_("Iterated hkb"),
}

# Names and symbols, which read the same in every language.
_SOURCES = {
    "hkb": "Hoerl–Kennard–Baldwin",
    "aic": "AIC",
    "bic": "BIC",
    "mallows": "Mallows Cp",
    "hk": "Hoerl–Kennard",
    "mhkb": "Thisted",
    "dsk": "Dwivedi–Srivastava",
    "lw": "Lawless–Wang",
    "mlw": "Lawless–Wang (MASS)",
    **dict.fromkeys(("kibam", "kibgm", "kibmed"), "Kibria"),
    **dict.fromkeys(("km2", "km3", "km4", "km5", "km6"), "Muniz–Kibria"),
    "kd": "Dorugade–Kashid",
    "kad4": "Dorugade",
    "cule": "Cule–De Iorio",
}


def method_name(method: str, k: float | str | None = None) -> str:
    """Ridge is told apart by its `k`, which is a rule or a number."""
    if method.startswith(selected := "select+"):
        return _("{fit} after selection", fit=method_name(method.removeprefix(selected), k))
    name = _(wording_of(method).NAME)
    if k is None:
        return name
    return bracketed(name, k if isinstance(k, str) else f"k = {k_value(k)}")


def wording_of(estimator: str) -> ModuleType:
    """The estimator's module of `report.estimators`."""
    return import_module(f"ridgelab.report.estimators.{estimator.replace('-', '_')}")


def family_name(family: str) -> str:
    return _(_FAMILIES[family])


def scheme_name(scheme: str) -> str:
    """As it follows "by" in a sentence."""
    return _(_SCHEMES[scheme])


def rule_description(rule: str) -> str:
    return _SOURCES.get(rule) or _(_DESCRIPTIONS[rule])


def rule_name(rule: str) -> str:
    """As it follows "chosen by" in a sentence."""
    if rule == "gcv":
        return _("generalized cross-validation")
    if rule == "trace":
        return _("the trace rule")
    return _("the rule '{rule}' ({description})", rule=rule, description=rule_description(rule))
