"""What a fit takes from its model: its baseline, and what it puts off because that needs the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common.errors import DataError
from ridgelab.fitting.prediction.baseline import Baseline, Region
from ridgelab.fitting.prediction.effects import KnownEffects
from ridgelab.fitting.prediction.last_row import LastRow, last_row
from ridgelab.inference.basis import Basis
from ridgelab.inference.intervals import series_model
from ridgelab.model import Model
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.sums import Piece, RowSum, column_ranges, summed
from ridgelab.model.problem.working import penalty_scaling, unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.rows import MAX_POINTS, Rows


def baseline_of(model: Model) -> Baseline:
    return model.remembered(Baseline, lambda: _baseline(model))


def _baseline(model: Model) -> Baseline:
    if not model.has_least_squares:
        return Baseline(
            model.design, model.spectrum.scaling if model.family == GAUSSIAN else penalty_scaling(model)
        )
    problem = unpenalized(model)
    scaling = problem.spectrum.scaling
    exact = problem.independent
    estimate = Estimate.ridge(exact, 0.0)
    dispersion, df = model.family.dispersion(estimate)
    root, relations = exact.vectors / np.sqrt(exact.values), model.spectrum.relations
    baseline = Baseline(model.design, scaling, estimate.slopes, root, dispersion**0.5, df, relations)
    if model.family != GAUSSIAN:
        return baseline
    sigma = float(np.sqrt(exact.variance) * scaling.response_length)
    return replace(baseline, sigma=sigma, series=None if model.effects else series_model(model))


def region_sum(model: Model) -> RowSum[Region]:
    if not model.has_least_squares or model.family != GAUSSIAN:
        baseline = baseline_of(model)
        return RowSum(model, Region, lambda piece: baseline.region_of(piece.rows), Region.__or__)
    basis, scaling = Basis.of(model), model.spectrum.scaling
    baseline = Baseline(model.design, scaling, inverse_root=basis.whitener[:, basis.intercept :])

    def of(piece: Piece) -> Region:
        farthest = piece.rows[piece.shared(basis.place).leverages.argmax(0, keepdims=True)]
        return Region(baseline.region_of(farthest).reach, *scaling.standardize(piece.shared(column_ranges)))

    return RowSum(model, Region, of, Region.__or__)


def with_regions(baselines: Sequence[Baseline], models: Sequence[Model]) -> list[Baseline]:
    """With any absorbed effects too, and a series' last row.

    What needs the rows stays unknown if the data have gone, and predictions go on.
    """
    pairs = list(zip(baselines, models, strict=True))
    baselines = [
        replace(each, effects=KnownEffects.of(model)) if model.effects else each for each, model in pairs
    ]
    try:
        regions = summed(list(map(region_sum, models)))
        last = _last_row(models[0])
        series = [series_model(model.pooled) if model.effects else each.series for each, model in pairs]
    except DataError:
        return list(baselines)
    return [
        replace(each, region=region, series=own, last_row=last)
        for each, region, own in zip(baselines, regions, series, strict=True)
    ]


def check_last_row(model: Model | None) -> None:
    """Refuse a series whose data changed before its last row was read, for what cannot do without it."""
    if model is not None:
        _last_row(model)


def _last_row(model: Model) -> LastRow | None:
    return model.whole.remembered(LastRow, lambda: last_row(model.whole))


@dataclass(frozen=True, eq=False)
class RegressionLine:
    points: Array
    """Rows of the predictor and the response."""
    x: Array
    fitted: Array
    mean_margin: Array
    """Half the width of the confidence band, t·s·√h with h = 1/n + (x − x̄)²/Σ(x − x̄)²."""
    prediction_margin: Array | None
    """t·s·√(1 + h). None with weights, where it would depend on the new row's own."""


def regression_line(model: Model, baseline: Baseline, level: float) -> RegressionLine:
    points = _sample(model)
    x = np.linspace(points[:, 0].min(), points[:, 0].max(), 101)[:, None]
    leverage = baseline.leverages_at(x)
    scale = baseline.sigma * t_critical(level, baseline.df)
    predicted = None if model.weighting.weights else scale * np.sqrt(1 + leverage)
    fitted = baseline.plane.at(x)
    return RegressionLine(points, x[:, 0], fitted, scale * np.sqrt(leverage), predicted)


def _sample(model: Model) -> Array:
    share = MAX_POINTS / model.rows_used

    def drawn(rows: Rows) -> list[Array]:
        kept = np.random.default_rng(list(rows.numbers[:1])).random(len(rows)) < share
        return [np.column_stack([rows.x[kept, 0], rows.y[kept]])]

    return np.concatenate(model.map_rows(drawn))
