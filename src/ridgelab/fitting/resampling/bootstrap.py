"""How much an estimator's coefficients, and its tuning, vary when the rows are drawn again."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ridgelab.common.errors import FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, checked_level
from ridgelab.estimators.estimator import Solution, finished
from ridgelab.findings import Finding
from ridgelab.findings.absorbed import LevelsResampled
from ridgelab.findings.comparing import (
    KVaries,
    ResamplesIgnoreOrder,
    ResamplesSeparated,
    ResamplesSkipped,
    SignsVary,
    SpreadIsNotConfidence,
)
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.resampling.confounding import confounded
from ridgelab.fitting.resampling.cross_validation import (
    Stability,
    refit,
    stability,
    unstable_selection,
)
from ridgelab.fitting.resampling.factors import Baselines, ManyLevels
from ridgelab.fitting.resampling.resamples import checked_resamples, factor_to_draw, groups_to_draw, resampled
from ridgelab.fitting.selection.method import Method
from ridgelab.fitting.tuning.deviance import is_grouped, splittable
from ridgelab.fitting.tuning.needs import has_least_squares
from ridgelab.model import Model, ModelResult, check_shrinkable
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.parts import Part, can_learn
from ridgelab.model.problem.separation import is_separated
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate

STEADY_SIGN = 0.95
"""A sign that fewer than this share of the resamples repeat is reported."""


@dataclass(frozen=True)
class Resampled:
    """One quantity over the resamples that gave it. `low` and `high` enclose their central share."""

    estimate: float
    """From the data as they are."""
    std_dev: float = np.nan
    low: float = np.nan
    median: float = np.nan
    high: float = np.nan
    same_sign_rate: float = np.nan
    resamples: int = 0

    @staticmethod
    def of(estimate: float, draws: Array, level: float) -> "Resampled":
        given = draws[~np.isnan(draws)]
        if len(given) < 2:
            return Resampled(estimate, resamples=len(given))
        low, median, high = np.quantile(given, [(1 - level) / 2, 0.5, (1 + level) / 2]).tolist()
        same = float(np.mean(np.sign(given) == np.sign(estimate))) if estimate else np.nan
        size = float(np.abs(given).max()) or 1.0  # In extreme units the squares would overflow.
        return Resampled(
            estimate, size * float((given / size).std(ddof=1)), low, median, high, same, len(given)
        )


@dataclass(frozen=True)
class TermSpread:
    term: str
    own: Resampled
    ols: Resampled
    to_standardized: float
    """What takes this term's figures to the standardized scale of the data as they are."""


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(ModelResult):
    kind = "bootstrap"

    fit: Fit
    estimates: Array
    """The fit's coefficients among all the terms, with the intercept first and 0 for one that was dropped."""
    draws: Array
    """Likewise for each resample, with NaN for what could not be fitted in it."""
    ols_draws: Array
    """Likewise, with NaN for a resample that has no unique least-squares solution."""
    tuning_draws: Array
    """The k, or its like, of each resample. NaN if there is no such number."""
    stability: tuple[Stability, ...] | None
    """How often selection dropped each term."""
    options: Mapping[str, Any]
    """The arguments of `bootstrap`, to repeat it."""
    separated: int = 0
    """In how many resamples the terms separate a yes from a no. `ols_draws` then has Firth's fit."""

    @property
    def resamples(self) -> int:
        return _fitted(self.draws)

    @cached_property
    def terms(self) -> tuple[TermSpread, ...]:
        ols, scaling = _unshrunken(self.model, self.model), self.model.spectrum.scaling
        spread = scaling.response_length if self.model.family == GAUSSIAN else np.sqrt(scaling.total_weight)
        units = scaling.inverse_lengths * spread
        units = np.append(np.nan, np.where(units > 0, units, np.nan))
        return tuple(
            TermSpread(
                name,
                Resampled.of(float(self.estimates[index]), self.draws[:, index], self.options["level"]),
                Resampled.of(float(ols[index]), self.ols_draws[:, index], self.options["level"]),
                float(1 / units[index]),
            )
            for index, name in enumerate((INTERCEPT, *self.model.names))
        )

    @cached_property
    def tuning(self) -> Resampled | None:
        if self.fit.settings.tuned is None:
            return None
        spread = Resampled.of(self.fit.settings.tuned_value, self.tuning_draws, self.options["level"])
        return replace(spread, same_sign_rate=np.nan)

    @property
    def k_draws(self) -> Array | None:
        return None if self.fit.ridge_k is None else self.tuning_draws

    @property
    def k(self) -> Resampled | None:
        return None if self.fit.ridge_k is None else self.tuning

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.model.findings, *self.fit.notes, *self._verdicts())

    def _verdicts(self) -> Iterator[Finding]:
        if self.fit.biased or self.stability:
            yield SpreadIsNotConfidence()
        drawn = None if (factor := factor_to_draw(self.model)) is None else self.model.absorbed[factor]
        if drawn:
            yield LevelsResampled(factor=drawn)
        if self.model.places is not None and not (drawn and drawn == self.model.structure.group):
            yield ResamplesIgnoreOrder()
        if unsteady := [row.term for row in self.terms[1:] if row.own.same_sign_rate < STEADY_SIGN]:
            yield SignsVary(terms=unsteady, share=STEADY_SIGN)
        if self.separated:
            yield ResamplesSeparated(count=self.separated, total=self.resamples)
        if self.k and (rule := self.fit.settings.chosen_by):
            yield KVaries(rule=rule, zero_rate=float((self.tuning_draws == 0).sum() / self.resamples))
        yield from unstable_selection(self.stability or (), self.resamples)
        if skipped := self.options["replications"] - self.resamples:
            yield ResamplesSkipped(count=skipped, total=self.options["replications"])

    @property
    def groups(self) -> int | None:
        """How many random groups of rows were drawn from, if not the rows themselves."""
        return groups_to_draw(self.model)

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield from (self.fit, self.terms, self.tuning)

    def content(self) -> dict[str, object]:
        return {
            **{name: self.options[name] for name in ("replications", "seed", "level")},
            "groups": self.groups,
            "method": self.fit.estimator,
            "rule": self.fit.settings.chosen_by,
            "k": self.k,
            "tuning": self.tuning and {"setting": self.fit.settings.tuned, **vars(self.tuning)},
            "terms": [{"term": row.term, **vars(row.own), "ols": row.ols} for row in self.terms],
            "stability": self.stability,
        }


def bootstrap(
    model: Model,
    k: float | str | None = None,
    *,
    replications: int = 1000,
    level: float = 0.95,
    **options: object,
) -> Bootstrap:
    """Draw n observations with replacement, then scale, select, tune and fit again, `replications` times.

    The estimator is ridge unless `method` names another; its own options, such as `k`, `signs` or `penalty`,
    and `select` and `keep`, are as in `analyze`. The spread is that of the shrunken estimate: it leaves
    out the bias, so it is no confidence interval for the true coefficient. Each interval holds the
    central `level` of the resamples, which are drawn from `seed`. Very many rows are dealt at random into
    groups, and those are drawn.
    """
    check_shrinkable(model)
    level, method = checked_level(level), Method.of(k=k, **options)
    replications = checked_resamples(model, replications, quick=True)  # Only the fit tells if they are.
    estimator, seed = method.estimator(model), checked_integer("seed", method.seed, 0)
    estimator.check(model)
    fit = finished(solution := estimator.solution(model))
    _check_rule(fit)
    dropped, separated, baselines = Counter[str](), list[bool](), Baselines(model)

    def refitted(resample: Problem) -> Array | None:
        """The tuning, the coefficients, and those of least squares."""
        if model.family != GAUSSIAN and is_grouped(model):
            resample = Part(resample, groups=splittable(model).groups)
        if not (can_learn(resample) and (again := refit(estimator, resample))):
            return None
        own = np.where(confounded(again, model), np.nan, _coefficients(again, resample))
        own[baselines.lost(resample.spectrum.scaling.means)] = np.nan
        if np.isnan(own).all():
            return None
        dropped.update(again.dropped)
        least_squares = _unshrunken(resample, model)
        separated.append(resample.has_least_squares and is_separated(resample))
        return np.hstack([again.settings.tuned_value, own, least_squares])

    levels = None if groups_to_draw(model) else ManyLevels.of(model, estimator, solution.settings)
    figures = resampled(model, refitted, replications, seed, levels.refitted if levels else None)
    tuning, (draws, ols_draws) = figures[:, 0], np.hsplit(figures[:, 1:], 2)
    fitted = _fitted(draws)
    shares = stability(model, dropped, fitted) if method.select or dropped or solution.dropped else None
    repeated = {**method.keywords, "replications": replications, "level": level, "seed": seed}
    return Bootstrap(
        model, fit, _coefficients(solution, model), draws, ols_draws, tuning, shares, repeated, sum(separated)
    )


def _coefficients(solution: Solution, problem: Problem) -> Array:
    slopes = solution.estimate.per_term(solution.slopes)
    return np.append(solution.intercept, solution.among(problem, slopes))


def _fitted(draws: Array) -> int:
    return int(np.isfinite(draws).any(axis=1).sum())


def _unshrunken(problem: Problem, model: Model) -> Array:
    whole = model.spectrum
    fits = model.family == GAUSSIAN or problem.has_least_squares
    if fits and problem.spectrum.rank == whole.rank and has_least_squares(whole) and not whole.relations:
        estimate = Estimate.ridge(unpenalized(problem).spectrum, 0.0)
        return np.append(estimate.intercept, estimate.per_term(estimate.slopes))
    return np.full(len(whole.scaling.means) + 1, np.nan)


def _check_rule(fit: Fit) -> None:
    rule, setting = fit.settings.chosen_by, fit.settings.tuned
    if rule and setting and not fit.has_least_squares:
        raise FitError(
            "bootstrap_needs_fixed_k",
            N_(
                "With so few rows for the terms, every resample can be fitted exactly, and a rule would take "
                "its repeated rows as proof that no shrinkage is needed. Give {option} as a number: '{rule}' "
                "chose {k}."
            ),
            option=Option(setting),
            rule=rule,
            k=f"{fit.settings.tuned_value:.4g}",
        )
