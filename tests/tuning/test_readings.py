"""Each reading of a curve, on data built to show it."""

import numpy as np
import pytest
from support import AVIATION

import ridgelab as rl
from ridgelab.fitting.tuning.readings import read_trace
from ridgelab.report.phrases import Names
from ridgelab.report.wording import sentence


def built(correlations, beta, n=40):
    """A model with exactly these correlations, and least-squares coefficients in these proportions."""
    p = len(beta)
    basis = np.linalg.qr(np.c_[np.ones(n), np.random.default_rng(0).normal(size=(n, p + 1))])[0][:, 1:]
    x = basis[:, :p] @ np.linalg.cholesky(correlations).T
    return rl.Model.from_arrays(x, x @ beta + 0.3 * basis[:, p])


def codes(model):
    found = read_trace(model)
    assert all(sentence(finding, Names()) for finding in found)
    return [finding.code for finding in found]


def nearly_a_sum():
    """x3 is almost the sum of x1 and x2, so that no two of the three are alike."""
    return np.array([[1, 0, 0.705], [0, 1, 0.705], [0.705, 0.705, 1]])


@pytest.mark.parametrize(
    ("correlations", "beta", "expected"),
    [
        (np.eye(3), [0.8, 0.02, -0.5], ["curve_steady", "curve_tiny", "curve_steady", "trace_calm"]),
        ([[1, 0.995], [0.995, 1]], [3, -2], ["curve_stands_in", "curve_stands_in", "trace_wild"]),
        ([[1, -0.995], [-0.995, 1]], [3, 2], ["curve_stands_in", "curve_stands_in", "trace_wild"]),
        (nearly_a_sum(), [1, 1, 0], ["curve_settles", "curve_settles", "curve_grows", "trace_wild"]),
        (
            nearly_a_sum(),
            [2, 2, -1.4],
            ["curve_settles", "curve_settles", "curve_changes_sign", "trace_wild"],
        ),
        (
            nearly_a_sum(),
            [2, 0.7, -1.9],
            ["curve_settles", "curve_changes_sign", "curve_sinks", "trace_wild"],
        ),
    ],
)
def test_readings(correlations, beta, expected):
    assert codes(built(correlations, beta)) == expected


def test_the_aviation_trace():
    model = rl.Model(AVIATION, "y ~ . - year")
    x1, x2, x3 = read_trace(model)[:3]
    assert (x1["partner"], x2["partner"], x3.code) == ("x2", "x1", "curve_tiny")
    assert (round(x1["at_zero"], 3), round(x2["at_zero"], 3)) == (2.447, -2.485)
    assert x2["settled"] == pytest.approx(rl.ridge(model, x2["k"]).terms[2].standardized)


def test_there_is_no_reading_without_least_squares():
    x = np.random.default_rng(0).normal(size=(5, 9))
    assert read_trace(rl.Model.from_arrays(x[:, 1:], x[:, 0])) == ()


def test_a_tiny_term_may_go_only_if_it_is_not_significant():
    model = built(np.eye(3), [1, 0.05, 0.001], n=2000)
    tiny = [finding["p_value"] for finding in read_trace(model) if finding.code == "curve_tiny"]
    assert tiny == pytest.approx([term.p_value for term in rl.ols(model).terms[2:]])
    text = " ".join(rl.trace(model).text(lang="en").split())
    assert "no reason to drop x2," in text
    assert "0.05 or more for x3," in text
