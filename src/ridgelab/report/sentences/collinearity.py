"""Sentences for the diagnosis of collinearity, and for what a fit does about it."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.findings.collinearity import (
    CollinearityRemains,
    HighVif,
    NearDependence,
    NoCollinearity,
    RemovedByCentring,
    SteadierFit,
    VifOfFit,
)
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import wording

_MAX_CHANGES = 5

_NEAR = {
    "strong": N_(
        "A strong near dependence ties together {terms} (condition index {index}; variance proportions "
        "{proportions})."
    ),
    "severe": N_(
        "A severe near dependence ties together {terms} (condition index {index}; variance proportions "
        "{proportions})."
    ),
}


@wording
def high_vif(found: HighVif, names: Names) -> str:
    worst = sorted(zip(found.vif, found.terms, strict=True), key=lambda pair: -pair[0])
    if len(worst) > MAX_LISTED:
        return _(
            "Multicollinearity is severe for {count} terms, whose VIFs run from {least} to {most}. It is "
            "worst for {term}.",
            count=len(worst),
            least=brief(worst[-1][0]),
            most=brief(worst[0][0]),
            term=names(worst[0][1]),
        )
    return _("Multicollinearity is severe for {terms}.", terms=_with_vifs(worst, names))


def _with_vifs(terms: list[tuple[float, str]], names: Names) -> str:
    shown = [_("{term} (VIF {vif})", term=names(term), vif=brief(vif)) for vif, term in terms[:MAX_LISTED]]
    return listed(shown, len(terms))


@wording
def removed_by_centring(found: RemovedByCentring, names: Names) -> str:
    return _(
        "The high VIFs of {terms} (up to {vif}) come from taking powers or products of uncentred variables. "
        "After centring, which changes no fitted value of least squares, they are at most {centred}. They "
        "are no reason to shrink or drop a term.",
        terms=names.listed(found.terms),
        vif=brief(max(found.vif)),
        centred=brief(max(found.centred_vif)),
    )


@wording
def no_collinearity(found: NoCollinearity, names: Names) -> str:
    if found.factors:
        return _(
            "No term shows severe multicollinearity. Single levels of {factors} have VIFs of up to {vif}, "
            "but those depend on the baseline, and a factor is judged whole, by its generalized VIF.",
            factors=names.listed(found.factors),
            vif=brief(found.largest_vif),
        )
    return _(
        "No term shows severe multicollinearity: the largest VIF is {vif}.", vif=brief(found.largest_vif)
    )


@wording
def near_dependence(found: NearDependence, names: Names) -> str:
    return _(
        _NEAR[found.strength],
        terms=names.listed(found.terms),
        index=brief(found.condition_index),
        proportions=listed([f"{share:.2f}" for share in found.proportions]),
    )


@wording
def vif_of_fit(found: VifOfFit, names: Names) -> str:
    if math.isnan(found.vif):
        return _("This estimator has no VIFs, so how far it steadies the coefficients is not measured.")
    return _(
        "The largest VIF is {vif} in this fit, against {ols} for least squares on all the terms.",
        vif=brief(found.vif),
        ols=brief(found.ols_vif),
    )


@wording
def collinearity_remains(found: CollinearityRemains, names: Names) -> str:
    return _(
        "Severe collinearity remains for {terms}, so single coefficients must be read with caution.",
        terms=_with_vifs(list(zip(found.vif, found.terms, strict=True)), names),
    )


@wording
def steadier_fit(found: SteadierFit, names: Names) -> str:
    lower = _("Ridge at the trace rule's k would lower the largest VIF to {vif}.", vif=brief(found.vif))
    moves = [
        _("{term} (from {start} to {end})", term=names(term), start=brief(start), end=brief(end))
        for term, start, end in zip(found.terms[:_MAX_CHANGES], found.before, found.after, strict=False)
    ]
    change = (
        _("It would change the standardized coefficient of {terms}.", terms=listed(moves, len(found.terms)))
        if moves
        else _("It would hardly change any standardized coefficient.")
    )
    return joined(lower, change, errors_of_prediction(found))


def errors_of_prediction(found: SteadierFit) -> str | None:
    if math.isnan(found.rmse + found.own_rmse):
        return None
    return _(
        "Its RMSE of prediction is {rmse}, against {own} for this fit.",
        rmse=brief(found.rmse),
        own=brief(found.own_rmse),
    )
