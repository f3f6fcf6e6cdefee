"""The study's fit beside the usual others: how well each predicts, and what is left of the collinearity."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.ridge import Ridge
from ridgelab.findings import Finding
from ridgelab.findings.collinearity import CollinearityRemains, SteadierFit, VifOfFit
from ridgelab.findings.fit import SignAgainstCorrelation
from ridgelab.findings.study import OlsWillDo, PredictionError, RidgeOnly
from ridgelab.fitting.diagnostics.collinearity import Collinearity
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.resampling.compare import Entry, Validation, entries
from ridgelab.inference.inflation import SEVERE_VIF, inflated_terms, vif_of
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.study.options import StudyOptions

CLEARLY_BETTER = 0.95
"""One error of prediction is clearly better than another below this multiple of it."""

VISIBLE_CHANGE = 0.01
"""A standardized coefficient changes if it moves by this much, which shows in its second decimal."""

VISIBLY_SMALLER = 0.99
"""Below this multiple of another, an error differs from it in the three digits that are printed."""

CLEARLY_LOWER = 0.9
"""A VIF is worth more shrinkage below this multiple of another, where the standard error is 5% smaller."""


@dataclass(frozen=True)
class ErrorOfPrediction(Validation):
    rmse: float
    """That of the study's fit, as it forecasts."""
    fitted_rmse: float
    """That of the equation's own values, which `predict` gives."""
    mean_rmse: float
    """That of predicting the mean of the rows that were fitted, with no predictors."""


def rival_entries(model: Model, options: StudyOptions, *, fewer_terms: bool) -> tuple[Entry, ...]:
    """Least squares, ridge by `gcv` and by `trace`; the same after any drops; and last, the study's fit."""
    signs, bounds = options.tuning.get("signs"), options.tuning.get("bounds")
    by_gcv = Ridge("gcv", signs=signs, bounds=bounds, seed=options.seed)
    by_trace = Ridge("trace", signs=signs, bounds=bounds, seed=options.seed)

    def usual(terms: Model) -> list[Estimator]:
        return [LeastSquares(), by_gcv, by_trace] if terms.has_least_squares else [by_gcv]

    estimators = usual(model)
    if fewer_terms:
        estimators += [options.after_drops(each, model) for each in usual(options.candidates(model))]
    return entries(model, [*estimators, options.own_estimator(model)], options.seed, options.anchor)


def without_repeats(rows: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """The study's fit, which is last, takes the place of a rival that is the same fit."""
    *rivals, own = rows
    same = [row for row in rivals if _identity(row) == _identity(own)]
    return tuple(own if row in same else row for row in rivals) if same else rows


def distinct_fits(rows: Sequence[Entry], kept: Sequence[Entry | None]) -> list[Entry]:
    """No fit twice, unless it is to be `kept`: ridge at k = 0 is least squares, for example."""
    found: list[Entry] = []
    for row in dict.fromkeys(rows):
        alike = (np.allclose(row.standardized, each.standardized, 1e-9, 0, equal_nan=True) for each in found)
        if row in kept or not any(alike):
            found.append(row)
    return found


def _identity(row: Entry) -> tuple[object, ...]:
    return row.fit.estimator, row.fit.settings.chosen_by, row.fit.design.names, row.fit.slopes.tobytes()


def unsteady_signs(rows: Sequence[Entry]) -> tuple[str, ...]:
    """The terms that are positive in one fit and negative in another."""
    signs = np.array([row.signs for row in rows])
    return tuple(rows[0].terms[i] for i in np.flatnonzero((signs > 0).any(axis=0) & (signs < 0).any(axis=0)))


def prediction_error(rows: Sequence[Entry], validation: Validation) -> Iterator[Finding]:
    """That of the study's fit, beside that of least squares if that is another fit."""
    first, own = rows[0], rows[-1]
    if np.isnan(own.rmse):
        return
    has_rival = first.fit.has_least_squares and _identity(first) != _identity(own)
    yield PredictionError(
        scheme=validation.scheme,
        rmse=own.rmse,
        ols_rmse=first.rmse if has_rival else np.nan,
        fitted_rmse=own.fitted_rmse if validation.anchored else None,
    )


def need_for_shrinkage(collinearity: Collinearity | None, rows: tuple[Entry, ...]) -> Iterator[Finding]:
    """Whether least squares is impossible or will do, and what the fit achieved against severe VIFs."""
    own = rows[-1]
    if collinearity is None:
        if own.fit.ridge_k is not None and not own.fit.has_least_squares:
            yield RidgeOnly(k=own.fit.ridge_k, rmse=own.rmse)
    elif not collinearity.collinear:
        least_squares, by_gcv = rows[0].rmse, rows[1].rmse
        better = by_gcv < CLEARLY_BETTER * least_squares
        yield OlsWillDo(ols_rmse=least_squares, gcv_rmse=by_gcv, ridge_predicts_better=better)
    elif collinearity.inflated and (own.fit.shrunken or own.reduced) and own.fit.slopes.any():
        yield from _steadiness(collinearity, own, by_trace_rule(without_repeats(rows)))


def _steadiness(collinearity: Collinearity, own: Entry, by_trace: Entry) -> Iterator[Finding]:
    model, vif = _inflation(own.fit)
    largest = float(np.fmax.reduce(vif))
    yield VifOfFit(vif=largest, ols_vif=float(np.nanmax([row.vif for row in collinearity.terms])))
    if severe := _severe(model, vif):
        yield CollinearityRemains(terms=list(severe), vif=list(severe.values()))
        if by_trace.largest_vif < CLEARLY_LOWER * largest:
            yield _steadier(own, by_trace)


def by_trace_rule(comparison: Sequence[Entry]) -> Entry:
    """Ridge by the trace rule, after any drops. There must be least squares."""
    return [row for row in comparison if row.fit.settings.chosen_by == "trace"][-1]


def _inflation(fit: Fit) -> tuple[Model, Array]:
    """The terms that the fit has, and their VIFs, which are NaN for an estimator that has none.

    Given the terms that it keeps and their signs, the lasso is least squares on them less a constant, so it
    has the VIFs of least squares on those.
    """
    if not fit.settings.is_lasso:
        return fit.model, fit.inflation
    kept = fit.model.keep(np.flatnonzero(fit.slopes).tolist())
    return kept, vif_of(kept.independent)


def _severe(model: Model, vif: Array) -> dict[str, float]:
    """The VIFs above the limit, largest first, but for those that centring or another baseline would cure."""
    real = {row.term for row in inflated_terms(model) if row.real}
    columns = {index for term in real for index in model.design.groups.get(term) or model.positions([term])}
    return {model.names[i]: float(vif[i]) for i in np.argsort(-vif) if i in columns and vif[i] > SEVERE_VIF}


def _steadier(own: Entry, by_trace: Entry) -> SteadierFit:
    before, after = np.nan_to_num([own.standardized, by_trace.standardized])
    moves = np.abs(after - before)
    changed = [i for i in np.lexsort((-moves, before * after >= 0)) if moves[i] >= VISIBLE_CHANGE]
    return SteadierFit(
        k=by_trace.fit.ridge_k or 0.0,
        vif=by_trace.largest_vif,
        still_severe=bool(_severe(*_inflation(by_trace.fit))),
        rmse=by_trace.rmse,
        own_rmse=own.rmse,
        predicts_better=by_trace.rmse < VISIBLY_SMALLER * own.rmse,
        terms=[own.terms[i] for i in changed],
        before=before[changed].tolist(),
        after=after[changed].tolist(),
    )


def opposed_signs(fit: Fit, correlations: Correlations) -> tuple[Finding, ...]:
    """The classic symptom of collinearity: a slope against the term's own, significant, correlation.

    The two signs answer one question only where a variable has a single column. One of several levels is
    correlated against all the others but estimated against the baseline, and beside a power or a product a
    coefficient is the slope at zero. A slope near zero has either sign by chance, so it must be significant
    or have a severe VIF.
    """
    design = fit.design
    uses = Counter(name for names in design.variables for name in names)
    alone = {
        term
        for term, names in zip(design.names, design.variables, strict=True)
        if all(uses[name] == 1 for name in names)
    }
    slopes = {
        row.term: row.estimate
        for row in fit.terms
        if row.term in alone and (row.p_value < SIGNIFICANCE or row.vif >= SEVERE_VIF)
    }
    return tuple(
        SignAgainstCorrelation(term=pair.b, r=pair.r, estimate=slopes[pair.b])
        for pair in correlations.pairs
        if pair.a == design.response and pair.p_value < SIGNIFICANCE and pair.r * slopes.get(pair.b, 0.0) < 0
    )
