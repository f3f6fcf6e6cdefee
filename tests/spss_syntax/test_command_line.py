"""Files from SPSS, from the command line to the coefficients."""

import json

import pytest
from scripts import STATISTICAL

from ridgelab.cli import main

CLEAN = [104.746, 0.306014]
"""These and the other coefficients are those of lm() in R, with weights = w for a weighted file."""


def printed(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def estimates(fit):
    return pytest.approx([term["estimate"] for term in fit["terms"]], rel=5e-6)


@pytest.mark.parametrize(
    ("file", "arguments", "n", "expected"),
    [
        ("weighted.sav", ["y ~ x"], 30, [92.3647, 0.262331]),
        ("weighted.sav", ["y ~ x", "--frequencies", "none"], 8, CLEAN),
        ("survey.sav", ["y ~ Income"], 30, [92.3647, 0.262331]),
        ("survey.por", ["y ~ x"], 30, [92.3647, 0.262331]),
        ("labelled-category.sav", ["y ~ region"], 9, [11, 10, -1]),
        ("labelled-category.sav", ["y ~ I(region)"], 9, [15, -0.5]),
        ("duration.sav", ["y ~ t"], 8, [303.397, -0.0493127]),
        ("bad-date-unused.sav", ["y ~ x"], 8, CLEAN),
        ("gbk-label.sav", ["y ~ x", "--encoding", "gbk"], 8, CLEAN),
    ],
)
def test_a_file_gives_what_it_gives_in_spss(capsys, file, arguments, n, expected):
    fit = printed(capsys, "ols", STATISTICAL / file, *arguments)
    assert (fit["summary"]["n"], expected) == (n, estimates(fit))


def test_levels_are_named_by_their_labels(capsys):
    fit = printed(capsys, "ols", STATISTICAL / "labelled-category.sav", "y ~ region")
    assert ["Coast" in fit["terms"][1]["term"], "Hills" in fit["terms"][2]["term"]] == [True, True]


def test_a_wrong_encoding_names_the_option(capsys):
    assert main(["ols", str(STATISTICAL / "gbk-label.sav"), "y ~ x"]) == 2
    assert "--encoding" in capsys.readouterr().err


def test_a_command_that_only_prints_is_skipped(capsys):
    script = printed(capsys, "spss", STATISTICAL / "output-only-command.sps")
    assert [found["command"] for found in script["findings"]] == ["RELIABILITY"]
    assert estimates(script["results"][0]) == CLEAN


@pytest.mark.parametrize(("hidden", "n"), [("/HIDDEN IGNORE=YES", 8), ("/HIDDEN IGNORE=NO", 10), ("", 10)])
def test_hidden_rows_are_left_out_where_the_script_says_so(capsys, tmp_path, hidden, n):
    syntax = f"GET DATA /TYPE=XLSX /FILE='{STATISTICAL}/hidden-rows.xlsx' {hidden}.\nREG /DEP y /ENTER x."
    (tmp_path / "s.sps").write_text(syntax)
    (fit,) = printed(capsys, "spss", tmp_path / "s.sps")["results"]
    assert (fit["summary"]["n"], estimates(fit) == CLEAN) == (n, n == 8)
