"""The tests as the textbooks write them, with every dummy and every n × n matrix formed."""

import numpy as np
from scipy import linalg, stats


def dummies(values):
    return (np.asarray(values)[:, None] == np.unique(values)).astype(float)


def series_fits(x, y, periods, weights=None, seasons=1):
    """Generalized least squares of the differences at each ρ, with its posterior weight."""
    weights = np.ones(len(y)) if weights is None else weights
    levels = np.column_stack([x, periods, dummies(periods % seasons)[:, 1:], y])
    kept = np.diff(periods) == 1
    steps = (np.diff(levels, axis=0) / np.sqrt(1 / weights[1:] + 1 / weights[:-1])[:, None])[kept]
    stretch, times = np.cumsum(~kept)[kept], np.arange(kept.sum())
    design, response, df, fits = steps[:, :-1], steps[:, -1], kept.sum() - levels.shape[1] + 1, []
    for rho in np.sin(np.linspace(-np.pi / 2, np.pi / 2, 101)[1::2]):
        covariance = (stretch[:, None] == stretch) * rho ** np.abs(times[:, None] - times) / (1 - rho**2)
        precision = np.linalg.inv(covariance)
        inverse = np.linalg.inv(design.T @ precision @ design)
        estimate = inverse @ design.T @ precision @ response
        residuals = response - design @ estimate
        rss = residuals @ precision @ residuals
        log = (np.linalg.slogdet(inverse)[1] - np.linalg.slogdet(covariance)[1] - df * np.log(rss)) / 2
        fits.append((log, rho, estimate, inverse, rss / df))
    logs, *rest = map(np.array, zip(*fits, strict=True))
    posterior = np.exp(logs - logs.max())
    return posterior / posterior.sum(), *rest, df


def series_p(columns, *arguments, **keywords):
    weights, _, estimates, inverses, variances, df = series_fits(*arguments, **keywords)
    estimates, covariances = (
        estimates[:, columns],
        inverses[:, columns][:, :, columns] * variances[:, None, None],
    )
    if len(columns) == 1:
        below = weights @ stats.t.cdf(estimates[:, 0] / np.sqrt(covariances[:, 0, 0]), df)
        return 2 * min(below, 1 - below)
    wald = np.array([b @ np.linalg.solve(v, b) for b, v in zip(estimates, covariances, strict=True)])
    return weights @ stats.f.sf(wald / len(columns), len(columns), df)


def cluster_p(columns, x, y, groups):
    """HTZ, from Pustejovsky and Tipton (2018). `x` has its dummies, and need not have full rank."""
    pulls = np.linalg.pinv(x)
    maker, pulls, size = np.eye(len(y)) - x @ pulls, pulls[columns], len(columns)
    pulls = np.linalg.inv(linalg.sqrtm(pulls @ pulls.T)) @ pulls
    vectors = []
    for rows in dummies(groups).T > 0:
        values, axes = np.linalg.eigh(maker[np.ix_(rows, rows)])
        root = (axes[:, values > 1e-9] / np.sqrt(values[values > 1e-9])) @ axes[:, values > 1e-9].T
        vectors.append(pulls[:, rows] @ root @ maker[rows])
    scores, pairs = np.array(vectors) @ y, np.einsum("gsn,htn->ghst", vectors, vectors)
    variance = np.einsum("ghst,ghts->", pairs, pairs) + np.einsum("ghss,ghtt->", pairs, pairs)
    eta, wald = size * (size + 1) / variance, pulls @ y @ np.linalg.solve(scores.T @ scores, pulls @ y)
    return stats.f.sf(wald * (eta - size + 1) / (eta * size), size, eta - size + 1)


def walks(n, seed=0, names="abcy"):
    rng = np.random.default_rng(seed)
    return {name: (0.3 + rng.standard_normal(n)).cumsum() for name in names} | {"year": 1950 + np.arange(n)}


def panel(groups=9, years=7, present=1.0, seed=0):
    rng = np.random.default_rng(seed)
    data = {name: rng.standard_normal((groups, years)).cumsum(axis=1).ravel() for name in "abcy"}
    data["year"] = np.tile(1900 + np.arange(years), groups)
    data["g"] = np.repeat([f"r{group}" for group in range(groups)], years)
    return taken(data, rng.permutation(groups * years)[: round(present * groups * years)])


def taken(data, rows):
    return {name: np.asarray(values)[rows] for name, values in data.items()}


def matrix(data, names):
    return np.column_stack([data[name] for name in names])
