"""Least squares and every biased estimator side by side, with honest errors of prediction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ridgelab.common.lists import items
from ridgelab.common.options import checked_integer, declared
from ridgelab.estimators.estimator import Estimator, finished
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.registry import estimator_class, estimators_for
from ridgelab.estimators.ridge import Ridge
from ridgelab.findings import Finding, distinct
from ridgelab.findings.choosing_k import GcvRaised, KCapped, KRejected, KUnbounded, PenaltyAtFloor
from ridgelab.findings.comparing import (
    EstimatorsLeftOut,
    EstimatorsNeedMaximum,
    LeastCvDeviance,
    LeastCvError,
    NotCrossValidated,
    SignsDisagree,
)
from ridgelab.findings.estimators import DClipped, ShrunkToZero, TiedComponents
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.resampling.cross_validation import Validated, cross_validate
from ridgelab.fitting.resampling.schemes import horizon_of, scheme_of
from ridgelab.fitting.selection.stepwise import Stepwise
from ridgelab.fitting.selection.wrappers import Select, unshrunken
from ridgelab.fitting.tuning.choice import default_rule
from ridgelab.inference.intervals import is_anchored
from ridgelab.model import Model, ModelResult, check_shrinkable
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import has_maximum
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.scores import Scores

Methods = str | Estimator | Sequence[str | Estimator] | None

# A standardized coefficient below this is rounding, and has no sign.
_NO_SIGN = 1e-13

_MAX_REMEMBERED = 32

# What a fit says of its own tuning, as opposed to its standard errors, which are not shown here.
_ABOUT_TUNING = (
    KCapped,
    KRejected,
    PenaltyAtFloor,
    KUnbounded,
    GcvRaised,
    TiedComponents,
    DClipped,
    ShrunkToZero,
)


@dataclass(frozen=True, eq=False)
class Entry:
    """One estimator's fit to all the rows, and its errors when it is tuned again without some of them."""

    method: str
    k: float | str | None
    """Ridge's number or rule, which tells one ridge from another."""
    fit: Fit
    terms: tuple[str, ...]
    """Those of the whole model. The fit may have fewer."""
    standardized: Array
    """For each of `terms`, with NaN where the fit has no estimate."""
    largest_vif: float
    """With the shrinkage taken as fixed. NaN for an estimate that is no filter on least squares."""
    in_folds: Validated
    """Over the folds that the tuning rules use, which treat the rows as independent."""
    rmse: float
    """The error to expect in use, by the scheme that suits the rows. NaN if some fold could not be fitted."""
    fitted_rmse: float
    """That of the equation's own values, which `predict` gives. It is `rmse` unless that is anchored."""
    mean_rmse: float
    """That of predicting the mean of the training rows, by the same scheme."""
    scores: Scores | None = None
    """For a yes or a no, those of the held-out rows. Each RMSE is then the root of a mean deviance."""

    @property
    def deviance(self) -> float:
        return self.rmse**2

    @property
    def auc(self) -> float:
        """NaN unless the held-out rows have both outcomes."""
        scores = self.scores
        return scores.auc if scores and scores.events.any() and scores.others.any() else np.nan

    @property
    def cv_rmse(self) -> float:
        return self.in_folds.rmse

    @property
    def reduced(self) -> bool:
        return len(self.fit.design.names) < len(self.terms)

    @property
    def signs(self) -> Array:
        """1, −1 or 0 for each term, or NaN where it has no estimate."""
        return np.sign(self.standardized) * (np.abs(self.standardized) > _NO_SIGN)

    def to_dict(self) -> dict[str, Any]:
        settings, signs = self.fit.settings, zip(self.terms, self.signs.tolist(), strict=True)
        if self.fit.family == GAUSSIAN:
            errors = {"cv_rmse": self.cv_rmse, "rmse": self.rmse, "fitted_rmse": self.fitted_rmse}
            goodness = {"r_squared": self.fit.summary.r_squared}
        else:
            goodness, errors = {}, {"deviance": self.deviance, "auc": self.auc}
        return {
            "method": self.method,
            "rule": settings.chosen_by,
            "k": self.fit.ridge_k if self.fit.biased else 0.0,
            "settings": settings,
            "after_selection": self.reduced,
            **goodness,
            "largest_vif": self.largest_vif,
            **errors,
            "estimates": self.fit.coefficients,
            "standardized": dict(zip(self.terms, self.standardized.tolist(), strict=True)),
            "signs": {name: None if np.isnan(sign) else int(sign) for name, sign in signs},
        }


@dataclass(frozen=True)
class Validation:
    """How the `rmse` of each entry was found."""

    scheme: str
    """"leave_one_out", "folds", "groups" or "rolling"."""
    splits: int
    """How many fits the scheme makes."""
    seed: int
    first_origin: int | None
    """For a rolling origin, how many rows the first fit has."""
    horizon: int | None
    """For a rolling origin, how many steps ahead are pooled."""
    anchored: bool
    """Whether every fit adds its last residual, as a forecast does. With a lagged response, only a fit that
    has lost the lag does."""
    folds: int
    leave_one_out: bool
    """This and `folds` describe `cv_rmse`, which takes the rows as independent."""

    @staticmethod
    def of(model: Model, seed: int, anchor: str = "none") -> "Validation":
        scheme = scheme_of(model, seed)
        folds = model.folds(seed) if mixes_rows(model) else scheme.folds
        horizon = horizon_of(model) if scheme.name == "rolling" else None
        return Validation(
            scheme.name,
            scheme.folds.count,
            seed,
            scheme.first_origin,
            horizon,
            scheme.name == "rolling" and is_anchored(anchor, model.structure, model.design, slopes=1),
            folds.count,
            folds.leave_one_out,
        )


def mixes_rows(model: Model) -> bool:
    """Whether ordinary folds are scored beside the scheme's own. With absorbed effects they would mislead."""
    return model.family == GAUSSIAN and not model.effects


def lineup(
    model: Problem | None, methods: Methods, k: float | str, *, select: bool, seed: int
) -> list[Estimator]:
    """Least squares, then each of `methods` with its default tuning, or else every biased estimator.

    Ridge comes at `k` and by the trace rule. `select` adds selection by the trace, and stepwise selection.
    """
    family = model.family if model else GAUSSIAN
    every = [name for name in estimators_for(family.name) if estimator_class(name).biased]
    found = [unshrunken(model) if model else LeastSquares()]
    for method in [methods] if isinstance(methods, Estimator) else items(methods or every):
        if isinstance(method, Estimator):
            found.append(method)
        elif (record := estimator_class(method)) is Ridge:
            found += [Ridge(Ridge(k).label, seed=seed), Ridge("trace", seed=seed)]
        else:
            takes_seed = any(each.name == "seed" for each in declared(record))
            found.append(record(seed=seed) if takes_seed else record())
    if select:
        found += [Select(Ridge("trace", seed=seed)), Stepwise()] if family == GAUSSIAN else [Stepwise()]
    return list({repr(estimator): estimator for estimator in found}.values())


def method_of(estimator: Estimator) -> str:
    """What results call it, as in "ridge", or "select+ridge" after selection by the trace."""
    return f"select+{estimator.name}" if isinstance(estimator, Select) else estimator.name


def named(methods: Methods) -> list[str] | None:
    """`methods` as a command takes them."""
    given = [methods] if isinstance(methods, Estimator) else items(methods)
    return [each.name if isinstance(each, Estimator) else str(each) for each in given] or None


def entries(
    model: Model, estimators: Sequence[Estimator], seed: int, anchor: str = "none"
) -> tuple[Entry, ...]:
    """Fit and validate each estimator. What the model has already seen of one is not worked out again."""
    scheme = scheme_of(model, seed)
    anchored = is_anchored(anchor, model.structure, model.design, slopes=0) and scheme.name == "rolling"
    memory: dict[str, Entry] = model.remembered((Entry, seed, anchored), dict)
    known = memory.copy()  # Another thread may forget some meanwhile.
    if new := list({repr(each): each for each in estimators if repr(each) not in known}.values()):
        solutions = [estimator.solution(model) for estimator in new]
        in_folds = in_use = cross_validate(model, new, scheme.folds)
        if mixes_rows(model) and not scheme.is_ordinary:
            in_folds = cross_validate(model, new, model.folds(seed))
        for estimator, solution, folded, used in zip(new, solutions, in_folds, in_use, strict=True):
            estimate, fit = solution.estimate, finished(solution)
            estimated = solution.among(model, estimate.in_fit.astype(float)) > 0
            solved_by = solution.estimator.name
            known[repr(estimator)] = Entry(
                method_of(estimator) if solved_by == estimator.name else solved_by,
                solution.estimator.label,
                fit,
                model.names,
                np.where(estimated, solution.among(model, estimate.standardized), np.nan),
                _largest_vif(estimate) if estimated.any() else np.nan,
                folded,
                used.anchored_rmse if anchored else used.rmse,
                used.rmse,
                used.mean_rmse,
                used.scores,
            )
    found = tuple(known[repr(estimator)] for estimator in estimators)
    memory.update(known)
    for stale in list(memory)[:-_MAX_REMEMBERED]:
        memory.pop(stale, None)
    return found


def _largest_vif(estimate: Estimate) -> float:
    """For terms of length 1, which those of a working response are not."""
    return float((estimate.vif * (estimate.spectrum.squared_vectors @ estimate.spectrum.values)).max())


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ModelResult):
    kind = "compare"

    estimators: tuple[Entry, ...]
    validation: Validation
    left_out: tuple[Estimator, ...]
    """Those that need least squares, where the model has too few rows for it."""
    options: Mapping[str, object]
    """The arguments of `compare`, to repeat it."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        tuning = (
            note for entry in self.estimators for note in entry.fit.notes if isinstance(note, _ABOUT_TUNING)
        )
        return (*self.model.findings, *self._verdicts(), *distinct(tuning))

    @cached_property
    def ranked(self) -> list[Entry]:
        """Those that have an `rmse`, from the lowest. Ties keep their order."""
        judged = (entry for entry in self.estimators if not np.isnan(entry.rmse))
        return sorted(judged, key=lambda entry: float(f"{entry.rmse:.8g}"))

    def rank(self, entry: Entry) -> int | None:
        return self.ranked.index(entry) + 1 if entry in self.ranked else None

    def _verdicts(self) -> Iterator[Finding]:
        gaussian = self.model.family == GAUSSIAN
        if self.left_out:
            yield (EstimatorsLeftOut if gaussian else EstimatorsNeedMaximum)(
                methods=list(map(method_of, self.left_out)), k=[each.label for each in self.left_out]
            )
        if unjudged := len(self.estimators) - len(self.ranked):
            yield NotCrossValidated(count=unjudged)
        if len(self.ranked) > 1 and not gaussian:
            best, scheme = self.ranked[0], self.validation.scheme
            yield LeastCvDeviance(method=best.method, k=best.k, deviance=best.deviance, scheme=scheme)
        elif len(self.ranked) > 1 and (self.model.spectrum.residual_share or self.left_out):
            best = self.ranked[0]
            yield LeastCvError(method=best.method, k=best.k, rmse=best.rmse, scheme=self.validation.scheme)
        signs = np.array([entry.signs for entry in self.estimators])
        disputed = np.flatnonzero((signs > 0).any(axis=0) & (signs < 0).any(axis=0))
        if len(disputed):
            yield SignsDisagree(terms=[self.model.names[index] for index in disputed])

    def content(self) -> dict[str, object]:
        folds = {key: getattr(self.validation, key) for key in ("folds", "leave_one_out", "seed")}
        rows = [{**entry.to_dict(), "rank": self.rank(entry)} for entry in self.estimators]
        return {"estimators": rows, "validation": self.validation, "cross_validation": folds}


def _applies(estimator: Estimator, model: Model) -> bool:
    """Where the data are separated, Firth's fit stands in for maximum likelihood, but caps no trace."""
    if model.family != GAUSSIAN and estimator.label == "trace":
        return has_maximum(model)
    return model.has_least_squares or not estimator.needs_least_squares


def compare(
    model: Model,
    k: float | str | None = None,
    *,
    methods: Methods = None,
    select: bool = False,
    seed: int = 0,
    anchor: str = "none",
) -> Comparison:
    """Least squares, ridge at `k` and by the trace rule, and the other estimators with their defaults.

    `methods` names only some of them, and `select` adds selection by the trace and stepwise selection.
    Each fold is centred, scaled, selected and tuned on its own training rows, so no error is flattered
    by a choice that saw the rows it is judged on. They are ranked by `rmse`, which for a series comes from a
    rolling origin, and for a panel from leaving out whole groups. `seed` deals the folds.
    That is the error of `predict`. With `anchor="last"`, that of a series is the error of `forecast`.

    For a yes or a no, logistic regression takes the place of least squares, and the ranks are by the mean
    `deviance` of the held-out rows, with their `auc` beside it. `k` is by default as in `ridge`.
    """
    check_shrinkable(model)
    seed = checked_integer("seed", seed, 0)
    k = default_rule(model, reading=False) if k is None else k
    wanted = lineup(model, methods, k, select=select, seed=seed)
    usable = [each for each in wanted if _applies(each, model)]
    for estimator in usable:
        estimator.check(model)
    found = entries(model, usable, seed, anchor)
    left_out = tuple(each for each in wanted if not _applies(each, model))
    options = {"k": k, "methods": named(methods), "select": select, "seed": seed or None}
    options["anchor"] = None if anchor == "none" else anchor
    return Comparison(model, found, Validation.of(model, seed, anchor), left_out, options)
