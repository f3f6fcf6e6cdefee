"""A row after the data gets the series model's intervals, or a finding that says why not."""

import numpy as np
import pandas as pd
import pytest

import ridgelab as rl
from ridgelab.findings.prediction import RowsFinding

OF_THE_REGION = ("rows_outside", "judged_by_all_terms")


def panel(rng, groups, years=10):
    """Each variable has a level and a walk for each region, and a drifting walk that the regions share."""
    own = 2 * rng.standard_normal((4, groups, 1)) + rng.standard_normal((4, groups, years)).cumsum(axis=2)
    a, b, c, errors = (own + (1 + rng.standard_normal((4, 1, years))).cumsum(axis=2)).reshape(4, -1)
    region, year = np.divmod(np.arange(groups * years), years)
    return {
        "a": a,
        "b": b,
        "c": c,
        "y": 0.6 * a + errors,
        "year": 2000 + year,
        "region": [f"r{each}" for each in region],
    }


def named(prediction):
    rows = (found for found in prediction.findings if isinstance(found, RowsFinding))
    return {found.code: found.rows for found in rows if found.code not in OF_THE_REGION}


def widths(prediction):
    return prediction.pred_high - prediction.pred_low


@pytest.fixture
def years():
    return (
        pd.DataFrame(panel(np.random.default_rng(0), 1, 20)).drop(columns="region").eval("year = year - 10")
    )


@pytest.fixture
def regions():
    return pd.DataFrame(panel(np.random.default_rng(0), 6))


@pytest.mark.parametrize(("formula", "new"), [("y ~ a + b", 0), ("y ~ a + b + region", 0), ("y ~ a + b", 3)])
def test_a_panel_is_covered_in_the_fifth_year(formula, new):
    rng, covered = np.random.default_rng(0), []
    for _ in range(20):
        data = pd.DataFrame(panel(rng, 6 + new, 15))
        fit = rl.ols(rl.Model(data[:90].query("year < 2010"), formula))
        asked = data[90 if new else 0 :].query("year == 2014")
        found = fit.predict(asked)
        assert list(named(found)) == ["new_groups" if new else "later_periods"]
        covered += list((found.pred_low < asked.y) & (asked.y < found.pred_high))
    assert np.mean(covered) >= 0.92


def test_each_group_starts_from_its_own_last_row_and_is_saved(regions, tmp_path):
    data = regions.query("region != 'r0' or year < 2005").query("region != 'r1' or year != 2008")
    fit = rl.ols(rl.Model(data.assign(w=1.0 + data.index % 3), "y ~ a", weights="w"))
    new = {
        "a": 9,
        "w": 2,
        "region": ["r0", "r1", "r1", "elsewhere", None],
        "year": [2007, 2007, 2012, 2007, 2012],
    }
    found = fit.predict(new)
    assert named(found) == {"later_periods": [1, 3], "new_groups": [4, 5]}
    fit.save(tmp_path / "fit.json", with_rows=True)
    assert widths(rl.load(tmp_path / "fit.json").predict(new)) == pytest.approx(widths(found))


def test_a_time_is_read_as_people_type_it_or_is_flagged(years):
    times = ["2014", "2014年预测", "2014E", "2014年(予測)", "abc", None, "2000"]
    found = rl.ols(rl.Model(years, "y ~ a")).predict({"a": 9, "year": times})
    assert named(found) == {"later_periods": [1, 2, 3, 4], "unreadable_times": [5], "rows_without_time": [6]}
    assert widths(found)[:4] == pytest.approx(widths(found)[0])
    monthly = years.assign(year=pd.date_range("2020-01-01", periods=20, freq="MS"))
    found = rl.ols(rl.Model(monthly, "y ~ a")).predict({"a": 9, "year": ["202203", "2022-03"]})
    assert named(found) == {"later_periods": [1, 2]}
    assert widths(found)[0] == widths(found)[1]


def test_every_classical_interval_after_the_data_has_its_reason(years, regions):
    new = {"a": 9, "last": 3, "c": 0, "region": "r1", "year": [2000, 2012]}
    stepped = years.query("year != 1999").assign(c=lambda data: 1.0 * (data.year > 1999))
    lagged = regions.assign(last=regions.groupby("region").y.shift())
    for model, expected in [
        (rl.Model(years, "y ~ a", time="rows"), {"rows_without_time": [1, 2]}),
        (rl.Model(regions, "y ~ a", time="rows", group="region"), {"rows_without_time": [1, 2]}),
        (rl.Model(stepped, "y ~ a + c"), {"undetermined_changes": [2]}),
        (rl.Model(years.assign(last=years.y.shift()), "y ~ a + last"), {"no_series_model": [2]}),
        (rl.Model(lagged, "y ~ a + last"), {"no_series_model": [1, 2]}),
        (rl.Model(years, "y ~ a", time="none"), {}),
    ]:
        found = rl.ols(model).predict(new)
        assert named(found) == expected
        assert ("independent" in str(found)) == bool(expected)


def test_a_bad_cell_in_a_dropped_column_affects_its_row_alone(years):
    fit = rl.ols(rl.Model(years.assign(g=list("pq") * 10), "y ~ a + b + g").drop("b", "g"))
    new = {"a": 9, "year": 2014, "b": [9, "n/a?", 9], "g": ["p", "p", "unseen"]}
    found = fit.predict(new)
    assert named(found) == {"later_periods": [1, 2, 3], "intervals_after_dropping": [2, 3]}
    alone = [fit.predict({"a": 9, "year": 2014} | more) for more in ({"b": 9, "g": "p"}, {}, {})]
    assert widths(found) == pytest.approx([widths(each)[0] for each in alone])
    with pytest.raises(rl.DataError, match="nine"):
        fit.predict(new | {"a": [9, 9, "nine"]})


def test_an_unknown_earlier_value_is_named_as_such(years):
    new = {"a": 9, "year": [2010, 2011, 2014]}
    found = rl.ols(rl.Model(years, "y ~ a + lag(y)")).predict(new)
    assert named(found) == {"no_series_model": [1], "unknown_lagged_response": [2, 3]}
    assert "use forecast" in " ".join(str(found).split())
    assert named(rl.ols(rl.Model(years, "y ~ diff(a)")).predict(new))["unknown_lags"] == [3]


@pytest.mark.parametrize("kind", ["named", "dates", "periods"])
def test_a_frames_index_is_its_time_and_no_term(years, kind):
    def indexed(data):
        dates = pd.DatetimeIndex([f"{year}-01-01" for year in data.year])
        index = {"named": pd.Index(data.year), "dates": dates, "periods": dates.to_period("Y")}[kind]
        return data.drop(columns="year").set_axis(index)

    model, plain = rl.Model(indexed(years[:15]), "y ~ ."), rl.Model(years[:15], "y ~ . - year")
    assert (model.names, model.structure.kind) == (plain.names, "series")
    assert [found.code for found in model.findings] == [found.code for found in plain.findings]
    assert widths(rl.ols(model).predict(indexed(years[15:]))) == pytest.approx(
        widths(rl.ols(plain).predict(years[15:]))
    )


def test_the_levels_of_an_index_are_a_panels_keys(regions):
    data = regions.set_index(["region", "year"])
    assert rl.Model(data, "y ~ .").structure == rl.Model(regions, "y ~ a + b + c").structure
    model = rl.Model(data.rename_axis(["unit", "when"]), "y ~ .", time="when", group="unit")
    assert (model.names, model.structure.kind) == (("a", "b", "c"), "panel")
    assert rl.Model(regions.set_index("year", drop=False), "y ~ a").structure.time == "year"


def test_a_unit_whose_label_reads_as_missing_starts_from_its_own_last_row(regions, tmp_path):
    regions.replace("r0", "NA").to_csv(path := tmp_path / "regions.csv", index=False)
    (new := tmp_path / "new.csv").write_text("region,year,a\nNA,2012,9\n", encoding="utf-8")
    expected = rl.ols(rl.Model(regions, "y ~ a")).predict({"region": "r0", "year": 2012, "a": 9})
    assert widths(rl.ols(rl.Model(path, "y ~ a")).predict(new)) == pytest.approx(widths(expected))


def test_a_trend_is_carried_on_though_the_first_season_is_missing_later():
    months = np.delete(np.arange(20), 12)
    data = {
        "month": [f"{2020 + month // 12}-{month % 12 + 1:02d}" for month in months],
        "t": months + 1.0,
        "y": months + np.random.default_rng(0).standard_normal(len(months)),
    }
    fit = rl.ols(rl.Model(data, "y ~ t", time="month"))
    trend = fit.complete.baseline.last_row.columns["t"].cycle
    assert trend.after(np.arange(1, 7)).tolist() == [21, 22, 23, 24, 25, 26]
