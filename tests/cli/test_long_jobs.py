"""A job of more than a minute says how long it will take, though nothing here is a terminal."""

from types import SimpleNamespace

import pytest

from ridgelab.cli import console
from ridgelab.common import progress


@pytest.mark.parametrize(
    ("steps", "seconds", "said"),
    [
        (1000, 0.3, "Resampling: about 5 min to go.\n"),
        (10, 20, "Resampling: about 3 min to go.\n"),
        (100, 0.5, ""),
    ],
)
def test_it_is_said_once_and_early(monkeypatch, capsys, steps, seconds, said):
    clock = [0.0]
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    with console.progress_bar():
        for _job in range(2):
            for step in progress.track("Resampling", range(steps)):
                clock[0] += seconds
                if step == steps // 10:
                    assert capsys.readouterr().err == said
            assert not capsys.readouterr().err
