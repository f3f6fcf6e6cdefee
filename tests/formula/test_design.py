import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import REFERENCE, SMALL, column, expected, needs_reference

import ridgelab as rl
from ridgelab.data import Block, Column, MemorySource, Origin, open_source
from ridgelab.model.formula import Design, build_design
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.factors import MAX_LEVELS
from ridgelab.model.formula.saved import design_from_dict, design_to_dict

DATA = {**SMALL, "t": list("uvwuvwuv"), "s": list("ppqqppqq")}
A, B = SMALL["a"], SMALL["b"]


def design_of(formula, data=DATA, **options):
    return build_design(formula, open_source(data), **options)[0]


def findings_of(formula, data):
    return [finding.to_dict() for finding in build_design(formula, open_source(data))[1]]


def matrix_of(design, data=DATA):
    return np.vstack([design.matrix(block)[0] for block in open_source(data).blocks(design.wanted)])


def refusal(formula, data=DATA):
    with pytest.raises(rl.RidgelabError) as caught:
        design_of(formula, data)
    return caught.value


TERMS = {
    "y": "a b g t[v] t[w] s[q]",
    "y ~ . - t - s - a": "b g",
    "log(y) ~ . - (t + s)": "a b g",
    "I(y/a) ~ . - t - s": "b g",
    "y ~ 1": "",
    "y = a + a + A": "a",
    "Ｙ ～ ａ＋ｌｏｇ（ｂ）": "a log(b)",
    "y ~ a + a^2 + a**2 + I(a^2)": "a a^2",
    "y ~ poly(a, 3, raw=TRUE) - a^2": "a a^3",
    "y ~ a*b*g - b:a": "a b g a:g b:g a:b:g",
    "y ~ a:b + g": "g a:b",
    "y ~ (a + b):g": "a:g b:g",
    "y ~ a/b + 2*a": "a/b 2*a",
    "y ~ t - 1": "t[u] t[v] t[w]",
    "y ~ 0 + a + t + s": "a t[u] t[v] t[w] s[q]",
    "y ~ a*t": "a t[v] t[w] a:t[v] a:t[w]",
    "y ~ a:t": "a:t[u] a:t[v] a:t[w]",
    "y ~ t + a:t": "t[v] t[w] a:t[u] a:t[v] a:t[w]",
    "y ~ t*s": "t[v] t[w] s[q] t[v]:s[q] t[w]:s[q]",
    "y ~ s + t:s": "s[q] t[v]:s[p] t[w]:s[p] t[v]:s[q] t[w]:s[q]",
    "y ~ factor(t, 'V')": "t[u] t[w]",
    "y ~ factor(t, ref=w) + a:t + a": "t[u] t[v] a a:t[u] a:t[v]",
    "y ~ C(g) + factor(g, baseline=1):a": "g[0] g[1]:a g[0]:a",
    "y ~ level(t, 'u') + g": "t[u] g",
}


@pytest.mark.parametrize(("formula", "names"), TERMS.items())
def test_terms(formula, names):
    assert design_of(formula).names == tuple(names.split())


@pytest.mark.parametrize(
    "formula", [*TERMS, "y ~ poly(a + b, 2) + (t == 'u') + (a - 3)^2", "-y ~ poly(a*b, 2):t - 1"]
)
def test_a_design_and_each_part_of_it_can_be_rebuilt(formula):
    whole = design_of(formula)
    everything, matrix = range(len(whole.names)), matrix_of(whole)
    for kept in [everything, *([i for i in everything if i != gone] for gone in everything)]:
        design = whole.subset(kept)
        saved = design_from_dict(json.loads(json.dumps(design_to_dict(design))))
        for again in (design_of(design.formula), saved, pickle.loads(pickle.dumps(design))):
            assert (again.names, again.intercept, again.response) == (
                design.names,
                design.intercept,
                design.response,
            )
            np.testing.assert_array_equal(matrix_of(again), matrix[:, list(kept)])


def test_values_and_groups():
    design = design_of("log(y) ~ a^2 + t + I(a + b) + a:b")
    t = np.array(DATA["t"])
    np.testing.assert_array_equal(matrix_of(design).T, [A**2, t == "v", t == "w", A + B, A * B])
    assert design.groups == {"a^2": (0,), "t": (1, 2), "I(a + b)": (3,), "a:b": (4,)}
    assert design.wanted == {"a": "number", "t": "text", "b": "number", "y": "number"}
    assert design.subset([1]).predictor_inputs == {"t": "text"}
    np.testing.assert_array_equal(design.outcome(Block(0, 8, SMALL)), np.log(SMALL["y"]))


def test_only_arithmetic_has_a_low_part():
    block = Block(0, 1, {"a": np.array([1 + 2.0**-30]), "b": np.array([1 + 2.0**-40])})
    assert design_of("y ~ a + log(b)").matrix(block)[1] is None
    assert design_of("y ~ a + a^2 + a:b").matrix(block)[1].tolist() == [[0, 2.0**-60, 2.0**-70]]


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("", "no_formula"),
        (None, "no_formula"),
        ("y ~", "formula_incomplete"),
        ("~ a", "formula_syntax"),
        ("y ~ a ~ b", "formula_syntax"),
        ("y ~ . - yaer", "unknown_column"),
        ("y ~ y + a", "response_as_predictor"),
        ("log(y) ~ a:y", "response_as_predictor"),
        ("y + a", "several_responses"),
        ("1 ~ a", "no_response"),
        ("t ~ a", "text_response"),
        ("y ~ log(t)", "text_as_number"),
        ("y ~ 'a'", "text_as_number"),
        ("y ~ a + 2", "constant_in_formula"),
        ("y ~ (a - 1)*b", "constant_in_formula"),
        ("y ~ (a + b)^2", "ambiguous_term"),
        ("y ~ a + (1 | g)", "ambiguous_term"),
        ("y ~ poly(a, 2.5)", "bad_poly"),
        ("y ~ poly(a, 1e9)", "degree_too_high"),
        ("y ~ factor(t, 'x')", "unknown_level"),
        ("y ~ factor(t, 1, 2)", "bad_factor"),
    ],
)
def test_refusals(formula, code):
    assert refusal(formula).code == code


def test_names_that_need_backticks_work_without_them_where_that_is_clear():
    data = {
        "旅客 人数": A,
        "GDP(亿元)": B,
        "rail passengers": A * B,
        "a`b": -A,
        "2020年": A,
        "आय": B,
        "x-1": B,
    }
    design = design_of("旅客 人数 ～ gdp（亿元） + log(Rail  passengers) + `a``b` + 2020年 + आय + x-1", data)
    assert design.names == ("GDP(亿元)", "log(rail passengers)", "a`b", "2020年", "आय", "x-1")
    assert design_of(design.formula, data).names == design.names
    assert "backticks" in str(refusal("आय ~ GDP(万元)", data))


def test_a_name_that_is_also_a_calculation_is_reported_and_keeps_its_name():
    data = {**SMALL, "a^2": B}
    assert findings_of("y ~ a^2", data) == [{"code": "read_as_calculation", "column": "a^2"}]
    assert design_of("y ~ a^2 + `a^2`", data).names == ("I(a^2)", "a^2")


def test_finding_a_column():
    source = open_source({"Income": A, "ab": A, "AB": B})
    assert Columns(source).find("ＩＮＣＯＭＥ").name == "Income"
    assert Columns(source).find("AB").name == "AB"
    with pytest.raises(rl.FormulaError, match="could mean any of these columns: ab, AB"):
        Columns(source).find("Ab")
    with pytest.raises(rl.FormulaError, match="Did you mean 'Income'"):
        Columns(source).find("incme")
    garbled = MemorySource([Column("爛爺", "number")], {"爛爺": A}, Origin("f", "csv", (), "big5", True))
    with pytest.raises(rl.FormulaError, match=r"爛爺.*big5.*--encoding"):
        Columns(garbled).find("年份")
    for formula in ("总产值(亿元) ~ AB", "AB ~ 总产值(亿元)", "AB ~ 增长率(%)"):
        with pytest.raises(rl.RidgelabError, match="--encoding"):
            build_design(formula, garbled)


def test_dot_passes_over_labels_empty_columns_and_weights():
    size = 6 * MAX_LEVELS
    data = {"y": np.arange(size), "id": [f"p{i}" for i in range(size)], "note": [None] * size}
    data |= {"x": np.ones(size), "w": np.ones(size)}
    assert design_of("y ~ .", data, reserved=["W"]).names == ("x",)
    assert findings_of("y ~ .", data) == [
        {"code": "label_column", "column": "id"},
        {"code": "empty_column", "column": "note"},
    ]
    assert findings_of("y ~ . - id - note", data) == []
    assert refusal("y ~ id", data).code == "too_many_levels"


def test_dot_passes_over_an_unnamed_index(tmp_path):
    (path := tmp_path / "r.csv").write_text('"",y,x\n1,3,1\n2,4,3\n3,8,2\n')
    assert design_of("y ~ .", path).names == ("x",)


def test_levels_are_those_of_the_rows_that_are_fitted():
    data = {
        "y": [1, 2, np.nan, 4, 6, 5, 9],
        "t": ["b", "c", "a", "b", "d", None, "c"],
        "w": [1, 1, 1, 1, 0, 1, 1],
    }
    fit = rl.ols(rl.Model(data, "y ~ t", weights="w"))
    assert fit.coefficients == pytest.approx({"(Intercept)": 2.5, "t[c]": 3})
    for level in ("a", "zz"):
        with pytest.raises(rl.DataError, match=f"Row 12 has '{level}' in t"):
            fit.model.design.matrix(Block(10, 2, {"t": np.array(["b", level], dtype=object)}))


def test_the_order_of_levels():
    assert design_of("y ~ factor(n)", {"y": A[:4], "n": [10, 2, 1.5, -3]}).names == (
        "n[1.5]",
        "n[2]",
        "n[10]",
    )
    values = {"y": A[:3], "t": np.array(["high", "low", "mid"], dtype=object)}
    declared = MemorySource(
        [Column("y", "number"), Column("t", "text", "Dose", levels=("low", "mid", "high"))], values
    )
    design = design_of("y ~ t", declared)
    assert design.labels(declared) == {"t": "Dose", "t[mid]": "Dose[mid]", "t[high]": "Dose[high]"}
    assert design.names == ("t[mid]", "t[high]")


def test_factor_takes_a_word_among_numbers_as_a_level(tmp_path):
    (path := tmp_path / "f.csv").write_text("y,n\n1,0\n2,1.0\n3,2\n4,3+\n5,1\n6,2\n7,0\n")
    assert design_of("y ~ factor(n)", path).names == ("n[1]", "n[2]", "n[3+]")


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("売上～．ー年ーAーランク", ("コーヒー", "サーバー")),
        ("売上～。 ー サーバー ー 年", ("コーヒー", "Aーランク")),
        ("売上～コーヒー＋Aーランク", ("コーヒー", "Aーランク")),
    ],
)
def test_the_minus_key_of_a_japanese_keyboard_subtracts_except_after_kana(formula, names):
    data = {"売上": SMALL["y"], "年": A, "コーヒー": B, "サーバー": A * B, "Aーランク": A**2}
    assert design_of(formula, data).names == names


def test_a_name_in_quotation_marks_is_told_to_lose_them():
    assert "without quotation marks" in str(refusal("y ~ “a” + b"))


def test_a_near_name_is_offered_whatever_the_encoding(tmp_path):
    (path := tmp_path / "gbk.csv").write_text("客运量(万人),国民收入\n1,2\n3,5\n", encoding="gbk")
    assert "Did you mean '客运量(万人)'" in str(refusal("客运量万人 ~ 国民收入", path))


def test_an_outline_has_the_same_complete_rows():
    data = {**DATA, "t": [None, *DATA["t"][1:]]}
    design = design_of("y ~ t*s*log(8 - a)", data)
    whole, outline = (matrix_of(each, data) for each in (design, design.outline()))
    assert outline.shape == (8, 3)
    assert np.isnan(outline).any(axis=1).tolist() == np.isnan(whole).any(axis=1).tolist()


def test_powers_count_as_products():
    assert refusal("y ~ " + " + ".join(f"poly(a + {i}, 50)" for i in range(401))).code == "too_many_terms"


def test_dates():
    data = {"y": A[:3], "day": np.array(["1970-01-03", "2024-02-29", "1970-01-03"], dtype="datetime64[D]")}
    assert matrix_of(design_of("y ~ day", data), data).ravel().tolist() == [2, 19782, 2]
    assert findings_of("y ~ day", data) == [{"code": "date_as_days", "column": "day"}]
    assert design_of("y ~ factor(day)", data).names == ("day[2024-02-29]",)


def test_wide_tables_and_explosive_products():
    names = [f"x{i}" for i in range(20_000)]
    source = MemorySource([Column(name, "number") for name in ("y", *names)], dict.fromkeys(("y", *names), A))
    assert design_of("y ~ .", source).names == Design.plain(names, "y").names == tuple(names)
    assert design_of("y ~ " + " + ".join(names[:3000]), source).names == tuple(names[:3000])
    for formula in ("y ~ " + "*".join(names[:40]), "y ~ .*."):
        assert refusal(formula, source).code == "too_many_terms"
    many = {"y": np.arange(900.0), **{name: [f"l{i}" for i in range(900)] for name in "pqr"}}
    assert refusal("y ~ p:q:r", many).code == "too_many_terms"


@needs_reference
def test_airquality_matches_r():
    wanted = expected("airquality")["unweighted"]["ols"]
    formula = 'Ozone ~ Solar_R + Wind + Temp + factor(Month, "May")'
    terms = rl.ols(rl.Model(REFERENCE / "data" / "airquality.csv", formula)).to_dict()["terms"]
    names = [name.replace("[", "").replace("]", "") for name in column(terms, "term")]
    for ours, theirs in (("estimate", "coef"), ("std_error", "se")):
        found = dict(zip(names, column(terms, ours), strict=True))
        assert found == pytest.approx(dict(zip(wanted["terms"], wanted[theirs], strict=True)), rel=1e-10)


_ATOMS = st.sampled_from([*DATA, ".", "0", "1", "2", "-1", "'u'", "pi", "zz", "1e300", "ref=1"])
_FUNCTIONS = st.sampled_from(
    ["log", "I", "factor", "poly", "level", "max", "missing", "ifelse", "", "-", "!"]
)
_EXPRESSIONS = st.recursive(
    _ATOMS,
    lambda inner: st.one_of(
        st.builds("{}{}{}".format, inner, st.sampled_from([*"+++-**:/^<&", "=="]), inner),
        st.builds(
            lambda name, parts: f"{name}({','.join(parts)})",
            _FUNCTIONS,
            st.lists(inner, min_size=1, max_size=2),
        ),
    ),
    max_leaves=6,
)
_SOURCE = open_source({**DATA, "a b": A})


@settings(max_examples=300)
@given(
    st.one_of(
        _EXPRESSIONS.map("y ~ {}".format),
        _EXPRESSIONS,
        st.text("yab t~+-(),.`'\"（国\0\n1e^", max_size=12),
        st.text(),
    )
)
def test_any_text_gives_a_design_that_round_trips_or_a_refusal(formula):
    try:
        design = design_of(formula, _SOURCE)
    except rl.RidgelabError as error:
        assert error.message()
        return
    for again in (design_of(design.formula, _SOURCE), design_from_dict(design_to_dict(design))):
        np.testing.assert_array_equal(matrix_of(again, _SOURCE), matrix_of(design, _SOURCE))


def _damaged(value):
    """Each copy of `value` with one part replaced or removed."""
    yield from (None, 7, "zz", [], {})
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from ({**value, key: broken} for broken in _damaged(item))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            yield from ([*value[:i], broken, *value[i + 1 :]] for broken in _damaged(item))


def test_a_damaged_saved_design_is_refused_or_still_works():
    refused = 0
    for saved in _damaged(design_to_dict(design_of("log(y) ~ a*t"))):
        try:
            design = design_from_dict(saved)
            assert matrix_of(design).shape == (8, len(design.names))
        except rl.RidgelabError:
            refused += 1
    assert refused > 200
