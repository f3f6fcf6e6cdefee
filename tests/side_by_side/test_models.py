"""Models side by side, against statsmodels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import AVIATION, codes

import ridgelab as rl
from ridgelab import report
from ridgelab.cli import main
from ridgelab.report.document import Number, WithError

INPUTS = Path(__file__).parent / "inputs"

_rng = np.random.default_rng(3)
DATA = pd.DataFrame(_rng.normal(5, 1, (60, 3)), columns=list("abc")).assign(g=list("pqr") * 20)
DATA["y"] = 2 * DATA.a + DATA.b + _rng.normal(size=60)
HOLED = DATA.assign(b=DATA.b.mask(DATA.index % 9 == 0), c=DATA.c.mask(DATA.index == 4))


def pairs(result):
    return [(change.against, change.model) for change in result.changes]


def test_every_model_has_the_rows_that_all_can_use():
    formulas = ["y ~ a", "y ~ a + b", "y ~ a*b + g", "y ~ a + c"]
    result, peers = rl.models(HOLED, formulas), [smf.ols(each, HOLED.dropna()).fit() for each in formulas]
    for fit, peer in zip(result.to_dict()["models"], peers, strict=True):
        assert (fit["summary"]["n"], fit["summary"]["r_squared"]) == (52, pytest.approx(peer.rsquared))
    assert pairs(result) == [(1, 2), (2, 3), (1, 4)]
    for change in result.changes:
        small, large = peers[change.against - 1], peers[change.model - 1]
        assert (change.f_change, change.p_change, change.df_change) == pytest.approx(
            large.compare_f_test(small)
        )
        assert change.r_squared_change == pytest.approx(large.rsquared - small.rsquared)
    assert "rows_left_out" not in codes(result.models[0]) and "rows_of_other_models" in codes(
        result.models[0]
    )


def test_centres_are_those_of_the_shared_rows():
    first = rl.models(HOLED, ["y ~ center(a)", "y ~ b + c"]).models[0]
    assert first.intercept == pytest.approx(HOLED.dropna().y.mean())


@pytest.mark.parametrize("time", [None, "rows"])
def test_a_lag_still_comes_from_a_row_that_is_left_out(time):
    data = DATA.assign(year=range(1950, 2010))
    fit = rl.models(data, ["y ~ lag(y)", "y ~ lag(a, 3)"], time=time).models[0]
    assert fit.summary.n == 57
    assert fit.slopes[0] == pytest.approx(np.polyfit(data.y[2:-1], data.y[3:], 1)[0])


@pytest.mark.parametrize(("first", "second", "nested"), [
    ("y ~ a + b", "y ~ center(a)*center(b)", True),
    ("y ~ I(a + b)", "y ~ a + b", True),
    ("y ~ a + b", "y ~ a", True),
    ("y ~ a", "y ~ b + c", False),
    ("y ~ a", "y ~ log(a) + b", False),
    ("y ~ a", "y ~ a + I(2*a)", False),
    ("y ~ a", "log(y) ~ a + b", False),
    ("y ~ a - 1", "y ~ a + b", False),
    ("y ~ center(a):center(b)", "y ~ a:b + c", False),
    ("y ~ 1", "y ~ a", True),
])  # fmt: skip
def test_a_change_is_given_only_where_models_nest(first, second, nested):
    assert pairs(rl.models(DATA, [first, second])) == ([(1, 2)] if nested else [])


def test_fits_stand_as_they_are(tmp_path):
    small, large = (rl.ols(rl.Model(DATA, formula)) for formula in ("y ~ a", "y ~ a + b"))
    other_rows, ridge = (
        rl.ols(rl.Model(HOLED, "y ~ a + b + c")),
        rl.ridge(rl.Model(DATA, "y ~ a + b + c"), k=0.1),
    )
    result = rl.models([small.save(tmp_path / "small.json"), large, other_rows, ridge])
    assert pairs(result) == [(1, 2)] and "fits_on_other_rows" in codes(result)
    assert result.to_dict()["models"][3] == ridge.to_dict()
    assert (
        pairs(rl.models([small, rl.ols(rl.Model(DATA.assign(a=DATA.a.to_numpy()[::-1]), "y ~ a + b"))])) == []
    )


def starred(result):
    """The first cell of each row of the table that has a star, with the star's column."""
    (table,) = report.build(result, "en").tables
    cells = ((row[0], at, cell) for row in (*table.rows, *table.foot) for at, cell in enumerate(row))
    shown = ((name, at, cell.estimate if isinstance(cell, WithError) else cell) for name, at, cell in cells)
    return [(name, at) for name, at, cell in shown if isinstance(cell, Number) and cell.mark]


def table_of(result):
    (table,) = report.build(result, "en").tables
    return {row[0]: row[1:] for row in table.rows}


def test_a_star_is_the_verdict_s_and_stands_on_what_it_tested():
    plain = rl.models(DATA, ["y ~ a", "y ~ a + b"])
    assert {name for name, _ in starred(plain)} == {"a", "b", "(Constant)", "p of the change"}
    assert {name for name, _ in starred(rl.models(AVIATION, ["y ~ . - year"]))} == {
        f"{name}, as tested" for name in ("x1", "x2", "x4", "x5")
    }
    ridge = rl.models([rl.ridge(rl.Model(DATA, "y ~ a + b"), k=0.1)])
    assert {name for name, _ in starred(ridge)} == {"a, as tested", "b, as tested"}
    tested = table_of(ridge)["a, as tested"][0].estimate.value
    assert tested == pytest.approx(smf.ols("y ~ a + b", DATA).fit().params["a"])


def test_the_error_under_a_cluster_test_s_star_is_clustered():
    data = DATA.assign(school=np.arange(len(DATA)) % 12)
    shown, clustered, classical = (
        str(table_of(rl.models(data, ["y ~ a"], group="school", errors=errors))["a"][0].error)
        for errors in (None, "cluster", "classical")
    )
    assert shown == clustered != classical


def test_sampling_weights_do_not_shrink_the_error_in_brackets():
    data = DATA.assign(w=np.linspace(100.5, 900.25, len(DATA)))
    error = table_of(rl.models(data, ["y ~ a"], frequencies="w"))["a"][0].error.value
    peer = smf.wls("y ~ a", data, weights=data.w)
    assert error == pytest.approx(max(peer.fit().bse["a"], peer.fit(cov_type="HC3").bse["a"]))


def test_a_sign_that_the_test_reverses_has_no_star():
    rows = table_of(rl.models(INPUTS / "sign-flips.csv", ["y ~ x"]))
    shown = [(str(rows[name][0].estimate), rows[name][0].estimate.mark) for name in ("x", "x, as tested")]
    assert shown == [("1.959", ""), ("−1.553", "**")]


def test_independent_rows_have_the_robust_test_s_stars_even_in_a_saved_fit(tmp_path):
    path = INPUTS / "unequal-variance.csv"
    fit = rl.ols(rl.Model(path, "y ~ x"))
    peer = smf.ols("y ~ x", pd.read_csv(path)).fit(cov_type="HC3", use_t=True).pvalues["x"]
    assert fit.terms[1].p_value < 0.01 < 0.5 < peer
    for result in (rl.models(path, ["y ~ 1", "y ~ x"]), rl.models([fit.save(tmp_path / "fit.json")])):
        assert result.to_dict()["stars"][-1]["terms"][1]["p_value"] == pytest.approx(peer)
        assert {name for name, _ in starred(result)} <= {"(Constant)"}


@pytest.mark.parametrize(
    ("name", "errors", "said"),
    [
        ("unequal-variance", "classical", "for x (p = 0.53"),
        ("sign-flips", "newey-west", "-1.55 for x (p < 0.001)"),
    ],
)
def test_named_errors_earn_the_stars_and_a_verdict_that_differs_is_told(name, errors, said):
    result = rl.models(INPUTS / f"{name}.csv", ["y ~ x"], errors=errors)
    assert ("x", 1) in starred(result) and list(table_of(result)) == ["x", "(Constant)"]
    assert "verdict_differs" in codes(result) and said in " ".join(result.text(lang="en").split())
    assert "verdict_differs" not in codes(rl.models(DATA, ["y ~ a"], errors="hc3"))


def test_one_term_spelled_two_ways_has_one_row():
    rows = table_of(rl.models(DATA, ["y ~ a*b + ln(c)", "y ~ b*a + log(c)", "y ~ I(b*a) + I(ln(c))"]))
    assert list(rows) == ["a", "b", "ln(c)", "a:b", "(Constant)"]
    assert all(rows["a:b"]) and all(rows["ln(c)"])
    assert list(table_of(rl.models(DATA, ["y ~ ln(c) + log(c)"]))) == ["ln(c)", "log(c)", "(Constant)"]


def test_the_command_with_robust_errors(tmp_path, capsys):
    DATA.to_csv(path := tmp_path / "data.csv", index=False)
    assert (
        main(["models", str(path), "y ~ a", "y ~ a + b", "--errors", "hc3", "--where", "c > 4", "--json"])
        == 0
    )
    errors = [row["std_error"] for row in json.loads(capsys.readouterr().out)["models"][1]["terms"]]
    assert errors == pytest.approx(smf.ols("y ~ a + b", DATA[DATA.c > 4]).fit(cov_type="HC3").bse.tolist())


def test_blocks_print_the_same_table():
    blocks = report.build(rl.ols(rl.Model(DATA, "y ~ a + b"), blocks=["a"], errors="hc3"), "en").tables
    (table,) = report.build(rl.models(DATA, ["y ~ a", "y ~ a + b"], errors="hc3"), "en").tables

    def texts(table):
        return [(row[0], str(row[2].estimate), str(row[1] and row[1].error)) for row in table.rows]

    (same,) = (each for each in blocks if each.foot and each.columns == table.columns)
    assert texts(same) == texts(table) and "ΔR²" in [row[0] for row in same.foot]
    assert any({"Step", "Beta", "VIF"} <= {column.title for column in each.columns} for each in blocks)


@pytest.mark.parametrize("arguments", [(DATA,), (DATA, []), (["y ~ a"],), (DATA, [3])])
def test_what_is_no_model_is_refused(arguments):
    with pytest.raises(rl.OptionError):
        rl.models(*arguments)
