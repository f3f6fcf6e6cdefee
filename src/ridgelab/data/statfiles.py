"""SPSS, Stata and SAS files, with what their dictionaries declare: labels, missing codes and weights."""

import copy
import re
import struct
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import numpy as np

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, spell
from ridgelab.data.convert import Cells
from ridgelab.data.dates import as_dates
from ridgelab.data.frames import SINGLE_ROUNDING, FrameColumn, columns_of
from ridgelab.data.kinds import styles_of
from ridgelab.data.limits import MAX_STATISTICAL_CELLS, check_cells
from ridgelab.data.moments import period_coding
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import MemorySource, RawRows, unreadable_file
from ridgelab.data.source import DOUBLE_ROUNDING, Column, ColumnValues, Origin, Wanted
from ridgelab.findings import Finding
from ridgelab.findings.files import UserMissing

if TYPE_CHECKING:
    from pyreadstat import metadata_container

_Code = Any
"""A number or a text, as its variable is."""

_ENCODING_FAULT = re.compile("convert string|character set|codec can't decode")
_ICONV_NAMES = {
    "utf-8-sig": "utf-8",
    "mac-roman": "macintosh",
    "mac-latin2": "mac-centraleurope",
    "big5hkscs": "big5-hkscs",
    "euc_jis_2004": "euc-jisx0213",
    "shift_jis_2004": "shift_jisx0213",
    "shift_jisx0213": "shift_jisx0213",
    "kz1048": "rk1048",
    "ptcp154": "pt154",
}
"""ReadStat decodes with iconv. Its other names are Python's, with hyphens."""

_SAV_HEADER = 176
_VARIABLE_RECORD = 2
_POR_START = 4096
_POR_DATE = re.compile(r"SPSSPORTA8/.{8}6/.{6}")
_POR_RECORD = re.compile(r"([1-6]) *([0-9A-T]+)/")


class StatisticalSource(MemorySource):
    """`values` are by variable, as pyreadstat gives them, and `about` is its record of the dictionary."""

    def __init__(
        self,
        values: dict[str, list[Cell]],
        about: "metadata_container",
        origin: Origin,
        settings: ReadSettings,
    ) -> None:
        self.missing_ranges: dict[str, tuple[tuple[_Code, _Code], ...]] = {}
        """What an SPSS variable declares missing, with both ends included. One value is its own range."""
        self._stored: dict[str, ColumnValues] = {}
        self._user_missing: dict[str, UserMissing] = {}
        self._used: set[str] = set()
        fields = [self._field(name, values.pop(name), about, origin.format) for name in list(values)]
        styles = styles_of([field.tally(settings) for field in fields], settings, complete=True)
        columns = []
        for column, field, name in zip(columns_of(fields, styles), fields, about.column_names, strict=True):
            labelled = _with_value_labels(column, field.cells, about, name)
            columns.append(replace(labelled, coding=period_coding(about.original_variable_types[name])))
        super().__init__(columns, {field.name: field.cells for field in fields}, origin, styles)

    def _field(self, name: str, cells: list[Cell], about: "metadata_container", format: str) -> FrameColumn:
        """One variable, with its user-missing values counted and made missing."""
        storage, ranges = about.readstat_variable_types[name], _missing_ranges(about, name)
        codes: Counter[_Code] = Counter()
        if name in about.missing_user_values:  # Stata's and SAS's .a to .z come as letters.
            codes.update(cell for cell in cells if isinstance(cell, str))
            cells = [None if isinstance(cell, str) else cell for cell in cells]
        is_text = storage == "string"
        values = np.array([cell or "" for cell in cells], object) if is_text else np.array(cells, np.float64)
        if is_text or ranges:
            self._stored[spell(name)] = values
        if ranges:
            self.missing_ranges[spell(name)] = ranges
            missing = np.any([(low <= values) & (values <= high) for low, high in ranges], axis=0)
            codes.update(values[missing].tolist())
            values = np.where(missing, "" if is_text else np.nan, values)
        if codes:
            labels, found = about.variable_value_labels.get(name, {}), sorted(codes)
            self._user_missing[spell(name)] = UserMissing(
                column=spell(name),
                codes=[spell(code) if ranges else f".{code}" for code in found],
                labels=[spell(labels.get(code)) for code in found],
                counts=[codes[code] for code in found],
            )
        return FrameColumn(
            spell(name),
            values.tolist() if is_text else as_dates(values, about.original_variable_types[name], format),
            SINGLE_ROUNDING if storage == "float" else DOUBLE_ROUNDING,
            label=about.column_names_to_labels.get(name) or None,
        )

    def as_stored(self) -> Self:
        """The table as SPSS syntax sees it: missing codes are still there, and digits in text are text."""
        twin = copy.copy(self)
        twin._values = {**self._values, **self._stored}
        twin.styles = self.styles | {
            name: replace(self.styles[name], kind="text" if values.dtype == object else "number", empty=False)
            for name, values in self._stored.items()
        }
        twin.columns = tuple(replace(column, kind=twin.styles[column.name].kind) for column in self.columns)
        return twin

    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        if self.strict:
            self._used.update(wanted)
        return super().pieces(wanted)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """A survey has missing codes in hundreds of variables, so only those that were read are counted."""
        return (*super().findings, *(each for name, each in self._user_missing.items() if name in self._used))


def statistical_source(path: Path, origin: Origin, settings: ReadSettings) -> StatisticalSource:
    """Open a file whose `origin.format` is "sav", "por", "dta", "sas7bdat" or "xpt"."""
    values, about = _read(path, origin, settings.encoding)
    encoding = settings.encoding or (about.file_encoding or "").lower() or None
    origin = replace(origin, encoding=encoding)
    if encoding is None and _is_old_stata(path, origin) and not _is_ascii(about):
        origin = replace(origin, encoding="cp1252", encoding_guessed=True)
    source = StatisticalSource(values, about, origin, settings)
    numeric = [spell(name) for name, storage in about.readstat_variable_types.items() if storage != "string"]
    source.frequencies = weight_variable(path, origin.format, numeric)
    return source


def _is_old_stata(path: Path, origin: Origin) -> bool:
    """Before release 118 a file names no encoding, and ReadStat takes it for Windows-1252."""
    with path.open("rb") as file:
        return origin.format == "dta" and not re.search(rb"<release>(11[89]|1[2-9])", file.read(40))


def _is_ascii(about: "metadata_container") -> bool:
    return str((about.column_names, about.column_labels, about.variable_value_labels)).isascii()


def _read(
    path: Path, origin: Origin, encoding: str | None
) -> tuple[dict[str, list[Cell]], "metadata_container"]:
    import pyreadstat

    read = getattr(pyreadstat, "read_xport" if origin.format == "xpt" else f"read_{origin.format}")
    options: dict[str, object] = {"output_format": "dict", "disable_datetime_conversion": True}
    if origin.format not in ("por", "xpt"):
        options["user_missing"] = True
    if encoding and encoding.startswith(("utf-16", "utf-32")):  # No such file is so written.
        raise _wrong_encoding(origin.name)
    if origin.format != "por":
        options["encoding"] = encoding and _iconv_name(encoding)
    try:
        values, about = read(path, metadataonly=True, **options)
        most_rows = MAX_STATISTICAL_CELLS // max(about.number_columns, 1)
        if (about.number_rows or 0) <= most_rows:
            values, about = read(path, row_limit=most_rows + 1, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if _ENCODING_FAULT.search(str(error)) and origin.format != "por":
            raise _wrong_encoding(origin.name) from None
        raise unreadable_file(origin.name, error) from None
    check_cells(about.number_rows or 0, about.number_columns, MAX_STATISTICAL_CELLS)
    return values, about


def _wrong_encoding(file: str) -> DataError:
    template = N_(
        "The names, labels or text in {file} are not in the encoding that it was read with. Name theirs with "
        "{option}: gbk for simplified Chinese, big5 for traditional, cp932 for Japanese, cp1252 for Western "
        "European languages."
    )
    return DataError("wrong_encoding", template, file=file, option=Option("encoding"))


def _iconv_name(encoding: str) -> str:
    return _ICONV_NAMES.get(encoding) or re.sub(r"^iso(?=\d)", "iso-", encoding).replace("_", "-")


def _missing_ranges(about: "metadata_container", name: str) -> tuple[tuple[_Code, _Code], ...]:
    declared: Sequence[_Code] = about.missing_ranges.get(name, ())
    return tuple((each["lo"], each["hi"]) for each in declared)


def _with_value_labels(column: Column, cells: Cells, about: "metadata_container", name: str) -> Column:
    """Numbers are categories if each one present has a label, and they are not marked ordinal or scale."""
    ranges, is_text = _missing_ranges(about, name), about.readstat_variable_types[name] == "string"
    labels = {
        code: spell(label)
        for code, label in about.variable_value_labels.get(name, {}).items()
        if spell(label) and isinstance(code, str) == is_text
        if not any(low <= code <= high for low, high in ranges)
    }
    if not labels or column.kind == "date":
        return column
    present = set(cells) - {""} if isinstance(cells, Sequence) else np.unique(cells[~np.isnan(cells)])
    measured = about.variable_measure.get(name) in ("ordinal", "scale")
    categorical = column.kind == "number" and not measured and all(code in labels for code in present)
    return replace(column, value_labels=_distinct(labels), categorical=categorical)


def _distinct(labels: Mapping[_Code, str]) -> tuple[tuple[str, str], ...]:
    """Codes that share a label are still different categories, so each keeps its code beside it."""
    uses = Counter(labels.values())
    return tuple(
        (spell(code), label if uses[label] == 1 else f"{label} ({spell(code)})")
        for code, label in sorted(labels.items())
    )


def weight_variable(path: Path, format: str, numeric: Sequence[str]) -> str | None:
    """Which of the file's `numeric` variables, given in order, was its WEIGHT BY, which pyreadstat omits."""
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
