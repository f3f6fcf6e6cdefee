"""The estimators that `compare` and `simulate` set side by side."""

from collections.abc import Sequence

from ridgelab.common.lists import items
from ridgelab.common.options import declared
from ridgelab.fitting.estimators.estimator import Estimator
from ridgelab.fitting.estimators.ols import LeastSquares
from ridgelab.fitting.estimators.registry import ESTIMATORS, estimator_class, estimator_name
from ridgelab.fitting.estimators.ridge import Ridge
from ridgelab.fitting.selection.stepwise import Stepwise
from ridgelab.fitting.selection.wrappers import Select

Methods = str | Estimator | Sequence[str | Estimator] | None


def lineup(methods: Methods, k: float | str, *, select: bool, seed: int) -> list[Estimator]:
    """Least squares, then each of `methods` with its default tuning, or else every biased estimator.

    Ridge comes at `k` and by the trace rule. `select` adds selection by the trace, and stepwise selection.
    """
    every = [name for name, entry in ESTIMATORS.items() if entry.shrinks]
    found: list[Estimator] = [LeastSquares()]
    for method in [methods] if isinstance(methods, Estimator) else items(methods or every):
        if isinstance(method, Estimator):
            found.append(method)
        elif (name := estimator_name(method)) == "ridge":
            found += [Ridge(Ridge(k).label, seed=seed), Ridge("trace", seed=seed)]
        else:
            record = estimator_class(name)
            found.append(
                record(seed=seed) if any(each.name == "seed" for each in declared(record)) else record()
            )
    if select:
        found += [Select(Ridge("trace", seed=seed)), Stepwise()]
    return list({repr(estimator): estimator for estimator in found}.values())


def method_of(estimator: Estimator) -> str:
    """What results call it, as in "ridge", or "select+ridge" after selection by the trace."""
    return f"select+{estimator.name}" if isinstance(estimator, Select) else estimator.name


def named(methods: Methods) -> list[str] | None:
    """`methods` as a command takes them."""
    given = [methods] if isinstance(methods, Estimator) else items(methods)
    return [each.name if isinstance(each, Estimator) else str(each) for each in given] or None
