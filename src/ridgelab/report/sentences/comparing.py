"""Sentences for what a comparison, a simulation and a bootstrap can find."""

from ridgelab.common.i18n import _
from ridgelab.findings.comparing import (
    BestFixedK,
    EstimatorsLeftOut,
    KVaries,
    LeastCvError,
    LeastSimulatedError,
    NotCrossValidated,
    ResamplesIgnoreOrder,
    ResamplesSkipped,
    SignsDisagree,
    SignsVary,
    SpreadIsNotConfidence,
    TruthFromLeastSquares,
)
from ridgelab.report.method_names import method_name, scheme_name
from ridgelab.report.numbers import brief, percent
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.wording import wording


@wording
def estimators_left_out(found: EstimatorsLeftOut, names: Names) -> str:
    return _(
        "These need least squares, for which there are too few rows, and are left out: {methods}.",
        methods=listed([method_name(method, k) for method, k in zip(found.methods, found.k, strict=True)]),
    )


@wording
def not_cross_validated(found: NotCrossValidated, names: Names) -> str:
    return _(
        "Estimators with no cross-validated error: {count}. With rows held out, they could not always be "
        "tuned, as happens when none are left over to estimate the error variance.",
        count=found.count,
    )


@wording
def least_cv_error(found: LeastCvError, names: Names) -> str:
    return _(
        "By {scheme}, the lowest error of prediction, {rmse}, is that of {method}. Small differences may be "
        "chance.",
        scheme=scheme_name(found.scheme),
        rmse=brief(found.rmse, digits=4),
        method=method_name(found.method, found.k),
    )


@wording
def signs_disagree(found: SignsDisagree, names: Names) -> str:
    return _("The estimators disagree on the sign of {terms}.", terms=names.listed(found.terms))


@wording
def best_fixed_k(found: BestFixedK, names: Names) -> str:
    return _(
        "Ridge's exact mean squared error is least at k = {k}, where it is {ratio} times that of least "
        "squares. Finding this k takes the true coefficients, which a rule does not have.",
        k=brief(found.k, digits=4),
        ratio=brief(found.relative_mse),
    )


@wording
def least_simulated_error(found: LeastSimulatedError, names: Names) -> str:
    return _(
        "The lowest simulated error, {ratio} times that of least squares, is that of {method}. With other "
        "true coefficients another estimator may do best.",
        ratio=brief(found.relative_mse),
        method=method_name(found.method, found.k),
    )


@wording
def truth_from_least_squares(found: TruthFromLeastSquares, names: Names) -> str:
    return _(
        "The true coefficients were taken from least squares. Collinearity tends to make those too large, "
        "which favours least squares here. Try coefficients that you find plausible as well."
    )


@wording
def spread_is_not_confidence(found: SpreadIsNotConfidence, names: Names) -> str:
    return _(
        "These ranges show how much the shrunken estimates vary. They leave out the bias, so they are not "
        "confidence intervals for the true coefficients."
    )


@wording
def signs_vary(found: SignsVary, names: Names) -> str:
    return _(
        "Fewer than {share} of the resamples repeat the sign of {terms}.",
        share=percent(found.share, 0),
        terms=names.listed(found.terms),
    )


@wording
def k_varies(found: KVaries, names: Names) -> str:
    zero = _("It chose k = 0 in {share} of them.", share=percent(found.zero_rate))
    low = _(
        "A resample repeats rows, which makes its errors look smaller, so with few rows the rule '{rule}' "
        "tends to choose a lower k in the resamples than in new data.",
        rule=found.rule,
    )
    return joined(low, zero if found.zero_rate else None)


@wording
def resamples_skipped(found: ResamplesSkipped, names: Names) -> str:
    return _(
        "Resamples left out because nothing varied in them or the rule did not apply: {count} of {total}.",
        count=found.count,
        total=found.total,
    )


@wording
def resamples_ignore_order(found: ResamplesIgnoreOrder, names: Names) -> str:
    return _(
        "The rows were drawn as if they were independent, but they lie in time or in groups. The estimates "
        "vary more than these ranges show, so take each variable's verdict from ridgelab analyze."
    )
