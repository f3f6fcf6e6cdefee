"""The cells of a long text file, kept as they were parsed, so that a later pass need not parse them again."""

import pickle
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress

from ridgelab.common import progress
from ridgelab.data.pieces import READING, RawRows
from ridgelab.data.source import Wanted

MAX_PARSED_BYTES = 2**30
"""So much of a text file's cells waits in a temporary file for the next pass. Past it, each pass parses."""

_HELD_BYTES = 2**24
"""So little stays in memory."""

_SHARE_OF_DISK = 0.25
"""Of the free space, so that there is room for the results."""


class ParsedOnce:
    """Keeps every column that a whole pass has read, and the `later` ones. Copies of a source share it."""

    def __init__(self, later: Wanted) -> None:
        self._later, self._has_room = later, True
        self._last: _Pass | None = None

    def pieces(self, wanted: Wanted, parse: Callable[[Wanted], Iterator[RawRows]]) -> Iterator[RawRows]:
        if (last := self._last) and last.serves(wanted):
            yield from last.pieces()
        elif self._has_room:
            new = _Pass(_joined(last.wanted if last else self._later, wanted))
            for piece in parse(new.wanted):
                self._has_room = self._has_room and new.added(piece)
                yield piece
            self._last = new if self._has_room else last
        else:
            yield from parse(wanted)

    def __reduce__(self) -> tuple[object, ...]:
        return ParsedOnce, (self._later,)


def _joined(first: Wanted, second: Wanted) -> Wanted:
    both: Wanted = {name: "text" for name, kind in second.items() if first.get(name, kind) != kind}
    return {**first, **second, **both}


class _Pass:
    """Consecutive pieces, in a private temporary file with no name."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted, self._starts = wanted, list[int]()
        self._file = file = tempfile.SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()  # The page makes several passes at once.

        def discard() -> None:
            with suppress(OSError):  # Closing tries again to write what a full disk has refused.
                file.close()

        weakref.finalize(self, discard)

    def serves(self, wanted: Wanted) -> bool:
        """Text is kept as it was typed, and so can be read as any kind."""
        return all(self.wanted.get(name) in (kind, "text") for name, kind in wanted.items())

    def added(self, piece: RawRows) -> bool:
        """Whether there was room for it."""
        try:
            self._starts.append(self._file.tell())
            pickle.dump(piece, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
            free = shutil.disk_usage(tempfile.gettempdir()).free
        except OSError:
            return False
        return self._file.tell() <= min(MAX_PARSED_BYTES, _SHARE_OF_DISK * free)

    def pieces(self) -> Iterator[RawRows]:
        for done, start in enumerate(self._starts, 1):
            with self._lock:
                self._file.seek(start)
                piece: RawRows = pickle.load(self._file)
            progress.advance(READING, done, len(self._starts))
            yield piece
