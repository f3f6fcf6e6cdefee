"""The several models of one chapter: the terms entered in steps, checks of robustness, and subgroups.

Every column is by least squares or maximum likelihood, whatever the study's own fit, because the tests are.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from ridgelab.common.errors import Option, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.common.options import names_listed
from ridgelab.inference.reading import sums_for_tests
from ridgelab.model import Model, check_predictors
from ridgelab.model.formula.design import Feature, identity
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.model.problem.sums import RowSum, summed
from ridgelab.study.options import StudyOptions
from ridgelab.study.panel import varied_with_default_effects
from ridgelab.study.side_by_side.models import Models, side_by_side, unshrunken_fit
from ridgelab.study.side_by_side.nesting import change_between
from ridgelab.study.standings import Standing, by_variable, holds, standings, variables_in
from ridgelab.study.subgroups import Subgroups, rows_sum, subgroups
from ridgelab.study.yes_no.periods import period_columns

MAX_STEPS = 6
"""The baseline table has at most this many columns, as a page does. More controls enter a few at a time."""

_FORMULA = re.compile("""(?:[^"'`]|`[^`]*`)*?[~～](?!=)""")
"""What has a ~ outside any text is a formula. In a condition, ~= means "is not"."""


@dataclass(frozen=True)
class Check:
    """How one column of the table of robustness departs from the first."""

    model: int
    condition: str | None
    response: str | None = None
    """If it is another."""
    added: tuple[str, ...] = ()
    """With `removed`, whole terms of the formula."""
    removed: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Compared:
    """A table of models, and what each makes of the variables that the study is about."""

    table: Models
    standings: tuple[Standing, ...]
    checks: tuple[Check, ...] = ()
    holds: Mapping[str, bool | None] = field(default_factory=dict)
    """By variable, whether its result in the first column is that of every check."""

    def to_dict(self) -> dict[str, object]:
        return {**self.table.content(), **{key: value for key, value in vars(self).items() if key != "table"}}


@dataclass(frozen=True, eq=False)
class Several:
    """Each table is None unless the options ask for it."""

    model: Model
    options: StudyOptions

    @staticmethod
    def of(model: Model, options: StudyOptions) -> "Several":
        """Studies that differ only in their estimator share one."""
        asked = repr([options.focus, options.blocks, options.by, options.also, options.errors])
        return model.remembered((Several, asked), lambda: Several(model, options))

    @cached_property
    def focus(self) -> tuple[str, ...]:
        return self.options.focus_in(self.model)

    @cached_property
    def _step_models(self) -> list[Model]:
        model = self.model
        parts = self.options.blocks_in(model) or _focus_then_controls(model, self.focus)
        if always := period_columns(model) if model.family == BINOMIAL else [*model.absorbed_terms]:
            if self.focus and not self.options.blocks and set(parts[0]) <= model.absorbed_terms.keys():
                parts = []  # No step would show the focus alone.
            parts = [kept for part in parts if (kept := [at for at in part if at not in always])]
            parts[:1] = [[*first, *always] for first in parts[:1]]
        even_alone = self.options.errors or (model.structure.kind == "panel" and model.absorbed)
        if (len(parts) < 2 and not even_alone) or not model.has_least_squares:
            return []
        return [*(model.keep(sorted(kept)) for kept in accumulate(parts[:-1])), model]

    @property
    def row_sums(self) -> list[RowSum[object]]:
        """What the steps and the subgroups need of the rows, besides the tests of the whole model."""
        steps = (each for step in self._step_models[:-1] for each in sums_for_tests(step))
        return [*steps, *([rows_sum(self.model)] if self.options.by else [])]

    @cached_property
    def steps(self) -> Compared | None:
        """The model after each of the `blocks`, or else the `focus` alone and then with the controls.

        With neither, it is the whole model alone, for a panel with effects or for named `errors`.
        """
        if not self._step_models:
            return None
        summed(self.row_sums)
        fits = [unshrunken_fit(step, self.options.errors) for step in self._step_models]
        changes = [
            change_between(small, large, _only_in(large.design.names, small.design.names), at, at + 1)
            for at, (small, large) in enumerate(pairwise(fits), 1)
            if self.options.blocks
        ]
        table = side_by_side(fits, changes, range(len(fits)) if self.options.errors else ())
        return Compared(table, standings(fits, self.focus, self.model))

    @cached_property
    def robustness(self) -> Compared | None:
        """The model, and then each of `also`. Without a focus, every variable is followed."""
        if not (texts := names_listed(self.options.also)):
            return None
        others = [self._varied(str(text)) for text in texts]
        fits = [unshrunken_fit(each, self.options.errors) for each in (self.model, *others)]
        checks = (
            _check(at, None if _FORMULA.match(text) else text, self.model, other)
            for at, (text, other) in enumerate(zip(map(str, texts), others, strict=True), 2)
        )
        table = side_by_side(fits, named=range(len(fits)) if self.options.errors else ())
        found = standings(fits, self._subjects, self.model)
        kept = {name: holds(first, rest) for name, (first, *rest) in by_variable(found).items()}
        return Compared(table, found, checks=tuple(checks), holds=kept)

    def _varied(self, text: str) -> Model:
        try:
            change = {"formula" if _FORMULA.match(text) else "where": text}
            other = varied_with_default_effects(self.model, change, self.focus)
            check_predictors(other)
            other.check_least_squares()
        except RidgelabError as error:
            if error.option == "where":
                raise type(error)(
                    error.code, error.template, **error.details | {"option": Option("also")}
                ) from None
            template = N_("{option}: {cause}")
            raise type(error)(error.code, template, option=Option("also", text), cause=error) from None
        return other.as_sample

    @cached_property
    def subgroups(self) -> Subgroups | None:
        if self.options.by is None:
            return None
        return subgroups(self.model, self.options.by, self._subjects, self.options.errors)

    @property
    def _subjects(self) -> tuple[str, ...]:
        return self.focus or variables_in(self.model)


def _only_in(names: Sequence[str], others: Sequence[str]) -> list[str]:
    known = set(others)
    return [name for name in names if name not in known]


def _focus_then_controls(model: Model, focus: Sequence[str]) -> list[list[int]]:
    """The columns that each step adds. A product enters with the last of its variables."""
    if not focus:
        return []
    controls = _only_in(variables_in(model), focus)
    batches = np.array_split(np.array(controls, dtype=object), MAX_STEPS - 1)
    step_of = {name: step for step, batch in enumerate([focus, *batches]) for name in batch}
    steps = np.array([max(map(step_of.__getitem__, names)) for names in model.design.variables])
    return [np.flatnonzero(steps == step).tolist() for step in np.unique(steps)]


def _check(number: int, condition: str | None, model: Model, other: Model) -> Check:
    def key(feature: Feature) -> Hashable:
        return identity(feature, centres=len(feature.parts) > 1)

    def only_in(first: Model, second: Model) -> tuple[str, ...]:
        """However they are spelled or centred, and whichever of a factor's levels the rows have."""
        known = {*second.design.groups, *map(key, second.design.features)}
        own = (each for each in first.design.features if known.isdisjoint([each.group, key(each)]))
        return tuple(dict.fromkeys(each.group for each in own))

    response = None if other.response == model.response else other.response
    return Check(number, condition, response, only_in(other, model), only_in(model, other))
