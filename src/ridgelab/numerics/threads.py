"""A thread per core with BLAS held to one thread each, which beats threaded BLAS on blocks of rows."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, reduce
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

# Past this, memory bandwidth is the limit, and every further thread only holds a block in memory.
_MAX_THREADS = 8

# Below these orders BLAS starts no threads, and above them its threads pay.
_MODEST_ORDERS = range(16, 800)

# BLAS's thread count usually belongs to the whole process. One caller at a time may change it, and
# that caller puts it back. Any other works in its own thread, since the cores are busy anyway.
_cores = threading.Lock()
_holder = threading.local()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def quiet_blas(order: int) -> AbstractContextManager[object]:
    """Keep BLAS's own threads asleep during work on a matrix of this order, which they would hardly speed up.

    Once woken they spin for a tenth of a second, on the cores that the next pass over the rows needs.
    """
    return _blas_held() if order in _MODEST_ORDERS else nullcontext()


def quiet_iteration(order: int) -> AbstractContextManager[object]:
    """The same at small orders too, for the many steps of an iteration over the rows.

    Each would wait for BLAS's threads, and on a busy machine seconds would become minutes.
    """
    return _blas_held() if order < _MODEST_ORDERS.stop else nullcontext()


@contextmanager
def _blas_held() -> Iterator[int]:
    """Hold BLAS to one thread. Gives how many threads to start in its place: 0 if another thread has them."""
    if not _cores.acquire(blocking=False):
        yield getattr(_holder, "threads", 0)
        return
    try:
        allowed = max((pool["num_threads"] for pool in _blas().info()), default=os.cpu_count() or 1)
        _holder.threads = min(allowed, _MAX_THREADS)
        with _blas().limit(limits=1):
            yield _holder.threads
    finally:
        _holder.threads = 0
        _cores.release()


def map_reduce(work: Callable[[T], U], merge: Callable[[U, U], U], items: Iterable[T]) -> U | None:
    """Merge `work(item)` over `items` in order, so that timing plays no part. None if there are none.

    Only a few items are in hand at once, so `items` may be a stream larger than memory.
    """
    rest = iter(items)
    first = list(islice(rest, 2))
    if not first:
        return None
    if len(first) == 1:
        return work(first[0])

    def alone(item: T) -> U:
        with _blas().limit(limits=1):  # MKL and OpenMP builds keep a count for each thread.
            return work(item)

    with _blas_held() as threads:
        if not threads:
            return reduce(merge, map(work, chain(first, rest)))
        with ThreadPoolExecutor(threads) as pool:
            return reduce(merge, in_order(alone, chain(first, rest), pool, threads))


def in_order(work: Callable[[T], U], items: Iterator[T], pool: ThreadPoolExecutor, ahead: int) -> Iterator[U]:
    """`pool.map`, but taking only `ahead` items beyond the one whose outcome is awaited."""
    pending: deque[Future[U]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
