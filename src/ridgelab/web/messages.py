"""Errors as the page words them: by its own controls, with no flag and no formula."""

from contextlib import AbstractContextManager

from ridgelab.common.errors import Option, RidgelabError, spelling_options
from ridgelab.common.i18n import N_, _
from ridgelab.report.phrases import listed
from ridgelab.web.words import MENU_ENTRIES, OPTION_LABELS, READING, ROWS

_PARTS = {**dict.fromkeys(READING, "options"), **dict.fromkeys(ROWS, "variables"), "holds": "forecast"}
"""Where the choices hold each option that a click can set."""

_ERRORS = {
    "not_a_number": N_(
        "{place}: '{text}' is not a number. Correct the cell, or declare it missing with {missing}. "
        "If the column holds categories, tick {category} for it."
    ),
    "text_response": N_("The response {column} holds no numbers. Choose another."),
    "absorb_needs_least_squares": N_(
        "Fixed effects can be absorbed only in a linear model. Give {none}, and tick {category} for a "
        "predictor of few levels. Or give {linear} for a linear probability model."
    ),
    "no_predictors": N_("Choose at least one predictor that varies, and leave it switched on."),
    "too_many_levels": N_(
        "{column} has more than {limit} different values, too many for categories. Untick it."
    ),
    "no_levels": N_(
        "No row has a value in {column} and in all the other chosen columns. Untick those that are mostly "
        "empty."
    ),
    "rate_of_a_logarithm": N_(
        "{place}: this column seems to be a logarithm, and growth of {text} in a logarithm is far more than "
        "in "
        "its variable. Use the variable itself and tick {log}, or give future values. If it is meant, give "
        "{fractions}."
    ),
    "no_variable": N_(
        "The model names no column, so all of its names ({parameters}) would be parameters. The columns "
        "are: {columns}."
    ),
    "no_parameter": N_(
        "The model has nothing to estimate. Give it a parameter whose name is not a column's."
    ),
    "thresholds_cross": N_(
        "With these limits a term could be removed as soon as it had entered. Make entry at least as strict "
        "as removal."
    ),
    "no_last_row": N_(
        "Growth rates start from the last row of one series. Choose its {time}, or one unit of a panel with "
        "{where}. If the numbers are future values, give {values}."
    ),
    "too_many_terms_to_select": N_("Selection by the trace takes at most {limit} terms, not {terms}."),
}

_CONTROLS = {"category": Option("category"), "log": Option("log"), "values": Option("holds", "values")}
"""The places in those messages that the library's errors do not fill."""


def on_the_page() -> AbstractContextManager[None]:
    return spelling_options(_control)


def _control(option: Option) -> str:
    field = _("“{field}”", field=_(OPTION_LABELS.get(option.name, option.name)))
    if option.value is None:
        return field
    entry = MENU_ENTRIES.get(option.name, {}).get(option.value)
    return f"{field} → {_('“{field}”', field=_(entry) if entry else option.value)}"


def refusal(error: RidgelabError) -> dict[str, object]:
    """The message, the options that it names, and the remedies that it spells out, which become buttons."""
    error = _reworded(error)
    with on_the_page():
        found = {
            "code": error.code,
            "message": error.message(),
            "options": [option.name for option in error.options],
            "reading": [option.name for option in error.options if option.name in READING],
            "remedies": [_remedy(options) for options in _remedies(error)],
        }
    return {"error": found | {key: error.details.get(key) for key in ("columns", "table")}}


def _remedies(error: RidgelabError) -> list[list[Option]]:
    complete = [each for each in error.options if each.value is not None and each.name in _PARTS]
    if error.code == "second_header_row":  # Either row of names goes with the first line of data.
        return [[each, error.details["data"]] for each in complete if each.name == "header_row"]
    if "units" in error.details:  # A panel's groups are used alone only with no time.
        together = [error.details["none"], error.details["option"]]
        return [*([each] for each in complete if each not in together), together]
    return [[each] for each in complete]


def _remedy(options: list[Option]) -> dict[str, object]:
    settings = [{"part": _PARTS[each.name], "name": each.name, "value": each.value} for each in options]
    return {"label": listed([_control(each) for each in options]), "settings": settings}


def _reworded(error: RidgelabError) -> RidgelabError:
    details = dict(error.details)
    named = details.get("option")
    if type(named) is str and (name := named.removeprefix("--")) in OPTION_LABELS:
        details["option"] = Option(name)
    # An option or a scenario may be no number too, but only a cell of the data can be declared missing.
    own = error.code in _ERRORS and (error.code != "not_a_number" or "missing" in details)
    template = _ERRORS[error.code] if own else error.template
    details |= {place: option for place, option in _CONTROLS.items() if own and f"{{{place}}}" in template}
    return RidgelabError(error.code, template, **details)
