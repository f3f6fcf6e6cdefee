"""The reliability of scales, and whether their items share enough variance.

For k items with covariance matrix S, Cronbach's (1951) α is k/(k − 1)·(1 − tr S / 1′S1). With R their
correlations and P their partial correlations, both off the diagonal, Kaiser's (1974) KMO is ΣR²/(ΣR² + ΣP²).
Bartlett's (1950) statistic is −(n − 1 − (2k + 5)/6)·ln|R|, which is χ² on k(k − 1)/2 degrees of freedom.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result
from ridgelab.data import ReadOptions, Source, open_source
from ridgelab.data.source import DOUBLE_ROUNDING
from ridgelab.findings import Finding
from ridgelab.findings.scales import ItemsAgainstScale, ItemsBeyondRange, LowReliability, SharedItems
from ridgelab.model import Model, Spec
from ridgelab.model.cases import Weighting
from ridgelab.model.defined import defined_and_screened
from ridgelab.model.feeds import TableFeed
from ridgelab.model.formula.definitions import Define, definitions_of, made_from
from ridgelab.model.formula.design import Design, Feature
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.items import items_of, unreversed
from ridgelab.model.formula.lowering import lags_in, with_constants
from ridgelab.model.formula.tree import EVERY_ITEM, SUM, Call, Expression, Number, names_in, to_text
from ridgelab.model.missing_codes import CodeSearch
from ridgelab.model.model_data import MIN_ROWS, too_few_rows
from ridgelab.model.problem.sums import Piece, RowSum, column_ranges
from ridgelab.model.where import filtered
from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper, t_two_sided
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.summary import Summary, whole_if_exact

ACCEPTABLE = 0.7
"""The α that Nunnally (1978) asks of a scale in research."""
_BELONGS = 0.3
"""The corrected item–total correlation that is customarily asked of an item."""
_SINGULAR = 1e-10
"""An eigenvalue of the correlations below this is 0: one item is fixed by the others."""


class Item(NamedTuple):
    typed: Expression
    value: Expression
    """With numbers for any centres and limits."""

    @property
    def name(self) -> str:
        return to_text(self.typed, backticks=False)


Scales = Mapping[str, tuple[Item, ...]]


def scales_of(design: Design) -> Scales:
    """The items of each scale that is defined, and of each that stands unnamed in the formula."""
    variables = {name: (each.left, each) for name, each in design.definitions.items()}
    variables |= {name: (calculation, design) for calculation, name in design.calculations.items()}
    return {
        name: tuple(Item(item, with_constants(item, owner.centres, owner.limits)) for item in items)
        for name, (expression, owner) in variables.items()
        if (items := items_of(expression)) and not any(use.periods for use in lags_in(expression))
    }


@dataclass(frozen=True)
class ScaleItem:
    item: str
    """Its column, without any `reverse`."""
    reversed: bool
    mean: float
    std_dev: float
    item_total: float
    """Its correlation with the sum of the other items."""
    alpha_if_deleted: float


@dataclass(frozen=True)
class ScaleReliability:
    scale: str
    alpha: float
    standardized_alpha: float
    kmo: float
    items: tuple[ScaleItem, ...]


@dataclass(frozen=True)
class Bartlett:
    statistic: float
    df: int
    p_value: float


@dataclass(frozen=True, eq=False)
class _Answers:
    """The summary and the ranges of the items, on the rows that have them all."""

    summary: Summary
    ranges: Array

    @staticmethod
    def of(rows: Rows) -> "_Answers | None":
        if not len(rows):
            return None
        return _Answers(summary_of(rows, np.full(rows.x.shape[1] + 1, DOUBLE_ROUNDING)), column_ranges(rows))


def _merged(a: _Answers | None, b: _Answers | None) -> _Answers | None:
    if a and b:
        ends = [np.minimum(a.ranges[0], b.ranges[0]), np.maximum(a.ranges[1], b.ranges[1])]
        return _Answers(a.summary + b.summary, np.array(ends))
    return a or b


@dataclass(frozen=True, eq=False, repr=False)
class Reliability(Result):
    kind = "reliability"

    source: Source
    spec: Spec
    items: Scales
    answers: _Answers
    notes: tuple[Finding, ...] = ()
    """About the rows that were read, or the model."""

    @property
    def n(self) -> float:
        """The observations that have every item of every scale."""
        return whole_if_exact(self.answers.summary.count)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        values = _values(self.items)
        return {name: [values.index(item.value) for item in items] for name, items in self.items.items()}

    @cached_property
    def _covariance(self) -> Array:
        summary = self.answers.summary
        scatter = summary.scatter.hi * np.outer(summary.varying, summary.varying)
        covariance: Array = scatter / summary.total_weight.hi * self.n / (self.n - 1)
        return covariance

    @cached_property
    def _correlations(self) -> Array:
        """Of all the items, each once, without those that are themselves scales."""
        values, once = _values(self.items), dict[Expression, int]()
        for item in (item for items in self.items.values() for item in items if item.name not in self.items):
            once.setdefault(unreversed(item.typed), values.index(item.value))
        return _among(self.answers.summary.correlations(), list(once.values()))

    @cached_property
    def scales(self) -> tuple[ScaleReliability, ...]:
        return tuple(map(self._scale, self.items))

    @np.errstate(all="ignore")
    def _scale(self, name: str) -> ScaleReliability:
        places, summary = self._places[name], self.answers.summary
        covariance, correlations = _among(self._covariance, places), _among(summary.correlations(), places)
        items = (
            ScaleItem(
                to_text(unreversed(item.typed), backticks=False),
                unreversed(item.typed) != item.typed,
                float(summary.mean.hi[places[index]]),
                float(np.sqrt(covariance[index, index])),
                float(item_total),
                _alpha(np.delete(np.delete(covariance, index, 0), index, 1)),
            )
            for index, (item, item_total) in enumerate(
                zip(self.items[name], _item_totals(covariance), strict=True)
            )
        )
        return ScaleReliability(
            name, _alpha(covariance), _alpha(correlations), _kmo(correlations), tuple(items)
        )

    @cached_property
    def kmo(self) -> float:
        return _kmo(self._correlations)

    @cached_property
    def eigenvalues(self) -> Array:
        """Of the correlations of all the items, the largest first."""
        return np.asarray(np.linalg.eigvalsh(self._correlations)[::-1], dtype=np.float64)

    @property
    def first_share(self) -> float:
        """Of the items' standardized variance, in their first principal component."""
        return float(self.eigenvalues[0] / (self.eigenvalues.sum() or np.nan))

    @cached_property
    def bartlett(self) -> Bartlett:
        k, values = len(self.eigenvalues), self.eigenvalues
        log_determinant = float(np.log(values).sum()) if values[-1] > _SINGULAR else np.nan
        statistic, df = -(self.n - 1 - (2 * k + 5) / 6) * log_determinant, k * (k - 1) // 2
        return Bartlett(statistic, df, chi2_upper(statistic, df))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        found = [each for name in self.items for each in (*self._against(name), *self._beyond_range(name))]
        if low := [each.scale for each in self.scales if each.alpha < ACCEPTABLE]:
            found.append(LowReliability(scales=low, threshold=ACCEPTABLE))
        return (*found, *self.notes)

    @np.errstate(all="ignore")
    def _against(self, name: str) -> list[Finding]:
        """The items on the smaller side of the first component, if reversed they would go with the rest.

        The corrected correlations alone would not do: two such items among five make all five look weak.
        """
        places = self._places[name]
        correlations = _among(self.answers.summary.correlations(), places)
        signs = np.where(np.linalg.eigh(correlations)[1][:, -1] < 0, -1, 1)
        signs *= np.sign(signs.sum()) or signs[0]
        r = np.minimum(_item_totals(correlations * np.outer(signs, signs)), 1)
        significant = t_two_sided(r * np.sqrt((self.n - 2) / (1 - r**2)), self.n - 2) < SIGNIFICANCE
        belongs = (r >= _BELONGS) | ((r > 0) & significant)
        if not len(against := np.flatnonzero((signs < 0) & belongs)):
            return []
        items = [self.items[name][index].typed for index in against]
        ends = self.answers.ranges[:, places]
        twice = unreversed(items[0]) != items[0]
        flipped = Call("reverse", (items[0], Number(float(ends.min())), Number(float(ends.max()))))
        found = ItemsAgainstScale(
            scale=name,
            items=[to_text(unreversed(item), backticks=False) for item in items],
            example=to_text(unreversed(items[0]) if twice else flipped),
            reversed=twice,
        )
        return [found]

    def _beyond_range(self, name: str) -> Iterator[Finding]:
        items, (least, most) = self.items[name], self.answers.ranges[:, self._places[name]]
        stated = {
            each.arguments[1:] for each, _ in items if isinstance(each, Call) and each.function == "reverse"
        }
        if len(stated) == 1:
            low, high = (float(evaluate(end, {})) for end in stated.pop())
            if beyond := [items[index].name for index in np.flatnonzero((least < low) | (most > high))]:
                yield ItemsBeyondRange(scale=name, items=beyond, low=low, high=high)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.source.origin.paths

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield from (*self.content().values(), self.findings)

    def content(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("n", "scales", "kmo", "bartlett", "first_share")}


def _among(matrix: Array, places: Sequence[int]) -> Array:
    return matrix[np.ix_(places, places)]


def _alpha(covariance: Array) -> float:
    k, total = len(covariance), covariance.sum()
    if k < 2 or total <= _SINGULAR * np.trace(covariance):
        return np.nan
    return float(k / (k - 1) * (1 - np.trace(covariance) / total))


def _item_totals(covariance: Array) -> Array:
    own = covariance.diagonal()
    with_rest = covariance.sum(axis=1) - own
    correlations: Array = with_rest / np.sqrt(own * (covariance.sum() - 2 * with_rest - own))
    return correlations


def _kmo(correlations: Array) -> float:
    if np.linalg.eigvalsh(correlations)[0] <= _SINGULAR:
        return np.nan
    inverse, above = np.linalg.inv(correlations), np.triu_indices(len(correlations), 1)
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    shared, unique = (float(np.square(matrix[above]).sum()) for matrix in (correlations, partial))
    return shared / (shared + unique or np.nan)


def _values(scales: Scales) -> list[Expression]:
    return list(dict.fromkeys(item.value for items in scales.values() for item in items))


def shared_items(design: Design) -> Iterator[SharedItems]:
    """The variables that have items in common with the response, where either is a scale."""
    scales, defined = scales_of(design), design.definitions
    if not scales or design.past or any(each.past for each in defined.values()):  # A lag is another answer.
        return
    calculated = {name: names_in(each) for each, name in design.calculations.items()}
    response, *others = dict.fromkeys(chain(design.response_variables, *design.variables))
    own, *theirs = (made_from(calculated.get(name, [name]), defined) for name in (response, *others))
    for name, columns in zip(others, theirs, strict=True):
        if (items := sorted((own & columns) - defined.keys())) and {response, name} & scales.keys():
            yield SharedItems(response=response, variable=name, items=items)


def reliability_of(model: Model) -> Reliability | None:
    """On the model's rows that have every item. None if it has no scale, or there are too few such rows."""
    return sums_for_reliability(model.pooled)[0].value() if scales_of(model.design) else None


def sums_for_reliability(model: Model) -> list[RowSum[Reliability | None]]:
    """Rows with absorbed effects taken out cannot serve."""
    if not (scales := scales_of(model.design)) or model.pooled is not model:
        return []
    values, terms = _values(scales), len(model.names)
    # A row that lacks an item must not be lost to the sums that share the pass.
    filled = (Call("ifelse", (Call("missing", (value,)), Number(0.0), value)) for value in values)
    lacking = Call("missing", (Call(SUM, (EVERY_ITEM, *values)),))

    def of(piece: Piece) -> _Answers | None:
        rows = piece.rows[piece.rows.x[:, -1] == 0]
        return _Answers.of(replace(rows, x=rows.x[:, terms:-1], x_low=None))

    def finish(answers: _Answers | None) -> Reliability | None:
        if answers is None or model.source is None or answers.summary.count < MIN_ROWS:
            return None
        return Reliability(model.source, model.spec, scales, answers, tuple(shared_items(model.design)))

    further = tuple(Feature("", "", (each,)) for each in (*filled, lacking))
    return [RowSum(model, Reliability, of, _merged, finish, further)]


def reliability(
    data: object,
    define: Define | None = None,
    *,
    weights: str | None = None,
    frequencies: str | None = None,
    where: str | None = None,
    **options: Unpack[ReadOptions],
) -> Reliability:
    """Cronbach's α of each scale, with its items' statistics; and KMO and Bartlett's test of all the items.

    A scale is a variable of `define` that is a mean or a sum, as in {"A": "mean(A1 to A5)"}. The rows are
    those that have every item of every scale. The other arguments are those of `Model`.
    """
    spec = Spec("").updated(define=define, weights=weights, frequencies=frequencies, where=where)
    source = filtered(defined_and_screened(open_source(data, spec.mentions, **options), spec), where)
    defined, weighting = definitions_of(source), Weighting.of(source, weights, frequencies)
    inputs = {name: column for each in defined.values() for name, column in each.inputs.items()}
    design = Design(Number(0.0), (), True, inputs, definitions=defined)
    if not (scales := scales_of(design)):
        template = N_("There is no scale. Define each as a mean or a sum of its items, as in {example}.")
        raise OptionError("no_scales", template, example=Option("define", "A = mean(A1 to A5)"))
    items = {
        item.value: Feature(item.name, item.name, (item.value,)) for each in scales.values() for item in each
    }
    design = replace(design, left=next(iter(items)), features=tuple(items.values()))
    feed = TableFeed(source, design, weighting, search=CodeSearch.of_design(design, weighting.wanted))
    answers, omitted = feed.reduce_parts(_answers_in, _merged)
    if answers is None or answers.summary.count < MIN_ROWS:
        raise too_few_rows(answers.summary.count if answers else 0, MIN_ROWS)
    notes = (*source.findings, *weighting.findings, *omitted.findings(source.line_of))
    return Reliability(source, spec, scales, answers, notes)


def _answers_in(blocks: Iterator[Rows]) -> _Answers | None:
    return reduce(_merged, map(_Answers.of, blocks), None)
