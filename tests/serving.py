"""`ridgelab serve` in a process of its own."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

_BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
BROWSER = next(filter(None, map(shutil.which, _BROWSERS)), None)


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    temporary: Path

    @property
    def port(self):
        return urlsplit(self.address).port

    @property
    def root(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def token(self):
        return self.address.partition("token=")[2]

    def uploads(self):
        return list(self.temporary.glob("ridgelab-*/*"))


@contextmanager
def serving(folder, *words):
    """Runs in `folder`, with its temporary files in a new folder there."""
    temporary = folder / "temporary"
    temporary.mkdir()
    command = [sys.executable, "-m", "ridgelab", "serve", "--no-browser", *words]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, process.stdout.readline().strip(), temporary)
        finally:
            process.terminate()
