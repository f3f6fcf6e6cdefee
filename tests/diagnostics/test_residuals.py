"""Residual diagnostics against R, statsmodels, real refits and identities."""

import subprocess
import sys
from itertools import pairwise

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson as statsmodels_durbin_watson
from support import AVIATION, REFERENCE, SMALL, column, expected, needs_reference

import ridgelab as rl
from ridgelab.data import Block, Column, Origin, Source
from ridgelab.estimators.registry import estimator_function, estimators_for
from ridgelab.fitting.diagnostics import durbin_watson
from ridgelab.fitting.diagnostics.normality import normal_plot, shapiro_wilk
from ridgelab.fitting.diagnostics.residuals import MAX_LISTED_ROWS

MEASURES = (
    "residual",
    "leverage",
    "studentized_internal",
    "studentized_external",
    "cooks_distance",
    "dffits",
)


def sample(n, p=3, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, p)) + random.normal(size=(n, 1))
    return x, 2 + x.sum(axis=1) + random.normal(size=n)


def diagnose(x, y, **options):
    return rl.residuals(rl.Model.from_arrays(x, y, **options))


def findings(result):
    return {finding.code: finding for finding in result.own_findings}


def overall_figures(result):
    tables = [*vars(result.tests).values(), *result.robust]
    return [value for table in tables for value in vars(table).values() if isinstance(value, int | float)]


def check_against_r(result, blocks):
    rows, influence = result.rows, blocks["influence"]
    assert_allclose(rows.fitted, blocks["ols"]["fitted"], rtol=1e-9)
    assert_allclose(rows.residual, blocks["ols"]["residuals"], rtol=1e-8)
    for name in MEASURES[1:]:
        assert_allclose(getattr(rows, name), influence[name.replace("distance", "d")], rtol=influence["rtol"])
    assert_allclose(rows.dfbetas, influence["dfbetas"], rtol=influence["rtol"])
    for kind in ("HC0", "HC1", "HC2", "HC3"):
        found = [getattr(term, kind.lower()) for term in result.robust]
        assert_allclose(found, blocks["robust_se"][kind], rtol=blocks["robust_se"]["rtol"])
    compared = {
        "durbin_watson": {
            "statistic": "statistic",
            "p_positive": "p_positive_autocorrelation",
            "p_value": "p_two_sided",
        },
        "breusch_pagan": {
            "statistic": "koenker",
            "p_value": "koenker_p",
            "original": "original",
            "original_p_value": "original_p",
            "df": "df",
        },
        "shapiro_wilk": {"statistic": "w", "p_value": "p"},
    }
    for test in compared.keys() & blocks.keys():
        for ours, theirs in compared[test].items():
            assert result.to_dict()[test][ours] == pytest.approx(
                blocks[test][theirs], rel=blocks[test]["rtol"]
            )


@needs_reference
@pytest.mark.parametrize("name", ["hald", "longley", "bodyfat", "aviation"])
def test_matches_r(name):
    blocks = expected(name)
    formula = f"{blocks['response']} ~ " + " + ".join(blocks["predictors"])
    check_against_r(rl.residuals(rl.Model(REFERENCE / blocks["file"], formula)), blocks)


@needs_reference
@pytest.mark.parametrize(("weights", "key"), [(None, "unweighted"), ("Day", "weighted_by_Day")])
def test_matches_r_with_a_factor_weights_and_missing_rows(weights, key):
    import pandas as pd

    blocks, data = expected("airquality"), pd.read_csv(REFERENCE / "data" / "airquality.csv")
    data["Month"] = pd.Categorical(data["Month"], blocks["month_levels"])
    result = rl.residuals(rl.Model(data, "Ozone ~ Solar_R + Wind + Temp + Month", weights=weights))
    check_against_r(result, blocks[key])
    assert set(result.rows.row) == set(range(1, 154)) - set(blocks["dropped_rows_1_based"])


@needs_reference
def test_webster_has_a_row_of_leverage_one():
    result = rl.residuals(rl.Model(REFERENCE / "data" / "webster.csv", "y"))
    assert findings(result)["leverage_one"]["rows"] == [1]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_matches_statsmodels(weighted, intercept):
    x, y = sample(40)
    weights = np.random.default_rng(1).uniform(0.2, 5, 40) if weighted else np.ones(40)
    data = {"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "y": y, "w": weights}
    formula = "y ~ a + b + c" + ("" if intercept else " - 1")
    result = rl.residuals(rl.Model(data, formula, weights="w" if weighted else None))
    design, roots = sm.add_constant(x) if intercept else x, np.sqrt(weights)
    peer = sm.OLS(y * roots, design * roots[:, None]).fit()
    influence, rows, tests = peer.get_influence(), result.rows, result.tests
    theirs = [peer.resid / roots, influence.hat_matrix_diag, influence.resid_studentized_internal]
    theirs += [influence.resid_studentized_external, influence.cooks_distance[0], influence.dffits[0]]
    assert_allclose([getattr(rows, name) for name in MEASURES], theirs, rtol=1e-9)
    assert_allclose(rows.dfbetas, influence.dfbetas, atol=1e-11)
    errors = [[term.hc0, term.hc1, term.hc2, term.hc3] for term in result.robust]
    assert_allclose(errors, np.transpose([peer.HC0_se, peer.HC1_se, peer.HC2_se, peer.HC3_se]), rtol=1e-10)
    assert_allclose(
        [term.p_value for term in result.robust], peer.get_robustcov_results("HC3", use_t=True).pvalues
    )
    assert_allclose(tests.durbin_watson.statistic, statsmodels_durbin_watson(peer.resid))
    for robust, ours in ((True, ("statistic", "p_value")), (False, ("original", "original_p_value"))):
        peer_test = het_breuschpagan(peer.resid, sm.add_constant(x), robust=robust)[:2]
        assert_allclose([getattr(tests.breusch_pagan, name) for name in ours], peer_test)
    assert_allclose([tests.jarque_bera.statistic, tests.jarque_bera.p_value], stats.jarque_bera(peer.resid))


@pytest.mark.parametrize("n", [4, 5, 6, 11, 12, 50, 5000])
def test_shapiro_wilk_matches_scipy(n):
    values = np.random.default_rng(n).standard_t(20, n)
    ours = shapiro_wilk(values)
    assert_allclose([ours.statistic, ours.p_value], stats.shapiro(values), rtol=1e-4)


@pytest.mark.parametrize(
    ("m", "n", "ratio"), [(1, 1, 0.3), (1, 2, 1e-6), (3, 8, 0.5), (200, 300, 0.9), (100, 100, 0.05)]
)
def test_exact_tail_matches_the_f_distribution_however_small(m, n, ratio):
    chance = durbin_watson._chance_negative(np.repeat([1 / m, -ratio / n], [m, n]))
    assert_allclose(chance, stats.f.cdf(ratio, m, n), rtol=1e-9)


def test_beta_approximation_meets_the_exact_p_value_at_the_limit(monkeypatch):
    x, y = sample(durbin_watson.MAX_EXACT)
    x[:, 0] = np.arange(len(x))
    exact = diagnose(x, y).tests.durbin_watson
    monkeypatch.setattr("ridgelab.fitting.diagnostics.residuals.MAX_EXACT", 0)
    approximate = diagnose(x, y).tests.durbin_watson
    assert (exact.method, approximate.method) == ("exact", "beta")
    assert approximate.p_positive == pytest.approx(exact.p_positive, abs=2e-4)


def test_beta_approximation_has_the_exact_moments():
    x, y = sample(600)
    design = sm.add_constant(x.cumsum(axis=0))
    steps = np.diff(np.linalg.qr(design, mode="complete")[0][:, 4:], axis=0)
    values = np.linalg.eigvalsh(steps.T @ steps) / 4
    mean, variance = values.mean(), 2 * values.var() / (len(values) + 2)
    total = mean * (1 - mean) / variance - 1
    test = diagnose(design[:, 1:], y).tests.durbin_watson
    assert_allclose(
        test.p_positive, stats.beta.cdf(test.statistic / 4, total * mean, total * (1 - mean)), rtol=1e-8
    )


@pytest.mark.parametrize("rows", [12, 400, 3000])
def test_counts_give_what_repeated_rows_give(rows):
    x, y = sample(rows)
    random = np.random.default_rng(2)
    counts, weights = random.integers(0, 5, rows), random.uniform(0.5, 2, rows)
    counted = diagnose(x, y, weights=weights, frequencies=counts)
    copies = np.repeat(np.arange(rows), counts)
    repeated = rl.residuals(
        rl.Model.from_arrays(x[copies], y[copies], weights=weights[copies]), all_rows=True
    )
    assert_allclose(overall_figures(counted), overall_figures(repeated), rtol=1e-8)
    for name in (*MEASURES, "dfbetas"):
        spread = np.repeat(getattr(counted.rows, name), counts[counts > 0], axis=0)
        assert_allclose(spread, getattr(repeated.rows, name), rtol=1e-8, atol=1e-13)
    assert "autocorrelation" not in findings(counted)


class Parts(Source):
    """A table in parts that are folded apart, as on a cluster."""

    origin = Origin("parts", "memory")

    def __init__(self, values, cuts):
        self.values, self.columns = values, tuple(Column(name, "number") for name in values)
        self.spans = list(pairwise([0, *sorted(cuts), len(values["y"])]))

    def blocks(self, wanted):
        for start, stop in self.spans:
            yield Block(start, stop - start, {name: self.values[name][start:stop] for name in wanted})

    def reduce_parts(self, wanted, work, merge):
        outcomes = [work(iter([block] if block.size else [])) for block in self.blocks(wanted)]
        while len(outcomes) > 1:
            outcomes[-2:] = [merge(*outcomes[-2:])]
        return outcomes[0]


@settings(max_examples=8)
@given(st.lists(st.integers(0, 6) | st.integers(0, 7000), max_size=8))
def test_no_figure_depends_on_the_partition(cuts):
    x, y = sample(7000, 2)
    y[::50] = np.nan
    values = {"a": x[:, 0].cumsum(), "b": x[:, 1], "y": y, "c": 1.0 + (np.arange(7000) % 4 == 0)}
    whole, cut = (
        rl.residuals(rl.Model(Parts(values, at), "y ~ a + b", frequencies="c")) for at in ([], cuts)
    )
    assert_allclose(overall_figures(cut), overall_figures(whole), rtol=1e-9)
    assert cut.rows.row.tolist() == whole.rows.row.tolist()


def test_long_data_keep_the_unusual_rows_and_a_sample():
    x, y = sample(30_000)
    x[12_344], y[20_000] = 300, 40
    model = rl.Model.from_arrays(x, y)
    short, full = rl.residuals(model), rl.residuals(model, all_rows=True)
    assert (short.complete, full.complete) == (False, True)
    assert len(short.rows) < MAX_LISTED_ROWS
    assert short.own_findings == full.own_findings
    assert findings(short)["influential_rows"]["rows"] == [12_345]
    assert 20_001 in findings(short)["outlying_rows"]["rows"]
    assert short.sample.row.tolist() == full.sample.row.tolist()
    assert np.diff(short.sample.row).max() < 50
    # The plots show the outlier, at the normal score that it has among all the rows.
    scores = normal_plot(short.sample.residual, short.sample.count)[0]
    top = stats.norm.ppf((len(y) - 0.375) / (len(y) + 0.25))
    assert scores[short.sample.row == 20_001] == pytest.approx([top])
    assert_allclose(short.tests.durbin_watson.statistic, statsmodels_durbin_watson(full.rows.residual))
    assert "--all-rows" in short.text()


def test_clean_large_samples_seldom_give_a_finding():
    assert sum(bool(diagnose(*sample(6000, seed=seed)).own_findings) for seed in range(20)) <= 3


def test_each_fault_is_found_and_worded():
    x, y = sample(300)
    errors = y - 2 - x.sum(axis=1)
    faults = {
        "autocorrelation": (np.convolve(errors, np.ones(4), "same"), "positively autocorrelated"),
        "unequal_variance": (errors * np.exp(x[:, 0] / 3), "HC3"),
        "non_normal": (errors**2, "not normal"),
    }
    for code, (noise, words) in faults.items():
        result = diagnose(x, x.sum(axis=1) + noise)
        assert code in findings(result)
        assert words in " ".join(result.text().split())


def test_ridge_influence_equals_refitting_without_each_row():
    x, y = sample(15)
    weights = np.linspace(0.5, 2, 15)
    result = rl.residuals(rl.Model.from_arrays(x, y, weights=weights), k=0.3)
    design = sm.add_constant(x)
    penalty = np.diag([0, *(0.3 * weights @ (x - np.average(x, axis=0, weights=weights)) ** 2)])

    def fitted(w):
        return design @ np.linalg.solve(design.T * w @ design + penalty, design.T * w @ y)

    without = np.array([fitted(weights * (np.arange(15) != row)) for row in range(15)])
    assert_allclose(result.rows.fitted, fitted(weights))
    assert_allclose(result.rows.deleted, y - without.diagonal())
    shifts = (without - fitted(weights)) ** 2 @ weights
    assert_allclose(result.rows.cooks_distance, shifts / (4 * result.fit.summary.sigma**2))
    record = result.to_dict()
    assert record["durbin_watson"]["p_value"] is record["rows"][0]["studentized_internal"] is None
    assert record["robust"] == []


def test_wide_ridge_has_leverages_that_sum_to_its_degrees_of_freedom():
    result = rl.residuals(rl.Model.from_arrays(*sample(10, 40)), k=0.5)
    assert result.rows.leverage.sum() == pytest.approx(1 + result.fit.summary.effective_df)
    assert "Deleted residual" in result.text()


def test_dependent_and_constant_terms_change_nothing():
    data = {**SMALL, "s": SMALL["a"] + SMALL["b"], "c": np.full(8, 0.1)}
    plain, padded = (rl.residuals(rl.Model(data, formula)) for formula in ("y ~ a + b", "y ~ a + b + s + c"))
    assert_allclose(overall_figures(padded)[:-16], overall_figures(plain))
    assert_allclose(padded.rows.dfbetas[:, :3], plain.rows.dfbetas)
    assert padded.to_dict()["rows"][0]["dfbetas"]["s"] is padded.to_dict()["robust"][3]["hc3"] is None


def test_origin_and_units_change_nothing():
    moved = {"a": SMALL["a"] / 3 + 1.7e9, "b": SMALL["b"] * 1e-40, "y": SMALL["y"] * 1e90}
    near = {**SMALL, "a": moved["a"] - 1.7e9}
    first, second = (rl.residuals(rl.Model(data, "y ~ a + b")).rows for data in (near, moved))
    for name in MEASURES[1:]:
        assert_allclose(getattr(second, name), getattr(first, name), rtol=1e-11)


def test_leverage_of_an_ill_conditioned_polynomial():
    x = np.linspace(10, 11, 20)
    result = rl.residuals(rl.Model({"x": x, "y": np.sin(40 * x)}, "y ~ poly(x, 4)"))
    with mpmath.workdps(60):
        design = mpmath.matrix([[mpmath.mpf(value) ** power for power in range(5)] for value in x])
        hat = design * (design.T * design) ** -1 * design.T
    assert_allclose(result.rows.leverage, [float(hat[i, i]) for i in range(20)], rtol=1e-8)


def test_a_row_alone_in_its_level_has_leverage_one():
    result = rl.residuals(rl.Model({**SMALL, "f": list("pppqqqqr")}, "y ~ a + f"))
    last = result.to_dict()["rows"][-1]
    assert findings(result)["leverage_one"]["rows"] == [8]
    assert (last["leverage"], last["residual"]) == (1, 0)
    assert last["cooks_distance"] is last["studentized_internal"] is None
    others = rl.residuals(
        rl.Model({"a": SMALL["a"][:7], "y": SMALL["y"][:7], "f": list("pppqqqq")}, "y ~ a + f")
    )
    assert [term.hc3 for term in result.robust[:-1]] == pytest.approx([term.hc3 for term in others.robust])
    assert np.isnan(result.robust[-1].hc3)


def test_an_exact_fit_has_no_tests():
    result = rl.residuals(rl.Model({**SMALL, "y": 0.1 * SMALL["a"] - 0.3 * SMALL["b"]}, "y ~ a + b"))
    assert list(findings(result)) == ["exact_fit"]
    assert column(result.to_dict()["rows"], "residual") == [0] * 8
    assert np.isnan(overall_figures(result)).all()
    assert "exact" in result.text()


def test_the_one_row_off_an_exact_line_is_an_outlier():
    y = 2 * SMALL["a"] + (SMALL["a"] == 3)
    result = rl.residuals(rl.Model({**SMALL, "y": y}, "y ~ a"))
    assert findings(result)["outlying_rows"]["rows"] == [3]
    assert "row 3 (∞)" in " ".join(result.text().split())


@settings(max_examples=40)
@given(
    st.lists(st.tuples(*[st.integers(0, 3)] * 3, st.sampled_from([0.25, 1, 2])), min_size=3, max_size=7),
    st.sampled_from(["y ~ 1", "y ~ a", "y ~ a - 1", "y ~ a * b", "y ~ factor(a) - 1"]),
    st.sampled_from([None, 0, 0.1]),
    st.sampled_from([{}, {"weights": "w"}, {"frequencies": "w"}]),
)
def test_any_small_table_gives_a_report_or_a_refusal(rows, formula, k, options):
    data = dict(zip("abyw", np.array(rows, dtype=float).T, strict=True))
    try:
        result = rl.residuals(rl.Model(data, formula, **options), k=k)
    except rl.RidgelabError:
        return
    assert "nan" not in result.text().split()
    assert column(result.to_dict()["rows"], "row") == list(range(1, len(rows) + 1))


@pytest.mark.parametrize("method", [name for name in estimators_for("gaussian") if name != "ols"])
def test_any_estimator_has_residuals(method):
    model = rl.Model(AVIATION, "y ~ . - year")
    result, fit = rl.residuals(model, method=method), estimator_function(method)(model)
    assert_allclose(result.rows.residual, fit.residuals, rtol=1e-7)
    assert result.to_dict() == rl.residuals(fit).to_dict()
    assert "leverage_one" not in [finding.code for finding in result.findings]
    assert result.text()


def test_the_leverages_of_a_filter_are_the_diagonal_of_its_hat_matrix():
    def fitted(y):
        return rl.liu(rl.Model({**SMALL, "y": y}, "y ~ a + b"), d=0.3).fitted

    diagonal = [(fitted(SMALL["y"] + unit) - fitted(SMALL["y"])) @ unit for unit in np.eye(8)]
    assert_allclose(rl.residuals(rl.Model(SMALL, "y ~ a + b"), method="liu", d=0.3).rows.leverage, diagonal)


@pytest.mark.parametrize("name", ["residuals", "qq", "influence", "sequence"])
def test_figures_are_drawn(name, tmp_path):
    path = rl.residuals(rl.Model(AVIATION, "y ~ . - year")).save(tmp_path / "figure.svg", figure=name)
    assert "<svg" in path.read_text(encoding="utf-8")


def test_the_command_does_without_scipy_stats():
    script = f"""
import sys
from ridgelab.cli import main
assert main(["residuals", {str(AVIATION)!r}, "y ~ . - year", "--lang", "en"]) == 0
assert "scipy.stats" not in sys.modules
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert b"row 11" in run.stdout


@pytest.mark.parametrize("n", [12, 6000])
@pytest.mark.parametrize("typed", [1e3, 1e7, 1e11])
def test_a_gross_outlier_is_studentized_by_the_other_rows(n, typed):
    x, y = sample(n)
    weights, others = np.linspace(0.5, 2, n), np.arange(n) != 4
    y[4] = typed
    rows = rl.residuals(rl.Model.from_arrays(x, y, weights=weights)).rows
    design = sm.add_constant(x)
    peer = sm.WLS(y[others], design[others], weights[others]).fit()
    error = np.sqrt(peer.scale / weights[4] + design[4] @ peer.cov_params() @ design[4])
    expected = (typed - design[4] @ peer.params) / error
    assert rows.studentized_external[rows.row == 5] == pytest.approx(expected, rel=1e-4)
