"""What dropping terms, by the trace or stepwise, can find."""

from typing import Literal

from ridgelab.findings import Finding

Reason = Literal["redundant", "tiny", "sinks", "stands_in", "unstable"]


class TermDropped(Finding):
    """R² and the cross-validated RMSE are those of least squares."""

    term: str
    columns: list[str]
    """More than one for a factor."""
    reason: Reason
    partner: str | None
    """The term that stands in for it."""
    p_value: float
    """Of the F test of the whole term, just before it went."""
    significant: bool
    """Whether that test is against the drop."""
    r_squared_before: float
    r_squared_after: float
    rmse_before: float
    rmse_after: float


class NothingDropped(Finding):
    pass


class SelectionNeedsLeastSquares(Finding):
    pass


class ConditionalOnSelection(Finding):
    dropped: list[str]


class UnstableSelection(Finding):
    """With selection repeated in each fold or resample, these terms went in some and stayed in others."""

    terms: list[str]
    shares: list[float]
    times: int


class SmallerModel(Finding):
    """How the fit without the `dropped` terms stands to least squares on all of them."""

    dropped: list[str]
    rss_ratio: float
    allowed: float
    """The largest `rss_ratio` within the 95% confidence region of least squares."""
    p_value: float
    """Of the classical F test that the dropped terms' coefficients are all zero."""
    test_p: float
    """Of the same hypothesis by the verdicts' test. NaN where that cannot be made."""
    rejected: bool
    classical_only: bool
    """The classical figures reject it, but the test that suits rows in time or in groups does not."""
    test_only: bool
    """The reverse: that test rejects it, and the classical figures do not."""


class CannotEnter(Finding):
    reason: str
    terms: list[str]
    tolerance: float


class NothingSelected(Finding):
    pass


class SelectionCycles(Finding):
    step: int
