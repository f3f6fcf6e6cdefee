"""Cronbach's α and its companions, against R's values and their definitions."""

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, ROOT, codes, column, expected, needs_reference

import ridgelab as rl
from ridgelab.data.pieces import PieceSource

DATA = pd.read_csv(ROOT / "examples" / "questionnaire.csv", na_values=[-999])
SUPPORT = "mean(S1, S2, reverse(S3, 1, 5), S4, S5)"


def alpha(items):
    k = items.shape[1]
    return k / (k - 1) * (1 - items.var().sum() / items.sum(axis=1).var())


@needs_reference
def test_the_big_five():
    known = expected("scales")

    def item(name):
        return f"reverse({name}, 1, 6)" if name in known["reversed_as_7_minus_x"] else name

    define = {name: f"mean({', '.join(map(item, each['citc']))})" for name, each in known["scales"].items()}
    found = rl.reliability(REFERENCE / "data" / "bfi.csv", define=define).to_dict()
    for scale in found["scales"]:
        own = known["scales"][scale["scale"]]
        figures = [scale["alpha"], scale["standardized_alpha"], scale["kmo"]]
        assert figures == pytest.approx([own["alpha"], own["alpha_std"], own["kmo"]], rel=1e-10)
        for key, theirs in (("item_total", "citc"), ("alpha_if_deleted", "alpha_if_deleted")):
            assert {row["item"]: row[key] for row in scale["items"]} == pytest.approx(own[theirs], rel=1e-10)
    assert (found["n"], found["bartlett"]["df"]) == (known["n"], known["bartlett"]["df"])
    figures = [found["kmo"], found["first_share"], found["bartlett"]["statistic"]]
    assert figures == pytest.approx(
        [known["kmo"], known["first_share"], known["bartlett"]["chi2"]], rel=1e-10
    )
    assert "items_against_scale" not in column(found["findings"], "code")


def test_the_figures_follow_their_definitions():
    items = DATA[["S1", "S2", "S3", "S4", "S5"]].dropna().assign(S3=lambda rows: 6 - rows.S3)
    (scale,) = rl.reliability(DATA, {"S": "mean(S1, S2, reverse(S3, 1, 5), S4, S5)"}).scales
    assert scale.alpha == pytest.approx(alpha(items))
    for row in scale.items:
        rest = items.drop(columns=row.item)
        assert row.alpha_if_deleted == pytest.approx(alpha(rest))
        assert row.item_total == pytest.approx(items[row.item].corr(rest.sum(axis=1)))


def test_frequencies_count_as_rows():
    counted = rl.reliability(DATA, "E = sum(E1 to E4)", frequencies="I2")
    repeated = rl.reliability(DATA.loc[DATA.index.repeat(DATA.I2)], "E = sum(E1 to E4)")
    assert counted.bartlett.statistic == pytest.approx(repeated.bartlett.statistic)


def test_a_study_has_the_scales_of_its_rows_and_loses_none_to_them():
    define = {"E": "mean(E1 to E4, min=3)", "S": SUPPORT, "both": "mean(E, S)"}
    study = rl.analyze(rl.Model(DATA, "I((I1 + I2 + I3)/3) ~ E", define=define, where="age > 30"))
    rows, found = DATA[DATA.age > 30], study.to_dict()["reliability"]
    assert study.model.n == len(rows.dropna(subset="I1")) > found["n"] == len(rows.dropna())
    assert study.described.spread("E").mean == pytest.approx(
        rows.dropna(subset="I1").filter(like="E").mean(axis=1).mean()
    )
    alphas = {row["scale"]: row["alpha"] for row in found["scales"]}
    assert alphas["(I1 + I2 + I3)/3"] == pytest.approx(alpha(rows.dropna().filter(like="I")))
    assert found["bartlett"]["df"] == 12 * 11 / 2 and 0.5 < found["kmo"] < 1


@pytest.mark.parametrize(
    ("scale", "items", "example"),
    [
        ("mean(S1 to S5)", ["S3"], "reverse(S3, 1, 5)"),
        ("mean(S1, reverse(S2, 1, 5), S3 to S5)", ["S2", "S3"], "S2"),
        ("sum(S1, S3)", ["S3"], "reverse(S3, 1, 5)"),
    ],
)
def test_an_item_that_runs_against_its_scale_is_named(scale, items, example):
    found = rl.reliability(DATA, {"S": scale}).findings[0]
    assert (found.code, found.items, found.example) == ("items_against_scale", items, example)


def test_the_study_gives_that_advice_too():
    assert "reverse(S3, 1, 5)" in rl.analyze(rl.Model(DATA, "I1 ~ S", define="S = mean(S1 to S5)")).text()


def test_an_unrelated_item_is_not_to_be_reversed():
    noise = np.random.default_rng(0).normal(size=len(DATA))
    for sign in (1, -1):
        assert "items_against_scale" not in codes(
            rl.reliability(DATA.assign(E5=sign * noise), "E = mean(E1 to E5)")
        )


def test_an_answer_beyond_the_range_of_its_scale_is_noted():
    slipped = DATA.assign(S1=DATA.S1.where(DATA.id != 7, 9))
    assert rl.reliability(slipped, {"S": SUPPORT}).findings[0].items == ["S1"]


@pytest.mark.parametrize("data", [DATA.assign(E4=DATA.E1), DATA.assign(E4=3), DATA.head(4)])
def test_a_singular_matrix_has_an_alpha_and_no_kmo(data):
    result = rl.reliability(data, "E = mean(E1 to E4)")
    assert result.scales[0].alpha == pytest.approx(alpha(data.filter(like="E").dropna()))
    assert result.to_dict()["kmo"] is None and "singular" in result.text()


def test_a_scale_is_needed():
    with pytest.raises(rl.RidgelabError, match="There is no scale"):
        rl.reliability(DATA, {"ratio": "E1 / E2"})


def test_scales_cost_a_study_no_pass(monkeypatch):
    passes, blocks = [], PieceSource.blocks

    def counting(*arguments):
        yield from blocks(*arguments)
        passes.append(1)

    monkeypatch.setattr(PieceSource, "blocks", counting)
    made = DATA.assign(E=DATA.filter(like="E").mean(axis=1))
    rl.analyze(rl.Model(made, "I1 ~ E")).to_dict()
    plain = len(passes)
    rl.analyze(rl.Model(DATA, "I1 ~ E", define="E = mean(E1 to E4)")).to_dict()
    assert len(passes) == 2 * plain
