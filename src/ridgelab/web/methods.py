"""The estimators that the page offers, and their options, as the registry declares them."""

from dataclasses import Field
from functools import cache
from typing import Any

from ridgelab.common.i18n import _
from ridgelab.common.options import declared
from ridgelab.estimators.registry import ESTIMATORS, estimator_class, estimator_name
from ridgelab.fitting.selection.method import tuning_options
from ridgelab.fitting.selection.stepwise import Stepwise
from ridgelab.fitting.selection.thresholds import DEFAULTS
from ridgelab.report.method_names import method_name
from ridgelab.web.choices import typed_value
from ridgelab.web.words import MENU_ENTRIES, OPTION_LABELS


@cache
def options_of(method: str) -> dict[str, Field[object]]:
    """Those that a study passes on to the estimator."""
    passed_on = {"seed", *tuning_options()}
    return {each.name: each for each in declared(estimator_class(method)) if each.name in passed_on}


def tuning(method: str, texts: dict[str, str]) -> dict[str, Any]:
    """Without the limits of other criteria, which the page hides and remembers."""
    fields, criterion = options_of(estimator_name(method)), texts.get("criterion", "")
    return {
        name: typed_value(name, fields[name].metadata["form"], text)
        for name, text in texts.items()
        if text and name in fields and criterion not in _criteria_without(name)
    }


def _criteria_without(name: str) -> list[str]:
    """Those of stepwise selection to which the option does not apply. "" is the default one."""
    takes = {**DEFAULTS, "": DEFAULTS[Stepwise.criterion]}
    without = [criterion for criterion, limits in takes.items() if name not in limits]
    return without if len(without) < len(takes) else []


def menu() -> list[dict[str, object]]:
    """Ridge's k and the expected signs have controls of their own."""
    return [
        {
            "name": method,
            "label": method_name(method),
            "summary": _(entry.summary),
            "options": [
                _control(each)
                for name, each in options_of(method).items()
                if name != "signs" and (method, name) != ("ridge", "k")
            ],
        }
        for method, entry in ESTIMATORS.items()
    ]


def _control(field: Field[object]) -> dict[str, object]:
    entries = MENU_ENTRIES.get(field.name, {})
    return {
        "name": field.name,
        "label": _(OPTION_LABELS.get(field.name, field.name)),
        "help": "" if entries else _(field.metadata["help"]),
        "entries": [(_(text), "" if value == field.default else value) for value, text in entries.items()],
        "hidden_by": _criteria_without(field.name),
        "form": field.metadata["form"],
        "default": "" if field.default in (None, ()) else str(field.default),
    }
