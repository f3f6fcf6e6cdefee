"""The open files, and the results kept of each. A request names one by a random key, never by a path."""

import hashlib
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import AsyncIterable, Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from anyio import open_file

from ridgelab.common.errors import DataError, OutputError, RidgelabError
from ridgelab.common.i18n import N_, current_language, language
from ridgelab.data import Origin, Source
from ridgelab.data.description import Description, describe
from ridgelab.data.files import file_source
from ridgelab.data.options import settle
from ridgelab.report.render.text import printable
from ridgelab.web import limits
from ridgelab.web.choices import File

T = TypeVar("T")

_MAX_NAME = 255
_MAX_HASHED_BYTES = 2**28


def example_path() -> Path:
    """The aviation data. A wheel has them in this package, and a checkout has them in examples/."""
    packaged = Path(str(resources.files("ridgelab.web"))) / "aviation.csv"
    return packaged if packaged.exists() else packaged.parents[3] / "examples" / packaged.name


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    value: Any = None


class Memo:
    """The `size` values last used. Threads that want the same one share the work, and others do not wait."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The value for `key`. If `compute` raises, nothing is kept, and the next caller tries again."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        with entry.lock:
            if entry.value is None:
                entry.value = compute()
            value: T = entry.value
            return value


class DataSet:
    """The file at `path`, which reports and commands call `name`."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        self.tabs = 1
        """How many tabs show it."""
        self.last_used = time.monotonic()
        self._language = current_language()
        self._stamp = _stamp(path)
        self._readings = Memo(6)
        self.models = Memo(3)
        self.studies = Memo(12)
        self.results = Memo(4)
        """Curves and predictions."""

    @property
    def unused(self) -> bool:
        """A tab that crashed never says that it has gone, so a long silence counts too."""
        return self.tabs <= 0 or time.monotonic() - self.last_used > limits.MAX_IDLE_SECONDS

    def check_unchanged(self) -> None:
        """A summary of the old rows must never meet a second pass over new ones."""
        if _stamp(self.path) != self._stamp:
            raise DataError("data_changed", N_("The file has changed since it was opened. Reload the page."))

    def fingerprint(self) -> str:
        """The same only for the same content. A folder or a very large file goes by its size and time."""
        if self.path.is_file() and self.path.stat().st_size <= _MAX_HASHED_BYTES:
            with suppress(OSError), self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        return hashlib.sha256(repr(self._stamp).encode()).hexdigest()

    def sheets(self) -> list[str]:
        """The sheets of a workbook. Any other file has none."""
        return self._readings.get("sheets", self._list_sheets)

    def source(self, options: Mapping[str, object]) -> Source:
        return self._readings.get(("source", *sorted(options.items())), lambda: self._read(options))

    def description(self, options: Mapping[str, object]) -> Description:
        key = ("description", *sorted(options.items()))
        return self._readings.get(key, lambda: describe(self.source(options)))

    def _read(self, options: Mapping[str, object]) -> Source:
        # The guess of an encoding depends on the language. Switching that must not rename the columns,
        # and the reproducing command must not guess afresh.
        with language(self._language):
            source = self._open(options)
        origin = source.origin
        if origin.encoding_guessed:
            source.origin = replace(origin, options=(*origin.options, ("encoding", origin.encoding)))
        return source

    def _open(self, options: Any) -> Source:
        settings = settle(options)
        if self.path.is_dir():
            from ridgelab.data.folder import FolderSource

            return FolderSource(self.path, self.name, settings)
        return file_source(
            self.path, Origin(self.name, "file", (self.path,), options=settings.given), settings
        )

    def _list_sheets(self) -> list[str]:
        """No sheet can be called "/". The reader checks the workbook, then says which sheets there are."""
        try:
            self._open({"sheet": "/"})
        except RidgelabError as refusal:
            return list(refusal.details.get("sheets", ()))
        return []


def _stamp(path: Path) -> object:
    try:
        states = [each.stat() for each in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    except OSError:
        return None
    return [(state.st_size, state.st_mtime_ns) for state in states]


class DataSets:
    """The open data sets, with uploads kept in the private `folder`. Use it from the event loop alone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, DataSet] = {}
        self._arriving = 0

    def if_open(self, file: File | None) -> DataSet | None:
        return self[file.key] if file and file.key in self._open else None

    def __getitem__(self, key: str) -> DataSet:
        if key not in self._open:
            raise DataError("data_closed", N_("These data are no longer open. Open the file again."))
        data = self._open[key]
        data.check_unchanged()
        data.last_used = time.monotonic()
        return data

    def add(self, path: Path, name: str) -> str:
        """Open a file that is already on disk, and give its key."""
        self._make_room()
        key = secrets.token_hex(16)
        self._open[key] = DataSet(path, name)
        return key

    async def receive(self, name: str, content: AsyncIterable[bytes]) -> str:
        """Store an upload, and give its key. Its `name` is only ever shown."""
        self._make_room()
        path = self._folder / secrets.token_hex(16)
        self._arriving += 1
        try:
            await _store(content, path)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        finally:
            self._arriving -= 1
        return self.add(path, printable(PureWindowsPath(name).name)[-_MAX_NAME:] or "data")

    def hold(self, key: str) -> None:
        """One more tab shows these data: it was reloaded, or duplicated."""
        self[key].tabs += 1

    def release(self, key: str, *, for_good: bool) -> None:
        """One tab fewer shows them. For a reload or an undo, they stay until their room is needed."""
        if data := self._open.get(key):
            data.tabs -= 1
            if for_good and data.tabs <= 0:
                self._close(key)

    def _make_room(self) -> None:
        if len(self._open) + self._arriving >= limits.MAX_DATA_SETS:
            unused = [key for key, data in self._open.items() if data.unused]
            if not unused:
                raise limits.too_many_data_sets()
            self._close(min(unused, key=lambda key: (self._open[key].tabs > 0, self._open[key].last_used)))

    def _close(self, key: str) -> None:
        path = self._open.pop(key).path
        if path.parent == self._folder:
            # Windows keeps a file that is still being read. It then goes with the folder.
            with suppress(OSError):
                path.unlink()


async def _store(content: AsyncIterable[bytes], path: Path) -> None:
    try:
        async with await open_file(path, "xb") as file:
            async for chunk in content:
                await file.write(chunk)
    except OSError as error:
        template = N_("The upload cannot be stored ({reason}). Make room for temporary files, and try again.")
        raise OutputError("upload_failed", template, reason=error.strerror) from error
