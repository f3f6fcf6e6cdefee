"""The chapter's shape follows the study."""

import numpy as np
import pytest

import ridgelab as rl
from ridgelab import report
from ridgelab.report.charts import Points
from ridgelab.report.document import AuthorNotes, Heading, Paragraph, References
from ridgelab.report.render.pages import resolved


def parts(study, kind):
    return [block for _number, block in resolved(report.build(study, "en")) if isinstance(block, kind)]


def prose(study):
    return " ".join(" ".join(block.text for block in parts(study, Paragraph)).split())


def headings(study):
    return [block.text.split("  ")[-1] for block in parts(study, Heading)][1:-2]


@pytest.fixture(scope="module")
def regions():
    rng = np.random.default_rng(0)
    people, area, income, jobs, noise = rng.normal(10, 1, (5, 47))
    names = [f"{chr(0x4E00 + 7 * at)}県" for at in range(47)]
    y = 5 - 4 * people / area + 0.2 * jobs + 0.1 * noise + 3 * (np.arange(47) == 20)
    data = {"code": [f"R{at:02}000" for at in range(47)], "name": names, "y": y, "income": income}
    data |= {"people": people, "area": area, "jobs": jobs}
    define = {"density(人/km2)": "people / area"}
    return rl.Model(data, "y ~ log(density) + income + jobs", define=define), names[20]


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    x, w, age = rng.normal(size=(3, 150))
    m = x + rng.normal(size=150)
    latent = {"X": x, "W": w, "M": m, "Y": m + x + rng.normal(size=150)}
    data = {f"{name}{at}": 9 + each + rng.normal(size=150) for name, each in latent.items() for at in "123"}
    define = {name.lower(): f"mean({name}1 to {name}3)" for name in latent}
    model = rl.Model(data | {"age": age}, "y ~ x + center(w)*center(age)", define=define)
    return rl.analyze(model, focus="x", blocks=["age", ["x", "w"]], mediators="m")


def test_a_focus_has_its_simple_and_then_its_multiple_regression(regions):
    study = rl.analyze(regions[0], focus="density")
    assert headings(study)[-3:] == ["Simple linear regression", "Multiple linear regression", "Effects"]
    assert [table.caption for table in report.build(study).tables][-3:-1] == [
        "Pearson correlations",
        "Baseline regression results",
    ]
    assert prose(study).count("goes with") == 1
    assert not any(
        word in prose(study) for word in ("RMSE", "Ridge", "ridge ", "relative error", "reproduces")
    )


@pytest.mark.parametrize(("focus", "figure"), [("density", "regression"), (None, "fitted")])
def test_an_outlier_goes_by_its_name(regions, focus, figure):
    model, name = regions
    study = rl.analyze(model, focus=focus)
    layers = report.build(study).named_figures[figure].chart().layers
    (points,) = [layer for layer in layers if isinstance(layer, Points)]
    assert points.labels[np.argmax(points.y)] == name
    assert any(name in note for note in parts(study, AuthorNotes)[0].items)


def test_rows_without_a_time_have_no_relative_errors_and_no_rmse_in_the_summary(regions):
    text = prose(rl.analyze(regions[0]))
    assert "relative error" not in text
    assert text.count("(RMSE)") == 1


def test_a_questionnaire(survey):
    assert headings(survey) == [
        "Variables and reliability",
        "Model and data",
        "Correlations and collinearity",
        "Hierarchical regression",
        "Effects",
        "Moderation",
        "Mediation analysis",
    ]
    _items, described, matrix, *_rest = report.build(survey).tables
    assert [str(row[0]) for row in described.rows] == ["y", "x", "w", "age", "m"]
    assert [str(row[0]) for row in matrix.rows] == ["x", "w", "age", "m"]
    assert "center(" not in prose(survey)
    cited = " ".join(parts(survey, References)[0].items)
    assert all(author in cited for author in ("Cronbach", "Kaiser", "Preacher"))


def test_ridge_is_not_credited_with_what_it_did_not_do():
    rng = np.random.default_rng(0)
    common, *own = rng.normal(size=(4, 40))
    data = {"a": common + own[0] / 30, "b": common + own[1] / 30, "y": common + own[2]}
    model = rl.Model(data, "y ~ a + b")
    assert "smaller variance" in prose(rl.analyze(model, k=0.1))
    assert "smaller variance" not in prose(rl.analyze(model, k=1e-4))


def test_a_first_block_is_the_controls_and_the_summary_tells_what_the_last_adds(regions):
    text = prose(rl.analyze(regions[0], blocks=[["jobs", "income"]]))
    assert "The last block, ln density, raises R² by" in text
    assert "in jobs goes with" not in text


@pytest.mark.parametrize("named", [False, True])
def test_named_places_get_no_advice_about_successive_periods(named):
    x = np.random.default_rng(0).normal(size=47)
    data = {"x": x, "y": x + np.sin(np.arange(47) / 3)}
    data |= {"name": [f"{chr(0x4E00 + at)}県" for at in range(47)]} if named else {}
    (notes,) = parts(rl.analyze(rl.Model(data, "y ~ x")), AuthorNotes)
    assert any("from row to row" in note for note in notes.items) != named
