"""What the formula and the model make of the data."""

from typing import Literal

from ridgelab.findings import Finding

Reason = Literal["missing", "undefined", "zero_weight", "no_earlier_period"]


class RowsLeftOut(Finding):
    reason: Reason
    count: int
    rows: list[int]
    lines: list[int]
    columns: list[str]


class RowsSelected(Finding):
    condition: str
    kept: int
    total: int
    undecided: int
    """The rows left out because the condition rests on a missing value there."""


class RowsInTime(Finding):
    """The rows are a series or, with a group, a panel. With no time column, their order is the time."""

    time: str | None
    group: str | None
    groups: int | None
    first: str
    last: str
    gaps: int
    stated: bool


class TimePassedOver(Finding):
    """A column looks like the time, but cannot be read, as in this row, or has too many rows to hold."""

    column: str
    row: int | None


class GroupsPassedOver(Finding):
    """These columns could hold groups, but have too many rows to hold."""

    columns: list[str]


class TimeRepeated(Finding):
    """The time repeats, as in these two rows, and no column tells units apart."""

    column: str
    rows: list[int]


class _OfColumn(Finding):
    column: str


class UnlabelledUnit(_OfColumn):
    """The rows with no label in a panel's column of units were taken for one more unit."""

    count: int


class LabelsFilledDown(_OfColumn):
    """A label that is written once was taken for the blank cells below it too."""


class LabelColumn(_OfColumn):
    pass


class EmptyColumn(_OfColumn):
    pass


class DateAsDays(_OfColumn):
    pass


class ReadAsCalculation(_OfColumn):
    pass


class FileFrequencies(_OfColumn):
    """The file's own WEIGHT BY was applied."""


class FactorBaseline(_OfColumn):
    baseline: str


class LevelsMerged(_OfColumn):
    spellings: dict[str, list[str]]
    """For a level, the other ways in which it is written."""


class LabelledPredictors(Finding):
    """How the columns of numbers that have value labels were taken."""

    taken_as: Literal["factor", "number"]
    columns: list[str]


class ConstantTerm(Finding):
    term: str
    value: float


class ExactDependence(Finding):
    term: str
    coefficients: dict[str, float]
    constant: float


class NoLeastSquares(Finding):
    n: float
    terms: int


class NoIntercept(Finding):
    pass
