"""Sentences about the tests behind the verdicts."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.findings.inference import (
    FewGroups,
    FractionalCounts,
    LaggedResponse,
    NoVerdict,
    SamplingWeights,
    SeasonsLeftOut,
    SuggestedControls,
    TrendingRows,
    TwoGroups,
    UnnamedGroups,
)
from ridgelab.model.formula.printing import quoted
from ridgelab.report.numbers import count
from ridgelab.report.phrases import Names, joined
from ridgelab.report.wording import wording

TEST_NAMES = {
    "series": N_("the series test"),
    "cluster": N_("the cluster-robust test"),
    "robust": N_("the robust test"),
}
_NO_TEST = {
    "no_least_squares": N_(
        "No test exists for {variables}: there are too few rows to estimate all the terms."
    ),
    "too_few_rows": N_("No test exists for {variables}: too few degrees of freedom are left for the error."),
    "exact_fit": N_("No test exists for {variables}: the fit is exact, and leaves no error to test against."),
    "aliased": N_(
        "No test exists for {variables}: a term that is constant, or is fixed by the others, has no "
        "effect of its own."
    ),
    "function_of_time": N_(
        "No verdict is given on {variables}: what varies with time alone cannot be told from a drift, the "
        "seasons or the events of each period."
    ),
    "defines_groups": N_(
        "No verdict is given on {variables}: a test that compares groups cannot test the groups themselves."
    ),
    "too_few_groups": N_("No verdict is given on {variables}: there are too few groups for a test."),
    "rests_on_one_group": N_(
        "No verdict is given on {variables}: an effect that rests on a single group cannot be told from "
        "that group's own error."
    ),
}


@wording
def no_verdict(found: NoVerdict, names: Names) -> str:
    return _(_NO_TEST[found.reason], variables=names.listed(found.variables))


@wording
def trending_rows(found: TrendingRows, names: Names) -> str:
    both = _(
        "The response and most predictors trend with the order of the rows, as in a time series, so a "
        "verdict needs both the robust test and the series test. If the rows are successive periods, use "
        "{series}. If they are only sorted, use {independent}.",
        series=Option("time", "rows"),
        independent=Option("time", "none"),
    )
    if not found.evenly_spaced:
        return both
    exception = _(
        "What moves in equal steps ({variables}) has the robust test alone, which does not hold if it "
        "stands for time.",
        variables=names.listed(found.evenly_spaced),
    )
    return joined(both, exception)


@wording
def sampling_weights(found: SamplingWeights, names: Names) -> str:
    return _(
        "The values of {column} are not whole numbers, so they are taken as sampling weights, and the "
        "verdicts rest on the {rows} rows. A classical table whose n is {total} counts as SPSS does, and its "
        "p-values are not to be relied on.",
        column=names(found.column),
        rows=found.rows,
        total=count(found.total),
    )


@wording
def fractional_counts(found: FractionalCounts, names: Names) -> str:
    return _(
        "As in SPSS, the classical tests count {total} observations in these {rows} rows. But the values of "
        "{column} are not whole numbers. If they are sampling weights, those tests do not hold: take the "
        "verdicts of analyze.",
        column=names(found.column),
        rows=found.rows,
        total=count(found.total),
    )


@wording
def unnamed_groups(found: UnnamedGroups, names: Names) -> str:
    return _(
        "Rows with the same {columns} share their residuals, so a verdict needs the cluster test too. To "
        "take them as groups throughout, give {group}. If they are independent, give {independent}.",
        columns=names.listed(found.columns),
        group=Option("group", found.columns[0]),
        independent=Option("time", "none"),
    )


@wording
def suggested_controls(found: SuggestedControls, names: Names) -> str:
    return _(
        "The residuals differ by {columns}, which the model leaves out, and the effects may be mixed up with "
        "that. Consider adding {terms} to the formula as a control.",
        columns=names.listed(found.columns),
        terms=" + ".join(f"factor({quoted(name)})" for name in found.columns),
    )


@wording
def lagged_response(found: LaggedResponse, names: Names) -> str:
    return _(
        "The response's earlier values are among the predictors ({terms}), where differencing would mislead. "
        "The verdicts therefore come from the robust test, which assumes that the lags leave no "
        "autocorrelation in the errors.",
        terms=names.listed(found.terms),
    )


@wording
def two_groups(found: TwoGroups, names: Names) -> str:
    return _(
        "There are only two groups in {group}, which is too few for the cluster test. The verdicts come from "
        "the series test of the difference between the two.",
        group=names(found.group),
    )


@wording
def few_groups(found: FewGroups, names: Names) -> str:
    return _(
        "With {groups} groups and so many terms, the usual cluster errors would be too small. The verdicts "
        "use errors from leaving out each group in turn, and can find only a very clear effect.",
        groups=found.groups,
    )


@wording
def seasons_left_out(found: SeasonsLeftOut, names: Names) -> str:
    return _(
        "There are too few rows for the series test to allow for the {seasons} seasons, so a seasonal "
        "pattern that two variables share can pass for an effect.",
        seasons=found.seasons,
    )
