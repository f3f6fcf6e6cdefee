"""Which tests suit the rows. A verdict, and each value outside an interval, must be rejected by them all."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.inference import (
    ClusteredBy,
    ClustersSplitUnits,
    FewGroups,
    LaggedResponse,
    NoPeriodEffects,
    NoTest,
    NoVerdict,
    SeasonsLeftOut,
    SuggestedControls,
    TwoGroups,
    UnnamedGroups,
)
from ridgelab.inference import reading
from ridgelab.inference.basis import MIN_DF, Basis, Test
from ridgelab.inference.clustering import clusters_of
from ridgelab.inference.clusters import ClusterTest
from ridgelab.inference.likelihood import likelihood_test
from ridgelab.inference.sandwich import WaldTest
from ridgelab.inference.series import SeriesTest
from ridgelab.inference.unnamed_groups import sharing
from ridgelab.model import Model
from ridgelab.model.linearized import Linearized, linearized
from ridgelab.model.problem.sums import summed

TestName = Literal["series", "cluster", "robust", "wald", "firth"]
Unusual = Literal["lagged_response", "two_groups", "few_groups", "trending_rows", "unnamed_groups"]


@dataclass(frozen=True, eq=False)
class Plan:
    name: TestName
    tests: tuple[Test, ...] = ()
    """The first decides what can be tested, and the others count wherever they exist."""
    reason: NoTest | Unusual | None = None
    findings: tuple[Finding, ...] = ()
    trend: SeriesTest | None = None
    """The one of `tests` that is there because rows with no time look like a series."""
    of_time: frozenset[str] = frozenset()
    """What varies with time alone where no periods are absorbed. The units are no replicates of it."""


def plan_of(model: Model) -> Plan:
    return model.remembered(Plan, lambda: _planned(linearized(model)))


def untestable(model: Model, variables: tuple[str, ...]) -> NoTest | None:
    """Why a term in these variables has no test, if they are the very time or groups that it allows for."""
    structure = model.structure
    if structure.in_time and set(variables) <= {*structure.wanted, *plan_of(model).of_time}:
        return "function_of_time"
    return "defines_groups" if variables == (structure.group,) else None


def clusters_suffice(model: Model) -> bool:
    """Whether clustered errors leave a verdict nothing to warn of, unless the response is lagged."""
    structure = model.structure
    if structure.kind != "panel":
        return not structure.in_time
    by_period = structure.time is not None and set(structure.wanted) <= set(model.absorbed)
    return by_period and reading.group_count(model) > 2


def cautions(model: Model) -> list[Finding]:
    """What a single fit of a panel must say too, since it is about the coefficients themselves."""
    if (plan := plan_of(model)).reason == "nickell_bias":
        variables = dict.fromkeys(name for names in model.design.variables for name in names)
        return [NoVerdict(variables=list(variables), reason="nickell_bias")]
    return [found for found in plan.findings if isinstance(found, NoPeriodEffects)]


def _planned(model: Model) -> Plan:
    kind, clustered = model.structure.kind, clusters_of(model) is not None
    name: TestName = "series" if kind == "series" else "cluster" if clustered else "robust"
    if not model.has_least_squares:
        return Plan(name, reason="no_least_squares")
    if model.independent.df_residual < MIN_DF:
        return Plan(name, reason="too_few_rows")
    if not model.independent.residual_share:
        return Plan(name, reason="exact_fit")
    if isinstance(model, Linearized):
        return _for_likelihood(model, name)
    if name == "robust":
        return _for_independent_rows(model)
    if name == "cluster":
        return _for_panel(model) if kind == "panel" else _for_clusters(model)
    series = reading.series(model)
    if series.lagged_response:
        lagged = LaggedResponse(terms=[model.names[index] for index in series.lagged_response])
        return Plan("robust", _robust_tests(model), "lagged_response", (lagged,))
    return _for_series(model, series.test, None)


def _for_likelihood(model: Linearized, name: TestName) -> Plan:
    """Weights may be sampling weights, which need HC3 too. Separated rows have next to no residuals, so
    with Firth's fit the cluster test alone would be too sure."""
    own, firth = likelihood_test(model), model.about.firth
    if name == "series":
        return Plan(name, reason="yes_no_series")
    if name == "robust" and (model.weighting.weights or model.weighting.sampling):
        return _with_unnamed_groups(model, Plan(name, (own, _robust_tests(model)[0])))
    if name == "robust":
        return _with_unnamed_groups(model, Plan("firth" if firth else "wald", (own,)))
    if reading.has_two_units(model):
        return Plan(name, reason="too_few_groups")
    plan = _for_panel(model) if model.structure.kind == "panel" else _for_clusters(model)
    return replace(plan, tests=(*plan.tests, own)) if firth and plan.tests else plan


def _for_panel(model: Model) -> Plan:
    """A unit's mean holds the errors that its lagged responses follow, so taking it out biases the slopes."""
    summed(reading.sums_for_tests(model))  # In one pass.
    layout, unit = reading.layout_sum(model).value(), model.structure.group or ""
    if layout.lagged_response and layout.unit_effects:
        return Plan("cluster", reason="nickell_bias")
    if reading.has_two_units(model):
        if layout.lagged_response:
            return Plan("cluster", reason="too_few_groups")
        return _for_series(model, reading.two_group_test(model), "two_groups", TwoGroups(group=unit))
    plan, found = _for_clusters(model), list[Finding]()
    if not layout.nested:
        found.append(ClustersSplitUnits(unit=unit))
    if model.absorbed and not layout.period_effects:
        found.append(NoPeriodEffects(absorbed=[*model.absorbed], time=[*model.structure.wanted]))
        plan = replace(plan, of_time=reading.variables_of_time(model))
    return replace(plan, findings=(*plan.findings, *found))


def _for_clusters(model: Model) -> Plan:
    test, clusters = reading.cluster_sum(model, by_period=True).value(), clusters_of(model)
    plan = _for_groups(test)
    if clusters is None or clusters.column == model.structure.group:
        return plan
    return replace(plan, findings=(ClusteredBy(column=clusters.column, groups=test.groups), *plan.findings))


def _robust_tests(model: Model) -> tuple[Test, ...]:
    """HC3, and the classical test."""
    spectrum, hc3 = model.independent, reading.robust_sum(model).value().hc3
    return tuple(WaldTest(each, spectrum.df_residual) for each in (hc3, spectrum.variance * np.eye(len(hc3))))


def _for_independent_rows(model: Model) -> Plan:
    """Rows that are only guessed to be independent must also pass the test of what they look like."""
    plan, trend = _with_unnamed_groups(model, Plan("robust", _robust_tests(model))), _trend_test(model)
    return replace(plan, tests=(*plan.tests, trend), trend=trend) if trend else plan


def _with_unnamed_groups(model: Model, plan: Plan) -> Plan:
    shared = sharing(model)
    if shared.clusters:
        first, *others = map(_for_groups, reading.cluster_tests(model, shared.clusters))
        found = UnnamedGroups(columns=[each.column for each in shared.clusters])
        if first.tests:
            tests = (*first.tests, *(test for each in others for test in each.tests), *plan.tests)
            plan = Plan("cluster", tests, first.reason or "unnamed_groups", (found, *first.findings))
    if shared.controls:
        suggested = SuggestedControls(columns=[each.column for each in shared.controls])
        plan = replace(plan, findings=(*plan.findings, suggested))
    return plan


def _trend_test(model: Model) -> SeriesTest | None:
    """The series test, where rows with no time and no names follow their order."""
    if model.structure.stated or model.weighting.frequencies:
        return None
    if not reading.robust_sum(model).value().follows_row_order(Basis.of(model)) or model.has_row_names:
        return None
    series = reading.series(model)
    return series.test if not series.lagged_response and series.test.has_errors else None


def _for_groups(test: ClusterTest) -> Plan:
    if test.groups < 3:
        return Plan("cluster", reason="too_few_groups")
    if test.df_residual < MIN_DF:
        return Plan("cluster", reason="too_few_rows")
    if test.exact:
        return Plan("cluster", reason="exact_fit")
    if test.overfitted:
        return Plan("cluster", (test.jackknifed(),), "few_groups", (FewGroups(groups=test.groups),))
    return Plan("cluster", (test,))


def _for_series(model: Model, test: SeriesTest, reason: Unusual | None, *findings: Finding) -> Plan:
    if test.df < MIN_DF:
        return Plan("series", reason="too_few_rows")
    if test.exact:
        return Plan("series", reason="exact_fit")
    if model.structure.seasons > 1 and not test.seasonal:
        findings += (SeasonsLeftOut(seasons=model.structure.seasons),)
    return Plan("series", (test,), reason, findings)
