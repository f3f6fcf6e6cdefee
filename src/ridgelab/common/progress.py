"""Long work reports how far it is. The command line and the web page listen; a library call is silent."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from ridgelab.common.i18n import _

T = TypeVar("T")

Listener = Callable[[str, float, float | None], None]
"""Called with a task's untranslated name, the work done, and the total if known. It may raise to stop."""

LONG = 60.0
"""A task of more seconds than this says how long it will take."""

_TRIAL = 3.0
"""Seconds of a task from which its pace is judged."""

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the progress of this thread's work to `listener`, or to nobody."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def advance(task: str, done: float, total: float | None) -> None:
    """Report progress. A task is over when `done` reaches `total`."""
    if listener := _listener.get():
        listener(task, done, total)


def track(task: str, items: Collection[T]) -> Iterator[T]:
    """Yield `items`, reporting each."""
    for done, item in enumerate(items):
        advance(task, done, len(items))
        yield item
    advance(task, len(items), len(items))


class Pace:
    """How long each task will take on this machine, judged by how fast it has gone so far."""

    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, float]] = {}

    def outlook(self, task: str, done: float, total: float | None) -> str | None:
        """For a report of progress, a sentence with the time left, if the task is long."""
        now = time.monotonic()
        if not done or task not in self._starts or done < self._starts[task][1]:
            self._starts[task] = now, done
        started, first = self._starts[task]
        if total is None or done >= total:
            del self._starts[task]
            return None
        if now - started < _TRIAL or done == first:
            return None
        left = (now - started) * (total - done) / (done - first)
        if now - started + left <= LONG:
            return None
        return _("{task}: about {minutes} min to go.", task=_(task), minutes=max(round(left / 60), 1))
