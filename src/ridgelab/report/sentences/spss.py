"""Sentences for what an SPSS script leaves undone, or does without being told."""

from collections.abc import Mapping

from ridgelab.common.i18n import _
from ridgelab.findings.spss import (
    Autorecoded,
    CommandInComment,
    DataUnused,
    GroupNotAnalysed,
    NoProcedures,
    SavedWithWeight,
    SkippedSyntax,
)
from ridgelab.report.phrases import Names, listed
from ridgelab.report.wording import wording


@wording
def skipped_syntax(found: SkippedSyntax, names: Names) -> str:
    return _("{command} on line {line} was skipped.", command=found.command, line=found.line)


@wording
def command_in_comment(found: CommandInComment, names: Names) -> str:
    return _(
        "Line {line} was not run. As in SPSS, it belongs to the comment on line {comment}, which has no "
        "period at its end.",
        line=found.line,
        comment=found.comment,
    )


@wording
def data_unused(found: DataUnused, names: Names) -> str:
    return _("The script did not use the data that were given with it.")


@wording
def no_procedures(found: NoProcedures, names: Names) -> str:
    return _(
        "The script has no CORRELATIONS, REGRESSION, RIDGEREG, CURVEFIT or NLR, so there are no results."
    )


@wording
def saved_with_weight(found: SavedWithWeight, names: Names) -> str:
    return _(
        "The file was saved with WEIGHT BY {column}. As in SPSS, that holds until WEIGHT OFF.",
        column=found.column,
    )


@wording
def autorecoded(found: Autorecoded, names: Names) -> str:
    codes = [f"{code} = “{value}”" for code, value in enumerate(found.values, 1)]
    return _(
        "AUTORECODE made {into} from {variable}: {codes}.",
        into=found.into,
        variable=found.variable,
        codes=listed(codes, found.count),
    )


@wording
def group_not_analysed(found: GroupNotAnalysed, names: Names) -> str:
    return _(
        "The command on line {line} has no result for the group {group}.",
        line=found.line,
        group=group_name(found.group),
    )


def group_name(group: Mapping[str, str]) -> str:
    return listed([f"{name} = {value}" for name, value in group.items()])
