"""The result of any linear estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ridgelab.estimators.tables import (
    AnovaRow,
    Component,
    FitSummary,
    Ratios,
    Term,
    anova,
    canonical_form,
    fit_summary,
    mark,
    per_term,
)
from ridgelab.findings import Finding
from ridgelab.formula import INTERCEPT
from ridgelab.model import ModelResult
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.estimate import Estimate
from ridgelab.result import plain

if TYPE_CHECKING:
    from ridgelab.prediction.linear import LinearPredictor
    from ridgelab.prediction.result import Prediction

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ModelResult):
    """Tables are computed when first asked for, so a fit that is only used to predict costs little."""

    kind = "fit"

    method: str
    estimate: Estimate
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What tunes the estimator, such as `k` and the `rule` that chose it. They join `summary` in JSON."""
    notes: tuple[Finding, ...] = ()
    """Findings from the estimator, and from any selection that led to it."""
    level: float = 0.95

    def noting(self, *findings: Finding) -> Self:
        """This fit with further findings."""
        return replace(self, notes=(*self.notes, *findings))

    @property
    def biased(self) -> bool:
        return self.method != "ols"

    @property
    def shrunken(self) -> bool:
        """Whether the coefficients differ from a unique least-squares solution."""
        return self.biased and bool(
            self.estimate.removed.any() or self.model.spectrum.relations or not self.model.has_least_squares
        )

    @property
    def coefficients(self) -> dict[str, float]:
        """The estimates by term, in the original units. A term with no estimate is absent."""
        constant = {INTERCEPT: self.estimate.intercept} if self.model.intercept else {}
        named = zip(self.model.names, self.estimate.slopes.tolist(), self.estimate.in_fit, strict=True)
        return constant | {name: slope for name, slope, in_fit in named if in_fit}

    @cached_property
    def summary(self) -> FitSummary:
        """The figures of the whole fit, such as `r_squared`, `sigma` and `f`."""
        return fit_summary(self.estimate)

    @cached_property
    def anova(self) -> tuple[AnovaRow, ...]:
        """The analysis of variance."""
        return anova(self.summary, self.estimate.spectrum.scaling.response_length**2)

    @cached_property
    def canonical(self) -> tuple[Component, ...]:
        """The fit along each principal component, with how far it is shrunk."""
        return canonical_form(self.estimate)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The table of coefficients, with the intercept first."""
        own, exact, absent = self._ratios, self._exact_test, np.full(len(self.model.names) + 1, np.nan)
        # An interval about a shrunken estimate would not cover the true coefficient.
        margins = (
            absent if self.shrunken else own.std_errors * t_critical(self.level, self.summary.df_residual)
        )
        vif = np.append(np.nan, per_term(self.estimate, self.estimate.vif))
        columns = (
            (INTERCEPT, *self.model.names),
            own.estimates.tolist(),
            [np.nan, *per_term(self.estimate, self.estimate.standardized).tolist()],
            own.std_errors.tolist(),
            own.statistics.tolist(),
            exact.p_values.tolist(),
            (own.p_values if self.biased else absent).tolist(),
            [mark(p) for p in np.where(self._sign_flipped, np.nan, exact.p_values)],
            (own.estimates - margins).tolist(),
            (own.estimates + margins).tolist(),
            vif.tolist(),
            (absent if self.shrunken else 1 / vif).tolist(),
        )
        return tuple(map(Term, *columns))[0 if self.model.intercept else 1 :]

    @cached_property
    def _ratios(self) -> Ratios:
        return Ratios.of(self.estimate)

    @cached_property
    def _exact_test(self) -> Ratios:
        """The least-squares tests, for the coefficients of this fit that the data can tell apart."""
        if not self.biased:
            return self._ratios
        if not self.model.has_least_squares:
            return Ratios(*np.full((4, len(self.model.names) + 1), np.nan))
        exact = Ratios.of(Estimate.ridge(self.model.independent, 0.0))
        for relation in self.model.spectrum.relations:
            inseparable = np.append(relation.constant, relation.coefficients) != 0
            exact.estimates[inseparable] = exact.p_values[inseparable] = np.nan
        return exact

    @property
    def _sign_flipped(self) -> Mask:
        return np.sign(self._ratios.estimates) * np.sign(self._exact_test.estimates) < 0

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        exact, names = self._exact_test, (INTERCEPT, *self.model.names)
        flips = [
            Finding(
                "sign_from_shrinkage",
                term=names[index],
                estimate=float(self._ratios.estimates[index]),
                ols_estimate=float(exact.estimates[index]),
                p_value=float(exact.p_values[index]),
                contradicted=bool(
                    exact.p_values[index] < SIGNIFICANCE or not self.model.spectrum.residual_share
                ),
            )
            for index in np.flatnonzero(self._sign_flipped)
        ]
        perfect = [Finding("exact_fit")] if not self.estimate.residual_share else []
        return (*self.model.findings, *self.notes, *perfect, *flips)

    @property
    def fitted(self) -> Array:
        """The fitted value of each row used. Reads the rows again."""
        estimate = self.estimate
        return np.concatenate(self.model.map_rows(lambda rows: [estimate.predict(rows.x)]))

    @property
    def residuals(self) -> Array:
        """The response less the fitted value, for each row used. Reads the rows again."""
        estimate = self.estimate
        return np.concatenate(self.model.map_rows(lambda rows: [rows.y - estimate.predict(rows.x)]))

    @cached_property
    def predictor(self) -> "LinearPredictor":
        """Reads the rows again, to find the region that they fill."""
        from ridgelab.prediction.linear import linear_predictor

        return linear_predictor(self)

    def predict(self, new_rows: Any, **options: Any) -> "Prediction":
        """Predictions for `new_rows`, with intervals. The options are those of `ridgelab.predict`."""
        from ridgelab.prediction.predict import predict

        return predict(self, new_rows, **options)

    def to_saved(self) -> dict[str, Any]:
        """`to_dict`, with what `ridgelab.load` needs. `save` writes this to a .json file."""
        from ridgelab.prediction.saved_linear import to_saved

        return to_saved(self)

    def content(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "terms": self.terms,
            "summary": {**plain(self.summary), "level": self.level, "k": None, **self.settings},
            "anova": self.anova,
            "canonical": self.canonical if self.biased else None,
        }
