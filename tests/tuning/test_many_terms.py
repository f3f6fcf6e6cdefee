"""The shortcuts for many terms, held to the conditions that define their results."""

import numpy as np
import pytest

import ridgelab as rl
from ridgelab.fitting.tuning.minimizers import first_k
from ridgelab.fitting.tuning.readings import TraceReading, is_always_tiny
from ridgelab.numerics.elastic_net import Net
from ridgelab.numerics.pivoting import Pivoting


def data(seed, walk=False):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((150, 48))
    x = x.cumsum(axis=1) if walk else x + 5 * rng.standard_normal((150, 1))
    return x, x @ rng.standard_normal(48) + 2 * rng.standard_normal(150)


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("l1_ratio", [1, 0.3])
def test_pivoting_meets_the_conditions_for_a_minimum(walk, l1_ratio):
    x, y = data(0, walk)
    net = Net(rl.Model.from_arrays(np.insert(x, 3, 7.0, axis=1), y).spectrum, l1_ratio)
    l1, l2 = net.grid * l1_ratio, net.grid * (1 - l1_ratio)
    found, joint = Pivoting.of(net.spectrum).path(l1, l2), np.corrcoef(x.T, y)
    assert not found[3].any()
    path, r = np.delete(found, 3, axis=0), joint[:-1, :-1]
    gradients = joint[:-1, -1:] - r @ path - l2 * path
    assert np.where(path, np.abs(gradients - l1 * np.sign(path)), np.abs(gradients) - l1).max() < 1e-11
    values = [np.linalg.eigvalsh(r[kept][:, kept]) for kept in path.T != 0]
    traces = [(own / (own + ridge)).sum() for own, ridge in zip(values, l2, strict=True)]
    assert net.effective_df(found, net.grid) == pytest.approx(traces, abs=1e-9)


def test_dependent_terms_are_left_to_descent():
    x, y = data(0)
    assert Pivoting.of(rl.Model.from_arrays(np.column_stack([x, x[:, 0]]), y).spectrum) is None


def test_a_curve_that_is_always_tiny_is_read_as_tiny():
    spectrum = rl.Model.from_arrays(*data(1)).spectrum
    tiny = [column for column in range(48) if is_always_tiny(spectrum, [column])]
    assert 0 < len(tiny) < 48
    assert set(map(TraceReading(spectrum).shape, tiny)) == {"tiny"}


@pytest.mark.parametrize(
    "margins",
    [
        [lambda k: k**3 - 0.3**3],
        [lambda k: np.where(k >= 0.3, 1.0, -1.0)],
        [lambda k: 1e-12 * (k - 0.299), lambda k: 1e9 * (k - 0.3), lambda k: 0.4 - k],
    ],
)
def test_the_first_k_has_twelve_digits_and_meets_the_conditions(margins):
    k = first_k(rl.Model.from_arrays(*data(0)).spectrum, margins)
    assert k == pytest.approx(0.3, rel=2e-12)
    assert all(margin(np.array([k])) >= 0 for margin in margins)
