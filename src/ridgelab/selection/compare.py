"""Least squares and every biased estimator side by side, with honest errors of prediction."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ridgelab import progress
from ridgelab.errors import FitError
from ridgelab.estimators.fit import Fit
from ridgelab.estimators.tables import per_term
from ridgelab.findings import Finding, distinct
from ridgelab.model import Model, ModelResult, check_shrinkable
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.selection.methods import Method, methods
from ridgelab.tuning.folds import ModelSample, RowSample, Sample
from ridgelab.tuning.needs import has_least_squares

MAX_NESTED_LEAVE_ONE_OUT = 30
"""Leaving one out within leaving one out costs n² fits. Past this many rows, the inner folds are ten."""

# A standardized coefficient below this is rounding, and has no sign.
_NO_SIGN = 1e-13

# What a fit says of its own tuning, as opposed to its standard errors, which are not shown here.
_TUNING_CODES = {
    "k_capped",
    "k_rejected",
    "k_unbounded",
    "gcv_raised",
    "tied_components",
    "d_clipped",
    "shrunk_to_zero",
}


@dataclass(frozen=True, eq=False)
class Entry:
    fit: Fit
    k: float | str | None
    """Ridge's number or rule, which tells one ridge from another."""
    largest_vif: float
    """With the shrinkage taken as fixed. NaN for latent roots, which are no filter on least squares."""
    cv_rmse: float
    """NaN if the estimator could not be tuned in some fold."""

    @property
    def standardized(self) -> Array:
        return per_term(self.fit.estimate, self.fit.estimate.standardized)

    @property
    def signs(self) -> Array:
        """1, −1 or 0 for each term, or NaN where it has no estimate."""
        return np.sign(self.standardized) * (np.abs(self.standardized) > _NO_SIGN)

    def to_dict(self) -> dict[str, Any]:
        names = self.fit.model.names
        signs = zip(names, self.signs.tolist(), strict=True)
        return {
            "method": self.fit.method,
            "rule": self.fit.settings.get("rule"),
            "settings": self.fit.settings,
            "r_squared": self.fit.estimate.r_squared,
            "largest_vif": self.largest_vif,
            "cv_rmse": self.cv_rmse,
            "estimates": self.fit.coefficients,
            "standardized": dict(zip(names, self.standardized.tolist(), strict=True)),
            "signs": {name: None if np.isnan(sign) else int(sign) for name, sign in signs},
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ModelResult):
    kind = "compare"

    estimators: tuple[Entry, ...]
    k: float | str
    seed: int
    folds: int
    leaves_one_out: bool
    left_out: tuple[str, ...]
    """The methods that need least squares, where the model has too few rows for it."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        tuning = (note for entry in self.estimators for note in entry.fit.notes if note.code in _TUNING_CODES)
        return (*self.model.findings, *self._verdicts(), *distinct(tuning))

    def _verdicts(self) -> Iterator[Finding]:
        if self.left_out:
            yield Finding("estimators_left_out", methods=list(self.left_out), k="trace")
        judged = [entry for entry in self.estimators if not np.isnan(entry.cv_rmse)]
        if len(judged) < len(self.estimators):
            yield Finding("not_cross_validated", count=len(self.estimators) - len(judged))
        if len(judged) > 1 and (self.model.spectrum.residual_share or self.left_out):
            best = min(judged, key=lambda entry: float(f"{entry.cv_rmse:.8g}"))  # Ties go to the first.
            yield Finding("least_cv_error", method=best.fit.method, k=best.k, rmse=best.cv_rmse)
        signs = np.array([entry.signs for entry in self.estimators])
        disputed = np.flatnonzero((signs > 0).any(axis=0) & (signs < 0).any(axis=0))
        if len(disputed):
            yield Finding("signs_disagree", terms=[self.model.names[index] for index in disputed])

    def content(self) -> dict[str, Any]:
        validation = {"folds": self.folds, "leave_one_out": self.leaves_one_out, "seed": self.seed}
        return {"estimators": self.estimators, "cross_validation": validation}


def compare(model: Model, k: float | str = "gcv", *, seed: int = 0) -> Comparison:
    """Least squares, ridge at `k` and by the trace rule, and the other estimators with their defaults.

    Each fold is centred, scaled and tuned on its own training rows, so no error is flattered by a
    choice that saw the rows it is judged on. `seed` deals the folds.
    """
    check_shrinkable(model)
    sample, lineup = ModelSample(model, seed), methods(k)
    usable = [method for method in lineup if model.has_least_squares or not method.needs_least_squares]
    fits = [method.fit(sample) for method in usable]
    errors = sample.cross_validate([partial(_in_fold, method) for method in usable])
    entries = tuple(
        map(Entry, fits, [method.k for method in usable], map(_largest_vif, fits), errors.tolist())
    )
    left_out = tuple(method.name for method in lineup if method not in usable)
    return Comparison(model, entries, k, sample.seed, sample.fold_count, sample.leaves_one_out, left_out)


def _largest_vif(fit: Fit) -> float:
    filters = np.array([component.shrinkage for component in fit.canonical])
    return float(Estimate.filtered(fit.estimate.spectrum, filters).vif.max())


@dataclass(frozen=True, eq=False)
class _TenFolds(RowSample):
    whole: RowSample

    @cached_property
    def spectrum(self) -> Spectrum:
        return self.whole.spectrum

    @property
    def leaves_one_out(self) -> bool:
        return False


def _in_fold(method: Method, training: Sample) -> Estimate:
    """The estimate on one fold, or one of NaN, which makes the method's whole error NaN."""
    spectrum = training.spectrum
    if isinstance(training, RowSample) and len(training.rows) >= MAX_NESTED_LEAVE_ONE_OUT:
        training = _TenFolds(training.rows, training.rounding, training.seed, training)
    if has_least_squares(spectrum) or not method.needs_least_squares:
        with suppress(FitError), progress.listening(None):  # Inner folds would restart the bar.
            return method.refit(training)
    return Estimate.filtered(spectrum, np.full(spectrum.rank, np.nan))
