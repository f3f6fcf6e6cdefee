"""How a table of scenarios was understood, and what its forecasts can and cannot say."""

from ridgelab.findings import Finding


class ObservedPeriodsSkipped(Finding):
    last: str


class ScenariosFollowRows(Finding):
    """The series has no time column, so the table's first period is taken to be the next."""

    first: str


class PastTheWhole(Finding):
    """The first scenario that takes a variable past what would be 100%, were it a share."""

    scenario: str
    variable: str
    time: str
    whole: float


class YearlyRatesSpread(Finding):
    years: float
    """The length of a period."""


class AdvancedByItself(Finding):
    columns: list[str]


class ForecastAnchored(Finding):
    residual: float
    """That of the last row, on the scale of the formula's left side."""


class ForecastOfEquation(Finding):
    pass


class ForecastOfMedian(Finding):
    response: str


class SeriesIntervals(Finding):
    pass


class IntervalsWithoutSeries(Finding):
    pass


class IntervalsOffCentre(Finding):
    pass


class AllowanceForBias(Finding):
    pass


class ErrorsCarriedForward(Finding):
    response: str


class ForecastAfterDropping(Finding):
    columns: list[str]
    """Those that would give intervals that allow for the drop."""
    selected: bool


class ForecastUndetermined(Finding):
    scenarios: list[str]
