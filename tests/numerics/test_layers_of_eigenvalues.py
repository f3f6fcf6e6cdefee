"""The route for many terms, forced on few so that exact arithmetic can check it, and at its own size."""

import numpy as np
import pytest
from numerics.test_accuracy import DESIGNS, assert_ten_digits

import ridgelab as rl
from ridgelab.numerics import dd, decompose


def spectrum_by_each_route(monkeypatch, x, y):
    spectra = []
    for many in (0, 10**6):
        monkeypatch.setattr(decompose, "_MANY_TERMS", many)
        spectra.append(rl.Model.from_arrays(x, y).spectrum)
    return spectra


@pytest.mark.parametrize("seed", range(32))
def test_ten_digits(monkeypatch, seed):
    monkeypatch.setattr(decompose, "_MANY_TERMS", 0)
    monkeypatch.setattr(dd, "_TILE", 3)
    monkeypatch.setattr(dd, "_STRIP_CELLS", 20)
    rng = np.random.default_rng(seed)
    x = DESIGNS[seed % 4](rng, 40, 7, 10 ** rng.uniform(1, 9))
    y = x @ rng.normal(size=7) + rng.choice([1e-8, 1e-4, 1, 1e4]) * rng.normal(size=40)
    x = (x + rng.choice([0, 100])) * 10.0 ** rng.integers(-6, 7, 7)
    assert_ten_digits(x, y, rng.uniform(0.1, 10, 40) if seed % 3 == 0 else None, ks=(1e-12, 1e-3))


@pytest.mark.parametrize("seed", range(12))
def test_the_relations_are_those_that_elimination_finds(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    base, groups = np.round(rng.normal(size=(60, 5)) + 20, 1), np.eye(4)[np.arange(60) % 4]
    near = base[:, 4] + 1e-6 * rng.normal(size=60)
    copies = [base[:, 0] + base[:, 1], 0.3 * base[:, 2], base[:, 2] + 1e4, groups @ [1, 5, 2, 2], near]
    x = np.column_stack([base, groups, *copies])[:, rng.permutation(14)]
    found, expected = spectrum_by_each_route(monkeypatch, x, rng.normal(size=60))
    assert len(found.relations) == 5
    for ours, theirs in zip(found.relations, expected.relations, strict=True):
        assert ours.term == theirs.term
        assert ours.coefficients == pytest.approx(theirs.coefficients, rel=1e-6, abs=0)
        assert ours.constant == pytest.approx(theirs.constant, rel=1e-6, abs=0)
    assert found.values == pytest.approx(expected.values, rel=1e-7)


@pytest.mark.parametrize("spread", [0.1, 1e-4])
def test_common_factors_cost_no_digits(monkeypatch, spread):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 120)) + spread * rng.normal(size=(300, 120))
    found, expected = spectrum_by_each_route(monkeypatch, x, x[:, 0] + rng.normal(size=300))
    assert found.values == pytest.approx(expected.values, rel=1e-10, abs=0)
    vif = expected.squared_vectors @ (1 / expected.values)
    assert found.squared_vectors @ (1 / found.values) == pytest.approx(vif, rel=1e-10)
    assert found.solution.slopes == pytest.approx(expected.solution.slopes, rel=1e-12)
    assert found.residual_share == pytest.approx(expected.residual_share, rel=1e-12)
