"""A table as ridgelab sees it: each column's kind, missing count and range."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import ClassVar, Unpack

import numpy as np

from ridgelab.common.result import Result
from ridgelab.data.dates import spell_day
from ridgelab.data.names import EVERY_COLUMN
from ridgelab.data.opening import open_source
from ridgelab.data.options import ReadOptions
from ridgelab.data.source import Block, Column, Kind, Origin, Strays, Wanted
from ridgelab.findings import Finding

MAX_DISTINCT = 1000
"""`describe` counts the categories of a text column up to this many, and past it gives no count."""
EXAMPLES = 5


@dataclass(frozen=True)
class ColumnDescription:
    name: str
    kind: Kind
    label: str | None
    """The variable label of an SPSS, Stata or SAS file."""
    n: int
    """How many cells hold a usable value."""
    missing: int
    minimum: float | str | None
    """Of the finite values. A date's is in ISO form."""
    maximum: float | str | None
    mean: float | None
    distinct: int | None
    """How many categories a text column has, or None past `MAX_DISTINCT`."""
    examples: tuple[str, ...]
    """The first few categories of a text column."""
    strays: int
    """How many cells are not of the column's kind, or are infinite. A model would refuse them."""
    first_stray: str | None
    """The text of the first such cell."""
    first_stray_row: int | None


@dataclass(frozen=True, repr=False)
class Description(Result):
    kind: ClassVar[str] = "describe"
    of_rows = True

    origin: Origin
    rows: int
    columns: tuple[ColumnDescription, ...]
    findings: tuple[Finding, ...] = ()

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.origin.paths

    def content(self) -> dict[str, object]:
        read = {"name": self.origin.name, **self.origin.reading}
        return {"source": read, "rows": self.rows, "columns": self.columns}


@dataclass(frozen=True)
class _Seen:
    """One column, over some consecutive rows."""

    rows: int = 0
    n: int = 0
    mean: float = 0.0
    low: float = math.inf
    high: float = -math.inf
    categories: dict[str, None] = field(default_factory=dict)
    strays: Strays | None = None

    def __add__(self, later: "_Seen") -> "_Seen":
        n = self.n + later.n
        return _Seen(
            self.rows + later.rows,
            n,
            self.mean * (self.n / n) + later.mean * (later.n / n) if n else 0.0,
            min(self.low, later.low),
            max(self.high, later.high),
            dict.fromkeys(list(self.categories | later.categories)[: MAX_DISTINCT + 1]),
            _joined(self.strays, later.strays),
        )


def _joined(a: Strays | None, b: Strays | None) -> Strays | None:
    """The count of both, with the cell that comes first."""
    return min(a, b, key=lambda strays: strays.row)._replace(cells=a.cells + b.cells) if a and b else a or b


def describe(data: object, **options: Unpack[ReadOptions]) -> Description:
    """Read every column once. A cell that a model would refuse is counted and shown here.

    `data` is a path or a frame, as for `Model`.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.
    """
    source = open_source(data, EVERY_COLUMN, **options).lenient()
    wanted = {column.name: column.kind for column in source.columns}
    seen = source.reduce_parts(wanted, partial(_see, wanted), _merge)
    columns = tuple(map(_described, source.columns, seen))
    return Description(source.origin, seen[0].rows if seen else 0, columns, source.findings)


def _see(wanted: Wanted, blocks: Iterator[Block]) -> list[_Seen]:
    seen = [_Seen() for _ in wanted]
    for block in blocks:
        seen = _merge(seen, [_see_column(block, name, kind) for name, kind in wanted.items()])
    return seen


def _merge(earlier: list[_Seen], later: list[_Seen]) -> list[_Seen]:
    return [first + second for first, second in zip(earlier, later, strict=True)]


def _see_column(block: Block, name: str, kind: Kind) -> _Seen:
    values, strays = block.values[name], block.strays.get(name)
    if kind == "text":
        texts = [text for text in values.tolist() if text is not None]
        return _Seen(block.size, len(texts), categories=dict.fromkeys(texts))
    if len(infinite := np.flatnonzero(np.isinf(values))):
        first = infinite[0]
        strays = _joined(strays, Strays(len(infinite), int(block.numbers[first]), str(values[first])))
    known = values[np.isfinite(values)]
    if not len(known):
        return _Seen(block.size, strays=strays)
    with np.errstate(over="ignore", invalid="ignore"):
        mean = float(known.mean())
    return _Seen(block.size, len(known), mean, float(known.min()), float(known.max()), strays=strays)


def _described(column: Column, seen: _Seen) -> ColumnDescription:
    ranged = seen.n > 0 and column.kind != "text"
    shown = spell_day if column.kind == "date" else float
    strays = seen.strays.cells if seen.strays else 0
    distinct = len(seen.categories)
    return ColumnDescription(
        name=column.name,
        kind=column.kind,
        label=column.label,
        n=seen.n,
        missing=seen.rows - seen.n - strays,
        minimum=shown(seen.low) if ranged else None,
        maximum=shown(seen.high) if ranged else None,
        mean=seen.mean if ranged and column.kind == "number" else None,
        distinct=distinct if column.kind == "text" and distinct <= MAX_DISTINCT else None,
        examples=tuple(seen.categories)[:EXAMPLES],
        strays=strays,
        first_stray=seen.strays.text if seen.strays else None,
        first_stray_row=seen.strays.row if seen.strays else None,
    )
