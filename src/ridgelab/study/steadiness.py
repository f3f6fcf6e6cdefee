"""What the fit achieved against severe collinearity, and what the trace rule's k would achieve."""

from collections.abc import Iterator, Sequence

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.collinearity import CollinearityRemains, SteadierFit, VifOfFit
from ridgelab.fitting.diagnostics.collinearity import Collinearity
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.resampling.compare import Entry
from ridgelab.inference.inflation import SEVERE_VIF, inflated_terms, vif_of
from ridgelab.model import Model
from ridgelab.numerics.dd import Array

VISIBLE_CHANGE = 0.01
"""A standardized coefficient changes if it moves by this much, which shows in its second decimal."""

VISIBLY_SMALLER = 0.99
"""Below this multiple of another, an error differs from it in the three digits that are printed."""

CLEARLY_LOWER = 0.9
"""A VIF is worth more shrinkage below this multiple of another, where the standard error is 5% smaller."""


def steadiness(
    collinearity: Collinearity | None, own: Entry, comparison: Sequence[Entry]
) -> Iterator[Finding]:
    """Nothing where no VIF is severe, or where the fit is itself least squares on all the terms."""
    if not (collinearity and collinearity.inflated and (own.fit.shrunken or own.reduced)):
        return
    if not own.fit.slopes.any():
        return
    model, vif = _inflation(own.fit)
    largest = float(np.fmax.reduce(vif))
    yield VifOfFit(vif=largest, ols_vif=float(np.nanmax([row.vif for row in collinearity.terms])))
    if not (severe := _severe(model, vif)):
        return
    yield CollinearityRemains(terms=list(severe), vif=list(severe.values()))
    by_trace = by_trace_rule(comparison)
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
    if vars(fit.settings).get("l1_ratio") != 1:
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
        k=by_trace.fit.settings["k"],
        vif=by_trace.largest_vif,
        still_severe=bool(_severe(*_inflation(by_trace.fit))),
        rmse=by_trace.rmse,
        own_rmse=own.rmse,
        predicts_better=by_trace.rmse < VISIBLY_SMALLER * own.rmse,
        terms=[own.terms[i] for i in changed],
        before=before[changed].tolist(),
        after=after[changed].tolist(),
    )
