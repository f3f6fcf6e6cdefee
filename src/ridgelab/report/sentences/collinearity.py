"""Sentences for the diagnosis of collinearity."""

from ridgelab.findings import Finding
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
def high_vif(found: Finding, names: Names) -> str:
    worst = sorted(zip(found["vif"], found["terms"], strict=True), key=lambda pair: -pair[0])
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
def no_collinearity(found: Finding, names: Names) -> str:
    return _(
        "No term shows severe multicollinearity: the largest VIF is {vif}.", vif=brief(found["largest_vif"])
    )


@wording
def near_dependence(found: Finding, names: Names) -> str:
    return _(
        _NEAR[found["strength"]],
        terms=names.listed(found["terms"]),
        index=brief(found["condition_index"]),
        proportions=listed([f"{share:.2f}" for share in found["proportions"]]),
    )
