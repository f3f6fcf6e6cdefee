"""The model within each subgroup, and the test of whether a variable's effect differs between them.

Subgroups that share no cluster and no stretch of time have independent estimates b, each with the standard
error s and the degrees of freedom of its own test. Alexander and Govern's (1994) test compares k of them:

    b̄ = Σ(b/s²)/Σ(1/s²),   z = the normal deviate with the tail area of t = (b − b̄)/s,   Σz² ~ χ²(k − 1).

It lets the variances differ, as Welch's test does, and keeps its level better where many subgroups have few
clusters each. A variable with several terms has the least of their p, times their number (Bonferroni).

Other subgroups are not independent. They are compared by the verdicts' test of the products, in one model in
which every term and every absorbed effect has a product with the subgroup.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ridgelab.common.errors import FitError, LimitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.inference import UnnamedGroups
from ridgelab.findings.subgroups import RowsInNoSubgroup, SubgroupsLeftOut
from ridgelab.fitting.fit import Fit
from ridgelab.inference.basis import MIN_DF
from ridgelab.inference.clustering import clusters_of
from ridgelab.inference.estimates import term_tests
from ridgelab.inference.plan import plan_of
from ridgelab.inference.verdicts import joint_test
from ridgelab.model import Model, check_predictors
from ridgelab.model.division import Division
from ridgelab.model.formula.tree import Name, quoted
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.sums import RowSum
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper, t_critical, t_two_sided
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.study.side_by_side.models import Models, side_by_side, unshrunken_fit
from ridgelab.study.standings import Standing, in_dependences, standings, variables_in

MAX_SUBGROUPS = 20
"""A column with more values than this is refused as `by`."""


@dataclass(frozen=True, eq=False)
class Subgroup:
    level: str
    fit: Fit
    confounded: tuple[str, ...]
    """The terms whose coefficients do not mean what they do elsewhere, as when a factor has no baseline."""


@dataclass(frozen=True)
class SubgroupTest:
    """Of whether one variable has the same coefficients in all the subgroups. NaN where there is none."""

    variable: str
    p_value: float
    test: str
    """"alexander_govern", or else the verdicts' test of the products."""
    levels: tuple[str, ...]
    """The subgroups that were compared."""

    @property
    def differs(self) -> bool:
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True, eq=False)
class Subgroups:
    column: str
    rows: tuple[Subgroup, ...]
    tests: tuple[SubgroupTest, ...]
    table: Models
    standings: tuple[Standing, ...]
    findings: tuple[Finding, ...]


def subgroup_tables(found: Subgroups | None) -> dict[str, object]:
    """The keys of a study's JSON."""
    if found is None:
        return {"subgroups": None, "subgroup_tests": None}
    rows = [
        {**vars(row), "stars": stars, "standings": [each for each in found.standings if each.model == at]}
        for at, (row, stars) in enumerate(zip(found.rows, found.table.stars, strict=True), 1)
    ]
    return {"subgroups": rows, "subgroup_tests": found.tests}


def rows_sum(model: Model) -> RowSum[NDArray[np.int64]]:
    """The number of each row used, and below those the cluster of each, if there are clusters."""
    clusters = clusters_of(model)
    columns = (row_numbers, *([clusters.codes_of] if clusters else []))
    return RowSum(
        model, Subgroups, lambda piece: [np.array([of(piece.rows) for of in columns])], finish=np.hstack
    )


def subgroups(model: Model, by: str, subjects: Sequence[str], errors: str | None) -> Subgroups:
    """The `subjects` are the variables whose sign and verdict are followed. All are tested."""
    used = rows_sum(model).value()[0]
    unnamed = (each.columns for each in plan_of(model).findings if isinstance(each, UnnamedGroups))
    groupings = [each for name in chain(*unnamed) for each in model.groupings if each.column == name]
    division = Division(model, by, used, groupings)
    grouping, column = division.grouping, division.grouping.column
    present = np.unique(grouping.codes[~grouping.blank]).tolist()
    if len(present) > MAX_SUBGROUPS:
        raise LimitError(
            "too_many_subgroups",
            N_(
                "'{column}' has {count} values, and {option} takes at most {limit}. Make coarser groups, as "
                "with {example}."
            ),
            column=column,
            count=len(present),
            option=Option("by"),
            limit=MAX_SUBGROUPS,
            example=Option("define", f"high = {quoted(column)} > 10"),
        )
    terms = _terms_apart_from(model, column)
    found = {code: _subgroup(model, division, code, terms, errors) for code in present}
    fitted = {code: row for code, row in found.items() if row}
    if len(rows := tuple(fitted.values())) < 2:
        template = N_(
            "{option} needs two subgroups with enough rows and variation for the model. Of the values "
            "of '{column}', {fitted} of {count} have them."
        )
        details: dict[str, object] = {"column": column, "fitted": len(rows), "count": len(present)}
        if model.absorbed:
            details["none"] = Option("absorb", "none")
            template = N_(
                "{option} needs two subgroups with enough rows and variation within the fixed effects. Of "
                "the values of '{column}', {fitted} of {count} have them. Make coarser groups, or give "
                "{none}."
            )
        raise OptionError("too_few_subgroups", template, option=Option("by"), **details)
    compared = np.isin(grouping.codes, list(fitted))
    variables = [name for name in variables_in(rows[0].fit.model) if name != column]
    if _are_independent(model, grouping.codes, compared):
        tests = tuple(_by_estimates(name, rows) for name in variables)
    else:
        levels = tuple(row.level for row in rows)
        tests = tuple(_by_products(model, terms, column, used[~compared], variables, levels))
    findings: list[Finding] = []
    if blank := int(grouping.blank.sum()):
        findings.append(RowsInNoSubgroup(column=column, count=blank))
    if left_out := [grouping.labels[code] for code in present if code not in fitted]:
        findings.append(SubgroupsLeftOut(levels=left_out))
    fits = [row.fit for row in rows]
    followed = [
        Standing(each.variable, each.model)
        if set(each.terms) <= set(rows[each.model - 1].confounded)
        else each
        for each in standings(fits, [name for name in subjects if name != column], model)
    ]
    table = side_by_side(fits, named=range(len(fits)) if errors else ())
    return Subgroups(column, rows, tests, table, tuple(followed), tuple(findings))


def _terms_apart_from(model: Model, column: str) -> list[int]:
    """Within a subgroup its own column is constant, and its product with a term is that term again."""
    held = list(map(frozenset, model.design.variables))
    spare = {frozenset(), *held}
    return [at for at, names in enumerate(held) if column not in names or names - {column} not in spare]


def _subgroup(
    model: Model, division: Division, code: int, terms: Sequence[int], errors: str | None
) -> Subgroup | None:
    """None if its rows cannot be fitted and tested."""
    with suppress(FitError):
        part = division.part(code)
        part = part if len(terms) == len(part.names) else part.keep(terms)
        check_predictors(part)
        if part.independent.df_residual >= MIN_DF:
            everywhere = set(in_dependences(model.keep(terms)))
            confounded = tuple(name for name in in_dependences(part) if name not in everywhere)
            return Subgroup(division.grouping.labels[code], unshrunken_fit(part, errors), confounded)
    return None


def _are_independent(model: Model, codes: NDArray[np.intp], compared: NDArray[np.bool_]) -> bool:
    """Whether no cluster has rows in two of the subgroups, and each has a stretch of time to itself."""
    plan, places = plan_of(model), model.places
    if plan.name == "cluster" and clusters_of(model):
        clusters = rows_sum(model).value()[1, compared]
        return len(np.unique(clusters * (codes.max() + 1) + codes[compared])) == len(np.unique(clusters))
    if plan.name == "cluster" or model.structure.kind == "panel":  # Unnamed groups, or two units.
        return False
    if model.structure.kind == "series" or plan.trend:
        order = slice(None) if places is None or places.periods is None else np.argsort(places.periods)
        in_turn = codes[order][compared[order]]
        return len(np.flatnonzero(np.diff(in_turn))) < len(np.unique(in_turn))
    return True


def _by_estimates(variable: str, rows: Sequence[Subgroup]) -> SubgroupTest:
    design, p_values, levels = rows[0].fit.design, [], set[str]()
    for at in (at for at, names in enumerate(design.variables) if variable in names):
        each = {
            row.level: _tested(row.fit.model, at) for row in rows if design.names[at] not in row.confounded
        }
        if len(known := {level: own for level, own in each.items() if np.isfinite(own[1])}) > 1:
            p_values.append(_alexander_govern(*np.transpose(list(known.values()))))
            levels.update(known)
    p_value = min(min(p_values) * len(p_values), 1.0) if p_values else math.nan
    return SubgroupTest(
        variable, p_value, "alexander_govern", tuple(row.level for row in rows if row.level in levels)
    )


def _tested(model: Model, column: int) -> tuple[float, float, float]:
    """A coefficient, its standard error and df. The error is read off its 95% interval."""
    found = term_tests(model).estimates.at([column + 1])
    df, half = float(found.df[0]), float(found.high[0] - found.low[0]) / 2
    return float(found.estimate[0]), half / t_critical(1 - SIGNIFICANCE, df), df


def _alexander_govern(estimates: Array, errors: Array, df: Array) -> float:
    statistics = (estimates - np.average(estimates, weights=(errors.min() / errors) ** 2)) / errors
    deviates = special.ndtri(t_two_sided(statistics, df) / 2)
    return chi2_upper(deviates @ deviates, len(estimates) - 1)


def _by_products(
    model: Model,
    terms: Sequence[int],
    column: str,
    left_out: NDArray[np.int64],
    variables: Sequence[str],
    levels: tuple[str, ...],
) -> Iterator[SubgroupTest]:
    design = model.design.subset(terms)
    right = replace(design, left=Name("y")).formula.removeprefix("y ~ ")
    left = design.formula.removesuffix(f" ~ {right}")
    absorb = [f"{name}:{column}" for name in model.absorbed]
    crossed = model.vary(
        formula=f"{left} ~ ({right}) * factor({quoted(column)})", absorb=absorb or model.spec.absorb
    )
    crossed = crossed.without_rows(np.intersect1d(left_out, rows_sum(crossed).value()[0])).as_sample
    for name in variables:
        products = [at for at, names in enumerate(crossed.design.variables) if {name, column} <= set(names)]
        test = joint_test(crossed, products)
        yield SubgroupTest(name, test.p_value, test.test, () if math.isnan(test.p_value) else levels)
