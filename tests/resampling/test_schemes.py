"""The rolling origin and leaving out groups, against plain refits."""

import numpy as np
import pandas as pd
import pytest

import ridgelab as rl
from ridgelab.fitting.resampling.schemes import HORIZON, MAX_ORIGINS


def table(periods, groups=1, seed=0):
    rng = np.random.default_rng(seed)
    walks = rng.normal(size=(3, groups, periods)).cumsum(axis=2).reshape(3, -1)
    columns = {
        "year": np.tile(1990 + np.arange(periods), groups),
        "region": np.repeat(np.arange(groups), periods),
    }
    frame = pd.DataFrame({**columns, "a": walks[0], "b": walks[1], "y": walks[0] + walks[2]})
    return frame.assign(region="r" + frame.region.astype(str))


def refitted(frame, splits, dummies=False):
    x = np.column_stack([pd.get_dummies(frame.region) if dummies else np.ones(len(frame)), frame.a, frame.b])
    x, y = x.astype(float), frame.y.to_numpy()
    errors = [y[held] - x[held] @ np.linalg.lstsq(x[kept], y[kept])[0] for kept, held in splits]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


def rolled(frame, origins):
    year = frame.year.to_numpy() - 1990
    return [(year < origin, (year >= origin) & (year < origin + HORIZON)) for origin in origins]


def least_squares(frame, formula="y ~ a + b", **options):
    result = rl.compare(rl.Model(frame, formula, **options), methods="ols").to_dict()
    return result["validation"]["scheme"], result["estimators"][0]["rmse"]


@pytest.mark.parametrize(("periods", "first"), [(8, 5), (21, 11)])
def test_a_series_rolls_whatever_the_order_of_its_rows(periods, first):
    frame = table(periods)
    expected = "rolling", pytest.approx(refitted(frame, rolled(frame, range(first, periods))))
    assert least_squares(frame) == expected == least_squares(frame.sample(frac=1, random_state=0))


def test_a_long_series_rolls_from_summaries():
    frame = table(12_000)
    origins = np.linspace(6000, 11_999, MAX_ORIGINS).round()
    assert least_squares(frame, time="year") == (
        "rolling",
        pytest.approx(refitted(frame, rolled(frame, origins))),
    )


@pytest.mark.parametrize("periods", [6, 3000])
def test_a_panel_leaves_out_whole_groups(periods):
    frame = table(periods, groups=5)
    splits = [(frame.region != name, frame.region == name) for name in frame.region.unique()]
    assert least_squares(frame, time="year", group="region") == (
        "groups",
        pytest.approx(refitted(frame, splits)),
    )


def test_a_panel_with_its_groups_in_the_formula_rolls():
    frame = table(10, groups=4)
    expected = refitted(frame, rolled(frame, range(5, 10)), dummies=True)
    assert least_squares(frame, "y ~ a + b + region") == ("rolling", pytest.approx(expected))


def test_compare_ranks_by_the_error_that_suits_the_rows():
    rows = rl.compare(rl.Model(table(20), "y ~ a + b"), methods="ridge,stein", k=1).to_dict()["estimators"]
    assert sorted(rows, key=lambda row: row["rank"]) == sorted(rows, key=lambda row: round(row["rmse"], 6))
    assert all(row["rmse"] != row["cv_rmse"] for row in rows)
