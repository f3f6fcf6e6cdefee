"""A report is given all its numbers: once a result is prepared, wording and drawing it compute nothing."""

import sys
from contextlib import contextmanager
from inspect import CO_NEWLOCALS

import pytest
from support import AVIATION
from test_contract import DATA, RESULTS, SCENARIOS, SERIES, any_picture

import ridgelab as rl
from ridgelab import report
from ridgelab.report import output
from ridgelab.report.look import Look
from ridgelab.report.render import figures, html

COMPUTING = ("ridgelab.numerics", "ridgelab.inference", "ridgelab.fitting.tuning", "scipy")
READING = {"blocks", "map_rows", "summed", "copied_columns"}
FORMATTING = {
    "mark",  # The stars of a p.
    "whole_if_exact",  # n without a decimal point.
    "is_same_estimate",  # Whether two figures would be printed alike.
    "rank",  # With the next, whether there is a least-squares fit to speak of.
    "df_residual",
    "free_count",  # A part of that subtraction.
    "real",  # A verdict on a VIF, read from its record.
}

SCRIPT = """
REGRESSION /DESCRIPTIVES /STATISTICS=DEFAULTS COLLIN /DEPENDENT y /METHOD=ENTER 消费 /RESIDUALS DURBIN.
RIDGEREG DEP=y /ENTER=消费 x5.
CURVEFIT /VARIABLES=y WITH 消费 /MODEL=LINEAR.
"""
CASES = {
    **RESULTS,
    "blocks": lambda: rl.ols(rl.Model(DATA, "y ~ ."), blocks=[["消费"], ["x5"]]),
    "script": lambda: rl.spss(SCRIPT, DATA),
    "simple study": lambda: rl.analyze(rl.Model(AVIATION, "y ~ x1")),
    "study at a k": lambda: rl.analyze(rl.Model(AVIATION, "y ~ x1 * x3 + x4 + x4^2"), k=500),
    "study by pls": lambda: rl.analyze(rl.Model(DATA, "y ~ ."), method="pls"),
    "study with scenarios": lambda: rl.analyze(rl.Model(SERIES, "y ~ . - year"), scenarios=SCENARIOS),
}
STREAMED = {"prediction": {"copied_columns", "blocks"}}
"""Predictions may be too many to hold, so their table reads the new rows as it is written."""


@contextmanager
def watched():
    """The names of the functions called within the block that compute or read rows."""
    called = set()

    def hook(frame, event, argument):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if event != "call" or name.startswith("<") or name in FORMATTING:
            return
        if not frame.f_code.co_flags & CO_NEWLOCALS or name == "__create_fn__":  # A module is being imported.
            return
        reads = name in READING and module.startswith("ridgelab") and not module.startswith("ridgelab.report")
        if reads or module.startswith(COMPUTING):
            called.add(name)

    before = sys.getprofile()
    sys.setprofile(hook)
    try:
        yield called
    finally:
        sys.setprofile(before)


@pytest.mark.parametrize("name", CASES)
def test_a_prepared_result_is_worded_and_drawn_without_computing(name):
    result, full = CASES[name](), Look(detail="full")
    result.prepare()
    with watched() as called:
        report.build(result, terminal=True)
        document = report.build(result, look=full)
        html.fragment(document, figures=False)
    assert called <= STREAMED.get(name, set())
    for figure in (*document.gallery, *document.figures):
        result.prepare([figure.name])
        with watched() as called:
            figure.chart()
        assert (figure.name, called) == (figure.name, set())


def test_the_watch_sees_a_figure_that_was_not_prepared():
    (figure,) = report.build(RESULTS["simple regression"]()).figures
    with watched() as called:
        figure.chart()
    assert {"map_rows", "t_critical"} <= called


@pytest.mark.parametrize("extension", [".html", ".docx", ".tex", ".md", ".png"])
def test_saving_prepares_the_figures_that_it_draws(extension, monkeypatch):
    seen = []

    def drawn(figure, lang, extension):
        with watched() as called:
            figure.chart()
        seen.append(called)
        return any_picture(extension)

    monkeypatch.setattr(figures, "picture", drawn)
    output.encode(RESULTS["simple regression"](), extension)
    assert seen == [set()]
