"""A folder of files with the same columns, read as one table in the order of their names."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ridgelab import progress
from ridgelab.data.files import file_source
from ridgelab.data.options import Settings
from ridgelab.data.partitioned import PartitionedSource, Reader, compute, raised, task_of
from ridgelab.data.pieces import READING, PieceSource, unreadable_file
from ridgelab.data.source import Block, Origin, Source, T, Wanted
from ridgelab.errors import DataError, RidgelabError
from ridgelab.findings import Finding, distinct
from ridgelab.i18n import N_, current_language, language

_TABLE_NAME = re.compile(r".*\.((csv|tsv)(\.gz)?|parquet|pq)", re.IGNORECASE)


@dataclass(frozen=True)
class _Folder:
    """What it takes to open any file of the folder, on any machine."""

    settings: Settings
    lang: str

    def open(self, path: Path) -> PieceSource | None:
        """None for a file with no rows, as a job with an empty partition writes."""
        try:
            with language(self.lang):
                return file_source(path, Origin(path.name, "file", (path,)), self.settings)
        except DataError as error:
            if error.code == "no_rows":
                return None
            raise

    def read(self, part: Path, wanted: Wanted, start: int, strict: bool) -> Iterator[Block]:
        with _naming(part):
            if source := self.open(part):
                yield from (source if strict else source.lenient()).blocks(wanted, start)

    def survey(self, path: Path) -> "_Survey | RidgelabError":
        try:
            with _naming(path):
                source = self.open(path)
                if source is None:
                    return _Survey(0, ())
                return _Survey(sum(block.size for block in source.blocks({})), _findings_of(source))
        except RidgelabError as error:
            return error


class _Survey(NamedTuple):
    rows: int
    findings: tuple[Finding, ...]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except RidgelabError as error:
        details = error.details | {"file": path.name, "cause": error}
        raise type(error)(error.code, N_("In {file}: {cause}"), **details) from None


def _findings_of(source: Source) -> tuple[Finding, ...]:
    """The findings of one file. Those that point at its lines also name it."""
    return tuple(
        Finding(finding.code, **finding.details, file=source.origin.name)
        if {"line", "lines"} & set(finding.details)
        else finding
        for finding in source.findings
    )


def _listing(folder: Path, name: str) -> list[Path]:
    """What is in the folder, but for hidden files and the markers that jobs leave."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "_", "~"))]
    except OSError as error:
        raise unreadable_file(name, error) from None
    # Padding the digits puts part.2 before part.10.
    return sorted(
        paths, key=lambda path: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name), path.name)
    )


class FolderSource(PartitionedSource):
    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        self.scheduler = settings.scheduler
        listing = {
            path: _TABLE_NAME.fullmatch(path.name) and path.is_file() for path in _listing(folder, name)
        }
        self._paths = [path for path, is_table in listing.items() if is_table]
        others = [path.name for path, is_table in listing.items() if not is_table]
        self._unread = [Finding("files_not_read", count=len(others), files=others[:10])] if others else []
        self._folder = _Folder(settings, current_language())
        self._surveys: dict[Path, _Survey] = {}
        tables = self._tables()
        first = next(tables, None)
        if first is None:
            raise DataError(
                "empty_folder",
                N_("The folder {folder} has no .csv, .tsv or .parquet file with rows in it."),
                folder=name,
            )
        columns = {column.name: column for column in first.columns}
        undecided = {name for name, style in first.styles.items() if style.empty}
        while undecided and (later := next(tables, None)):
            filled = {column.name: column for column in later.columns if not later.styles[column.name].empty}
            columns |= {name: filled[name] for name in undecided & filled.keys()}
            undecided -= filled.keys()
        self.columns = tuple(columns.values())
        self.origin = replace(
            first.origin, name=name, format="folder", paths=tuple(self._paths), options=settings.given
        )

    def _tables(self) -> Iterator[PieceSource]:
        for path in self._paths:
            with _naming(path):
                source = self._folder.open(path)
                filled = source and next(source.blocks({}), None)
            if source and filled:
                yield source

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        done = 0
        for path in progress.track(READING, self._paths):
            start = done
            with _naming(path):
                if source := self._folder.open(path):
                    for block in _quietly(
                        (source if self.strict else source.lenient()).blocks(wanted, start)
                    ):
                        done += block.size
                        yield block
            self._surveys[path] = _Survey(done - start, _findings_of(source) if source else ())

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        return super().reduce_parts(wanted, work, merge) if self.scheduler else work(self.blocks(wanted))

    def parts(self, wanted: Wanted) -> tuple[Reader, Sequence[Any], Sequence[int]]:
        if len(self._surveys) < len(self._paths):
            survey = task_of(partial(_Folder.survey, self._folder))
            outcomes = compute([survey(path) for path in self._paths], self.scheduler)
            self._surveys.update(zip(self._paths, map(raised, outcomes), strict=True))
        return self._folder.read, self._paths, [self._surveys[path].rows for path in self._paths]

    @property
    def findings(self) -> tuple[Finding, ...]:
        found = (finding for survey in self._surveys.values() for finding in survey.findings)
        return distinct([*self._unread, *found])


def _quietly(blocks: Iterator[Block]) -> Iterator[Block]:
    """`blocks` without their own progress, since the folder counts files."""
    while True:
        with progress.listening(None):
            block = next(blocks, None)
        if block is None:
            return
        yield block
