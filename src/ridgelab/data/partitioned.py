"""A table in parts that can be read apart, here or on the workers of a Dask cluster."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, Protocol

from ridgelab.data.source import Block, Source, T, Wanted
from ridgelab.errors import OptionError, RidgelabError
from ridgelab.i18n import N_

CONNECT_SECONDS = 10


class Reader(Protocol):
    """Reads one part. It is sent to the workers, so it holds no rows."""

    def __call__(self, part: Any, wanted: Wanted, start: int, strict: bool) -> Iterator[Block]: ...


class PartitionedSource(Source):
    scheduler: str | None

    @abstractmethod
    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[Any], Sequence[int]]:
        """How to read a part, the parts as values or Dask tasks, and how many rows each has."""

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        """Every row, brought here one part at a time. `fold` leaves the rows where they are."""
        for task in self._tasks(wanted, list):
            yield from raised(compute([task], self.scheduler)[0])

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        tasks = self._tasks(wanted, work)
        if not tasks:
            return work(iter(()))
        merged = task_of(partial(_merged, merge))
        while len(tasks) > 1:  # Neighbours merge on the workers, so one outcome comes back.
            pairs = [tasks[index : index + 2] for index in range(0, len(tasks), 2)]
            tasks = [merged(*pair) if len(pair) == 2 else pair[0] for pair in pairs]
        return raised(compute(tasks, self.scheduler)[0])

    def _tasks(self, wanted: Wanted, work: Callable[[Iterator[Block]], Any]) -> list[Any]:
        read, parts, sizes = self.parts(wanted)
        run = task_of(partial(_worked, read, dict(wanted), self.strict, work))
        return [
            run(part, start)
            for part, start, size in zip(parts, accumulate([0, *sizes]), sizes, strict=False)
            if size
        ]


def _worked(
    read: Reader, wanted: Wanted, strict: bool, work: Callable[[Iterator[Block]], T], part: Any, start: int
) -> T | RidgelabError:
    """A refusal travels as a value, so that the earliest row's is raised and no worker logs a traceback."""
    try:
        return work(read(part, wanted, start, strict))
    except RidgelabError as error:
        return error


def _merged(merge: Callable[[T, T], T], first: Any, second: Any) -> T | RidgelabError:
    try:
        return merge(raised(first), raised(second))
    except RidgelabError as error:
        return error


def raised(outcome: Any) -> Any:
    """An outcome from a worker, unless it is a refusal."""
    if isinstance(outcome, RidgelabError):
        raise outcome
    return outcome


def task_of(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, made to return a Dask task when called."""
    try:
        import dask
    except ImportError:
        raise _needs_dask() from None
    return dask.delayed(function, pure=False)


def compute(tasks: Sequence[Any], scheduler: str | None) -> list[Any]:
    """Run `tasks` on the cluster at the address `scheduler`, or else wherever Dask is set to."""
    import dask

    if scheduler is None:
        return list(dask.compute(*tasks))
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
        try:
            return client.gather(client.compute(list(tasks)))
        except KilledWorker:
            raise OptionError(
                "workers_lost",
                N_("The workers at {address} kept dying on one part of the data. Give them more memory."),
                address=scheduler,
            ) from None


def _needs_dask() -> OptionError:
    return OptionError(
        "needs_dask", N_("A cluster needs Dask. Install it with: pip install 'ridgelab[dask]'")
    )
