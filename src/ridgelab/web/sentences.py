"""The page's own sentences for findings that speak of a formula or a command, and for drops not yet made."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.findings import Finding, files, model
from ridgelab.findings.curves import FamilySkipped
from ridgelab.findings.estimators import NoStandardErrors
from ridgelab.findings.selection import TermDropped
from ridgelab.report.document import AuthorNotes, Block, Bullets
from ridgelab.report.numbers import p_clause, r_squared
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.sentences.curves import family_name
from ridgelab.report.sentences.selection import evidence_on_drop
from ridgelab.report.wording import sentence

_SUGGESTED = {
    "redundant": N_("{term} adds nothing that the other terms do not hold."),
    "tiny": N_(
        "{term} has a steady and tiny coefficient, which the classical test does not tell from zero ({p})."
    ),
    "sinks": N_(
        "{term} has a coefficient that sinks to near zero, and the classical test does not tell it from zero "
        "({p})."
    ),
    "stands_in": N_(
        "{term} is nearly collinear with {partner}, and with both the trace does not settle at any k that "
        "the data allow."
    ),
    "unstable": N_(
        "{term} is one of the terms that keep the trace from settling at any k that the data allow."
    ),
}


def suggested(drop: TermDropped, names: Names) -> str:
    partner = names(drop.partner) if drop.partner else ""
    reason = _(_SUGGESTED[drop.reason], term=names(drop.term), partner=partner, p=p_clause(drop.p_value))
    cost = _(
        "Without it, the R² of least squares would go from {before} to {after}.",
        before=r_squared(drop.r_squared_before),
        after=r_squared(drop.r_squared_after),
    )
    return joined(reason, evidence_on_drop(drop), None if drop.reason == "redundant" else cost)


def reworded(blocks: Iterable[Block], findings: Iterable[Finding], names: Names) -> list[Block]:
    """`blocks`, with the page's own sentence wherever they list one of `findings` that has one."""
    own = {sentence(each, names): _OWN[type(each)](each, names) for each in findings if type(each) in _OWN}
    return [
        replace(block, items=[own.get(item, item) for item in block.items])
        if isinstance(block, Bullets | AuthorNotes)
        else block
        for block in blocks
    ]


def _labelled_predictors(found: model.LabelledPredictors, names: Names) -> str:
    if found.taken_as == "factor":
        template = N_(
            "Treated as categories, because the file labels every value: {columns}. To use the codes as "
            "numbers, untick {option}."
        )
    else:
        template = N_(
            "Treated as numbers, although the file labels values: {columns}. To use them as categories, "
            "tick {option}."
        )
    return _(template, columns=names.listed(found.columns), option=Option("category"))


def _levels_merged(found: model.LevelsMerged, names: Names) -> str:
    return _(
        "In {column}, spellings that differ only in letter case, width, spacing or a final full stop are "
        "one category: {spellings}.",
        column=names(found.column),
        spellings=listed([" = ".join([level, *others]) for level, others in found.spellings.items()]),
    )


def _row_labels(found: files.RowLabels, names: Names) -> str:
    return _("A column with no name was taken for row labels. It is called {column}.", column=found.column)


def _no_standard_errors(found: NoStandardErrors, names: Names) -> str:
    return _(
        "No standard errors are given: what this estimator removes depends so much on the response that "
        "the usual formula would understate them."
    )


def _family_skipped(found: FamilySkipped, names: Names) -> str:
    if found.reason != "range":
        return sentence(found, names)
    return _(
        "{family}: skipped, because its figures are too large or too small to compute. Shift or rescale the "
        "predictor in the file, as by counting years from 2000.",
        family=family_name(found.family),
    )


_OWN: dict[type[Finding], Callable[[Any, Names], str]] = {
    model.LabelledPredictors: _labelled_predictors,
    model.LevelsMerged: _levels_merged,
    files.RowLabels: _row_labels,
    FamilySkipped: _family_skipped,
    NoStandardErrors: _no_standard_errors,
}
