"""How often 95% intervals cover the mean response and a new case, on the aviation design.

Responses are drawn from the least-squares fit. Run: python -m benchmarks interval_coverage
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

import ridgelab as rl
from ridgelab.numerics.distributions import t_critical

TRIALS = 1_000
FITS = {
    "least squares": rl.ols,
    "ridge, k by gcv": rl.ridge,
    "ridge, k = 0.08": lambda model: rl.ridge(model, k=0.08),
    "pcr, 2 components": lambda model: rl.pcr(model, 2),
    "stepwise": rl.stepwise,
    "without x1": lambda model: rl.ols(model.drop("x1")),
}


def own_margins(fit):
    """What ridge's standard errors alone would give, for the mean and for a new case."""
    x = fit.model.all_rows().x
    variances = ((np.column_stack([np.ones(len(x)), x]) @ fit.covariance_factor) ** 2).sum(axis=1)
    return t_critical(0.95, fit.summary.df_residual) * np.sqrt([variances, variances + fit.summary.sigma**2])


def main():
    truth = rl.ols(rl.Model(Path(__file__).parent.parent / "examples" / "aviation.csv", "y ~ . - year"))
    x, mean, random = truth.model.all_rows().x, truth.fitted, np.random.default_rng(0)
    columns, hits = dict(zip(truth.model.names, x.T, strict=True)), defaultdict(list)
    for _ in range(TRIALS):
        y, future = random.normal([mean, mean], truth.summary.sigma)
        model, targets = rl.Model.from_arrays(x, y), np.array([mean, future])
        for name, method in FITS.items():
            new = method(model).predict(columns)
            hits[name].append(
                ([new.conf_low, new.pred_low] < targets) & (targets < [new.conf_high, new.pred_high])
            )
        alone = rl.ols(model.drop("x1")).predict({name: columns[name] for name in model.names[1:]})
        hits["x1 not given"].append(
            ([alone.conf_low, alone.pred_low] < targets) & (targets < [alone.conf_high, alone.pred_high])
        )
        ridge = rl.ridge(model, k=0.08)
        hits["k = 0.08, own errors"].append(np.abs(ridge.fitted - targets) < own_margins(ridge))
    print(f"\n{'Coverage':22}{'mean':>8}{'worst row':>11}{'new case':>11}{'worst row':>11}")
    for name, covered in hits.items():
        means, cases = np.mean(covered, axis=0)
        print(f"{name:22}{means.mean():8.1%}{means.min():11.1%}{cases.mean():11.1%}{cases.min():11.1%}")


if __name__ == "__main__":
    main()
