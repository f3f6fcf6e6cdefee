"""The jobs that refit many times, beside one plain job on the same data. Each is timed from arrays."""

import numpy as np

import ridgelab as rl
from benchmarks.measure import best_times, collinear, print_table

REPLICATIONS = 50


def choosing(correlation):
    """Selection drops 30 terms at a correlation of 0.9, and 137 at 0.99."""
    x, y = collinear(800, 150, correlation)
    study, selected, compared = best_times(
        lambda: rl.analyze(rl.Model.from_arrays(x, y)).to_dict(),
        lambda: rl.analyze(rl.Model.from_arrays(x, y), select=True).to_dict(),
        lambda: rl.compare(rl.Model.from_arrays(x, y)).to_dict(),
        repeats=2,
    )
    size = f"800 × 150, r = {correlation}"
    yield row(f"`analyze --select`, {size}", selected, "the study without it", study, 8)
    yield row(f"`compare`, {size}", compared, "the same study", study, 15)


def simulating():
    x, y = collinear(1000, 200)
    model, correlations = rl.Model.from_arrays(x, y), np.corrcoef(x.T)
    whole, one = best_times(
        lambda: rl.simulate(model, replications=REPLICATIONS), lambda: np.linalg.eigh(correlations), repeats=2
    )
    return row("a replication of `simulate`, 200 terms", whole / REPLICATIONS, "one `eigh`", one, "")


def with_levels():
    (x, y), rng = collinear(5000, 5, 0.9), np.random.default_rng(1)
    codes = rng.integers(500, size=len(y))
    data = dict(zip("abcde", x.T, strict=True)) | {"y": y + rng.standard_normal(500)[codes]}
    data["level"] = [f"L{code}" for code in codes]
    formula = "y ~ a + b + c + d + e"
    dummies, absorbed = rl.Model(data, f"{formula} + level"), rl.Model(data, formula, absorb="level")
    correlations = dummies.summary.correlations()
    drawn, within, one = best_times(
        lambda: rl.bootstrap(dummies, replications=REPLICATIONS),
        lambda: rl.bootstrap(absorbed, replications=REPLICATIONS),
        lambda: np.linalg.eigh(correlations),
        repeats=2,
    ) / [REPLICATIONS, REPLICATIONS, 1]
    yield row("a resample of `bootstrap`, 5,000 rows, 500 levels", drawn, "one `eigh`", one, "")
    yield row("the same, with the levels absorbed", within, "as dummies", drawn, 0.1)


def row(job, ours, peer, theirs, target):
    return job, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{ours / theirs:.3g}", target


def rows():
    yield from choosing(0.9)
    yield from choosing(0.99)
    yield simulating()
    yield from with_levels()


def main():
    print_table("Many refits", ["Job", "Its time", "Beside", "That time", "Ratio", "At most"], rows())
