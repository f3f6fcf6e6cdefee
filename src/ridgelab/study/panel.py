"""The study of a panel: the effects that it absorbs by default, and the fits that it is set beside."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common.errors import FitError, FormulaError
from ridgelab.common.options import names_listed
from ridgelab.estimators.ols import LeastSquares
from ridgelab.findings import Finding
from ridgelab.findings.absorbed import AbsorbedByDefault, EffectsLeftOut, Reason
from ridgelab.inference.random_effects import Mundlak, RandomEffects, mundlak, random_effects
from ridgelab.inference.reading import layout_sum
from ridgelab.model import Model
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.study.options import StudyOptions

FEWEST_KEPT = 0.9
"""Dates stand for the periods only if they leave this share of the rows. Those of interviews may not."""


def with_default_effects(model: Model, options: StudyOptions) -> tuple[Model, tuple[Finding, ...]]:
    """A panel with the effects of its units and periods, unless the user has said what to absorb.

    With the units' effects alone, a trend that they share passes for an effect. So where the periods cannot
    be absorbed, nothing is, and the cluster test takes them out by itself.
    """
    if model.structure.kind != "panel" or model.family != GAUSSIAN:
        return model, ()
    if not model.spec.absorbs_by_default:
        return model.with_factors_absorbed(), ()
    unit, periods = str(model.structure.group), ":".join(model.structure.wanted)
    both = _absorbing(model, (unit, periods), model.formula) if periods else None
    if not periods or (both and _dates_are_too_fine(model, both)):
        return model.with_factors_absorbed(), (EffectsLeftOut(reason="no_periods"),)
    reason: Reason
    if both is None or unit in names_listed(options.focus) or not both.names:
        reason, formula = "between_units", model.formula  # Any dummies of the units are what is studied.
    elif against := _against(both, options):
        reason, formula = against, both.design.formula
    else:
        return both, (AbsorbedByDefault(),)
    if reason != "between_periods":
        by_period = _absorbing(model, (periods,), formula)
        if by_period and by_period.spectrum.rank:
            return by_period, (EffectsLeftOut(reason=reason), AbsorbedByDefault())
        reason = "nothing_within"
    return _absorbing(model, (), formula) or model, (EffectsLeftOut(reason=reason),)


def varied_with_default_effects(model: Model, change: Mapping[str, str], focus: Sequence[str]) -> Model:
    """A check of robustness may need other effects: one with a lagged response, or of a single period."""
    try:
        other = model.vary(**change)
    except FitError:
        if not model.spec.absorbs_by_default:
            raise
        other = model.vary(**change, absorb=None)
    kept = [name for name in focus if any(name in names for names in other.design.variables)]
    return with_default_effects(other, StudyOptions(focus=kept))[0]


def _absorbing(model: Model, factors: tuple[str, ...], formula: str) -> Model | None:
    """None if those effects leave no rows, or nothing of the response."""

    def absorbing() -> Model | None:
        with suppress(FitError):
            return model.absorbing_by_default(factors, formula)
        return None

    return model if model.absorbed == factors else model.remembered((_absorbing, factors, formula), absorbing)


def _dates_are_too_fine(typed: Model, both: Model) -> bool:
    assert typed.places and typed.places.periods is not None and typed.places.groups is not None
    if both.rows_used == typed.rows_used:
        return False
    sizes = np.bincount(typed.places.groups)
    finer = len(both.levels[1]) > len(np.unique(typed.places.periods))
    return finer and both.rows_used < FEWEST_KEPT * sizes[sizes > 1].sum()


def _against(both: Model, options: StudyOptions) -> Reason | None:
    """Why this model with both effects will not do. Units that were typed as a factor stay if they can."""
    assert both.effects is not None
    explaining, variables = both.effects.explaining(), both.design.variables
    options = without_effects(options, both)
    terms = sorted(set(range(len(variables))) - set(both.positions(options.left_out(both))))
    if terms and both.effects.flat[terms].all():
        by_time = all(explaining.get(at, [1]) == [1] for at in terms)
        return "between_periods" if by_time else "between_units"
    if both.structure.group in both.typed_factors:
        return None
    for name in options.focus_in(both):
        own = [explaining.get(at) for at, names in enumerate(variables) if name in names]
        if all(own) and any(factors != [1] for factors in own):
            return "between_units"
    is_lagged = both.structure.kind == "panel" and layout_sum(both).value().lagged_response
    return "lagged_response" if is_lagged else None


def without_effects(options: StudyOptions, model: Model) -> StudyOptions:
    """A factor that is absorbed is no term any more, so there is nothing to `drop` or `keep` of it."""

    def is_term(name: str) -> bool:
        with suppress(FormulaError):
            return bool(model.columns_of(name))
        return not any(
            name == key or name.startswith((f"factor({key})", f"{key}[")) for key in model.absorbed
        )

    def terms(names: str | Sequence[str]) -> str | Sequence[str]:
        kept = tuple(filter(is_term, names_listed(names)))
        return names if len(kept) == len(names_listed(names)) else kept

    return replace(options, drop=terms(options.drop), keep=terms(options.keep)) if model.absorbed else options


@dataclass(frozen=True)
class UnitEffects:
    """Fixed effects for a panel's units, against random ones and none. What does not exist is None."""

    mundlak: Mundlak | None = None
    random: RandomEffects | None = None
    pooled: dict[str, float] | None = None
    """The slopes of least squares on the same rows with no effects."""
    signs_turned: tuple[str, ...] = ()
    """The terms to which pooling gives the other sign."""

    @staticmethod
    def of(model: Model) -> "UnitEffects":
        structure = model.structure
        if structure.kind != "panel" or structure.group not in model.absorbed or not model.has_least_squares:
            return UnitEffects()
        pooled = _slopes(model.pooled)
        turned = (name for name, slope in _slopes(model).items() if slope * pooled.get(name, 0) < 0)
        return UnitEffects(mundlak(model), random_effects(model), pooled, tuple(turned))


def _slopes(model: Model) -> dict[str, float]:
    slopes = LeastSquares().solution(model).estimate.slopes.tolist()
    return {model.names[at]: slopes[at] for at in np.flatnonzero(model.independent.scaling.in_fit)}
