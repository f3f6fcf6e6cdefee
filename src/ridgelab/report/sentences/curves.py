"""Sentences for the findings of nonlinear fits and curve families."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.findings import curves
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import Names, listed
from ridgelab.report.sentences.model import rows_named
from ridgelab.report.wording import wording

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


def family_name(family: str) -> str:
    return _(_FAMILIES[family])


@wording
def family_skipped(found: curves.FamilySkipped, names: Names) -> str:
    rows = rows_named(found.rows, found.count) if found.count else ""
    return _(_SKIPPED[found.reason], family=family_name(found.family), rows=rows)


@wording
def refit_failed(found: curves.RefitFailed, names: Names) -> str:
    return _(
        "{family}: least squares on the scale of the response did not converge, so the fit to the "
        "logarithm is shown.",
        family=family_name(found.family),
    )


@wording
def not_converged(found: curves.NotConverged, names: Names) -> str:
    return _(
        "The fit did not converge, so the values below are not estimates and have no standard errors. A "
        "parameter may be running off to 0 or infinity: try centring the predictor, as in (year - 2000), a "
        "simpler model, {bounds} or {fixed}.",
        bounds=Option("bounds"),
        fixed=Option("fixed"),
    )


@wording
def inseparable_parameters(found: curves.InseparableParameters, names: Names) -> str:
    if len(found.parameters) == 1:
        return _(
            "Small changes in {parameter} have no effect on the fit, so the data do not determine it, and "
            "no standard errors are given. Remove it from the model, or set it with {option}.",
            option=Option("fixed"),
            parameter=found.parameters[0],
        )
    return _(
        "The data cannot tell {parameters} apart: other values fit just as well, so no standard errors "
        "are given. Remove one from the model, or set it with {option}.",
        option=Option("fixed"),
        parameters=listed(found.parameters),
    )


@wording
def at_bound(found: curves.AtBound, names: Names) -> str:
    return _(
        "{parameter} stopped at its bound of {bound}. It has no standard error, and those of the others "
        "take it as known.",
        parameter=found.parameter,
        bound=brief(found.bound, 15),
    )


@wording
def searches_disagree(found: curves.SearchesDisagree, names: Names) -> str:
    return _(
        "Only one of {count} independent searches reached this minimum, so there may be a lower one. The "
        "fit is not taken as converged, and has no standard errors. Give values that suit the data with "
        "{start}, narrow the search with {bounds}, or try a simpler model.",
        count=found.searches,
        start=Option("start"),
        bounds=Option("bounds"),
    )


@wording
def start_abandoned(found: curves.StartAbandoned, names: Names) -> str:
    if found.rss is None or found.estimates is None:
        return _("The given starting values led to no usable minimum, so others were searched for.")
    return _(
        "The given starting values lead to a local minimum, with a residual sum of squares of {rss}, at "
        "{values}. A search found a better fit, which is the one reported. To keep to the local minimum, "
        "confine the parameters with {option}.",
        rss=brief(found.rss, 6),
        values=_values(found.estimates),
        option=Option("bounds"),
    )


@wording
def lower_minimum(found: curves.LowerMinimum, names: Names) -> str:
    return _(
        "The given starting values lead to a local minimum. There is a lower one, with a residual sum of "
        "squares of {rss}, at {values}. Leave out {option} to search for the lowest.",
        rss=brief(found.rss, 6),
        values=_values(found.estimates),
        option=Option("start"),
    )


def _values(estimates: dict[str, float]) -> str:
    return listed([f"{name} = {brief(value, 6)}" for name, value in estimates.items()])


@wording
def worse_than_mean(found: curves.WorseThanMean, names: Names) -> str:
    return _("The curve fits worse than a horizontal line, so this model does not suit the data.")


@wording
def collinear_parameters(found: curves.CollinearParameters, names: Names) -> str:
    return _(
        "The estimates of {parameters} nearly stand in for one another (condition index {index}), so each "
        "is less certain than the curve itself. Centring the predictor, as in (year - 2000), or a simpler "
        "model may help.",
        parameters=listed(found.parameters),
        index=brief(found.condition_index),
    )


@wording
def parameter_like_column(found: curves.ParameterLikeColumn, names: Names) -> str:
    return _(
        "{parameter} is not a column, so it was taken as a parameter. If the column {column} was meant, "
        "correct the formula.",
        parameter=found.parameter,
        column=found.column,
    )


@wording
def family_used(found: curves.FamilyUsed, names: Names) -> str:
    template = (
        N_(
            "The predictions are from this family: {family}. It was fitted to a logarithm, so they "
            "estimate the median response, and the intervals are not symmetric."
        )
        if found.transformed
        else N_("The predictions are from this family: {family}.")
    )
    return _(template, family=family_name(found.family))


@wording
def wald_intervals(found: curves.WaldIntervals, names: Names) -> str:
    return _("The intervals are approximate: they take the model as linear near the estimates.")


@wording
def irregular_fit(found: curves.IrregularFit, names: Names) -> str:
    if found.converged:
        return _("The data did not determine every parameter of the fit, so there are no intervals.")
    return _("The fit did not converge, so these predictions are unreliable and have no intervals.")
