"""A fit without the rows and names of its units, and what a file still gives away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.absorbed import EffectsSaved, EffectsWithheld
from ridgelab.findings.prediction import (
    ConditionSaved,
    RegionUnknown,
    SeriesEndSaved,
    UnitsInTerms,
    UnitsSaved,
    UnitsWithheld,
)
from ridgelab.fitting.fit import Fit, Provenance
from ridgelab.fitting.prediction.baseline import Baseline
from ridgelab.inference.intervals import SeriesModel
from ridgelab.inference.panels import Panel
from ridgelab.model.formula import Design
from ridgelab.numerics.spectrum import Scaling

_HIGH_LEVERAGE = 0.3
"""A term that singles out three rows or fewer gives one of them a leverage of at least 1/3."""


def without_rows(fit: Fit) -> Fit:
    """The same tables and equation. One series keeps its end, without which it could not be forecast."""
    one_series = fit.data.structure.kind == "series"

    def stripped(baseline: Baseline) -> Baseline:
        design = _without_past(baseline.design, one_series)
        if baseline.effects and not one_series:
            return replace(baseline, design=design, series=None, effects=None)
        return replace(baseline, design=design, series=_without_units(baseline))

    return replace(
        fit,
        design=_without_past(fit.design, one_series),
        data=_without_quotes(fit.data),
        baseline=stripped(fit.baseline),
        whole=fit.whole and stripped(fit.whole),
    )


def _without_quotes(data: Provenance) -> Provenance:
    """Rows that were left out by their labels are not named either."""
    options = tuple(
        (name, "…" if name == "leave_out" and any(map(str.isalpha, str(value))) else value)
        for name, value in data.origin.options
    )
    findings = tuple(found.unquoted() for found in data.findings)
    return replace(data, origin=replace(data.origin, options=options), findings=findings)


def _without_past(design: Design, one_series: bool) -> Design:
    """A series that was chosen from a panel keeps the value label of its own unit alone."""
    if (past := design.past) is None:
        return design
    last = past.last if one_series else past.last.taken(np.empty(0, np.intp))
    kept = {last.names[group] for group in last.groups.tolist()}
    labels = tuple(pair for pair in past.clock.group_labels if not kept.isdisjoint(pair))
    return replace(design, past=replace(past, clock=replace(past.clock, group_labels=labels), last=last))


def _without_units(baseline: Baseline) -> SeriesModel | None:
    """What remains serves the average unit, from which every later row then starts."""
    if (series := baseline.series) is None or (panel := series.panel) is None or panel.withheld:
        return series
    series = replace(series, panel=panel.without_units())
    if _treats_units_alike(baseline, panel, series.stretches):
        return series
    return _drift_alone(series, baseline.scaling)


def _treats_units_alike(baseline: Baseline, panel: Panel, stretches: float) -> bool:
    """Whether the units have the same periods and weights, and no term singles out a few rows.

    Otherwise the sums of the differences and of the last rows cover slightly other rows than the fit's own
    sums do, and subtracting them can give a row, such as that of the one patient who dropped out.
    """
    scaling, region, shocks = baseline.scaling, baseline.region, panel.shocks
    balanced = shocks.groups == panel.count and scaling.count == panel.count * shocks.periods + stretches
    unweighted = scaling.total_weight == scaling.count and not scaling.log_weights
    largest_leverage = 1 / scaling.count + region.reach if region else 1
    return balanced and unweighted and largest_leverage < _HIGH_LEVERAGE


def _drift_alone(series: SeriesModel, scaling: Scaling) -> SeriesModel:
    """The model with its slopes taken as known, which needs no sums of the terms.

    The products are kept for the drift and the residual, and the average unit moves to the means of the data.
    """
    panel, seasons, independent = series.panel, series.seasons, series.whitener.shape[1]
    assert panel is not None
    drift = np.eye(len(series.first_fit), 1)
    # The terms are standardized for the solution, since their units may differ by many orders.
    units = np.append(np.ones(seasons), scaling.lengths)
    directions = np.column_stack([series.whitener, series.null_space]) * units[:, None]
    reduction = np.zeros((independent + 1, 2))
    reduction[:-1, :1], reduction[-1, 1] = np.linalg.lstsq(directions, drift, rcond=None)[0][:independent], 1
    products, within, between = (
        reduction.T @ each @ reduction
        for each in (series.products, panel.shocks.within, panel.shocks.between)
    )
    moved = (scaling.means - series.last_terms) @ series.first_fit[seasons:]
    return replace(
        series,
        last_terms=scaling.means,
        last_response=series.last_response + float(moved),
        whitener=drift,
        null_space=drift[:, :0],
        products=products,
        panel=replace(
            panel,
            last=replace(panel.last, steps=np.empty((0, 2))),
            shocks=replace(panel.shocks, within=within, between=between),
        ),
    )


def disclosures(fit: Fit, with_rows: bool) -> Iterator[Finding]:
    """What the file of a complete `fit` holds beyond sums and ranges, and what it lacks."""
    whole, structure = fit.whole or fit.baseline, fit.data.structure
    panel, past = whole.series and whole.series.panel, whole.design.past
    has_rows = bool(panel and not panel.withheld) or bool(past and len(past.last.periods))
    if structure.kind == "series":
        if whole.last_row or whole.series or has_rows:
            yield SeriesEndSaved()
    elif whole.effects and not (has_rows and with_rows):
        yield EffectsSaved() if with_rows else EffectsWithheld()
    elif has_rows:
        yield UnitsSaved() if with_rows else UnitsWithheld()
    if group := structure.group:
        if any(group in names for names in whole.design.variables):
            yield UnitsInTerms(group=group)
        if group in (condition := fit.data.keywords.get("where") or ""):
            yield ConditionSaved(condition=condition)
    if whole.region is None:
        yield RegionUnknown()
