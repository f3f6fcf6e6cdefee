"""The coefficients that the data tell apart and a resample does not. There they measure something else."""

from collections.abc import Iterable

import numpy as np

from ridgelab.estimators.estimator import Solution
from ridgelab.model import Model
from ridgelab.model.formula.factors import Level
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Mask
from ridgelab.numerics.elimination import Relation

# With fewer rows drawn for each coefficient, a dependence may come only of their being few.
_ROWS_PER_COEFFICIENT = 2


def confounded(solution: Solution, model: Model) -> Mask:
    """The coefficients, with the intercept first, that are in a dependence which only the resample has.

    Shrinking is made for dependences. So a shrunken fit loses only those among categories, where a
    baseline or a cell has no rows, and keeps any coefficient that is in a dependence of the data too.
    """
    problem, known = solution.problem, model.spectrum.relations
    redundant = {model.names[relation.term] for relation in known}
    own = [each for each in problem.spectrum.relations if problem.names[each.term] not in redundant]
    if own and not solution.estimator.biased:
        return _taking_part(own, problem, model)
    if not own or problem.rows_used < _ROWS_PER_COEFFICIENT * (problem.spectrum.rank + 1):
        return np.zeros(len(model.names) + 1, dtype=bool)
    of_categories = model.remembered(_of_categories, lambda: _of_categories(model))
    of_categories = of_categories[model.positions(problem.names)]
    among_categories = [each for each in own if of_categories[each.columns].all()]
    return _taking_part(among_categories, problem, model) & ~_taking_part(known, model, model)


def _taking_part(relations: Iterable[Relation], problem: Problem, model: Model) -> Mask:
    """The model's coefficients, with the intercept first, that are in these dependences of `problem`."""
    found, places = np.zeros(len(model.names) + 1, dtype=bool), np.add(model.positions(problem.names), 1)
    for relation in relations:
        found[0] |= relation.constant != 0
        found[places[relation.columns]] = True
    return found


def _of_categories(model: Model) -> Mask:
    """The terms that have a factor's level, those such as x beside x:g, and the user's own 0/1 dummies."""
    terms, scaling = [frozenset(each.parts) for each in model.design.features], model.spectrum.scaling
    levels = {part for parts in terms for part in parts if isinstance(part, Level)}
    related = {each for parts in terms if parts & levels for each in (parts, parts - levels)}
    variances = scaling.lengths**2 / scaling.total_weight
    is_dummy = np.isclose(variances, scaling.means * (1 - scaling.means), atol=0)
    return np.array([parts in related or dummy for parts, dummy in zip(terms, is_dummy, strict=True)])
