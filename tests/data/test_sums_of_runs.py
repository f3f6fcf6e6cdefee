"""The sums of runs of rows, from which totals are sought."""

import numpy as np

from ridgelab.data.sums import Sums


def test_runs_may_overlap_or_be_empty():
    random = np.random.default_rng(0)
    values = np.where(random.random((70, 2)) < 0.2, np.nan, random.integers(-9, 9, (70, 2)))
    first, last = random.integers(71, size=(2, 200))
    for total, high, known, rows, run in zip(
        *Sums.of(values).runs(first, last), map(values.__getitem__, map(slice, first, last)), strict=True
    ):
        assert (total == np.nansum(run, axis=0)).all()
        assert (high == np.nanmax(np.abs(run), axis=0, initial=0)).all()
        assert (known == np.isfinite(run).sum(axis=0)).all()
        assert rows == len(run)


def test_many_long_runs_are_not_each_added_up():
    """That would take minutes. A centred column beside a rare event asks for such runs."""
    first = np.arange(rows := 200_000)
    found = Sums.of(np.ones((rows, 1))).runs(first, np.full(rows, rows))
    assert (found.total[:, 0] == rows - first).all()
