"""A varied model is the one that would have been built afresh."""

import ast
import inspect

import numpy as np
import pandas as pd
import pytest
from support import ROOT, codes

import ridgelab as rl
from ridgelab.data.pieces import PieceSource
from ridgelab.data.screening import Screen
from ridgelab.model import Spec, keys
from ridgelab.model.spec import KEYWORDS


def firms(count=8, years=12):
    rng, n = np.random.default_rng(0), count * years
    frame = pd.DataFrame(rng.normal(size=(n, 4)).round(3), columns=["a", "b", "y", "z"])
    frame.loc[[3, 40], "b"] = frame.loc[[7], "y"] = np.nan
    return frame.assign(
        firm=np.repeat([f"F{number}" for number in range(count)], years),
        year=np.tile(2001 + np.arange(years), count),
        kind=rng.choice(["p", "q", "r"], n),
        w=rng.uniform(1, 2, n).round(2),
    )


@pytest.fixture(params=["file", "frame"])
def data(request, tmp_path):
    if request.param == "frame":
        return firms()
    firms().to_csv(tmp_path / "firms.csv", index=False)
    return tmp_path / "firms.csv"


def assert_same(varied, fresh):
    assert rl.ols(varied).to_dict() == rl.ols(fresh).to_dict()


@pytest.mark.parametrize(
    ("formula", "given", "changes", "fresh_formula", "fresh"),
    [
        ("y ~ center(a) + kind", {}, {"where": "kind != 'p'"}, None, {"where": "kind != 'p'"}),
        (
            "y ~ a",
            {"where": "year < 2004 or year > 2006", "weights": "w"},
            {"where": "a between -1 and 2"},
            None,
            {"where": "(year < 2004 or year > 2006) & (a between -1 and 2)", "weights": "w"},
        ),
        ("y ~ b", {"where": "year > 2002"}, {"formula": "z ~ a"}, "z ~ a", {"where": "year > 2002"}),
        ("y ~ poly(a, 2) + b*kind", {}, {"response": "exp(z)"}, "exp(z) ~ poly(a, 2) + b*kind", {}),
        ("y ~ . - z - firm - year", {}, {"response": "z"}, "z ~ a + b + kind + w", {}),
        ("y ~ . - z - firm - year", {"weights": "w"}, {"weights": None}, "y ~ a + b + kind", {}),
        ("y ~ . - z - firm - year", {}, {"weights": "w"}, None, {"weights": "w"}),
        ("y ~ a", {}, {"formula": "y ~ b - 1", "response": "z"}, "z ~ b - 1", {}),
        ("y ~ a", {}, {"time": "none", "group": "kind"}, None, {"time": "none", "group": "kind"}),
    ],
)
def test_as_if_built_afresh(data, formula, given, changes, fresh_formula, fresh):
    model = rl.Model(data, formula, **given)
    before = rl.ols(model).to_dict()
    assert_same(model.vary(**changes), rl.Model(data, fresh_formula or formula, **fresh))
    assert rl.ols(model.vary()).to_dict() == before


def test_lags_come_from_the_rows_that_the_conditions_leave_out(data):
    model = rl.Model(data, "y ~ lag(a)", where="year > 2002").vary(where="kind == 'q'")
    frame = firms().assign(before=lambda rows: rows.groupby("firm").a.shift())
    used = frame.query("year > 2002 and kind == 'q'").dropna(subset="y")
    assert model.n == len(used)
    assert rl.ols(model).slopes[0] == pytest.approx(np.polyfit(used.before, used.y, 1)[0])


def test_dropped_terms_stay_dropped_until_the_formula_changes(data):
    formula = "y ~ a + b + kind"
    model = rl.Model(data, formula).drop("b", "kind")
    fresh = rl.Model(data, formula, where="kind != 'p'").drop("b", "kind")
    assert_same(model.vary(where="kind != 'p'"), fresh)
    assert model.vary(response="z").names == ("a",)
    assert model.vary(formula="y ~ b").names == ("b",)


def test_kept_terms_keep_their_order_and_a_dropped_one_can_be_the_response(data):
    model = rl.Model(data, "y ~ a + z + b").keep([2, 0])
    assert model.vary(where="year > 2002").names == ("b", "a")
    assert_same(model.vary(response="z"), rl.Model(data, "z ~ b + a"))


def test_an_option_of_reading_cannot_be_varied(data):
    with pytest.raises(rl.OptionError, match="weights"):
        rl.Model(data, "y ~ a").vary(missing="-99")


@pytest.mark.parametrize("factor", [None, "weights", "frequencies"])
def test_arrays(factor):
    rng = np.random.default_rng(1)
    x, y, w = rng.normal(size=(40, 3)), rng.normal(size=40), rng.uniform(1, 3, 40)
    x[0, 1], x[1, 2], y[2] = -999, np.nan, np.nan

    def of(x, y, rows=slice(None)):
        return rl.Model.from_arrays(x[rows], y[rows], **({factor: w[rows]} if factor else {}))

    model = of(x, y)
    for varied, fresh in [
        (model.vary(where="x1 > 0"), of(x, y, x[:, 0] > 0)),
        (model.as_sample.vary(formula="x3 ~ x1 + x2"), of(x[:, :2], x[:, 2])),
        (model.vary(response="exp(y)"), of(x, np.exp(y))),
    ]:
        assert (varied.n, varied.names) == (pytest.approx(fresh.n), fresh.names)
        assert rl.ols(varied).coefficients == pytest.approx(rl.ols(fresh).coefficients)


def test_the_data_are_not_opened_or_screened_again(tmp_path, monkeypatch):
    frame = pd.DataFrame({"city": list("ABCDEFG"), "x": [3, 1, 4, 1, 5, 9, 2], "y": [2, 7, 1, 8, 2, 8, 3]})
    frame.loc[7] = ["Total", frame.x.sum(), frame.y.sum()]
    frame.to_csv(path := tmp_path / "cities.csv", index=False)
    model = rl.Model(path, "y ~ x")
    path.unlink()
    monkeypatch.setattr(Screen, "changed", None)
    assert (model.n, model.vary(where="x > 1").n, model.vary(formula="x ~ y").n) == (7, 5, 7)
    assert codes(model.vary(formula="x ~ y")) == codes(model) != []


def test_the_record_has_the_keywords_of_a_model(data):
    assert set(KEYWORDS) <= set(inspect.signature(rl.Model).parameters)
    model = rl.Model(data, "y ~ a", weights="w")
    assert model.spec == model.drop("a").spec == Spec("y ~ a", weights="w")
    assert_same(rl.Model(data, model.spec, where="a > 0"), model.vary(where="a > 0"))
    with pytest.raises(rl.OptionError, match="gaussian"):
        model.vary(family="gausian")


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_the_groups_of_a_long_table_are_read_only_for_verdicts(kind, tmp_path, monkeypatch):
    rng, n = np.random.default_rng(2), 600
    school = rng.integers(0, 20, n)
    data = pd.DataFrame({"school": [f"S-{each}" for each in school], "x": rng.normal(size=n)})
    data["y"] = np.where(np.arange(n) % 50, rng.normal(size=20)[school] + rng.normal(size=n), np.nan)
    if kind != "frame":
        getattr(data, f"to_{kind}")(data := tmp_path / f"pupils.{kind}", index=False)
    short = rl.analyze(rl.Model(data, "y ~ x", where="x > -1"))
    passes, blocks = [], PieceSource.blocks

    def recording(source, wanted):
        yield from blocks(source, wanted)
        passes.append("school" in wanted)

    monkeypatch.setattr(PieceSource, "blocks", recording)
    monkeypatch.setattr(keys, "_SHORT_ROWS", 100)
    long = rl.Model(data, "y ~ x", where="x > -1")
    rl.ols(long).text()
    assert passes and not any(passes)
    assert [each.column for each in long.groupings] == ["school"]
    assert rl.analyze(long).to_dict() == short.to_dict()
    foreseeing = rl.Model(data, "y ~ x", gather_groups=True)
    passes.clear()
    assert foreseeing.groupings and not passes


@pytest.mark.parametrize("options", [{}, {"group": "firm"}, {"group": "firm", "time": "none"}])
def test_a_unit_with_no_label_stays_one_where_few_of_its_rows_are_left(options):
    frame = firms().assign(few=lambda rows: (rows.firm != "F3") | rows.year.isin([2003, 2008]))
    frame.loc[[2, 19], "few"] = False
    labelled = rl.Model(frame, "y ~ a", where="few == 1", **options)
    frame.loc[frame.firm == "F3", "firm"] = None
    blank = rl.Model(frame, "y ~ a", **options).vary(where="few == 1")
    assert blank.structure == labelled.structure and "unlabelled_unit" in codes(blank)
    assert sorted(np.bincount(blank.places.groups)) == sorted(np.bincount(labelled.places.groups))
    lost = firms()
    lost.loc[[2, 19], "firm"] = None
    with pytest.raises(rl.DataError, match="no value in 'firm'"):
        rl.Model(lost, "y ~ a", where="year > 2001", **options)


def test_a_region_coded_na_counts_as_any_other_under_a_condition(tmp_path):
    path, named = ROOT / "tests/model/codes/conditions.csv", tmp_path / "named.csv"
    named.write_text(path.read_text("utf-8").replace(",NA,", ",Namibia,"), "utf-8")
    coded, clean = (rl.Model(each, "y ~ x", where="x > 1/2") for each in (path, named))
    assert (coded.structure, coded.n) == (clean.structure, 19)
    assert "unlabelled_unit" in codes(coded)


def test_no_model_is_made_but_by_its_constructor():
    """Sources are copied, and some kinds of `str` have a `__new__`."""
    wrong = []
    for path in (ROOT / "src").rglob("*.py"):
        text = path.read_text("utf-8")
        if "__new__" not in text and "copy" not in text:
            continue
        tree = ast.parse(text)
        models = [
            node
            for node in tree.body
            if isinstance(node, ast.ClassDef)
            and any(
                name.endswith(("Model", "Problem")) for name in (node.name, *map(ast.unparse, node.bases))
            )
        ]
        in_models = {node for each in models for node in ast.walk(each)}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            function, arguments = ast.unparse(call.func), " ".join(map(ast.unparse, call.args)).lower()
            bare = function.endswith("__new__") and function != "super().__new__"
            copied = function in ("copy.copy", "copy.deepcopy", "copy", "deepcopy")
            if bare or (copied and (call in in_models or "model" in arguments or "problem" in arguments)):
                wrong.append(f"{path.name}:{call.lineno}")
    assert wrong == []
