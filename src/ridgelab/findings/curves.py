"""Findings of nonlinear fits and curve families, and of predictions from them."""

from typing import Annotated, Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.phrases import Digits, Phrase, RowNumbers, Sentences

SkipReason = Literal["log", "zero", "response", "upper_bound", "too_few", "range"]
_FamilyName = Annotated[str, "family"]


class NotConverged(Finding):
    """No minimum was reached, or a parameter runs off to 0 or infinity."""

    bounds, fixed = Option("bounds"), Option("fixed")
    template = N_(
        "The fit did not converge, so the values below are not estimates and have no standard errors. A "
        "parameter may be running off to 0 or infinity: try centring the predictor, as in (year - 2000), a "
        "simpler model, {bounds} or {fixed}."
    )


class SearchesDisagree(Finding):
    searches: int
    start, bounds = Option("start"), Option("bounds")
    template = N_(
        "Only one of {searches} independent searches reached this minimum, so there may be a lower one. The "
        "fit is not taken as converged, and has no standard errors. Give values that suit the data with "
        "{start}, narrow the search with {bounds}, or try a simpler model."
    )


class InseparableParameters(Finding):
    """The data do not determine these parameters, so there are no standard errors."""

    parameters: list[str]
    option = Option("fixed")

    def sentences(self) -> Sentences:
        if len(self.parameters) == 1:
            alone = N_(
                "Small changes in {parameter} have no effect on the fit, so the data do not determine it, "
                "and no standard errors are given. Remove it from the model, or set it with {option}."
            )
            yield Phrase(alone, parameter=self.parameters[0])
        else:
            yield N_(
                "The data cannot tell {parameters} apart: other values fit just as well, so no standard "
                "errors are given. Remove one from the model, or set it with {option}."
            )


class AtBound(Finding):
    parameter: str
    bound: Annotated[float, Digits(15)]
    template = N_(
        "{parameter} stopped at its bound of {bound}. It has no standard error, and those of the others "
        "take it as known."
    )


class StartAbandoned(Finding):
    """The given values led to no usable minimum, or to a higher one, which the fields then describe."""

    rss: Annotated[float | None, Digits(6)] = None
    estimates: Annotated[dict[str, float] | None, Digits(6)] = None
    option = Option("bounds")

    def sentences(self) -> Sentences:
        if self.rss is None or self.estimates is None:
            yield N_("The given starting values led to no usable minimum, so others were searched for.")
        else:
            yield N_(
                "The given starting values lead to a local minimum, with a residual sum of squares of {rss}, "
                "at {estimates}. A search found a better fit, which is the one reported. To keep to the "
                "local minimum, confine the parameters with {option}."
            )


class LowerMinimum(Finding):
    """The minimum that the given values lead to was kept, and this one is lower."""

    rss: Annotated[float, Digits(6)]
    estimates: Annotated[dict[str, float], Digits(6)]
    option = Option("start")
    template = N_(
        "The given starting values lead to a local minimum. There is a lower one, with a residual sum of "
        "squares of {rss}, at {estimates}. Leave out {option} to search for the lowest."
    )


class CollinearParameters(Finding):
    parameters: list[str]
    condition_index: float
    template = N_(
        "The estimates of {parameters} nearly stand in for one another (condition index {condition_index}), "
        "so each is less certain than the curve itself. Centring the predictor, as in (year - 2000), or a "
        "simpler model may help."
    )


class WorseThanMean(Finding):
    template = N_("The curve fits worse than a horizontal line, so this model does not suit the data.")


class ParameterLikeColumn(Finding):
    parameter: str
    column: str
    template = N_(
        "{parameter} is not a column, so it was taken as a parameter. If the column {column} was meant, "
        "correct the formula."
    )


_SKIPPED = {
    "log": N_(
        "{family}: skipped, because it takes the logarithm of the predictor, which is 0 or less in {rows}."
    ),
    "zero": N_("{family}: skipped, because it divides by the predictor, which is 0 in {rows}."),
    "response": N_(
        "{family}: skipped, because it takes the logarithm of the response, which is 0 or less in {rows}."
    ),
    "upper_bound": N_(
        "{family}: skipped, because the response must lie between 0 and the upper bound, and does not in "
        "{rows}."
    ),
    "too_few": N_(
        "{family}: skipped, because there are too few rows, or too few different values of the predictor."
    ),
    "range": N_(
        "{family}: skipped, because its figures are too large or too small to compute. Shift or rescale "
        "the predictor, as in I(year - 2000)."
    ),
}


class FamilySkipped(Finding):
    """A family of curves cannot be fitted. `count` rows rule it out."""

    family: _FamilyName
    reason: SkipReason
    rows: RowNumbers
    count: int

    def sentences(self) -> Sentences:
        yield _SKIPPED[self.reason]

    def sentences_on_page(self) -> Sentences:
        if self.reason != "range":
            yield from self.sentences()
        else:
            yield N_(
                "{family}: skipped, because its figures are too large or too small to compute. Shift or "
                "rescale the predictor in the file, as by counting years from 2000."
            )


class RefitFailed(Finding):
    family: _FamilyName
    template = N_(
        "{family}: least squares on the scale of the response did not converge, so the fit to the "
        "logarithm is shown."
    )


class FamilyUsed(Finding):
    """The family behind a prediction."""

    family: _FamilyName
    transformed: bool

    def sentences(self) -> Sentences:
        if self.transformed:
            yield N_(
                "The predictions are from this family: {family}. It was fitted to a logarithm, so they "
                "estimate the median response, and the intervals are not symmetric."
            )
        else:
            yield N_("The predictions are from this family: {family}.")


class WaldIntervals(Finding):
    template = N_("The intervals are approximate: they take the model as linear near the estimates.")


class IrregularFit(Finding):
    """A prediction has no intervals, because its fit has no standard errors."""

    converged: bool

    def sentences(self) -> Sentences:
        if self.converged:
            yield N_("The data did not determine every parameter of the fit, so there are no intervals.")
        else:
            yield N_("The fit did not converge, so these predictions are unreliable and have no intervals.")
