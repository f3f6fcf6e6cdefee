"""A study's options, and the estimator that they describe. The function, command and page share them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from ridgelab.common.errors import FormulaError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import FORMS, checked_integer, names_listed, option
from ridgelab.common.units import split_unit
from ridgelab.data.cells import folded
from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.ols import partition
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.selection.method import Method
from ridgelab.fitting.selection.wrappers import IfCollinear, Without, without
from ridgelab.model import Model, check_shrinkable
from ridgelab.study.path_analysis import check_linear


@dataclass(frozen=True)
class StudyOptions(Method):
    drop: str | Sequence[str] = option(
        (), N_("Terms to take out after the whole formula has been studied, as in x1,x2."), "items"
    )
    focus: str | Sequence[str] = option(
        (), N_("The variables that the study is about, as in x1,x2. The rest are controls."), "items"
    )
    blocks: Sequence[str | Sequence[str]] | None = option(
        None, N_("Terms to enter together, as in x1,x2. Repeat it for each block."), "blocks"
    )
    by: str | None = option(None, N_("A column of subgroups, to fit each and test whether they differ."))
    also: str | Sequence[str] = option(
        (),
        N_("A check of robustness: another formula, or a condition on the rows. Repeat it for each."),
        FORMS["also"],
    )
    mediators: str | Sequence[str] = option(
        (), N_("The variables through which the focus may act, as in m1,m2."), "items"
    )
    errors: str | None = option(
        None, N_("Standard errors for the tables of models: hc3, hc1, cluster, cr1 or newey-west.")
    )
    scenarios: object = option(
        None, N_("A table of growth rates or future values, to forecast from the fit.")
    )
    holds: str | None = option(
        None, N_("What the scenarios' bare numbers are: fractions, percents or values.")
    )
    anchor: str = option(
        "last",
        N_("With last, forecasts add the last residual. With none, they are the equation's own values."),
    )

    def check(self, model: Model) -> None:
        """Refuse options that do not suit each other or the model. Nothing is fitted."""
        checked_integer("seed", self.seed, 0)
        if self.holds is not None and self.scenarios is None:
            template = N_("{option} describes the scenarios. Give them with {scenarios}.")
            raise OptionError(
                "holds_needs_scenarios", template, option=Option("holds"), scenarios=Option("scenarios")
            )
        kept, candidates = _columns(model, self.keep), self.candidates(model)
        check_shrinkable(candidates)
        if both := set(self.left_out(model)) & set(kept):
            template = N_("{terms} cannot be in both {drop} and {keep}.")
            raise OptionError(
                "dropped_and_kept", template, terms=sorted(both), drop=Option("drop"), keep=Option("keep")
            )
        plain = self.plain_estimator(candidates)
        plain.check(model if isinstance(plain, Ridge) else candidates)
        self.focus_in(model)
        if self.blocks_in(model) or self.by is not None or self.also:
            model.check_least_squares()
        if names_listed(self.mediators):
            check_linear(model)

    def blocks_in(self, model: Model) -> list[list[int]]:
        """The columns of each block. Those that `blocks` does not name make a last one."""
        typed = [self.blocks] if isinstance(self.blocks, str) else self.blocks or ()
        columns = (
            (at for name in names_listed(each) for at in columns_called(model, name)) for each in typed
        )
        return partition(model, [[model.names[at] for at in each] for each in columns])

    def focus_in(self, model: Model) -> tuple[str, ...]:
        """The variables in `focus`, as the model spells them. A term stands for its variables."""
        held = model.design.variables

        def variables(name: str) -> list[str]:
            if any(name in each for each in held):
                return [name]
            return [variable for at in columns_called(model, name) for variable in held[at]]

        return tuple(dict.fromkeys(each for name in names_listed(self.focus) for each in variables(name)))

    def left_out(self, model: Model) -> tuple[str, ...]:
        """The columns of the design that the user dropped."""
        return _columns(model, self.drop)

    def candidates(self, model: Model) -> Model:
        """The model without those columns. Any selection starts from it."""
        left = without(model, self.left_out(model))
        assert isinstance(left, Model)
        return left

    def after_drops(self, estimator: Estimator, model: Model) -> Estimator:
        """`estimator`, on the terms that `drop` and `select` leave."""
        selecting, left_out = self.selecting(estimator), self.left_out(model)
        return Without(selecting, left_out) if left_out else selecting

    def own_estimator(self, model: Model) -> Estimator:
        """Unless the user has said how to fit, least squares is used where it will do."""
        plain = self.plain_estimator(self.candidates(model))
        chosen = self.method is not None or any(value != {} for value in self.tuning.values())
        return self.after_drops(plain if chosen else IfCollinear(plain), model)

    def ridge_estimator(self, model: Model) -> Estimator:
        """The user's ridge, or else ridge with its defaults."""
        plain = self.plain_estimator(self.candidates(model))
        return self.after_drops(plain if isinstance(plain, Ridge) else Ridge(seed=self.seed), model)


def columns_called(model: Model, name: str) -> tuple[int, ...]:
    """The columns of a term, or else those of just the variables named: x finds log(x), and a:b finds
    center(a):center(b). Names may leave out their units, as they may in the formula."""
    try:
        return model.columns_of(name)
    except FormulaError:
        design, typed = model.design, folded(str(name)).replace("`", "")

        def bare(text: str, at: int) -> str:
            for column in design.sources[at]:
                text = text.replace(column, split_unit(column)[0])
            return folded(text)

        named = [{typed}, {part.strip() for part in re.split("[:*×]", typed)}]
        spelled = [set(map(folded, variables)) for variables in design.variables]
        terms = [{bare(feature.group, at)} for at, feature in enumerate(design.features)]
        unitless = [{bare(each, at) for each in variables} for at, variables in enumerate(design.variables)]
        for held, variables in product((spelled, unitless, terms), named):
            columns = tuple(at for at, each in enumerate(held) if each == variables)
            if len({frozenset(spelled[at]) for at in columns}) == 1:
                return columns
        raise


def _columns(model: Model, terms: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(model.names[index] for index in sorted(set(model.columns_named(names_listed(terms)))))
