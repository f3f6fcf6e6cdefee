"""Generalized ridge, and the k of each component."""

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.generalized_ridge import GeneralizedRidgeSettings
from ridgelab.fitting.fit import Fit, Tables
from ridgelab.report.estimators import Particulars
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import count, number

NAME = N_("Generalized ridge")

_INTRODUCTIONS = {
    None: N_("Each principal component was given its own ridge parameter k."),
    "one_step": N_(
        "Each principal component has its own ridge parameter, by Hoerl and Kennard's one step: the error "
        "variance over the square of the component's coefficient."
    ),
    "hemmerle": N_(
        "Each principal component has its own ridge parameter, by Hemmerle's limit of Hoerl and Kennard's "
        "iteration. It removes every component whose t is below 2 in size."
    ),
}


def particulars(fit: Fit[GeneralizedRidgeSettings, Tables]) -> Particulars:
    rule, each = fit.settings.rule, fit.settings.component_k.tolist()
    fields: list[Field[int]] = [
        Field(_("Component"), lambda index: count(index + 1)),
        Field("k", lambda index: number(each[index])),
    ]
    return Particulars(
        _("Generalized ridge regression"),
        _(_INTRODUCTIONS[rule]),
        {"k": rule or each},
        _("One step") if rule == "one_step" else rule or "",
        [table(_("The ridge parameter of each component"), range(len(each)), fields)],
    )
