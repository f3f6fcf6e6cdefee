"""Collinearity that centring removes, against the VIFs of columns that were centred by hand."""

import numpy as np
import pytest
from support import codes

import ridgelab as rl
from ridgelab.inference.inflation import centred_vif, inflated_terms, is_collinear


def table(origin=20.0, n=60):
    rng = np.random.default_rng(0)
    a, b, c = origin + rng.uniform(-1, 1, (3, n))
    columns = {"a": a, "b": b, "c": c, "d": c + 0.01 * rng.standard_normal(n), "y": rng.standard_normal(n)}
    return columns | {"g": rng.choice(["p", "q", "r"], n), "w": rng.uniform(1, 3, n)}


def vif(*columns):
    return np.linalg.inv(np.corrcoef(columns)).diagonal()


@pytest.mark.parametrize("origin", [20.0, 2000.0])
@pytest.mark.parametrize(
    ("formula", "by_hand"),
    [
        ("y ~ a*b", lambda a, b, _: (a, b, a * b)),
        ("y ~ a + b + I(a*b) + I(b^2)", lambda a, b, _: (a, b, a * b, b**2)),
        ("y ~ poly(a, 3) + b", lambda a, b, _: (a, a**2, a**3, b)),
        ("y ~ a*g", lambda a, _, g: (a, *g, *(a * g))),
    ],
)
def test_centred_vifs_are_those_of_centred_columns(formula, by_hand, origin):
    data = table(origin)
    model = rl.Model(data, formula)
    a, b, *g = (v - v.mean() for v in (data["a"], data["b"], data["g"] == "q", data["g"] == "r"))
    assert centred_vif(model) == pytest.approx(vif(*by_hand(a, b, np.array(g))), rel=1e-6)
    result = rl.collinearity(model)
    assert not is_collinear(model) and not result.collinear
    assert "removed_by_centring" in codes(result)
    assert not {"high_vif", "no_collinearity"} & set(codes(result))
    assert "VIF after centring" in result.text()


def test_real_collinearity_is_told_apart():
    model = rl.Model(table(), "y ~ log(a) + log(a)^2 + c + d", weights="w")
    real = {row.term: row.real for row in inflated_terms(model)}
    assert real == {"log(a)": False, "log(a)^2": False, "c": True, "d": True}
    assert is_collinear(model)
    assert list(rl.collinearity(model).inflated) == ["c", "d"]


@pytest.mark.parametrize("formula", ["y ~ a^2 + a^3", "y ~ a + a^2 - 1", "y ~ a + log(a)"])
def test_centring_that_would_change_the_model_is_no_excuse(formula):
    assert is_collinear(rl.Model(table(), formula))


def test_exact_dependence_and_wide_data_are_collinear():
    assert is_collinear(rl.Model(table(), "y ~ a + b + I(a + b)"))
    assert is_collinear(rl.Model(table(n=4), "y ~ a + b + c + d"))
