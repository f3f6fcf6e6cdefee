"""Ordinary least squares, in one block or several."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np

from ridgelab.errors import OptionError
from ridgelab.estimators.fit import Fit
from ridgelab.estimators.steps import Stage, Step, Totals, step_between
from ridgelab.estimators.tables import per_term
from ridgelab.i18n import N_
from ridgelab.model import Model, check_model
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.summary import reciprocal
from ridgelab.options import checked_level

MAX_STEP_FITS = 20
"""With more steps than this, only the last one has a table of coefficients."""


@dataclass(frozen=True)
class TermCorrelation:
    """How one term correlates with the response."""

    term: str
    zero_order: float
    partial: float
    """With the other terms taken out of both."""
    part: float
    """With the other terms taken out of this term alone. Its square is what the term adds to R²."""


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(Fit):
    steps: tuple[Step, ...] = ()
    """How the model was built up, if not all at once."""
    step_columns: tuple[tuple[int, ...], ...] = ()
    """The columns of `candidates` that are in the model after each step."""

    @property
    def candidates(self) -> Model:
        """The model of every term that the steps could use."""
        return self.model

    @cached_property
    def step_fits(self) -> tuple["LeastSquaresFit", ...]:
        """The fit after each step, or none if there are more than `MAX_STEP_FITS`."""
        shown = self.step_columns if len(self.steps) <= MAX_STEP_FITS else ()
        return tuple(ols(self.candidates.keep(columns), level=self.level) for columns in shown)

    @cached_property
    def partial_correlations(self) -> tuple[TermCorrelation, ...]:
        """With part = β/√VIF, the partial correlation is part/√(part² + 1 − R²)."""
        estimate, spectrum = self.estimate, self.estimate.spectrum
        zero_order = spectrum.expand(spectrum.values * spectrum.coordinates)
        part = estimate.standardized * reciprocal(np.sqrt(estimate.vif), estimate.in_fit)
        left = np.hypot(part, np.sqrt(estimate.residual_share))
        # In an exact fit, a term that plays no part has nothing left to correlate with.
        defined = left > (0 if estimate.residual_share else 1e-12)
        partial = np.where(defined, part * reciprocal(left, defined), np.nan)
        columns = (per_term(estimate, np.clip(r, -1, 1)).tolist() for r in (zero_order, partial, part))
        return tuple(map(TermCorrelation, self.model.names, *columns))

    def content(self) -> dict[str, Any]:
        return {
            **super().content(),
            "partial_correlations": self.partial_correlations,
            "steps": self.steps,
            "step_models": [{"terms": fit.terms, "anova": fit.anova} for fit in self.step_fits],
        }


def ols(
    model: Model, *, level: float = 0.95, blocks: Sequence[str | Sequence[str]] | None = None
) -> LeastSquaresFit:
    """Least squares, with confidence intervals at `level`.

    A constant term, and the later column of an exact dependence, get no estimate; a finding says why.
    `blocks`, such as [["x1", "x2"], ["x3"]], enters the terms a block at a time and tests each change
    in R². The terms that it does not name make a last block.
    """
    check_model(model)
    level = checked_level(level)
    if not blocks:
        return LeastSquaresFit(model, "ols", Estimate.ridge(model.independent, 0.0), level=level)
    parts = _partition(model, blocks)
    model = model.keep(list(chain(*parts)))
    estimate = Estimate.ridge(model.independent, 0.0)
    columns = tuple(tuple(range(end)) for end in accumulate(map(len, parts)))
    steps = _block_steps(model, columns)
    return LeastSquaresFit(model, "ols", estimate, level=level, steps=steps, step_columns=columns)


def _partition(model: Model, blocks: Sequence[str | Sequence[str]]) -> list[list[int]]:
    listed = blocks if isinstance(blocks, Iterable) and not isinstance(blocks, str) else [blocks]
    parts = [model.columns_named(block) for block in listed]
    named = Counter(chain(*parts))
    if repeated := [model.names[index] for index, times in named.items() if times > 1]:
        raise OptionError(
            "term_in_two_blocks",
            N_("The blocks name {terms} more than once. Name each term in one block only."),
            terms=repeated,
        )
    rest = [index for index in range(len(model.names)) if index not in named]
    return [part for part in (*parts, rest) if part]


def _block_steps(model: Model, columns: Sequence[Sequence[int]]) -> tuple[Step, ...]:
    totals, before, start = Totals.of(model.summary, model.intercept), Stage(0, 1.0), 0
    steps = []
    for number, kept in enumerate(columns, 1):
        spectrum = model.keep(kept).independent
        after = Stage(spectrum.rank, spectrum.residual_share)
        steps.append(step_between(before, after, totals, number, model.names[start : len(kept)]))
        before, start = after, len(kept)
    return tuple(steps)
