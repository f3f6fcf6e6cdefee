"""What reading an SPSS, Stata or SAS file finds."""

from ridgelab.findings import Finding


class UserMissing(Finding):
    """The codes that the file declares to be missing, each with its label or "", and its number of rows."""

    column: str
    codes: list[str]
    labels: list[str]
    counts: list[int]
