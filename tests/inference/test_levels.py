"""A quick run of the simulation in the benchmarks. Its bounds allow for the few samples."""

from importlib import import_module

import pytest
from support import ROOT


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("benchmarks.verdicts")


@pytest.mark.parametrize(
    ("case", "least_power"),
    [
        ("series, 20 rows, random walk", 0.5),
        ("series, 20 rows, no time column", 0.4),
        ("panel, 12 regions × 10 years", 0.35),
        ("independent, 30 rows, SD ∝ b", 0.6),
    ],
)
def test_verdicts_hold_their_level_where_the_classical_test_does_not(benchmark, case, least_power):
    (classical, _), (size, power) = benchmark.rates(benchmark.CASES[case], 150)
    assert size <= 0.1 < 0.15 < classical
    assert power >= least_power


def test_intervals_cover_in_the_fifth_year(benchmark):
    assert benchmark.coverage("random walk", 20, 150)[-1] >= 0.92
