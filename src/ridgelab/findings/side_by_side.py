"""The rows of models that stand side by side."""

from ridgelab.findings import Finding


class RowsOfOtherModels(Finding):
    """Complete for this model, but left out because they are not for another."""

    count: int
    rows: list[int]


class FitsOnOtherRows(Finding):
    pass
