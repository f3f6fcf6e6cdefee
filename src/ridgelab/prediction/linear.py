"""Prediction from a linear fit.

A biased fit's own standard errors leave out its bias, so intervals made from them fall far short of their
level. Its intervals contain those of least squares, so they hold whatever chose the shrinkage.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.data import Block
from ridgelab.errors import DataError
from ridgelab.estimators.fit import Fit
from ridgelab.findings import Finding
from ridgelab.formula import Design
from ridgelab.model import Model
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.prediction.predictor import Forecast, Predictor
from ridgelab.prediction.region import Region, region_of, squared_distances
from ridgelab.prediction.saved_model import SavedModel

# New rows keep an exact dependence if they do so to this share of its terms' spread, or of their size.
_SPREAD_TOLERANCE, _SIZE_TOLERANCE = 1e-6, 1e-14


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearPredictor(Predictor):
    design: Design
    spectrum: Spectrum
    """Of all the terms."""
    estimate: Estimate
    least_squares: Spectrum | None
    region: Region | None

    @np.errstate(invalid="ignore", over="ignore")
    def forecast(self, block: Block) -> Forecast:
        x, scaling = self.design.matrix(block)[0], self.spectrum.scaling
        centred = x - scaling.means
        fitted = scaling.response_mean + centred @ self.estimate.slopes
        standardized = centred * scaling.inverse_lengths
        distances = squared_distances(standardized, self.least_squares)
        outside = np.full(block.size, np.nan)
        if self.region is not None:
            outside[:] = self.region.excludes(standardized, distances)
        if self.least_squares is None:
            return Forecast(fitted, fitted, np.full(block.size, np.nan), outside)
        centre = scaling.response_mean + centred @ self._exact_slopes if self.biased else fitted
        errors = self.sigma * np.sqrt(scaling.intercept / scaling.total_weight + distances)
        undetermined = self._undetermined(centred)
        errors[undetermined], outside[undetermined] = np.nan, 1
        return Forecast(fitted, centre, errors, outside, {"undetermined_rows": undetermined})

    @cached_property
    def _exact_slopes(self) -> Array:
        assert self.least_squares is not None
        return Estimate.ridge(self.least_squares, 0.0).slopes

    def _undetermined(self, centred: Array) -> Mask:
        """The rows that break an exact dependence of the data, or change a term that was constant."""
        scaling = self.spectrum.scaling
        constant = scaling.inverse_lengths == 0
        broken = (np.abs(centred[:, constant]) > _SPREAD_TOLERANCE * np.abs(scaling.means[constant])).any(
            axis=1
        )
        for relation in self.spectrum.relations:
            terms = [*np.flatnonzero(relation.coefficients), relation.term]
            weights = np.append(relation.coefficients[terms[:-1]], -1)
            spreads = np.abs(centred[:, terms]) + 1 / (
                scaling.inverse_lengths[terms] * np.sqrt(scaling.total_weight)
            )
            allowed = _SPREAD_TOLERANCE * spreads + _SIZE_TOLERANCE * np.abs(scaling.means[terms])
            broken |= np.abs(centred[:, terms] @ weights) > allowed @ np.abs(weights)
        return broken


def linear_predictor(fit: Fit) -> LinearPredictor:
    model, region = fit.model, _region(fit.model)
    exact = model.independent if model.has_least_squares else None
    variance = np.nan if exact is None or _selected(fit) else exact.variance
    return LinearPredictor(
        left=model.design.left,
        needs=model.design.predictor_inputs,
        width=len(model.names),
        sigma=float(np.sqrt(variance) * model.spectrum.scaling.response_length),
        df=model.spectrum.df_residual,
        biased=fit.shrunken,
        weights=model.weighting.weights,
        layouts=_layouts(model),
        inputs=model.inputs,
        notes=_notes(fit, region),
        design=model.design,
        spectrum=model.spectrum,
        estimate=fit.estimate,
        least_squares=exact,
        region=region,
    )


def _selected(fit: Fit) -> bool:
    """Whether the data chose terms to leave out. Intervals that take such a model as given do not hold."""
    return any(found.code == "conditional_on_selection" and found["dropped"] for found in fit.findings)


def _region(model: Model) -> Region | None:
    """None if the data have been moved or deleted since the fit, which is no reason not to predict."""
    if isinstance(model, SavedModel):
        return model.region
    try:
        return region_of(model)
    except DataError:
        return None


def _layouts(model: Model) -> tuple[tuple[str, ...], ...]:
    """With transforms, an array could hold either the columns or the terms, so only one column is clear."""
    columns = tuple(model.design.predictor_inputs)
    if model.source is None and model.dropped:
        return columns, tuple(f"x{index + 1}" for index in range(len(model.names) + len(model.dropped)))
    return (columns,) if columns == model.names or len(columns) == 1 else ()


def _notes(fit: Fit, region: Region | None) -> tuple[Finding, ...]:
    model, notes = fit.model, []
    if not model.has_least_squares:
        notes.append(Finding("no_intervals"))
    elif _selected(fit):
        notes.append(Finding("no_intervals_after_selection"))
    else:
        if fit.shrunken:
            notes.append(Finding("widened_intervals"))
        if model.dropped:
            notes.append(Finding("intervals_after_dropping", terms=list(model.dropped)))
    if region is None:
        notes.append(Finding("region_unknown"))
    return tuple(notes)
