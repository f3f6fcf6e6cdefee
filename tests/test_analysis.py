"""The whole study, with and without selection by the trace."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.stattools import durbin_watson
from support import AVIATION, REFERENCE, ROOT, column, needs_reference

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.fitting.selection.dropping import MAX_TERMS
from ridgelab.report import build
from ridgelab.report.document import Heading, Paragraph
from ridgelab.report.phrases import Names
from ridgelab.report.study import WORDINGS
from ridgelab.report.wording import sentence
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import DATA, SECTIONS, Section, Study


@pytest.fixture(scope="module")
def aviation():
    return rl.Model(AVIATION, "y ~ . - year")


def found(result):
    assert all("None" not in sentence(finding, Names()) for finding in result.findings)
    return {finding.code: finding for finding in result.findings}


def survey(n=80, seed=0):
    rng = np.random.default_rng(seed)
    data = {name: rng.normal(size=n) for name in ("a", "b", "idle")}
    data |= {name: rng.choice(["p", "q", "r"], n) for name in ("g", "h")}
    return data | {"y": 3 * data["a"] - 2 * data["b"] + 2 * (data["g"] == "r") + rng.normal(size=n) / 2}


def test_without_select_nothing_is_dropped_and_the_parts_are_the_commands(aviation):
    result = rl.analyze(aviation).to_dict()
    assert (result["dropped"], result["selection"], result["selected_trace"]) == ([], None, None)
    for name in ("correlations", "ols", "collinearity", "trace", "ridge"):
        assert result[name] == getattr(rl, name)(aviation).to_dict()
    assert column(result["comparison"], "rule") == [None, "gcv", "trace"]
    assert {"prediction_error", "influential_rows"} <= set(column(result["findings"], "code"))


def test_selection_on_the_aviation_data(aviation):
    result = rl.analyze(aviation, select=True)
    (drop,) = result.drops
    assert (drop.term, drop.reason, drop.partner) == ("x1", "stands_in", "x2")
    assert (round(drop.p_value, 3), round(drop.rmse_before), round(drop.rmse_after)) == (0.002, 74, 108)
    assert drop.r_squared_after == pytest.approx(rl.ols(aviation.drop("x1")).summary.r_squared)
    assert (result.ridge.rule, round(result.ridge.k, 3)) == ("trace", 0.06)
    assert len(result.ols.terms) == 6
    assert result.selected_trace.model.names == ("x2", "x3", "x4", "x5")
    assert "conditional_on_selection" in found(result.ridge)
    assert "conditional_on_selection" not in found(result.ols)
    assert result.fit is result.ridge
    smaller = found(result)["smaller_model"]
    assert (round(smaller.rss_ratio, 1), round(smaller.allowed, 2), smaller.rejected) == (5.2, 2.66, True)
    assert {row.term: row.dropped_share * 16 for row in result.stability if row.dropped_share} == {
        "x1": 9,
        "x2": 8,
    }
    assert "k_capped" not in found(result)


def test_a_given_k_joins_the_comparison(aviation):
    first, *_others, last = rl.analyze(aviation, 0.08, drop="x1").comparison
    assert (last.k, round(last.cv_rmse), last.reduced) == (0.08, 116, True)
    assert (first.method, round(first.cv_rmse), first.reduced) == ("ols", 74, False)


def test_the_comparison_chooses_k_again_in_each_fold(aviation):
    rows = aviation.all_rows()
    for candidate in rl.analyze(aviation).comparison[1:]:
        models = (rl.Model.from_arrays(np.delete(rows.x, i, 0), np.delete(rows.y, i)) for i in range(16))
        predicted = [rl.ridge(m, candidate.k).values_at(rows.x[i]) for i, m in enumerate(models)]
        assert candidate.cv_rmse == pytest.approx(np.sqrt(np.mean((rows.y - predicted) ** 2)), rel=1e-7)


def test_keep_protects_terms_and_no_other_goes_in_vain(aviation):
    assert rl.analyze(aviation, select=True, keep="x1").dropped == ("x2",)
    both = rl.analyze(aviation, select=True, keep=np.array(["x1", "X2"]))
    assert both.dropped == ()
    assert {"nothing_dropped", "k_capped"} <= set(found(both))
    with pytest.raises(rl.FormulaError, match="x9"):
        rl.analyze(aviation, select=True, keep=["x9"])


def test_the_order_of_the_columns_does_not_decide_what_goes():
    assert rl.analyze(rl.Model(AVIATION, "y ~ x5 + x4 + x3 + x2 + x1"), select=True).dropped == ("x1",)


def test_expectations_follow_their_terms_through_selection(aviation):
    result = rl.analyze(aviation, select=True, signs={"x1": "+", "x3": "+"})
    assert [note.term for note in result.fit.notes if note.code.endswith("reachable")] == ["x3"]
    assert "sign_unreachable" in found(result)


@pytest.mark.parametrize("n", [80, 400])
def test_a_factor_stays_or_goes_whole(n):
    data = pd.DataFrame(survey(n))
    result = rl.analyze(rl.Model(data, "y ~ ."), select=True)
    assert set(result.dropped) == {"idle", "h"}
    assert result.ridge.model.names == ("a", "b", "g[q]", "g[r]")
    assert result.ridge.k == 0
    first = result.drops[0]
    whole, part = (
        smf.ols(f"y ~ a + b + idle + g + h{less}", data).fit() for less in ("", f" - {first.term}")
    )
    assert first.p_value == pytest.approx(whole.compare_f_test(part)[1])
    assert "ols_will_do" in found(result)
    assert rl.analyze(rl.Model(data, "y ~ ."), select=True, keep=["h[q]"]).dropped == ("idle",)


def test_a_term_stays_while_another_is_built_on_it():
    data = survey()
    data["y"] = data["y"] + 3 * data["a"] * data["idle"] + 2 * data["b"] ** 2 + 2 * data["b"]
    assert rl.analyze(rl.Model(data, "y ~ a * idle + poly(b, 2) + g"), select=True).dropped == ()


def test_a_real_curve_is_not_dropped_for_correlating_with_its_own_variable():
    x = np.linspace(10, 20, 30)
    y = x + 0.05 * (x - 15) ** 2 + np.random.default_rng(0).normal(size=30) / 20
    result = rl.analyze(rl.Model({"x": x, "y": y}, "y ~ x + x^2"), select=True)
    assert result.dropped == ()
    assert result.fit.method == "ols"
    assert "removed_by_centring" in found(result)


def test_two_alike_terms_both_stay_if_the_response_follows_their_difference():
    revenue, profit, noise = np.random.default_rng(0).normal(size=(3, 40)) * [[20], [1], [0.2]]
    data = {"revenue": revenue, "cost": revenue - profit, "y": profit + noise}
    assert rl.analyze(rl.Model(data, "y ~ ."), select=True).dropped == ()


def test_an_exact_fit_has_no_error_of_prediction():
    data = survey()
    result = rl.analyze(rl.Model(data | {"y": data["a"] / 3 + data["b"]}, "y ~ a + b + idle"), select=True)
    assert result.dropped == ("idle",)
    assert {row.rmse for row in result.comparison} == {0}


def test_a_study_predicts_with_its_final_fit(aviation):
    study = rl.analyze(aviation, select=True)
    assert study.predict(AVIATION).to_dict() == study.ridge.predict(AVIATION).to_dict()


def test_redundant_terms_go_first_and_the_last_term_stays():
    data = survey()
    data |= {"both": data["a"] + data["b"], "fixed": np.full(80, 0.1)}
    result = rl.analyze(rl.Model(data, "y ~ a + b + both + fixed"), select=True)
    assert [(drop.term, drop.reason) for drop in result.drops] == [
        ("fixed", "redundant"),
        ("both", "redundant"),
    ]
    assert "term_dropped" in found(result)
    assert rl.analyze(rl.Model(survey(4000), "y ~ idle + h"), select=True).ridge.model.names


def test_wide_data_leave_out_what_needs_least_squares():
    x = np.random.default_rng(0).normal(size=(20, 90))
    result = rl.analyze(rl.Model.from_arrays(x, x[:, :30].sum(axis=1)), select=True)
    content = result.to_dict()
    assert (content["ols"], content["collinearity"], content["dropped"]) == (None, None, [])
    assert column(content["comparison"], "rule") == ["gcv"]
    assert {"no_least_squares", "selection_needs_least_squares", "ridge_only"} <= set(found(result))


def test_the_json_of_many_rows_stays_small():
    assert len(json.dumps(rl.analyze(rl.Model(survey(20_000), "y ~ ."), select=True).to_dict())) < 100_000


def test_selection_has_a_limit():
    x = np.random.default_rng(0).normal(size=(300, MAX_TERMS + 2))
    with pytest.raises(rl.LimitError, match=str(MAX_TERMS)):
        rl.analyze(rl.Model.from_arrays(x[:, 1:], x[:, 0]), select=True)


def test_k_rules_on_the_command_line(aviation, capsys):
    assert main(["k-rules", str(AVIATION), "y ~ . - year", "--signs", "x2=+", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == rl.k_rules(aviation, signs={"x2": "+"}).to_dict()


@needs_reference
@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("hald", "y"),
        ("longley", "Employed"),
        ("bodyfat", "bodyfat"),
        ("french_economy", "IMPORT ~ . - YEAR"),
        ("acetylene", "yield"),
        ("airquality", "Ozone"),
        ("webster", "y"),
    ],
)
def test_selection_settles_classic_data_without_costing_prediction(name, formula):
    result = rl.analyze(rl.Model(REFERENCE / "data" / f"{name}.csv", formula), select=True)
    assert "k_capped" not in found(result)
    kept = rl.analyze(result.model, "trace", drop=result.dropped)
    assert kept.own.cv_rmse <= result.comparison[0].cv_rmse * (1 + 1e-12)


@pytest.mark.parametrize(("k", "method"), [(None, "ols"), (0.3, "ridge")])
def test_the_saved_fit_is_the_one_that_the_study_concludes_with(tmp_path, k, method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, 3)), columns=["a", "b", "y"]).eval("y = y + a")
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    study = rl.analyze(rl.Model(data, "y"), k=k)
    assert study.ridge.k > 0
    assert study.fit.method == method
    assert ("least squares accounts for" in study.text(lang="en")) == (method == "ols")
    assert (
        main(["analyze", str(data), "y", "--save", str(tmp_path / "fit.json"), *["--k=0.3"] * bool(k)]) == 0
    )
    expected = getattr(study, method).predict(frame).fitted
    for fit in (study, tmp_path / "fit.json", study.save(tmp_path / "study.json")):
        assert rl.predict(fit, frame).fitted == pytest.approx(expected)


def test_bounds_may_be_an_array(aviation):
    by_array, by_tuple = (rl.analyze(aviation, bounds={"x4": ends}) for ends in (np.array([0, 20]), (0, 20)))
    assert by_array.text() == by_tuple.text()


def test_a_sample_large_enough_to_tell_collinear_terms_apart_keeps_both():
    x = np.random.default_rng(1).normal(size=(200_000, 3))
    x[:, 1] = x[:, 0] + 0.1 * x[:, 1]
    study = rl.analyze(rl.Model.from_arrays(x[:, :2], x @ [1.1, 0.9, 1]), select=True)
    assert study.dropped == ()
    assert study.fit.slopes == pytest.approx([1.1, 0.9], abs=0.1)


def study_of(name, formula, **options):
    return rl.analyze(rl.Model(ROOT / "tests" / "studies" / f"{name}.csv", formula), **options)


def test_unrelated_trends_are_not_significant():
    study = study_of("unrelated-trends", "log(y) ~ log(a) + log(b) + log(c)")
    assert [row.p_value for row in study.effects] == pytest.approx([0.44339, 0.29120, 0.92057], abs=1e-5)
    assert found(study)["classical_only"].variables == ["b", "c"]
    assert "no variable has a significant effect" in " ".join(study.text().split())


def test_a_product_that_is_not_centred_needs_no_ridge():
    study = study_of("product-not-centred", "y ~ a*b")
    assert study.fit.method == "ols"
    assert [row.significant for row in study.effects] == [True, True]
    assert [row.slope for row in study.effects] == pytest.approx([0.71741, 1.10444], abs=1e-5)


def test_selection_finds_nothing_significant_in_noise():
    study = study_of("pure-noise", "y ~ .", select=True)
    assert min(row.p_value for row in study.fit.terms[1:]) < 0.05
    assert [row.significant for row in study.effects] == [False] * 20
    assert "no better than always predicting the mean" in " ".join(study.text().split())


def test_the_aviation_verdicts_come_from_all_the_terms_whatever_is_dropped(aviation):
    study = rl.analyze(aviation, select=True)
    rows, findings = study.to_dict()["effects"], found(study)
    assert column(rows, "p_value") == pytest.approx([0.04887, 0.02583, 0.34935, 0.00885, 0.00014], abs=1e-5)
    assert column(rows, "slope") == [None, *study.fit.slopes]
    assert findings["significant_but_left_out"].variables == ["x1"]
    assert "x2" in findings["not_the_effect"].variables
    assert findings["classical_only"].variables == ["x3"]


def test_scenarios_are_forecast_from_the_one_fit_and_are_an_input(aviation):
    scenarios = AVIATION.with_name("aviation-scenarios.csv")
    study = rl.analyze(aviation, select=True, scenarios=scenarios)
    assert study.to_dict()["forecast"] == rl.forecast(study.fit, scenarios).to_dict()
    assert scenarios in study.inputs
    with pytest.raises(rl.OptionError, match="scenarios"):
        rl.analyze(aviation, holds="percents")


def regions(seed=0, years=10):
    rng, count = np.random.default_rng(seed), 6
    table = pd.DataFrame(
        {"id": np.repeat(range(count), years), "year": np.tile(2000 + np.arange(years), count)}
    )
    table["region"] = "r" + table["id"].astype(str)
    table["a"] = rng.normal(size=len(table))
    table["y"] = table["a"] + 5 * rng.normal(size=count)[table["id"]] + rng.normal(size=len(table))
    return table


def test_an_idle_term_of_a_series_is_seldom_said_to_be_missed():
    rng, found = np.random.default_rng(0), []
    for _sample in range(40):
        walks = dict(zip("yab", rng.normal(0.5, 1, (3, 20)).cumsum(axis=1), strict=True))
        model = rl.Model({"year": 2000 + np.arange(20), **walks}, "y ~ a + b")
        found.append(Study.of(model, StudyOptions.of(drop="b", method="ols")).smaller_model)
    assert sum(each.rejected for each in found) <= 5
    assert sum(each.classical_only for each in found) >= 10


def test_a_term_has_one_series_p_however_others_were_dropped(aviation):
    study = rl.analyze(aviation, drop="x1")
    verdicts = {row.variable: row.p_value for row in study.effects}
    assert [row.p_test for row in study.fit.terms[1:]] == pytest.approx(
        [verdicts[f"x{i}"] for i in (2, 3, 4, 5)]
    )
    assert study.smaller_model.rejected


@pytest.mark.parametrize(
    ("table", "formula"), [(pd.read_csv(AVIATION), "y ~ . - year"), (regions(), "y ~ a")]
)
def test_durbin_watson_follows_time_and_not_the_file(table, formula):
    expected = durbin_watson(smf.ols(formula.replace(". - year", "x1+x2+x3+x4+x5"), table).fit().resid)
    tests = [
        rl.residuals(rl.Model(rows, formula)).tests for rows in (table, table.sample(frac=1, random_state=0))
    ]
    assert [each.durbin_watson.statistic for each in tests] == pytest.approx([expected] * 2)
    assert tests[0].durbin_watson.p_value == pytest.approx(tests[1].durbin_watson.p_value)


@pytest.mark.parametrize(
    "dummies", ["factor(id)", "(id == 1) + (id == 2) + (id == 3) + (id == 4) + (id == 5)"]
)
def test_group_dummies_are_known_by_any_name(dummies):
    def validation(terms):
        model = rl.Model(regions(), f"y ~ a + {terms}", group="region", absorb="none")
        return rl.analyze(model, method="ols").validation

    assert validation(dummies).scheme == "rolling"
    assert validation(dummies).rmse == pytest.approx(validation("region").rmse)
    assert validation("id").scheme == "groups"


def test_a_lagged_response_is_validated_one_period_ahead():
    assert rl.analyze(rl.Model(AVIATION, "y ~ x4 + lag(y)")).validation.horizon == 1


def test_a_study_takes_the_options_that_its_command_takes(aviation, capsys):
    expected = rl.analyze(aviation, method="stepwise", criterion="bic").fit.coefficients
    assert (
        main(
            ["analyze", str(AVIATION), "y ~ . - year", "--method", "stepwise", "--criterion", "bic", "--json"]
        )
        == 0
    )
    assert {
        row["term"]: row["estimate"] for row in json.loads(capsys.readouterr().out)["fit"]["terms"]
    } == expected
    with pytest.raises(rl.OptionError, match="only to a single fit"):
        rl.analyze(aviation, method="ols", level=0.9)


def test_the_rivals_after_selection_keep_their_estimators_names(aviation):
    record = rl.analyze(aviation, select=True).to_dict()
    assert {row["method"] for row in record["comparison"]} == {"ols", "ridge"}
    assert (record["validation"]["folds"], record["validation"]["leave_one_out"]) == (16, True)


def test_a_block_of_a_series_is_tested_on_its_own_terms():
    first = rl.ols(rl.Model(AVIATION, "y ~ x1 + x2 + x3"), blocks=["x1"]).step_models[0]
    assert first.terms[1].p_test == pytest.approx(rl.ols(rl.Model(AVIATION, "y ~ x1")).terms[1].p_test)


def test_stepwise_has_each_rival_once(aviation):
    rows = rl.analyze(aviation, method="stepwise").to_dict()["comparison"]
    assert [row["method"] for row in rows] == ["ols", "ridge", "ridge", "stepwise"]


def test_a_made_up_kind_of_study_lists_other_sections_and_has_none_of_least_squares(monkeypatch):
    def longest(study):
        return max(study.model.names, key=len)

    def worded(study, notation):
        return [Paragraph(f"The longest name is {longest(study)}.")]

    names = Section("names", tables=lambda study: {"longest": longest(study)})
    monkeypatch.setitem(SECTIONS, ("independent", "gaussian"), (names, DATA))
    monkeypatch.setitem(WORDINGS, "names", (lambda study: "Names", worded))
    for part in ("ols", "collinearity", "trace", "residuals", "entries", "accuracy"):
        monkeypatch.setattr(Study, part, property(lambda study, part=part: pytest.fail(part)))
    study = rl.analyze(rl.Model(survey(), "y ~ a + b + idle"))
    assert [block.text for block in build(study).blocks if isinstance(block, Heading)] == [
        "Names",
        "Model and data",
    ]
    assert "The longest name is idle." in study.text(detail="full")
    assert study.to_dict()["longest"] == "idle"
    assert not study.to_dict().keys() & {"fit", "ols", "validation", "comparison"}
