"""What reports say about each estimator: a module for each name in the registry, with _ for -.

Each has `NAME`, a short name for a row of a table, and `particulars(fit)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ridgelab.report.document import Block
from ridgelab.report.reproduce import Options


@dataclass(frozen=True)
class Particulars:
    title: str
    introduction: str
    """How the estimator was tuned. It stands before the tables."""
    options: Options
    """The keyword arguments that give this fit again."""
    tuning: str = ""
    """The tuning in a few words, for a table, such as "k = 0.08"."""
    blocks: Sequence[Block] = ()
    """Tables and figures that follow the shared ones. The first figure, if any, shows how it was tuned."""
    opening: Sequence[Block] = ()
    """Tables that come before the shared ones."""
    selects: bool = False
    """Whether it is least squares on terms that it chose. The introduction then says what they explain."""
