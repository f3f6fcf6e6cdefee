"""Choose the reader for a path, a frame or a mapping."""

import os
import sys
from typing import Unpack

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.files import expanded
from ridgelab.common.i18n import N_
from ridgelab.data.files import check_options, file_source, stream_source
from ridgelab.data.options import ReadOptions, ReadSettings, settle
from ridgelab.data.pieces import unreadable_file
from ridgelab.data.screening import SHORT_ROWS, screened
from ridgelab.data.source import Origin, Source


def open_source(data: object, formula: str = "", /, **options: Unpack[ReadOptions]) -> Source:
    """Open a file, a folder of files, "-" for standard input, a frame, or a mapping of names to columns.

    `formula` is any text that names the variables to be used. Where a table has several rows of names, or
    its variables in rows, it shows which are meant.
    """
    if isinstance(data, Source):
        return data
    settings = settle(options, formula)
    if isinstance(data, str | os.PathLike):
        return _path_source(os.fsdecode(data), settings)
    from narwhals.dependencies import is_dask_dataframe

    if is_dask_dataframe(data):
        from ridgelab.data.daskdata import DaskFrameSource

        check_options(Origin("Dask DataFrame", "dask"), settings)
        return DaskFrameSource(data, settings)
    from ridgelab.data.frames import frame_source

    check_options(Origin(type(data).__name__, "frame"), settings)
    _check_no_scheduler(settings)
    source = frame_source(data, settings)
    source.mutable = True
    return screened(source, settings, at_once=source.rows is not None and source.rows <= SHORT_ROWS)


def array_source(X: object, y: object) -> Source:
    """A Dask Array X as the columns x1, x2, ..., beside the column y."""
    from ridgelab.data.daskdata import DaskArraySource

    return DaskArraySource(X, y)


def _path_source(name: str, settings: ReadSettings) -> Source:
    path = expanded(name).absolute()
    try:
        if name not in ("", "-") and path.is_dir():
            from ridgelab.data.folder import FolderSource

            return FolderSource(path, name, settings)
        _check_no_scheduler(settings)
        if name == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise DataError(
                    "no_input", N_("Nothing is piped to standard input. Give the name of a file.")
                )
            return stream_source(sys.stdin.buffer, Origin(name, "file", options=settings.given), settings)
        origin = Origin(name, "file", (path,), options=settings.given)
        if path.is_fifo():
            with path.open("rb") as pipe:
                return stream_source(pipe, origin, settings)
    except OSError as error:
        raise unreadable_file(name, error) from None
    return file_source(path, origin, settings)


def _check_no_scheduler(settings: ReadSettings) -> None:
    if settings.scheduler is not None:
        raise OptionError(
            "scheduler_unused",
            N_("{option} needs a folder of files or a Dask DataFrame, to share among the workers."),
            option=Option("scheduler"),
        )
