"""A table in parts that can be read apart, here or on the workers of a Dask cluster."""

import copy
from abc import abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import accumulate
from typing import Any, Self

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import OptionError, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.data.pieces import PieceSource, RawRows, Sieve
from ridgelab.data.screening import Screen, without
from ridgelab.data.source import Block, Digests, Source, Strictness, T, Wanted, check_same, digesting
from ridgelab.data.sums import Indices

CONNECT_SECONDS = 10
WORKER_SECONDS = 30
_WAITING = N_("Waiting for a Dask worker")

Reader = Callable[[Any, Wanted, int, Strictness, Sieve], Iterator[Block]]
"""Gives the blocks of a part, which comes first. The integer is how many rows are before that part."""


def _all_but(left_out: Indices, source: PieceSource, wanted: Wanted) -> Iterator[RawRows]:
    done = 0
    for piece in source.pieces(wanted):
        kept = without(left_out, piece, done)
        yield kept._replace(lines=None) if piece.lines is None else kept
        done += piece.size


class PartitionedSource(Source):
    screen: Screen | None = None

    def __init__(self, scheduler: str | None) -> None:
        self.scheduler = scheduler
        self._digests: dict[tuple[str, str], int] = {}

    @abstractmethod
    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[object], Sequence[int]]:
        """How to read a part, the parts as values or Dask tasks, and how many rows each has."""

    def rescreened(self, **changes: object) -> Self:
        twin = copy.copy(self)
        twin.screen, twin._digests = self.screen and self.screen.changed(**changes), {}
        return twin

    def _check_doubt(self) -> None:
        if self.screen and (doubt := self.screen.ruling().doubt):
            raise doubt

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        """Every row, brought here one part at a time. `reduce_parts` leaves the rows where they are."""
        digests: Digests = Counter()
        if self.strict:
            self._check_doubt()
        for task in self._tasks(wanted, list):
            blocks, digest = compute([task], self.scheduler)[0]
            digests.update(digest)
            yield from blocks
        self._check_doubt()
        check_same(self._digests, digests, self.origin.name)

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        self._check_doubt()
        tasks = self._tasks(wanted, work)
        if not tasks:
            return work(iter(()))
        merged = task_of(partial(_merged, merge))
        while len(tasks) > 1:  # Neighbours merge on the workers, so one outcome comes back.
            pairs = [tasks[index : index + 2] for index in range(0, len(tasks), 2)]
            tasks = [merged(*pair) if len(pair) == 2 else pair[0] for pair in pairs]
        outcome: T
        outcome, digests = compute(tasks, self.scheduler)[0]
        check_same(self._digests, digests, self.origin.name)
        return outcome

    def _tasks(self, wanted: Wanted, work: Callable[[Iterator[Block]], object]) -> list[object]:
        read, parts, sizes = self.parts(wanted)
        run = task_of(partial(_worked, read, dict(wanted), self.strict, work))
        left_out = self.screen.ruling().left_out if self.screen else np.arange(0)
        starts = [0, *accumulate(sizes)]
        gone = left_out.searchsorted(starts).tolist()
        return [
            run(part, starts[at] - gone[at], left_out[gone[at] : gone[at + 1]] - starts[at])
            for at, part in enumerate(parts)
            if sizes[at]
        ]


def _worked(
    read: Reader,
    wanted: Wanted,
    strict: Strictness,
    work: Callable[[Iterator[Block]], T],
    part: object,
    start: int,
    left_out: Indices,
) -> tuple[T, Digests]:
    """The outcome of `work` on one part, and the checksums of all its rows."""
    digests: Digests = Counter()
    blocks = digesting(read(part, wanted, start, strict, partial(_all_but, left_out)), wanted, digests)
    outcome = work(blocks)
    deque(blocks, maxlen=0)
    return outcome, digests


def _merged(
    merge: Callable[[T, T], T], first: tuple[T, Digests], second: tuple[T, Digests]
) -> tuple[T, Digests]:
    return merge(first[0], second[0]), first[1] + second[1]


def _attempted(function: Callable[..., T], *arguments: object) -> T | RidgelabError:
    """A refusal travels as a value, so that the earliest row's is raised and no worker logs a traceback."""
    try:
        return function(*map(_raised, arguments))
    except RidgelabError as error:
        return error


def _raised(outcome: T | RidgelabError) -> T:
    if isinstance(outcome, RidgelabError):
        raise outcome
    return outcome


def task_of(function: Callable[..., object]) -> Callable[..., object]:
    """`function`, made to return a Dask task when called."""
    try:
        from dask.delayed import delayed
    except ImportError:
        raise _needs_dask() from None
    as_task: Callable[..., object] = delayed(partial(_attempted, function), pure=False)
    return as_task


def compute(tasks: Sequence[object], scheduler: str | None) -> list[Any]:
    """Run `tasks` on the cluster at the address `scheduler`, or else wherever Dask is set to."""
    import dask.base

    if scheduler is None:
        client = getattr(dask.base.get_scheduler(), "__self__", None)
        if hasattr(client, "run_on_scheduler"):
            _check_cluster(client)
        return list(map(_raised, dask.base.compute(*tasks)))
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise _needs_dask() from None
    try:
        client = Client(scheduler, set_as_default=False, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise OptionError(
            "no_scheduler",
            N_(
                "No Dask scheduler answers at {address}. Check the address and that the scheduler is running."
            ),
            address=scheduler,
        ) from None
    with client:
        _check_cluster(client)
        try:
            return list(map(_raised, client.gather(client.compute(list(tasks)))))
        except KilledWorker:
            raise OptionError(
                "workers_lost",
                N_("The workers at {address} kept dying on one part of the data. Give them more memory."),
                address=scheduler,
            ) from None


def _check_cluster(client: Any) -> None:
    """Dask itself would wait for ever for a worker that is not there, or that cannot import ridgelab."""
    address = client.scheduler.address
    if not client.nthreads():
        progress.advance(_WAITING, 0, None)
        try:  # A task, since an adaptive cluster starts workers only when it has work.
            client.submit(int, pure=False).result(timeout=WORKER_SECONDS)
        except TimeoutError:
            template = N_(
                "No worker joined the Dask scheduler at {address} within {seconds} seconds. Start one with: "
                "dask worker {address}"
            )
            raise OptionError("no_workers", template, address=address, seconds=WORKER_SECONDS) from None
        progress.advance(_WAITING, 1, 1)
    found = {address: client.run_on_scheduler(find_spec, "ridgelab"), **client.run(find_spec, "ridgelab")}
    if lacking := [machine for machine, package in found.items() if package is None]:
        template = N_("ridgelab is not installed at {machines}. Install it on every machine of the cluster.")
        raise OptionError("not_on_workers", template, machines=lacking)


def _needs_dask() -> OptionError:
    return OptionError(
        "needs_dask", N_("A cluster needs Dask. Install it with: pip install 'ridgelab[dask]'")
    )
