"""Errors, verdicts, Mundlak's test and random effects with absorbed effects, against typed dummies."""

import numpy as np
import pytest
import statsmodels.api as sm
from support import REFERENCE, codes, expected, needs_reference
from textbook import cluster_p, dummies, matrix, panel, taken

import ridgelab as rl
from ridgelab.inference import clusters, held, leverage
from ridgelab.inference.random_effects import mundlak, random_effects
from ridgelab.inference.verdicts import variable_tests, verdict_findings

BOTH = ["g", "year"]


def firms(groups=12, years=7, present=0.85):
    data = panel(groups, years, present)
    rng, unit = np.random.default_rng(1), np.unique(data["g"], return_inverse=True)[1]
    data |= {"w": rng.uniform(1, 3, len(unit)), "region": unit % 6, "sector": unit % 2, "one": 0 * unit + 1}
    data |= {"moved": (unit + (data["year"] > 1903) * (unit % 3 == 0)) % 6, "size": np.sin(unit)}
    return data | {"sector:year": data["sector"] * 10000 + data["year"]}


def model_of(data, formula="y ~ a + a^2 + b", **keywords):
    columns = {name: values for name, values in data.items() if ":" not in name}
    return rl.Model(columns, formula, **{"time": "year", "group": "g", "absorb": BOTH} | keywords)


def with_dummies(data, absorb):
    return np.column_stack([data["a"], data["a"] ** 2, data["b"], *(dummies(data[name]) for name in absorb)])


def found(model):
    return [each.code for each in verdict_findings(model)]


def check_cr2(data, absorb=BOTH, cluster="g", tolerance=1e-8):
    roots = np.sqrt(data["w"])
    direct = with_dummies(data, absorb) * roots[:, None], data["y"] * roots, data[cluster]
    a, b = variable_tests(model_of(data, absorb=absorb, cluster=cluster, weights="w"))
    wanted = cluster_p([0, 1], *direct), cluster_p([2], *direct)
    assert (a.p_value, b.p_value) == pytest.approx(wanted, rel=tolerance)


@pytest.mark.parametrize("absorb", [BOTH, ["g"], ["year"], ["g", "sector:year"], ["sector", "year"]])
@pytest.mark.parametrize("cluster", ["g", "region", "moved", "year"])
def test_cr2_is_that_of_the_dummies(absorb, cluster):
    check_cr2(firms(), absorb, cluster)


def test_long_groups():
    check_cr2(firms(5, 85))


def test_many_groups_by_the_series_and_from_files(monkeypatch):
    data = firms(130, 4, 0.97)
    data["b"][0] = 1e4  # One group has nearly all of the leverage.
    monkeypatch.setattr(held, "MAX_HELD_CELLS", 100)
    check_cr2(data, tolerance=1e-7)


def test_past_the_limit_of_levels_the_leverage_is_near(monkeypatch):
    monkeypatch.setattr(leverage, "MAX_EXACT_LEVELS", 0)
    check_cr2(firms(30), tolerance=2e-3)


@pytest.mark.parametrize(
    ("cluster", "levels"), [("g", ["year"]), ("region", ["year"]), ("year", ["g"]), ("moved", BOTH)]
)
def test_cr1_counts_the_levels_that_are_not_nested(cluster, levels):
    data = firms()
    x, groups = with_dummies(data, BOTH), np.unique(data[cluster], return_inverse=True)[1]
    raw = sm.WLS(data["y"], x[:, :-1], data["w"]).fit(
        cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False}
    )
    n, count, k = len(x), groups.max() + 1, 4 + sum(len(set(data[name])) - 1 for name in levels)
    fit = rl.ols(model_of(data, weights="w"), errors="cr1", cluster=cluster)
    errors = raw.bse[:3] * np.sqrt(count / (count - 1) * (n - 1) / (n - k))
    assert [row.std_error for row in fit.terms[1:]] == pytest.approx(errors, rel=1e-9)
    assert (fit.tables.errors.cluster, fit.tables.errors.df_residual) == (cluster, count - 1)


@pytest.mark.parametrize("kind", ["hc1", "hc3"])
@pytest.mark.parametrize("absorb", [BOTH, ["g"]])
def test_robust_errors_are_those_of_the_dummies(kind, absorb):
    data = firms()
    x = with_dummies(data, absorb)
    peer = sm.WLS(data["y"], x[:, :-1] if absorb == BOTH else x, data["w"]).fit(cov_type=kind.upper())
    fit = rl.ols(model_of(data, absorb=absorb, weights="w"), errors=kind)
    assert [row.std_error for row in fit.terms[1:]] == pytest.approx(peer.bse[:3], rel=1e-9)


@pytest.mark.parametrize("kind", ["hc1", "cr1"])
def test_frequencies_are_repeated_rows(kind):
    data = firms()
    data["n"] = data["w"].astype(int)
    repeated = taken(data, np.repeat(np.arange(len(data["n"])), data["n"]))
    counted, plain = (
        rl.ols(model_of(rows, time="none", frequencies=n), errors=kind).columns.std_error
        for rows, n in ((data, "n"), (repeated, None))
    )
    assert counted == pytest.approx(plain, rel=1e-9)


def test_the_table_names_its_errors_and_has_their_stars():
    data = firms()
    text = str(rl.ols(model_of(data | {"y": data["y"] + 9 * data["b"]}), errors="cr1", cluster="region"))
    words = " ".join(text.split())
    assert "CR1 standard errors, clustered in 6 groups" in words
    assert ("The groups are by region." in words, "**" in words, "Cluster-robust" in words) == (
        True,
        True,
        False,
    )


def test_clusters_that_cannot_serve():
    data = firms()
    data["gaps"] = np.where(data["region"] == 1, np.nan, data["region"])
    for cluster, code in (("gaps", "cluster_missing"), ("one", "one_group"), ("nowhere", "unknown_column")):
        with pytest.raises(rl.RidgelabError) as error:
            rl.ols(model_of(data), errors="cr1", cluster=cluster)
        assert error.value.code == code
    assert variable_tests(model_of(data, cluster="sector"))[0].reason == "too_few_groups"


def test_lags_run_within_the_unit_whatever_the_clusters():
    own, coarse = (rl.ols(model_of(firms(), "y ~ lag(a)", cluster=each)) for each in ("g", "region"))
    assert coarse.slopes == pytest.approx(own.slopes)
    assert (own.tables.errors.groups, coarse.tables.errors.groups) == (12, 6)


def test_a_study_takes_a_cluster_and_keeps_its_classical_tables():
    model = model_of(firms(), "y ~ a + b")
    study, clustered = rl.analyze(model, cluster="region", method="ols"), rl.ols(model, cluster="region")
    assert [row.p_value for row in study.effects] == pytest.approx(clustered.columns.p_value[1:])
    for fit in (study.ols, study.fit):
        assert fit.columns.p_value == pytest.approx(rl.ols(model).columns.p_value)


def test_what_varies_with_time_alone_gets_no_verdict_from_the_units():
    data = firms()
    data |= {"rate": np.sin(data["year"]), "near": np.cos(data["year"]) + data["c"] / 100}
    rows = variable_tests(model_of(data, "y ~ a + rate + near", absorb=["g"], weights="w"))
    assert [row.reason for row in rows] == [None, "function_of_time", None]


def test_what_the_author_is_told():
    data = firms()
    assert [row.reason for row in variable_tests(model_of(data, "y ~ a + size"))] == [None, "absorbed"]
    assert found(model_of(data)) == found(model_of(data, absorb=["g", "sector:year"])) == []
    assert found(model_of(data, "y ~ a + factor(year)", absorb=["g"])) == ["no_verdict"]
    assert found(model_of(data, absorb=["g"])) == ["no_period_effects"]
    assert "no_period_effects" in codes(rl.ols(model_of(data, absorb=["g"]), errors="cr1"))
    assert "no_verdict" in codes(rl.ridge(model_of(data, "y ~ a + lag(y)"), 0.1))
    assert found(model_of(data, cluster="region")) == ["clustered_by"]
    assert found(model_of(data, cluster="moved")) == ["clustered_by", "clusters_split_units"]


@pytest.mark.parametrize(
    "formula", ["y ~ a + lag(y)", "diff(y) ~ a + lag(diff(y))", "y ~ a + diff(lag(y))", "y ~ a + last"]
)
@pytest.mark.parametrize("groups", [2, 8])
def test_a_lagged_response_beside_the_units_effects_gets_no_verdict(formula, groups):
    data = firms(groups, 14, 1.0)
    data = taken(data, np.lexsort((data["year"], data["g"])))
    data["last"] = np.where(data["year"] > 1900, np.roll(data["y"], 1), np.nan)
    assert {row.reason for row in variable_tests(model_of(data, formula))} == {"nickell_bias"}
    assert groups == 2 or variable_tests(model_of(data, formula, absorb=["year"]))[0].verdict
    for rows in (data, taken(data, np.argsort(data["year"]))):
        assert "no_verdict" in codes(rl.ols(model_of(rows, formula), errors="cr1"))
    assert "no_verdict" not in codes(rl.ols(model_of(data), errors="cr1"))


@pytest.mark.parametrize("years", [2, 3])
def test_two_periods_allow_no_test_of_unequal_variance(years):
    found = rl.residuals(model_of(firms(30, years, 1.0)))
    assert np.isnan(found.tests.breusch_pagan.p_value) == ("Breusch" not in str(found)) == (years == 2)


@pytest.mark.parametrize(("groups", "reason"), [(2, "two_groups"), (4, "few_groups")])
def test_few_units_keep_their_own_tests(groups, reason):
    data = firms(groups, 20, 1.0)
    absorbed = variable_tests(model_of(data, "y ~ a + b + c"))[0]
    typed = variable_tests(model_of(data, "y ~ a + b + c + g", absorb="none"))[0]
    assert (absorbed.reason, absorbed.p_value) == (reason, pytest.approx(typed.p_value))


def test_rows_with_no_time_are_clustered_by_what_they_absorb():
    data = {name: firms()[name] for name in "abyg"}
    model = rl.Model(data, "y ~ a + b", absorb=["g"])
    x = np.column_stack([matrix(data, "ab"), dummies(data["g"])])
    assert variable_tests(model)[0].p_value == pytest.approx(cluster_p([0], x, data["y"], data["g"]))


def unit_means(data, columns):
    each = dummies(data["g"])
    return each @ ((each.T * data["w"]) @ columns / (data["w"] @ each)[:, None])


@pytest.mark.parametrize("cluster", ["g", "half"])
def test_mundlaks_test_is_htz_of_the_means_in_the_pooled_model(cluster, monkeypatch):
    data = firms(24, 5, 0.9)
    data["half"] = np.unique(data["g"], return_inverse=True)[1] // 2
    x = np.column_stack([matrix(data, "ab"), dummies(data["year"])])
    pooled, roots = np.column_stack([unit_means(data, x), x, data["size"]]), np.sqrt(data["w"])
    model = model_of(data, "y ~ a + size + b", weights="w", cluster=cluster)
    wanted = cluster_p([0, 1], pooled * roots[:, None], data["y"] * roots, data[cluster])
    assert (mundlak(model).p_value, mundlak(model).df) == (pytest.approx(wanted, rel=1e-8), 2)
    exact = mundlak(model).df_residual
    monkeypatch.setattr(clusters, "_EXACT_ORDER", 0)
    assert 0.5 < mundlak(model).df_residual / exact < 1


def test_where_mundlaks_test_does_not_exist():
    data = firms(24)
    assert mundlak(model_of(data))
    assert mundlak(model_of(data, absorb=["year"])) is mundlak(model_of(data, cluster="moved")) is None
    assert mundlak(model_of(firms(12, 10, 0.8))) is None  # The periods' means use up the units.
    assert mundlak(model_of(data, "y ~ a + lag(y)")) is mundlak(model_of(firms(2, 20))) is None


def test_random_effects_are_generalized_least_squares():
    data = firms(20)
    data |= {"price": np.cos(data["year"]), "y": data["y"] + 1000}
    fit = random_effects(model_of(data, "y ~ a + size + price + b", weights="w"))
    covariance = np.diag(fit.sigma**2 / data["w"]) + fit.sigma_unit**2 * (data["g"][:, None] == data["g"])
    x = np.column_stack([matrix(data, ["a", "size", "b"]), dummies(data["year"])])
    peer, (_, a, size, price, b) = sm.GLS(data["y"], x, covariance).fit(), fit.terms
    assert [row.estimate for row in (a, size, b)] == pytest.approx(peer.params[:3], rel=1e-8)
    assert [row.std_error for row in (a, size, b)] == pytest.approx(peer.bse[:3], rel=1e-8)
    assert np.isnan(price.estimate)


@needs_reference
@pytest.mark.parametrize(("name", "unit"), [("Produc", "state"), ("EmplUK", "firm")])
@pytest.mark.parametrize("ways", ["twoway", "oneway"])
def test_the_teaching_panels_agree_with_r(name, unit, ways):
    known = expected("panel")[name]
    path, absorb = REFERENCE / "data" / f"{name.lower()}.csv", [unit, "year"][: 1 + (ways == "twoway")]
    model, known = rl.Model(path, known["formula"], absorb=absorb, group=unit), known[ways]

    def same(rows, field, values):
        assert [getattr(row, field) for row in rows] == pytest.approx(
            list(values.values())[-len(rows) :], 1e-8
        )

    cr1, test, random = rl.ols(model, errors="cr1"), mundlak(model), random_effects(model)
    same(cr1.terms[1:], "std_error", known["se_cr1"])
    same(cr1.terms[1:], "p_value", known["p_cr1_t_Gminus1"])
    same(rl.ols(model, errors="cluster").terms[1:], "std_error", known["se_cr2"])
    same(variable_tests(model), "test_df", known["df_satt"])
    same(variable_tests(model), "p_value", known["p_satt"])
    htz = [known["mundlak"][f"htz_{each}"] for each in ("F", "df", "p")]
    assert [test.f, test.df_residual, test.p_value] == pytest.approx(htz, rel=1e-8)
    terms = random.terms[ways == "twoway" :]  # R's intercept is that of the first year.
    same(terms, "estimate", known["re"]["coef"])
    same(terms, "std_error", known["re"]["se"])
    same([random], "sigma_unit", {"id": np.sqrt(known["re"]["sigma2"]["id"])})
