"""Principal components regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab import progress
from ridgelab.errors import FitError
from ridgelab.estimators.fit import Fit
from ridgelab.estimators.shrinkage import check_least_squares, conditional_errors, tie_findings
from ridgelab.i18n import N_
from ridgelab.model import Model, check_shrinkable
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import group_ends, pooled, ties
from ridgelab.options import checked_integer, checked_name
from ridgelab.tuning.folds import HeldOut, ModelSample, Sample

RULES = ("cv", "gcv")


@dataclass(frozen=True)
class Cut:
    """The fit on so many components."""

    components: int
    variance_share: float
    """Of the standardized predictors."""
    r_squared: float
    rmse: float
    """The error of prediction by which the rule chose, or NaN if there was no choosing."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PcrFit(Fit):
    cuts: tuple[Cut, ...]
    """Every number of components that splits no tie."""

    @property
    def components(self) -> int:
        return self.settings["components"]

    def content(self) -> dict[str, Any]:
        return {**super().content(), "cuts": self.cuts}


def pcr(model: Model, components: int | str = "cv", *, seed: int = 0) -> PcrFit:
    """Least squares on the leading principal components of the standardized predictors.

    `components` is their number, or a rule: "cv" finds the components afresh in each fold, and `seed`
    deals the folds; "gcv" minimizes n·RSS/(n − 1 − components)² and does not read the rows again.
    """
    check_shrinkable(model)
    return pcr_of_sample(ModelSample(model, seed), components)


def pcr_of_sample(sample: ModelSample, components: int | str = "cv") -> PcrFit:
    """For a caller that has dealt the folds already, and would not read the rows twice."""
    model, spectrum = sample.model, sample.spectrum
    ends = group_ends(spectrum.values)
    if isinstance(components, str):
        rule = checked_name("components", components, RULES)
        if rule == "gcv":
            check_least_squares(model)
        errors = _cross_validated(sample, ends) if rule == "cv" else _generalized(spectrum, ends)
        kept, notes = int(ends[np.argmin(errors)]), tie_findings(spectrum)
    else:
        rule, errors, notes = None, np.full(len(ends), np.nan), ()
        kept = _checked_components(components, spectrum)
    if model.has_least_squares:
        notes += (conditional_errors("components", tuned=rule is not None),)
    settings = {"rule": rule, "components": kept, "seed": sample.seed if rule == "cv" else None}
    return PcrFit(model, "pcr", _at(spectrum, kept), settings, notes, cuts=_cuts(spectrum, ends, errors))


def pcr_estimate(data: Sample | Spectrum) -> Estimate:
    """By "cv" on a sample, and by "gcv" on a bare spectrum, which has no rows to leave out."""
    spectrum = data.spectrum if isinstance(data, Sample) else data
    ends = group_ends(spectrum.values)
    errors = _cross_validated(data, ends) if isinstance(data, Sample) else _generalized(spectrum, ends)
    return _at(spectrum, ends[np.argmin(errors)])


def _at(spectrum: Spectrum, components: int) -> Estimate:
    return Estimate.filtered(spectrum, np.where(np.arange(spectrum.rank) < components, 1.0, 0.0))


def _tails(parts: Array) -> Array:
    """Along the first axis, the sums of the parts after the first 0, 1, … and all of them."""
    return np.cumsum(np.concatenate([np.zeros((1, *parts.shape[1:])), parts[::-1]]), axis=0)[::-1]


def _generalized(spectrum: Spectrum, ends: NDArray[np.intp]) -> Array:
    scaling = spectrum.scaling
    residual_share = spectrum.residual_share + _tails(spectrum.values * spectrum.coordinates**2)[ends]
    rmse = np.sqrt(residual_share / scaling.total_weight) * scaling.response_length
    return rmse * scaling.count / (scaling.count - 1 - ends)


def _cross_validated(sample: Sample, ends: NDArray[np.intp]) -> Array:
    errors = np.zeros(len(ends))
    for done, fold in enumerate(sample.folds(), start=1):
        errors += _held_out_errors(fold.held_out)[np.minimum(ends, len(fold.held_out.values))]
        progress.advance(N_("Cross-validating"), done, sample.fold_count)
    return sample.rmse(errors)


def _held_out_errors(held_out: HeldOut) -> Array:
    """For 0, 1, … components. A cut inside one of the fold's own ties keeps an even share of it."""
    parts = pooled(held_out.values, (held_out.scores * held_out.coordinates).T)
    return ((held_out.residuals + _tails(parts)) ** 2).sum(axis=1)


def _cuts(spectrum: Spectrum, ends: NDArray[np.intp], errors: Array) -> tuple[Cut, ...]:
    variances = np.cumsum(spectrum.values)
    explained = np.minimum(np.cumsum(spectrum.values * spectrum.coordinates**2), 1)
    columns = (ends, variances[ends - 1] / variances[-1], explained[ends - 1], errors)
    return tuple(map(Cut, *(column.tolist() for column in columns)))


def _checked_components(components: int, spectrum: Spectrum) -> int:
    count = checked_integer("components", components, 1, spectrum.rank)
    for first, last in ties(spectrum.values):
        if first <= count < last:
            raise FitError(
                "cut_inside_tie",
                N_(
                    "Components {first} to {last} have the same eigenvalue, so keeping only some of them "
                    "would depend on the order of the columns. Choose from: {choices}."
                ),
                first=first,
                last=last,
                choices=group_ends(spectrum.values).tolist(),
            )
    return count
