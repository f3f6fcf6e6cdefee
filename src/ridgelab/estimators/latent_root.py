"""Latent root regression: least squares without the near dependences that say nothing of the response."""

from dataclasses import dataclass

import numpy as np

from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_number, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function, check_least_squares
from ridgelab.findings import Finding
from ridgelab.findings.estimators import NoStandardErrors, NoVectorDropped
from ridgelab.fitting.fit import Settings, Tables
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.secular import updated
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import group_sizes, pooled

ROOT_CUTOFF, LOADING_CUTOFF = 0.05, 0.10

MAX_ROOT_CUTOFF = 0.9
"""A larger cut-off for latent roots is refused. One below 1 always leaves an estimate."""


@dataclass(frozen=True)
class LatentRoot:
    root: float
    loading: float
    """The size of the vector's entry for the response. Tied roots show the length of all their entries."""
    dropped: bool


@dataclass(frozen=True)
class LatentRootSettings(Settings):
    tuned = "vectors_dropped"

    root_cutoff: float
    loading_cutoff: float
    vectors_dropped: int


@dataclass(frozen=True)
class LatentRootTables(Tables):
    latent_roots: tuple[LatentRoot, ...]
    """Of the correlations of the response and the predictors, largest first, without exact dependences."""

    @property
    def roots(self) -> tuple[LatentRoot, ...]:
        return self.latent_roots


@dataclass(frozen=True, eq=False)
class _Analysis:
    spectrum: Spectrum
    roots: Array
    vectors: Array
    """Columns in the basis of the principal components, with the response's entry last."""
    loadings: Array
    dropped: Mask

    @staticmethod
    def of(spectrum: Spectrum, root_cutoff: float, loading_cutoff: float) -> "_Analysis":
        """Tied vectors can be rotated until one has all of their loading, and the rest then add nothing
        to either sum. So a tie is judged by that one. An exact fit has no noise to remove.
        """
        roots, vectors = _joint_spectrum(spectrum)
        loadings = np.sqrt(pooled(roots, vectors[-1] ** 2) * group_sizes(roots))
        small = (pooled(roots, roots) < root_cutoff) & (loadings < loading_cutoff)
        return _Analysis(spectrum, roots, vectors, loadings, small & (spectrum.residual_share > 0))

    def estimate(self) -> Estimate:
        if not self.dropped.any():
            return Estimate.ridge(self.spectrum, 0.0)
        kept = self.vectors[:, ~self.dropped]
        sums = kept @ (kept[-1] / self.roots[~self.dropped])
        coordinates = -sums[:-1] / sums[-1]
        return Estimate(self.spectrum, coordinates, self.spectrum.coordinates - coordinates)


def _joint_spectrum(spectrum: Spectrum) -> tuple[Array, Array]:
    """From a square root F of the correlations FF′, which keeps the digits of small roots.

    F is diagonal but for the response's row, so F′F is a diagonal matrix with a change of rank one.
    """
    diagonal = np.sqrt(np.append(spectrum.values, 0.0))
    row = np.append(diagonal[:-1] * spectrum.coordinates, np.sqrt(spectrum.residual_share))
    if spectrum.residual_share and (found := updated(diagonal, row)):
        vectors = diagonal[:, None] * found[1]
        vectors[-1] = -1.0
        return found[0], vectors / np.linalg.norm(vectors, axis=0)
    vectors, singular, _ = np.linalg.svd(np.vstack([np.diag(diagonal)[:-1], row]))
    return singular**2, vectors


@dataclass(frozen=True)
class LatentRoots(Estimator[LatentRootSettings, LatentRootTables, _Analysis]):
    """With roots l and vectors (γ, δ) of the correlations of [y, X], β = −Σ(γδ/l)/Σ(γ²/l).

    The sums leave out each vector whose root is below `root_cutoff` and whose |γ| is below
    `loading_cutoff`. Where none is left out, this is least squares.
    """

    name = "latent-root"
    needs_least_squares = True

    root_cutoff: float = option(
        ROOT_CUTOFF, N_("A vector can be dropped if its root is below this."), "number"
    )
    loading_cutoff: float = option(
        LOADING_CUTOFF, N_("It is dropped if its entry for the response is also below this."), "number"
    )

    def solve(self, problem: Problem) -> Solution[LatentRootSettings, _Analysis]:
        check_least_squares(problem)
        root = checked_number("root_cutoff", self.root_cutoff, 0, MAX_ROOT_CUTOFF)
        loading = checked_number("loading_cutoff", self.loading_cutoff, 0, 1)
        analysis = _Analysis.of(problem.spectrum, root, loading)
        settings = LatentRootSettings(root, loading, int(analysis.dropped.sum()))
        return Solution(self, problem, analysis.estimate(), settings, found=analysis)

    def findings(self, solution: Solution[LatentRootSettings, _Analysis]) -> list[Finding]:
        return [NoStandardErrors() if solution.settings.vectors_dropped else NoVectorDropped()]

    def tables(self, solution: Solution[LatentRootSettings, _Analysis]) -> LatentRootTables:
        analysis = solution.found
        assert analysis is not None
        columns = (analysis.roots.tolist(), analysis.loadings.tolist(), analysis.dropped.tolist())
        return LatentRootTables(tuple(map(LatentRoot, *columns)))


latent_root = as_function(LatentRoots)
