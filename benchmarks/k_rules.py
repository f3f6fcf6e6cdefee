"""The rules for k over many designs: error in the coefficients, and held-out error where rows are scarce."""

from itertools import product

import numpy as np
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

import ridgelab as rl
from benchmarks.measure import print_table
from ridgelab.numerics.criteria import gcv
from ridgelab.numerics.search import best_k

RESPONSES = 200
GRID = np.append(0.0, np.geomspace(1e-9, 1e5, 14 * 30 + 1))


def equicorrelated(rng, rows, columns, correlation):
    shared = np.sqrt(correlation) * rng.standard_normal((rows, 1))
    return shared + np.sqrt(1 - correlation) * rng.standard_normal((rows, columns))


def designs(rng):
    """Standardized predictors, true coefficients and σ: three of each of 216 combinations."""
    for n, p, correlation, signal, kind, _ in product(
        (16, 40, 200), (4, 8), (0.5, 0.9, 0.99, 0.999), (1, 10, 300), range(3), range(3)
    ):
        z = equicorrelated(rng, n, p, correlation)
        z -= z.mean(axis=0)
        z /= np.linalg.norm(z, axis=0)
        weakest = np.linalg.eigh(z.T @ z)[1][:, 0]
        beta = (rng.standard_normal(p), rng.uniform(size=p), weakest + 0.1 * rng.standard_normal(p))[kind]
        yield z, beta, np.sqrt(np.var(z @ beta, ddof=1) / signal)


def choices(n, values, vectors, alpha, residual_share):
    """Each rule's k for every response at once, on a grid. `alpha` is responses by components."""
    p, df = len(values), n - len(values) - 1
    variance, removed = residual_share / df, GRID / (values[:, None] + GRID)
    parts = values * alpha**2
    rss = residual_share[:, None] + parts @ removed**2
    rates = values[:, None] / (values[:, None] + GRID) ** 2
    steady = np.abs((alpha[:, None, :] * vectors) @ rates).max(axis=1) <= 1
    deflated = (vectors**2 @ rates).max(axis=0) <= 10
    settled = GRID[(steady & deflated).argmax(axis=1)] * (not deflated[0])
    cap = GRID[(rss <= (residual_share + p * stats.f.ppf(0.95, p, df) * variance)[:, None]).sum(axis=1) - 1]
    deviance = (n - 1) * np.log(residual_share[:, None] + parts @ removed[:, 1:]) - np.log(
        removed[:, 1:]
    ).sum(axis=0)
    information, used = n * np.log(rss), p - removed.sum(axis=0)
    each = variance[:, None] / alpha**2
    return {
        "gcv": GRID[(rss / (n - 1 - used) ** 2).argmin(axis=1)],
        "trace": np.minimum(settled, cap),
        "trace without its cap": settled,
        "reml": GRID[1 + deviance.argmin(axis=1)],
        "hkb": p * variance / (alpha**2).sum(axis=1),
        "vif": np.full(len(alpha), GRID[deflated.argmax()]),
        "aic": GRID[(information + 2 * used).argmin(axis=1)],
        "bic": GRID[(information + np.log(n) * used).argmin(axis=1)],
        "hk": each.min(axis=1),
        "lw": p * variance / parts.sum(axis=1),
        "kibam": each.mean(axis=1),
        "kibgm": stats.gmean(each, axis=1),
        "kibmed": np.median(each, axis=1),
    }


def one_design(rng, z, beta, sigma):
    """By rule, the MSE as a multiple of least squares'; and how far the grid's fits are from ridgelab's."""
    y = z @ beta + sigma * rng.standard_normal((RESPONSES, len(z)))
    y -= y.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(z.T @ z)
    alpha, lengths = y @ z @ vectors / values, np.linalg.norm(y, axis=1, keepdims=True)
    standardized = alpha / lengths
    found = choices(len(z), values, vectors, standardized, 1 - standardized**2 @ values)

    def error(k):
        return ((alpha * values / (values + k[:, None]) - beta @ vectors) ** 2).sum()

    model = rl.Model.from_arrays(z, y[0])
    gaps = [
        abs(rl.ridge(model, rule).summary.effective_df - (values / (values + k[0])).sum())
        for rule, k in found.items()
        if " " not in rule
    ]
    return {rule: error(k) / error(np.zeros(1)) for rule, k in found.items()}, gaps


def coefficient_errors():
    rng = np.random.default_rng(0)
    ratios, gaps = zip(*(one_design(rng, *design) for design in designs(rng)), strict=True)
    by_rule = {rule: [each[rule] for each in ratios] for rule in ratios[0]}
    print_table(
        f"MSE of the coefficients as a multiple of least squares', over {len(ratios)} designs",
        ["Rule", "Geometric mean", "Worst design"],
        ([rule, f"{stats.gmean(values):.2f}", f"{max(values):.1f}"] for rule, values in by_rule.items()),
    )
    close = np.mean(np.array(gaps) < 0.15)
    print(
        f"\nOn each design's first response, {close:.1%} of the grid's fits are within 0.15 df of ridgelab's."
    )


def scarce_sample(rng, rows, columns, structure, signal, sparse):
    if structure == "low rank":
        x = rng.standard_normal((rows, 5)) @ rng.standard_normal((5, columns))
        x += 0.5 * rng.standard_normal((rows, columns))
    else:
        x = equicorrelated(rng, rows, columns, 0.8 if structure == "correlated" else 0.0)
    truth = x[:, :5].sum(axis=1) if sparse else x @ rng.standard_normal(columns)
    return x, truth * np.sqrt(signal) / truth.std() + rng.standard_normal(rows)


def held_out_ratios(x, y, n):
    """The RMSE beyond the first `n` rows, of the default and of unguarded GCV, as multiples of RidgeCV's."""
    model, scaled = rl.Model.from_arrays(x[:n], y[:n]), StandardScaler().fit(x[:n]).transform(x)
    peer = RidgeCV(alphas=np.geomspace(1e-3, 1e6, 100)).fit(scaled[:n], y[:n]).predict(scaled[n:])
    unguarded = best_k(lambda k: gcv(model.spectrum, k), model.spectrum.values)
    ours = [rl.ridge(model, k).values_at(x[n:]) for k in (None, unguarded)]
    return np.linalg.norm(ours - y[n:], axis=1) / np.linalg.norm(peer - y[n:])


def scarce_rows():
    rng, rows = np.random.default_rng(0), []
    signals = ((0, False), (1, False), (10, False), (200, False), (3, True), (30, True))
    for shape in (0.8, 0.95, 1, 1.1, 1.5, 2, 5, 10, 40):
        cases = product((30, 60, 100), ("independent", "correlated", "low rank"), signals)
        samples = (
            (scarce_sample(rng, n + 500, int(n * shape), kind, *signal), n) for n, kind, signal in cases
        )
        default, unguarded = np.transpose([held_out_ratios(*sample, n) for sample, n in samples])
        summaries = (f"{stats.gmean(each):.3f} | {each.max():.2f}" for each in (default, unguarded))
        rows.append([shape, f"{(default <= 1.1).sum()} of {len(default)}", *summaries])
    header = ["Terms per row", "Default within 10%", "Geometric mean", "Worst", "Unguarded GCV", "Worst"]
    print_table("Held-out RMSE as a multiple of RidgeCV's", header, rows)


def main():
    coefficient_errors()
    scarce_rows()
