"""What is read for a model, from a table or arrays: its design, and the summary and places of its rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridgelab.common.errors import DataError, FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer
from ridgelab.data import Source, open_source
from ridgelab.findings import Finding
from ridgelab.findings.files import UserMissing
from ridgelab.findings.inference import SamplingWeights
from ridgelab.findings.model import RowsLeftOut, RowsOfOtherModels, UnlabelledUnit
from ridgelab.model.cases import MAX_NAMED, Weighting
from ridgelab.model.doubts import offering_to_leave_out
from ridgelab.model.event import constant_response, with_numbers, with_words
from ridgelab.model.feeds import ArrayFeed, TableFeed, rows_from_arrays
from ridgelab.model.formula import Design, build_design
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.design import Feature
from ridgelab.model.formula.tree import Dot, names_in, operand_text, walk
from ridgelab.model.levels import absorbed_columns, factors_typed, find_levels
from ridgelab.model.missing_codes import CodeSearch
from ridgelab.model.placing import Placing
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN
from ridgelab.model.reduction import Reduction, reduce_and_place, reduce_rows
from ridgelab.model.rewritten import with_blank_unit_named, without_responses
from ridgelab.model.spec import Spec
from ridgelab.model.structure import Structure
from ridgelab.model.timeline import Timeline
from ridgelab.model.where import filtered
from ridgelab.numerics.dd import Array
from ridgelab.numerics.summary import Summary

MIN_ROWS = 3


@dataclass(frozen=True)
class Foresight:
    """What the first pass gathers besides the summary. It changes no result, and spares a later pass."""

    fold_seed: int | None = None
    groups: bool = False


@dataclass(frozen=True, eq=False)
class ModelData:
    design: Design
    rounding: Array
    weighting: Weighting
    reduction: Reduction
    placing: Placing
    findings: tuple[Finding, ...]
    """What reading passed over, and which rows it left out."""
    table: Source | ArrayFeed
    """The data before any condition."""
    source: Source | None = None
    """The rows that meet the condition. Arrays have none."""

    def with_terms(self, indices: Sequence[int]) -> "ModelData":
        """Of the terms at these positions, on the same rows. Nothing is read."""
        rounding = self.rounding[[*indices, -1]]
        reduction = self.reduction.with_terms(indices, rounding)
        return replace(self, design=self.design.subset(indices), rounding=rounding, reduction=reduction)

    def with_columns(self, further: Sequence[Feature]) -> "ModelData":
        """The rows come with these columns after the design's. The summary does not have them."""
        design = replace(self.design, features=(*self.design.features, *further))
        reduction = replace(self.reduction, feed=self.reduction.feed.with_design(design), held=None)
        return replace(self, design=design, reduction=reduction)

    def pooled(self) -> "ModelData":
        """The same rows with their absorbed effects left in. Unless they are held, they are read again."""
        from ridgelab.model.absorbing import pooled

        return replace(self, reduction=pooled(self.reduction.feed, self.design))

    def without_rows(self, spec: Spec, numbers: NDArray[np.int64]) -> "ModelData":
        """Read again without the rows that have these numbers. They keep their place in time."""
        assert self.source is not None
        source = without_responses(self.source, self.design.sources[-1][0], numbers)
        data = _read(source, spec, self.weighting, Foresight(groups=True), timeline=self.source)
        findings = (
            *(found for found in data.findings if not isinstance(found, RowsLeftOut)),
            *(found for found in self.findings if isinstance(found, RowsLeftOut)),
            RowsOfOtherModels(count=len(numbers), rows=numbers[:MAX_NAMED].tolist()),
        )
        return replace(data, findings=findings, table=self.table)

    def as_sample(self) -> "ModelData":
        """Read again with the frequencies as sampling weights, scaled to add up to the rows used."""
        column, total, rows = self.weighting.frequencies, self.reduction.n, self.reduction.rows
        assert column is not None
        weighting = replace(self.weighting, frequencies=None, sampling=column, sampling_mean=total / rows)
        feed = self.reduction.feed.sampled(weighting)
        if self.reduction.effects:
            from ridgelab.model.absorbing import reduced

            reduction = reduced(feed, self.design)
        else:
            reduction = reduce_rows(feed, self.design, self.rounding)
        findings = (
            *(found for found in self.findings if found not in self.weighting.findings),
            SamplingWeights(column=column, rows=rows, total=total),
        )
        return checked(replace(self, weighting=weighting, reduction=reduction, findings=findings))

    def with_weights_over(self, mean: float) -> "ModelData":
        """Read again with the weights divided by their `mean`."""
        weighting = replace(self.weighting, sampling_mean=mean)
        reduction = reduce_rows(self.reduction.feed.sampled(weighting), self.design, self.rounding)
        return replace(self, weighting=weighting, reduction=reduction)

    def with_event(self, spec: Spec) -> "ModelData":
        """With the response 1 for the event and else 0. It is read again unless it was so already."""
        if self.design.event:
            return self
        feed, values = self.reduction.feed, self.reduction.responses
        design, event = with_numbers(self.design, values, spec)
        if values == {0, 1} and event == 1:
            return replace(self, design=design)
        if isinstance(feed, ArrayFeed):
            y = np.where(np.isnan(feed.rows.y), np.nan, feed.rows.y == event)
            feed = replace(feed, rows=replace(feed.rows, y=y))
        else:
            assert isinstance(feed, TableFeed)
            feed = replace(feed, design=design)
        return replace(self, design=design, reduction=reduce_rows(feed, design, self.rounding))

    def as_table(self) -> Source:
        """Arrays become a table in which every number is taken as given."""
        if isinstance(self.table, ArrayFeed):
            return open_source(self.table.columns, totals="keep", missing="none")
        return self.table


def read_table(table: Source, spec: Spec, foresight: Foresight = Foresight()) -> ModelData:
    """`table` has been opened and screened for totals, and the condition of `spec` is yet to be applied."""
    source = filtered(table, spec.where)
    weighting = Weighting.of(source, spec.weights, spec.frequencies)
    with offering_to_leave_out(source):
        try:
            data = _read(source, spec, weighting, foresight)
        except DataError as doubt:
            may_be_unused = doubt.details.get("incomplete")
            if not (may_be_unused and (past := _read_past_doubts(source, spec, weighting, foresight))):
                raise
            data = past
    if unit := _blank_unit(table, spec, data):
        return read_table(with_blank_unit_named(table, unit), spec, foresight)
    return replace(data, table=table)


def _blank_unit(table: Source, spec: Spec, data: ModelData) -> UnlabelledUnit | None:
    """Rows with no absorbed level are left out, unless they are a unit whose label reads as missing."""
    missing = data.reduction.omitted.groups.get("missing")
    if not (missing and data.reduction.effects):
        return None
    texts = {n for each in data.reduction.feed.levels for n, kind in each.wanted.items() if kind == "text"}
    if blank := texts.intersection(missing.columns):
        with suppress(DataError):
            found = _outline(table, spec).placing.findings
            return next((f for f in found if isinstance(f, UnlabelledUnit) and f.column in blank), None)
    return None


def _outline(table: Source, spec: Spec) -> ModelData:
    """The model with no terms and no effects, which tells what the rows are."""
    left = Columns(table).parse(spec.formula)[0]
    return read_table(table, replace(spec, formula=f"{operand_text(left)} ~ 1", absorb=None))


def with_factors_absorbed(table: Source, spec: Spec) -> Spec:
    """`spec`, absorbing a panel's unit or period that its formula has as a factor. No dummy is formed."""
    columns = Columns(table)
    with columns.reading(spec.formula):
        right = columns.parse(spec.formula)[1]
    typed = factors_typed(right, columns)
    if right is not None and any(isinstance(node, Dot) for node in walk(right)):
        named = {column for name in names_in(right) for column in columns.matches(name)}
        typed |= {column.name for column in table.columns if column.kind == "text"} - named
    declined = spec.absorb is not None and not absorbed_columns(table, spec.absorb)
    if not typed or declined or spec.family not in (None, GAUSSIAN.name):
        return spec
    candidates = Timeline(table, spec.time, spec.group, ()).keys(table, (), {})
    if not (candidates.units and (candidates.times or candidates.by_row)):
        return spec
    outline = _outline(table, spec)
    structure = outline.placing.structure
    keys = [name for name in (structure.group, structure.time) if name in typed]
    if structure.kind != "panel" or outline.design.event or not keys:
        return spec
    given = map(":".join, absorbed_columns(table, spec.absorb))
    absorb = tuple(dict.fromkeys([*given, *keys]))
    return replace(spec, absorb=absorb, implied=absorb if spec.absorbs_by_default else None)


def _read_past_doubts(
    source: Source, spec: Spec, weighting: Weighting, foresight: Foresight
) -> ModelData | None:
    """Rows that may be totals stop nothing if the model has no use for them. None if it has."""
    with suppress(DataError, FitError):
        dropped = _read(source.rescreened(totals="drop"), spec, weighting, Foresight())
        kept = _read(source.rescreened(totals="certain"), spec, weighting, foresight)
        if kept.reduction.rows == dropped.reduction.rows:
            return kept
    return None


def _read(
    source: Source, spec: Spec, weighting: Weighting, foresight: Foresight, timeline: Source | None = None
) -> ModelData:
    """Lags come from `timeline`, if there is one. It has the same rows as `source`."""
    time = Timeline(timeline or source, spec.time, spec.group, weighting.names)
    absorbed = absorbed_columns(source, spec.absorb)
    design, decided = build_design(
        spec.formula,
        source,
        weighting.names,
        frequencies=weighting.frequencies,
        past_of=time.past,
        absorbed=[name for factor in absorbed for name in factor],
        effects=[factor[0] for factor in absorbed if len(factor) == 1],
        words=spec.family in (None, BINOMIAL.name),
    )
    weighting.check_response(design.left)
    design, respelled = with_words(design, source, spec, weighting)
    keys = time.keys(source, design.sources[-1], {name: each.kind for name, each in design.inputs.items()})
    if foresight.groups:
        keys = replace(keys, groups_wait=False)
    search = None if source.as_given else CodeSearch.of_design(design, weighting.wanted)
    if absorbed:
        from ridgelab.model.absorbing import reduce_within  # SciPy's sparse matrices are slow to import.

        design = replace(design, intercept=True)  # The effects hold one, whatever the formula says.
        levels = find_levels(source, absorbed, {**design.wanted, **weighting.wanted})
        feed = TableFeed(source, design, weighting, search=search, levels=levels)
        reduction, placing = reduce_and_place(feed, keys, reduce_within)
    else:
        seed = _seed(foresight.fold_seed, weighting)
        reduce = partial(reduce_rows, design=design, rounding=design.rounding, seed=seed)
        reduction, placing = reduce_and_place(
            TableFeed(source, design, weighting, search=search), keys, reduce
        )
    design = replace(design, ranges=(search and search.ranges) or {})
    used = (*design.wanted, *weighting.names)  # Others were read too, in looking for the time and the groups.
    findings = (
        *(found for found in source.findings if not isinstance(found, UserMissing) or found.column in used),
        *weighting.findings,
        *decided,
        *respelled,
        *reduction.omitted.findings(source.line_of),
        *placing.findings,
    )
    return checked(
        ModelData(design, design.rounding, weighting, reduction, placing, findings, source, source)
    )


def read_arrays(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None, frequencies: ArrayLike | None, seed: int | None
) -> ModelData:
    rows, rounding = rows_from_arrays(x, y, weights, frequencies)
    design = Design.plain([f"x{index + 1}" for index in range(rows.x.shape[1])], "y")
    weighting = Weighting(
        None if weights is None else "weights", None if frequencies is None else "frequencies"
    )
    feed = ArrayFeed(rows, design.names, trusted=not weighting.names)
    reduction = reduce_rows(feed, design, rounding, _seed(seed, weighting))
    findings = reduction.omitted.findings(lambda row: None)
    return checked(ModelData(design, rounding, weighting, reduction, Placing(Structure()), findings, feed))


def _seed(seed: int | None, weighting: Weighting) -> int | None:
    """Rows with frequencies cannot be dealt into folds until they have been counted."""
    return None if seed is None or weighting.frequencies else checked_integer("seed", seed, 0)


def too_few_rows(n: float, needed: int) -> FitError:
    template = N_("Too few rows: {n} are complete, and a fit needs at least {needed}.")
    return FitError("too_few_rows", template, n=n, needed=needed)


def checked(data: ModelData) -> ModelData:
    """Refuse data that leave nothing to fit."""
    basis = data.reduction.basis
    if data.reduction.n < MIN_ROWS:
        raise too_few_rows(data.reduction.n, MIN_ROWS)
    if (effects := data.reduction.effects) and effects.flat[-1] and effects.lengths[-1]:
        raise FitError(
            "response_absorbed",
            N_(
                "The effects of {columns} explain the response '{response}' wholly, so nothing is left for "
                "the predictors. Name fewer columns with {option}, or give {none}."
            ),
            columns=[each.name for each in data.reduction.feed.levels],
            response=data.design.response,
            option=Option("absorb"),
            none=Option("absorb", "none"),
        )
    if not (basis.varying[-1] if isinstance(basis, Summary) else basis.scaling.response_length > 0):
        raise constant_response(data.design)
    return data
