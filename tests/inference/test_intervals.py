"""Intervals for later periods, against forecasts from the full covariance matrix of the differences."""

import numpy as np
import pytest
from scipy import stats
from textbook import dummies, matrix, series_fits, taken, walks

import ridgelab as rl
from ridgelab.inference import panels
from ridgelab.inference.intervals import series_model
from ridgelab.inference.series import CORRELATIONS


def forecasts(x, y, periods, new_x, horizon, seasons):
    """At each ρ: the weight, the forecast, and the standard errors of its mean and of a new observation."""
    posterior, rhos, estimates, inverses, variances, df = series_fits(
        x, y, periods, np.full(len(y), 2.0), seasons
    )
    times = np.append(periods, periods[-1] + horizon)
    changes = np.diff(
        np.column_stack([np.vstack([x, new_x]), times, dummies(times % seasons)[:, 1:]]), axis=0
    )
    known = int(np.argmin(np.append(np.diff(periods)[::-1] == 1, False)))
    past, response = changes[len(y) - 1 - known : -1], np.diff(y)[len(y) - 1 - known :]
    rows = []
    for rho, estimate, inverse, variance in zip(rhos, estimates, inverses, variances, strict=True):
        lags = np.abs(np.subtract.outer(*[np.arange(known + horizon)] * 2))
        covariance = rho**lags / (1 - rho**2)
        across = covariance[:known, known:].sum(axis=1)
        pull = np.linalg.solve(covariance[:known, :known], across)
        loading = changes[-1] - pull @ past
        of_mean, ahead = loading @ inverse @ loading, covariance[known:, known:].sum() - pull @ across
        rows.append(
            [
                y[-1] + loading @ estimate + pull @ response,
                *np.sqrt(variance * np.array([of_mean, of_mean + ahead])),
            ]
        )
    return posterior, *np.transpose(rows), df


@pytest.mark.parametrize(("missing", "seasons"), [([], 1), ([5, 22], 1), ([7], 4)])
@pytest.mark.parametrize("step", [1, -1])
def test_the_ends_are_the_quantiles_of_the_mixture(missing, seasons, step):
    data = taken(walks(24), np.delete(np.arange(24), missing))
    periods = data["year"]
    if seasons > 1:
        data["year"] = np.array([f"{1500 + period // 4}Q{period % 4 + 1}" for period in periods])
    series = series_model(rl.Model(taken(data, slice(None, None, step)), "y ~ a + b", time="year"))
    new_x, horizons = np.array([[9.0, 4.0], [11.0, 2.0]]), np.array([1, 6])
    found = series.intervals(new_x, series.last_period + horizons, 0.9)
    for row in range(2):
        direct = forecasts(matrix(data, "ab"), data["y"], periods, new_x[row], horizons[row], seasons)
        posterior, centres, of_mean, of_new, df = direct
        ends = (
            (found.conf_low, of_mean),
            (found.conf_high, of_mean),
            (found.pred_low, of_new),
            (found.pred_high, of_new),
        )
        below = [posterior @ stats.t.cdf((end[row] - centres) / errors, df) for end, errors in ends]
        assert below == pytest.approx([0.05, 0.95] * 2, abs=1e-7)
        assert found.centre[row] == pytest.approx(posterior @ centres)


def test_a_trend_in_the_formula_changes_nothing_and_rows_that_are_not_later_get_nothing():
    data = walks(20)
    plain, trend = (series_model(rl.Model(data, formula)) for formula in ("y ~ a", "y ~ a + year"))
    years = np.array([1970, 1972, 1980, 1969, 1950, np.nan])
    x, periods = np.column_stack([np.full(6, data["a"][-1]), years]), years - 1969 + plain.last_period
    without, found = plain.intervals(x[:, :1], periods), trend.intervals(x, periods)
    assert found.pred_high[:3] == pytest.approx(without.pred_high[:3])
    assert (np.diff((found.pred_high - found.pred_low)[:3]) > 0).all()
    assert np.isnan(found.pred_low[3:]).all()
    assert np.isnan(trend.intervals(x + np.array([0, 1]), periods).pred_low).all()


def test_only_a_series_with_a_test_has_one():
    data = walks(20)
    data["last"] = np.append(0.0, data["y"][:-1])
    assert series_model(rl.Model(data, "y ~ a", time="none")) is None
    assert series_model(rl.Model(data, "y ~ a + last")) is None
    assert series_model(rl.Model(taken(data, np.arange(5)), "y ~ a + b")) is None


def test_a_balanced_panel_has_the_quantiles_of_generalized_least_squares():
    rng, groups, years, horizon = np.random.default_rng(1), 4, 7, 3
    a, own = rng.standard_normal((2, groups, years)).cumsum(axis=2)
    y = a + own + rng.standard_normal(years).cumsum()
    data = {"y": y.ravel(), "a": a.ravel(), "year": np.tile(2000 + np.arange(years), groups)}
    data["region"] = np.repeat(list("pqrs"), years)
    series = series_model(rl.Model(taken(data, rng.permutation(y.size)), "y ~ a + region"))
    new_x, period = np.array([[a[0, -1] + 2, 0, 0, 0]]), np.array([series.last_period + horizon])
    found = series.intervals(new_x, period, groups=series.panel.positions(np.array(["P "], dtype=object)))
    x, steps = np.column_stack([np.diff(a).ravel(), np.ones(y.size - groups)]), np.diff(y).ravel()
    df, known, times, fits = len(steps) - 2, years - 1, np.arange(years - 1 + horizon), []
    for rho in CORRELATIONS:
        in_time = rho ** np.abs(np.subtract.outer(times, times)) / (1 - rho**2)
        for ratio in panels._RATIOS:
            among = np.eye(groups) + ratio
            inverse = np.kron(np.linalg.inv(among), np.linalg.inv(in_time[:known, :known]))
            across = np.kron(among[0], in_time[:known, known:].sum(axis=1))
            of_estimates = np.linalg.inv(x.T @ inverse @ x)
            errors = steps - x @ (estimates := of_estimates @ x.T @ inverse @ steps)
            variance, pull = errors @ inverse @ errors / df, inverse @ across
            loading = np.array([2, horizon]) - pull @ x
            ahead = among[0, 0] * in_time[known:, known:].sum() - pull @ across
            logs = np.linalg.slogdet(inverse)[1] + np.linalg.slogdet(of_estimates)[1] - df * np.log(variance)
            weight = np.exp(logs / 2) * np.sqrt(ratio) / (1 + ratio)
            spread = np.sqrt(variance * (ahead + loading @ of_estimates @ loading))
            fits.append([weight, y[0, -1] + loading @ estimates + pull @ steps, spread])
    weights, centres, spreads = np.transpose(fits)
    below = [
        weights @ stats.t.cdf((end - centres) / spreads, df) for end in (found.pred_low, found.pred_high)
    ]
    assert below / weights.sum() == pytest.approx([0.025, 0.975], abs=5e-4)
