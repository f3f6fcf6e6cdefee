"""Path analysis: each term's correlation with the response, divided into direct and indirect effects.

With R the terms' correlations, r theirs with the response and p the standardized coefficients, least squares
has r = Rp. So rᵢ is the direct effect pᵢ, plus an indirect effect Rᵢⱼ·pⱼ through each other term j (Wright,
1921; Dewey and Lu, 1959). Any other fit leaves a remainder, which for ridge is k·pᵢ.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import FitError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.estimators.estimator import Solution
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.ridge import Ridge
from ridgelab.findings import Finding
from ridgelab.findings.paths import DirectEffectsUnsteady, IndirectOutweighs
from ridgelab.fitting.diagnostics.collinearity import Collinearity, collinearity
from ridgelab.model import Model, ModelResult, check_predictors
from ridgelab.model.problem.family import GAUSSIAN

MAX_PATH_TERMS = 300
"""A path table has an effect for each pair of terms, and is refused for more terms than this."""

_VISIBLE = 0.0005
"""A smaller correlation or effect is printed as 0.000, and has no sign to explain."""


@dataclass(frozen=True)
class TermPaths:
    term: str
    r: float
    direct: float
    indirect: dict[str, float]
    """By the other term, through which it goes."""
    indirect_total: float
    remainder: float
    """r less the direct and the indirect effects."""
    decision: float
    """The decision coefficient, 2pr − p²."""

    def chief_path(self) -> str | None:
        """The other term that adds most to `indirect_total`, in its direction."""
        return max(self.indirect, key=lambda term: self.indirect[term] * self.indirect_total, default=None)


@dataclass(frozen=True, eq=False, repr=False)
class PathAnalysis(ModelResult):
    kind = "path_analysis"

    terms: tuple[TermPaths, ...]
    """Without a constant term, or one that least squares leaves out."""
    r_squared: float
    """2p′r − p′Rp. The textbooks' p′r is the same only for least squares."""
    residual_path: float
    """√(1 − R²)."""
    shrunken: bool
    k: float | None
    """0 for least squares, and None for the fit of a study by another method than ridge."""
    rule: str | None
    notes: tuple[Finding, ...] = ()

    @staticmethod
    def of(solution: Solution, notes: tuple[Finding, ...] = ()) -> "PathAnalysis":
        estimate, model = solution.estimate, solution.model
        spectrum, used = estimate.spectrum, np.flatnonzero(estimate.in_fit)
        names, direct = [model.names[index] for index in used], estimate.standardized[used]
        scaled = spectrum.vectors[used] * spectrum.values
        effects, r = scaled @ spectrum.vectors[used].T * direct, scaled @ spectrum.coordinates
        remainders = scaled @ estimate.removed
        terms = []
        for at, name in enumerate(names):
            indirect = dict(zip(names, effects[at].tolist(), strict=True))
            del indirect[name]
            own_r, p, total = float(r[at]), float(direct[at]), math.fsum(indirect.values())
            terms.append(
                TermPaths(name, own_r, p, indirect, total, float(remainders[at]), p * (2 * own_r - p))
            )
        shrunken, settings = bool(estimate.removed.any()), solution.settings
        k, residual = settings.ridge_k if shrunken else 0.0, math.sqrt(estimate.residual_share)
        return PathAnalysis(
            model, tuple(terms), estimate.r_squared, residual, shrunken, k, settings.chosen_by, notes
        )

    @property
    def alone(self) -> tuple[TermPaths, ...]:
        """The terms whose variables stand in no other term, so that the direct effect is theirs."""
        held = dict(zip(self.model.names, self.model.design.variables, strict=True))
        uses = Counter(name for row in self.terms for name in held[row.term])
        return tuple(row for row in self.terms if all(uses[name] == 1 for name in held[row.term]))

    def reversals(self) -> Iterator[IndirectOutweighs]:
        """The direct effects that are against their correlations, with the strongest correlation first."""
        for row in sorted(self.alone, key=lambda row: -abs(row.r)):
            opposed = row.r * row.direct < 0 and min(abs(row.r), abs(row.direct)) >= _VISIBLE
            if opposed and row.indirect_total / row.direct < -1 and (through := row.chief_path()):
                yield IndirectOutweighs(
                    term=row.term,
                    r=row.r,
                    direct=row.direct,
                    indirect=row.indirect_total,
                    through=through,
                    part=row.indirect[through],
                )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.model.findings, *self.reversals(), *self.notes)

    def content(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("k", "rule", "terms", "r_squared", "residual_path")}


def path_analysis(model: Model, k: float | str | None = None) -> PathAnalysis:
    """Each term's correlation with the response, as a direct effect and indirect ones through the others.

    The direct effects are the standardized coefficients of least squares or, given `k`, of ridge. `k` is a
    number or the name of a rule. The table describes the correlations: it tests nothing, and shows no cause.
    """
    check_predictors(model)
    check_linear(model)
    if len(model.names) > MAX_PATH_TERMS:
        template = N_("A path table takes at most {limit} terms, and the model has {terms}.")
        raise LimitError("too_many_terms", template, limit=MAX_PATH_TERMS, terms=len(model.names))
    if k is None or k == 0:
        severe = list(collinearity(model).inflated)
        notes = (DirectEffectsUnsteady(terms=severe),) if severe else ()
        return PathAnalysis.of(LeastSquares().solution(model), notes)
    (ridge := Ridge(k)).check(model)
    solution = ridge.solution(model)
    return PathAnalysis.of(solution, tuple(ridge.findings(solution)))


def paths_if_collinear(solution: Solution, diagnosis: Collinearity | None) -> PathAnalysis | None:
    """A study's, for independent rows. The correlations of others mostly show their trends and levels."""
    model = solution.model
    suits = model.structure.kind == "independent" and model.family == GAUSSIAN
    several = 1 < solution.estimate.in_fit.sum() <= MAX_PATH_TERMS
    return PathAnalysis.of(solution) if suits and several and diagnosis and diagnosis.collinear else None


def check_linear(model: Model) -> None:
    """Direct and indirect effects add up only in a linear equation with an intercept."""
    if model.family != GAUSSIAN:
        raise FitError(
            "needs_gaussian",
            N_(
                "Direct and indirect effects add up only in a linear model of a number, and '{response}' is "
                "a yes or a no."
            ),
            response=model.response,
        )
    if not model.intercept:
        template = N_("Direct and indirect effects need an intercept. Remove '- 1' from the formula.")
        raise FitError("needs_intercept", template)
