"""The registry of rules for k."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_k
from ridgelab.fitting.tuning import formulas, minimizers, needs, trace_rule
from ridgelab.fitting.tuning.press import guarded_gcv_k, least_press_k
from ridgelab.model.problem import Problem
from ridgelab.numerics.search import best_k, largest_k
from ridgelab.numerics.spectrum import Spectrum


@dataclass(frozen=True)
class Rule:
    name: str
    choose: Callable[[Problem, int], float]
    """From a problem and the seed of its folds to k."""
    checks: tuple[needs.Need, ...] = ()
    needs_rows: bool = False
    formula: Callable[[Spectrum], float] | None = None
    """From a spectrum to k, for a rule that needs no more."""

    def check(self, spectrum: Spectrum) -> None:
        """Raise a FitError that says why, if the rule does not apply."""
        for need in self.checks:
            need(spectrum, self.name)

    def __call__(self, problem: Problem, seed: int = 0) -> float:
        """The rule's k, with `largest_k` for infinity."""
        self.check(problem.spectrum)
        return min(float(self.choose(problem, seed)), largest_k(problem.spectrum.values))


def _of_spectrum(
    name: str, formula: Callable[[Spectrum], float], checks: tuple[needs.Need, ...] = ()
) -> Rule:
    return Rule(name, lambda problem, seed: formula(problem.spectrum), checks, formula=formula)


def _least_cross_validated_k(problem: Problem, seed: int) -> float:
    parts = [fold.by_component for fold in problem.folds(seed)]
    return best_k(lambda k: reduce(add, (part.ridge_errors(k) for part in parts)), problem.spectrum.values)


_RESIDUALS = (needs.error_variance, needs.some_error)
_POOLED = (needs.error_variance, needs.some_signal)
_BY_COMPONENT = (*_RESIDUALS, needs.distinct_components, needs.signal_in_each)

RULES = {
    rule.name: rule
    for rule in (
        Rule("gcv", lambda problem, seed: guarded_gcv_k(problem)),
        _of_spectrum("trace", lambda spectrum: trace_rule.trace_choice(spectrum).k, (needs.error_variance,)),
        Rule("loo", lambda problem, seed: least_press_k(problem), needs_rows=True),
        _of_spectrum("reml", minimizers.reml_k),
        _of_spectrum("hkb", formulas.hkb, _POOLED),
        _of_spectrum("vif", trace_rule.vif_k, (needs.error_variance,)),
        Rule("kfold", _least_cross_validated_k, needs_rows=True),
        _of_spectrum("aic", minimizers.aic_k, _RESIDUALS),
        _of_spectrum("bic", minimizers.bic_k, _RESIDUALS),
        _of_spectrum("mallows", minimizers.mallows_k, _RESIDUALS),
        _of_spectrum("hk", formulas.hk, (*_POOLED, needs.distinct_components)),
        _of_spectrum("hkb_iterated", formulas.hkb_iterated, _POOLED),
        _of_spectrum("mhkb", formulas.mhkb, (*_POOLED, needs.three_terms)),
        _of_spectrum("dsk", formulas.dsk, _POOLED),
        _of_spectrum("lw", formulas.lw, _POOLED),
        _of_spectrum("mlw", formulas.mlw, (*_POOLED, needs.three_terms)),
        _of_spectrum("kibam", formulas.kibam, _BY_COMPONENT),
        _of_spectrum("kibgm", formulas.kibgm, _BY_COMPONENT),
        _of_spectrum("kibmed", formulas.kibmed, _BY_COMPONENT),
        _of_spectrum("km2", formulas.km2, _BY_COMPONENT),
        _of_spectrum("km3", formulas.km3, _BY_COMPONENT),
        _of_spectrum("km4", formulas.km4, _BY_COMPONENT),
        _of_spectrum("km5", formulas.km5, _BY_COMPONENT),
        _of_spectrum("km6", formulas.km6, _BY_COMPONENT),
        _of_spectrum("kd", formulas.kd, _POOLED),
        _of_spectrum("kad4", formulas.kad4, _POOLED),
        _of_spectrum("cule", formulas.cule, (needs.some_signal, needs.distinct_leading_components)),
    )
}
"""By name, the recommended ones first."""

RECOMMENDED = ("gcv", "trace", "loo", "reml", "hkb")

_OTHER_NAMES = {"hk70": "hk", "lw76": "lw", "press": "loo"}


def rule_or_number(k: float | str) -> Rule | float:
    """The rule that `k` names, in any letter case, or else `k` as a checked number."""
    if not isinstance(k, str):
        return checked_k(k)
    name = k.strip().lower().replace("-", "_")
    if rule := RULES.get(_OTHER_NAMES.get(name, name)):
        return rule
    try:
        float(k)
    except ValueError:
        raise OptionError(
            "unknown_rule",
            N_("k must be a number or the name of a rule, not '{value}'. The rules are: {rules}."),
            value=k,
            rules=list(RULES),
        ) from None
    return checked_k(k)
