"""What a fit remembers of the data that it came from, without any of their rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ridgelab.common.result import plain
from ridgelab.data import Origin
from ridgelab.findings import Finding
from ridgelab.model import Model, Structure
from ridgelab.model.cases import Weighting


@dataclass(frozen=True, eq=False)
class Provenance:
    formula: str
    """As it was typed."""
    response: str
    origin: Origin
    weighting: Weighting
    n: float
    rows_used: int
    rows_left_out: int
    labels: Mapping[str, str]
    dropped: tuple[str, ...]
    """The columns of the formula's design that were taken out before the estimator saw it."""
    findings: tuple[Finding, ...]
    described: Mapping[str, Any]
    """What results give as `data`."""
    structure: Structure = field(default_factory=Structure)
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """The time, group and condition as the user gave them."""

    @staticmethod
    def of(model: "Model | Provenance") -> "Provenance":
        if isinstance(model, Provenance):
            return model
        # A cluster's address is of no use later, and its client is not data.
        options = tuple(item for item in model.origin.options if item[0] != "scheduler")
        return Provenance(
            model.formula,
            model.response,
            replace(model.origin, options=options),
            model.weighting,
            model.n,
            model.rows_used,
            model.rows_left_out,
            model.labels,
            model.dropped,
            model.findings,
            plain(model),
            model.structure,
            model.keywords,
        )
