"""Levels as people type them, and what a statistical file says about its columns."""

import numpy as np
import pytest
from support import ROOT, codes, column

import ridgelab as rl
from ridgelab.data import Column, MemorySource, open_source
from ridgelab.model.formula.saved import design_from_dict, design_to_dict

FILES = ROOT / "tests" / "data" / "statistical"
MIXED = {
    "x": [412, 388, 655, 240, 931, 720, 150, 566],
    "g": ["North", "South", "north", "South", "NORTH ", "South", "North.", "ｓｏｕｔｈ"],
    "y": [301, 195, 288, 210, 402, 260, 95, 330],
}


def estimates(model):
    return column(rl.ols(model).to_dict()["terms"], "estimate")


def new_matrix(model, **columns):
    design = design_from_dict(design_to_dict(model.design))
    return design.matrix(next(open_source(columns).blocks(design.predictor_inputs)))[0].tolist()


def test_spellings_of_one_level_are_one_level():
    model = rl.Model(MIXED, "y ~ x + g")
    assert model.names == ("x", "g[South]")
    assert estimates(model)[1:] == pytest.approx([0.304796, -4.91944], rel=2e-6)
    assert model.findings[0].spellings == {"North": ["NORTH", "North.", "north"], "South": ["ｓｏｕｔｈ"]}
    assert new_matrix(model, x=[1, 2], g=["SOUTH。", "n orth"]) == [[1, 1], [2, 0]]
    assert estimates(rl.Model(MIXED, "y ~ x + (g == 'south')")) == pytest.approx(estimates(model))


def test_levels_can_be_kept_apart_and_genotypes_are():
    model = rl.Model(MIXED, 'y ~ factor(g, "South", exact=1)')
    assert len(model.names) == 5
    assert rl.Model(MIXED, model.design.formula).names == model.names
    for levels in (["AA", "Aa", "aa", "AA"], ["v1 2", "v12", "v1.2", "v12"]):
        assert len(rl.Model({**MIXED, "g": levels * 2}, "y ~ g").names) == 2


def test_value_labels_name_the_levels_and_new_rows_may_hold_either():
    model = rl.Model(FILES / "labelled-category.sav", "y ~ region")
    assert model.names == ("region[Coast]", "region[Hills]")
    assert estimates(model)[1:] == pytest.approx([10, -1])
    assert (model.findings[0].taken_as, model.findings[0].columns) == ("factor", ["region"])
    assert (
        new_matrix(model, region=[2, 3]) == new_matrix(model, region=["coast", "Hills"]) == [[1, 0], [0, 1]]
    )
    for baseline in ("2", '"Coast"'):
        chosen = rl.Model(FILES / "labelled-category.sav", f"y ~ factor(region, {baseline})")
        assert (chosen.names, codes(chosen)) == (("region[North]", "region[Hills]"), ["factor_baseline"])
    assert estimates(rl.Model(FILES / "labelled-category.sav", "y ~ I(region)"))[1] == pytest.approx(-0.5)


def labelled(**extra):
    columns = [Column("y", "number", "Income (yen)"), Column("k", "number", "How much you agree", **extra)]
    return MemorySource(columns, {"y": np.arange(6.0) ** 2, "k": np.array([1.0, 2, 3, 1, 2, 3])})


def test_a_scale_labelled_at_its_ends_stays_a_number_and_answers_to_its_label():
    model = rl.Model(labelled(value_labels=(("1", "No"), ("3", "Yes"))), "Income (yen) ~ how much you agree")
    assert (model.response, model.names, model.findings[0].taken_as) == ("y", ("k",), "number")


def test_a_label_that_is_another_code_joins_no_categories():
    model = rl.Model(labelled(value_labels=(("2", "3"),), categorical=True), "y ~ .")
    assert model.names == ("k[3 (2)]", "k[3]")


def test_a_file_weights_its_own_cases_unless_overruled():
    path = FILES / "weighted.sav"
    model = rl.Model(path, "y ~ .")
    assert (model.n, model.names, "file_frequencies" in codes(model)) == (30, ("x",), True)
    assert estimates(model)[1] == pytest.approx(0.262331, rel=2e-6)  # As PSPP gives.
    plain = rl.Model(path, "y ~ .", frequencies="none")
    assert (plain.n, plain.names) == (plain.rows_used, ("x",))
    assert rl.ols(plain).data.keywords == {"frequencies": "none"}
    assert rl.Model(path, "y ~ x", weights=model.weighting.frequencies).n == plain.n


def test_a_missing_value_costs_a_row_only_where_it_reaches_a_term():
    data = {"x": [1, None, 3, None, 5, 6], "y": [1, 2, 4, 3, 7, None]}
    assert rl.Model(data, "y ~ missing(x) + ifelse(missing(x), 0, x)").n == 5


@pytest.mark.parametrize("lang", ["en", "zh", "ja"])
def test_an_unknown_function_lists_them_all(lang):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.Model(MIXED, "y ~ logg(x)")
    assert all(name in caught.value.message(lang) for name in ("log,", "sqrt", "trunc", "center"))
