"""A fit together with its fitted values and residuals, row by row."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ridgelab.findings import Finding, distinct
from ridgelab.fitting.diagnostics.residuals import Residuals, residuals
from ridgelab.fitting.fit import Fit
from ridgelab.model import ModelResult


@dataclass(frozen=True, eq=False, repr=False)
class FitWithRows(ModelResult):
    kind = "fit_with_rows"
    of_rows = True

    fit: Fit
    residuals: Residuals

    @property
    def findings(self) -> tuple[Finding, ...]:
        return distinct((*self.fit.findings, *self.residuals.findings))

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield from (self.fit, self.residuals)

    def content(self) -> dict[str, Any]:
        diagnostics = self.residuals.content()
        rows = diagnostics.pop("rows")
        return {**self.fit.content(), "rows": rows, "residuals": diagnostics}


def with_rows(fit: Fit) -> FitWithRows:
    return FitWithRows(fit.model, fit, residuals(fit, all_rows=True))
