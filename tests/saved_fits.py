"""The fits that the fixtures of every format were saved from."""

from pathlib import Path

import numpy as np
import pytest
from support import SMALL

import ridgelab as rl

FIXTURES = Path(__file__).parent / "prediction" / "fixtures"

DATA = {
    **SMALL,
    "f": list("pqqpqppq"),
    "s": SMALL["a"] + SMALL["b"],
    "day": np.datetime64("2020-01-01") + np.arange(8) ** 2,
    "w": [1, 2, 1, 3, 1, 2, 2, None],
}
WIDE = {"x1": [1, 2, 3], "x2": [3, 1, 2], "x3": [2, 2, 5], "x4": [0, 3, 0], "y": [3, 4, 8]}
ROW = {"a": 10, "b": 0, "g": 1, "s": 10, "f": "q", "day": "2020-02-01", "w": 2}
ROW |= {"x1": 2, "x2": 2, "x3": 3, "x4": 1}


def model(formula="y ~ a + b", **options):
    return rl.Model(DATA, formula, time="none", **options)


FITS = {
    "ols": lambda: rl.ols(model()),
    "ridge": lambda: rl.ridge(model(), k=0.1),
    "pcr": lambda: rl.pcr(model(), 1),
    "generalized-ridge": lambda: rl.generalized_ridge(model()),
    "stein": lambda: rl.stein(model()),
    "liu": lambda: rl.liu(model(), d=0.5),
    "latent-root": lambda: rl.latent_root(model()),
    "stepwise": lambda: rl.stepwise(model("y ~ a + b + g"), "backward"),
    "factor": lambda: rl.ols(model("log(y) ~ f")),
    "awkward": lambda: rl.ridge(model("y ~ a + b + s + day + g", weights="w").drop("g"), k="hk"),
    "wide": lambda: rl.ridge(rl.Model(WIDE, "y"), k=0.5),
    "nonlinear": lambda: rl.nonlinear(DATA, 'y ~ p*exp(q*a) + r*(f == "q")', weights="w"),
    "curve": lambda: rl.curve(DATA, "y ~ a", families=["power", "growth"]),
}


def nearly(values, share):
    return {
        key: pytest.approx(value, rel=share, abs=1e-12) if isinstance(value, float) else value
        for key, value in values.items()
    }
