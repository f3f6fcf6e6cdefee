"""A command that is told to stop leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest
from support import AVIATION

# It stops itself just as the file is about to take its name, with a copy of standard input still on disk.
SCRIPT = """
import os, signal, sys
from ridgelab.cli import main
os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)
sys.exit(main())
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_sigterm_leaves_no_temporary_file(tmp_path):
    command = [sys.executable, "-c", SCRIPT, "ols", "-", "y ~ x1", "-o", tmp_path / "report.xlsx"]
    with AVIATION.open("rb") as rows:
        done = subprocess.run(
            command, stdin=rows, capture_output=True, env=os.environ | {"TMPDIR": str(tmp_path)}
        )
    assert (done.returncode, done.stderr) == (128 + signal.SIGTERM, b"")
    assert list(tmp_path.iterdir()) == []
