"""Ridge regression at one k."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, option, seed_option
from ridgelab.estimators.estimator import Estimator, Solution, as_function
from ridgelab.findings import Finding
from ridgelab.fitting.fit import Settings, Tables
from ridgelab.fitting.tuning.choice import (
    cap_of,
    chosen_k,
    default_rule,
    family_k,
    family_k_findings,
    k_findings,
)
from ridgelab.fitting.tuning.deviance import exact_point, path_of
from ridgelab.fitting.tuning.expectations import (
    Bounds,
    Expectations,
    Signs,
    check_expectations,
    expectations_of,
)
from ridgelab.fitting.tuning.rules import Rule, rule_or_number
from ridgelab.model import Model, check_shrinkable
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import PathFit, PenaltyPath
from ridgelab.numerics.estimate import Estimate


@dataclass(frozen=True)
class Equivalents:
    """The penalty that gives the same coefficients in other software."""

    sklearn_alpha: float
    """For `Ridge` after `StandardScaler`, both given any weights as `sample_weight`."""
    mass_lambda: float
    """For `MASS::lm.ridge`, which takes no weights."""
    glmnet_lambda: float
    """For `glmnet(alpha = 0)`, which also rescales the response."""


@dataclass(frozen=True)
class LogisticEquivalents:
    """The settings that give the same penalized logistic fit in other software."""

    sklearn_c: float
    """For `LogisticRegression` after `StandardScaler`, both given any weights as `sample_weight`."""
    sklearn_l1_ratio: float
    glmnet_lambda: float
    glmnet_alpha: float

    @staticmethod
    def of(path: PenaltyPath, penalty: float) -> "LogisticEquivalents":
        inverse = 1 / (path.nv * penalty) if penalty else np.inf
        return LogisticEquivalents(inverse, path.l1_ratio, path.v * penalty, path.l1_ratio)


@dataclass(frozen=True)
class RidgeSettings(Settings):
    tuned = "k"

    k: float
    rule: str | None
    """The rule that chose k, or None if the user did."""
    signs: dict[str, object] | None = None
    bounds: dict[str, object] | None = None
    seed: int | None = None

    @property
    def ridge_k(self) -> float:
        return self.k


@dataclass(frozen=True)
class RidgeTables(Tables):
    cap: float
    """The data reject any larger k at the 5% level. Infinite if none, NaN if wide or separated."""
    equivalents: Equivalents | LogisticEquivalents


@dataclass(frozen=True)
class Ridge(Estimator[RidgeSettings, RidgeTables, PathFit]):
    """Ridge regression: the standardized coefficients are (R + kI)⁻¹r, and the intercept is not shrunk.

    `k` is on the correlation scale, as in SPSS and SAS: a number, or the name of a rule. scikit-learn's
    alpha and MASS's lambda are n·k; `equivalents` gives them. The default is `gcv`, or `trace` with
    `signs` such as {"x2": "+"} or `bounds` such as {"x2": (0, 0.5)}. `seed` deals the folds of `kfold`.

    For a yes or a no it minimizes deviance + n·v·k·‖β‖², where v = ȳ(1 − ȳ) and β is in log odds for an SD.
    The default is then `loo`, or for grouped rows `kfold`, which holds out whole groups.
    """

    name = "ridge"

    k: float | str | None = option(
        None,
        N_(
            "A number, or a rule from ridgelab k-rules. By default gcv, "
            "loo for a yes or a no, or trace if the trace is read."
        ),
        "number_or_name",
        positional=True,
    )
    signs: Signs | None = option(None, N_("The signs that theory expects, as in x2=+,x3=-."), "signs")
    bounds: Bounds | None = option(None, N_("Limits, as in x2=0:1,x3=:0. An empty end is open."), "bounds")
    seed: int = seed_option()

    @property
    def needs_least_squares(self) -> bool:
        return self.label == "trace"

    @property
    def label(self) -> float | str | None:
        wanted = None if self.k is None else rule_or_number(self.k)
        return wanted.name if isinstance(wanted, Rule) else wanted

    @property
    def fold_seed(self) -> int | None:
        return self.seed if self.k == "kfold" else None

    def check(self, model: Model) -> None:
        check_shrinkable(model)
        check_expectations(model, self.signs, self.bounds)
        checked_integer("seed", self.seed, 0)
        if self.k is not None:
            rule_or_number(self.k)

    def solution(self, problem: Problem) -> Solution[RidgeSettings, PathFit]:
        return self.solve(problem) if problem.family == GAUSSIAN else self.on_path(path_of(problem))

    def solve(self, problem: Problem) -> Solution[RidgeSettings, PathFit]:
        settings = self._tuned(problem, partial(chosen_k, problem))
        return Solution(self, problem, Estimate.ridge(problem.spectrum, settings.k), settings)

    def on_path(self, path: PenaltyPath) -> Solution[RidgeSettings, PathFit]:
        """`solve` for another family."""
        settings = self._tuned(path.problem, partial(family_k, path))
        point = exact_point(path, settings.k)
        return Solution(
            self, path.problem, Estimate.ridge(point.spectrum, point.penalty), settings, found=point
        )

    def _tuned(self, problem: Problem, choose: Callable[[Rule, Expectations, int], float]) -> RidgeSettings:
        expectations = expectations_of(problem, self.signs, self.bounds)
        wanted = rule_or_number(
            default_rule(problem, reading=bool(expectations)) if self.k is None else self.k
        )
        if isinstance(wanted, Rule):
            rule, chosen = wanted.name, partial(choose, wanted, expectations, int(self.seed))
            k = problem.remembered((rule, expectations, self.seed), chosen)
        else:
            rule, k = None, wanted
        seed = (int(self.seed) or None) if rule == "kfold" else None
        signs, bounds = dict[str, object](self.signs or {}), dict[str, object](self.bounds or {})
        return RidgeSettings(k, rule, signs or None, bounds or None, seed)

    def findings(self, solution: Solution[RidgeSettings, PathFit]) -> Iterator[Finding]:
        problem, settings = solution.problem, solution.settings
        expectations = expectations_of(problem, self.signs, self.bounds)
        if solution.found:
            return family_k_findings(solution.found, settings.rule, expectations)
        return k_findings(problem.spectrum, settings.k, settings.rule, expectations)

    def tables(self, solution: Solution[RidgeSettings, PathFit]) -> RidgeTables:
        if point := solution.found:
            return RidgeTables(cap_of(solution.problem), LogisticEquivalents.of(point.path, point.penalty))
        model, spectrum = solution.model, solution.problem.spectrum
        scaling, k = spectrum.scaling, solution.settings.k
        same = Equivalents(
            sklearn_alpha=k * scaling.total_weight,
            mass_lambda=np.nan if model.weighting.weights else k * scaling.total_weight,
            glmnet_lambda=k * scaling.response_length / np.sqrt(scaling.total_weight),
        )
        return RidgeTables(cap_of(model), same)


ridge = as_function(Ridge)
