"""The elastic net against its optimality conditions in 120-digit arithmetic, and against scikit-learn."""

import itertools

import mpmath
import numpy as np
import pytest
from exact import Exact
from sklearn.linear_model import ElasticNet

from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.elastic_net import Net
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.wide import wide_spectrum


def net_of(x, y, l1_ratio=1.0, weights=None):
    rows, rounding = Rows(x, y, range(1, len(y) + 1), weights), np.full(x.shape[1] + 1, 2.0**-53)
    if len(y) <= x.shape[1]:
        return Net(wide_spectrum(rows, rounding), l1_ratio), None
    summary = summary_of(rows, rounding)
    return Net(decompose(summary), l1_ratio), summary


def assert_exact(exact, found, penalty, l1_ratio, slack=1e-25):
    """The exact solution with these signs is optimal, and `found` has ten digits of it."""
    kept, p = np.flatnonzero(found).tolist(), exact.p
    with mpmath.workdps(120):
        s = exact.scatter
        inverse = [1 / mpmath.sqrt(s[j, j]) if s[j, j] else 0 for j in range(p + 1)]
        r = [[s[i, j] * inverse[i] * inverse[j] for j in range(p + 1)] for i in range(p + 1)]
        l1, l2 = mpmath.mpf(penalty * l1_ratio), mpmath.mpf(penalty * (1 - l1_ratio))
        beta = []
        if kept:
            matrix = mpmath.matrix([[r[i][j] + l2 * (i == j) for j in kept] for i in kept])
            beta = list(mpmath.lu_solve(matrix, [r[i][p] - l1 * int(np.sign(found[i])) for i in kept]))
        for j in set(range(p)) - set(kept):
            assert abs(r[j][p] - sum(r[j][i] * b for i, b in zip(kept, beta, strict=True))) <= l1 + slack
    beta = np.array(beta, dtype=float)
    assert (np.sign(beta) == np.sign(found[kept])).all()
    assert np.abs(beta - found[kept]).max(initial=0) <= 1e-10 * np.abs(beta).max(initial=0)


def standardized(values):
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, 1)


def assert_optimal(x, y, path, penalties, l1_ratio):
    z = standardized(x)
    gradients = z.T @ (standardized(y)[:, None] - z @ path) - (1 - l1_ratio) * penalties * path
    l1 = l1_ratio * penalties
    excess = np.where(path != 0, np.abs(gradients - l1 * np.sign(path)), np.abs(gradients) - l1)
    assert excess.max() < 1e-11


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
@pytest.mark.parametrize("condition", [10, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("seed", range(3))
def test_ten_digits_on_collinear_columns(seed, condition, l1_ratio):
    rng = np.random.default_rng(seed)
    rotation = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    x = rng.normal(size=(30, 6)) * np.geomspace(1, 1 / condition, 6) @ rotation + 10 * seed
    y = x @ rng.normal(size=6) + rng.normal(size=30) * [1, 1e-3, 1e-9][seed]
    weights = rng.uniform(0.1, 3, 30) if seed == 1 else None
    (net, summary), exact = net_of(x, y, l1_ratio, weights), Exact(x, y, weights)
    for penalty in net.grid[3::12]:
        assert_exact(exact, net.solve(penalty, summary), penalty, l1_ratio)


def degenerate(rng):
    """Few distinct values make ties. Then come copies, a constant, a sum and a full set of dummies."""
    n = int(rng.choice([8, 12, 24]))
    x = rng.integers(-1, 2, size=(n, 4)).astype(float)
    dummies = np.eye(4)[np.arange(n) % 4]
    x = np.column_stack([x, 3 * x[:, 0], -x[:, 1], np.ones(n), x[:, 2] + x[:, 3], dummies])
    return x, x @ rng.integers(-2, 3, size=12) + rng.integers(0, 2, size=n) + (np.arange(n) == 0) / 2


@pytest.mark.parametrize("l1_ratio", [1.0, 0.9])
@pytest.mark.parametrize("seed", range(25))
def test_ties_copies_and_dummies(seed, l1_ratio):
    x, y = degenerate(np.random.default_rng(seed))
    net, summary = net_of(x, y, l1_ratio)
    grid = net.grid
    path = net.path
    assert_optimal(x, y, path, grid, l1_ratio)
    assert not path[:, 0].any()
    assert not path[6].any()
    found = net.solve(grid[40], summary)
    assert_exact(Exact(x, y), found, grid[40], l1_ratio, slack=1e-13)
    assert found == pytest.approx(path[:, 40], abs=1e-10)
    if l1_ratio == 1:
        assert not path[4:6].any()
    else:
        assert found[4:6] == pytest.approx([found[0], -found[1]], abs=1e-12)


@pytest.mark.parametrize("seed", range(15))
def test_rounding_does_not_choose_among_equal_solutions(seed):
    rng = np.random.default_rng(seed)
    x, y = degenerate(rng)
    order = rng.permutation(len(y))
    moved = (x * rng.uniform(0.1, 10, 12) + rng.uniform(-100, 100, 12))[order]
    for penalty in (0.1, 0.003):
        first, second = (
            net.solve(penalty, summary) for net, summary in (net_of(x, y), net_of(moved, y[order] / 7))
        )
        assert (first != 0).tolist() == (second != 0).tolist()
        assert first == pytest.approx(second, abs=1e-9)


def test_an_orthogonal_design_is_soft_thresholded():
    x = np.array(list(itertools.product([-1.0, 1.0], repeat=4)))
    net, summary = net_of(x, x @ [2, 2, -2, 2] + 3 * x[:, 0] * x[:, 1])
    assert not net.solve(0.4, summary).any()
    assert net.solve(0.1, summary) == pytest.approx([0.3, 0.3, -0.3, 0.3], abs=1e-15)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.02])
@pytest.mark.parametrize(
    ("rows", "terms", "common"), [(25, 900, 0), (25, 900, 10), (20, 40, 3), (90, 60, 10)]
)
def test_the_whole_path_is_optimal_with_many_terms(rows, terms, common, l1_ratio):
    rng = np.random.default_rng(terms)
    x = rng.normal(size=(rows, terms)) + common * rng.normal(size=(rows, 1))
    x[:, -1] = x[:, 0]
    y = x[:, :5] @ [3, -2, 2, 1, -1] + rng.normal(size=rows)
    net, summary = net_of(x, y, l1_ratio)
    grid = net.grid
    path = net.path
    assert_optimal(x, y, path, grid, l1_ratio)
    assert net.solve(grid[70], summary) == pytest.approx(path[:, 70], abs=1e-9)
    rss = ((standardized(y)[:, None] - standardized(x) @ path) ** 2).sum(axis=0)
    assert net.residual_shares(path) == pytest.approx(rss, abs=1e-12)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.3])
@pytest.mark.parametrize("terms", [6, 50])
def test_agrees_with_scikit_learn_under_weights(terms, l1_ratio):
    rng = np.random.default_rng(1)
    x, w = rng.normal(size=(40, terms)), rng.uniform(0.2, 3, 40)
    y = x[:, :3] @ [1, -1, 0.5] + rng.normal(size=40)
    both = np.column_stack([x, y])
    both -= np.average(both, axis=0, weights=w)
    both /= np.sqrt(np.average(both**2, axis=0, weights=w))
    peer = ElasticNet(0.08, l1_ratio=l1_ratio, tol=1e-14, max_iter=10**5).fit(both[:, :-1], both[:, -1], w)
    net, summary = net_of(x, y, l1_ratio, w)
    assert net.solve(0.08, summary) == pytest.approx(peer.coef_, abs=1e-10)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.0])
def test_the_grid_ends_near_least_squares_which_a_penalty_of_0_gives(l1_ratio):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(30, 1)) + 1e-3 * rng.normal(size=(30, 4))
    y = x @ [500, -500, 1, 1] + 0.01 * rng.normal(size=30)
    net, summary = net_of(x, y, l1_ratio)
    least_squares = Exact(x, y).fit().standardized
    assert net.solve(0.0, summary) == pytest.approx(least_squares, rel=1e-9)
    assert net.path[:, -1] == pytest.approx(least_squares, abs=0.02 * least_squares.max())


@pytest.mark.parametrize("shape", [(10, 3), (2, 5), (4, 9)])
def test_nothing_to_learn_gives_zeros(shape):
    varied = np.random.default_rng(0).normal(size=shape)
    for x, y in ((varied, np.ones(len(varied))), (np.ones(shape), varied[:, 0])):
        net, summary = net_of(x, y, 0.5)
        assert not net.path.any()
        assert not net.solve(0.1, summary).any()
