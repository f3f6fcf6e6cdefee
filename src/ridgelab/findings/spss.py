"""What an SPSS script leaves undone, or does without being told."""

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.phrases import FirstFew, Phrase, Sentences


class SkippedSyntax(Finding):
    line: int
    command: str
    template = N_("{command} on line {line} was skipped.")


class CommandInComment(Finding):
    line: int
    comment: int
    template = N_(
        "Line {line} was not run. As in SPSS, it belongs to the comment on line {comment}, which has no "
        "period at its end."
    )


class DataUnused(Finding):
    template = N_("The script did not use the data that were given with it.")


class NoProcedures(Finding):
    template = N_(
        "The script has no CORRELATIONS, REGRESSION, RIDGEREG, CURVEFIT or NLR, so there are no results."
    )


class SavedWithWeight(Finding):
    column: str
    template = N_("The file was saved with WEIGHT BY {column}. As in SPSS, that holds until WEIGHT OFF.")


class Autorecoded(Finding):
    variable: str
    into: str
    values: list[str]
    """The first few of the `count` that became 1, 2, …."""
    count: int
    template = N_("AUTORECODE made {into} from {variable}: {codes}.")

    def sentences(self) -> Sentences:
        codes = [f"{code} = “{value}”" for code, value in enumerate(self.values, 1)]
        yield Phrase(self.template, codes=FirstFew(codes, self.count))


class GroupNotAnalysed(Finding):
    """A group of SPLIT FILE that could not support the command on `line`."""

    line: int
    group: dict[str, str]
    template = N_("The command on line {line} has no result for the group {group}.")
