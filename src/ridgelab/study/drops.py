"""Why terms were dropped, what that cost, and whether the data reject it."""

from collections.abc import Sequence

from ridgelab.findings import Finding
from ridgelab.findings.selection import NothingDropped, SelectionNeedsLeastSquares, SmallerModel, TermDropped
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.resampling.cross_validation import nested_rmse
from ridgelab.fitting.selection.dropping import drops_of, protected_terms
from ridgelab.fitting.tuning.trace_rule import CAP_LEVEL
from ridgelab.inference.verdicts import joint_test
from ridgelab.model import Model
from ridgelab.numerics.distributions import f_quantile, f_upper
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import SIGNIFICANCE, ratio


def selection_findings(model: Model, keep: Sequence[str], seed: int) -> tuple[Finding, ...]:
    if not model.has_least_squares:
        return (SelectionNeedsLeastSquares(),)

    protected = protected_terms(model, keep)
    if not (drops := drops_of(model, protected)):
        return (NothingDropped(),)
    problems = [model, *(left for _drop, left in drops)]
    rmse = model.remembered((nested_rmse, protected, seed), lambda: nested_rmse(problems, seed))
    r_squared = [Estimate.ridge(problem.spectrum, 0.0).r_squared for problem in problems]
    return tuple(
        TermDropped(
            term=drop.term,
            columns=[problems[step].names[index] for index in problems[step].design.groups[drop.term]],
            reason=drop.reason,
            partner=drop.partner,
            p_value=drop.p_value,
            significant=drop.p_value < SIGNIFICANCE,
            r_squared_before=r_squared[step],
            r_squared_after=r_squared[step + 1],
            rmse_before=rmse[step],
            rmse_after=rmse[step + 1],
        )
        for step, (drop, _left) in enumerate(drops)
    )


def dropped_terms(model: Model, fit: Fit, drops: Sequence[TermDropped]) -> tuple[str, ...]:
    """The user's, then those of the `drops` in order. A factor that has gone altogether counts once."""
    left, lost = set(fit.design.names), []
    for term, columns in model.design.groups.items():
        gone = [model.names[index] for index in columns if model.names[index] not in left]
        lost += [term] if len(gone) == len(columns) else gone
    order = {drop.term: place for place, drop in enumerate(drops, 1)}
    return tuple(sorted(lost, key=lambda term: order.get(term, 0)))


def smaller_model(whole: Model, fit: Fit, dropped: Sequence[str]) -> SmallerModel | None:
    """None where the dropped terms added nothing to the others, or there is no error to judge by."""
    full, left = whole.spectrum, fit.model.spectrum
    lost, df = full.rank - left.rank, full.df_residual
    if not (lost and full.residual_share):
        return None
    rss_ratio = fit.summary.rss / (full.residual_share * full.scaling.response_length**2)
    allowed = 1 + full.rank * f_quantile(CAP_LEVEL, full.rank, df) / df
    f = ratio(max(left.residual_share - full.residual_share, 0.0) / lost, full.variance)
    p_value = float(f_upper(f, lost, df))
    classical = bool(rss_ratio > allowed or p_value < SIGNIFICANCE)
    test = joint_test(
        whole, [index for index, name in enumerate(whole.names) if name not in fit.design.names]
    )
    # A shrunken fit of independent rows can lie outside the region even where the dropped terms are idle.
    by_region = rss_ratio > allowed and test.test == "robust" and test.reason is None
    rejected = bool(test.significant or by_region)
    return SmallerModel(
        dropped=list(dropped),
        rss_ratio=rss_ratio,
        allowed=allowed,
        p_value=p_value,
        test_p=test.p_value,
        rejected=rejected,
        classical_only=classical and not rejected,
        test_only=rejected and not classical,
    )
