"""AUTORECODE: the distinct values of a variable, in order, become 1, 2, …."""

from dataclasses import replace
from typing import Any

import numpy as np

from ridgelab.data import Column
from ridgelab.data.cells import spell
from ridgelab.findings.spss import Autorecoded
from ridgelab.spss_syntax.dataset import Dataset, new_names
from ridgelab.spss_syntax.dictionary import named_twice
from ridgelab.spss_syntax.grammar import unexpected
from ridgelab.spss_syntax.keywords import before_and_after, each_once, options, required, spelled, unsupported
from ridgelab.spss_syntax.session import Session
from ridgelab.spss_syntax.values import ValueSet, is_text, mixed_types

_KNOWN = ("VARIABLES", "INTO", "DESCENDING", "BLANK", "GROUP", "PRINT", "SAVE")
_MAX_NAMED = 100


def autorecode(session: Session, text: str) -> None:
    given, dataset = each_once(text, _KNOWN, "VARIABLES"), session.dataset
    sources, into = before_and_after(given.get("VARIABLES", ()), "INTO")
    if not (into := into or given.get("INTO")):
        raise required("/INTO")
    names, targets = dataset.listed(sources), new_names(into)
    if len(names) != len(targets):
        raise unexpected(spelled(*into))
    if session.permanent is not None:
        raise unsupported("TEMPORARY … AUTORECODE")
    if "SAVE" in given:
        session.skip("AUTORECODE /SAVE")
    blank_is_missing = "MISSING" in options(given.get("BLANK", ()), ("VALID", "MISSING"), "BLANK")
    target_of = dict(zip(names, targets, strict=True))
    for together in [names] if "GROUP" in given else [[name] for name in names]:
        valid, missing = _values_in_order(dataset, together, "DESCENDING" in given, blank_is_missing)
        for name in together:
            _make(session, name, target_of[name], valid, missing)


def _values_in_order(
    dataset: Dataset, names: list[str], descending: bool, blank_is_missing: bool
) -> tuple[list[Any], list[Any]]:
    """The valid values and the user-missing ones, of the cases that the filter lets through.

    Text is in alphabetical order, with a capital just before its small letter. Variables that are recoded
    together take the missing values of the first that has any.
    """
    columns = [dataset.stored(name)[dataset.active] for name in names]
    if len(set(map(is_text, columns))) > 1:
        raise mixed_types()
    values = np.unique(np.concatenate(columns))
    if is_text(values):
        values = np.array(sorted(values, key=str.casefold), dtype=object)
    values = values[values == values][:: -1 if descending else 1]
    declared = (each for name in names if (each := dataset.variables[name].missing) != ValueSet())
    missing = next(declared, ValueSet()).contains(values)
    if blank_is_missing and is_text(values):
        missing |= values == ""
    return values[~missing].tolist(), values[missing].tolist()


def _make(session: Session, name: str, target: str, valid: list[Any], missing: list[Any]) -> None:
    dataset = session.dataset
    if dataset.lookup(target):
        raise named_twice()
    codes = {value: code for code, value in enumerate([*valid, *missing], 1)}
    values = np.array([codes.get(value, np.nan) for value in dataset.stored(name).tolist()], dtype=float)
    old = dataset.variables[name].column
    old_labels = dict(old.value_labels)
    spelled_values = (value if isinstance(value, str) else spell(value) for value in codes)
    labels = tuple((str(code), old_labels.get(text, text)) for code, text in enumerate(spelled_values, 1))
    dataset = dataset.assigned(target, values)
    variable = replace(
        dataset.variables[target],
        column=Column(target, "number", old.label, value_labels=labels),
        missing=ValueSet(((len(valid) + 1, len(codes)),) if missing else ()),
    )
    session.dataset = dataset.changed(target, variable)
    if codes:
        first = [label for _, label in labels[:_MAX_NAMED]]
        session.findings.append(Autorecoded(variable=name, into=target, values=first, count=len(codes)))
