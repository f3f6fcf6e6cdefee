"""A quick run of the simulation in the benchmarks. In so few samples, only the median ratio is steady."""

from importlib import import_module

import pytest
from support import ROOT


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("benchmarks.prediction_error")


@pytest.mark.parametrize(
    ("case", "samples"),
    [
        ("series, 15 rows, random walk", 20),
        ("panel, 6 regions × 10 years", 6),
        ("noise, 20 × 8, with selection", 6),
    ],
)
def test_the_printed_error_is_about_the_true_one(benchmark, case, samples):
    _pooled, median = benchmark.error_ratios(benchmark.CASES[case], samples)
    assert 0.6 <= median <= 1.25


@pytest.mark.parametrize("fit", ["least squares", "ridge without a"])
def test_printed_intervals_cover_in_the_fifth_year(benchmark, fit):
    assert benchmark.coverage(fit, "random walk", 15, 50)[-1] >= 0.92
