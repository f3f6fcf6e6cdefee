"""The result of any linear estimator. One that was loaded from a file is this same class."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, Unpack

import numpy as np
from typing_extensions import TypeVar

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result, plain
from ridgelab.findings import Finding
from ridgelab.findings.fit import SignFromShrinkage
from ridgelab.findings.selection import ConditionalOnSelection
from ridgelab.fitting.fit.from_rows import RegressionLine, region_sum, regression_line, with_regions
from ridgelab.fitting.fit.tables import AnovaRow, Coefficient, Component, Provenance, TermColumns
from ridgelab.fitting.prediction.baseline import Baseline
from ridgelab.inference.estimates import Estimates, TermTests, tested_model, tests_among_all
from ridgelab.inference.reading import sums_for_tests
from ridgelab.model import Model
from ridgelab.model.formula import INTERCEPT, Design
from ridgelab.model.problem.family import (
    BINOMIAL,
    GAUSSIAN,
    Family,
    FitSummary,
    Goodness,
    LogisticSummary,
    Plane,
)
from ridgelab.model.problem.sums import summed
from ridgelab.numerics.dd import Array, Mask, Reals
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import SIGNIFICANCE, mark

if TYPE_CHECKING:
    from ridgelab.fitting.prediction.linear import LinearPredictor
    from ridgelab.fitting.prediction.predict import PredictOptions
    from ridgelab.fitting.prediction.result import Prediction

_LARGEST_DIGITS = 15

_ODDS = {"odds_ratio": "estimate", "odds_low": "conf_low", "odds_high": "conf_high"}


@dataclass(frozen=True)
class Settings:
    """How an estimator was tuned. Each has its own subclass, whose fields join `summary` in JSON."""

    tuned: ClassVar[str | None] = None
    """The field with the one number that sets the shrinkage, such as "k", whose spread a bootstrap shows."""

    def __getitem__(self, name: str) -> object:
        """For users, as in `fit.settings["factor"]`. The source reads the fields, which have their types."""
        return vars(self)[name]

    @property
    def ridge_k(self) -> float | None:
        return None

    @property
    def is_lasso(self) -> bool:
        return False

    @property
    def tuned_value(self) -> float:
        """That of the field that is `tuned`, or NaN if there is none."""
        return getattr(self, self.tuned) if self.tuned else np.nan

    @property
    def chosen_by(self) -> str | None:
        """The rule that did the tuning, or None if the user did or there is none."""
        return getattr(self, "rule", None)


@dataclass(frozen=True)
class Tables:
    """What an estimator reports beyond the tables of every fit. Its fields join the fit's JSON."""

    def by_term(self) -> Mapping[str, Sequence[float]]:
        """Further columns of the table of coefficients, without the intercept."""
        return {}


S = TypeVar("S", bound=Settings, covariant=True, default=Settings)
T = TypeVar("T", bound=Tables, covariant=True, default=Tables)
G = TypeVar("G", bound=Goodness, covariant=True, default=FitSummary)


def _test_columns(tested: Estimates) -> dict[str, list[float]]:
    names = ("estimate", "std_error", "low", "high")
    return {f"test_{name}": getattr(tested, name).tolist() for name in names}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result, Generic[S, T, G]):
    """The fields of `settings` and `tables` can be read from the fit itself, as in `fit.k`."""

    kind = "fit"

    estimator: str
    """Its name in the registry."""
    method: str
    """As `estimator`, except that stepwise selection ends in "ols" or "logistic"."""
    family: Family = field(default=GAUSSIAN, metadata={"saved": False})
    """JSON names it beside the tables, unless it is Gaussian."""
    settings: S
    tables: T
    design: Design
    data: Provenance
    columns: TermColumns
    vif: Array | None
    """Of each term. With more terms than rows it is costly, and None until it is asked for."""
    covariance_factor: Array | None
    """F, such that FF′ is the covariance of the intercept and the slopes. None with no standard errors."""
    summary: G
    """The family's record of goodness."""
    anova: tuple[AnovaRow, ...] = ()
    canonical: tuple[Component, ...] | None = None
    """A biased fit along each principal component, with how far it is shrunk."""
    shrunken: bool
    """Whether the coefficients differ from a unique least-squares solution."""
    level: float
    notes: tuple[Finding, ...]
    """The findings about the fit, as opposed to those about the data."""
    baseline: Baseline
    """The fit with no penalty on the same terms, which predictions are judged by."""
    whole: Baseline | None
    """Likewise on all the terms of the formula, if some were dropped."""
    tests: TermTests | None = None
    """The verdicts' tests. Independent rows put them off until `tested`, because they take a pass."""
    profile: Array | None = None
    """In a shrunken fit whose tests are Firth's, the lower and the upper ends of their 95% intervals."""
    live: Model | None = field(default=None, metadata={"saved": False})
    """The way back to the rows, for what needs them. A loaded fit has none."""
    loaded_from: Path | None = field(default=None, metadata={"saved": False})

    def __post_init__(self) -> None:
        for values in (*vars(self.columns).values(), self.vif, self.covariance_factor):
            if values is not None:
                values.flags.writeable = False

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            for record in (vars(self).get("settings"), vars(self).get("tables")):
                if not name.startswith("_") and hasattr(record, name):
                    return getattr(record, name)
            return object.__getattribute__(self, name)

    @property
    def biased(self) -> bool:
        return self.method not in ("ols", "logistic")

    @property
    def ridge_k(self) -> float | None:
        """The ridge parameter, if this is a ridge fit."""
        return self.settings.ridge_k

    @property
    def has_least_squares(self) -> bool:
        return self.baseline.slopes is not None

    @property
    def selected(self) -> bool:
        """Whether the data chose terms to leave out."""
        return any(isinstance(note, ConditionalOnSelection) and note.dropped for note in self.notes)

    @cached_property
    def signs_from_shrinkage(self) -> frozenset[str]:
        """The terms whose sign is not that of least squares."""
        return frozenset(note.term for note in self.notes if isinstance(note, SignFromShrinkage))

    @property
    def in_fit(self) -> Mask:
        """Which terms have an estimate."""
        return ~np.isnan(self.columns.estimate[1:])

    @cached_property
    def slopes(self) -> Array:
        """In the original units, with 0 for a term that has no estimate."""
        return np.nan_to_num(self.columns.estimate[1:])

    @property
    def intercept(self) -> float:
        return float(self.columns.estimate[0]) if self.design.intercept else 0.0

    @property
    def standardized(self) -> Array:
        return self.columns.standardized[1:]

    @property
    def coefficients(self) -> dict[str, float]:
        """The estimates by term, in the original units. A term with no estimate is absent."""
        named = zip(self.design.names, self.slopes.tolist(), self.in_fit, strict=True)
        constant = {INTERCEPT: self.intercept} if self.design.intercept else {}
        return constant | {name: slope for name, slope, in_fit in named if in_fit}

    @property
    def covariance(self) -> Array | None:
        """Of the coefficients, in the order of `terms`."""
        if self.covariance_factor is None:
            return None
        factor = self.covariance_factor[0 if self.design.intercept else 1 :]
        return factor @ factor.T

    @cached_property
    def inflation(self) -> Array:
        """The VIF of each term, or NaN where it has none."""
        if self.vif is not None:
            return self.vif
        filters = np.array([row.shrinkage for row in self.canonical or ()])
        estimate = Estimate.filtered(self.model.spectrum, filters)
        return estimate.per_term(estimate.vif)

    @cached_property
    def terms(self) -> tuple[Coefficient, ...]:
        """The table of coefficients, with the intercept first."""
        names, vif = (INTERCEPT, *self.design.names), np.append(np.nan, self.inflation)
        columns = {name: values.tolist() for name, values in vars(self.columns).items()}
        if self.summary.test and self.tests:
            columns |= _test_columns(self.tests.estimates) | {"p_test": self.tests.estimates.p_value.tolist()}
        elif self.shrunken and self.has_least_squares:
            columns |= _test_columns(self.unshrunken())
        if self.family == BINOMIAL:
            with np.errstate(over="ignore"):
                columns |= {odds: np.exp(columns[name]).tolist() for odds, name in _ODDS.items()}
        flipped = self.signs_from_shrinkage
        columns |= {
            "term": names,
            "mark": [
                "" if name in flipped else mark(p) for name, p in zip(names, columns["p_value"], strict=True)
            ],
            "vif": vif.tolist(),
            "tolerance": (np.full(len(vif), np.nan) if self.shrunken else 1 / vif).tolist(),
        }
        rows = (
            Coefficient(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
        )
        return tuple(rows)[0 if self.design.intercept else 1 :]

    def unshrunken(self) -> Estimates:
        """What the classical `p_value` tested."""
        baseline, p_values = self.baseline, self.columns.p_value
        assert baseline.slopes is not None and baseline.inverse_root is not None
        origin = np.zeros((1, len(baseline.slopes)))
        spreads = np.linalg.norm(baseline.inverse_root, axis=1) * baseline.scaling.inverse_lengths
        errors = baseline.sigma * np.append(np.sqrt(baseline.leverages_at(origin)), spreads)
        values = np.append(baseline.plane.at(origin), baseline.slopes)
        margins, df = errors * t_critical(1 - SIGNIFICANCE, baseline.df), np.full(len(values), baseline.df)
        low, high = (values - margins, values + margins) if self.profile is None else self.profile
        found = Estimates(values, errors, low, high, p_values, df)
        return found.where(~np.isnan(p_values))

    @cached_property
    def tested(self) -> Self:
        """This fit with its `tests`, if it has its rows. That pass also gathers what `complete` needs."""
        if self.tests or self.live is None:
            return self
        summed([*sums_for_tests(tested_model(self.live)), *map(region_sum, {self.live, self.live.whole})])
        return replace(self, tests=tests_among_all(self.live))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.data.findings, *self.notes)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*filter(None, [self.loaded_from]), *self.data.origin.paths)

    @property
    def cancelled_digits(self) -> int:
        """How many digits the largest term of the equation loses to the others at the means."""
        scaling = self.baseline.scaling
        spread = scaling.response_length / np.sqrt(scaling.total_weight)
        largest = np.abs(self.slopes * scaling.means).max(initial=spread)
        return min(int(np.ceil(np.log10(largest / spread))), _LARGEST_DIGITS) if spread else 0

    @cached_property
    def plane(self) -> Plane:
        """The linear predictor. A Gaussian one passes through the means, which keeps all its digits."""
        scaling = self.baseline.scaling
        if self.family == GAUSSIAN:
            return Plane(scaling.means, scaling.response_mean, self.slopes)
        return Plane(scaling.means, self.intercept + float(scaling.means @ self.slopes), self.slopes)

    def values_at(self, x: Reals) -> Array:
        """The expected response for rows of the design."""
        return self.family.mean(self.plane.at(x))

    @property
    def model(self) -> Model:
        """The model that was fitted, with the terms that any selection has left."""
        if self.live is None:
            raise FitError(
                "saved_fit_has_no_data",
                N_("This needs the data, which a saved fit does not hold. Fit the model to the data again."),
            )
        return self.live

    @property
    def fitted(self) -> Array:
        """The fitted value of each row used. Reads the rows again."""
        mean, plane = self.family.mean, self.plane
        return np.concatenate(self.model.map_rows(lambda rows: [mean(plane.at(rows.x)) + rows.effects]))

    @property
    def residuals(self) -> Array:
        """The response less the fitted value, for each row used. Reads the rows again."""
        mean, plane = self.family.mean, self.plane
        return np.concatenate(self.model.map_rows(lambda rows: [rows.y - mean(plane.at(rows.x))]))

    @property
    def is_simple(self) -> bool:
        """Whether this is a line in one term."""
        return len(self.design.names) == 1 and bool(self.in_fit[0])

    @cached_property
    def line(self) -> RegressionLine:
        """For least squares that `is_simple`: the points, the line and its bands. Reads the rows again."""
        return regression_line(self.model, self.baseline, self.level)

    @cached_property
    def complete(self) -> Self:
        """This fit with all that was put off until needed, which takes one more pass over the rows."""
        if self.live is None:
            return self
        if self.whole is None:
            return replace(self, vif=self.inflation, baseline=with_regions([self.baseline], [self.live])[0])
        baseline, whole = with_regions([self.baseline, self.whole], [self.live, self.live.whole])
        return replace(self, vif=self.inflation, baseline=baseline, whole=whole)

    @cached_property
    def predictor(self) -> "LinearPredictor":
        from ridgelab.fitting.prediction.linear import linear_predictor

        complete = self.complete
        return linear_predictor(
            complete.baseline,
            complete.whole,
            self.plane,
            family=self.family,
            event=self.summary.event if isinstance(self.summary, LogisticSummary) else None,
            shrunken=self.shrunken,
            selected=self.selected,
            dropped=self.data.dropped,
            weights=self.data.weighting.weights,
            origin=replace(self.data.origin, paths=self.inputs),
            structure=self.data.structure,
        )

    def predict(self, new_rows: object, **options: Unpack["PredictOptions"]) -> "Prediction":
        """Predictions for `new_rows`, with intervals. The options are those of `ridgelab.predict`."""
        from ridgelab.fitting.prediction.predict import predict_with

        return predict_with(self.predictor, new_rows, **options)

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield self.terms
        if "regression" in figures and self.is_simple and self.live and not self.biased:
            yield self.line

    def content(self) -> dict[str, object]:
        terms, further = plain(self.terms), self.tables.by_term()
        if self.family != BINOMIAL:
            terms = [{name: value for name, value in row.items() if name not in _ODDS} for row in terms]
        for name, values in further.items():
            for row, value in zip(terms, [None, *values], strict=True):
                row[name] = value
        return {
            "method": self.method,
            **({} if self.family == GAUSSIAN else {"family": self.family.name}),
            "terms": terms,
            "summary": {**vars(self.summary), "level": self.level, "k": None, **vars(self.settings)},
            "anova": self.anova,
            "canonical": self.canonical,
            **{name: table for name, table in vars(self.tables).items() if name not in further},
        }

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "data": plain(self.data.described)}
