"""What reading a file passed over, or took in a way that the reader should know of."""

from typing import Literal

from ridgelab.findings import Finding


class _Row(Finding):
    line: int
    label: str
    file: str | None = None
    """Which file of a folder."""


class _Rows(Finding):
    count: int
    lines: list[int]
    """The first ten."""
    text: str
    file: str | None = None


class TotalsRow(_Row):
    quoting = ()  # Its label names an aggregate, and no unit.

    statistic: Literal["sum", "mean", "other"]


class TotalsLabelKept(_Row):
    """Only fits saved in formats 1 and 2 hold this."""


class TotalExceeded(_Row):
    """The rows that remain add up to much more than this total, so subtotals may be among them."""


class DominantRow(_Row):
    """Only fits saved in formats 1 and 2 hold this."""


class SubtotalRows(_Rows):
    """The sums of groups were left out."""


class SumsKept(_Rows):
    """Only fits saved in formats 1 and 2 hold this."""


class NamedRows(_Rows):
    """The user named these rows to be left out."""


class TitleRows(_Rows):
    """Rows above the data, other than the names."""


class NoteRows(_Rows):
    """Rows below the data."""


class RepeatedHeader(_Rows):
    """The heading of a continued table."""


class HiddenRows(_Rows):
    kept: bool


class HiddenColumns(Finding):
    columns: list[str]
    """Their letters in the sheet."""
    kept: bool


class TableTurned(Finding):
    time: str | None


class MarkedPeriods(Finding):
    headings: list[str]
    """Such as 1993p, which was read as 1993."""


class ColumnsLeftOut(Finding):
    """These columns of a transposed table are neither observations nor the names of its variables."""

    columns: list[str]


class EurostatLayout(Finding):
    """The first column was split into its labels, and the flags after numbers were passed over."""


class RepeatedNames(Finding):
    columns: list[str]
    """The names that the columns were given."""


class FilesNotRead(Finding):
    count: int
    files: list[str]


class RowLabels(Finding):
    column: str


class Percentages(Finding):
    columns: list[str]


class Durations(Finding):
    columns: list[str]
    unit: Literal["seconds", "days"]


class UnusedMissingCodes(Finding):
    codes: list[str]
