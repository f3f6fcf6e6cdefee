"""How collinear the terms are: VIF, Belsley's decomposition, and the tests of Farrar and Glauber."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.collinearity import HighVif, NearDependence, NoCollinearity, RemovedByCentring
from ridgelab.inference.inflation import (
    SEVERE_VIF,
    GroupInflation,
    Inflated,
    centred_vif,
    group_inflation,
    inflated_terms,
    vif_of,
)
from ridgelab.model import Model, ModelResult, check_predictors
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import at_weights
from ridgelab.numerics.dd import Array
from ridgelab.numerics.decompose import graded_svd
from ridgelab.numerics.distributions import chi2_upper, f_upper, t_two_sided
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import reciprocal

STRONG_INDEX, SEVERE_INDEX = 10.0, 100.0
"""Of a condition index, after Belsley, Kuh and Welsch (1980)."""

LARGE_PROPORTION = 0.5
"""A term is part of a near dependence that holds more than this share of its coefficient's variance."""

MAX_TESTED_TERMS = 100
"""With more terms than this, a report leaves out the tests of Farrar and Glauber."""

MAX_PARTIAL_PAIRS = 5_000
"""Of more partial correlations than this, only the strongest are listed."""


@dataclass(frozen=True)
class TermInflation:
    term: str
    vif: float
    """NaN for a term that least squares leaves out."""
    tolerance: float
    centred_vif: float
    """The VIF, were the variables centred before their powers and products are taken."""


@dataclass(frozen=True)
class Dimension:
    eigenvalue: float
    condition_index: float
    proportions: dict[str, float]
    """The share of each coefficient's variance that lies in this dimension."""


@dataclass(frozen=True)
class TermTest:
    term: str
    f: float
    """That of the term's regression on the other terms."""
    p_value: float


@dataclass(frozen=True)
class PartialCorrelation:
    a: str
    b: str
    r: float
    statistic: float
    p_value: float


@dataclass(frozen=True)
class FarrarGlauber:
    determinant: float
    chi_square: float
    df: int
    p_value: float
    df_terms: int
    df_residual: float
    terms: tuple[TermTest, ...]
    partial_correlations: tuple[PartialCorrelation, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Collinearity(ModelResult):
    kind = "collinearity"

    centred: bool
    terms: tuple[TermInflation, ...]
    groups: tuple[GroupInflation, ...]
    columns: tuple[str, ...]
    """The names of the columns of `proportions`."""
    eigenvalues: Array
    proportions: Array
    """Dimensions by columns: the share of each coefficient's variance."""
    severe: tuple[Inflated, ...]

    @property
    def condition_indices(self) -> Array:
        indices: Array = np.sqrt(self.eigenvalues[0] / self.eigenvalues)
        return indices

    @cached_property
    def dimensions(self) -> tuple[Dimension, ...]:
        shares = [dict(zip(self.columns, row, strict=True)) for row in self.proportions.tolist()]
        return tuple(map(Dimension, self.eigenvalues.tolist(), self.condition_indices.tolist(), shares))

    @cached_property
    def farrar_glauber(self) -> FarrarGlauber | None:
        """Its tests do not allow for weights that were fitted."""
        spectrum, model = self.model.independent, self.model
        testable = spectrum.rank > 1 and model.intercept and model.family == GAUSSIAN
        return _farrar_glauber(spectrum, model.names) if testable else None

    @property
    def inflated(self) -> dict[str, float]:
        """The terms whose VIF is severe, and would stay so after centring."""
        return {row.term: row.vif for row in self.severe if row.real}

    @property
    def error_inflation(self) -> float:
        """√VIF of the most `inflated` term: how many times as large collinearity makes its standard error."""
        return float(np.sqrt(max(self.inflated.values())))

    @property
    def collinear(self) -> bool:
        return bool(self.inflated or self.model.spectrum.relations)

    @property
    def centring_matters(self) -> bool:
        return any(abs(row.centred_vif - row.vif) > 1e-6 * row.vif for row in self.terms)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        found: list[Finding] = []
        groups, names = self.model.design.groups, self.model.names
        if self.inflated:
            found.append(HighVif(terms=list(self.inflated), vif=list(self.inflated.values())))
        if apparent := [row for row in self.severe if not row.real]:
            found.append(
                RemovedByCentring(
                    terms=[row.term for row in apparent],
                    vif=[row.vif for row in apparent],
                    centred_vif=[row.centred_vif for row in apparent],
                )
            )
        if not found and not self.collinear:
            vif = np.array([row.vif for row in self.terms])
            factors = [row.term for row in self.groups if (vif[list(groups[row.term])] >= SEVERE_VIF).any()]
            found.append(NoCollinearity(largest_vif=float(np.nanmax(vif)), factors=factors or None))
        explained = {names[index] for row in apparent for index in groups.get(row.term, ())}
        explained |= {row.term for row in apparent} | ({INTERCEPT} if apparent else set())
        found += [near for near in self._near_dependences() if not explained.issuperset(near.terms)]
        return (*self.model.findings, *found)

    def _near_dependences(self) -> Iterator[NearDependence]:
        for index, shares in zip(self.condition_indices[::-1], self.proportions[::-1], strict=True):
            involved = np.flatnonzero(shares > LARGE_PROPORTION)
            if index >= STRONG_INDEX and len(involved) > 1:
                yield NearDependence(
                    terms=[self.columns[column] for column in involved],
                    proportions=shares[involved].tolist(),
                    condition_index=float(index),
                    strength="severe" if index > SEVERE_INDEX else "strong",
                )

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        if len(self.terms) <= MAX_TESTED_TERMS:
            yield self.farrar_glauber

    def content(self) -> dict[str, object]:
        return {
            "centred": self.centred,
            "terms": self.terms,
            "groups": self.groups,
            "dimensions": self.dimensions,
            "farrar_glauber": self.farrar_glauber,
        }


def collinearity(model: Model, *, centred: bool = False) -> Collinearity:
    """VIF, and Belsley's condition indices and variance proportions.

    As in SPSS, the columns of [1, X] are scaled to length 1 and not centred. `centred` uses the
    correlation matrix instead, as do absorbed effects, which take the constant's place. Terms that least
    squares leaves out are left out here too. For a yes or a no, each row has its weight p(1 − p) in the
    logistic fit (Lesaffre and Marx 1993).
    """
    check_predictors(model)
    centred = centred or bool(model.absorbed)
    weighted = at_weights(model)
    spectrum = weighted.independent
    vif, in_fit = vif_of(spectrum), spectrum.scaling.in_fit
    figures = (column.tolist() for column in (vif, 1 / vif, centred_vif(weighted)))
    terms = tuple(map(TermInflation, model.names, *figures))
    columns = tuple(name for name, used in zip(model.names, in_fit, strict=True) if used)
    values, whitener = spectrum.values, spectrum.vectors[in_fit] / np.sqrt(spectrum.values)
    if model.intercept and not centred:
        columns, (values, whitener) = (INTERCEPT, *columns), _uncentred(spectrum, whitener)
    proportions = whitener.T**2 / (whitener**2).sum(axis=1)
    groups, severe = group_inflation(model.design, spectrum), inflated_terms(weighted)
    return Collinearity(
        model, centred and model.intercept, terms, groups, columns, values, proportions, severe
    )


def _uncentred(spectrum: Spectrum, whitener: Array) -> tuple[Array, Array]:
    """The eigenvalues of [1, X] with unit columns, and its vectors over their roots, from those of R.

    A distant origin makes the eigenvalues span more digits than a double has. So the large ones come from a
    root of the cross-products, and the small ones from its inverse, which is known without inverting.
    """
    scaling = spectrum.scaling
    in_fit = scaling.in_fit
    offsets = (np.sqrt(scaling.total_weight) * scaling.means * scaling.inverse_lengths)[in_fit]
    lengths = np.hypot(1.0, offsets)
    root, inverse = np.zeros((2, spectrum.rank + 1, spectrum.rank + 1))
    root[0], root[1:, 1:] = np.append(1.0, offsets / lengths), (whitener * spectrum.values).T / lengths
    inverse[0] = np.append(1.0, -spectrum.mean_coordinates * np.sqrt(scaling.total_weight / spectrum.values))
    inverse[1:, 1:] = whitener * lengths[:, None]
    large = np.linalg.svd(root, compute_uv=False)
    _, reciprocals, rotation = graded_svd(inverse, ratio=1e-5)
    small = reciprocal(reciprocals)[::-1]
    return np.where(large**2 > large[0] * small[-1], large, small) ** 2, inverse @ rotation[:, ::-1]


def _farrar_glauber(spectrum: Spectrum, all_names: tuple[str, ...]) -> FarrarGlauber:
    n, p = spectrum.scaling.free_count, spectrum.rank
    in_fit = np.flatnonzero(spectrum.scaling.in_fit)
    names = [all_names[index] for index in in_fit]
    whitened = spectrum.vectors[in_fit] / np.sqrt(spectrum.values)
    inverse = whitened @ whitened.T
    vif = inverse.diagonal()
    log_determinant = min(float(np.log(spectrum.values).sum()), 0.0)
    chi_square, df = -(n - 1 - (2 * p + 5) / 6) * log_determinant, p * (p - 1) // 2
    f = np.maximum(vif - 1, 0) * (n - p) / (p - 1)
    first, second = np.triu_indices(p, 1)
    r = np.clip(-inverse[first, second] / np.sqrt(vif[first] * vif[second]), -1, 1)
    listed = np.sort(np.argsort(-np.abs(r), kind="stable")[:MAX_PARTIAL_PAIRS])
    first, second, r = first[listed], second[listed], r[listed]
    root = np.sqrt(1 - r**2)
    t = np.where(root > 0, r * np.sqrt(n - p) * reciprocal(root), np.nan)
    named = [names[i] for i in first], [names[j] for j in second]
    return FarrarGlauber(
        determinant=float(np.exp(log_determinant)),
        chi_square=chi_square,
        df=df,
        p_value=chi2_upper(chi_square, df),
        df_terms=p - 1,
        df_residual=n - p,
        terms=tuple(map(TermTest, names, f.tolist(), f_upper(f, p - 1, n - p).tolist())),
        partial_correlations=tuple(
            map(PartialCorrelation, *named, r.tolist(), t.tolist(), t_two_sided(t, n - p).tolist())
        ),
    )
