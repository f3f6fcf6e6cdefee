"""The estimators that the page offers, and their options, as the registry declares them."""

from dataclasses import Field
from functools import cache
from typing import Any

from ridgelab.estimators.registry import ESTIMATORS, estimator_class, estimator_name
from ridgelab.i18n import _
from ridgelab.options import declared
from ridgelab.report.method_names import method_name
from ridgelab.selection.method import tuning_options
from ridgelab.web import typed
from ridgelab.web.words import OPTION_LABELS


@cache
def options_of(method: str) -> dict[str, Field[Any]]:
    """Those that a study passes on to the estimator."""
    passed_on = {"seed", *tuning_options()}
    return {each.name: each for each in declared(estimator_class(method)) if each.name in passed_on}


def tuning(method: str, texts: dict[str, str]) -> dict[str, Any]:
    fields = options_of(estimator_name(method))
    return {
        name: typed.parsed(name, fields[name].metadata["form"], text)
        for name, text in texts.items()
        if text and name in fields
    }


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


def _control(field: Field[Any]) -> dict[str, object]:
    return {
        "name": field.name,
        "label": _(OPTION_LABELS.get(field.name, field.name)),
        "help": _(field.metadata["help"]),
        "form": field.metadata["form"],
        "default": "" if field.default in (None, ()) else str(field.default),
    }
