"""A model as a saved fit remembers it: its design, its spectra and what was read, but none of its rows."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ridgelab.data import MemorySource, Origin
from ridgelab.errors import FitError
from ridgelab.findings import Finding
from ridgelab.formula import Design
from ridgelab.i18n import N_
from ridgelab.model import Model
from ridgelab.model.cases import Weighting
from ridgelab.numerics.dd import Array
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.wide import is_wide
from ridgelab.prediction.records import require
from ridgelab.prediction.region import Region


@dataclass(frozen=True, eq=False)
class SavedSpectrum(Spectrum):
    """Without least squares the vectors are left out: they would be as large as the rows, and betray them."""

    basis: Array | None
    projected_means: Array | None

    @staticmethod
    def of(spectrum: Spectrum, *, with_vectors: bool) -> "SavedSpectrum":
        shared = (getattr(spectrum, field.name) for field in fields(Spectrum))
        vectors = (spectrum.vectors, spectrum.mean_coordinates) if with_vectors else (None, None)
        return SavedSpectrum(*shared, *vectors)

    @property
    def vectors(self) -> Array:
        return _no_data() if self.basis is None else self.basis.reshape(len(self.scaling.means), self.rank)

    @property
    def mean_coordinates(self) -> Array:
        return _no_data() if self.projected_means is None else self.projected_means

    def check(self, terms: int) -> None:
        scaling, slopes = self.scaling, [] if self.solution is None else [self.solution.slopes]
        per_term = [
            scaling.means,
            scaling.inverse_lengths,
            *slopes,
            *(r.coefficients for r in self.relations),
        ]
        require_finite((terms,), *per_term)
        require_finite((self.rank,), self.values, self.coordinates)
        require_finite(
            (),
            scaling.count,
            scaling.total_weight,
            scaling.response_mean,
            scaling.response_length,
            self.residual_share,
        )
        require(min(scaling.count, scaling.total_weight, scaling.response_length, *self.values) > 0)
        require(min(self.residual_share, *scaling.inverse_lengths, 0) == 0)
        require(all(0 <= relation.term < terms for relation in self.relations))
        if self.basis is not None:
            require_finite((terms, self.rank), self.vectors)
            require_finite((self.rank,), self.mean_coordinates)


def require_finite(shape: tuple[int, ...], *arrays: Array | float) -> None:
    require(all(np.shape(array) == shape and np.isfinite(array).all() for array in arrays))


@dataclass(frozen=True)
class Reading:
    """What `DataRecord` does not say of how the data were read."""

    is_file: bool
    options: Mapping[str, Any]

    @staticmethod
    def of(origin: Origin) -> "Reading":
        # A cluster's address is of no use later, and its client is not data.
        options = {name: value for name, value in origin.options if name != "scheduler"}
        return Reading(bool(origin.paths), options)


@dataclass(frozen=True, eq=False)
class ModelState:
    formula: str
    """As it was typed."""
    design: Mapping[str, Any]
    dropped: tuple[str, ...]
    reading: Reading | None
    """Absent for a model made from arrays."""
    findings: tuple[Finding, ...]
    spectrum: SavedSpectrum
    independent: SavedSpectrum | None
    """The spectrum for least squares, where an exact dependence makes it another."""
    region: Region | None

    @staticmethod
    def of(model: Model, region: Region | None) -> "ModelState":
        solvable = model.has_least_squares
        dependent = solvable and model.spectrum.relations
        return ModelState(
            model.formula,
            model.design.to_dict(),
            model.dropped,
            None if model.source is None else Reading.of(model.origin),
            model.findings,
            SavedSpectrum.of(model.spectrum, with_vectors=solvable),
            SavedSpectrum.of(model.independent, with_vectors=True) if dependent else None,
            region,
        )


@dataclass(frozen=True)
class DataRecord:
    """What `Model.to_dict` gives."""

    source: str
    format: str
    encoding: str | None
    encoding_guessed: bool
    sheet: str | None
    formula: str
    weights: str | None
    frequencies: str | None
    rows_used: int
    rows_left_out: int
    labels: Mapping[str, str]

    def origin(self, reading: Reading) -> Origin:
        paths = (Path(self.source),) if reading.is_file else ()
        how = self.encoding, self.encoding_guessed, self.sheet
        return Origin(self.source, self.format, paths, *how, tuple(reading.options.items()))


@dataclass(frozen=True)
class Candidates:
    """How the model of all the candidate terms differs from the one that was selected."""

    dropped: tuple[str, ...]
    findings: tuple[Finding, ...]
    labels: Mapping[str, str]


class SavedModel(Model):
    """Answers what a fit's tables, report and predictions ask of a model. What needs the data is refused."""

    has_rows = False

    def __init__(self, state: ModelState, data: DataRecord, path: Path) -> None:
        self._data, self._path, self._dropped = data, path, state.dropped
        self.formula = state.formula
        self.design = self.full_design = Design.from_dict(state.design)
        self.weighting = Weighting(data.weights, data.frequencies)
        self.source = None if state.reading is None else MemorySource([], {}, data.origin(state.reading))
        self.rows_left_out = data.rows_left_out
        self.labels = dict(data.labels)
        self.findings = state.findings
        self.spectrum = self._basis = state.spectrum
        if self.has_least_squares:
            self.independent = state.independent or state.spectrum
        self.region = state.region
        self._check_state(state)

    def _check_state(self, state: ModelState) -> None:
        terms = len(self.names)
        for spectrum in filter(None, (state.spectrum, state.independent)):
            spectrum.check(terms)
            require(spectrum.scaling.intercept == self.intercept)
            require((spectrum.basis is not None) == self.has_least_squares)
        if self.region is not None:
            require_finite((), self.region.reach)
            require_finite((terms,), *(end for end in (self.region.low, self.region.high) if end is not None))

    @property
    def dropped(self) -> tuple[str, ...]:
        return self._dropped

    def before_selection(self, candidates: Candidates) -> "SavedModel":
        """Enough of the model that this one was selected from to open a report."""
        model = copy.copy(self)
        model._dropped, model.findings = candidates.dropped, candidates.findings
        model.labels = dict(candidates.labels)
        return model

    @property
    def rows_used(self) -> int:
        return self._data.rows_used

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (self._path, *super().inputs)

    @property
    def wide(self) -> bool:
        return is_wide(self.rows_used, self.n, len(self.names))

    @property
    def summary(self) -> NoReturn:
        _no_data()

    def keep(self, indices: Sequence[int]) -> NoReturn:
        _no_data()

    def reduce_parts(self, work: Any, merge: Any) -> NoReturn:
        _no_data()

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "formula": self._data.formula}


def _no_data() -> NoReturn:
    raise FitError(
        "saved_fit_has_no_data",
        N_("This needs the data, which a saved fit does not hold. Fit the model to the data again."),
    )
