"""A chapter with definitions, steps, checks and mediators together."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import ridgelab as rl


def made_up(n=120):
    rng = np.random.default_rng(4)
    x, z, noise, w = rng.normal(size=(4, n))
    data = pd.DataFrame({"x": x, "z": z, "w": w, "m": x + rng.normal(size=n), "size": np.exp(z + w)})
    data["y"] = x + data.m + 0.5 * x * z + noise
    return data.assign(**{f"Q{i}": np.round(x + rng.normal(size=n)) for i in range(1, 6)})


DATA = made_up()


def model(formula, data=DATA, **keywords):
    return rl.Model(data, formula, time="none", **keywords)


def chapter(study, tmp_path):
    study.save(tmp_path / "chapter.md", lang="en")
    return (tmp_path / "chapter.md").read_text(encoding="utf-8")


def slopes(*columns):
    return np.linalg.lstsq(np.column_stack([np.ones(len(DATA)), *columns]), DATA.y, rcond=None)[0][1:]


def test_a_column_that_is_named_like_a_defined_variable_does_not_pass_for_it():
    fit = rl.ols(model("y ~ W", define={"W": "x + z"}))

    def predicted(rows):
        return [row["fitted"] for row in fit.predict(rows).to_dict()["rows"]]

    expected = pytest.approx(np.polyval(np.polyfit(DATA.x + DATA.z, DATA.y, 1), DATA.x + DATA.z))
    assert predicted(DATA) == expected
    assert predicted({"w": DATA.x + DATA.z}) == expected


@pytest.mark.parametrize("right", ["x + center(x)*center(z)", "center(x)*center(z) + z + x"])
def test_a_centred_product_brings_no_second_copy_of_a_variable(right):
    x, z = DATA.x - DATA.x.mean(), DATA.z - DATA.z.mean()
    fit = rl.analyze(model(f"y ~ {right}")).fit
    assert fit.slopes == pytest.approx(slopes(x, z, x * z))


def test_a_variable_in_a_product_of_its_own_stays_uncentred():
    assert "x" in model("y ~ x*w + center(x)*z").names


def test_a_study_both_moderates_and_mediates(tmp_path):
    study = rl.analyze(model("y ~ center(x)*center(z)"), focus="x", mediators="m")
    (found,) = study.mediations
    assert [found.total, found.direct] == pytest.approx(
        [slopes(DATA.x, DATA.z)[0], slopes(DATA.x, DATA.z, DATA.m)[0]]
    )
    text = chapter(study, tmp_path)
    assert "The mediation leaves out x × z" in text and "depends significantly on z" in text
    assert "Simple linear regression" not in text and "of x, centred" not in text


@pytest.mark.parametrize(
    ("formula", "mediators", "shared"),
    [("y ~ A", "B", [["Q3"]]), ("A ~ B + z", (), [["Q3"]]), ("A ~ Q1", (), [["Q1"]]), ("y ~ A + B", "m", [])],
)
def test_an_item_on_both_sides_of_an_equation_is_named(formula, mediators, shared):
    scales = model(formula, define={"A": "mean(Q1 to Q3)", "B": "mean(Q3 to Q5)"})
    study = rl.analyze(scales, focus=scales.names[0], mediators=mediators)
    assert [each.items for each in study.findings if each.code == "shared_items"] == shared


@pytest.mark.parametrize("check", ["winsor(y, 0.02) ~ winsor(x, 0.02) + winsor(z, 0.02)", "y ~ xw + zw"])
def test_a_winsorized_variable_is_followed_as_itself(check, tmp_path):
    define = {"xw": "winsor(x, 0.02)", "zw": "winsor(z, 0.02)"}
    study = rl.analyze(model("y ~ x + z", define=define), focus="x", also=check)
    assert study.several.robustness.holds == {"x": True}
    assert "winsor(" not in chapter(study, tmp_path).partition("Notes to the author")[0]


@pytest.mark.parametrize(("check", "rows"), [("y ~ x + w", 0), ("y ~ x*w", 1)])
def test_centring_makes_a_second_row_only_where_it_changes_the_meaning(check, rows, tmp_path):
    text = chapter(rl.analyze(model("y ~ center(x)*center(z)"), also=check), tmp_path)
    assert text.partition("Checks of robustness")[2].count("\n| x  ") == rows


def test_a_coefficient_is_called_by_its_term(tmp_path):
    text = chapter(rl.analyze(model("y ~ log(size) + x"), focus="size"), tmp_path)
    assert "the coefficient of ln size is" in text


def test_a_tiny_gain_is_not_nothing(tmp_path):
    left = DATA.w - np.polyval(np.polyfit(DATA.y, DATA.w, 1), DATA.y)
    idle = DATA.assign(w=left, v=left**2 - np.polyval(np.polyfit(DATA.y, left**2, 1), DATA.y) + DATA.y / 1000)
    text = chapter(rl.analyze(model("y ~ w + v", idle), blocks=["w", "v"]), tmp_path)
    assert "raises R² by less than 0.0001" in text


def test_least_squares_stands_once_beside_ridge_and_word_has_powers_of_ten(tmp_path):
    study = rl.analyze(model("y ~ x + z", DATA.assign(x=DATA.x * 1e6)), focus="x", k=0.1)
    text = chapter(study, tmp_path)
    assert "Least-squares estimates" not in text and "Baseline regression results" in text
    study.save(tmp_path / "chapter.docx")
    with zipfile.ZipFile(tmp_path / "chapter.docx") as file:
        body = file.read("word/document.xml").decode()
    assert "×10⁻⁶" in body and "E−" not in body


@pytest.mark.parametrize("focus", ["ln(人口/面积)", "人口/面积"])
def test_options_may_leave_out_units_as_the_formula_may(focus):
    data = DATA.assign(**{"人口(万人)": DATA["size"], "面积(平方公里)": np.exp(DATA.w), "收入(元)": DATA.m})
    study = rl.analyze(model("y ~ ln(人口/面积) + 收入*x", data), focus=focus, mediators="收入")
    assert study.mediations[0].focus == study.model.names[0]
