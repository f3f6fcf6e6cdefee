"""Partial least squares against its definition in 120-digit arithmetic, and against scikit-learn."""

import itertools

import mpmath
import numpy as np
import pytest
from exact import Exact
from sklearn.cross_decomposition import PLSRegression

from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.pls import Components
from ridgelab.numerics.rows import Rows


def pls_of(x, y, most, weights=None):
    rows = Rows(x, y, range(1, len(y) + 1), weights)
    return Components.of(decompose(summary_of(rows, np.full(x.shape[1] + 1, 2.0**-53))), most)


def least_squares_in_krylov_space(exact, components):
    """Helland (1988): PLS is least squares within the span of r, Rr, R²r, …"""
    p, s = exact.p, exact.scatter
    with mpmath.workdps(400):
        scale = mpmath.diag([1 / mpmath.sqrt(s[j, j]) for j in range(p + 1)])
        joint = scale * s * scale
        matrix, r, span = joint[:p, :p], joint[:p, p], mpmath.zeros(p, components)
        for column in range(components):
            span[:, column] = matrix**column * r
        return np.array(list(span * mpmath.lu_solve(span.T * matrix * span, span.T * r)), dtype=float)


@pytest.mark.parametrize("condition", [10, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("seed", range(3))
def test_ten_digits_on_collinear_columns(seed, condition):
    rng = np.random.default_rng(seed)
    rotation = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    x = rng.normal(size=(30, 6)) * np.geomspace(1, 1 / condition, 6) @ rotation + 10 * seed
    y = x @ rng.normal(size=6) + rng.normal(size=30) * [1, 1e-2, 1e-4][seed]
    weights = rng.uniform(0.1, 3, 30) if seed == 1 else None
    found, exact = pls_of(x, y, 6, weights), Exact(x, y, weights)
    path = found.spectrum.expand(found.coordinates(6))
    assert not path[:, 0].any()
    for components in range(1, 7):
        expected = least_squares_in_krylov_space(exact, components)
        assert path[:, components] == pytest.approx(expected, abs=1e-10 * np.abs(expected).max())


@pytest.mark.parametrize("terms", [7, 80])
def test_agrees_with_scikit_learn(terms):
    rng = np.random.default_rng(terms)
    x = rng.normal(size=(30, terms)) + 2 * rng.normal(size=(30, 1))
    x[:, -1] = x[:, 0]
    y = x[:, :3] @ [1, -1, 2] + rng.normal(size=30)
    found, peer = pls_of(x, y, 4), PLSRegression(4).fit(x, y)
    standardized = found.spectrum.expand(found.coordinates(4)[:, 4])
    assert standardized == pytest.approx(peer.coef_[0] * x.std(axis=0) / y.std(), abs=1e-11)
    signs, squares = np.sign(peer.y_loadings_[0]), (peer.x_scores_**2).sum(axis=0) / 29
    assert found.weights == pytest.approx(peer.x_weights_ * signs, abs=1e-11)
    assert found.loadings == pytest.approx(peer.x_loadings_ * signs, abs=1e-11)
    shares = peer.y_loadings_[0] ** 2 * squares
    assert found.response_shares == pytest.approx(shares)
    assert found.predictor_shares == pytest.approx((peer.x_loadings_**2).mean(axis=0) * squares)
    assert found.vip == pytest.approx(np.sqrt(terms * peer.x_weights_**2 @ shares / shares.sum()))


def test_an_orthogonal_design_has_one_component():
    x = np.array(list(itertools.product([-1.0, 1.0], repeat=4)))
    found = pls_of(x, x @ [2, 2, -2, 2] + 3 * x[:, 0] * x[:, 1], 4)
    assert len(found) == 1
    for coordinates in found.coordinates(4).T[1:]:
        assert found.spectrum.expand(coordinates) == pytest.approx([0.4, 0.4, -0.4, 0.4], abs=1e-15)


def test_a_response_unrelated_to_every_term_has_none():
    x = np.array(list(itertools.product([-1.0, 1.0], repeat=3)))
    found = pls_of(x, x[:, 0] * x[:, 1], 2)
    assert not found.coordinates(2).any()
    assert not found.vip.any()


def test_the_degrees_of_freedom_are_the_fitted_values_sensitivity_to_the_response():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(12, 5)) + rng.normal(size=(12, 1))
    y = x[:, 0] + rng.normal(size=12)

    def fitted(values):
        return PLSRegression(2).fit(x, values).predict(x)

    trace = sum((fitted(y + step) - fitted(y - step)) @ step for step in 1e-5 * np.eye(12)) / 2e-10
    assert pls_of(x, y, 2).effective_df[1] == pytest.approx(trace - 1, rel=1e-6)
