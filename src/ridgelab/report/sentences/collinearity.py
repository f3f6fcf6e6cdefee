"""Sentences for the diagnosis of collinearity."""

from ridgelab.findings.collinearity import HighVif, NearDependence, NoCollinearity, RemovedByCentring
from ridgelab.i18n import N_, _
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import MAX_LISTED, Names, listed
from ridgelab.report.wording import wording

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
    terms = [_("{term} (VIF {vif})", term=names(term), vif=brief(vif)) for vif, term in worst]
    return _("Multicollinearity is severe for {terms}.", terms=listed(terms))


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
