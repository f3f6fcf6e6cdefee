"""A table with the defined variables among its columns. They are worked out as the rows go by."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.data import Block, Source, Wanted
from ridgelab.data.source import ColumnValues, Strictness, T
from ridgelab.model.cases import Weighting
from ridgelab.model.formula import Design
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.comparisons import SoughtTexts
from ridgelab.model.formula.definitions import (
    DefinedColumn,
    Definitions,
    behind,
    definitions_of,
    in_order,
    made_from,
    makings,
    parse_definitions,
)
from ridgelab.model.formula.design import Feature
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.functions import ACROSS_ROWS, UNDEFINED, is_absent
from ridgelab.model.formula.lowering import lags_in, with_constants
from ridgelab.model.formula.survey import Survey
from ridgelab.model.formula.tree import Name, calls_in, number_text, substitute, to_text
from ridgelab.model.formula.value_labels import in_fitted_codes
from ridgelab.model.rewritten import Rewritten
from ridgelab.model.spec import Spec
from ridgelab.model.timeline import Timeline
from ridgelab.model.where import as_kind, condition_on, filtered, screened_for


def defined_and_screened(table: Source, spec: Spec) -> Source:
    """All the rows with the variables of `spec`, to be checked for totals knowing its condition.

    Limits and centres come from the rows that meet the condition, or from all if it depends on them.
    """
    if not spec.define and not definitions_of(table):
        return screened_for(table, spec.where)
    table = Defined(table, {})
    table = Defined(table.whole, parse_definitions(spec.define or {}, table))
    if spec.where is not None:
        deciding = behind(condition_on(table, spec.where).wanted, definitions_of(table))
        table = _surveyed(table, deciding, replace(spec, where=None))
    screened = screened_for(table, spec.where)
    assert isinstance(screened, Defined)
    return _surveyed(screened, definitions_of(table), spec)


def _surveyed(table: "Defined", wanted: Definitions, spec: Spec) -> "Defined":
    """With what the `wanted` definitions need of the other rows. Independent ones share their passes."""
    defined = dict(definitions_of(table))
    waiting = {name for name, each in defined.items() if _needs_other_rows(each)}
    usable = {name: each for name, each in defined.items() if made_from([name], defined).isdisjoint(waiting)}
    ready = {
        name: each
        for name, each in defined.items()
        if name in waiting and name in wanted and made_from(each.inputs, defined).isdisjoint(waiting)
    }
    if not ready:
        return table
    source = filtered(Defined(table.whole, usable), spec.where)
    counts = Weighting.of(table, spec.weights, spec.frequencies).frequencies
    counts = None if counts in defined.keys() - usable.keys() else counts
    weights = (counts,) if counts else ()
    inputs = {name: column for each in ready.values() for name, column in each.inputs.items()}
    terms = tuple(Feature(name, name, (each.left,)) for name, each in ready.items())
    together = replace(next(iter(ready.values())), features=terms, inputs=inputs)
    lags = {name: [use for use in lags_in(each.left) if use.periods] for name, each in ready.items()}
    if all_lags := [lag for each in lags.values() for lag in each]:
        time = Timeline(source, spec.time, spec.group, weights)
        together = replace(together, past=time.past(all_lags, [all_lags[0].column], together.kinds))
    found = Survey(together, (), weights, counts, listwise=False).limited(source).centred(source).design
    for name, each in ready.items():
        past = found.past if lags[name] else None
        ready[name] = replace(each, centres=found.centres, limits=found.limits, past=past)
    return _surveyed(Defined(table.whole, {**table.definitions, **ready}), wanted, spec)


def _needs_other_rows(definition: Design) -> bool:
    surveyed = definition.past or definition.limits or definition.centres
    return not surveyed and any(calls_in(definition.left, *ACROSS_ROWS))


def with_constants_written(table: Source, texts: Mapping[str, str]) -> dict[str, str]:
    """Definitions that give the same values on any part of the rows, as they spell out limits and centres."""
    written = {
        name: to_text(fixed)
        for name, each in definitions_of(table).items()
        if (fixed := with_constants(each.left, each.centres, each.limits)) != each.left
    }
    return {**texts, **written}


def with_fitted_variables(source: Source, design: Design | None) -> Source:
    """New rows with each of a fit's defined variables that they lack, and have the makings of.

    A column whose name is only like the variable's, as w is like W, stands for it only if it cannot be made.
    """
    if design is None or not design.definitions:
        return source
    columns, made = Columns(source), dict[str, Design]()
    raw = {name for each in design.definitions.values() for name in each.inputs} - design.definitions.keys()
    spelled = {name: found[0] for name in raw if len(found := columns.matches(name)) == 1}
    for name, each in design.definitions.items():
        can_be_made = not each.past and spelled.keys() >= each.inputs.keys()
        alike = [match for match in columns.matches(name) if match not in spelled.values()]
        if name in columns.exact or (alike and not can_be_made):
            spelled[name] = name if name in columns.exact else alike[0]
        elif can_be_made:
            source = in_fitted_codes(source, each)
            left = substitute(
                with_constants(each.left, each.centres, each.limits), lambda n: Name(spelled[n])
            )
            made[name] = Design(
                left, (), True, {spelled[used]: column for used, column in each.inputs.items()}
            )
            spelled[name] = name
    return Defined(source, made) if made else source


class Defined(Rewritten):
    """These definitions take the place of any that `whole` has."""

    def __init__(self, whole: Source, definitions: Definitions) -> None:
        super().__init__(whole, iter)
        self.definitions, ordered = definitions, in_order(definitions)
        columns = {column.name: column for column in whole.columns if not isinstance(column, DefinedColumn)}
        own = list(columns)
        for name, each in ordered.items():
            rounding = max(columns[used].rounding if used in columns else 0 for used in each.inputs)
            columns[name] = DefinedColumn(name, "number", rounding=rounding, definition=each)
        self.columns, self._ordered = tuple(columns[name] for name in (*own, *definitions)), ordered

    def _job(self, wanted: Wanted) -> "_Job":
        return _Job(behind(wanted, self._ordered), wanted, self.strict)

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        job = self._job(wanted)
        return map(job.completed, self.whole.blocks(job.read))

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        job = self._job(wanted)  # A cluster is sent this, and not the source.

        def on_part(blocks: Iterator[Block]) -> tuple[T, SoughtTexts | None]:
            sought, ended = SoughtTexts.of(each.computed(each.left) for each in job.definitions.values()), []

            def completed() -> Iterator[Block]:
                for block in blocks:
                    sought.see(block.values)
                    yield job.completed(block)
                ended.append(True)

            return work(completed()), sought if ended else None

        outcome, sought = self.whole.reduce_parts(
            job.read, on_part, lambda a, b: (merge(a[0], b[0]), a[1] and b[1] and a[1] + b[1])
        )
        if sought:
            sought.check()
        return outcome


@dataclass(frozen=True)
class _Job:
    definitions: Definitions
    wanted: Wanted
    strict: Strictness

    @property
    def read(self) -> Wanted:
        inputs = makings(self.definitions, self.definitions)
        return {
            name: kind for name, kind in {**inputs, **self.wanted}.items() if name not in self.definitions
        }

    def completed(self, block: Block) -> Block:
        values, inputs = dict(block.values), {}
        for name, each in self.definitions.items():
            own = {used: as_kind(kind, values[used]) for used, kind in each.kinds.items()}
            inputs[name] = each.values(replace(block, values=own))
            values[name] = np.array(evaluate(each.computed(each.left), inputs[name]), dtype=float)
            if (failed := np.isnan(values[name])).any():
                absent = [is_absent(used) for used in inputs[name].values()]
                values[name][failed] = np.where(np.any(absent, axis=0)[failed], np.nan, UNDEFINED)
        for name, each in self.definitions.items():
            needed = self.strict(name, values) if callable(self.strict) else self.strict
            each.check_reversed(inputs[name], block.numbers, needed)
        for name in self.definitions:
            if self.wanted.get(name) == "text":
                values[name] = _as_text(values[name])
        return replace(block, values={name: values[name] for name in self.wanted})


def _as_text(values: ColumnValues) -> ColumnValues:
    distinct, places = np.unique(values, return_inverse=True)
    texts = [None if np.isnan(value) else number_text(value) for value in distinct.tolist()]
    return np.array(texts, dtype=object)[places]
