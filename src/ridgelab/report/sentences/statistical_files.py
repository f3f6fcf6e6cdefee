"""Sentences for what reading an SPSS, Stata or SAS file finds."""

from ridgelab.common.i18n import _
from ridgelab.findings.statistical_files import UserMissing
from ridgelab.report.phrases import Names, listed
from ridgelab.report.wording import wording


@wording
def user_missing(found: UserMissing, names: Names) -> str:
    codes = [
        _("{code} (rows: {count})", code=f"{code} “{label}”" if label else code, count=count)
        for code, label, count in zip(found.codes, found.labels, found.counts, strict=True)
    ]
    return _(
        "These codes of {column} are declared missing, and are treated so: {codes}.",
        column=names(found.column),
        codes=listed(codes),
    )
