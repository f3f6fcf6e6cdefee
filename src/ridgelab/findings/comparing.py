"""What a comparison, a simulation, a bootstrap and a table of models can find."""

from typing import Annotated

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.phrases import Digits, KValue, MethodName, Phrase, Sentences, Styled, TermNames


class EstimatorsLeftOut(Finding):
    methods: list[str]
    k: list[float | str | None]
    """For each method, what tells one ridge from another."""
    template = N_("These need least squares, for which there are too few rows, and are left out: {methods}.")

    def sentences(self) -> Sentences:
        yield Phrase(self.template, methods=list(map(MethodName, self.methods, self.k)))


class EstimatorsNeedMaximum(EstimatorsLeftOut):
    template = N_(
        "These need the fit by maximum likelihood, and are left out, because the data are separated or the "
        "rows are too few: {methods}."
    )


class NotCrossValidated(Finding):
    count: int
    template = N_(
        "Estimators with no cross-validated error: {count}. With rows held out, they could not always be "
        "tuned, as happens when none are left over to estimate the error variance."
    )


class _Best(Finding, abstract=True):
    method: str
    k: float | str | None

    def sentences(self) -> Sentences:
        yield Phrase(self.template, method=MethodName(self.method, self.k))


class LeastCvError(_Best):
    rmse: Annotated[float, Digits(4)]
    scheme: Annotated[str, "scheme"]
    template = N_(
        "By {scheme}, the lowest error of prediction, {rmse}, is that of {method}. Small differences may be "
        "chance."
    )


class LeastCvDeviance(_Best):
    deviance: Annotated[float, Digits(4)]
    scheme: Annotated[str, "scheme"]
    template = N_(
        "By {scheme}, the lowest mean deviance of prediction, {deviance}, is that of {method}. Small "
        "differences may be chance."
    )


class LeastSimulatedError(_Best):
    relative_mse: float
    template = N_(
        "The lowest simulated error, {relative_mse} times that of least squares, is that of {method}. With "
        "other true coefficients another estimator may do best."
    )


class SignsDisagree(Finding):
    terms: TermNames
    template = N_("The estimators disagree on the sign of {terms}.")


class BestFixedK(Finding):
    k: KValue
    relative_mse: float
    template = N_(
        "Ridge's exact mean squared error is least at k = {k}, where it is {relative_mse} times that of "
        "least squares. Finding this k takes the true coefficients, which a rule does not have."
    )


class TruthFromLeastSquares(Finding):
    template = N_(
        "The true coefficients were taken from least squares. Collinearity tends to make those too large, "
        "which favours least squares here. Try coefficients that you find plausible as well."
    )


class SpreadIsNotConfidence(Finding):
    template = N_(
        "These ranges show how much the shrunken estimates vary. They leave out the bias, so they are not "
        "confidence intervals for the true coefficients."
    )


class SignsVary(Finding):
    terms: TermNames
    share: Annotated[float, "whole_percent"]
    template = N_("Fewer than {share} of the resamples repeat the sign of {terms}.")


class KVaries(Finding):
    rule: str
    zero_rate: Annotated[float, "percent"]
    template = N_(
        "A resample repeats rows, which makes its errors look smaller, so with few rows the rule '{rule}' "
        "tends to choose a lower k in the resamples than in new data."
    )

    def sentences(self) -> Sentences:
        yield self.template
        if self.zero_rate:
            yield N_("It chose k = 0 in {zero_rate} of them.")


class ResamplesSkipped(Finding):
    count: int
    total: int
    template = N_(
        "Resamples left out because nothing varied in them or the rule did not apply: {count} of {total}."
    )


class ResamplesSeparated(Finding):
    count: int
    total: int
    template = N_(
        "The terms separate the two outcomes in {count} of the {total} resamples. Those are kept, with "
        "Firth's fit in place of maximum likelihood."
    )


class ResamplesIgnoreOrder(Finding):
    template = N_(
        "The rows were drawn as if they were independent, but they lie in time or in groups. The estimates "
        "vary more than these ranges show, so take each variable's verdict from ridgelab analyze."
    )


class FitsOnOtherRows(Finding):
    template = N_(
        "These fits are not on the same rows, so their R² cannot be compared. To fit the same rows, give "
        "formulas in place of fits."
    )


class VerdictDiffers(Finding):
    """The errors that were named for a model give these terms a star, or none, against their verdict."""

    model: int
    test: Annotated[str, "test"]
    terms: list[str]
    estimates: list[float]
    """With `p_values`, those of the verdicts' test."""
    p_values: list[float]
    template = N_("These stars do not agree with the verdicts, which come from {test}. It gives {results}.")

    def sentences(self) -> Sentences:
        result = N_("{estimate} for {term} ({p})")
        results = [
            Phrase(result, estimate=estimate, term=Styled(term, "term"), p=Styled(p, "p"))
            for term, estimate, p in zip(self.terms, self.estimates, self.p_values, strict=True)
        ]
        yield Phrase(self.template, results=results)
