"""One verdict for each variable, from the test that suits the rows, in the model with all its terms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeGuard, get_args

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.inference import NoTest, NoVerdict, TrendingRows
from ridgelab.inference.basis import Basis, Outcome, Test, orthogonal_part
from ridgelab.inference.clusters import ClusterTest
from ridgelab.inference.estimates import term_tests
from ridgelab.inference.likelihood import likelihood_test
from ridgelab.inference.plan import TestName, Unusual, plan_of, untestable
from ridgelab.inference.series import SeriesTest
from ridgelab.model import Model
from ridgelab.model.linearized import Linearized, linearized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import f_upper
from ridgelab.numerics.significance import SIGNIFICANCE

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
    """With "classical_only", the classical test is significant, and the test that suits the rows is not."""
    reason: NoTest | Unusual | None = None
    """Why there is no test, or why it is not the usual one for such rows."""
    classical_p: float = np.nan
    """That of the classical F test, which takes the errors as independent and of equal variance."""
    classical_f: float = np.nan
    df: int = 0
    """How many of the terms least squares estimates: the numerator's degrees of freedom in `classical_f`."""
    df_residual: float = np.nan
    """The denominator's."""
    test_df: float = np.nan
    """The denominator's degrees of freedom in the verdict's test."""
    test_f: float = np.nan
    """Its F, where it has one statistic."""


def variable_tests(model: Model) -> tuple[VariableTest, ...]:
    """In the order of the formula."""
    return model.remembered("variable_tests", lambda: _variable_tests(model))


def joint_test(model: Model, columns: Sequence[int]) -> VariableTest:
    """The verdicts' test that the coefficients of these columns of the design are all zero."""
    variables = dict.fromkeys(name for index in columns for name in model.design.variables[index])
    return _tested(model, [_Subject(tuple(variables), tuple(columns))])[0]


def verdict_findings(model: Model) -> tuple[Finding, ...]:
    """Where the test is not the usual one, and which variables have none."""
    rows, untested = variable_tests(model), defaultdict[NoTest, list[str]](list)
    for row in rows:
        if row.significant is None and _is_no_test(row.reason):
            untested[row.reason].append(row.variable)
    plan, tested = plan_of(model), [row for row in rows if row.significant is not None]
    about_the_test = list(plan.findings) if tested else []
    if plan.trend is not None:
        evenly_spaced = [row.variable for row in tested if row.reason is None]
        about_the_test.append(TrendingRows(evenly_spaced=evenly_spaced))
    return (*about_the_test, *(NoVerdict(variables=names, reason=why) for why, names in untested.items()))


def _is_no_test(reason: NoTest | Unusual | None) -> TypeGuard[NoTest]:
    return reason in get_args(NoTest)


class _Subject(NamedTuple):
    """What is tested: some columns of the design, and the columns of the data that they are about."""

    variables: tuple[str, ...]
    columns: tuple[int, ...]


def _variable_tests(model: Model) -> tuple[VariableTest, ...]:
    holding = defaultdict(list)
    for index, names in enumerate(model.design.variables):
        for name in names:
            holding[name].append(index)
    return _tested(model, [_Subject((name,), tuple(columns)) for name, columns in holding.items()])


def _tested(model: Model, subjects: Sequence[_Subject]) -> tuple[VariableTest, ...]:
    plan = plan_of(model)
    rows = [
        VariableTest(
            variable=subject.variables[0],
            terms=tuple(model.names[index] for index in subject.columns),
            test=plan.name,
            reason=plan.reason,
        )
        for subject in subjects
    ]
    if not model.has_least_squares:
        return tuple(rows)
    basis = Basis.of(model)
    hypotheses = [basis.hypothesis(subject.columns) for subject in subjects]
    rows = [_with_classical(row, model, contrasts) for row, contrasts in zip(rows, hypotheses, strict=True)]
    if not plan.tests:
        return tuple(rows)
    return tuple(_judged(model, *each) for each in zip(rows, subjects, hypotheses, strict=True))


def _with_classical(row: VariableTest, model: Model, contrasts: Array) -> VariableTest:
    """For a logistic fit, that is the test of its likelihood."""
    basis = Basis.of(model)
    if isinstance(working := linearized(model), Linearized):
        (own,) = likelihood_test(working).outcomes([contrasts], basis.coordinates)
        return replace(row, classical_f=own.f, classical_p=own.p_value, df=own.size, df_residual=own.df)
    size, df, variance = contrasts.shape[1], basis.spectrum.df_residual, basis.spectrum.variance
    f = float(np.mean((basis.coordinates @ contrasts) ** 2)) / variance if size and variance else np.nan
    return replace(row, classical_f=f, classical_p=float(f_upper(f, size, df)), df=size, df_residual=df)


def _testable(model: Model, test: Test, subject: _Subject, contrasts: Array) -> Array | NoTest:
    """As much of a hypothesis as the test can tell from time and the groups, or why there is none."""
    structure = model.structure
    if not contrasts.size:
        absorbed = model.effects is not None and set(subject.columns) <= model.effects.explaining().keys()
        return "absorbed" if absorbed else "aliased"
    if reason := untestable(model, subject.variables):
        return reason
    part = orthogonal_part(contrasts, test.absorbed)
    # In one series, a variable with any term that is a trend or a season is another name for time.
    needed = contrasts.shape[1] if structure.group is None and model.intercept else 1
    if part.shape[1] < needed:
        constant_gap = isinstance(test, SeriesTest) and structure.group is not None
        return "too_few_groups" if constant_gap else "function_of_time"
    if isinstance(test, ClusterTest) and not test.testable(part).size:
        return "rests_on_one_group"
    return part


def _judged(model: Model, row: VariableTest, subject: _Subject, contrasts: Array) -> VariableTest:
    plan = plan_of(model)
    parts = {test: _testable(model, test, subject, contrasts) for test in plan.tests}
    if isinstance(reason := parts[plan.tests[0]], str):
        return replace(row, reason=reason)
    possible = {test: part for test, part in parts.items() if not isinstance(part, str)}
    outcome = _outcome(model, subject, possible)
    if np.isnan(outcome.p_value):
        return replace(row, reason="too_few_groups")
    significant = outcome.p_value < SIGNIFICANCE
    verdict: Verdict = (
        "holds" if significant else "classical_only" if row.classical_p < SIGNIFICANCE else "no_evidence"
    )
    row = replace(row, reason="trending_rows") if plan.trend in possible else row
    row = replace(row, p_value=outcome.p_value, test_df=outcome.df, test_f=outcome.f)
    return replace(row, significant=significant, verdict=verdict)


def _outcome(model: Model, subject: _Subject, parts: dict[Test, Array]) -> Outcome:
    """That with the largest p. One coefficient has the p that goes with its interval."""
    if len(subject.columns) == 1:
        tested, index = term_tests(model).estimates, subject.columns[0] + 1
        t = np.nan if plan_of(model).name == "series" else tested.estimate[index] / tested.std_error[index]
        return Outcome(float(tested.p_value[index]), float(tested.df[index]), float(t * t))
    coordinates = Basis.of(model).coordinates
    outcomes = (test.outcomes([part], coordinates)[0] for test, part in parts.items())
    return max(outcomes, key=lambda outcome: outcome.p_value)
