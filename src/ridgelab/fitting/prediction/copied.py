"""The new rows' own columns, to stand beside their predictions."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ridgelab.data import Kind, Source
from ridgelab.data.convert import Cells, convert
from ridgelab.data.kinds import Style
from ridgelab.data.pieces import PieceSource
from ridgelab.model.formula.printing import number_text
from ridgelab.numerics.dd import Array

Values = Array | Sequence[str | None]


def copied_columns(source: Source, numeric: Collection[str]) -> Iterator[list[Values]]:
    """Every column, a block at a time. Those in `numeric` are as the fit read them, and the rest as typed.

    So a code such as 007 keeps its zeros, and a stray word in a column that the fit does not use is kept.
    """
    wanted: dict[str, Kind] = {c.name: "number" if c.name in numeric else "text" for c in source.columns}
    if not isinstance(source, PieceSource):
        for block in source.blocks(wanted):
            yield [block.values[name] if name in numeric else block.values[name].tolist() for name in wanted]
        return
    for piece in source.kept_pieces(wanted):
        yield [
            convert(piece.cells[name], kind, source.styles[name]).values
            if name in numeric
            else _as_typed(piece.cells[name], source.styles[name])
            for name, kind in wanted.items()
        ]


def _as_typed(cells: Cells, style: Style) -> Values:
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "f" and style.kind != "date":
            return cells
        return (
            cells.astype(str) if cells.dtype.kind in "iu" else convert(cells, "text", style).values
        ).tolist()
    if isinstance(cells, Sequence):
        spelled = convert([None if isinstance(cell, str) else cell for cell in cells], "text", style).values
        texts = [cell if isinstance(cell, str) else text for cell, text in zip(cells, spelled, strict=True)]
    else:
        texts = cells.to_list()
    if style.kind != "number" or style.decimal != ",":
        return texts
    # The predictions have decimal points, and a table has one mark.
    numbers = convert(cells, "number", style).values.tolist()
    return [
        number_text(number) if text and not text.isdecimal() and math.isfinite(number) else text
        for text, number in zip(texts, numbers, strict=True)
    ]
