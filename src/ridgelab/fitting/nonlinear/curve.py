"""Curve estimation: several families fitted to one predictor, and ranked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Unpack

import numpy as np

from ridgelab.common.errors import FitError, FormulaError, OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.common.lists import items
from ridgelab.common.options import checked_level, checked_number
from ridgelab.data import ReadOptions, open_source
from ridgelab.findings import Finding
from ridgelab.findings.curves import FamilySkipped, FamilyUsed, RefitFailed
from ridgelab.fitting.nonlinear.family_fit import FAMILIES, CurveFamily, FamilyFit, Observations
from ridgelab.fitting.nonlinear.predictor import CurveState, state_of
from ridgelab.fitting.nonlinear.result import SampleResult
from ridgelab.fitting.nonlinear.sample import read_sample
from ridgelab.fitting.nonlinear.tables import Scatter, scatter
from ridgelab.model.cases import Weighting
from ridgelab.model.formula import Design, build_design
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.tree import Expression, to_text
from ridgelab.model.model_data import MIN_ROWS
from ridgelab.model.where import selected
from ridgelab.numerics.dd import Array

_TIE = 1e-9
_WIDEST = 4
_MARGIN = 0.25
"""How far beyond the data a figure follows a curve, as a share of their range."""


def curve(
    data: object,
    formula: str,
    *,
    families: str | Sequence[str] | None = None,
    upper_bound: float | None = None,
    refit: bool = False,
    intercept: bool = True,
    weights: str | None = None,
    frequencies: str | None = None,
    where: str | None = None,
    level: float = 0.95,
    **options: Unpack[ReadOptions],
) -> "Curves":
    """Fit SPSS's curve families, or those named, to `y ~ x`, and rank them by adjusted R² on the scale of y.

    `upper_bound` is the logistic's. `refit` fits the families that SPSS fits to a logarithm by least
    squares on y itself. Without an `intercept` the equations lose b0.
    `families` are named as in SPSS, such as ["linear", "power"].
    `level` is that of the confidence intervals. `data`, `weights`, `frequencies`, `where` and `options` are
    as for `Model`.
    """
    chosen, level = _families(families), checked_level(level)
    upper_bound = None if upper_bound is None else checked_number("upper_bound", upper_bound)
    if upper_bound is not None and upper_bound <= 0:
        raise OptionError(
            "bad_upper_bound",
            N_("The upper bound must be above 0 and above every response, not {value}."),
            value=upper_bound,
        )
    source = selected(open_source(data, formula, **options), where)
    weighting = Weighting.of(source, weights, frequencies)
    design, notes = build_design(formula, source, reserved=weighting.names)
    design = replace(design, intercept=design.intercept and bool(intercept))
    predictor = _predictor(design)
    sample = read_sample(source, design.formula, [design.left, predictor], design.wanted, weighting, _WIDEST)
    points = Observations(sample, evaluate(predictor, sample.columns), upper_bound, design.intercept, level)
    sample.check_enough(MIN_ROWS - 1)
    sample.check_varies(design.response, sample.y)
    sample.check_varies(design.names[0], points.t)
    fits, findings = [], list(notes)
    for family in chosen:
        if isinstance(fit := points.fit(family), FamilySkipped):
            findings.append(fit)
            continue
        refitted = points.refit(fit) if refit and fit.transformed else fit
        if refitted is None:
            findings.append(RefitFailed(family=family.name))
        fits.append(refitted or fit)
    asked = tuple(family.name for family in chosen)
    return Curves(sample, predictor, points, asked, bool(refit), _ranked(fits), tuple(findings))


def _families(names: str | Sequence[str] | None) -> list[CurveFamily]:
    given = items(names)
    spelled = [str(name).strip().lower().replace("lgstic", "logistic") for name in given]
    for name in spelled:
        check_choice("families", name, tuple(FAMILIES))
    return [family for name, family in FAMILIES.items() if name in spelled or not spelled]


def _predictor(design: Design) -> Expression:
    parts = [part for feature in design.features for part in feature.parts]
    if len(parts) != 1 or isinstance(parts[0], Level):
        raise FormulaError(
            "one_predictor",
            N_('A curve needs exactly one numeric predictor, as in "y ~ x", but the formula is {formula}.'),
            formula=design.formula[:200],
        )
    return parts[0]


def _ranked(fits: list[FamilyFit]) -> tuple[FamilyFit, ...]:
    """Equal fits, such as compound, growth and exponential, share a rank, unless one has fewer parameters."""

    def beats(a: FamilyFit, b: FamilyFit) -> bool:
        tied = (
            abs(a.original.sigma - b.original.sigma) <= _TIE * b.original.sigma
            or min(a.original.r_squared, b.original.r_squared) == 1
        )
        return len(a.terms) < len(b.terms) if tied else a.original.sigma < b.original.sigma

    return tuple(replace(fit, rank=1 + sum(beats(other, fit) for other in fits)) for fit in fits)


@dataclass(frozen=True, eq=False, repr=False)
class Curves(SampleResult):
    kind = "curve"

    right: Expression
    """The predictor, which the families call t."""
    points: Observations
    asked: tuple[str, ...]
    refit: bool
    fits: tuple[FamilyFit, ...]
    """In SPSS's order."""
    notes: tuple[Finding, ...]

    @property
    def variable(self) -> str:
        return to_text(self.right, backticks=False)

    @cached_property
    def ranking(self) -> tuple[FamilyFit, ...]:
        """The best first."""
        return tuple(sorted(self.fits, key=lambda fit: fit.rank))

    @property
    def state(self) -> CurveState:
        best = self.family()
        used = FamilyUsed(family=best.family, transformed=best.curve.inverse is not None)
        return state_of(self.sample, best.curve, {"t": self.right}, used)

    def family(self, name: str | None = None) -> FamilyFit:
        """The fit of the family called `name`, or else the best."""
        if not self.fits:
            raise FitError("no_family", N_("The data rule out every family that was asked for."))
        fits = {fit.family: fit for fit in self.ranking}
        name = self.ranking[0].family if name is None else str(name).lower()
        check_choice("family", name, tuple(fits))
        return fits[name]

    @cached_property
    def scatter(self) -> Scatter:
        return scatter(self.points.t, self.sample.y)

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        if self.fits:
            yield self.scatter

    def lines(self) -> Iterator[tuple[FamilyFit, Array]]:
        """The first family of each rank, with its values along the `scatter`: NaN far from the data."""
        y = self.sample.y
        low, high = y.min() - _MARGIN * np.ptp(y), y.max() + _MARGIN * np.ptp(y)
        for _, (fit, *_equals) in groupby(self.ranking, key=lambda fit: fit.rank):
            values = fit.curve.values({"t": self.scatter.along})
            yield fit, np.where((low <= values) & (values <= high), values, np.nan)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.sample.findings, *self.notes)

    def content(self) -> dict[str, object]:
        rows = [_row(fit) for fit in self.fits]
        best = _row(self.ranking[0]) if rows else {}
        return {
            "method": "curve",
            "predictor": self.variable,
            "upper_bound": self.points.upper_bound,
            "best": best.get("family"),
            "ranking": [fit.family for fit in self.ranking],
            "terms": best.get("terms", []),
            "summary": {**best["summary"], "level": self.points.level} if best else None,
            "families": rows,
        }


def _row(fit: FamilyFit) -> dict[str, Any]:
    summary = {**vars(fit.original), "f": None} if fit.refitted else vars(fit.summary)
    return {
        "family": fit.family,
        "rank": fit.rank,
        "equation": to_text(fit.equation),
        "transformed": fit.transformed,
        "refitted": fit.refitted,
        "terms": fit.terms,
        "summary": {**summary, "k": None},
        "original_scale": fit.original,
    }
