"""The variable that an SPSS file weights its cases by, which pyreadstat does not report."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

_SAV_HEADER = 176
_VARIABLE_RECORD = 2
_POR_START = 4096
_POR_DATE = re.compile(r"SPSSPORTA8/.{8}6/.{6}")
_POR_RECORD = re.compile(r"([1-6]) *([0-9A-T]+)/")


def weight_variable(path: Path, format: str, numeric: Sequence[str]) -> str | None:
    """Which of the file's `numeric` variables, given in order, was its WEIGHT BY when it was saved."""
    with path.open("rb") as file:
        if format == "por":
            named = _portable_weight(file)
            return next((name for name in numeric if name.upper() == named), None)
        place = _system_weight(file) if format == "sav" else None
        return numeric[place] if place is not None and place < len(numeric) else None


def _system_weight(file: BinaryIO) -> int | None:
    """The place among the numeric variables. The header counts records, and a long text has several."""
    header = file.read(_SAV_HEADER)
    order = "<" if header[64] else ">"
    (index,) = struct.unpack_from(order + "i", header, 76)
    place, width = -1, None
    for _ in range(index):
        record, width, has_label, missing = struct.unpack(order + "4i16x", file.read(32).ljust(32))
        if record != _VARIABLE_RECORD:
            return None
        (label,) = struct.unpack(order + "i", file.read(4)) if has_label else (0,)
        file.seek(label + -label % 4 + 8 * abs(missing), 1)
        place += width == 0
    return place if width == 0 else None


def _portable_weight(file: BinaryIO) -> str | None:
    """Lines have 80 characters. A record is a tag and then a number, or a length in base 30 and a text."""
    text = b"".join(line.ljust(80) for line in file.read(_POR_START).splitlines()).decode("latin-1")
    at = date.end() if (date := _POR_DATE.search(text)) else 0
    while record := _POR_RECORD.match(text, at):
        at = record.end() + (0 if record[1] in "45" else int(record[2], 30))
        if record[1] == "6":
            return text[record.end() : at].upper()
    return None
