"""Every rule's k, side by side."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.estimators.estimator import Solution
from ridgelab.estimators.ridge import Ridge, RidgeSettings
from ridgelab.findings import Finding, distinct
from ridgelab.findings.choosing_k import KRejected, RulesDoNotApply
from ridgelab.fitting.tuning import deviance, trace_rule
from ridgelab.fitting.tuning.choice import cap_of, default_rule
from ridgelab.fitting.tuning.expectations import Bounds, Signs
from ridgelab.fitting.tuning.press import press
from ridgelab.fitting.tuning.rules import RECOMMENDED, RULES
from ridgelab.model import Model, ModelResult
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import PathFit


@dataclass(frozen=True)
class RuleRow:
    """What ridge gives at one rule's k. The figures are NaN if the rule does not apply."""

    rule: str
    recommended: bool
    k: float = np.nan
    r_squared: float = np.nan
    largest_vif: float = np.nan
    effective_df: float = np.nan
    loo_rmse: float = np.nan
    """Leave-one-out at this k and the whole sample's scaling: √(PRESS/n)."""
    beyond_cap: bool | None = None
    """Whether the data reject this k. None where there is no least squares to judge by."""
    reason: str | None = None
    """The code of the error that the rule refuses with."""
    deviance: float = np.nan
    """For a yes or a no, this and the next take the places of `r_squared` and `loo_rmse`."""
    loo_deviance: float = np.nan
    """The mean, by approximate leave-one-out."""


@dataclass(frozen=True, eq=False, repr=False)
class KRules(ModelResult):
    kind = "k_rules"

    rules: tuple[RuleRow, ...]
    cap: float
    options: Mapping[str, object]
    """The arguments of `k_rules`, to repeat it."""
    notes: tuple[Finding, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.model.findings, *self.notes)

    def content(self) -> dict[str, object]:
        unused = ("deviance", "loo_deviance") if self.model.family == GAUSSIAN else ("r_squared", "loo_rmse")
        rules = [{key: value for key, value in vars(row).items() if key not in unused} for row in self.rules]
        return {"rules": rules, "cap": self.cap}


def k_rules(
    model: Model, *, signs: Signs | None = None, bounds: Bounds | None = None, seed: int = 0
) -> KRules:
    """The k of every rule, with the R², largest VIF and leave-one-out error that it gives.

    The recommended rules come first. `signs` and `bounds` are for the `trace` rule, as in `ridge`.
    `seed` deals the folds of `kfold`.
    """
    expecting = Ridge(signs=signs, bounds=bounds, seed=seed)
    expecting.check(model)
    judged, path = (
        default_rule(model, reading=True),
        None if model.family == GAUSSIAN else deviance.path_of(model),
    )
    choices: dict[str, Solution[RidgeSettings, PathFit]] = {}
    reasons: dict[str, str] = {}
    for name in progress.track(N_("Trying the rules for k"), RULES):
        ridge = replace(expecting if name == judged else Ridge(seed=seed), k=name)
        try:
            choices[name] = ridge.on_path(path) if path else ridge.solve(model)
        except FitError as refusal:
            reasons[name] = refusal.code
    cap, recommended = (
        cap_of(model),
        (deviance.held_out_rule(model), "trace", "reml") if path else RECOMMENDED,
    )
    ks = [choice.settings.k for choice in choices.values()]
    errors = np.full(len(ks), np.nan) if path else model.rmse(press(model, ks))
    rows = {name: RuleRow(name, name in recommended, reason=code) for name, code in reasons.items()}
    for (name, choice), error in zip(choices.items(), errors.tolist(), strict=True):
        estimate, k, point = choice.estimate, choice.settings.k, choice.found
        rows[name] = RuleRow(
            name,
            name in recommended,
            k,
            np.nan if point else estimate.r_squared,
            float((trace_rule.inflations(estimate.spectrum, np.array([k])) if point else estimate.vif).max()),
            estimate.effective_df,
            error,
            beyond_cap=None if np.isnan(cap) else k > cap,
            deviance=point.deviance if point else np.nan,
            loo_deviance=deviance.left_out(point).mean if point else np.nan,
        )
    found = (note for choice in choices.values() for note in choice.estimator.findings(choice))
    # `beyond_cap` already tells, rule by rule, which k the data reject.
    notes = distinct([*(note for note in found if not isinstance(note, KRejected)), *_refusals(reasons)])
    options = {"signs": signs, "bounds": bounds, "seed": seed}
    return KRules(
        model, tuple(rows[name] for name in dict.fromkeys([*recommended, *RULES])), cap, options, notes
    )


def _refusals(reasons: Mapping[str, str]) -> list[Finding]:
    by_reason = defaultdict(list)
    for name, code in reasons.items():
        by_reason[code].append(name)
    return [RulesDoNotApply(rules=names, reason=code) for code, names in by_reason.items()]
