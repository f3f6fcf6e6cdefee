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
            _keywords(model),
        )


def _keywords(model: Model) -> dict[str, str]:
    """Those of the model that its `weighting` does not tell, as it does the weights and most frequencies."""
    weighting = model.weighting
    keywords = replace(model.spec, weights=None, frequencies=None).keywords
    in_place_of_the_files = model.spec.frequencies if model.source and model.source.frequencies else None
    if not weighting.by_file and (frequencies := weighting.sampling or in_place_of_the_files):
        keywords["frequencies"] = frequencies
    return keywords
