"""The rows of models that stand side by side."""

from ridgelab.findings import Finding


class RowsOfOtherModels(Finding):
    """Complete for this model, but left out because they are not for another."""

    count: int
    rows: list[int]


class FitsOnOtherRows(Finding):
    pass


class VerdictDiffers(Finding):
    """The errors that were named for a model give these terms a star, or none, against their verdict."""

    model: int
    test: str
    terms: list[str]
    estimates: list[float]
    """With `p_values`, those of the verdicts' test."""
    p_values: list[float]
