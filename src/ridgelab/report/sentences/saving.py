"""Sentences for what a JSON file gives away of the data."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import _
from ridgelab.findings import saving
from ridgelab.report.phrases import Names
from ridgelab.report.wording import wording


@wording
def series_end_saved(found: saving.SeriesEndSaved, names: Names) -> str:
    return _(
        "The file holds the end of the series, where forecasts start. The first two rows and the last two "
        "can be worked out from it, and more with lags or in a short series."
    )


@wording
def units_saved(found: saving.UnitsSaved, names: Names) -> str:
    return _(
        "The file holds each unit's name and last rows, which in a short panel may be all the data. Share it "
        "only as you would share the data."
    )


@wording
def units_withheld(found: saving.UnitsWithheld, names: Names) -> str:
    return _(
        "The file holds no unit's rows. To predict later periods from each unit's own last rows, save the "
        "fit with {option}.",
        option=Option("with_rows"),
    )


@wording
def units_in_terms(found: saving.UnitsInTerms, names: Names) -> str:
    return _(
        "The formula has {group} among its terms, so the file names each unit, and each unit's means can be "
        "worked out from it. For a unit with only one row, they are that row.",
        group=names(found.group),
    )


@wording
def condition_saved(found: saving.ConditionSaved, names: Names) -> str:
    return _("The file quotes the condition {condition}, with any names in it.", condition=found.condition)


@wording
def responses_listed(found: saving.ResponsesListed, names: Names) -> str:
    return _("The file gives the actual and fitted response of individual rows.")
