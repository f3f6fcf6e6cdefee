"""One verdict for each variable, from the test that suits the rows, in the model with all its terms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.inference import (
    FewGroups,
    LaggedResponse,
    NoTest,
    NoVerdict,
    SeasonsLeftOut,
    TrendingRows,
    TwoGroups,
)
from ridgelab.inference import reading
from ridgelab.inference.basis import MIN_DF, Basis, Outcome, Test, orthogonal_part
from ridgelab.inference.clusters import ClusterTest
from ridgelab.inference.sandwich import WaldTest
from ridgelab.inference.series import SeriesTest
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import f_upper
from ridgelab.numerics.significance import SIGNIFICANCE

TestName = Literal["series", "cluster", "robust"]
Unusual = Literal["lagged_response", "two_groups", "few_groups", "trending_rows"]
Verdict = Literal["holds", "classical_only", "no_evidence"]


@dataclass(frozen=True)
class VariableTest:
    """The joint test of all the terms that hold a column of the data. NaN or None is what does not exist."""

    variable: str
    terms: tuple[str, ...]
    test: TestName
    p_value: float = np.nan
    significant: bool | None = None
    verdict: Verdict | None = None
    reason: NoTest | Unusual | None = None
    """Why there is no test, or why it is not the usual one for such rows."""
    classical_p: float = np.nan
    classical_f: float = np.nan
    df: int = 0
    """How many of the terms least squares estimates: the numerator's degrees of freedom in `classical_f`."""
    df_residual: float = np.nan
    """The denominator's."""
    test_df: float = np.nan
    """The denominator's degrees of freedom in the verdict's test."""
    estimates: tuple[float, ...] = ()
    """That test's own coefficient for each of `terms`."""


def variable_tests(model: Model) -> tuple[VariableTest, ...]:
    """In the order of the formula."""
    return model.remembered("variable_tests", lambda: _variable_tests(model))


def term_p_values(model: Model) -> Array | None:
    """The p of the verdicts' test for each column of the design, or None for independent rows."""
    if model.structure.kind == "independent":
        return None

    def compute() -> Array:
        subjects = [_Subject(names, (index,)) for index, names in enumerate(model.design.variables)]
        return np.array([row.p_value for row in _tested(model, subjects)])

    return model.remembered("term_p_values", compute)


def joint_test(model: Model, columns: Sequence[int]) -> VariableTest:
    """The verdicts' test that the coefficients of these columns of the design are all zero."""
    variables = dict.fromkeys(name for index in columns for name in model.design.variables[index])
    return _tested(model, [_Subject(tuple(variables), tuple(columns))])[0]


def name_of_test(model: Model) -> TestName:
    """The test that gives this model's verdicts."""
    return _plan(model).name


def verdict_findings(model: Model) -> tuple[Finding, ...]:
    """Where the test is not the usual one, and which variables have none."""
    untested: dict[NoTest, list[str]] = defaultdict(list)
    for row in (rows := variable_tests(model)):
        if row.significant is None:
            untested[row.reason].append(row.variable)  # type: ignore[index]
    plan, tested = _plan(model), [row for row in rows if row.significant is not None]
    about_the_test = plan.findings if tested else ()
    if plan.also is not None:
        about_the_test += (
            TrendingRows(evenly_spaced=[row.variable for row in tested if row.reason is None]),
        )
    return (*about_the_test, *(NoVerdict(variables=names, reason=why) for why, names in untested.items()))


@dataclass(frozen=True)
class _Subject:
    """What is tested: some columns of the design, and the columns of the data that they are about."""

    variables: tuple[str, ...]
    columns: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class _Plan:
    name: TestName
    test: Test | None
    reason: NoTest | Unusual | None = None
    findings: tuple[Finding, ...] = ()
    also: SeriesTest | None = None
    """A second test that a verdict must pass, wherever it exists."""


def _plan(model: Model) -> _Plan:
    return model.remembered("verdict_plan", lambda: _planned(model))


def _planned(model: Model) -> _Plan:
    kind, groups = model.structure.kind, reading.group_count(model)
    name: TestName = "robust" if kind == "independent" else "series" if kind == "series" else "cluster"
    if not model.has_least_squares:
        return _Plan(name, None, "no_least_squares")
    if model.independent.df_residual < MIN_DF:
        return _Plan(name, None, "too_few_rows")
    if not model.independent.residual_share:
        return _Plan(name, None, "exact_fit")
    if kind == "independent":
        return _for_independent_rows(model)
    if groups > 2:
        return _for_groups(reading.cluster_test(model, by_period=True))
    if kind == "groups":
        return _Plan(name, None, "too_few_groups")
    if groups == 2:
        if (test := reading.two_group_test(model)) is None:
            return _Plan(name, None, "too_few_groups")
        return _for_series(model, test, "two_groups", TwoGroups(group=model.structure.group or ""))
    series = reading.series(model)
    if series.lagged_response:
        lagged = LaggedResponse(terms=[model.names[index] for index in series.lagged_response])
        return _Plan("robust", _hc3_test(model), "lagged_response", (lagged,))
    return _for_series(model, series.test, None)


def _hc3_test(model: Model) -> WaldTest:
    return WaldTest(reading.robust_sums(model).hc3, model.independent.df_residual)


def _for_independent_rows(model: Model) -> _Plan:
    plan = _Plan("robust", _hc3_test(model))
    if model.structure.stated or model.weighting.frequencies:
        return plan
    if reading.robust_sums(model).follows_row_order(Basis.of(model)) and not model.has_row_names:
        series = reading.series(model)
        if not series.lagged_response and series.test.df >= MIN_DF and not series.test.exact:
            return replace(plan, also=series.test)
    return plan


def _for_groups(test: ClusterTest) -> _Plan:
    if test.df_residual < MIN_DF:
        return _Plan("cluster", None, "too_few_rows")
    if test.groups < 3:
        return _Plan("cluster", None, "too_few_groups")
    if test.exact:
        return _Plan("cluster", None, "exact_fit")
    if test.overfitted:
        return _Plan("cluster", test.jackknifed(), "few_groups", (FewGroups(groups=test.groups),))
    return _Plan("cluster", test)


def _for_series(model: Model, test: SeriesTest, reason: Unusual | None, *findings: Finding) -> _Plan:
    if test.df < MIN_DF:
        return _Plan("series", None, "too_few_rows")
    if test.exact:
        return _Plan("series", None, "exact_fit")
    if model.structure.seasons > 1 and not test.seasonal:
        findings += (SeasonsLeftOut(seasons=model.structure.seasons),)
    return _Plan("series", test, reason, findings)


def _variable_tests(model: Model) -> tuple[VariableTest, ...]:
    holding = defaultdict(list)
    for index, names in enumerate(model.design.variables):
        for name in names:
            holding[name].append(index)
    return _tested(model, [_Subject((name,), tuple(columns)) for name, columns in holding.items()])


def _tested(model: Model, subjects: Sequence[_Subject]) -> tuple[VariableTest, ...]:
    plan = _plan(model)
    rows = [
        VariableTest(
            variable=subject.variables[0],
            terms=tuple(model.names[index] for index in subject.columns),
            test=plan.name,
            reason=plan.reason,
            estimates=(np.nan,) * len(subject.columns),
        )
        for subject in subjects
    ]
    if not model.has_least_squares:
        return tuple(rows)
    basis = Basis.of(model)
    hypotheses = [basis.hypothesis(subject.columns) for subject in subjects]
    rows = [_with_classical(row, basis, contrasts) for row, contrasts in zip(rows, hypotheses, strict=True)]
    if plan.test is None:
        return tuple(rows)
    parts = [_testable(model, plan.test, *pair) for pair in zip(subjects, hypotheses, strict=True)]
    outcomes, estimates = _outcomes(plan.test, parts, basis), _estimates(plan.test, basis)
    if plan.name == "robust":
        outcomes = [
            _weaker(own, Outcome(row.classical_p, row.df_residual))
            for own, row in zip(outcomes, rows, strict=True)
        ]
    if plan.also is not None:
        second = [_testable(model, plan.also, *pair) for pair in zip(subjects, hypotheses, strict=True)]
        outcomes = list(map(_weaker, outcomes, _outcomes(plan.also, second, basis)))
        rows = [
            row if isinstance(part, str) else replace(row, reason="trending_rows")
            for row, part in zip(rows, second, strict=True)
        ]
    return tuple(
        _judged(replace(row, estimates=tuple(estimates[list(subject.columns)].tolist())), part, outcome)
        for row, subject, part, outcome in zip(rows, subjects, parts, outcomes, strict=True)
    )


def _with_classical(row: VariableTest, basis: Basis, contrasts: Array) -> VariableTest:
    size, df, variance = contrasts.shape[1], basis.spectrum.df_residual, basis.spectrum.variance
    f = float(np.mean((basis.coordinates @ contrasts) ** 2)) / variance if size and variance else np.nan
    return replace(row, classical_f=f, classical_p=float(f_upper(f, size, df)), df=size, df_residual=df)


def _testable(model: Model, test: Test, subject: _Subject, contrasts: Array) -> Array | NoTest:
    """As much of a hypothesis as the test can tell from time and the groups, or why there is none."""
    structure = model.structure
    if not contrasts.size:
        return "aliased"
    if structure.in_time and set(subject.variables) <= set(structure.wanted):
        return "function_of_time"
    if subject.variables == (structure.group,):
        return "defines_groups"
    part = orthogonal_part(contrasts, test.absorbed)
    # In one series, a variable with any term that is a trend or a season is another name for time.
    needed = contrasts.shape[1] if structure.group is None and model.intercept else 1
    if part.shape[1] < needed:
        constant_gap = isinstance(test, SeriesTest) and structure.group is not None
        return "too_few_groups" if constant_gap else "function_of_time"
    if isinstance(test, ClusterTest) and not test.testable(part).size:
        return "rests_on_one_group"
    return part


def _outcomes(test: Test, parts: Sequence[Array | NoTest], basis: Basis) -> list[Outcome]:
    outcomes = iter(test.outcomes([part for part in parts if not isinstance(part, str)], basis.coordinates))
    return [Outcome() if isinstance(part, str) else next(outcomes) for part in parts]


def _estimates(test: Test, basis: Basis) -> Array:
    estimates = basis.slopes + basis.to_coefficients[1:] @ test.shift
    known = [
        orthogonal_part(basis.hypothesis([index]), test.absorbed).size > 0 for index in range(len(estimates))
    ]
    return np.where(known, estimates, np.nan)


def _weaker(first: Outcome, second: Outcome) -> Outcome:
    """The one with the larger p, or the one that exists."""
    return first if first.p_value >= second.p_value or np.isnan(second.p_value) else second


def _judged(row: VariableTest, part: Array | NoTest, outcome: Outcome) -> VariableTest:
    if isinstance(part, str):
        return replace(row, reason=part)
    if np.isnan(outcome.p_value):
        return replace(row, reason="too_few_groups")
    significant = outcome.p_value < SIGNIFICANCE
    verdict: Verdict = (
        "holds" if significant else "classical_only" if row.classical_p < SIGNIFICANCE else "no_evidence"
    )
    return replace(row, p_value=outcome.p_value, test_df=outcome.df, significant=significant, verdict=verdict)
