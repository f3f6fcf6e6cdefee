"""Which test earns the stars of a model in a table, and the estimates that it tested."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ridgelab.estimators.ols import LeastSquaresTables
from ridgelab.findings.comparing import VerdictDiffers
from ridgelab.findings.inference import UnnamedGroups
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.inference.clustering import clusters_of
from ridgelab.inference.estimates import tested_model
from ridgelab.inference.plan import plan_of
from ridgelab.inference.verdicts import joint_test
from ridgelab.numerics.significance import SIGNIFICANCE, is_same_estimate


@dataclass(frozen=True)
class Starred:
    term: str
    estimate: float
    std_error: float
    p_value: float
    own_row: bool = False
    """Whether the estimate is not the model's coefficient, so that its star must stand apart."""


@dataclass(frozen=True)
class Stars:
    test: str | None
    """The verdicts' test, or "errors" for the model's own standard errors. None where there are no stars."""
    terms: tuple[Starred, ...] = ()
    f: float = math.nan
    """The same test of all the slopes together, where it has an F."""
    cluster: str | None = None
    """The column by which that test or those errors are clustered, if the fit has its rows."""


def named_errors(fit: Fit) -> str | None:
    """The kind of the fit's standard errors, if they are not the classical ones."""
    robust = fit.tables.errors if isinstance(fit.tables, LeastSquaresTables) else None
    return robust.kind if robust else None


def by_own_errors(terms: Sequence[Coefficient]) -> Stars:
    return Stars(
        "errors", tuple(Starred(row.term, row.estimate, row.std_error, row.p_value) for row in terms)
    )


def by_named_errors(fit: Fit) -> Stars:
    stars = by_own_errors(fit.terms)
    if not (isinstance(fit.tables, LeastSquaresTables) and (robust := fit.tables.errors)):
        return stars
    return replace(stars, f=robust.f, cluster=_cluster(fit) if robust.groups else None)


def _cluster(fit: Fit) -> str | None:
    clusters = fit.live and clusters_of(fit.live.as_sample)
    return clusters.column if clusters else None


def by_test(test: str, terms: Sequence[Coefficient]) -> Stars:
    """A fit saved in an earlier format has the p of its test without the estimate, and so no star."""

    def starred(row: Coefficient) -> Starred:
        apart = not is_same_estimate(row.estimate, row.test_estimate, row.test_std_error)
        return Starred(row.term, row.test_estimate, row.test_std_error, row.p_test, apart)

    tested = tuple(starred(row) for row in terms if not math.isnan(row.test_estimate))
    return Stars(test if tested else None, tested)


def by_verdicts(fit: Fit) -> Stars:
    """On independent rows too, where the fit by itself shows only the classical test."""
    if (tests := fit.tested.tests) is None:
        return Stars(None)
    stars = by_test(tests.test, replace(fit.tested, summary=replace(fit.summary, test=tests.test)).terms)
    if fit.live is None or not fit.design.names or fit.shrunken:
        return stars
    sample = fit.live.as_sample
    f = joint_test(sample, range(len(sample.names))).test_f
    return replace(stars, f=f, cluster=_cluster(fit) if tests.test == "cluster" else None)


def unnamed_groups(fit: Fit) -> list[UnnamedGroups]:
    """The groups that the verdicts' test allows for though nobody named them, if the fit has its rows."""
    if fit.live is None or fit.tested.tests is None:
        return []
    return [found for found in plan_of(tested_model(fit.live)).findings if isinstance(found, UnnamedGroups)]


def of_step(fit: Fit, terms: Sequence[Coefficient]) -> Stars:
    """For a step towards `fit`, which has the tests of a single fit."""
    test = None if named_errors(fit) else fit.summary.test
    return by_test(test, terms) if test else by_own_errors(terms)


def differing_verdicts(number: int, fit: Fit) -> list[VerdictDiffers]:
    """The slopes of which the fit's own errors and the verdicts' test find different things."""

    def finds(row: Starred) -> float:
        return math.copysign(row.p_value < SIGNIFICANCE, row.estimate)

    own, verdicts = {row.term: row for row in by_own_errors(fit.terms).terms}, by_verdicts(fit)
    differing = [
        row for row in verdicts.terms if row.term in fit.design.names and finds(row) != finds(own[row.term])
    ]
    if not (differing and verdicts.test):
        return []
    return [
        VerdictDiffers(
            model=number,
            test=verdicts.test,
            terms=[row.term for row in differing],
            estimates=[row.estimate for row in differing],
            p_values=[row.p_value for row in differing],
        )
    ]
