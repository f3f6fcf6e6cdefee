"""What the verdicts' own model makes of a coefficient, or of any linear combination of coefficients.

The 95% interval holds the values that the verdicts' test does not reject. So it excludes 0 just where
p is below .05.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ridgelab.inference.basis import Basis, Test, are_orthogonal
from ridgelab.inference.clusters import ClusterTest
from ridgelab.inference.likelihood import PenalizedRatio
from ridgelab.inference.plan import plan_of, untestable
from ridgelab.inference.reading import cluster_sum
from ridgelab.model import Model
from ridgelab.model.linearized import linearized
from ridgelab.model.problem.working import is_firths, with_firth
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.summary import reciprocal


@dataclass(frozen=True, eq=False)
class Estimates:
    """An entry for each quantity, which is NaN where it has no test."""

    estimate: Array
    std_error: Array
    low: Array
    high: Array
    p_value: Array
    df: Array

    @staticmethod
    def absent(count: int) -> "Estimates":
        return Estimates(*np.full((6, count), np.nan))

    def at(self, positions: Sequence[int]) -> "Estimates":
        return Estimates(*(column[list(positions)] for column in vars(self).values()))

    def times(self, factors: Array) -> "Estimates":
        low, high = np.sort([self.low * factors, self.high * factors], axis=0)
        errors = self.std_error * np.abs(factors)
        return replace(self, estimate=self.estimate * factors, std_error=errors, low=low, high=high)

    def where(self, kept: Mask, others: "Estimates | None" = None) -> "Estimates":
        """These where `kept`, and elsewhere the `others`, or nothing."""
        rest = vars(others or Estimates.absent(len(kept)))
        return Estimates(*(np.where(kept, column, rest[name]) for name, column in vars(self).items()))


@dataclass(frozen=True, eq=False)
class TermTests:
    """The verdicts' test of each coefficient by itself, with the intercept first."""

    test: str
    estimates: Estimates


def term_tests(model: Model) -> TermTests:
    return model.remembered(TermTests, lambda: TermTests(plan_of(model).name, _of_terms(model)))


def tested_model(model: Model) -> Model:
    """A verdict is given among all the terms of the formula, unless the rows are too few for them."""
    whole = model.whole.as_sample
    if is_firths(model) and not is_firths(whole):
        whole = with_firth(whole)
    return whole if whole.has_least_squares else model.as_sample


def tests_among_all(model: Model) -> TermTests:
    """Those of the terms that `model` has kept, made in its `tested_model`."""
    tests = term_tests(whole := tested_model(model))
    positions = [0, *(index + 1 for index in whole.positions(model.names))]
    return replace(tests, estimates=tests.estimates.at(positions))


def _of_terms(model: Model) -> Estimates:
    if not plan_of(model).tests:
        return Estimates.absent(len(model.names) + 1)
    basis = Basis.of(model)
    coefficients = np.append(Estimate.ridge(basis.spectrum, 0.0).intercept, basis.slopes)
    testable = [model.intercept, *(not untestable(model, names) for names in model.design.variables)]
    return _estimated(model, coefficients, basis.to_coefficients * np.array(testable)[:, None])


def combined(model: Model, columns: Sequence[int], weights: Array) -> Estimates:
    """For each row of `weights`, that combination of the slopes of these columns of the design."""
    if not plan_of(model).tests:
        return Estimates.absent(len(weights))
    rows = np.add(columns, 1)
    if (np.count_nonzero(weights, axis=1) == 1).all():  # Multiples of coefficients that are already tested.
        return term_tests(model).estimates.at(rows[weights.nonzero()[1]].tolist()).times(weights.sum(axis=1))
    basis = Basis.of(model)
    return _estimated(model, weights @ basis.slopes[list(columns)], weights @ basis.to_coefficients[rows])


def delta_method(model: Model, values: Array, gradients: Array) -> Estimates:
    """For functions of the intercept and the slopes, with these `values` and `gradients` at the unpenalized
    fit. They depend on the level of the response, so a panel's test here takes out no periods of its own."""
    if not (tests := (plan := plan_of(model)).tests):
        return Estimates.absent(len(values))
    if model.structure.kind == "panel" and isinstance(tests[0], ClusterTest):
        whole = cluster_sum(linearized(model), by_period=False).value()
        tests = (whole.jackknifed() if plan.reason == "few_groups" else whole, *tests[1:])
    contrasts, lengths = _directions(gradients @ Basis.of(model).to_coefficients)
    return reduce(_by_both, (_by(test, values, contrasts, lengths) for test in tests))


def _estimated(model: Model, by_least_squares: Array, rows: Array) -> Estimates:
    """Each of the `rows` takes a change in θ to the change in one quantity."""
    contrasts, lengths = _directions(rows)

    def by(test: Test) -> Estimates:
        found = _by(test, by_least_squares, contrasts, lengths)
        if not isinstance(test, PenalizedRatio):
            return found
        p_value, low, high = test.profiles(contrasts)
        return found.where(
            np.isnan(p_value), replace(found, low=low * lengths, high=high * lengths, p_value=p_value)
        )

    return reduce(_by_both, map(by, plan_of(model).tests))


def _directions(rows: Array) -> tuple[Array, Array]:
    """The `rows` as columns of length 1, and their lengths."""
    lengths = np.hypot.reduce(rows, axis=1, initial=0.0)
    return np.where(lengths > 0, rows.T * reciprocal(lengths), 0.0), lengths


@np.errstate(invalid="ignore", divide="ignore")
def _by(test: Test, by_least_squares: Array, contrasts: Array, lengths: Array) -> Estimates:
    shifts = test.distributions(contrasts)
    ends = (shifts.mean, *shifts.interval(1 - SIGNIFICANCE))
    estimate, low, high = (by_least_squares + lengths * end for end in ends)
    p_value, df = shifts.p_value(-by_least_squares / lengths), np.full(len(lengths), shifts.df)
    found = Estimates(estimate, lengths * shifts.std_error, low, high, p_value, df)
    return found.where((found.std_error > 0) & are_orthogonal(contrasts, test.absorbed))


def _by_both(first: Estimates, second: Estimates) -> Estimates:
    """The estimate with the larger p, and an interval that holds both intervals."""
    weaker = second.where(second.p_value > first.p_value, first)
    low, high = np.fmin(first.low, second.low), np.fmax(first.high, second.high)
    # Two tests that reject 0 from opposite sides establish nothing.
    opposed = (weaker.p_value < SIGNIFICANCE) & (first.estimate * second.estimate < 0)
    both = replace(weaker, low=low, high=high, p_value=np.where(opposed, 1.0, weaker.p_value))
    return both.where(~np.isnan(first.p_value))
