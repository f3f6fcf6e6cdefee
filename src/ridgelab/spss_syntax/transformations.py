"""The commands that change values, make variables or choose cases."""

from dataclasses import replace

import numpy as np

from ridgelab.data import Column
from ridgelab.data.cells import spell
from ridgelab.data.source import ColumnValues
from ridgelab.findings.spss import Autorecoded
from ridgelab.model.formula.tree import Name, Number
from ridgelab.numerics.dd import Array, Mask
from ridgelab.spss_syntax.dataset import Dataset, new_names
from ridgelab.spss_syntax.grammar import Item, parse_assignment, parse_expression, parse_parts, unexpected
from ridgelab.spss_syntax.keywords import (
    Items,
    ValueSet,
    after_optional,
    before_and_after,
    each_once,
    is_text,
    items_of,
    keyword_of,
    mixed_types,
    options,
    required,
    runs,
    spelled,
    unsupported,
)
from ridgelab.spss_syntax.script import misplaced
from ridgelab.spss_syntax.session import Branch, Session, needs_execute

_OF_AUTORECODE = ("VARIABLES", "INTO", "DESCENDING", "BLANK", "GROUP", "PRINT", "SAVE")
_OF_DESCRIPTIVES = ("VARIABLES", "SAVE", "MISSING", "STATISTICS", "SORT", "FORMAT")
_MAX_NAMED = 100
"""AUTORECODE reports the codes of this many values."""


def compute(session: Session, text: str, *, conditional: bool = False) -> None:
    """COMPUTE, or IF where it is `conditional`."""
    target, value, test = parse_assignment(text, conditional=conditional)
    if session.program is not None:
        session.program.define(session.dataset, target, value, test)
        return
    where = session.chosen if test is None else session.test(test, session.chosen) == 1
    _store(session, target, session.compute(value, where), where)


def _store(session: Session, target: str, values: Array, where: Mask) -> None:
    """Elsewhere a variable keeps its values, and a new one is missing."""
    name = session.dataset.lookup(target)
    if name in session.pending.lagged:
        raise needs_execute()
    old = np.array(np.nan) if name is None else session.dataset.stored(name)
    if is_text(old):
        raise mixed_types()
    session.dataset = session.dataset.assigned(target, np.where(where, values, old))


def recode(session: Session, text: str) -> None:
    for part in parse_parts(text) or [()]:
        sources, targets = before_and_after(part, "INTO")
        rules = [item for item in sources if isinstance(item, tuple)]
        names = session.dataset.listed([item for item in sources if not isinstance(item, tuple)])
        into = names if targets is None else new_names(targets)
        if not rules or len(into) != len(names):
            raise unexpected(spelled(*(targets or part)))
        for name, target in zip(names, into, strict=True):
            values, matched = _recoded(session, name, rules)
            _store(session, target, values, matched & session.chosen)


def _recoded(session: Session, name: str, rules: list[tuple[Item, ...]]) -> tuple[Array, Mask]:
    """The new values, and where some rule gave one. The first rule that fits a value decides."""
    stored = session.dataset.stored(name)
    values, matched = np.full(len(stored), np.nan), np.zeros(len(stored), dtype=bool)
    for rule in rules:
        if len(rule) < 2:
            raise unsupported(f"RECODE {spelled(rule)}")
        fits = _fitting(session, name, rule[:-1]) & ~matched
        values, matched = np.where(fits, _new_value(rule[-1], stored), values), matched | fits
    return values, matched


def _fitting(session: Session, name: str, items: Items) -> Mask:
    stored, special = session.dataset.stored(name), ("ELSE", "SYSMIS", "MISSING")
    words = {keyword_of(item, special) for item in items}
    fits = ValueSet.of([item for item in items if not keyword_of(item, special)]).contains(stored)
    if words & {"SYSMIS", "MISSING"} and not is_text(stored):
        fits |= np.isnan(stored)
    if "MISSING" in words:
        session.pending.read.append((name, stored))
        fits |= session.dataset.variables[name].missing.contains(stored)
    return fits | ("ELSE" in words)


def _new_value(item: Item, stored: ColumnValues) -> float | Array:
    if isinstance(item, Number):
        return item.value
    if keyword_of(item, ["SYSMIS"]):
        return np.nan
    if keyword_of(item, ["COPY"]) and not is_text(stored):
        return stored
    raise unsupported(f"RECODE (… = {spelled(item)})")


def do_if(session: Session, text: str) -> None:
    session.branches.append(Branch(session.chosen, session.chosen))
    else_if(session, text)


def else_if(session: Session, text: str) -> None:
    """A case whose test is missing takes no clause at all, not even ELSE."""
    branch = _open_branch(session, "ELSE IF")
    test = session.test(parse_expression(text), branch.undecided)
    branch.chosen, branch.undecided = test == 1, test == 0


def else_(session: Session, text: str) -> None:
    branch = _open_branch(session, "ELSE")
    branch.chosen, branch.undecided = branch.undecided, np.zeros_like(branch.undecided)


def end_if(session: Session, text: str) -> None:
    _open_branch(session, "END IF")
    session.branches.pop()


def _open_branch(session: Session, command: str) -> Branch:
    if not session.branches:
        raise misplaced(command, "DO IF")
    return session.branches[-1]


def execute(session: Session, text: str) -> None:
    session.pass_over_data()


def temporary(session: Session, text: str) -> None:
    session.permanent = session.permanent or session.dataset


def select_if(session: Session, text: str) -> None:
    """A case whose test is missing is dropped."""
    kept = np.flatnonzero(session.test(parse_expression(text), session.chosen) == 1)
    # SPSS counts only the cases kept so far, which comes to the same if they are the first ones.
    if session.pending.uses_order and len(kept) and kept[-1] >= len(kept):
        raise needs_execute()
    session.dataset = session.dataset.taken(kept)


def sort_cases(session: Session, text: str) -> None:
    session.pass_over_data()
    items, dataset = items_of(text), session.dataset
    keys = []
    for words, direction in runs(after_optional("BY", items)):
        typed = spelled(direction or (Name("A"),)).upper()
        if typed not in ("(A)", "(UP)", "(D)", "(DOWN)"):
            raise unexpected(typed)
        for values in map(dataset.stored, dataset.listed(words)):
            ordered = values if is_text(values) else np.where(np.isnan(values), -np.inf, values)
            keys.append(np.unique(ordered, return_inverse=True)[1] * (-1 if "D" in typed else 1))
    if not keys:
        raise required("BY")
    session.dataset = dataset.taken(np.lexsort(keys[::-1]))


def _by_or_off(session: Session, text: str) -> str | None:
    items = items_of(text)
    if len(items) == 1 and keyword_of(items[0], ["OFF"]):
        return None
    return session.dataset.one_numeric(after_optional("BY", items))


def filter_(session: Session, text: str) -> None:
    session.dataset = replace(session.dataset, filter=_by_or_off(session, text))


def weight(session: Session, text: str) -> None:
    session.dataset = replace(session.dataset, weight=_by_or_off(session, text))


def use_all(session: Session, text: str) -> None:
    session.dataset = replace(session.dataset, filter=None)


def autorecode(session: Session, text: str) -> None:
    """The distinct values of a variable, in order, become 1, 2, …."""
    given, dataset = each_once(text, _OF_AUTORECODE, "VARIABLES"), session.dataset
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
            _add_codes(session, name, target_of[name], valid, missing)


def _values_in_order(
    dataset: Dataset, names: list[str], descending: bool, blank_is_missing: bool
) -> tuple[list[str | float], list[str | float]]:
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


def _add_codes(
    session: Session, name: str, target: str, valid: list[str | float], missing: list[str | float]
) -> None:
    """Make `target`, which numbers the values of `name` and is labelled with them."""
    dataset = session.dataset
    codes = {value: code for code, value in enumerate([*valid, *missing], 1)}
    values = np.array([codes.get(value, np.nan) for value in dataset.stored(name).tolist()], dtype=float)
    old = dataset.variables[name].column
    old_labels = dict(old.value_labels)
    spelled_values = (value if isinstance(value, str) else spell(value) for value in codes)
    labels = tuple((str(code), old_labels.get(text, text)) for code, text in enumerate(spelled_values, 1))
    dataset = dataset.added(target, values)
    variable = replace(
        dataset.variables[target],
        column=Column(target, "number", old.label, value_labels=labels),
        missing=ValueSet(((len(valid) + 1, len(codes)),) if missing else ()),
    )
    session.dataset = dataset.changed(target, variable)
    if codes:
        first = [label for _, label in labels[:_MAX_NAMED]]
        session.findings.append(Autorecoded(variable=name, into=target, values=first, count=len(codes)))


def descriptives(session: Session, text: str) -> None:
    """Add the z-scores that are asked for. The table is skipped."""
    given = each_once(text, _OF_DESCRIPTIVES, "VARIABLES")
    variables = given.get("VARIABLES", ())
    if "SAVE" not in given and all(isinstance(item, Name) for item in variables):
        session.skip("DESCRIPTIVES")
        return
    if session.permanent is not None:
        raise unsupported("TEMPORARY … DESCRIPTIVES /SAVE")
    session.skip("DESCRIPTIVES /STATISTICS")
    dataset, targets = session.dataset, _targets(session, variables, all_="SAVE" in given)
    values = dataset.cases(list(targets)).values
    counts = np.nan_to_num(values[dataset.weight]) if dataset.weight else np.ones(dataset.active.sum())
    listwise = "LISTWISE" in options(given.get("MISSING", ()), ("VARIABLE", "LISTWISE"), "MISSING")
    lacking = listwise & np.isnan([values[name] for name in targets]).any(axis=0)
    for name, target in targets.items():
        if target is None:
            continue
        scores = np.full(dataset.size, np.nan)
        scores[dataset.active] = _z_scores(np.where(lacking, np.nan, values[name]), counts)
        session.dataset = session.dataset.added(target, scores)


def _targets(session: Session, variables: Items, *, all_: bool) -> dict[str, str | None]:
    """Each variable, with the name of its z-scores if it gets any: the one in brackets, or Z and its own."""
    targets: dict[str, str | None] = {}
    for words, named in runs(variables or [()]):
        names = session.dataset.numeric(words)
        targets |= {name: f"Z{name}" if all_ else None for name in names}
        if named is not None:
            targets[names[-1]] = new_names(named if isinstance(named, tuple) else [named])[0]
    return targets


def _z_scores(values: Array, counts: Array) -> Array:
    """A case of weight 0 gets a score too, as in PSPP."""
    valid = ~np.isnan(values) & (counts > 0)
    if counts[valid].sum() <= 1 or values[valid].min() == values[valid].max():
        return np.full(len(values), np.nan)
    with np.errstate(all="ignore"):
        deviations = values - np.average(values[valid], weights=counts[valid])
        variance = counts[valid] @ deviations[valid] ** 2 / (counts[valid].sum() - 1)
        scores: Array = deviations / np.sqrt(variance)
    return scores
