"""Mediation: how much of a variable's effect goes through other variables, which stand in parallel.

    Y = c·X + covariates        M = a·X + covariates        Y = c′·X + Σ b·M + covariates

By least squares on the same rows, c = c′ + Σ a·b. Each a·b is an indirect effect, and its interval is the
percentile bootstrap's (Preacher and Hayes, 2008).
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ridgelab.common.errors import FitError, FormulaError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, checked_level, names_listed
from ridgelab.estimators.ols import ols
from ridgelab.findings import Finding, distinct
from ridgelab.findings.comparing import ResamplesSkipped
from ridgelab.findings.inference import UnnamedGroups
from ridgelab.findings.paths import FewGroupsResampled, IndirectUntested
from ridgelab.fitting.diagnostics.correlations import Correlations, correlations
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.resampling.bootstrap import Resampled
from ridgelab.fitting.resampling.indirect import MAX_REFITTED_LEVELS, indirect_draws
from ridgelab.fitting.resampling.resamples import checked_replications
from ridgelab.inference.clustering import Clusters, clusters_of
from ridgelab.inference.plan import plan_of
from ridgelab.inference.unnamed_groups import FEWEST_CLUSTERS, sharing
from ridgelab.model import Model, ModelResult, check_predictors
from ridgelab.model.formula.design import expression_of
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.tree import quoted
from ridgelab.numerics.dd import Array
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.study.options import StudyOptions, columns_called
from ridgelab.study.path_analysis import check_linear
from ridgelab.study.reliability import shared_items
from ridgelab.study.row_sums import Described, described_sum
from ridgelab.study.side_by_side.models import Models, on_shared_rows, side_by_side
from ridgelab.study.side_by_side.stars import Stars
from ridgelab.study.standings import in_dependences

MAX_MEDIATORS = 10
"""Each mediator has an equation of its own, and more than this are refused."""

ENOUGH_GROUPS = 30
"""With fewer groups, the interval of an indirect effect is known to be too narrow."""


@dataclass(frozen=True)
class Indirect:
    """The path through one mediator. That through all of them has no `mediator`, `a` or `b`."""

    mediator: str | None
    a: float
    b: float
    indirect: float
    standardized: float
    """In standard deviations of the response, for one of the focus."""
    share: float
    """Of the total effect. NaN unless that is significant, and the share lies between 0 and 1."""
    std_error: float = math.nan
    conf_low: float = math.nan
    conf_high: float = math.nan
    significant: bool | None = None
    """Whether the interval excludes 0."""

    def with_interval(self, draws: Array, level: float) -> "Indirect":
        spread = Resampled.of(self.indirect, draws, level)
        excluded = spread.low > 0 or spread.high < 0
        return replace(
            self, std_error=spread.std_dev, conf_low=spread.low, conf_high=spread.high, significant=excluded
        )


@dataclass(frozen=True, eq=False, repr=False)
class Mediation(ModelResult):
    """`model` is that of the last equation, which has the mediators."""

    kind = "mediation"

    given: Model
    focus: str
    total: float
    total_p: float
    direct: float
    direct_p: float
    """Each p is that of the test that suits the rows, or NaN where that test is about another estimate."""
    paths: tuple[Indirect, ...]
    total_indirect: Indirect
    equations: Models
    """The response without the mediators, each mediator, and the response with them."""
    group: str | None
    """The column whose groups are drawn whole."""
    notes: tuple[Finding, ...]
    replications: int
    seed: int
    level: float

    @property
    def pattern(self) -> Literal["partial", "opposed", "direct_not_established"] | None:
        """How the direct effect stands to a significant indirect one. No test can show that it is 0."""
        if not self.total_indirect.significant or math.isnan(self.direct_p):
            return None
        if self.direct_p >= SIGNIFICANCE:
            return "direct_not_established"
        return "partial" if self.direct * self.total_indirect.indirect > 0 else "opposed"

    @property
    def described(self) -> Described:
        """With `correlations`, for a chapter's tables of the variables, which have the mediators too."""
        return described_sum(self.model).value()

    @property
    def correlations(self) -> Correlations:
        return correlations(self.model)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return distinct([*self.model.findings, *self.equations.models[-1].notes, *self.notes])

    def shown(self, figures: Collection[str]) -> Iterable[object]:
        return [self.equations]

    def content(self) -> dict[str, object]:
        effects = ("focus", "total", "total_p", "direct", "direct_p", "paths", "total_indirect", "pattern")
        figures = {name: getattr(self, name) for name in (*effects, "replications", "seed", "level", "group")}
        return {**figures, "equations": self.equations.models}


def mediation(
    model: Model,
    focus: str | Sequence[str] | None = None,
    mediators: str | Sequence[str] | None = None,
    *,
    replications: int = 5000,
    seed: int = 0,
    level: float = 0.95,
) -> Mediation:
    """The effect of `focus` on the response, as a direct effect and an indirect one through each mediator.

    The model's other terms are covariates in every equation. The `mediators` may be in its formula or not.
    All the equations are fitted by least squares, on the same rows and with any absorbed effects. An indirect
    effect's interval holds the central `level` of `replications` resamples, which are drawn from `seed`: of
    whole groups where there are groups. A series has no interval. None of this shows cause.
    """
    check_predictors(model)
    check_linear(model)
    replications, seed = checked_replications(replications), checked_integer("seed", seed, 0)
    level, typed = checked_level(level), [str(name) for name in names_listed(mediators)]
    (outcome := _with_mediators(model, typed)).check_least_squares()
    through = list(dict.fromkeys(_mediator(outcome, name) for name in typed))
    term = _focus(outcome, names_listed(focus), through)
    _check_estimable(outcome, [term, *through])
    fits = tuple(ols(each.as_sample) for each in _equations(outcome, through, model.whole))
    last, table = fits[-1].model, side_by_side(fits)
    total, *a, direct = (float(fit.slopes[fit.design.names.index(term)]) for fit in fits)
    total_p, direct_p = _p_of(term, table.stars[0]), _p_of(term, table.stars[-1])
    paths = _paths(
        fits[-1], term, dict(zip(through, a, strict=True)), total if total_p < SIGNIFICANCE else math.nan
    )
    clusters, notes = _clusters(last), [*distinct(each for fit in fits for each in shared_items(fit.design))]
    if last.structure.group and not outcome.structure.group:
        notes.append(UnnamedGroups(columns=[last.structure.group]))
    draws, found = _draws(last, [term, *through], clusters, replications, seed)
    if draws is not None:
        paths = [path.with_interval(each, level) for path, each in zip(paths, draws.T, strict=True)]
    effects = total, total_p, direct, direct_p, tuple(paths[:-1]), paths[-1]
    group, settings = clusters.column if clusters else None, (replications, seed, level)
    return Mediation(last, model, term, *effects, table, group, (*notes, *found), *settings)


def mediations_of(model: Model, options: StudyOptions) -> tuple[Mediation, ...]:
    """A study's: for each variable in focus that is no mediator, with the others among the covariates.

    Products of those variables are left out: the study tests them as moderation, in a model of their own.
    """
    if not (mediators := names_listed(options.mediators)):
        return ()
    kept, focus = options.candidates(model), names_listed(options.focus)
    known = [name for name in mediators if _has(model, name)]
    own = replace(options, focus=[*focus, *known]).focus_in(model)
    plain = [
        at for at, names in enumerate(kept.design.variables) if not names[1:] or set(names).isdisjoint(own)
    ]
    kept = kept.keep(plain) if 0 < len(plain) < len(kept.names) else kept
    each: list[Sequence[str]] = [(name,) for name in focus if name not in mediators]
    return tuple(mediation(kept, one, mediators, seed=options.seed) for one in each or [focus])


# Which terms are meant.


def _with_mediators(model: Model, mediators: Sequence[str]) -> Model:
    """The model of the terms that `model` has kept, and of those mediators that are not among them."""
    if not 0 < len(mediators) <= MAX_MEDIATORS:
        template = N_("Name from 1 to {limit} mediators with {option}.")
        raise OptionError("needs_mediators", template, limit=MAX_MEDIATORS, option=Option("mediators"))
    columns = {column.name for column in model.source.columns} if model.source else set()
    if both := [name for name in mediators if name in (model.response, *model.design.sources[-1])]:
        raise _two_roles(both[0])
    added = [quoted(name) if name in columns else name for name in mediators if not _has(model, name)]
    if not added and model.whole is model:
        return model
    return model.vary(formula=" + ".join([model.design.formula, *added]))


def _has(model: Model, name: str) -> bool:
    with suppress(FormulaError):
        return bool(columns_called(model, name))
    return False


def _mediator(model: Model, name: str) -> str:
    term = _one_term(model, name)
    parts = model.design.features[model.names.index(term)].parts
    if len(parts) > 1 or isinstance(parts[0], Level):
        raise _not_a_quantity(name)
    return term


def _focus(model: Model, named: Sequence[str], mediators: Sequence[str]) -> str:
    """It need not be named where there are no covariates."""
    named = named or [term for term in model.design.groups if term not in mediators]
    if len(named) != 1:
        template = N_("Name one variable whose effect the mediators may carry, with {option}.")
        raise OptionError("needs_focus", template, option=Option("focus"))
    if (term := _one_term(model, named[0])) in mediators:
        raise _two_roles(named[0])
    return term


def _one_term(model: Model, name: str) -> str:
    """The one column that is the effect of `name`. A level's column is its contrast with the baseline."""
    design, columns = model.design, columns_called(model, name)
    variables = {variable for at in columns for variable in design.variables[at]}
    held = [
        each for each, names in zip(design.features, design.variables, strict=True) if variables & set(names)
    ]
    if len({feature.group for feature in held}) > 1:
        raise FitError(
            "mediation_needs_one_term",
            N_(
                "'{name}' stands in several terms ({terms}), so it has no one effect for a mediation. Leave "
                "its powers and products out of the formula."
            ),
            name=name,
            terms=[feature.name for feature in held],
        )
    if len(columns) > 1:
        raise FitError(
            "mediation_needs_one_term",
            N_(
                "'{name}' has several categories. A mediator must be a quantity, and the focus may be one "
                "category against the baseline, as in {option}."
            ),
            name=name,
            option=Option("focus", model.names[columns[0]]),
        )
    return model.names[columns[0]]


def _two_roles(name: str) -> OptionError:
    template = N_("'{name}' cannot be a mediator and also the focus or the response.")
    return OptionError("mediator_has_two_roles", template, name=name)


def _not_a_quantity(name: str) -> FitError:
    return FitError(
        "mediation_needs_quantities",
        N_(
            "A mediation by least squares needs a response and mediators that are quantities, and '{name}' "
            "is a yes or a no, or a category."
        ),
        name=name,
    )


def _check_estimable(model: Model, terms: Sequence[str]) -> None:
    """Least squares drops the later column of an exact dependence, and another would take up its effect."""
    for name, at in zip(terms, model.positions(terms), strict=True):
        if name in in_dependences(model) or not model.independent.scaling.in_fit[at]:
            raise FitError(
                "mediation_not_estimable",
                N_(
                    "'{name}' is constant, or is fixed by the other terms or the absorbed effects, so it has "
                    "no effect of its own."
                ),
                name=name,
            )


# The equations.


def _equations(outcome: Model, mediators: Sequence[str], given: Model) -> list[Model]:
    """Each is a model in its own right, so that it is tested on its own terms. They agree on the rows."""
    design = outcome.design
    independent = outcome.structure.kind == "independent" and not clusters_of(outcome)
    before = design.subset(at for at, name in enumerate(design.names) if name not in mediators)
    lefts = [expression_of(design.features[at].parts[0]) for at in outcome.positions(mediators)]
    formulas = [replace(before, left=left).formula for left in (design.left, *lefts)]
    keywords = {}
    if independent and (group := _unnamed_groups(outcome, formulas[1:])):
        outcome = outcome.vary(group=group)
    elif independent and not plan_of(outcome).trend:
        keywords = {"time": "none"}  # Or a column that one equation does not use might be taken for groups.
    earlier = [outcome.vary(formula=formula, **keywords) for formula in formulas]
    *equations, _given = on_shared_rows([*earlier, outcome, given])
    if two_valued := [each.response for each in equations if each.has_two_values]:
        raise _not_a_quantity(two_valued[0])
    return equations


def _unnamed_groups(outcome: Model, formulas: Sequence[str]) -> str | None:
    """An unused column whose groups share the residuals of the response, or of a mediator."""
    unused = {each.column for each in outcome.groupings if len(each.labels) >= FEWEST_CLUSTERS}
    models = [outcome, *(outcome.vary(formula=formula) for formula in formulas)] if unused else []
    return next(
        (each.column for model in models for each in sharing(model).clusters if each.column in unused), None
    )


def _p_of(term: str, stars: Stars) -> float:
    return next((row.p_value for row in stars.terms if row.term == term and not row.own_row), math.nan)


def _paths(last: Fit, focus: str, a: Mapping[str, float], total: float) -> list[Indirect]:
    """Through each mediator, and then through all. `total` is NaN where it is too doubtful to be divided."""
    slopes = dict(zip(last.design.names, last.slopes.tolist(), strict=True))
    rows: list[tuple[str | None, float, float, float]] = [
        (name, first, slopes[name], first * slopes[name]) for name, first in a.items()
    ]
    rows.append((None, math.nan, math.nan, math.fsum(row[-1] for row in rows)))
    unit = float(last.model.spectrum.scaling.slope_units[last.design.names.index(focus)])

    def share(size: float) -> float:
        return size / total if 0 <= size / total <= 1 else math.nan

    return [Indirect(*row, standardized=row[-1] / unit, share=share(row[-1])) for row in rows]


# The bootstrap.


def _clusters(model: Model) -> Clusters | None:
    """The verdicts'. Independent rows are drawn by their absorbed levels if those are too many to refit."""
    if (clusters := clusters_of(model)) or sum(map(len, model.levels)) <= MAX_REFITTED_LEVELS:
        return clusters
    return clusters_of(model.vary(cluster=max(model.levels, key=len).name))


def _draws(
    model: Model, terms: Sequence[str], clusters: Clusters | None, replications: int, seed: int
) -> tuple[Array | None, list[Finding]]:
    """Resamples by paths, with their sum last, and any doubts. `terms` are the focus and the mediators."""
    if model.structure.kind == "series":
        return None, [IndirectUntested(reason="series")]
    if (plan := plan_of(model)).trend:
        return None, [IndirectUntested(reason="trending_rows")]
    own = model.positions(terms)
    covariates = [at for at in np.flatnonzero(model.independent.scaling.in_fit).tolist() if at not in own]
    rows = model.all_rows().with_terms([*covariates, *own])
    groups = clusters.codes_of(rows) if clusters else None
    count = math.inf if groups is None else int(np.count_nonzero(np.bincount(groups)))
    if count < FEWEST_CLUSTERS or not plan.tests:
        return None, [IndirectUntested(reason="few_groups" if count < FEWEST_CLUSTERS else "no_test")]
    draws, found = indirect_draws(rows, len(own) - 1, groups, replications, seed), list[Finding]()
    if count < ENOUGH_GROUPS:
        found.append(FewGroupsResampled(groups=int(count)))
    if skipped := int(np.isnan(draws[:, 0]).sum()):
        found.append(ResamplesSkipped(count=skipped, total=replications))
    return np.column_stack([draws, draws.sum(axis=1)]), found
