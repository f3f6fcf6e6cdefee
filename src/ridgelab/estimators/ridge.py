"""Ridge regression at one k."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ridgelab.estimators.fit import Fit
from ridgelab.model import Model, check_shrinkable
from ridgelab.numerics.estimate import Estimate
from ridgelab.tuning import trace_rule
from ridgelab.tuning.choice import Choice, choose_k
from ridgelab.tuning.expectations import Bounds, Signs, expectations_of
from ridgelab.tuning.folds import ModelSample


@dataclass(frozen=True)
class Equivalents:
    """The penalty that gives the same coefficients in other software."""

    sklearn_alpha: float
    """For `Ridge` after `StandardScaler`, both given any weights as `sample_weight`."""
    mass_lambda: float
    """For `MASS::lm.ridge`, which takes no weights."""
    glmnet_lambda: float
    """For `glmnet(alpha = 0)`, which also rescales the response."""


@dataclass(frozen=True, eq=False, repr=False)
class RidgeFit(Fit):
    @property
    def k(self) -> float:
        return self.settings["k"]

    @property
    def rule(self) -> str | None:
        """The rule that chose k, or None if the user did."""
        return self.settings["rule"]

    @cached_property
    def cap(self) -> float:
        """The data reject any larger k at the 5% level. Infinite if they reject none, NaN if wide."""
        return trace_rule.cap(self.estimate.spectrum)

    @property
    def equivalents(self) -> Equivalents:
        scaling = self.estimate.spectrum.scaling
        return Equivalents(
            sklearn_alpha=self.k * scaling.total_weight,
            mass_lambda=np.nan if self.model.weighting.weights else self.k * scaling.total_weight,
            glmnet_lambda=self.k * scaling.response_length / np.sqrt(scaling.total_weight),
        )

    def content(self) -> dict[str, Any]:
        return {**super().content(), "cap": self.cap, "equivalents": self.equivalents}


def ridge(
    model: Model,
    k: float | str | None = None,
    *,
    signs: Signs | None = None,
    bounds: Bounds | None = None,
    seed: int = 0,
) -> RidgeFit:
    """Ridge regression: the standardized coefficients are (R + kI)⁻¹r, and the intercept is not shrunk.

    `k` is on the correlation scale, as in SPSS and SAS: a number, or the name of a rule. scikit-learn's
    alpha and MASS's lambda are n·k; `equivalents` gives them. The default is `gcv`, or `trace` with
    `signs` such as {"x2": "+"} or `bounds` such as {"x2": (0, 0.5)}. `seed` deals the folds of `kfold`.
    """
    check_shrinkable(model)
    expectations = expectations_of(model, signs, bounds)
    fit = ridge_at(model, choose_k(ModelSample(model, seed), k, expectations))
    given = {"signs": signs, "bounds": bounds, "seed": seed if fit.rule == "kfold" else None}
    return replace(fit, settings={**fit.settings, **{name: value for name, value in given.items() if value}})


def ridge_at(model: Model, choice: Choice) -> RidgeFit:
    settings = {"k": choice.k, "rule": choice.rule}
    return RidgeFit(model, "ridge", Estimate.ridge(model.spectrum, choice.k), settings, choice.findings)
