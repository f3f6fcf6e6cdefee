"""What the diagnosis of collinearity finds, and what a fit does about it."""

import math
from collections.abc import Iterable
from typing import Annotated, Literal

from ridgelab.common.i18n import N_
from ridgelab.findings import ForReader
from ridgelab.findings.phrases import MAX_LISTED, FirstFew, Phrase, Sentences, Styled, TermNames

_MAX_CHANGES = 5


def _with_vifs(pairs: Iterable[tuple[str, float]]) -> list[Phrase]:
    return [Phrase(N_("{term} (VIF {vif})"), term=Styled(term, "term"), vif=vif) for term, vif in pairs]


class HighVif(ForReader):
    """The terms whose VIF is severe, and stays so after centring."""

    terms: list[str]
    vif: list[float]

    def sentences(self) -> Sentences:
        worst = sorted(zip(self.terms, self.vif, strict=True), key=lambda pair: -pair[1])
        if len(worst) <= MAX_LISTED:
            yield Phrase(N_("Multicollinearity is severe for {terms}."), terms=_with_vifs(worst))
        else:
            many = N_(
                "Multicollinearity is severe for {count} terms, whose VIFs run from {least} to {most}. It is "
                "worst for {term}."
            )
            term, most = worst[0]
            yield Phrase(many, count=len(worst), least=min(self.vif), most=most, term=Styled(term, "term"))


class RemovedByCentring(ForReader):
    """The terms whose VIF is severe only because powers or products are of uncentred variables."""

    terms: TermNames
    vif: list[float]
    centred_vif: list[float]
    template = N_(
        "The high VIFs of {terms} (up to {vif}) come from taking powers or products of uncentred variables. "
        "After centring, which changes no fitted value of least squares, they are at most {centred}. They "
        "are no reason to shrink or drop a term."
    )

    def sentences(self) -> Sentences:
        yield Phrase(self.template, vif=max(self.vif), centred=max(self.centred_vif))


class NoCollinearity(ForReader):
    """No term shows severe multicollinearity."""

    largest_vif: float
    factors: Annotated[list[str] | None, "term"] = None
    """Those with a level whose VIF is severe, although the factor's generalized VIF is not."""

    def sentences(self) -> Sentences:
        if self.factors:
            yield N_(
                "No term shows severe multicollinearity. Single levels of {factors} have VIFs of up to "
                "{largest_vif}, but those depend on the baseline, and a factor is judged whole, by its "
                "generalized VIF."
            )
        else:
            yield N_("No term shows severe multicollinearity: the largest VIF is {largest_vif}.")


class NearDependence(ForReader):
    """Terms that a high condition index ties together."""

    terms: TermNames
    proportions: Annotated[list[float], "proportion"]
    condition_index: float
    strength: Literal["strong", "severe"]

    def sentences(self) -> Sentences:
        if self.strength == "strong":
            yield N_(
                "A strong near dependence ties together {terms} (condition index {condition_index}; variance "
                "proportions {proportions})."
            )
        else:
            yield N_(
                "A severe near dependence ties together {terms} (condition index {condition_index}; variance "
                "proportions {proportions})."
            )


class VifOfFit(ForReader):
    """The largest VIF in a study's fit, beside that of least squares on all the terms."""

    vif: float
    ols_vif: float

    def sentences(self) -> Sentences:
        if math.isnan(self.vif):
            yield N_("This estimator has no VIFs, so how far it steadies the coefficients is not measured.")
        else:
            yield N_(
                "The largest VIF is {vif} in this fit, against {ols_vif} for least squares on all the terms."
            )


class CollinearityRemains(ForReader):
    """The terms whose VIF is still severe in a study's fit, the worst first."""

    terms: list[str]
    vif: list[float]
    template = N_(
        "Severe collinearity remains for {terms}, so single coefficients must be read with caution."
    )

    def sentences(self) -> Sentences:
        yield Phrase(self.template, terms=_with_vifs(zip(self.terms, self.vif, strict=True)))


class SteadierFit(ForReader):
    """Ridge by the trace rule, where its largest VIF is lower than that of a study's fit."""

    k: float
    vif: float
    still_severe: bool
    rmse: float
    own_rmse: float
    predicts_better: bool
    terms: list[str]
    """Those whose standardized coefficient it changes: first in sign, and then by how far."""
    before: list[float]
    after: list[float]

    def sentences(self) -> Sentences:
        yield N_("Ridge at the trace rule's k would lower the largest VIF to {vif}.")
        moves = [
            Phrase(N_("{term} (from {start} to {end})"), term=Styled(term, "term"), start=start, end=end)
            for term, start, end in zip(self.terms[:_MAX_CHANGES], self.before, self.after, strict=False)
        ]
        if moves:
            change = N_("It would change the standardized coefficient of {terms}.")
            yield Phrase(change, terms=FirstFew(moves, len(self.terms)))
        else:
            yield N_("It would hardly change any standardized coefficient.")
        yield from self.errors_of_prediction()

    def errors_of_prediction(self) -> Sentences:
        if not math.isnan(self.rmse + self.own_rmse):
            yield N_("Its RMSE of prediction is {rmse}, against {own_rmse} for this fit.")
