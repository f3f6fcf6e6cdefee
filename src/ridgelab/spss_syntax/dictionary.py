"""The commands that change what is declared about variables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ridgelab.data.cells import folded
from ridgelab.model.formula.tree import Name, Text
from ridgelab.spss_syntax.dataset import named_twice, new_names
from ridgelab.spss_syntax.grammar import parse_parts, unexpected
from ridgelab.spss_syntax.keywords import Items, ValueSet, items_of, runs, spelled
from ridgelab.spss_syntax.session import Session, needs_execute


def missing_values(session: Session, text: str) -> None:
    """These replace any declared before. In SPSS they also reach back to pending transformations."""
    for part in parse_parts(text):
        for words, values in runs(part):
            if not isinstance(values, tuple):
                raise unexpected(spelled(*words, *([values] if values else [])))
            missing = ValueSet.of(values)
            for name in session.dataset.listed(words):
                variable = session.dataset.variables[name]
                used = (stored for other, stored in session.pending.read if other == name)
                if any((missing.contains(each) != variable.missing.contains(each)).any() for each in used):
                    raise needs_execute()
                session.dataset = session.dataset.changed(name, replace(variable, missing=missing))


def variable_labels(session: Session, text: str) -> None:
    for part in parse_parts(text):
        names: list[str] = []
        label = ""
        for words, item in runs(part):
            if not isinstance(item, Text):
                raise unexpected(spelled(*words, *([item] if item else [])))
            if list(words) != [Name("+")]:
                names, label = _labelled(session, words), ""
            label += item.value
            for name in names:
                variable = session.dataset.variables[name]
                column = replace(variable.column, label=label or None)
                session.dataset = session.dataset.changed(name, replace(variable, column=column))


def _labelled(session: Session, words: Items) -> list[str]:
    """The data may lack a variable that the script only labels."""
    if len(words) == 1 and session.dataset.lookup(name := spelled(*words)) is None:
        session.skip(f"VARIABLE LABELS {name}")
        return []
    return session.dataset.listed(words)


def value_labels(session: Session, text: str) -> None:
    """The new labels are not taken, so the old ones may no longer name a group of SPLIT FILE."""
    session.skip("VALUE LABELS")
    if session.has_data:
        variables = session.dataset.variables.items()
        bare = {name: replace(each, column=replace(each.column, value_labels=())) for name, each in variables}
        session.dataset = replace(session.dataset, variables=bare)


def numeric(session: Session, text: str) -> None:
    for part in parse_parts(text):
        for name in new_names([item for item in part if not isinstance(item, tuple)]):
            session.dataset = session.dataset.added(name, np.full(session.dataset.size, np.nan))


def rename_variables(session: Session, text: str) -> None:
    """Each bracket holds the old names, then as many new ones."""
    items, dataset = items_of(text), session.dataset
    renamed: dict[str, str] = {}
    for group in items if all(isinstance(item, tuple) for item in items) else [tuple(items)]:
        assert isinstance(group, tuple)
        old, new = dataset.listed(group[: len(group) // 2]), new_names(group[len(group) // 2 :])
        if len(old) != len(new):
            raise unexpected(spelled(group))
        renamed.update(zip(old, new, strict=True))
    rename(session, renamed)


def rename(session: Session, renamed: Mapping[str, str]) -> None:
    dataset = session.dataset
    names = [renamed.get(name, name) for name in dataset.variables]
    if len(set(map(folded, names))) < len(set(map(folded, dataset.variables))):
        raise named_twice()
    pairs = zip(names, dataset.variables.values(), strict=True)
    session.dataset = replace(
        dataset,
        variables={name: replace(each, column=replace(each.column, name=name)) for name, each in pairs},
        filter=dataset.filter and renamed.get(dataset.filter, dataset.filter),
        weight=dataset.weight and renamed.get(dataset.weight, dataset.weight),
        split=tuple(renamed.get(name, name) for name in dataset.split),
    )


def delete_variables(session: Session, text: str) -> None:
    gone = set(session.dataset.listed(items_of(text)))
    session.dataset = session.dataset.keeping(name for name in session.dataset.variables if name not in gone)
