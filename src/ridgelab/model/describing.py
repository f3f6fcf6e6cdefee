"""The columns of a table, over the rows that a model would use."""

from typing import Any, Unpack

from ridgelab.data import Description, ReadOptions, description, open_source
from ridgelab.data.names import EVERY_COLUMN
from ridgelab.model.where import selected


def describe(data: Any, *, where: str | None = None, **options: Unpack[ReadOptions]) -> Description:
    """Read every column once. A cell that a model would refuse is counted and shown here.

    `data` is a path or a frame, and `where` a condition on its rows, as for `Model`.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.
    """
    return description.describe(selected(open_source(data, EVERY_COLUMN, **options), where))
