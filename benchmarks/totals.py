"""How often a table with no total is stopped, and how often a total is fitted as an observation.

Run: python -m benchmarks totals. SAMPLES=100 in the environment makes it quicker; SEED draws other tables.
"""

import os
from collections import Counter

import numpy as np

from benchmarks.measure import print_table
from ridgelab.common.errors import DataError
from ridgelab.data import open_source

SAMPLES, SEED = int(os.environ.get("SAMPLES", 1000)), int(os.environ.get("SEED", 1))


def sized(rng, sizes):
    """Two to five columns that follow the sizes more or less closely, rounded, and often a rate."""
    noise = rng.choice([0.02, 0.1, 0.3, 0.7])
    columns = [
        (sizes * 10 ** rng.uniform(1, 3) * rng.lognormal(0, noise, len(sizes))).round(rng.integers(0, 3))
        for _ in range(rng.integers(2, 6))
    ]
    return np.column_stack(columns)


def rows(rng):
    return int(rng.choice([6, 10, 16, 31, 47, 100, 300]))


def lognormal(rng):
    return sized(rng, rng.lognormal(0, rng.uniform(1, 2.5), rows(rng)))


def pareto(rng):
    return sized(rng, 1 + rng.pareto(rng.uniform(0.7, 1.5), rows(rng)))


def ranked(rng):
    return sized(rng, 100 / np.arange(1, rows(rng) + 1) ** rng.uniform(1, 2))


def one_giant(rng):
    sizes = rng.lognormal(0, 0.5, rows(rng))
    sizes[0] = sizes[1:].sum() * rng.lognormal(0, 0.5)
    return sized(rng, sizes)


def counts(rng):
    sizes = rng.gamma(0.4, 20, (rows(rng), 1))
    men, women = rng.poisson(sizes, (len(sizes), 2)).T
    return np.column_stack([men, women, men + women, rng.poisson(sizes[:, 0] / 5)])


def returns(rng):
    return rng.standard_t(rng.choice([1, 2, 3]), (rows(rng), 3)).round(rng.integers(2, 7))


def growth(rng):
    return sized(rng, rng.uniform(1.3, 2.3) ** np.arange(rng.integers(6, 20)))


def ledger(rng):
    units = rng.geometric(0.3, rows(rng)) * (rng.random() < 0.5 or rng.integers(0, 2))
    return np.column_stack([units, (units * 19.99).round(2), (units * 12.5).round(2), np.log(1 + units)])


def named(rng, values, names=None):
    names = names or [f"place {chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(len(values))]
    rate = {"rate": rng.uniform(2, 9, len(values)).round(1)} if rng.random() < 0.5 else {}
    return {"name": names, **{f"x{j}": column for j, column in enumerate(values.T)}, **rate}


def years_of(rng, values, years):
    """A panel that changes slowly, by year: an array of years, units and columns."""
    steps = rng.normal(0.02, 0.02, (years, *values.shape))
    return (values * np.exp(steps.cumsum(axis=0))).round(1)


def as_panel(rng, cube, names):
    years, units, _ = cube.shape
    table = named(rng, np.vstack(cube), names * years) | {"year": np.repeat(2000 + np.arange(years), units)}
    order = np.arange(years * units).reshape(years, units)
    order = (order.T if rng.random() < 0.5 else order).ravel()
    return {name: np.array(column)[order].tolist() for name, column in table.items()}


def plain_panel(rng):
    values = pareto(rng)[:40]
    return as_panel(rng, years_of(rng, values, 10), named(rng, values)["name"])


WITHOUT = {
    "lognormal": lambda rng: named(rng, lognormal(rng)),
    "Pareto": lambda rng: named(rng, pareto(rng)),
    "ranked by size": lambda rng: named(rng, ranked(rng)),
    "one row about as large as the rest": lambda rng: named(rng, one_giant(rng)),
    "small counts, with a column of sums": lambda rng: named(rng, counts(rng)),
    "Cauchy and t": lambda rng: named(rng, returns(rng)),
    "geometric growth": lambda rng: named(rng, growth(rng)),
    "multiples of a price": lambda rng: named(rng, ledger(rng)),
    "Pareto panel": plain_panel,
}


def published(rng, values, off):
    """The sums of figures before they were rounded, and `off` by up to this share."""
    unit = np.where((values % 1).any(axis=0), 0.01, 1)
    total = (values + rng.uniform(-0.5, 0.5, values.shape) * unit).sum(axis=0)
    return (total * (1 + rng.uniform(-off, off, len(total))) / unit).round() * unit


def moderate(rng):
    return sized(rng, rng.lognormal(0, rng.uniform(0.5, 1.5), rows(rng)))


def with_total(label, off=0.0):
    def table(rng):
        values = moderate(rng)
        names, at = named(rng, values)["name"], rng.choice([0, len(values) // 2, len(values)])
        values = np.insert(values, at, published(rng, values, off), axis=0)
        return named(rng, values, [*names[:at], label, *names[at:]]), len(names)

    return table


def with_subtotals(label, at_foot=False):
    def table(rng):
        values = sized(rng, rng.lognormal(0, 1, count := rng.choice([16, 31, 47])))
        groups = np.array_split(np.arange(count), rng.integers(2, 6))
        ends = [count if at_foot else group[-1] + 1 for group in groups]
        values = np.insert(values, ends, [published(rng, values[group], 0) for group in groups], axis=0)
        names = named(rng, values)["name"]
        for row in np.add(ends, range(len(ends))):
            names[row] = label or names[row]
        return named(rng, values, names), count

    return table


def panel_with_total(label):
    def table(rng):
        cube = years_of(rng, values := moderate(rng)[:40], 10)
        cube = np.concatenate([cube, [[published(rng, year, 0).round(1)] for year in cube]], axis=1)
        return as_panel(rng, cube, [*named(rng, values)["name"], label]), 10 * len(values)

    return table


WITH = {
    "`Total`, rounded": with_total("Total"),
    "`全国`, up to 4% off": with_total("全国", 0.04),
    "`小计` under each group": with_subtotals("小计"),
    "`World` in each year of a panel": panel_with_total("World"),
    "no known label, rounded": with_total("Yhteensä"),
    "no known label, up to 2% off (not sought)": with_total("Yhteensä", 0.02),
    "no known label, under each group": with_subtotals(None),
    "no known label, groups at the foot": with_subtotals(None, at_foot=True),
    "no known label, in each year of a panel": panel_with_total("Yhteensä"),
}


def rows_read(table, **options):
    """How many rows are read, or None if the reading stops."""
    try:
        return sum(block.size for block in open_source(table, **options).blocks({}))
    except DataError:
        return None


def outcome(table, observations):
    if (read := rows_read(table)) is not None:
        return "left out" if read == observations else "wrong"
    return "stopped" if rows_read(table, totals="drop") == observations else "stopped, wrong list"


def main():
    rng = np.random.default_rng(SEED)

    def false_stops(make):
        tables = (make(rng) for _ in range(SAMPLES))
        return f"{np.mean([rows_read(table) != len(table['name']) for table in tables]):.1%}"

    def outcomes(make):
        counts = Counter(outcome(*make(rng)) for _ in range(SAMPLES // 4))
        return [f"{counts[each] / counts.total():.1%}" for each in header[1:]]

    title = f"Tables with no total, {SAMPLES:,} of each kind"
    print_table(
        title,
        ["Table", "Stopped or shortened"],
        ((name, false_stops(make)) for name, make in WITHOUT.items()),
    )
    header = ["Total", "left out", "stopped", "stopped, wrong list", "wrong"]
    title = f"Tables with totals, {SAMPLES // 4:,} of each kind"
    print_table(title, header, ((name, *outcomes(make)) for name, make in WITH.items()))
