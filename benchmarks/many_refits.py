"""The jobs that refit many times, beside one plain job on the same data.

The targets of `simulate` and `bootstrap` are a tenth of what a plain refit of each replication takes: about
100 decompositions for the first, and 7 for the second.
"""

import numpy as np

import ridgelab as rl
from benchmarks.measure import best_times, collinear, print_table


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


def with_levels(**keywords):
    (x, y), rng = collinear(5000, 5, 0.9), np.random.default_rng(1)
    codes = rng.integers(500, size=len(y))
    data = dict(zip("abcde", x.T, strict=True)) | {"y": y + rng.standard_normal(500)[codes]}
    data["level"] = [f"L{code}" for code in codes]
    return rl.Model(data, "y ~ a + b + c + d + e" + ("" if keywords else " + level"), **keywords)


def drawing(name, draw, model, replications, target):
    """One replication, beside one decomposition of the same terms' correlations."""
    correlations = model.summary.correlations()
    whole, one = best_times(
        lambda: draw(model, replications=replications), lambda: np.linalg.eigh(correlations), repeats=3
    )
    return row(f"a replication of `{draw.__name__}`, {name}", whole / replications, "one `eigh`", one, target)


def absorbing():
    absorbed, dummies = with_levels(absorb="level"), with_levels()
    within, drawn = best_times(
        lambda: rl.bootstrap(absorbed, replications=200),
        lambda: rl.bootstrap(dummies, replications=200),
        repeats=2,
    )
    return row("`bootstrap`, 200 times, with the 500 levels absorbed", within, "as dummies", drawn, "")


def row(job, ours, peer, theirs, target):
    return job, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{ours / theirs:.3g}", target


def rows():
    yield from choosing(0.9)
    yield from choosing(0.99)
    yield drawing("200 terms", rl.simulate, rl.Model.from_arrays(*collinear(1000, 200)), 50, 10)
    yield drawing("500 levels", rl.simulate, with_levels(), 20, 10)
    yield drawing("500 levels", rl.bootstrap, with_levels(), 200, 0.7)
    yield absorbing()


def main():
    print_table("Many refits", ["Job", "Its time", "Beside", "That time", "Ratio", "At most"], rows())
