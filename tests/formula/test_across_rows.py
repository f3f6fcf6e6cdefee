"""center, scale, lag and diff, against pandas and plain arithmetic."""

import json

import numpy as np
import pandas as pd
import pytest
from support import leaves

import ridgelab as rl
from ridgelab.data import Block, open_source
from ridgelab.model.formula.saved import design_from_dict, design_to_dict

RNG = np.random.default_rng(3)
SERIES = pd.DataFrame({"year": range(2001, 2013), "x": RNG.uniform(1, 9, 12), "y": RNG.uniform(1, 9, 12)})
PANEL = pd.concat(
    [SERIES.assign(g=name, x=RNG.uniform(1, 9, 12), y=RNG.uniform(1, 9, 12)) for name in ("A", "B", "C")],
    ignore_index=True,
)


def reloaded(design):
    return design_from_dict(json.loads(json.dumps(design_to_dict(design), allow_nan=False)))


def new_matrix(design, **columns):
    """From the design and from its saved form, which must agree."""
    found = []
    for each in (design, reloaded(design)):
        source = open_source(columns)
        ready = each.for_new_rows(source)
        block = next(source.blocks(ready.predictor_inputs or {next(iter(columns)): "text"}))
        found.append(ready.matrix(block)[0])
    np.testing.assert_array_equal(*found)
    return found[0]


def test_centres_are_those_of_the_rows_used_and_stay_so_for_new_rows():
    data = SERIES.assign(g=["a", "b", None] * 4)
    data.loc[0, "y"] = np.nan
    logs = np.log(data.dropna().x)
    model = rl.Model(data, "y ~ Centre(log(x))^2 + scale(x) + center(center(x)^2) + g")
    assert model.names[:2] == ("center(log(x))^2", "scale(x)")
    x = data.dropna().x
    square = (x - x.mean()) ** 2
    wanted = np.column_stack([(logs - logs.mean()) ** 2, (x - x.mean()) / x.std(), square - square.mean()])
    np.testing.assert_allclose(model.all_rows().x[:, :3], wanted, atol=1e-13)
    np.testing.assert_allclose(
        new_matrix(model.design, x=[100.0], g=["a"])[0, :2],
        [(np.log(100) - logs.mean()) ** 2, (100 - x.mean()) / x.std()],
    )


def test_centres_are_weighted_and_add_across_blocks():
    size = 70_000
    x, f = 1e9 + np.arange(size) / 7, RNG.integers(0, 4, size)
    data = {"x": x, "y": RNG.normal(size=size), "f": f}
    (centre,) = rl.Model(data, "y ~ scale(x)", frequencies="f").design.centres.values()
    np.testing.assert_allclose(centre, [np.repeat(x, f).mean(), np.repeat(x, f).std(ddof=1)], rtol=1e-10)
    (centre,) = rl.Model(data, "y ~ center(x)", weights="f").design.centres.values()
    assert centre.mean == pytest.approx(np.average(x, weights=f), rel=1e-14)


@pytest.mark.parametrize("seed", range(3))
def test_lags_follow_time_within_groups_and_stop_at_gaps(seed):
    data = PANEL.sample(frac=0.9, random_state=seed).reset_index(drop=True)
    full = data.set_index(["g", "year"]).reindex(pd.MultiIndex.from_frame(PANEL[["g", "year"]]))
    back = full.groupby("g").shift
    wanted = pd.concat([back(2).x, back(1).y * full.x, np.log(full.y / back(1).y)], axis=1)
    wanted = wanted.loc[list(zip(data.g, data.year, strict=True))].reset_index(drop=True).dropna()
    model = rl.Model(data, "diff(log(y)) ~ lag(x, 2) + lag(y):x")
    rows = model.all_rows()
    assert list(rows.numbers) == list(wanted.index + 1) == list(model.places.numbers)
    np.testing.assert_allclose(np.column_stack([rows.x, rows.y]), wanted, atol=1e-14)
    assert [found.reason for found in model.findings if found.code == "rows_left_out"] == [
        "no_earlier_period"
    ]
    assert model.design.lags_response == (False, True)
    assert model.design.variables == (("x",), ("y", "x"))


def test_functions_nest():
    x = SERIES.x
    model = rl.Model(SERIES, "y ~ diff(diff(x)) + diff(x, 3) + center(lag(x)) + factor(lag(x) > 5) + year^2")
    wanted = [x.diff().diff(), x.diff(3), x.shift() - x.shift()[3:].mean(), x.shift() > 5]
    np.testing.assert_allclose(model.all_rows().x[:, :4], np.column_stack(wanted)[3:], atol=1e-13)
    assert model.design.variables[-1] == ("year",)
    assert rl.Model(SERIES, model.design.formula).names == model.names


def test_new_rows_follow_the_last_observed_and_each_other():
    design = rl.Model(SERIES, "y ~ lag(y) + lag(x, 2) + diff(x)").design
    x, y = SERIES.x.to_numpy(), SERIES.y.to_numpy()
    np.testing.assert_allclose(
        new_matrix(design, year=["2014年", "2013年", "2020年"], x=[30, 20, 1]),
        [[np.nan, x[-1], 10], [y[-1], x[-2], 20 - x[-1]], [np.nan] * 3],
    )
    assert new_matrix(design, year=[2013, 2014], x=[1, 2], y=[7, None])[1, 0] == 7
    assert new_matrix(design, year=[2013, 2013], x=[1, 2])[:, 0].tolist() == [y[-1]] * 2
    with pytest.raises(rl.RidgelabError, match="Row 3 needs 'x'"):
        new_matrix(design, year=[2013, 2013, 2014], x=[1, 2, 3])
    with pytest.raises(rl.RidgelabError, match="find their place: year"):
        new_matrix(design, x=[1.0])


def test_new_rows_of_a_panel_and_of_rows_in_order():
    last = PANEL[PANEL.year == 2012].set_index("g").x
    found = new_matrix(rl.Model(PANEL, "y ~ lag(x)").design, year=[2013] * 3, g=["c", "A", "Z"])
    np.testing.assert_array_equal(found[:, 0], [last.C, last.A, np.nan])
    design = rl.Model(PANEL, "y ~ lag(x)", time="rows", group="g").design
    assert new_matrix(design, g=["B", "A", "B"], x=[1, 2, 3])[:, 0].tolist() == [last.B, last.A, 1]


def test_a_lag_may_come_from_a_row_that_the_condition_leaves_out():
    model = rl.Model(PANEL, "y ~ lag(x)", where="g == B and year between 2005 and 2010")
    x = PANEL[PANEL.g == "B"].x.to_numpy()
    assert (model.structure.kind, model.all_rows().x[:, 0].tolist()) == ("series", x[3:9].tolist())
    assert new_matrix(model.design, year=[2011]).tolist() == [[x[9]]]
    assert rl.Model(PANEL, "y ~ lag(x)", where="year == 2002").n == 3


@pytest.mark.parametrize(
    ("formula", "options", "code"),
    [
        ("y ~ lag(x)", {"time": "none"}, "needs_time"),
        ("y ~ lag(x, -1)", {}, "argument_count"),
        ("y ~ lag(x, 1.5)", {}, "argument_count"),
        ("y ~ diff(x, 0)", {}, "argument_count"),
        ("y ~ center(x, 1)", {}, "argument_count"),
        ("y ~ x:center(3)", {}, "term_in_expression"),
        ("y ~ diff(y)", {}, "response_as_predictor"),
        ("y ~ lag(x, 50)", {}, "no_complete_rows"),
        ("y ~ scale(x > 0)", {}, "constant_scaled"),
        ("y ~ " + "diff(" * 30 + "x" + ")" * 30, {}, "formula_too_deep"),
        ("y ~ x", {"where": "lag(x) > 1"}, "needs_linear_model"),
    ],
)
def test_what_cannot_be_computed_is_refused(formula, options, code):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.Model(SERIES, formula, **options)
    assert caught.value.code == code


def test_a_damaged_centre_or_past_is_refused_or_harmless():
    saved = design_to_dict(rl.Model(PANEL, "y ~ scale(x) + lag(x)").design)
    refused = 0
    for path, _ in leaves({key: saved[key] for key in ("centres", "past")}):
        for value in (None, "text", [], -1):
            holder = damaged = json.loads(json.dumps(saved))
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = value
            try:
                design = design_from_dict(damaged).for_new_rows(open_source({"year": [2013], "g": ["A"]}))
                assert design.matrix(Block(0, 1, {"x": np.ones(1)}))[0].shape == (1, 2)
            except rl.RidgelabError:
                refused += 1
    assert refused > 40
