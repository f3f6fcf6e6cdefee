"""What each of several models makes of one variable: its sign, and its verdict in that model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ridgelab.fitting.fit import Fit
from ridgelab.inference.estimates import term_tests
from ridgelab.inference.verdicts import variable_tests
from ridgelab.model import Model
from ridgelab.model.formula.design import identity
from ridgelab.model.formula.tree import Call, names_in
from ridgelab.study.row_sums import described_sum
from ridgelab.study.surface import Point


@dataclass(frozen=True)
class Standing:
    """One variable in the model with this number. NaN or None is what does not exist."""

    variable: str
    model: int
    terms: tuple[str, ...] = ()
    """None, if the model lacks it."""
    estimate: float = math.nan
    """Its coefficient as it was tested, if it has just one term."""
    p_value: float = math.nan
    """Of the verdicts' test of all its terms."""
    significant: bool | None = None
    same_sign: bool | None = None
    """Whether its coefficients have their signs in the study's own model. Where it has other terms than
    there, its slopes at the means are compared."""
    stand_in: str | None = None
    """The one new variable of a model that lacks only this one. The figures are then that variable's."""


def variables_in(model: Model) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for names in model.design.variables for name in names))


def in_dependences(model: Model) -> list[str]:
    """The terms that an exact dependence ties together, so that none has a coefficient of its own."""
    tied = {at for each in model.spectrum.relations for at in each.columns}
    return [model.names[at] for at in sorted(tied)]


def standings(fits: Sequence[Fit], variables: Sequence[str], own: Model) -> tuple[Standing, ...]:
    """Of each variable in each of the `fits`, as against the study's `own` model."""
    return tuple(
        _standing(name, number, fit.model, own) for name in variables for number, fit in enumerate(fits, 1)
    )


def by_variable(found: Sequence[Standing]) -> dict[str, list[Standing]]:
    return {name: list(own) for name, own in groupby(found, lambda each: each.variable)}


def _standing(variable: str, number: int, model: Model, own: Model) -> Standing:
    tests, before = ({row.variable: row for row in variable_tests(each)} for each in (model, own))
    new, lost = [name for name in tests if name not in before], before.keys() - tests.keys()
    same = (name for name in new if _unwinsorized(name, model) == _unwinsorized(variable, own))
    name = variable if variable in tests else next(same, None)
    stand_in = new[0] if not name and len(new) == 1 and lost == {variable} else None
    if (test := tests.get(name or stand_in or variable)) is None:
        return Standing(variable, number)
    here = _coefficients(model, test.variable)
    return Standing(
        variable,
        number,
        test.terms,
        estimate=math.nan if len(here) > 1 else next(iter(here.values())),
        p_value=test.p_value,
        significant=test.significant,
        same_sign=None if stand_in else _same_sign(test.variable, model, variable, own),
        stand_in=stand_in,
    )


def _unwinsorized(variable: str, model: Model) -> str:
    """A variable is still itself when its extremes are pulled in."""
    made = {name: each for each, name in model.design.calculations.items()}
    match made.get(variable) or ((each := model.design.definitions.get(variable)) and each.left):
        case Call("winsor", (inner, _)) if len(names_in(inner)) == 1:
            return names_in(inner)[0]
    return variable


def _same_sign(name: str, model: Model, variable: str, own: Model) -> bool | None:
    here, there = _coefficients(model, name), _coefficients(own, variable)
    if here.keys() == there.keys():
        products = [here[key] * there[key] for key in here]
    else:
        products = [_slope(model, name) * _slope(own, variable)]
    return None if np.isnan(products).any() else min(products) > 0


def _coefficients(model: Model, variable: str) -> dict[tuple[str, ...], float]:
    """As they were tested, by what its terms share with other spellings."""
    design, estimates = model.design, term_tests(model).estimates.estimate[1:].tolist()
    rows = zip(design.features, design.variables, estimates, strict=True)
    return {identity(feature): estimate for feature, names, estimate in rows if variable in names}


@np.errstate(all="ignore")
def _slope(model: Model, name: str) -> float:
    """At the means, as it was tested. NaN for categories."""
    whole, described = model.whole, described_sum(model.whole).value()
    if (variable := described.variables[name]).irregular or variable.indicators:
        return math.nan
    slopes = np.zeros(len(whole.names))
    slopes[whole.positions(model.names)] = term_tests(model).estimates.estimate[1:]
    return float(Point.at_means(whole.design, described).gradient(variable) @ slopes[list(variable.columns)])


def holds(own: Standing, others: Sequence[Standing]) -> bool | None:
    """Whether a variable keeps its verdict, and a significant one its sign, in the `others` that have it.

    None if that cannot be told.
    """
    others = [each for each in others if each.terms and not each.stand_in]
    kept = [None if each.significant is None else each.significant == own.significant for each in others]
    kept += [each.same_sign for each in others if own.significant]
    if own.significant is None or not others:
        return None
    return False if False in kept else None if None in kept else True
