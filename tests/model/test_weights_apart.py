"""The response cannot be its own weights, by any way in."""

import numpy as np
import pytest
from support import AVIATION, SMALL

import ridgelab as rl
from ridgelab.cli import main


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: rl.Model(SMALL, "y ~ a", weights="y"),
        lambda: rl.Model(SMALL, "Y ~ .", weights="ｙ"),
        lambda: rl.Model(SMALL, "z ~ a", weights="z", define={"z": "y + b"}),
        lambda: rl.Model(SMALL, "y ~ a").vary(weights="y"),
        lambda: rl.Model(SMALL, "y ~ a", weights="b").vary(response="b"),
        lambda: rl.curve(SMALL, "y ~ a", weights="y"),
        lambda: rl.nonlinear(SMALL, "Y ~ p*a", weights="y"),
    ],
)
def test_the_response_is_refused_as_the_weights(attempt):
    with pytest.raises(rl.OptionError) as caught:
        attempt()
    assert caught.value.code == "response_as_weights"


def test_the_command_names_the_option(capsys):
    assert main(["ols", str(AVIATION), "y ~ x1", "--weights", "y"]) == 2
    assert "--weights" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("left", "weights", "values"),
    [("log(y)", "y", np.log(SMALL["y"])), ("I(y/b)", "b", SMALL["y"] / SMALL["b"]), ("y", "a", SMALL["y"])],
)
def test_a_response_made_from_the_weights_is_fitted(left, weights, values):
    fit = rl.ols(rl.Model(SMALL, f"{left} ~ a", weights=weights))
    slope = np.polyfit(SMALL["a"], values, 1, w=np.sqrt(SMALL[weights]))[0]
    assert fit.coefficients["a"] == pytest.approx(slope)
