"""One logistic fit: its correct digits against 50-digit arithmetic, and its time beside scikit-learn's."""

import numpy as np
from logits import hard_samples, precise_fit
from sklearn.linear_model import LogisticRegression

import ridgelab as rl
from benchmarks.measure import best_times, collinear, print_table


def fit(x, y):
    return rl.logistic(rl.Model.from_arrays(x, y))


def digits(name, x, y):
    found = fit(x, y).columns
    pairs = zip((found.estimate, found.std_error), precise_fit(x, y, found.estimate), strict=True)
    errors = (max(np.abs(ours / exact - 1).max(), 1e-16) for ours, exact in pairs)
    return f"{len(y):,}", name, *(f"{-np.log10(error):.1f}" for error in errors)


def speed(name, spread, rare=False):
    x, linear = collinear(200_000, 50, 0.9)
    x -= 100
    rng = np.random.default_rng(1)
    y = ((linear - linear.mean()) / linear.std() * spread + rng.logistic(size=len(x)) > 0.5) * 1.0
    if rare:
        x[:, 0] = np.isin(np.arange(len(x)), rng.choice(len(x), 40))
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    ours, theirs = best_times(lambda: fit(x, y).terms, lambda: peer.fit(x, y))
    return name, 2, f"{theirs / ours:.1f}", f"{ours:.2f} s"


def main():
    rows = (digits(name, *data) for n in (200, 40_000) for name, data in hard_samples(n).items())
    print_table("Correct digits; the target is 10", ["Rows", "With", "Coefficients", "Errors"], rows)
    cases = [("a weak signal", 0.5), ("a strong signal", 3), ("a dummy of 40 rows", 1.5, True)]
    header = ["200,000 × 50 at r = 0.9, with", "Target", "Times faster", "Our time, with errors and AUC"]
    print_table("Beside newton-cholesky at tol=1e-10", header, (speed(*case) for case in cases))
