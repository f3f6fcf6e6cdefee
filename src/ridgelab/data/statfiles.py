"""SPSS, Stata and SAS files, with what their dictionaries declare: labels, missing codes and weights."""

import copy
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import spell
from ridgelab.data.convert import Cells
from ridgelab.data.frames import SINGLE_ROUNDING, FrameColumn, columns_of
from ridgelab.data.kinds import styles_of
from ridgelab.data.limits import MAX_STATISTICAL_CELLS, check_cells
from ridgelab.data.memory import MemorySource
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import PieceSource, RawRows, unreadable_file
from ridgelab.data.source import DOUBLE_ROUNDING, Column, Origin, Wanted
from ridgelab.data.spss_weight import weight_variable
from ridgelab.data.statdates import as_dates, period_coding
from ridgelab.findings import Finding
from ridgelab.findings.statistical_files import UserMissing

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


class StatisticalSource(MemorySource):
    """`values` are by variable, as pyreadstat gives them, and `about` is its record of the dictionary."""

    def __init__(self, values: dict[str, Any], about: Any, origin: Origin, settings: ReadSettings) -> None:
        self.missing_ranges: dict[str, tuple[tuple[Any, Any], ...]] = {}
        """What an SPSS variable declares missing, with both ends included. One value is its own range."""
        self._stored: dict[str, NDArray] = {}
        self._user_missing: dict[str, UserMissing] = {}
        self._used: set[str] = set()
        fields = [self._field(name, values.pop(name), about, origin.format) for name in list(values)]
        styles = styles_of([field.tally(settings) for field in fields], settings, complete=True)
        columns = [
            replace(
                _with_value_labels(column, field.cells, about, name),
                coding=period_coding(about.original_variable_types[name]),
            )
            for column, field, name in zip(
                columns_of(fields, styles), fields, about.column_names, strict=True
            )
        ]
        super().__init__(columns, {field.name: field.cells for field in fields}, origin, styles)

    def _field(self, name: str, cells: list[Any], about: Any, format: str) -> FrameColumn:
        """One variable, with its user-missing values counted and made missing."""
        storage, ranges = about.readstat_variable_types[name], _missing_ranges(about, name)
        codes: Counter[Any] = Counter()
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


def statistical_source(path: Path, origin: Origin, settings: ReadSettings) -> PieceSource:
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


def _is_ascii(about: Any) -> bool:
    return str((about.column_names, about.column_labels, about.variable_value_labels)).isascii()


def _read(path: Path, origin: Origin, encoding: str | None) -> tuple[dict[str, Any], Any]:
    import pyreadstat

    read = getattr(pyreadstat, "read_xport" if origin.format == "xpt" else f"read_{origin.format}")
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if origin.format not in ("por", "xpt"):
        options["user_missing"] = True
    if encoding and encoding.startswith(("utf-16", "utf-32")):  # No such file is so written.
        raise _wrong_encoding(origin.name)
    if origin.format != "por":
        options["encoding"] = encoding and _iconv_name(encoding)
    elif encoding:
        template = N_("{option} does not apply to {file}. Leave it out.")
        raise OptionError("option_unused", template, option=Option("encoding"), file=origin.name)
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


def _missing_ranges(about: Any, name: str) -> tuple[tuple[Any, Any], ...]:
    return tuple((each["lo"], each["hi"]) for each in about.missing_ranges.get(name, ()))


def _with_value_labels(column: Column, cells: Cells, about: Any, name: str) -> Column:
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


def _distinct(labels: Mapping[Any, str]) -> tuple[tuple[str, str], ...]:
    """Codes that share a label are still different categories, so each keeps its code beside it."""
    uses = Counter(labels.values())
    return tuple(
        (spell(code), label if uses[label] == 1 else f"{label} ({spell(code)})")
        for code, label in sorted(labels.items())
    )
