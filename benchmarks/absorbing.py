"""Absorbed effects: digits and speed beside fixest and pyfixest, many levels, memory, and predictions."""

import shutil
import subprocess
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl

import ridgelab as rl
from benchmarks.measure import RIDGELAB, best_times, print_table, run

TERMS = [f"x{index}" for index in range(10)]
FORMULA = "y ~ " + " + ".join(TERMS)
FIXEST = """
suppressMessages(library(fixest))
d <- read.csv(commandArgs(TRUE)[1], colClasses = rep(c("integer", "numeric"), c(2, 11)))
job <- function() feols(as.formula(commandArgs(TRUE)[2]), d, cluster = ~firm, fixef.tol = 1e-10)
usual <- function() feols(as.formula(commandArgs(TRUE)[2]), d, cluster = ~firm)
fit <- job()
cat(format(c(min(replicate(5, system.time(usual())[["elapsed"]])), coef(fit), se(fit)), digits = 17))
"""


def table(levels, seed=0):
    """Terms and a response that each have effects of these levels."""
    random = np.random.default_rng(seed)
    effects = sum(random.normal(size=codes.max() + 1)[codes] for codes in levels.values())
    x = random.normal(size=(len(TERMS), len(effects))) + effects
    y = x.sum(axis=0) + effects + random.normal(size=len(effects))
    return pl.DataFrame(levels | dict(zip(TERMS, x, strict=True)) | {"y": y})


def panel(firms, years, share=0.79):
    firm, step = np.divmod(np.arange(firms * years), years)
    kept = np.random.default_rng(1).random(len(firm)) < share
    return table({"firm": firm[kept], "year": 2000 + step[kept]})


def fitted(data, absorb=("firm", "year")):
    return rl.ols(rl.Model(data, FORMULA, absorb=absorb), errors="cr1", cluster=absorb[0])


def studied(data):
    return rl.analyze(rl.Model(data, FORMULA, absorb=["firm", "year"])).to_dict()


def peers(data, folder):
    """Each one's name, its time for one fit, and its slopes and their errors."""
    formula = f"{FORMULA} | firm + year"
    if find_spec("pyfixest"):
        from pyfixest import feols

        job = partial(feols, formula, data.to_pandas(), vcov={"CRV1": "firm"})
        fit = job()
        yield "pyfixest", *best_times(job, repeats=3), np.append(fit.coef(), fit.se())
    else:
        print("pyfixest is not installed")
    data.write_csv(file := folder / "firms.csv")
    (script := folder / "time.R").write_text(FIXEST)
    command = ["Rscript", script, file, formula]
    if shutil.which("Rscript") and (out := subprocess.run(command, capture_output=True, check=False).stdout):
        seconds, *figures = map(float, out.split())
        yield "fixest", seconds, figures
    else:
        print("Rscript with fixest is not on the PATH")


def beside_peers(folder):
    data = panel(50_000, 20)
    fit, others = fitted(data), list(peers(data, folder))
    ours, study = best_times(partial(fitted, data), partial(studied, data), repeats=3)
    for peer, seconds, figures in others:
        gap = np.abs(np.append(fit.slopes, fit.columns.std_error[1:]) / figures - 1).max()
        ratios = f"{seconds / ours:.1f} ({ours:.2f} s)", f"{study / seconds:.1f} ({study:.2f} s)"
        yield peer, f"{seconds:.2f} s", *ratios, f"{-np.log10(gap):.1f}"


def many_levels():
    random = np.random.default_rng(2)
    firm, year = np.divmod(np.arange(1_000_000), 20)
    city, industry = (random.integers(count, size=50_000)[firm] for count in (300, 80))
    cases = {
        "three factors of 10,000 levels": {name: random.integers(10_000, size=1_000_000) for name in "abc"},
        "50,000 firms, 6,000 city-years and 1,600 industry-years": {
            "firm": firm,
            "a": 20 * city + year,
            "b": 20 * industry + year,
        },
    }
    for name, levels in cases.items():
        data, start = table(levels), time.perf_counter()
        fit = fitted(data, tuple(levels))
        redundant = sum(fit.model.effects.sizes) - fit.model.effects.rank
        yield name, redundant, f"{time.perf_counter() - start:.1f} s"


def memory(folder):
    """The rows are sales, of which a firm has several in a year."""
    options = "--absorb=firm,year", "--errors=cr1", "--cluster=firm", "--time=none", "--group=none"
    for millions in (2, 8):
        (parts := folder / f"{millions}").mkdir()
        for part in range(millions):
            random = np.random.default_rng(part)
            levels = {
                "firm": random.integers(50_000, size=10**6),
                "year": random.integers(2000, 2020, size=10**6),
            }
            table(levels, part).write_parquet(parts / f"{part}.parquet")
        yield f"{millions},000,000", f"{run(RIDGELAB, 'ols', parts, FORMULA, *options):.0f} MiB"


def coverage(draws=200, firms=40, years=12):
    """The years' effects drift as a random walk, and each firm's errors follow an AR(1) with ρ = 0.7."""
    firm, step = np.divmod(np.arange((firms + 1) * (years + 3)), years + 3)
    cases = {
        "a known unit, 1 year on": (firm < firms) & (step == years),
        "a known unit, 3 years on": (firm < firms) & (step == years + 2),
        "a new unit, in a known year": (firm == firms) & (step < years),
        "a new unit, 3 years on": (firm == firms) & (step == years + 2),
    }
    covered = []
    for random in map(np.random.default_rng, range(draws)):
        errors = random.normal(size=(firms + 1, years + 3))
        for at in range(1, years + 3):
            errors[:, at] = 0.7 * errors[:, at - 1] + 0.71 * errors[:, at]
        effects = 3 * random.normal(size=firms + 1)[firm] + random.normal(0.3, 0.5, years + 3).cumsum()[step]
        x = effects + random.normal(size=len(firm))
        data = pl.DataFrame({"firm": firm, "year": 2000 + step, "x": x, "y": x + effects + errors.ravel()})
        model = rl.Model(data.filter((firm < firms) & (step < years)), "y ~ x", absorb=["firm", "year"])
        found, y = rl.ols(model).predict(data), data["y"].to_numpy()
        inside = (found.pred_low <= y) & (y <= found.pred_high)
        covered.append([inside[rows].mean() for rows in cases.values()])
    return zip(cases, (f"{share:.1%}" for share in np.mean(covered, axis=0)), strict=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        header = ["Peer", "Its fit", "Times faster (target 3)", "Our study, in its fits (3)", "Digits alike"]
        print_table("50,000 firms × 20 years × 10 terms, with cr1", header, beside_peers(Path(folder)))
        print_table("50,000 firms and 20 years, from files", ["Rows", "Peak memory"], memory(Path(folder)))
    print_table("1,000,000 rows × 10 terms", ["Absorbed", "Redundant levels", "Time"], many_levels())
    print_table("95% prediction intervals with absorbed effects", ["For", "Covered"], coverage())
