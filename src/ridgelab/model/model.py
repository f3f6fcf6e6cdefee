"""The model: everything that the estimators and diagnostics know about the data."""

import copy
import operator
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridgelab.common.errors import DataError, FitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer
from ridgelab.data import Origin, ReadOptions, Source, array_source, open_source
from ridgelab.findings import Finding
from ridgelab.findings.inference import SamplingWeights
from ridgelab.findings.model import ConstantTerm, ExactDependence, NoIntercept, NoLeastSquares, RowsLeftOut
from ridgelab.findings.side_by_side import RowsOfOtherModels
from ridgelab.findings.statistical_files import UserMissing
from ridgelab.model.cases import MAX_NAMED, Weighting
from ridgelab.model.doubts import offering_to_leave_out
from ridgelab.model.feeds import ArrayFeed, Merge, TableFeed, Work, rows_from_arrays
from ridgelab.model.formula import Design, build_design
from ridgelab.model.formula.coding import Feature
from ridgelab.model.groupings import Grouping
from ridgelab.model.placing import Placing
from ridgelab.model.problem import Folds, Problem
from ridgelab.model.problem.assignment import counts_of
from ridgelab.model.problem.fold_summaries import fold_summaries
from ridgelab.model.problem.samples import holds_rows, sample_of
from ridgelab.model.problem.sums import RowSum
from ridgelab.model.reduction import Reduction, reduce_and_place, reduce_rows
from ridgelab.model.rewritten import with_labels_filled_down, without_responses
from ridgelab.model.row_names import column_of_names, names_of_rows
from ridgelab.model.structure import Structure
from ridgelab.model.timeline import Timeline
from ridgelab.model.where import selected
from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.dd import Array
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.wide import WideSpectrum, is_wide, wide_spectrum

T = TypeVar("T")

MIN_ROWS = 3


def _dealing(seed: int | None, weighting: Weighting) -> int | None:
    """Rows with frequencies cannot be dealt until they have been counted."""
    return None if seed is None or weighting.frequencies else checked_integer("seed", seed, 0)


class Model(Problem):
    """A response and its terms on the complete rows of some data, reduced in one pass to a summary.

    `data` is a path, a mapping of names to arrays, or a pandas, polars, Arrow or Dask frame.
    `weights` names a column of inverse variances, and `frequencies` one of counts.
    `formula` is such as "y ~ x1 + log(x2) + factor(g)", or "y ~ . - year" for all the other columns but one.
    `time` names the column of years or dates, or is "rows" for their order or "none" for independent rows.
    `group` names the column of a panel's units, or of clusters. Left out, both are guessed.
    `where` keeps the rows that meet a condition, such as "year >= 1990".
    `fold_seed` deals the rows into the folds of that seed at once, which spares cross-validation a pass.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.

    `drop` gives the model without some terms, and `from_arrays` a model of a matrix.
    """

    def __init__(
        self,
        data: Any,
        formula: str,
        *,
        weights: str | None = None,
        frequencies: str | None = None,
        time: str | None = None,
        group: str | None = None,
        where: str | None = None,
        fold_seed: int | None = None,
        **options: Unpack[ReadOptions],
    ) -> None:
        self.formula = formula
        """As it was typed. `design.formula` spells it out."""
        table = with_labels_filled_down(open_source(data, formula, **options), formula, group)
        source = selected(table, where)
        weighting = Weighting.of(source, weights, frequencies)
        given = {"time": time, "group": group, "where": where}
        if source.frequencies and not weighting.by_file:
            given["frequencies"] = frequencies
        self.keywords = {name: value for name, value in given.items() if value is not None}
        """The arguments that choose the rows and say what they are, as far as they were given."""
        with offering_to_leave_out(source):
            try:
                self._read(source, weighting, source, fold_seed)
            except DataError as doubt:
                may_be_unused = doubt.details.get("incomplete")
                if not (may_be_unused and self._read_past_doubts(source, weighting, fold_seed)):
                    raise

    def _read_past_doubts(self, source: Source, weighting: Weighting, seed: int | None) -> bool:
        """Whether the model has no use for the rows that may be totals. Then they stop nothing."""
        other = copy.copy(self)
        dropped, kept = (source.rescreened(totals=way) for way in ("drop", "certain"))
        with suppress(DataError, FitError):
            other._read(dropped, weighting, dropped)
            self._read(kept, weighting, kept, seed)
            return self.rows_used == other.rows_used
        return False

    def _read(self, source: Source, weighting: Weighting, in_time: Source, seed: int | None = None) -> None:
        """Lags come from `in_time`, which has the same rows as `source`."""
        time, group = self.keywords.get("time"), self.keywords.get("group")
        timeline = Timeline(in_time, time, group, weighting.names)
        design, findings = build_design(
            self.formula, source, weighting.names, frequencies=weighting.frequencies, past_of=timeline.past
        )
        keys = timeline.keys(source, design.sources[-1], {n: each.kind for n, each in design.inputs.items()})
        reduction, placing = reduce_and_place(
            TableFeed(source, design, weighting), keys, _dealing(seed, weighting)
        )
        design = replace(design, ranges=reduction.ranges)
        self._take(reduction, placing, design, design.rounding, weighting, source, findings)

    def without_rows(self, numbers: NDArray[np.int64]) -> "Model":
        """The whole formula without rows that another model cannot use. Centres and levels are found anew."""
        if not len(numbers):
            return self
        assert self.source is not None
        model = Model.__new__(Model)
        model.formula, model.keywords = self.formula, self.keywords
        model._read(
            without_responses(self.source, self.design.sources[-1][0], numbers), self.weighting, self.source
        )
        model._read_findings = (
            *(found for found in model._read_findings if not isinstance(found, RowsLeftOut)),
            *(found for found in self._read_findings if isinstance(found, RowsLeftOut)),
            RowsOfOtherModels(count=len(numbers), rows=numbers[:MAX_NAMED].tolist()),
        )
        return model

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any,
        *,
        weights: ArrayLike | None = None,
        frequencies: ArrayLike | None = None,
        fold_seed: int | None = None,
    ) -> "Model":
        """A model of `y` on the columns of `X`, named x1, x2, …. `X` is not copied, so leave it unchanged."""
        if hasattr(X, "dask"):
            if weights is not None or frequencies is not None:
                raise OptionError(
                    "dask_weights",
                    N_("To weight the rows of Dask data, use a Dask DataFrame and name the column."),
                )
            return cls(array_source(X, y), "y ~ .", fold_seed=fold_seed)
        rows, rounding = rows_from_arrays(X, y, weights, frequencies)
        design = Design.plain([f"x{index + 1}" for index in range(rows.x.shape[1])], "y")
        weighting = Weighting(
            None if weights is None else "weights", None if frequencies is None else "frequencies"
        )
        model = cls.__new__(cls)
        model.formula = "y ~ ."
        feed = ArrayFeed(rows, design.names, trusted=not weighting.names)
        model.keywords = {}
        reduction = reduce_rows(feed, design, rounding, _dealing(fold_seed, weighting))
        model._take(reduction, Placing(Structure()), design, rounding, weighting, None, ())
        return model

    def _take(
        self,
        reduction: Reduction,
        placing: Placing,
        design: Design,
        rounding: Array,
        weighting: Weighting,
        source: Source | None,
        findings: Sequence[Finding],
    ) -> None:
        self.structure, self.places, self._placing = placing.structure, placing.places, placing
        self.design = self.full_design = design
        """`full_design` is the design before any `drop`. It decides which rows are complete."""
        self.rounding = rounding
        self.weighting = weighting
        self.source = source
        self.rows_left_out = reduction.omitted.count
        self._feed = reduction.feed
        self._basis: Summary | Spectrum = reduction.basis
        self._held = reduction.basis.rows if isinstance(reduction.basis, WideSpectrum) else None
        self._indices = tuple(range(len(design.names)))
        self._whole: Model | None = None

        def concerns_model(found: Finding) -> bool:
            """Other columns may have been read too, in looking for the time and the groups."""
            return not isinstance(found, UserMissing) or found.column in (*design.wanted, *weighting.names)

        self._read_findings = (
            *(each for each in (source.findings if source else ()) if concerns_model(each)),
            *weighting.findings,
            *findings,
            *reduction.omitted.findings(source.line_of if source else lambda row: None),
            *placing.findings,
        )
        for seed, folds in reduction.folds.items():
            self.remembered((fold_summaries, seed), folds.copy)
        self._check()

    def _check(self) -> None:
        if self.n < MIN_ROWS:
            raise FitError(
                "too_few_rows",
                N_("Too few rows: {n} are complete, and a fit needs at least {needed}."),
                n=self.n,
                needed=MIN_ROWS,
            )
        if isinstance(self._basis, Summary):
            varies = self._basis.varying[-1]
        elif self.intercept:
            varies = self._basis.scaling.response_length > 0
        else:
            raise self._needs_more_rows()
        if not varies:
            raise FitError(
                "constant_response",
                N_(
                    "The response '{response}' does not vary, so there is nothing to explain. Choose another."
                ),
                response=self.response,
            )

    def __repr__(self) -> str:
        return f"<Model of {self.response!r} on {len(self.names)} terms and {self.n} observations>"

    @property
    def basis(self) -> Summary | Spectrum:
        return self._basis

    @property
    def whole(self) -> "Model":
        """The model before any `drop` or `keep`."""
        return self._whole or self

    @property
    def dropped(self) -> tuple[str, ...]:
        """The terms of the formula that `drop` or `keep` has taken out."""
        kept = set(self._indices)
        return tuple(name for index, name in enumerate(self.full_design.names) if index not in kept)

    @property
    def origin(self) -> Origin:
        return self.source.origin if self.source else Origin("arrays", "arrays")

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.origin.paths

    @cached_property
    def labels(self) -> dict[str, str]:
        """Variable labels by name, where the file has them."""
        return self.design.labels(self.source) if self.source else {}

    @property
    def groupings(self) -> tuple[Grouping, ...]:
        """Where the rows are only guessed to be independent: the unused columns that could be groups."""
        return self._placing.groupings

    @property
    def has_row_names(self) -> bool:
        """Whether a column gives each row a name of its own, as of a province or a firm."""
        return self.whole._names_column is not None

    @cached_property
    def _names_column(self) -> str | None:
        return column_of_names(self.source, self.structure.wanted) if self.source else None

    def row_labels(self, numbers: Iterable[int]) -> list[str]:
        """What to call these rows: by their time and unit, or by a column of names, or by their numbers."""
        asked, places, labels = np.fromiter(numbers, np.int64), self.places, {}
        if (
            places is not None
            and places.periods is not None
            and (self.structure.time or self.structure.group)
        ):
            for index in np.flatnonzero(np.isin(places.numbers, asked)).tolist():
                unit = "" if places.groups is None else f"{places.group_labels[places.groups[index]]} "
                labels[int(places.numbers[index])] = f"{unit}{self.structure.label(places.periods[index])}"
        elif self.source and (column := self.whole._names_column):
            labels = names_of_rows(self.source, column, asked)
        return [labels.get(number, str(number)) for number in asked.tolist()]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What reading passed over and which rows it left out, then constant terms and exact dependences."""
        scaling = self.spectrum.scaling
        constants = np.flatnonzero(scaling.inverse_lengths == 0)[:MAX_NAMED]
        found: list[Finding] = [
            ConstantTerm(term=self.names[i], value=float(scaling.means[i])) for i in constants
        ]
        for relation in self.spectrum.relations:
            others = {
                self.names[i]: float(relation.coefficients[i]) for i in np.flatnonzero(relation.coefficients)
            }
            term = self.names[relation.term]
            found.append(ExactDependence(term=term, coefficients=others, constant=relation.constant))
        if not self.has_least_squares:
            found.append(NoLeastSquares(n=self.n, terms=len(self.names)))
        if not self.intercept:
            found.append(NoIntercept())
        return (*self._read_findings, *found)

    def to_dict(self) -> dict[str, Any]:
        """What was read, and how."""
        origin = self.origin
        return {
            "source": origin.name,
            **origin.reading,
            "formula": self.design.formula,
            "response": self.response,
            "weights": self.weighting.weights,
            "frequencies": self.weighting.frequencies,
            "rows": self.structure.kind,
            "time": self.structure.time,
            "group": self.structure.group,
            "where": self.keywords.get("where"),
            "rows_used": self.rows_used,
            "rows_left_out": self.rows_left_out,
            "labels": self.labels,
        }

    def drop(self, *terms: str | Iterable[str]) -> "Model":
        """The model without these terms, on the same rows. The rows are not read again."""
        gone = {index for term in terms for index in self.columns_named(term)}
        return self.keep([index for index in range(len(self.names)) if index not in gone])

    def keep(self, indices: Sequence[int]) -> "Model":
        """The model of the terms at these positions in `names`, on the same rows."""
        model = self._bare_copy()
        model._whole = self.whole
        model.design = self.design.subset(indices)
        model.rounding = self.rounding[[*indices, -1]]
        model._indices = tuple(self._indices[index] for index in indices)
        if self._held is None:
            model._basis = self.summary.with_terms(indices)
            return model
        model._held = rows = self._held.with_terms(indices)
        wide = is_wide(len(rows), rows.count, len(indices))
        model._basis = wide_spectrum(rows, model.rounding) if wide else summary_of(rows, model.rounding)
        return model

    @property
    def as_sample(self) -> "Model":
        """The model that verdicts rest on. It is this one, unless the frequencies are fractions.

        Those count nothing. They are sampling weights, so there each row is one observation.
        """
        return self.remembered(SamplingWeights, self._as_sample) or self

    def _as_sample(self) -> "Model | None":
        if self._whole is not None:
            return None if (whole := self._whole.as_sample) is self._whole else whole.keep(self._indices)
        if not (column := self.weighting.frequencies):
            return None
        if not self.map_rows(lambda rows: bool((counts_of(rows) % 1).any()), operator.or_):
            return None
        mean, feed = self.n / self.rows_used, self._feed
        weighting = replace(self.weighting, frequencies=None, sampling=column, sampling_mean=mean)
        if isinstance(feed, ArrayFeed):
            feed = replace(
                feed, rows=replace(feed.rows, weights=feed.rows.case_weights_or_ones / mean, counts=None)
            )
        elif isinstance(feed, TableFeed):
            feed = replace(feed, weighting=weighting)
        model, reduction = self._bare_copy(), reduce_rows(feed, self.design, self.rounding)
        model.keywords = self.keywords if weighting.by_file else {**self.keywords, "frequencies": column}
        model._take(reduction, self._placing, self.design, self.rounding, weighting, self.source, ())
        model._read_findings = (
            *(found for found in self._read_findings if found not in self.weighting.findings),
            SamplingWeights(column=column, rows=self.rows_used, total=self.n),
        )
        return model

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> T:
        """Read the rows again: `work` gets the blocks of each part in order, on the machine that has it.

        A part may be empty. Outcomes are merged in order. On a cluster both functions are sent to the
        workers, so they should hold arrays and spectra, and not the model.
        """
        if self._held is not None:
            return work(iter([self._held]))
        indices = self._indices
        if indices == tuple(range(len(self.full_design.names))):
            return self._feed.reduce_parts(work, merge)[0]
        return self._feed.reduce_parts(
            lambda blocks: work(rows.with_terms(indices) for rows in blocks), merge
        )[0]

    def with_columns(self, further: Sequence[Feature]) -> "Model":
        assert isinstance(self._feed, TableFeed) and not self.dropped
        model, design = self._bare_copy(), replace(self.design, features=(*self.design.features, *further))
        model.design = model.full_design = design
        model._feed, model._held = replace(self._feed, design=design), None
        model._indices = tuple(range(len(design.names)))
        return model

    def fold_sums(self, seed: int) -> list[RowSum[Any]]:
        """What `folds` will need of the rows, as far as that can share a pass."""
        whole = self.whole
        return [] if holds_rows(whole) or whole.weighting.frequencies else [fold_summaries(whole, seed)]

    def folds(self, seed: int = 0) -> Folds:
        """The rows are read when the folds are first asked for, once for the model and all its subsets."""
        return self.remembered(("sample", seed), lambda: self._sample(seed)).folds(seed)

    def _sample(self, seed: int) -> Problem:
        if self._whole is None:
            return sample_of(self, seed, counted=bool(self.weighting.frequencies))
        whole = self._whole
        return whole.remembered(("sample", seed), lambda: whole._sample(seed)).keep(self._indices)
