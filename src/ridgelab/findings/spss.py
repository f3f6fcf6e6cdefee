"""What an SPSS script leaves undone, or does without being told."""

from ridgelab.findings import Finding


class SkippedSyntax(Finding):
    line: int
    command: str


class CommandInComment(Finding):
    line: int
    comment: int
    """The line on which the comment starts."""


class DataUnused(Finding):
    pass


class NoProcedures(Finding):
    pass


class SavedWithWeight(Finding):
    """The script opened a file that was saved with WEIGHT BY on."""

    column: str


class Autorecoded(Finding):
    """`values` are the first few of the `count` that became 1, 2, …."""

    variable: str
    into: str
    values: list[str]
    count: int


class GroupNotAnalysed(Finding):
    """A group of SPLIT FILE that could not support the command on `line`."""

    line: int
    group: dict[str, str]
