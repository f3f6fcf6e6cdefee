"""Columns that are already in memory."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.convert import Cells
from ridgelab.data.kinds import Style
from ridgelab.data.pieces import BLOCK_ROWS, PieceSource, RawRows
from ridgelab.data.source import Column, Origin, Wanted


class MemorySource(PieceSource):
    """Columns of equal length. Without `styles`, each is held as a `Block` holds its kind."""

    def __init__(
        self,
        columns: Sequence[Column],
        values: Mapping[str, Cells],
        origin: Origin | None = None,
        styles: Sequence[Style] | None = None,
    ) -> None:
        styles = styles or [Style(column.kind) for column in columns]
        super().__init__(origin or Origin("table", "memory"), columns, styles)
        self._values = values
        self.rows = len(values[columns[0].name]) if columns else 0
        for column in columns:
            if len(values[column.name]) != self.rows:
                raise DataError(
                    "unequal_columns",
                    N_("Column '{column}' has {count} values, but column '{first}' has {rows}."),
                    column=column.name,
                    count=len(values[column.name]),
                    first=columns[0].name,
                    rows=self.rows,
                )

    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        for start in range(0, self.rows, BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, self.rows)
            yield RawRows(stop - start, {name: _listed(self._values[name][start:stop]) for name in wanted})


def _listed(cells: Cells) -> Cells:
    return cells.tolist() if isinstance(cells, np.ndarray) and cells.dtype.kind in "OU" else cells
