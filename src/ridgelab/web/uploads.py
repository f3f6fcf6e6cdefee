"""The private folder of a server's uploads.

A server that is killed, as when its console is closed on Windows, cannot remove it, so the next one does.
Beside each folder is a file that its server keeps locked, and the system frees the lock when the server ends.
"""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _LOCK = "ridgelab-uploads-", ".lock"


@contextmanager
def upload_folder() -> Iterator[Path]:
    """A new folder, which goes afterwards. Those that no server holds go first."""
    for folder in Path(tempfile.gettempdir()).glob(_PREFIX + "*"):
        with suppress(OSError):
            _remove_if_abandoned(folder)
    handle, name = tempfile.mkstemp(_LOCK, _PREFIX)
    folder = Path(name.removesuffix(_LOCK))
    with suppress(OSError):  # Where files cannot be locked, no folder is ever taken for abandoned.
        _lock(handle)
    folder.mkdir(mode=0o700)  # Only now can another server find it.
    try:
        yield folder
    finally:
        os.close(handle)
        with suppress(OSError):
            _remove(folder)


def _remove_if_abandoned(folder: Path) -> None:
    lock = folder.with_name(folder.name + _LOCK)
    there, beside = folder.lstat(), lock.lstat()
    is_own = sys.platform == "win32" or there.st_uid == beside.st_uid == os.getuid()
    if is_own and stat.S_ISDIR(there.st_mode) and stat.S_ISREG(beside.st_mode):
        with lock.open("rb") as file:
            _lock(file.fileno())
        _remove(folder)


def _remove(folder: Path) -> None:
    """`rmtree` follows no link. If Windows keeps a file that is being read, the lock stays for later."""
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        folder.with_name(folder.name + _LOCK).unlink()


def _lock(handle: int) -> None:
    """Raises an `OSError` if another holds the lock."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
