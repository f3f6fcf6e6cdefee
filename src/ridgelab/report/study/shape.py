"""What kind of chapter a study makes, so that each part is shown once and only where it is wanted."""

from ridgelab.fitting.fit import Fit
from ridgelab.report.fit import is_least_squares
from ridgelab.study.effect_rows import Effect
from ridgelab.study.reliability import reliability_of
from ridgelab.study.study import Study

_FEW_TERMS = 6
"""With up to this many terms, the focus has a simple regression of its own before the multiple one."""


def is_plain_least_squares(study: Study) -> bool:
    """Whether the study's fit is least squares on all the terms, which is then shown only once."""
    return study.ols is not None and not study.fit.shrunken and not study.dropped


def is_usual(fit: Fit) -> bool:
    """Whether it is by least squares or ridge, which the chapter has its own sections for."""
    return fit.ridge_k is not None or is_least_squares(fit)


def is_the_baseline(study: Study) -> bool:
    """Whether the fit is the last column of the table of steps, which then stands for it."""
    if study.model.structure.kind == "series" or study.is_yes_no:
        return False
    return is_plain_least_squares(study) and is_usual(study.fit) and bool(study.several.steps)


def is_about_prediction(study: Study) -> bool:
    """A study of rows without a time that tests its variables in steps is about those, and not about that."""
    return study.model.structure.in_time or not is_the_baseline(study)


def has_shares(study: Study) -> bool:
    """Whether the variables are weighed against each other. Controls in a table of steps are not."""
    return len(study.effects) > 1 and not (study.several.focus and is_the_baseline(study))


def beyond_controls(study: Study) -> list[Effect]:
    """The effects but for those of a first block, which holds the controls."""
    steps = study.several.steps
    controls = set(steps.table.models[0].design.names if steps and steps.table.changes else ())
    return [row for row in study.effects if not controls.issuperset(row.terms)]


def simple_regression(study: Study) -> Fit | None:
    """The first of the steps, for one number in focus with few controls, and no product or scale."""
    steps, model = study.several.steps, study.model
    if not (steps and is_the_baseline(study)) or study.options.blocks or len(model.names) > _FEW_TERMS:
        return None
    first = steps.table.models[0]
    has_products = any(names[1:] for names in model.design.variables)
    is_line = first.is_simple and not (first.design.factors or model.absorbed or has_products)
    return first if is_line and not (model.structure.in_time or reliability_of(model)) else None
