"""What the estimators and diagnostics ask of a model before they start."""

from ridgelab.common.errors import FitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.model.model import Model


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
    if not model.spectrum.rank and model.effects and model.effects.explaining():
        raise FitError(
            "every_term_absorbed",
            N_(
                "No predictor varies within the effects of {columns}. Name fewer with {option}, or give "
                "{none}."
            ),
            columns=list(model.absorbed),
            option=Option("absorb"),
            none=Option("absorb", "none"),
        )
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
