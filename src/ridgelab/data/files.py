"""Tell a file's format from its first bytes, since names mislead: many an .xls is tab-separated text."""

import os
import re
import shutil
import weakref
from dataclasses import replace
from pathlib import Path
from typing import IO

from ridgelab.data.options import Settings
from ridgelab.data.pieces import PieceSource, unreadable_file
from ridgelab.data.source import Origin
from ridgelab.data.textfiles import text_source
from ridgelab.errors import DataError, OptionError
from ridgelab.i18n import N_

_SIGNATURES = {
    b"PK\x03\x04": "xlsx",
    b"\xd0\xcf\x11\xe0": "xls",
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD***": "xpt",
    b"\x1f\x8b": "gzip",
    **{bytes([release, order, 1]): "dta" for release in range(104, 116) for order in (1, 2)},
}
_TEXT_OPTIONS = {"separator", "header_row", "data_row", "names"}
_UNUSED_OPTIONS = {
    **dict.fromkeys(("text", "gzip"), frozenset({"sheet"})),
    **dict.fromkeys(("xlsx", "xls"), frozenset({"separator"})),
}


def file_source(path: Path, origin: Origin, settings: Settings) -> PieceSource:
    """Open the regular file at `path`, which messages call `origin.name`."""
    origin = replace(origin, format=_format(path, origin.name))
    check_options(origin, settings)
    match origin.format:
        case "text" | "gzip":
            return text_source(path, origin, settings)
        case "xlsx" | "xls":
            from ridgelab.data.workbook import workbook_source

            return workbook_source(path, origin, settings)
        case "parquet":
            from ridgelab.data.frames import parquet_source

            return parquet_source(path, origin, settings)
    from ridgelab.data.statfiles import statistical_source

    return statistical_source(path, origin, settings)


def check_options(origin: Origin, settings: Settings) -> None:
    """Refuse an option that picks out a table in a way that this format does not have."""
    unused = _UNUSED_OPTIONS.get(origin.format, {"sheet", *_TEXT_OPTIONS})
    for option, _ in settings.given:
        if option in unused:
            raise OptionError(
                "option_unused",
                N_("{option} does not apply to {file}. Leave it out."),
                option="--" + option.replace("_", "-"),
                file=origin.name,
            )


def stream_source(stream: IO[bytes], origin: Origin, settings: Settings) -> PieceSource:
    """Open what can be read only once, through a private copy that goes when the source does."""
    import tempfile

    handle, name = tempfile.mkstemp(prefix="ridgelab-")
    path = Path(name)
    try:
        with os.fdopen(handle, "wb") as copy:
            shutil.copyfileobj(stream, copy)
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
        raise DataError(
            "file_not_found", N_("There is no file {file}. Check the name and the folder."), file=name
        ) from None
    except OSError as error:
        raise unreadable_file(name, error) from None
    if b"SPSSPORT" in re.sub(rb"[\r\n]", b"", start) or Path(name).suffix.lower() == ".por":
        return "por"
    return next((format for signature, format in _SIGNATURES.items() if start.startswith(signature)), "text")
