"""How often an effect's 95% interval covers the truth, and whether any quoted effect lies outside its own.

A real sample has one unit's predictors, the coefficients that least squares gives it, and another unit's
residuals as its errors. Run: python -m benchmarks effect_intervals
"""

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table
from benchmarks.real_series import Series, real_series
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import Study

DONORS, SIMULATED = 6, 400
ERRORS = {"independent": 0.0, "AR(1), 0.7": 0.7, "random walk": 1.0}


def least_squares(series):
    design = np.column_stack([np.ones(len(series.y)), series.x])
    coefficients = np.linalg.lstsq(design, series.y)[0]
    return coefficients[1:], series.y - design @ coefficients


def with_real_errors(units, rng):
    fits = [least_squares(each) for each in units]
    for own, (series, (slopes, _)) in enumerate(zip(units, fits, strict=True)):
        for other in rng.choice(np.delete(np.arange(len(units)), own), DONORS, replace=False):
            yield series._replace(y=series.x @ slopes + fits[other][1]), slopes


def simulated(rows, rho, rng):
    for _ in range(SIMULATED):
        x, errors = (1 + rng.standard_normal((rows, 3))).cumsum(axis=0), rng.standard_normal(rows)
        for row in range(1, rows):
            errors[row] += rho * errors[row - 1]
        slopes = np.array([0.6, 0.3, 0.0])
        yield Series(1990 + np.arange(rows), x, x @ slopes + errors), slopes


def judged(series, truth):
    """For each effect: the truth is covered, the equation's figure is rejected, the quoted one is."""
    effects = Study.of(rl.Model(series.columns(), "y ~ . - year"), StudyOptions()).effects
    return [
        (
            row.test_low <= slope <= row.test_high,
            not row.supported,
            not row.test_change_low <= row.quoted(row.source) <= row.test_change_high,
        )
        for row, slope in zip(effects, truth, strict=True)
    ]


def summarized(name, samples):
    covered, rejected, misquoted = np.transpose([judged(*each) for each in samples], (2, 0, 1))
    shares = (covered.mean(), covered.mean(axis=0).min(), rejected.mean())
    return name, len(covered), *(f"{share:.1%}" for share in shares), misquoted.sum()


def main():
    rng = np.random.default_rng(0)
    cases = {name: with_real_errors(units, rng) for name, units in real_series().items()}
    for errors, rho in ERRORS.items():
        cases |= {f"{rows} rows, {errors}": simulated(rows, rho, rng) for rows in (16, 30)}
    print_table(
        "The 95% intervals of effects in a series, with the default fit",
        ["Series", "Samples", "Coverage", "Worst coefficient", "Equation's figure outside", "Quoted outside"],
        (summarized(*case) for case in cases.items()),
    )
