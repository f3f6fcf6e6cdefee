"""A folder of files with the same columns, read as one table in the order of their names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import DataError, Option, OptionError, RidgelabError
from ridgelab.common.i18n import N_, current_language, language
from ridgelab.data.aggregates import aggregates_among
from ridgelab.data.convert import convert
from ridgelab.data.examination import Held, Part, held
from ridgelab.data.files import file_source
from ridgelab.data.kinds import Style, styles_of, tally
from ridgelab.data.options import ReadSettings
from ridgelab.data.partitioned import PartitionedSource, Reader, compute, task_of
from ridgelab.data.pieces import READING, PieceSource, RawRows, Sieve, unreadable_file, unused_codes
from ridgelab.data.screening import Screen, Watch
from ridgelab.data.source import Block, Column, Origin, Stamp, Strictness, T, Wanted
from ridgelab.data.textfiles import TextSource
from ridgelab.findings import Finding, distinct
from ridgelab.findings.files import FilesNotRead, UnusedMissingCodes

_TABLE_NAME = re.compile(r".*\.((csv|tsv)(\.gz)?|parquet|pq)", re.IGNORECASE)
_MAX_DEPTH = 10
_SHORT_BYTES = 2**19
"""A smaller folder is examined for totals at once, as a short table is."""
_LOGS = {
    "_delta_log/": "Delta Lake",
    ".hoodie/": "Apache Hudi",
    "metadata/[v0-9]*[0-9a-f].metadata.json": "Apache Iceberg",
    "metadata/[v0-9]*[0-9a-f].gz.metadata.json": "Apache Iceberg",
    "snapshot/snapshot-[0-9]*": "Apache Paimon",
}
"""What marks a table whose log says which of its files and rows count."""


@dataclass(frozen=True)
class _Part:
    """One file of the folder."""

    stamp: Stamp
    keys: Mapping[str, str]
    """The values that its folders give it, as year=2020 does."""


class _Survey(NamedTuple):
    rows: int
    findings: tuple[Finding, ...]
    codes_met: Sequence[tuple[str, bool]]

    @classmethod
    def of(cls, source: PieceSource | None, part: _Part, rows: int) -> "_Survey":
        """Findings that point at the file's lines also name it. Another file may hold an unused code."""
        found: Sequence[Any] = source.findings if source else ()
        found = [each for each in found if not isinstance(each, UnusedMissingCodes)]
        named = (replace(each, file=part.stamp.name) if hasattr(each, "file") else each for each in found)
        return cls(rows, tuple(named), source.codes_met if source else ())


@dataclass(frozen=True)
class _Folder:
    """How the files of one folder are read, on any machine."""

    settings: ReadSettings
    lang: str
    keys: Mapping[str, Style]

    def open(self, part: _Part, first: PieceSource | None = None) -> PieceSource | None:
        """None for a file with no rows, as a job with an empty partition writes."""
        path, name = part.stamp.path, part.stamp.name
        settings = replace(self.settings, totals="keep", leave_out=())  # The folder is screened as a whole.
        try:
            with language(self.lang):
                if isinstance(first, TextSource) and (twin := first.continued_in(path)):
                    return twin
                return file_source(path, Origin(name, "file", (path,)), settings)
        except DataError as error:
            if error.code == "no_rows":
                return None
            raise

    def read(
        self,
        part: _Part,
        wanted: Wanted,
        start: int,
        strict: Strictness,
        sieve: Sieve,
        source: PieceSource | None = None,
    ) -> Iterator[Block]:
        own = {name: kind for name, kind in wanted.items() if name not in self.keys}
        keys = {
            n: convert([part.keys.get(n)], wanted[n], self.keys[n]).values for n in wanted if n not in own
        }
        with _naming(part):
            if source := source or self.open(part):
                for block in source.refusing(strict).blocks(own, start, sieve):
                    constants = {name: np.repeat(value, block.size) for name, value in keys.items()}
                    yield replace(block, values={**block.values, **constants})

    def survey(self, part: _Part) -> tuple[_Survey, bool]:
        """The second is whether the file may hold a total."""
        suspects: list[bool] = []

        def watched(source: PieceSource, wanted: Wanted) -> Iterator[RawRows]:
            for piece, suspect in Watch(partial=True).pieces(source, wanted):
                suspects.append(suspect)
                yield piece

        with _naming(part):
            if not (source := self.open(part)):
                return _Survey.of(None, part, 0), False
            numbers: Wanted = {c.name: c.kind for c in source.columns if c.kind == "number"}
            rows = sum(block.size for block in source.lenient().blocks(numbers, 0, watched))
        return _Survey.of(source, part, rows), any(suspects)

    def held(
        self,
        columns: Sequence[Column],
        share: float,
        leave_out: Sequence[str],
        first: PieceSource | None,
        part: _Part,
    ) -> list[Held]:
        with _naming(part), progress.listening(None):
            if not (source := self.open(part, first)):
                return []
            return held(columns, Part(source, part.stamp.name, part.keys), share, leave_out)


@contextmanager
def _naming(part: _Part) -> Iterator[None]:
    """Name the file in any error. If it has changed, that is the error."""
    part.stamp.check()
    try:
        yield
    except RidgelabError as error:
        part.stamp.check()
        if "cause" in error.details or error.code in ("doubtful_totals", "unknown_row"):
            raise  # It comes from the examination of the whole folder.
        details = error.details | {"file": part.stamp.name, "cause": error}
        raise type(error)(error.code, N_("In {file}: {cause}"), **details) from None
    part.stamp.check()


def _check_no_log(folders: Iterable[Path], name: str) -> None:
    for folder, (mark, kind) in product(dict.fromkeys(folders), _LOGS.items()):
        with suppress(OSError):
            if any(folder.glob(mark)):
                template = N_(
                    "{folder} holds the files of a table in the {kind} format. They may include rows that "
                    "were deleted or replaced, which only the log in {table} can tell. Read the table with a "
                    "program that knows the format, and give the frame or an export of it."
                )
                raise DataError("table_with_log", template, folder=name, kind=kind, table=str(folder))


def _listing(folder: Path, name: str, depth: int = 0) -> Iterator[Path]:
    """What is in the folder and its key=value folders, but for hidden files and the markers of jobs."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "_", "~"))]
    except OSError as error:
        raise unreadable_file(name, error) from None
    # Padding the digits puts part.2 before part.10.
    paths.sort(key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name), path.name))
    for path in paths:
        nested = "=" in path.name and path.is_dir() and depth < _MAX_DEPTH
        yield from _listing(path, name, depth + 1) if nested else [path]


def _part(path: Path, folder: Path) -> _Part:
    inside = path.relative_to(folder)
    pairs = (step.replace("=__HIVE_DEFAULT_PARTITION__", "=").partition("=") for step in inside.parts[:-1])
    return _Part(Stamp.of(path, inside.as_posix()), {unquote(key): unquote(value) for key, _, value in pairs})


class FolderSource(PartitionedSource):
    def __init__(self, folder: Path, name: str, settings: ReadSettings) -> None:
        super().__init__(settings.scheduler)
        if any(re.fullmatch(r"[0-9-]+", item) for item in settings.leave_out):
            template = N_("In a folder, {option} needs the file with each line, as in part1.csv:12.")
            raise OptionError("unknown_row", template, option=Option("leave_out"))
        listing = {
            path: _TABLE_NAME.fullmatch(path.name) and path.is_file() for path in _listing(folder, name)
        }
        self._parts = [_part(path, folder) for path, is_table in listing.items() if is_table]
        inside = [part.stamp.path.parent for part in self._parts] or [folder, *listing]
        real = [each.resolve() for each in dict.fromkeys(inside)]
        _check_no_log((each for path in real for each in (path, *path.parents)), name)
        others = [path.name for path, is_table in listing.items() if not is_table]
        self._unread = [FilesNotRead(count=len(others), files=others[:10])] if others else []
        self._folder = _Folder(settings, current_language(), {})
        self._surveys: dict[int, _Survey] = {}
        self._suspects: list[bool] = []
        self._opened: dict[int, PieceSource] = {}
        tables = self._tables()
        self._first = first = next(tables, None)
        if first is None:
            template = N_("The folder {folder} has no .csv, .tsv or .parquet file with rows in it.")
            raise DataError("empty_folder", template, folder=name)
        columns = {column.name: column for column in first.columns}
        undecided = {name for name, style in first.styles.items() if style.empty}
        while undecided and (later := next(tables, None)):
            filled = {column.name: column for column in later.columns if not later.styles[column.name].empty}
            columns |= {name: filled[name] for name in undecided & filled.keys()}
            undecided -= filled.keys()
        keys = list(dict.fromkeys(key for part in self._parts for key in part.keys if key not in columns))
        tallies = [tally([part.keys.get(key) for part in self._parts], settings) for key in keys]
        styles = dict(zip(keys, styles_of(tallies, settings, ",", complete=True), strict=True))
        self._folder = replace(self._folder, keys=styles)
        self.columns = (*columns.values(), *(Column(key, style.kind) for key, style in styles.items()))
        self.time, paths = first.time, tuple(part.stamp.path for part in self._parts)
        self.origin = replace(first.origin, name=name, format="folder", paths=paths, options=settings.given)
        self.screen = Screen(self._held, settings.totals, settings.leave_out, self._is_suspect)

    def _is_suspect(self) -> bool:
        """Without a cluster, a long folder is watched as it streams."""
        keys = [value for part in self._parts for value in part.keys.values()]
        short = sum(part.stamp.size for part in self._parts) < _SHORT_BYTES
        return short or bool(aggregates_among(set(keys)) or (self.scheduler and any(self._surveyed())))

    def _held(self, leave_out: Sequence[str]) -> list[Held]:
        hold = partial(self._folder.held, self.columns, 1 / len(self._parts), leave_out)
        if self.scheduler:
            parts = compute([task_of(partial(hold, None, part))() for part in self._parts], self.scheduler)
        else:
            parts = [hold(self._first, part) for part in self._parts]
        return [piece for part in parts for piece in part]

    def _tables(self) -> Iterator[PieceSource]:
        for index, part in enumerate(self._parts):
            with _naming(part):
                source = self._folder.open(part)
                filled = source and next(source.blocks({}), None)
            if source and filled:
                self._opened = self._opened or {index: source}
                yield source

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        assert self.screen
        done, watch = 0, Watch()
        sieve = partial(self.screen.pieces, watch=watch)
        for index, part in enumerate(progress.track(READING, self._parts)):
            before = watch.rows
            with _naming(part):
                source = self._opened.get(index) or self._folder.open(part, self._first)
            if source and not (isinstance(source, TextSource) and source.rows):  # One that holds no rows.
                self._opened[index] = source
            for block in _quietly(self._folder.read(part, wanted, done, self.strict, sieve, source)):
                done += block.size
                yield block
            self._surveys[index] = _Survey.of(source, part, watch.rows - before)

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        return super().reduce_parts(wanted, work, merge) if self.scheduler else work(self.blocks(wanted))

    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[object], Sequence[int]]:
        self._surveyed()
        return self._folder.read, self._parts, [survey.rows for survey in self._surveys.values()]

    def _surveyed(self) -> list[bool]:
        """The workers count each file's rows, once. This gives which files may hold a total."""
        if not self._suspects:
            tasks = [task_of(partial(self._folder.survey, part))() for part in self._parts]
            surveys, suspects = zip(*compute(tasks, self.scheduler), strict=True)
            self._surveys.update(enumerate(surveys))
            self._suspects += suspects
        return self._suspects

    @property
    def findings(self) -> tuple[Finding, ...]:
        of_files = (each for survey in self._surveys.values() for each in survey.findings)
        met = [each for survey in self._surveys.values() for each in survey.codes_met]
        unused = unused_codes(met, self.origin)
        return distinct([*self._unread, *of_files, *unused, *(self.screen.findings if self.screen else ())])


def _quietly(blocks: Iterator[Block]) -> Iterator[Block]:
    """`blocks` without their own progress, since the folder counts files."""
    while True:
        with progress.listening(None):
            block = next(blocks, None)
        if block is None:
            return
        yield block
