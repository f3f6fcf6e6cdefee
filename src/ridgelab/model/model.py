"""The model: everything that the estimators and diagnostics know about the data."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridgelab.common.errors import LimitError, Option, OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result, plain
from ridgelab.data import Origin, ReadOptions, array_source, open_source
from ridgelab.findings import Finding
from ridgelab.model.defined import defined_and_screened, with_constants_written
from ridgelab.model.event import event_findings, family_of
from ridgelab.model.feeds import Merge, Work
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.definitions import Define
from ridgelab.model.formula.design import Feature
from ridgelab.model.formula.tree import Name
from ridgelab.model.groupings import Grouping
from ridgelab.model.keys import column_of_names, names_of_rows
from ridgelab.model.levels import Levels, factors_typed
from ridgelab.model.model_data import Foresight, ModelData, read_arrays, read_table, with_factors_absorbed
from ridgelab.model.problem import Folds, Problem
from ridgelab.model.problem.assignment import counts_of
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN, Family
from ridgelab.model.problem.fold_summaries import fold_summaries
from ridgelab.model.problem.samples import holds_rows, sample_of
from ridgelab.model.problem.sums import RowSum
from ridgelab.model.problem.within_folds import dealt_sample
from ridgelab.model.rewritten import with_labels_filled_down
from ridgelab.model.spec import KEYWORDS, Spec
from ridgelab.model.term_findings import term_findings
from ridgelab.numerics.rows import Codes
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary

T = TypeVar("T")


class Model(Problem):
    """A response and its terms on the complete rows of some data, reduced in one pass to a summary.

    `data` is a path, a mapping of names to arrays, or a pandas, polars, Arrow or Dask frame.
    `weights` names a column of inverse variances, and `frequencies` one of counts.
    `formula` is such as "y ~ x1 + log(x2) + factor(g)", or "y ~ . - year" for all the other columns but one.
    `time` names the column of years or dates, or is "rows" for their order or "none" for independent rows.
    `group` names the column of a panel's units, or of clusters. Left out, both are guessed.
    `where` keeps the rows that meet a condition, such as "year >= 1990".
    `define` names variables that then serve as any column does, as in {"density": "population / area"}.
    `family` says how the response depends on the terms. "gaussian" is least squares, and "binomial" is
    logistic regression, for a response with two values. Left out, it is "gaussian" unless they are words.
    `event` is the value whose probability is modelled: by default the larger, or the word that means yes.
    `absorb` names columns whose effects are taken out, as ["firm", "year"] or "firm,industry:year".
    `cluster` names the column by which errors and verdicts are clustered.
    `fold_seed` deals the rows into the folds of that seed at once, which spares cross-validation a pass.
    `gather_groups` holds the unused columns that could be groups at once, which spares the verdicts a pass.
    It also keeps the cells of a long text file in a temporary file, so that no later pass parses them.
    `absorb_factors` also absorbs a panel's unit or period where the formula has it as a factor. That is done
    in any case where its levels are too many for dummies.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.

    The formula and the keywords from `weights` to `cluster` are the model's `spec`, which may be given in
    place of the formula. `vary` changes them, `drop` takes out terms, and `from_arrays` models a matrix.
    """

    def __init__(
        self,
        data: object,
        formula: str | Spec,
        *,
        weights: str | None = None,
        frequencies: str | None = None,
        time: str | None = None,
        group: str | None = None,
        where: str | None = None,
        define: Define | None = None,
        family: str | None = None,
        event: str | float | None = None,
        absorb: str | Sequence[str] | None = None,
        cluster: str | None = None,
        fold_seed: int | None = None,
        gather_groups: bool = False,
        absorb_factors: bool = False,
        **options: Unpack[ReadOptions],
    ) -> None:
        self.spec = spec = (formula if isinstance(formula, Spec) else Spec(formula)).updated(
            weights=weights,
            frequencies=frequencies,
            time=time,
            group=group,
            where=where,
            family=family,
            event=event,
            absorb=absorb,
            cluster=cluster,
            define=define,
        )
        self._family = family_of(spec)
        if not isinstance(data, ModelData):
            table = open_source(data, spec.mentions, **options)
            if gather_groups:  # They are for the tests, which read the rows again.
                table.expect_more_passes()
            table = defined_and_screened(with_labels_filled_down(table, spec.mentions, spec.group), spec)
            foresight = Foresight(fold_seed, gather_groups)
            self.spec = spec = with_factors_absorbed(table, spec) if absorb_factors else spec
            try:
                data = read_table(table, spec, foresight)
            except LimitError as error:
                if error.code != "too_many_levels" or (other := with_factors_absorbed(table, spec)) == spec:
                    raise
                self.spec = spec = other
                data = read_table(table, spec, foresight)
        if data.design.event:
            self._family = BINOMIAL
        self.effects = data.reduction.effects
        if self.effects and self._family != GAUSSIAN:
            raise OptionError(
                "absorb_needs_least_squares",
                N_(
                    "Effects can be absorbed only in a linear model. Give {none}, with factor() in the "
                    "formula for a column of few levels, or {linear} for a linear probability model."
                ),
                none=Option("absorb", "none"),
                linear=Option("family", "gaussian"),
            )
        self._data = data = data.with_event(spec) if self._family == BINOMIAL else data
        self.design, self.rounding, self.weighting = data.design, data.rounding, data.weighting
        self.source, self.rows_left_out = data.source, data.reduction.omitted.count
        self.structure, self.places = data.placing.structure, data.placing.places
        for seed, folds in data.reduction.folds.items():
            self.remembered((fold_summaries, seed), folds.copy)
        if self.wide and not self.intercept:
            self.check_least_squares()  # Nothing else can do without an intercept.

    @classmethod
    def from_arrays(
        cls,
        X: ArrayLike,
        y: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        frequencies: ArrayLike | None = None,
        family: str | None = None,
        event: float | None = None,
        fold_seed: int | None = None,
    ) -> "Model":
        """A model of `y` on the columns of `X`, named x1, x2, …. `X` is not copied, so leave it unchanged."""
        if hasattr(X, "dask"):
            if weights is not None or frequencies is not None:
                raise OptionError(
                    "dask_weights",
                    N_("To weight the rows of Dask data, use a Dask DataFrame and name the column."),
                )
            return cls(array_source(X, y), "y ~ .", family=family, event=event, fold_seed=fold_seed)
        data = read_arrays(X, y, weights, frequencies, fold_seed)
        spec = Spec("y ~ .", data.weighting.weights, data.weighting.frequencies)
        return cls(data, spec, family=family, event=event)

    def vary(
        self,
        *,
        where: str | None = None,
        formula: str | None = None,
        response: str | None = None,
        **keywords: Any,
    ) -> "Model":
        """The same model on fewer rows, or with another formula, response or keyword of its `spec`.

        It is what `Model` gives for the changed `spec`, so levels, centres, complete rows and guesses at the
        time and the groups are all found anew. But the data are not opened or screened for totals again,
        and defined variables keep their values.

        `where` is a further condition, which the rows must meet besides the model's own. Lags still come from
        the rows that it leaves out. `response` replaces the left of the formula, and the terms stay: a `.`
        stands for the columns that it stood for. Any other keyword that is None, as in `weights=None`, is
        taken back. A column that was the weights, the frequencies or absorbed does not then join a `.`.

        Terms that were dropped stay dropped, unless a `formula` is given or one of them is made the
        `response`. Then they are out of the formula, and no longer decide which rows are complete.
        """
        for name in keywords:
            check_choice("option", name, ("formula", "response", *KEYWORDS))
        if formula is not None and response is not None:
            return self.vary(where=where, formula=formula, **keywords).vary(response=response)
        spec = replace(self.spec, **keywords).narrowed(where)
        if formula is not None:
            spec = replace(spec, formula=formula)
        elif response is None and where is None and keywords.keys() == {"cluster"}:
            return Model(self._data, spec)
        elif response is not None:
            right = replace(self.design, left=Name("y")).formula.removeprefix("y")
            spec = replace(spec, formula=response + right)
        elif any(getattr(self.weighting, name) for name in keywords.keys() & {"weights", "frequencies"}) or (
            self.absorbed and "absorb" in keywords
        ):
            spec = replace(spec, formula=self.design.formula)
        table = with_labels_filled_down(self._data.as_table(), spec.mentions, spec.group)
        if "define" in keywords:
            table = defined_and_screened(table, replace(spec, where=self.spec.where))
        if spec.define and where is not None:
            spec = replace(spec, define=with_constants_written(table, spec.define))
        return Model(read_table(table, spec), spec)

    def with_factors_absorbed(self) -> "Model":
        """What `absorb_factors` gives. It is this model unless a panel's unit or period is a factor."""
        typed = {factor.name for factor in self.design.factors}
        if self.structure.kind != "panel" or typed.isdisjoint((self.structure.group, self.structure.time)):
            return self
        spec = with_factors_absorbed(self._data.as_table(), replace(self.spec, formula=self.design.formula))
        return self if spec.absorb == self.spec.absorb else self.vary(absorb=spec.absorb)

    def absorbing_by_default(self, factors: tuple[str, ...], formula: str) -> "Model":
        """With these effects as a study's own choice. The rows keep their time and their units."""
        own, vary = self.structure, partial(self.vary, formula=formula, absorb=factors or None)
        model = vary()
        if (model.structure.time, model.structure.group) != (own.time, own.group):
            model = vary(time=own.time, group=own.group)
        return Model(model._data, replace(model.spec, implied=factors))

    @property
    def typed_factors(self) -> set[str]:
        """The columns that the formula adds as factors by themselves, whether or not they are absorbed."""
        columns = Columns(self._data.as_table())
        return factors_typed(columns.parse(self.formula)[1], columns)

    def drop(self, *terms: str | Iterable[str]) -> "Model":
        """The model without these terms, on the same rows. The rows are not read again."""
        gone = {index for term in terms for index in self.columns_named(term)}
        return self.keep([index for index in range(len(self.names)) if index not in gone])

    def keep(self, indices: Sequence[int]) -> "Model":
        """The model of the terms at these positions in `names`, on the same rows."""
        return Submodel(self, indices)

    def without_rows(self, numbers: NDArray[np.int64]) -> "Model":
        """The whole formula without rows that another model cannot use. Centres and levels are found anew."""
        return Model(self.whole._data.without_rows(self.spec, numbers), self.spec) if len(numbers) else self

    def with_columns(self, further: Sequence[Feature]) -> "Model":
        assert self.has_rows and self.whole is self
        return Model(self._data.with_columns(further), self.spec)

    @property
    def has_two_values(self) -> bool:
        """Whether the response has just two values in the rows used. The first pass found that out."""
        return len(self.whole._data.reduction.responses) == 2

    def as_binomial(self) -> "Model":
        """This model for logistic regression. Its rows are read again only if they are not 0 and 1."""
        if self.spec.family == BINOMIAL.name:
            return self
        if self.whole is not self:
            return self.whole.as_binomial().keep(self.whole.positions(self.names))
        return self.remembered(BINOMIAL, lambda: Model(self._data, self.spec, family=BINOMIAL.name))

    @property
    def as_sample(self) -> "Model":
        """The model that verdicts rest on. It is this one, unless the frequencies are fractions.

        Those count nothing. They are sampling weights, so there each row is one observation. Nor may the
        unit of `weights` decide a verdict, as it would in a binomial likelihood, so there they average 1.
        """
        return self.remembered(ModelData.as_sample, self._as_sample) or self

    def _as_sample(self) -> "Model | None":
        fractional = self.weighting.frequencies and self.map_rows(
            lambda rows: bool((counts_of(rows) % 1).any()), operator.or_
        )
        if fractional:
            return Model(self._data.as_sample(), self.spec)
        if self.family == BINOMIAL and self.weighting.weights and self.weighting.sampling_mean == 1:
            mean = self.spectrum.scaling.total_weight / self.n
            return None if mean == 1 else Model(self._data.with_weights_over(mean), self.spec)
        return None

    @property
    def pooled(self) -> "Model":
        """The model of the same rows with nothing absorbed. They still come with their `levels`."""
        if self.effects is None:
            return self
        return self.remembered(ModelData.pooled, self._pooled)

    def _pooled(self) -> "Model":
        return Model(self._data.pooled(), replace(self.spec, absorb="none"))

    @cached_property
    def levels(self) -> tuple[Levels, ...]:
        """Of each absorbed factor. `Rows.levels` has each row's."""
        if self.effects is None or self.source is None:
            return ()
        calendar = self.structure.calendar
        return tuple(each.described(self.source, calendar) for each in self._data.reduction.feed.levels)

    @property
    def earlier_levels(self) -> Sequence[Codes]:
        return [each.steps[0] for each in self.whole.levels]

    @property
    def absorbed(self) -> tuple[str, ...]:
        """The factors whose effects are absorbed, as in ("firm", "industry:year")."""
        return tuple(each.name for each in self.levels)

    def __repr__(self) -> str:
        return f"<Model of {self.response!r} on {len(self.names)} terms and {self.n} observations>"

    @property
    def formula(self) -> str:
        """As it was typed. `design.formula` spells it out."""
        return self.spec.formula

    @property
    def family(self) -> Family:
        return self._family

    @property
    def basis(self) -> Summary | Spectrum:
        return self._data.reduction.basis

    @property
    def whole(self) -> "Model":
        """The model before any `drop` or `keep`. Its terms decide which rows are complete."""
        return self

    @property
    def dropped(self) -> tuple[str, ...]:
        """The terms of the formula that `drop` or `keep` has taken out."""
        return ()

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
        return self._data.placing.groupings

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
        if places and places.periods is not None and (self.structure.time or self.structure.group):
            for index in np.flatnonzero(np.isin(places.numbers, asked)).tolist():
                unit = "" if places.groups is None else f"{places.group_labels[places.groups[index]]} "
                labels[int(places.numbers[index])] = f"{unit}{self.structure.label(places.periods[index])}"
        elif self.source and (column := self.whole._names_column):
            labels = names_of_rows(self.source, column, asked)
        return [labels.get(number, str(number)) for number in asked.tolist()]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What reading passed over and which rows it left out, then constant terms and exact dependences."""
        of_terms = term_findings(self, self.absorbed, self.absorbed_terms)
        return (*event_findings(self.design), *self._data.findings, *of_terms)

    @cached_property
    def absorbed_terms(self) -> dict[int, str]:
        """By position, the terms that the effects explain wholly. A whole factor goes by its own name."""
        gone = set(self.effects.explaining() if self.effects else ())
        whole = {at: term for term, own in self.design.groups.items() if gone.issuperset(own) for at in own}
        return {at: whole.get(at, self.names[at]) for at in sorted(gone)}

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
            "where": self.spec.where,
            **({"absorbed": self.absorbed} if self.absorbed else {}),
            "rows_used": self.rows_used,
            "rows_left_out": self.rows_left_out,
            "labels": self.labels,
        }

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> T:
        """Read the rows again: `work` gets the blocks of each part in order, on the machine that has it.

        A part may be empty. Outcomes are merged in order. On a cluster both functions are sent to the
        workers, so they should hold arrays and spectra, and not the model.
        """
        if (held := self._data.reduction.held) is not None:
            return work(iter([held]))
        return self._data.reduction.feed.reduce_parts(work, merge)[0]

    def fold_sums(self, seed: int) -> list[RowSum[object]]:
        """What `folds` will need of the rows, as far as that can share a pass."""
        whole = self.whole
        apart = holds_rows(whole) or whole.weighting.frequencies or whole.effects
        return [] if apart else [fold_summaries(whole, seed)]

    def folds(self, seed: int = 0) -> Folds:
        """The rows are read when the folds are first asked for, once for the model and all its subsets."""
        return self.remembered(("sample", seed), lambda: self._sample(seed)).folds(seed)

    def _sample(self, seed: int) -> Problem:
        if self.effects:
            return dealt_sample(self, seed)
        return sample_of(self, seed, counted=bool(self.weighting.frequencies))


class Submodel(Model):
    """Some of the terms of a model, whose rows and folds it shares."""

    def __init__(self, whole: Model, indices: Sequence[int]) -> None:
        super().__init__(whole._data.with_terms(indices), whole.spec)
        self._whole, self._indices, self.has_rows = whole, tuple(indices), whole.has_rows

    @property
    def whole(self) -> Model:
        return self._whole

    @property
    def dropped(self) -> tuple[str, ...]:
        kept = set(self._indices)
        return tuple(name for index, name in enumerate(self.whole.names) if index not in kept)

    def keep(self, indices: Sequence[int]) -> Model:
        return self.whole.keep([self._indices[index] for index in indices])

    def vary(self, *, formula: str | None = None, **changes: Any) -> Model:
        """The terms keep their order. A factor that was dropped whole goes again, whatever its levels now."""
        if formula is not None or changes.get("response") in self.dropped:
            return super().vary(formula=formula, **changes)
        model, order = self.whole.vary(**changes), {term: at for at, term in enumerate(self.design.groups)}
        names, terms = set(self.dropped), self.whole.design.groups.keys() - order.keys()
        features = model.design.features
        kept = [i for i, each in enumerate(features) if each.name not in names and each.group not in terms]
        return model.keep(sorted(kept, key=lambda i: order.get(features[i].group, len(order))))

    def _as_sample(self) -> Model | None:
        sample = self.whole.as_sample
        return None if sample is self.whole else sample.keep(self._indices)

    def _pooled(self) -> Model:
        return self.whole.pooled.keep(self._indices)

    def _sample(self, seed: int) -> Problem:
        whole = self.whole
        return whole.remembered(("sample", seed), lambda: whole._sample(seed)).keep(self._indices)

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> T:
        indices = self._indices  # A cluster is sent these, and not the model.
        if self._data.reduction.held is not None:
            return super().reduce_parts(work, merge)
        if indices == tuple(range(len(self.whole.names))):
            return self.whole.reduce_parts(work, merge)
        return self.whole.reduce_parts(
            lambda blocks: work(rows.with_terms(indices) for rows in blocks), merge
        )

    def to_dict(self) -> dict[str, Any]:
        return {**self.whole.to_dict(), "formula": self.design.formula, "labels": self.labels}


@dataclass(frozen=True, eq=False, repr=False)
class ModelResult(Result):
    """The base of the results that are computed from a model."""

    model: Model

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.model.inputs

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "data": plain(self.model)}
