"""What is found about the tests behind the verdicts."""

from typing import Annotated, Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import InFormula, Phrase, Sentences, TermName, TermNames

NoTest = Literal[
    "no_least_squares",
    "too_few_rows",
    "exact_fit",
    "aliased",
    "absorbed",
    "function_of_time",
    "defines_groups",
    "too_few_groups",
    "rests_on_one_group",
    "nickell_bias",
    "yes_no_series",
]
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
    "absorbed": N_(
        "No verdict is given on {variables}: nothing varies there that the absorbed effects do not already "
        "account for."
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
    "yes_no_series": N_(
        "No verdict is given on {variables}: the rows are one series in time, where a shared trend can pass "
        "for an effect, and the series test has no form for a yes or a no."
    ),
    "nickell_bias": N_(
        "No verdict is given on {variables}: with an effect for each unit, the response's earlier values "
        "among the predictors bias every coefficient (Nickell's bias), and no standard error allows for that."
    ),
}


class NoVerdict(ForReader):
    """No test exists for these variables."""

    variables: TermNames
    reason: NoTest

    def sentences(self) -> Sentences:
        yield _NO_TEST[self.reason]


class TrendingRows(Finding):
    """The rows have no time, yet look like a series. A verdict needs the robust and the series test."""

    evenly_spaced: TermNames
    """The variables that move in equal steps, as doses do. They have no series test, and need none."""
    series, independent = Option("time", "rows"), Option("time", "none")

    def sentences(self) -> Sentences:
        yield N_(
            "The response and most predictors trend with the order of the rows, as in a time series, so a "
            "verdict needs both the robust test and the series test. If the rows are successive periods, use "
            "{series}. If they are only sorted, use {independent}."
        )
        if self.evenly_spaced:
            yield N_(
                "What moves in equal steps ({evenly_spaced}) has the robust test alone, which does not hold "
                "if it stands for time."
            )


class _Fractions(Finding, abstract=True):
    column: TermName
    rows: int
    total: Annotated[float, "count"]


class SamplingWeights(_Fractions):
    """The frequencies are fractions, which add up to `total`. The observations are the `rows`."""

    template = N_(
        "The values of {column} are not whole numbers, so they are taken as sampling weights, and the "
        "verdicts rest on the {rows} rows. A classical table whose n is {total} counts as SPSS does, and its "
        "p-values are not to be relied on."
    )


class FractionalCounts(_Fractions):
    """A single fit counts as SPSS does, though fractions are likely to be sampling weights."""

    template = N_(
        "As in SPSS, the classical tests count {total} observations in these {rows} rows. But the values of "
        "{column} are not whole numbers. If they are sampling weights, those tests do not hold: take the "
        "verdicts of analyze."
    )


class UnnamedGroups(Finding):
    """The groups of these unused columns share their residuals, so a verdict needs the cluster test too."""

    columns: TermNames
    independent = Option("time", "none")
    template = N_(
        "Rows with the same {columns} share their residuals, so a verdict needs the cluster test too. To "
        "take them as groups throughout, give {group}. If they are independent, give {independent}."
    )

    def sentences(self) -> Sentences:
        yield Phrase(self.template, group=Option("group", self.columns[0]))


class SuggestedControls(Finding):
    """These unused columns explain part of the residuals, and have too few labels to serve as clusters."""

    columns: TermNames
    template = N_(
        "The residuals differ by {columns}, which the model leaves out, and the effects may be mixed up with "
        "that. Consider adding {terms} to the formula as a control."
    )

    def sentences(self) -> Sentences:
        yield Phrase(self.template, terms=InFormula("factor({})", *self.columns))


class LaggedResponse(ForReader):
    terms: TermNames
    template = N_(
        "The response's earlier values are among the predictors ({terms}), where differencing would mislead. "
        "The verdicts therefore come from the robust test, which assumes that the lags leave no "
        "autocorrelation in the errors."
    )


class TwoGroups(ForReader):
    group: TermName
    template = N_(
        "There are only two groups in {group}, which is too few for the cluster test. The verdicts come from "
        "the series test of the difference between the two."
    )


class FewGroups(Finding):
    """The terms could fit each group's own level, so the cluster test uses the jackknife's errors."""

    groups: int
    template = N_(
        "With {groups} groups and so many terms, the usual cluster errors would be too small. The verdicts "
        "use errors from leaving out each group in turn, and can find only a very clear effect."
    )


class ClusteredBy(ForReader):
    """The verdicts' clusters are not the rows' own groups."""

    column: TermName
    groups: int
    template = N_("The verdicts' errors are clustered by {column}.")


class ClustersSplitUnits(Finding):
    """Some units of a panel have rows in several clusters."""

    unit: TermName
    cluster = Option("cluster")
    template = N_(
        "Some rows of the same {unit} lie in different clusters, so the test takes them as independent. If a "
        "unit's errors persist, it will find effects that are not there. Leave out {cluster}, or name a "
        "column that is constant within each unit."
    )


class NoPeriodEffects(Finding):
    """A panel absorbs some effects, but not those of its periods."""

    absorbed: TermNames
    time: TermNames
    template = N_(
        "The periods have no effects of their own, so a trend or a shock that the units share can pass for "
        "an effect. On real panels, up to two in three unrelated predictors were then called significant. "
        "To allow for the periods, give {option}."
    )

    def sentences(self) -> Sentences:
        periods = ":".join(self.time) or "…"
        yield Phrase(self.template, option=Option("absorb", ",".join([*self.absorbed, periods])))


class SeasonsLeftOut(ForReader):
    seasons: int
    template = N_(
        "There are too few rows for the series test to allow for the {seasons} seasons, so a seasonal "
        "pattern that two variables share can pass for an effect."
    )
