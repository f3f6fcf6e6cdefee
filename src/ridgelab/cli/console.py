"""Writing to a terminal or a pipe, whatever its encoding, and showing there the progress of long work."""

import errno
import io
import json
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from ridgelab.common import progress
from ridgelab.common.errors import OutputError
from ridgelab.common.i18n import N_, _
from ridgelab.report.render import stand_ins
from ridgelab.report.render.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

PATIENCE = 1.5
"""Seconds of work before a bar is worth showing."""


def prepare() -> None:
    """Make the streams spell out what their encoding lacks."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, or the program has no console.
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), encoding="utf-8"))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors=stand_ins.ERRORS)


def complain(message: str) -> None:
    tell(f"ridgelab: {message}")


def tell(message: str) -> None:
    """Say something that is not a result, on standard error. If nobody listens, the work goes on."""
    try:
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def print_text(text: str) -> None:
    with _writing():
        if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
            _write(f"{text}\n".replace("\n", os.linesep).encode(sys.stdout.encoding, stand_ins.ERRORS))
        else:
            print(text)


def print_json(record: object) -> None:
    """Strict JSON, in UTF-8 whatever the terminal's encoding is."""
    text = json.dumps(record, ensure_ascii=False, allow_nan=False, indent=2)
    with _writing():
        _write(text.encode("utf-8", "backslashreplace") + b"\n")


def _write(content: bytes) -> None:
    """Unbuffered, a stream may take only a part. It is the next write that says why."""
    rest = memoryview(content)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]


@contextmanager
def _writing() -> Iterator[None]:
    """Turn a failure of standard output, such as a full disk, into a message, unless its reader has gone."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        is_pipe = not stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
        _abandon(sys.stdout)
        if isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and is_pipe):
            raise BrokenPipeError from error
        template = N_("The output cannot be written ({reason}).")
        raise OutputError("write_failed", template, reason=error.strerror) from error


def _abandon(stream: TextIO) -> None:
    """Discard what it still holds, which Python would try to write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bar() -> Iterator[None]:
    """On standard error, how long a long task will take and, if that is a terminal, a bar."""
    pace, told = progress.Pace(), set[str]()

    def listen(task: str, done: float, total: float | None) -> None:
        if (outlook := pace.outlook(task, done, total)) and task not in told:
            told.add(task)
            tell(outlook)
        elif done == total:
            told.discard(task)
        if bars:
            bars.advance(task, done, total)

    with ExitStack() as stack, progress.listening(listen):
        bars = _Bars(stack) if sys.stderr.isatty() else None
        yield


class _Bars:
    """A bar for each task under way. They are wiped when `stack` closes."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._due = time.monotonic() + PATIENCE
        self._tasks: dict[str, TaskID] = {}

    @cached_property
    def _display(self) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        return self._stack.enter_context(Progress(console=Console(stderr=True), transient=True))

    def advance(self, task: str, done: float, total: float | None) -> None:
        if total is not None and done >= total:
            if task in self._tasks:
                self._display.remove_task(self._tasks.pop(task))
        elif task in self._tasks:
            self._display.update(self._tasks[task], completed=done, total=total)
        elif time.monotonic() >= self._due:
            self._tasks[task] = self._display.add_task(_(task), total=total, completed=int(done))
