"""REGRESSION /SAVE: predictions and residuals as new variables, under SPSS's names."""

from collections.abc import Mapping
from itertools import count

import numpy as np

from ridgelab.fitting.diagnostics.residuals import Residuals
from ridgelab.fitting.selection.stepwise import StepwiseFit
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.spss_syntax.dataset import Dataset, new_names
from ridgelab.spss_syntax.dictionary import named_twice
from ridgelab.spss_syntax.keywords import Items
from ridgelab.spss_syntax.session import Session

ROOTS = {
    **{word: word[:3] for word in ("PRED", "RESID", "ZPRED", "ZRESID", "SRESID", "SDRESID", "DRESID")},
    **{word: word[:3] for word in ("ADJPRED", "COOK", "LEVER", "MAHAL", "SEPRED", "COVRATIO")},
    **{"DFBETA": "DFB", "SDBETA": "SDB", "DFFIT": "DFF", "SDFIT": "SDF", "MCIN": "LMCI", "ICIN": "LICI"},
}
"""Each keyword, and what the name of its variable starts with."""


def save_variables(
    session: Session, asked: Mapping[str, Items], available: Mapping[str, Array]
) -> dict[str, Array]:
    """Add the variables to the dataset, and give them. Those that cannot be had are listed as skipped."""
    saved = {}
    for keyword, items in asked.items():
        if keyword not in available:
            session.reserved.add(_free_name(session, ROOTS[keyword]))
            session.skip(f"REGRESSION /SAVE {keyword}")
            continue
        name = new_names(items)[0] if items else _free_name(session, ROOTS[keyword])
        if session.dataset.lookup(name):
            raise named_twice()
        saved[name] = available[keyword]
        if session.permanent is None:
            session.dataset = session.dataset.assigned(name, saved[name])
        else:
            # The values belong to cases that TEMPORARY has selected, so they are shown but not kept.
            session.reserved.add(name)
    return saved


def _free_name(session: Session, root: str) -> str:
    names = (f"{root}_{number}" for number in count(1))
    return next(name for name in names if name not in session.reserved and not session.dataset.lookup(name))


def predictions(dataset: Dataset, fit: StepwiseFit) -> dict[str, Array]:
    """A value for each case. A prediction needs only the predictors, so cases outside the fit get one."""
    model = fit.model
    predictors = np.reshape([dataset.valid(name) for name in model.names], (-1, dataset.size)).T
    predicted = np.where(dataset.active, fit.values_at(predictors), np.nan)
    measures = {"PRED": predicted, "RESID": dataset.valid(model.response) - predicted}
    if _is_plain(model):
        deviation = np.sqrt(fit.anova[0].sum_of_squares / (model.n - 1)) or np.nan
        measures["ZRESID"] = measures["RESID"] / (fit.summary.sigma or np.nan)
        measures["ZPRED"] = (predicted - model.summary.mean.hi[-1]) / deviation
    return measures


def measures_of_cases(dataset: Dataset, residuals: Residuals) -> dict[str, Array]:
    """Leverage and influence, which only the cases of the fit have."""
    rows, model = residuals.rows, residuals.model
    used = np.flatnonzero(dataset.active)[rows.row - 1]

    def spread(values: Array) -> Array:
        full = np.full(dataset.size, np.nan)
        full[used] = np.where(np.isfinite(values), values, np.nan)
        return full

    measures = {
        "SRESID": spread(rows.studentized_internal),
        "SDRESID": spread(rows.studentized_external),
        "DRESID": spread(rows.deleted),
        "ADJPRED": spread(rows.observed - rows.deleted),
        "COOK": spread(rows.cooks_distance),
        "DFFIT": spread(rows.deleted - rows.residual),
        "SDFIT": spread(rows.dffits),
    }
    if _is_plain(model):
        centred = spread(rows.leverage - 1 / model.n)
        measures |= {"LEVER": centred, "MAHAL": centred * (model.n - 1)}
    return measures


def _is_plain(model: Model) -> bool:
    return model.weighting.weights is None and model.intercept and bool(model.names)
