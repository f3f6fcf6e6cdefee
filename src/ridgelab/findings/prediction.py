"""What a prediction can and cannot say."""

from ridgelab.findings import Finding


class _Rows(Finding):
    count: int
    rows: list[int]
    """The first of them."""


class IncompleteRows(_Rows):
    columns: list[str]


class UndefinedRows(_Rows):
    pass


class RowsOutside(_Rows):
    pass


class UndeterminedRows(_Rows):
    pass


class RowsWithoutWeight(_Rows):
    pass


class JudgedByAllTerms(_Rows):
    """These rows have the dropped columns too, so least squares on all the terms gives their intervals."""


class LaterPeriods(_Rows):
    """These rows come after the data in time, so the series model gives their intervals."""


class NewGroups(_Rows):
    """These rows are in none of a panel's groups, so their intervals add the variance between groups."""


class FromAverageUnit(_Rows):
    """These later rows start from the average unit, since the fit was saved without its units' last rows."""


class UnitsTakenAsKnown(_Rows):
    """These rows are within the data's periods, and the saved fit cannot tell whether their units are new."""


class RowsWithoutTime(_Rows):
    """The data are in time, but these rows give none, so they have the classical intervals."""

    columns: list[str]
    """Empty if the time is the order of the rows."""


class UnreadableTimes(_Rows):
    columns: list[str]


class NoSeriesModel(_Rows):
    """These rows may be later than the data, but the fit has only the classical intervals."""

    lagged_response: bool
    """Whether that is because the formula lags its response."""


class UndeterminedChanges(_Rows):
    """These later rows change what the differences say nothing of, so they have the classical intervals."""


class UnknownLaggedResponse(_Rows):
    response: str


class UnknownLags(_Rows):
    """A predictor's earlier value is neither in the data nor in the new rows."""


class LagsNotSaved(_Rows):
    """An earlier value is not in the new rows, and the fit was saved without its units' last rows."""


class IntervalsAfterDropping(_Rows):
    terms: list[str]


class NoIntervalsAfterSelection(_Rows):
    columns: list[str]


class TransformedResponse(Finding):
    response: str


class BackTransformed(Finding):
    response: str
    original: str


class WidenedIntervals(Finding):
    pass


class NoIntervals(Finding):
    pass


class RegionUnknown(Finding):
    pass


class LinesSkipped(Finding):
    row: int
    line: int | None


RowsFinding = _Rows
