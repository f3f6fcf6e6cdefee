"""Standard output that fails: a disk that fills part of the way, and a closed pipe as Windows reports it."""

import errno
import io
import json
import os
import sys
from contextlib import ExitStack

import pytest
from support import AVIATION

from ridgelab.cli import main

OLS = ["ols", str(AVIATION), "y ~ x1"]


class Filling(io.FileIO):
    """Takes `most` bytes at a time, and fails with `code` once `room` is used up."""

    def __init__(self, file, room, code, most=100):
        super().__init__(file, "w")
        self.room, self.code, self.most = room, code, most

    def write(self, content):
        if self.room == 0 and not os.path.sameopenfile(self.fileno(), self.null.fileno()):
            raise OSError(self.code, os.strerror(self.code))
        written = super().write(content[: min(self.room, self.most) or None])
        self.room = max(self.room - written, 0)
        return written


@pytest.fixture
def unbuffered(monkeypatch):
    with ExitStack() as stack:

        def replace(name, raw):
            raw.null = stack.enter_context(io.FileIO(os.devnull))
            stream = stack.enter_context(io.TextIOWrapper(raw, "utf-8", write_through=True))
            stack.enter_context(monkeypatch.context()).setattr(sys, name, stream)

        yield replace


def pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return writer


@pytest.mark.parametrize("words", [[*OLS, "--json"], OLS, ["--version"]])
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EINVAL])
def test_output_that_is_cut_short_is_a_failure(capsys, unbuffered, tmp_path, words, code):
    unbuffered("stdout", Filling(tmp_path / "out", 5, code))
    assert main(words) == 2
    assert "The output cannot be written" in capsys.readouterr().err


def test_short_writes_lose_nothing(unbuffered, tmp_path):
    unbuffered("stdout", Filling(tmp_path / "out", 10**6, errno.ENOSPC))
    assert main([*OLS, "--json"]) == 0
    assert json.loads((tmp_path / "out").read_bytes())["summary"]["n"] == 16


@pytest.mark.parametrize("words", [[*OLS, "--json"], OLS])
def test_a_pipe_closed_on_windows_is_quiet(capsys, unbuffered, words):
    unbuffered("stdout", Filling(pipe(), 0, errno.EINVAL))
    assert (main(words), capsys.readouterr().err) == (0, "")


def test_messages_that_nobody_reads_change_no_outcome(unbuffered, tmp_path):
    unbuffered("stderr", Filling(pipe(), 0, errno.EINVAL))
    assert main([*OLS, "-o", str(tmp_path / "fit.txt")]) == 0
    unbuffered("stderr", Filling(pipe(), 0, errno.EINVAL))
    assert main(["ols", "absent.csv", "y ~ x"]) == 2
