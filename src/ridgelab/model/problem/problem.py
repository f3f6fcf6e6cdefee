"""A response and its terms on some observations: their summary, its spectrum, and their folds."""

import difflib
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import FitError, FormulaError
from ridgelab.common.i18n import N_
from ridgelab.common.units import unitless
from ridgelab.data.cells import folded
from ridgelab.model.formula import Design
from ridgelab.model.formula.design import Feature
from ridgelab.model.problem.family import GAUSSIAN, Family, Plane
from ridgelab.model.problem.held_out import ComponentErrors, component_errors, squared_errors
from ridgelab.numerics.criteria import Numbers
from ridgelab.numerics.dd import Array
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.effects import AbsorbedEffects
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary, whole_if_exact
from ridgelab.numerics.threads import map_reduce

T = TypeVar("T")

# In an exact fit, held-out errors shorter than this share of the response are the refits' rounding.
_EXACT = 1e-9

_MAX_SUGGESTED = 100


class Problem(ABC):
    design: Design
    rounding: Array
    """The relative rounding of the stored values in each column of [X, y]."""

    has_rows = True
    """Whether the rows can be read, or only their summary is known."""

    is_refit = False
    """Whether this is one of many folds or resamples, whose spectrum settles for eight digits."""

    effects: AbsorbedEffects | None = None
    """Those that are absorbed, if any. The rows are within them."""

    @property
    @abstractmethod
    def basis(self) -> Summary | Spectrum:
        """The summary or, with no more observations than terms, the spectrum of the rows themselves."""

    @abstractmethod
    def keep(self, indices: Sequence[int]) -> "Problem":
        """The problem of the terms at these positions in `names`, with the same rows and folds."""

    @abstractmethod
    def folds(self, seed: int = 0) -> "Folds":
        """The folds of cross-validation. There are none if the observations cannot be split."""

    def reduce_parts(self, work: Callable[[Iterator[Rows]], T], merge: Callable[[T, T], T]) -> T:
        """`work` on the blocks of each part of the rows, with the outcomes merged in order."""
        raise TypeError("only the summary of these rows is known")

    def with_columns(self, further: Sequence[Feature]) -> "Problem":
        """For reading only: the same rows, with these columns after the design's."""
        raise TypeError("these rows cannot be read from their source")

    @property
    def earlier_levels(self) -> Sequence[Codes]:
        """For each absorbed factor, the level that comes before each in time, or −1."""
        return ()

    @property
    def whole(self) -> "Problem":
        """The problem whose rows this one reads, with all its terms."""
        return self

    @property
    def observed(self) -> "Problem":
        """The problem of the response itself, where this one is of a working response."""
        return self

    @property
    def family(self) -> Family:
        return GAUSSIAN

    @property
    def response(self) -> str:
        return self.design.response

    @property
    def names(self) -> tuple[str, ...]:
        """The terms, one for each column of the design, without the intercept."""
        return self.design.names

    @property
    def intercept(self) -> bool:
        return self.design.intercept

    @property
    def n(self) -> float:
        """The number of observations: the rows used, or the sum of their frequencies."""
        basis = self.basis
        return whole_if_exact(basis.count if isinstance(basis, Summary) else basis.scaling.count)

    @property
    def rows_used(self) -> int:
        return len(self.all_rows()) if self.wide else self.summary.rows

    @property
    def wide(self) -> bool:
        """Whether there are no more observations than terms. Such a problem has no p × p summary."""
        return not isinstance(self.basis, Summary)

    @property
    def summary(self) -> Summary:
        if not isinstance(basis := self.basis, Summary):
            raise self._needs_more_rows()
        return basis

    @cached_property
    def spectrum(self) -> Spectrum:
        """The spectrum of every term that varies, exactly dependent ones included."""
        return self._decomposed(()) if isinstance(basis := self.basis, Summary) else basis

    def _decomposed(self, without: Sequence[int]) -> Spectrum:
        return decompose(self.summary, intercept=self.intercept, without=without, quick=self.is_refit)

    @property
    def has_least_squares(self) -> bool:
        """Whether least squares leaves any degrees of freedom for the error."""
        return not self.wide and self.spectrum.df_residual > 0

    @cached_property
    def independent(self) -> Spectrum:
        """The spectrum for least squares: without the later column of each exact dependence."""
        self.check_least_squares()
        redundant = [relation.term for relation in self.spectrum.relations]
        return self._decomposed(redundant) if redundant else self.spectrum

    def check_least_squares(self) -> None:
        if not self.has_least_squares:
            raise self._needs_more_rows()

    def _needs_more_rows(self) -> FitError:
        return FitError(
            "too_few_rows",
            N_(
                "Too few rows for least squares: {n} are complete, and {terms} terms need at least {needed}. "
                "Leave out some terms, or use ridge with an intercept, which can do with fewer."
            ),
            n=self.n,
            terms=len(self.names),
            needed=len(self.names) + (self.effects.rank if self.effects else self.intercept) + 1,
        )

    def columns_of(self, term: str) -> tuple[int, ...]:
        """The positions in `names` of a term: one, or all of a factor's. Case, width and units are free."""
        known = {**{name: (index,) for index, name in enumerate(self.names)}, **self.design.groups}
        name = str(term) if str(term) in known else str(term).strip().strip("`")
        matches = [name] if name in known else [key for key in known if folded(key) == folded(name)]
        matches = matches or [
            key
            for key, own in known.items()
            if folded(unitless(key, self.design.sources[own[0]])) == folded(name)
        ]
        if len(matches) == 1:
            return known[matches[0]]
        raise FormulaError(
            "unknown_term",
            N_("The model has no term '{term}'. Its terms, nearest first, are: {terms}."),
            term=term,
            terms=difflib.get_close_matches(name, known, n=_MAX_SUGGESTED, cutoff=0),
        )

    def columns_named(self, terms: str | Iterable[str]) -> list[int]:
        """`columns_of` one term, or of each of several."""
        names = terms if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
        return [index for term in names for index in self.columns_of(term)]

    def positions(self, names: Sequence[str]) -> list[int]:
        """Where these columns of the design stand, as when `names` are those that selection has kept."""
        places = {name: index for index, name in enumerate(self.names)}
        return [places[name] for name in names]

    def map_rows(self, work: Callable[[Rows], T], merge: Callable[[T, T], T] = operator.add) -> T:
        """Read the rows again: `work` on each block, on all cores, with the outcomes merged in order."""

        def on_part(blocks: Iterator[Rows]) -> list[T]:
            outcome = map_reduce(work, merge, blocks)
            return [] if outcome is None else [outcome]

        def merged(first: list[T], second: list[T]) -> list[T]:
            return [merge(first[0], second[0])] if first and second else first or second

        return self.reduce_parts(on_part, merged)[0]

    def all_rows(self) -> Rows:
        """Every row used, in memory at once. For small data, and for what the user asks for row by row."""
        return Rows.joined(self.reduce_parts(list, operator.add))

    @property
    def null_plane(self) -> Plane:
        """The fit with no terms."""
        scaling = self.spectrum.scaling
        height = self.family.link(scaling.response_mean) if self.intercept else 0.0
        return Plane(scaling.means, height, np.zeros(len(self.names)))

    def deviance(self, plane: Plane) -> float:
        """Reads the rows again."""
        return self.map_rows(partial(self.family.deviance, plane=plane))

    def rmse(self, errors: Numbers, total_weight: float | None = None) -> Numbers:
        """From a sum of held-out losses, over all the rows unless their weight is given."""
        scaling = self.spectrum.scaling
        noise = 0.0 if self.spectrum.residual_share else _EXACT * scaling.response_length
        mean_square = errors / (scaling.total_weight if total_weight is None else total_weight)
        return np.where(np.sqrt(errors) <= noise, 0.0, np.sqrt(mean_square))

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives for this problem, which is worked out once for each `key`."""
        memory = vars(self).setdefault("_memory", {})
        if key not in memory:
            memory[key] = compute()
        value: T = memory[key]
        return value

    def remembers(self, key: Hashable) -> bool:
        return key in vars(self).get("_memory", ())

    def __getstate__(self) -> dict[str, object]:
        # A copy, since another of the page's threads may be adding a cached property.
        return {name: value for name, value in vars(self).copy().items() if name != "_memory"}


@dataclass(frozen=True, eq=False)
class Fold:
    training: Problem
    held_out: Rows | Summary
    """Only the Gaussian family can do with their summary."""
    last: Array | None = None
    """In a series, the terms and the response of the last training row."""

    @property
    def weight(self) -> float:
        """The sum of the held-out observations' weights."""
        if isinstance(self.held_out, Summary):
            return float(self.held_out.total_weight.hi)
        return float(self.held_out.case_weights_or_ones.sum())

    def loss(self, planes: Sequence[Plane]) -> Array:
        """The held-out deviance of each of these fits to the training rows."""
        if (family := self.training.family) == GAUSSIAN:
            return self.errors(slopes_of(planes))
        assert isinstance(self.held_out, Rows)
        return np.array([family.deviance(self.held_out, plane) for plane in planes])

    def errors(self, slopes: Array) -> Array:
        """The Gaussian `loss`, which the slopes alone decide, for each column of `slopes`, terms by fits."""
        basis = self.training.basis
        if isinstance(basis, Summary):
            return squared_errors(self.held_out, basis.mean.hi, slopes)
        centre = np.append(basis.scaling.means, basis.scaling.response_mean)
        return squared_errors(self.held_out, centre, slopes)

    @cached_property
    def by_component(self) -> ComponentErrors:
        """The shortcut to the errors of every estimate that lies on the training spectrum."""
        return component_errors(self.training.spectrum, self.held_out)


def slopes_of(planes: Sequence[Plane]) -> Array:
    """Terms by fits."""
    return np.ascontiguousarray(np.transpose([plane.slopes for plane in planes]))


@dataclass(frozen=True, eq=False)
class Folds:
    """Each fold is made as it is asked for. Its training problem may have no term that varies."""

    count: int
    make: Callable[[], Iterable[Fold]]
    leave_one_out: bool = False

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Fold]:
        progress.advance(N_("Cross-validating"), 0, self.count)
        for done, fold in enumerate(self.make(), start=1):
            yield fold
            progress.advance(N_("Cross-validating"), done, self.count)
