"""The published aviation study, as the commands print it."""

import json
import re

import pytest
from support import AVIATION, column

from ridgelab.cli import main

ALL, FOUR = "y ~ . - year", "y ~ x2 + x3 + x4 + x5"

CORRELATIONS = ".989 .985 .227 .398 .987 .924 .999 .504 .046"
OLS = """.999 .998 .997 49.492 13818876.769 24494.981 13843371.750 1128.303 450.909 178.078 2.532 .030
    .354 .085 2.447 4.152 .002 1963.337 -.561 .125 -2.485 -4.478 1740.508 -.007 -.083 -3.510 .006 .315 3.171
    21.578 4.030 .531 5.354 .018 55.488 .435 .052 .564 8.440 .040 25.193"""
COLLINEARITY = "5.578 .378 3.842 .037 12.205 .004 36.431 53.643 .00008080 262.762 .17 .72 .66 .71 .99 .31"
RIDGE = """.9950480 .9901205 .9865280 111.5042453 13706607 136765.16 275.6050375
    .0680451 .0061320 .3011683 11.0967696 -.0077794 .0026574 -.0891621 -2.9274825 17.1686519 1.5487144
    .4221279 11.0857441 .2239279 .0322228 .2899703 6.9493613 424.7925673 262.7290140 1.6168468"""


@pytest.fixture
def printed(capsys):
    def run(command, *words):
        assert main([command, str(AVIATION), *words]) == 0
        return capsys.readouterr().out

    return run


def absent(figures, text):
    """The `figures` that no number in `text` rounds to."""
    shown = [float(each) for each in re.findall(r"-?\d+\.?\d*(?:E[-+]\d+)?", text)]
    return [
        figure
        for figure in figures.split()
        if not any(
            abs(each - float(figure)) <= 0.5001 * 10 ** -len(figure.partition(".")[2]) for each in shown
        )
    ]


@pytest.mark.parametrize(
    ("words", "figures"),
    [
        (["correlations", ALL], CORRELATIONS),
        (["ols", ALL], OLS),
        (["collinearity", ALL], COLLINEARITY),
        (
            ["trace", ALL, "--step", "0.05"],
            ".99823 2.447386 -2.48510 .99037 .223417 .179160 -.083524 .250365",
        ),
        (["ridge", FOUR, "--k", "0.08"], RIDGE),
        (["ridge", ALL, "--drop", "x1", "--k", "0.08"], RIDGE),
        (["analyze", ALL, "--k", "0.08", "--detail", "full"], f"{CORRELATIONS} {OLS} {COLLINEARITY}"),
        (["analyze", FOUR, "--k", "0.08", "--time", "none", "--detail", "full"], f"{RIDGE} 108 116"),
        (
            ["analyze", ALL, "--drop", "x1", "--k", "0.08", "--time", "none", "--detail", "full"],
            f"{OLS} {RIDGE} 74 108 116",
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_every_published_figure_is_printed(words, figures, printed):
    assert absent(figures, printed(*words)) == []


def test_an_even_grid_includes_its_end(printed):
    path = json.loads(printed("trace", FOUR, "--stop", "0.2", "--step", "0.02", "--json"))["path"]
    assert column(path, "k") == [step / 50 for step in range(11)]


def test_rows_adds_each_prediction_and_residual(printed):
    result = json.loads(printed("ols", ALL, "--rows", "--json"))
    assert len(result["rows"]) == 16
    assert sum(row["residual"] ** 2 for row in result["rows"]) == pytest.approx(result["summary"]["rss"])
    assert (
        absent(" ".join(f"{row['fitted']:.1f}" for row in result["rows"]), printed("ols", ALL, "--rows"))
        == []
    )


def test_pairwise_correlations_need_no_complete_row(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_text("y,a,b\n1,1,\n2,3,\n3,2,\n1,,3\n2,,2\n3,,1\n")
    assert main(["correlations", str(path), "y", "--pairwise", "--json"]) == 0
    assert column(json.loads(capsys.readouterr().out)["pairs"], "r")[:2] == pytest.approx([0.5, -1])


def test_describe_shows_each_column(printed):
    text = printed("describe")
    assert all(re.search(rf"^{name} +number +16 +0 ", text, re.MULTILINE) for name in ("year", "y", "x5"))


@pytest.mark.parametrize("words", [["ridge", FOUR], ["analyze", FOUR]])
def test_the_saved_fit_predicts(words, printed, tmp_path, capsys):
    printed(*words, "--k", "0.08", "--save", str(tmp_path / "fit.json"))
    assert main(["predict", str(tmp_path / "fit.json"), str(AVIATION), "--json"]) == 0
    fitted = column(json.loads(capsys.readouterr().out)["rows"], "fitted")
    observed = [float(line.split(",")[1]) for line in AVIATION.read_text().splitlines()[1:]]
    assert sum((a - b) ** 2 for a, b in zip(fitted, observed, strict=True)) == pytest.approx(136765.16)


def test_the_look_is_set_by_flags_and_the_command_repeats_them(printed, tmp_path):
    look = ["--symbols", "y=C,x1=P", "--digits", "3", "--detail", "full"]
    printed("analyze", ALL, *look, "-o", str(tmp_path / "chapter.txt"))
    text = (tmp_path / "chapter.txt").read_text(encoding="utf-8")
    slope = json.loads(printed("ridge", ALL, "--json"))["terms"][1]["estimate"]
    assert f"{slope:.3f} P" in text
    assert "Appendix" in text
    assert " P " in printed("analyze", ALL, *look[:2])
    assert " ".join(look) in text.replace('"', "")


@pytest.mark.parametrize(
    "look", [["--digits", "1"], ["--symbols", "y"], ["--symbols", "x9=P"], ["--detail", "all"]]
)
def test_a_bad_look_is_refused_and_nothing_is_written(look, tmp_path, capsys):
    assert main(["analyze", str(AVIATION), ALL, *look, "-o", str(tmp_path / "chapter.txt")]) != 0
    assert look[0].removeprefix("--") in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_scenarios_are_never_written_over(printed, tmp_path):
    content = AVIATION.with_name("aviation-scenarios.csv").read_bytes()
    (path := tmp_path / "scenarios.csv").write_bytes(content)
    assert json.loads(printed("analyze", ALL, "--scenarios", str(path), "--json"))["forecast"]["paths"]
    assert main(["analyze", str(AVIATION), ALL, "--scenarios", str(path), "-o", str(path)]) != 0
    assert path.read_bytes() == content
