"""What is found about the tests behind the verdicts."""

from typing import Literal

from ridgelab.findings import Finding

NoTest = Literal[
    "no_least_squares",
    "too_few_rows",
    "exact_fit",
    "aliased",
    "function_of_time",
    "defines_groups",
    "too_few_groups",
    "rests_on_one_group",
]


class NoVerdict(Finding):
    """No test exists for these variables."""

    variables: list[str]
    reason: NoTest


class TrendingRows(Finding):
    """The rows have no time, yet look like a series. A verdict needs the robust and the series test."""

    evenly_spaced: list[str]
    """The variables that move in equal steps, as doses do. They have no series test, and need none."""


class SamplingWeights(Finding):
    """The frequencies are fractions, which add up to `total`. The observations are the `rows`."""

    column: str
    rows: int
    total: float


class FractionalCounts(Finding):
    """A single fit counts as SPSS does, though fractions are likely to be sampling weights."""

    column: str
    rows: int
    total: float


class UnnamedGroups(Finding):
    """The groups of these unused columns share their residuals, so a verdict needs the cluster test too."""

    columns: list[str]


class SuggestedControls(Finding):
    """These unused columns explain part of the residuals, and have too few labels to serve as clusters."""

    columns: list[str]


class LaggedResponse(Finding):
    """These terms hold earlier values of the response, so the robust test stands in for the series test."""

    terms: list[str]


class TwoGroups(Finding):
    """A panel of two groups is tested as the series of their difference."""

    group: str


class FewGroups(Finding):
    """The terms could fit each group's own level, so the cluster test uses the jackknife's errors."""

    groups: int


class SeasonsLeftOut(Finding):
    """There are too few rows for the series test to have a dummy for each season."""

    seasons: int
