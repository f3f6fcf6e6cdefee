"""The base of the results that are computed from a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ridgelab.common.errors import FitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.result import Result, plain
from ridgelab.model.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class ModelResult(Result):
    model: Model

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.model.inputs

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "data": plain(self.model)}


def check_model(model: object) -> None:
    """Refuse data passed where a `Model` belongs, a natural first mistake."""
    if not isinstance(model, Model):
        raise OptionError(
            "not_a_model",
            N_("This takes a Model, not {found}. Make one with ridgelab.Model(data, formula)."),
            found=type(model).__name__,
        )


def check_predictors(model: Model) -> None:
    """Refuse a model in which no term varies."""
    check_model(model)
    if not model.spectrum.rank:
        raise FitError("no_predictors", N_("The model has no predictor that varies. Add one to the formula."))


def check_shrinkable(model: Model) -> None:
    """Refuse a model that a biased estimator cannot take."""
    check_predictors(model)
    if not model.intercept:
        raise FitError(
            "needs_intercept",
            N_("Ridge and the other biased estimators need an intercept. Remove '- 1' from the formula."),
        )
