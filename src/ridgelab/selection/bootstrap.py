"""How much ridge's coefficients, and its k, vary when the rows are drawn again."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ridgelab import progress
from ridgelab.errors import FitError, LimitError
from ridgelab.estimators.ridge import RidgeFit, ridge_at
from ridgelab.estimators.tables import per_term
from ridgelab.findings import Finding
from ridgelab.formula import INTERCEPT
from ridgelab.i18n import N_
from ridgelab.model import Model, ModelResult, check_shrinkable
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.options import checked_level
from ridgelab.problem.assignment import counts_of
from ridgelab.selection.replications import checked_replications
from ridgelab.tuning.choice import choose_k, plain_k
from ridgelab.tuning.expectations import Bounds, Expectations, Signs, expectations_of
from ridgelab.tuning.folds import ModelSample, RowSample
from ridgelab.tuning.needs import has_least_squares

MAX_CELLS = 25_000_000
"""The most values that are held in memory: terms times rows, and terms times replications."""

MAX_OBSERVATIONS = 1e15

STEADY_SIGN = 0.95
"""A sign that fewer than this share of the resamples repeat is reported."""


@dataclass(frozen=True)
class Spread:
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
    def of(estimate: float, draws: Array, level: float) -> "Spread":
        given = draws[~np.isnan(draws)]
        if len(given) < 2:
            return Spread(estimate, resamples=len(given))
        low, median, high = np.quantile(given, [(1 - level) / 2, 0.5, (1 + level) / 2]).tolist()
        same = float(np.mean(np.sign(given) == np.sign(estimate))) if estimate else np.nan
        size = float(np.abs(given).max()) or 1.0  # In extreme units the squares would overflow.
        return Spread(estimate, size * float((given / size).std(ddof=1)), low, median, high, same, len(given))


@dataclass(frozen=True)
class TermSpread:
    term: str
    ridge: Spread
    ols: Spread
    to_standardized: float
    """What takes this term's figures to the standardized scale of the data as they are."""


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(ModelResult):
    kind = "bootstrap"

    fit: RidgeFit
    k_draws: Array
    """The k of each resample, or NaN where it could not be fitted."""
    draws: Array
    """Ridge's coefficients in the original units: resamples by terms, with the intercept first."""
    ols_draws: Array
    """Likewise, with NaN for a resample that has no unique least-squares solution."""
    options: Mapping[str, Any]
    """The arguments of `bootstrap`, to repeat it."""

    @cached_property
    def k(self) -> Spread:
        return replace(Spread.of(self.fit.k, self.k_draws, self.options["level"]), same_sign_rate=np.nan)

    @cached_property
    def terms(self) -> tuple[TermSpread, ...]:
        spectrum, level = self.model.spectrum, self.options["level"]
        ridge, ols = _coefficients(self.fit.estimate), _least_squares(spectrum, spectrum)
        scaling = spectrum.scaling
        units = np.append(
            np.nan, per_term(self.fit.estimate, scaling.inverse_lengths * scaling.response_length)
        )
        return tuple(
            TermSpread(
                name,
                Spread.of(float(ridge[index]), self.draws[:, index], level),
                Spread.of(float(ols[index]), self.ols_draws[:, index], level),
                float(1 / units[index]),
            )
            for index, name in enumerate((INTERCEPT, *self.model.names))
        )

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.model.findings, *self.fit.notes, *self._verdicts())

    def _verdicts(self) -> Iterator[Finding]:
        yield Finding("spread_is_not_confidence")
        if unsteady := [row.term for row in self.terms[1:] if row.ridge.same_sign_rate < STEADY_SIGN]:
            yield Finding("signs_vary", terms=unsteady, share=STEADY_SIGN)
        if self.fit.rule:
            yield Finding(
                "k_varies", rule=self.fit.rule, zero_rate=float((self.k_draws == 0).sum() / self.k.resamples)
            )
        if skipped := len(self.k_draws) - self.k.resamples:
            yield Finding("resamples_skipped", count=skipped, total=len(self.k_draws))

    def content(self) -> dict[str, Any]:
        settings = {name: self.options[name] for name in ("replications", "seed", "level")}
        terms = [{"term": row.term, **vars(row.ridge), "ols": row.ols} for row in self.terms]
        return {**settings, "rule": self.fit.rule, "k": self.k, "terms": terms}


def bootstrap(
    model: Model,
    k: float | str | None = None,
    *,
    signs: Signs | None = None,
    bounds: Bounds | None = None,
    replications: int = 1000,
    level: float = 0.95,
    seed: int = 0,
) -> Bootstrap:
    """Draw n observations with replacement, then scale, choose k and fit again, `replications` times.

    `k`, `signs` and `bounds` are as in `ridge`. The spread is that of the shrunken estimate: it leaves
    out the bias, so it is no confidence interval for the true coefficient. Each interval holds the
    central `level` of the resamples, which are drawn from `seed`.
    """
    check_shrinkable(model)
    level, terms = checked_level(level), len(model.names)
    replications = checked_replications(replications, model.rows_used * terms * min(model.rows_used, terms))
    _check_size(model, replications)
    sample, expectations = ModelSample(model, seed), expectations_of(model, signs, bounds)
    fit = ridge_at(model, choose_k(sample, k, expectations))
    _check_rule(fit)
    rows, random = model.all_rows(), np.random.default_rng(sample.seed)
    k_draws, (draws, ols_draws) = np.full(replications, np.nan), np.full((2, replications, terms + 1), np.nan)
    for index in progress.track(N_("Resampling"), range(replications)):
        resample = RowSample(_resampled(rows, random), model.rounding, sample.seed)
        k_draws[index] = _k_again(resample, fit, expectations)
        if not np.isnan(k_draws[index]):
            draws[index] = _coefficients(Estimate.ridge(resample.spectrum, k_draws[index]))
            ols_draws[index] = _least_squares(resample.spectrum, model.spectrum)
    _check_enough(k_draws)
    options = {"k": fit.rule or fit.k, "signs": signs, "bounds": bounds}
    options |= {"replications": replications, "level": level, "seed": sample.seed}
    return Bootstrap(model, fit, k_draws, draws, ols_draws, options)


def _resampled(rows: Rows, random: np.random.Generator) -> Rows:
    """As frequencies, so that a row which stands for many observations is drawn as they would be."""
    counts = random.multinomial(round(rows.count), counts_of(rows) / rows.count)
    drawn = np.flatnonzero(counts)
    return replace(rows[drawn], counts=counts[drawn].astype(np.float64))


def _k_again(resample: RowSample, fit: RidgeFit, expectations: Expectations) -> float:
    """NaN if nothing varies in the resample, or the rule does not apply to it."""
    spectrum = resample.spectrum
    if spectrum.rank and spectrum.scaling.response_length:
        with suppress(FitError), progress.listening(None):  # A rule's own folds would restart the bar.
            return plain_k(resample, fit.rule or fit.k, expectations)
    return np.nan


def _coefficients(estimate: Estimate) -> Array:
    return np.append(estimate.intercept, per_term(estimate, estimate.slopes))


def _least_squares(spectrum: Spectrum, whole: Spectrum) -> Array:
    if spectrum.rank == whole.rank and has_least_squares(whole) and not whole.relations:
        return _coefficients(Estimate.ridge(spectrum, 0.0))
    return np.full(len(whole.scaling.means) + 1, np.nan)


def _check_size(model: Model, replications: int) -> None:
    held = max(model.rows_used, replications) * len(model.names)
    if held > MAX_CELLS or model.n > MAX_OBSERVATIONS:
        raise LimitError(
            "too_large_to_resample",
            N_(
                "The bootstrap holds the rows and its draws in memory, up to {limit} values each, but there "
                "are {terms} terms, {n} observations and {replications} replications. Use fewer."
            ),
            limit=MAX_CELLS,
            terms=len(model.names),
            n=model.n,
            replications=replications,
        )


def _check_rule(fit: RidgeFit) -> None:
    if fit.rule and not fit.model.has_least_squares:
        raise FitError(
            "bootstrap_needs_fixed_k",
            N_(
                "With so few rows for the terms, every resample can be fitted exactly, and a rule would take "
                "its repeated rows as proof that k = 0 predicts well. Give k as a number: '{rule}' chose {k}."
            ),
            rule=fit.rule,
            k=f"{fit.k:.4g}",
        )


def _check_enough(k_draws: Array) -> None:
    fitted = int((~np.isnan(k_draws)).sum())
    if 2 * fitted < len(k_draws):
        raise FitError(
            "too_few_resamples",
            N_("Only {fitted} of {total} resamples could be fitted. Try more rows, or give k as a number."),
            fitted=fitted,
            total=len(k_draws),
        )
