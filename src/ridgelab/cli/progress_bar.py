"""A progress bar on standard error, if that is a terminal and once the work has proved long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from ridgelab.common import progress
from ridgelab.common.i18n import _

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

PATIENCE = 1.5
"""Seconds of work before a bar is worth showing."""


@contextmanager
def progress_bar() -> Iterator[None]:
    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(progress.listening(_Bars(stack).advance))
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
