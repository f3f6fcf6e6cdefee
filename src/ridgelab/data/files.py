"""Tell a file's format from its first bytes, since names mislead: many an .xls is tab-separated text."""

import os
import re
import shutil
import weakref
from dataclasses import replace
from pathlib import Path
from typing import IO

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import PieceSource, unreadable_file
from ridgelab.data.screening import SHORT_ROWS, screened
from ridgelab.data.source import Origin
from ridgelab.data.textfiles import TextSource

_SIGNATURES = {
    b"PK\x03\x04": "xlsx",
    b"\xd0\xcf\x11\xe0": "xls",
    # Before Excel 5, and from many exporters still, a sheet stands alone and starts with its first record.
    **dict.fromkeys((b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00", b"\x09\x08"), "xls"),
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD***": "xpt",
    **{bytes([release, order, 1]): "dta" for release in range(104, 116) for order in (1, 2)},
}
_GRID_OPTIONS = {"sheet", "separator", "header_row", "data_row", "names", "transpose", "hidden"}
_UNUSED_OPTIONS = {
    "text": {"sheet", "hidden"},
    "xlsx": {"separator"},
    "xls": {"separator"},
    "por": {*_GRID_OPTIONS, "encoding"},
}


def file_source(path: Path, origin: Origin, settings: ReadSettings) -> PieceSource:
    """Open the regular file at `path`, which messages call `origin.name`."""
    origin = replace(origin, format=_format(path, origin.name))
    check_options(origin, settings)
    match origin.format:
        case "text":
            text = TextSource(path, origin, settings)
            return screened(text, settings, at_once=text.complete)
        case "xlsx" | "xls":
            from ridgelab.data.workbook import workbook_source

            return screened(workbook_source(path, origin, settings), settings, at_once=True)
        case "parquet":
            from ridgelab.data.frames import parquet_source

            table = parquet_source(path, origin, settings)
            return screened(table, settings, at_once=(table.rows or 0) <= SHORT_ROWS)
    from ridgelab.data.statfiles import statistical_source

    cases = statistical_source(path, origin, settings)
    return screened(cases, settings, at_once=cases.rows <= SHORT_ROWS)


def check_options(origin: Origin, settings: ReadSettings) -> None:
    """Refuse an option that picks out a table in a way that this format does not have."""
    for option, value in settings.given:
        if option in _UNUSED_OPTIONS.get(origin.format, _GRID_OPTIONS) and value is not False:
            template = N_("{option} does not apply to {file}. Leave it out.")
            raise OptionError("option_unused", template, option=Option(option), file=origin.name)


def stream_source(stream: IO[bytes], origin: Origin, settings: ReadSettings) -> PieceSource:
    """Open what can be read only once, through a private copy that goes when the source does."""
    import tempfile

    handle, name = tempfile.mkstemp(prefix="ridgelab-")
    path = Path(name)
    try:
        try:
            with os.fdopen(handle, "wb") as copy:
                shutil.copyfileobj(stream, copy)
        except OSError as error:
            template = N_("{file} cannot be copied to the temporary folder {folder}: {reason}.")
            raise DataError(
                "copy_failed", template, file=origin.name, folder=path.parent, reason=error.strerror
            ) from None
        source = file_source(path, origin, settings)
    except BaseException:
        path.unlink()
        raise
    weakref.finalize(source.lifetime, path.unlink, missing_ok=True)
    return source


def _format(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(512)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        template = N_("There is no file {file}. Check the name and the folder.")
        if re.match(r"[A-Za-z][\w+]+://", name):
            template = N_("{file} is an address on a network. Download the file, and give its path.")
        raise DataError("file_not_found", template, file=name) from None
    except OSError as error:
        raise unreadable_file(name, error) from None
    if b"SPSSPORT" in re.sub(rb"[\r\n]", b"", start) or Path(name).suffix.lower() == ".por":
        return "por"
    return next((format for signature, format in _SIGNATURES.items() if start.startswith(signature)), "text")
