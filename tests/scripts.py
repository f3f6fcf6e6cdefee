"""Running short pieces of SPSS syntax."""

import numpy as np
import pytest
from support import ROOT, SMALL

import ridgelab as rl

STATISTICAL = ROOT / "tests" / "data" / "statistical"


def run(syntax, data=SMALL):
    return rl.spss(syntax + "\n", data)


def estimates(syntax, data=SMALL):
    """The coefficients of the last command."""
    return run(syntax, data).results[-1].coefficients


def refusal(syntax, data=SMALL):
    """The code of the error, and the line that it names."""
    with pytest.raises(rl.RidgelabError) as caught:
        run(syntax, data)
    return caught.value.code, caught.value.details["line"]


def values_after(syntax, data, name="v"):
    """What a procedure would see of one variable, with None for missing."""
    closing = f"COMPUTE other = 1.\nCORRELATIONS other {name}."
    source = run(f"{syntax}\n{closing}", data).results[-1].source
    return [None if np.isnan(value) else value for value in source.values[name].tolist()]
