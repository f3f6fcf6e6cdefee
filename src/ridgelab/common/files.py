"""Paths as users type them, and writing a file whole or not at all, never over an input."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ridgelab.common.errors import OutputError
from ridgelab.common.i18n import N_

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """`path` with ~ as the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for a name such as ~$book.xlsx.


def check_writable(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse a `path` that cannot be written, or that is one of the `inputs` under any name or link."""
    target = expanded(path)
    try:
        _check_place(target)
        overwrites = target.exists() and any(Path(each).exists() and target.samefile(each) for each in inputs)
    except OSError as error:
        raise _failure(target, error) from error
    if overwrites:
        raise OutputError(
            "output_is_input",
            N_("'{path}' is an input of this analysis, so it is not written over. Choose another name."),
            path=str(target),
        )
    return target


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Put `content` at `path`, or where it links to. An existing file keeps its permissions."""
    destination = Path(os.path.realpath(path))
    draft = destination.with_name(f".ridgelab-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if destination.exists():
                with suppress(PermissionError):  # Memory sticks and some network drives have no modes.
                    draft.chmod(stat.S_IMODE(destination.stat().st_mode))
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    except OSError as error:
        raise _failure(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_if_absent(path: Path, content: bytes) -> None:
    """Create `path` and its folder, leaving alone whatever already has that name."""
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise _failure(path.parent, error) from error
    if not os.path.lexists(path):
        write_atomically(path, content)


def _check_place(target: Path) -> None:
    if not target.parent.is_dir():
        raise OutputError(
            "missing_folder",
            N_("There is no folder '{folder}'. Create it, or choose another place for the file."),
            folder=str(target.parent),
        )
    if target.exists() and not target.is_file():
        raise OutputError(
            "not_a_file", N_("'{path}' is a folder or a device. Give the name of a file."), path=str(target)
        )
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError


def _failure(path: Path, error: OSError) -> OutputError:
    if isinstance(error, PermissionError):
        return OutputError(
            "file_locked",
            N_(
                "'{path}' cannot be written. If it is open in Word, Excel or another program, close it and "
                "try again. If it or its folder is read-only, choose another place."
            ),
            path=str(path),
        )
    return OutputError(
        "write_failed",
        N_("'{path}' cannot be written ({reason}). Choose another name or place."),
        path=str(path),
        reason=error.strerror,
    )
