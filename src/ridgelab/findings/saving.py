"""What a JSON file gives away of the data, which is said when it is written."""

from ridgelab.findings import Finding


class SeriesEndSaved(Finding):
    pass


class UnitsSaved(Finding):
    """The file has each unit's name and last rows, as was asked."""


class UnitsWithheld(Finding):
    """The file lacks them, and later periods of the units would need them."""


class UnitsInTerms(Finding):
    group: str


class ConditionSaved(Finding):
    """It is about the units, so it may name some."""

    condition: str


class ResponsesListed(Finding):
    """A study's file has the actual and fitted response of rows."""
