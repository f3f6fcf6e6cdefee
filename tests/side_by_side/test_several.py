"""The steps, checks of robustness and subgroups of a study, against statsmodels and SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from support import codes

import ridgelab as rl
from ridgelab import report
from ridgelab.cli import main
from ridgelab.model import division
from ridgelab.report.document import WithError
from ridgelab.study.options import StudyOptions
from ridgelab.study.several import MAX_STEPS, Several

_rng = np.random.default_rng(5)
DATA = pd.DataFrame(_rng.normal(3, 1, (180, 3)), columns=list("xzv")).assign(
    part=list("abc") * 60, kind=_rng.choice(list("pqr"), 180), w=_rng.uniform(1, 3, 180)
)
DATA["x"] += DATA.part == "a"
DATA["y"] = DATA.x * (1 + (DATA.part == "a")) + DATA.z + _rng.normal(size=180)
DATA["yes"] = (DATA.z - 3 + _rng.logistic(size=180) > 0) * 1
PANEL = DATA.assign(firm=np.arange(180) // 6, year=2000 + np.arange(180) % 6)
PANEL = PANEL.assign(region=PANEL.firm % 2, late=(PANEL.year > 2002) * 1)
WITHIN = {"time": "year", "group": "firm", "absorb": "firm,year"}


def several(data, formula, keywords=None, **options):
    return Several(
        rl.Model(data, formula, **keywords or {"time": "none"}).as_sample, StudyOptions.of(**options)
    )


def terms_of(compared):
    return [fit.design.names for fit in compared.table.models]


def rows_of(table):
    return {row[0]: row[1:] for row in (*table.rows, *table.foot)}


def test_the_controls_join_the_focus_on_the_same_rows_and_each_step_has_its_own_test():
    data = DATA.assign(v=DATA.v.mask(DATA.index < 9))
    steps = several(data, "y ~ z + log(x)*v", focus="X").steps
    assert terms_of(steps) == [("log(x)",), ("z", "log(x)"), ("z", "log(x)", "v", "log(x):v")]
    peer = smf.ols("y ~ np.log(x)", data.dropna())
    expected = max(peer.fit().pvalues.iloc[1], peer.fit(cov_type="HC3", use_t=True).pvalues.iloc[1])
    first = steps.standings[0]
    assert (first.estimate, np.log(first.p_value)) == pytest.approx(
        (peer.fit().params.iloc[1], np.log(expected))
    )
    assert steps.table.stars[0].terms[1].p_value == first.p_value


def test_many_controls_enter_a_few_at_a_time():
    wide = pd.DataFrame(_rng.normal(size=(40, 13)), columns=["y", *(f"x{j}" for j in range(12))])
    sizes = [len(names) for names in terms_of(several(wide, "y ~ .", focus="x7").steps)]
    assert (len(sizes), sizes[0], sizes[-1]) == (MAX_STEPS, 1, 12)


def test_blocks_have_the_f_change_and_a_product_is_a_moderation():
    steps = several(
        DATA, "y ~ kind + center(x)*center(z)", focus="z", blocks=["kind", ["x", "z"], "x*z"]
    ).steps
    peers = [smf.ols(each, DATA).fit() for each in ("y ~ kind", "y ~ kind + x + z", "y ~ kind + x*z")]
    for change, small, large in zip(steps.table.changes, peers, peers[1:], strict=False):
        assert (change.f_change, change.p_change, change.df_change) == pytest.approx(
            large.compare_f_test(small)
        )
    robust = smf.ols("y ~ kind + x*z", DATA).fit(cov_type="HC3", use_t=True)
    assert change.p_test == pytest.approx(max(change.p_change, robust.pvalues["x:z"]))


def test_a_block_in_a_panel_has_the_cluster_test_and_the_within_r_squared():
    (change,) = several(PANEL, "y ~ z + x", WITHIN, blocks=["z"]).steps.table.changes
    clustered = rl.ols(rl.Model(PANEL, "y ~ z + x", **WITHIN), errors="cluster")
    empty, small, large = (
        smf.ols(f"y ~ C(firm) + C(year) {more}", PANEL).fit() for more in ("", "+z", "+z+x")
    )
    assert (change.test, np.log(change.p_test)) == (
        "cluster",
        pytest.approx(np.log(clustered.terms[-1].p_value)),
    )
    assert change.r_squared_change == pytest.approx((small.ssr - large.ssr) / empty.ssr)
    assert change.f_change == pytest.approx(large.compare_f_test(small)[0])


def test_a_yes_or_a_no_has_the_likelihood_ratio_and_no_r_squared_or_f():
    result = rl.models(DATA, ["yes ~ x", "yes ~ x + z + v"], family="binomial")
    small, large = (smf.logit(each, DATA).fit(disp=0) for each in ("yes ~ x", "yes ~ x + z + v"))
    (change,) = result.changes
    assert (change.test, change.chi_squared) == (
        "likelihood_ratio",
        pytest.approx(2 * (large.llf - small.llf)),
    )
    assert change.p_test == pytest.approx(stats.chi2.sf(change.chi_squared, 2))
    assert rows_of(report.build(result, "en").tables[0]).keys().isdisjoint(["R²", "F", "ΔF"])


@pytest.mark.parametrize(("check", "holds"), [
    ("v > 3", True),
    ("part ~= 'a'", True),
    ("y ~ log(x) + z", True),
    ("y ~ x + x^2 + z", True),
    ("y ～ I(1/x) + z", True),
    ("I(-y) ~ x + x^2 + z", False),
    ("v ~ x + z", False),
    ("y ~ v + z", None),
])  # fmt: skip
def test_a_check_holds_only_with_the_same_direction_and_verdict(check, holds):
    assert several(DATA, "y ~ x + z", focus="x", also=check).robustness.holds == {"x": holds}


def slopes(found):
    return np.array([row.fit.slopes for row in found.rows])


def test_each_subgroup_is_fitted_and_the_slopes_are_compared_with_their_own_variances():
    found = several(DATA, "y ~ x + z", {"weights": "w"}, by="part").subgroups
    peers = [smf.wls("y ~ x + z", rows, weights=rows.w) for _level, rows in DATA.groupby("part")]
    assert slopes(found) == pytest.approx(np.array([peer.fit().params[1:] for peer in peers]))
    b = slopes(found)[:, 1]
    errors = np.array([max(peer.fit().bse["z"], peer.fit(cov_type="HC3").bse["z"]) for peer in peers])
    deviates = stats.norm.ppf(stats.t.cdf((b - np.average(b, weights=errors**-2)) / errors, 57))
    assert found.tests[1].p_value == pytest.approx(stats.chi2.sf(deviates @ deviates, 2))
    assert [test.differs for test in found.tests] == [True, False]


@pytest.mark.parametrize("limit", [division.MAX_DIVIDED_CELLS, 0])
def test_subgroups_share_the_centres_of_all_the_rows_held_or_not(monkeypatch, limit):
    monkeypatch.setattr(division, "MAX_DIVIDED_CELLS", limit)
    centred = DATA.assign(x=DATA.x - DATA.x.mean(), z=DATA.z - DATA.z.mean())
    peers = [smf.ols("y ~ x*z", rows).fit().params[1:] for _level, rows in centred.groupby("part")]
    assert slopes(several(DATA, "y ~ center(x)*center(z)", by="part").subgroups) == pytest.approx(
        np.array(peers)
    )


def test_blanks_small_subgroups_a_missing_baseline_and_the_column_s_own_terms():
    data = DATA.assign(kind=DATA.kind.mask((DATA.part == "b") & (DATA.kind == "p"), "q"))
    data.loc[:3, "part"], data.loc[4:6, "part"] = None, "tiny"
    found = several(data, "y ~ x + kind", by="part").subgroups
    assert [each.details for each in found.findings] == [{"column": "part", "count": 4}, {"levels": ["tiny"]}]
    assert [row.confounded for row in found.rows] == [(), ("kind[q]", "kind[r]"), ()]
    assert [test.levels for test in found.tests] == [("a", "b", "c"), ("a", "c")]
    own, plain = (several(DATA, formula, by="part").subgroups for formula in ("y ~ x*part", "y ~ x"))
    assert slopes(own) == pytest.approx(slopes(plain)) and [test.variable for test in own.tests] == ["x"]


def test_codes_go_by_their_labels(tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    data = DATA[["x", "y"]].assign(sex=np.arange(180) % 2 + 1.0)
    pyreadstat.write_sav(
        data, path := tmp_path / "a.sav", variable_value_labels={"sex": {1: "men", 2: "women"}}
    )
    assert [row.level for row in several(path, "y ~ x", by="sex").subgroups.rows] == ["men", "women"]


@pytest.mark.parametrize(("by", "test"), [("region", "alexander_govern"), ("late", "cluster")])
def test_a_panel_s_subgroups_have_their_own_effects(by, test):
    found = several(PANEL, "y ~ x", WITHIN, by=by).subgroups
    peers = [
        smf.ols("y ~ x + C(firm) + C(year)", rows).fit().params["x"] for _level, rows in PANEL.groupby(by)
    ]
    assert (found.tests[0].test, slopes(found)[:, 0]) == (test, pytest.approx(peers))


def test_subgroups_that_share_clusters_are_compared_in_one_model():
    found = several(PANEL, "y ~ x + z", {"group": "firm", "time": "none"}, by="late").subgroups
    crossed = rl.ols(rl.Model(PANEL, "y ~ (x + z)*late", group="firm", time="none"), errors="cluster")
    assert [test.p_value for test in found.tests] == pytest.approx(
        [row.p_value for row in crossed.terms[-2:]]
    )


@pytest.mark.parametrize(
    ("part", "test"), [(np.arange(180) // 90, "alexander_govern"), (np.arange(180) // 30 % 2, "series")]
)
def test_stretches_of_a_series_are_independent_unless_they_alternate(part, test):
    data = DATA.assign(year=1800 + np.arange(180), part=part)
    (found,) = several(data, "y ~ x", {"time": "year"}, by="part").subgroups.tests
    assert found.test == test and 0 < found.p_value <= 1


@pytest.mark.parametrize(("options", "code"), [
    ({"by": "v"}, "too_many_subgroups"),
    ({"by": "yes"}, "too_few_subgroups"),
    ({"by": "prat"}, "unknown_column"),
    ({"focus": "v"}, "unknown_term"),
    ({"blocks": ["x", ["x", "z"]]}, "term_in_two_blocks"),
    ({"also": "v > 99"}, "no_rows_selected"),
])  # fmt: skip
def test_what_cannot_be_compared_is_refused(options, code):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.analyze(
            rl.Model(DATA.assign(y=DATA.yes * (1 + DATA.yes)), "y ~ x + z", family="gaussian"), **options
        )
    assert caught.value.code == code and "--where" not in str(caught.value)


def test_the_command_has_the_keys_of_its_json(tmp_path, capsys):
    DATA.to_csv(path := tmp_path / "data.csv", index=False)
    flags = ["--focus", "x", "--by", "part", "--also", "v > 3", "--also", "y ~ x + ifelse(z > 3, 1, 0)"]
    assert main(["analyze", str(path), "y ~ z + x", *flags, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [(row["level"], row["fit"]["summary"]["n"]) for row in found["subgroups"]] == [
        (each, 60) for each in "abc"
    ]
    assert [row["variable"] for row in found["subgroup_tests"]] == ["z", "x"]
    assert (len(found["steps"]["models"]), len(found["robustness"]["models"])) == (2, 3)


def test_a_ridge_study_opens_with_its_focus_and_its_tables_have_what_was_tested():
    study = rl.analyze(rl.Model(DATA, "y ~ z + x"), k=0.5, focus="x")
    document = report.build(study, "en")
    assert " x " in document.blocks[1].text and " z " not in document.blocks[1].text
    (table,) = (each for each in document.tables if each.caption.startswith("Baseline"))
    assert rows_of(table)["x"][1].estimate.value == pytest.approx(
        smf.ols("y ~ z + x", DATA).fit().params["x"]
    )


def test_typed_factors_of_a_panel_are_rows_of_yes_and_no_control_is_cut():
    result = rl.models(PANEL, ["y ~ x + factor(firm)", "y ~ factor(firm) + factor(year) + x + z"])
    rows = rows_of(report.build(result, "en").tables[0])
    assert list(rows)[:4] == ["x", "z", "firm fixed effects", "year fixed effects"]
    assert list(rows["year fixed effects"]) == ["No", "Yes"] and "absorbed_terms" not in codes(result)
    peers = [smf.ols(f"y ~ C(firm) {more}", PANEL).fit().ssr for more in ("", "+ x")]
    assert rows["Within R²"][0].value == pytest.approx(1 - peers[1] / peers[0])
    (table,) = report.build(rl.models(PANEL.drop(columns="year"), ["y ~ factor(firm) + z"]), "en").tables
    assert (
        list(rows_of(table.narrower))[:3] == ["z", "(Constant)", "firm fixed effects"]
        and len(table.rows) == 31
    )


def test_standardized_coefficients_take_the_place_of_raw_ones():
    look = report.look.Look(standardized=True)
    rows = rows_of(report.build(rl.models(DATA, ["y ~ x + z"]), "en", look=look).tables[0])
    peer = smf.ols("y ~ x + z", DATA[["y", "x", "z"]].apply(stats.zscore)).fit()
    assert (rows["x"][0].estimate.value, rows["x"][0].error.value) == pytest.approx(
        (peer.params["x"], peer.bse["x"])
    )
    assert "(Constant)" not in rows and rows["F"][0].value == pytest.approx(peer.fvalue)


def test_the_levels_of_the_stars_reach_every_table_and_no_verdict():
    study = rl.analyze(rl.Model(DATA, "y ~ z + x + v"), focus="x")
    usual, chosen = (
        report.build(study, "en", look=report.look.Look(stars=each, detail="full"))
        for each in (None, [0.001, 0.99, 0.01])
    )
    cells = (cell for table in chosen.tables for row in table.rows for cell in row)
    marks = {getattr(cell.estimate if isinstance(cell, WithError) else cell, "mark", "") for cell in cells}
    notes = {note for table in chosen.tables for note in table.notes if note.startswith("* ")}
    assert "***" in marks and notes == {"* p < 0.99, ** p < 0.01, *** p < 0.001 (two-sided)."}
    assert usual.blocks[:3] == chosen.blocks[:3]


@pytest.mark.parametrize("stars", [(10, 5, 1), (), (0.05, 0.05), "0.1", (0.5, 0.4, 0.3, 0.2, 0.1)])
def test_what_are_no_levels_is_refused(stars):
    with pytest.raises(rl.OptionError, match="--stars"):
        rl.models(DATA, ["y ~ x"]).text(stars=stars)
