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
