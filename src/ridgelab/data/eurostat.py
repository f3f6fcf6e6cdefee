"""Eurostat's TSV files, which pack the labels of a row into its first cell, and write flags after numbers."""

import re

HEADING = re.compile(rb"(?:\xef\xbb\xbf)?\w+(?:,\w+)*\\\w+ ?\t")
r"""As in unit,geo\TIME_PERIOD, which names the labels and then what the other columns stand for."""
_LABELS = re.compile(rb"^([^\t\n\\]*)(?:\\\w+)?", re.MULTILINE)
_FLAGS = re.compile(rb"(?<=[0-9:]) [A-Za-z@|]{1,6}(?=[\t\r\n])")


def as_plain_table(lines: bytes) -> bytes:
    """`lines` with a cell for each label, and without flags such as the p of a provisional "39.5 p"."""
    return _LABELS.sub(lambda labels: labels[1].replace(b",", b"\t"), _FLAGS.sub(b"", lines))
