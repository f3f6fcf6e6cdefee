"""Long work reports how far it is. The command line and the web page listen; a library call is silent."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, float, float | None], None]
"""Called with a task's untranslated name, the work done, and the total if known. It may raise to stop."""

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
