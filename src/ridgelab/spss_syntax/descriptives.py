"""DESCRIPTIVES, for the z-scores that it adds to the data. Its table is skipped."""

import numpy as np

from ridgelab.model.formula.tree import Name
from ridgelab.numerics.dd import Array
from ridgelab.spss_syntax.dataset import new_names
from ridgelab.spss_syntax.dictionary import named_twice
from ridgelab.spss_syntax.keywords import Items, each_once, options, runs, unsupported
from ridgelab.spss_syntax.session import Session

_KNOWN = ("VARIABLES", "SAVE", "MISSING", "STATISTICS", "SORT", "FORMAT")


def descriptives(session: Session, text: str) -> None:
    given = each_once(text, _KNOWN, "VARIABLES")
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
        if session.dataset.lookup(target):
            raise named_twice()
        scores = np.full(dataset.size, np.nan)
        scores[dataset.active] = _z_scores(np.where(lacking, np.nan, values[name]), counts)
        session.dataset = session.dataset.assigned(target, scores)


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
        return deviations / np.sqrt(counts[valid] @ deviations[valid] ** 2 / (counts[valid].sum() - 1))
