"""Samples of a yes or a no, and their logistic fit in 50 digits."""

import mpmath
import numpy as np


def sample(n=120, terms=3, correlation=0.5, strength=1.0, seed=0):
    rng = np.random.default_rng(seed)
    x = np.sqrt(1 - correlation) * rng.normal(size=(n, terms)) + np.sqrt(correlation) * rng.normal(
        size=(n, 1)
    )
    return x, (x @ rng.normal(size=terms) * strength + rng.logistic(size=n) > 0.5) * 1.0


def hard_samples(n):
    """By what makes each hard. The dummy has four rows."""
    x, y = sample(n)
    rare = x.copy()
    rare[:, 2] = np.isin(np.arange(n), [*np.flatnonzero(y)[:3], y.argmin()])
    return {
        "an offset of 10⁹": (x + np.array([1e9, 0, 2000]), y),
        "a correlation of 0.9999": sample(n, correlation=0.9999),
        "a correlation of 1 − 10⁻¹⁰": sample(n, correlation=1 - 1e-10),
        "a rare dummy": (rare, y),
    }


@mpmath.workdps(50)
def precise_fit(x, y, start):
    """The coefficients and their standard errors, by Newton's method from a `start` that is near."""
    exact = np.frompyfunc(mpmath.mpf, 1, 1)
    design, b = exact(np.column_stack([np.ones(len(y)), x])), exact(start)
    for _ in range(3):
        p = 1 / (1 + np.frompyfunc(mpmath.exp, 1, 1)(-design @ b))
        inverse = np.array((mpmath.matrix((design.T * (p * (1 - p)) @ design).tolist()) ** -1).tolist())
        b = b + (step := inverse @ ((y - p) @ design))
    assert max(abs(step / b)) < 1e-20
    return b.astype(float), np.sqrt(inverse.diagonal().astype(float))
