"""What depends on the kind of study: what there is to choose, and the reliability of its scales."""

from contextlib import suppress

from ridgelab.common.errors import RidgelabError
from ridgelab.estimators.registry import estimators_for
from ridgelab.report import reliability as reliability_report
from ridgelab.report.numbers import fixed
from ridgelab.report.phrases import Names
from ridgelab.report.wording import page_wording
from ridgelab.study.reliability import Reliability, reliability, reliability_of
from ridgelab.web.markup import markup
from ridgelab.web.work import Work


def offers(work: Work) -> object:
    """Logistic regression is what least squares becomes for a yes or a no, so that is not listed twice."""
    model = work.typed
    event = model.design.event
    return {
        "yes_no": event is not None,
        "two_numbers": model.has_two_values and model.design.kind_of(work.variables.response) != "text",
        "events": event.factor.levels[::-1] if event else (),
        "methods": [name for name in estimators_for(model.family.name) if not (event and name == "ols")],
        "in_time": model.structure.in_time,
        "levels": [(factor.name, factor.levels) for factor in model.design.factors],
    }


@page_wording()
def scales(work: Work) -> object:
    """For each scale, the calculation that it stands for and its α; and the section of the report."""
    result = _reliability(work)
    names = Names({column.name: column.label for column in work.source.columns if column.label})
    alphas = {each.scale: f"α = {fixed(each.alpha, 3) or '–'}" for each in (result.scales if result else ())}
    own = [{"name": name, "text": text, "alpha": alphas.get(name)} for name, text in work.definitions.items()]
    return {"html": markup(reliability_report.body(result, names) if result else ()), "scales": own}


def _reliability(work: Work) -> Reliability | None:
    """On the rows of the study, as in the report. Until there is a study, on all the rows."""
    with suppress(RidgelabError):
        if work.variables.response:
            return reliability_of(work.model.as_sample)
    rows = {name: getattr(work.variables, name) or None for name in ("weights", "frequencies", "where")}
    try:
        return reliability(work.source, work.definitions, **rows)
    except RidgelabError as error:
        if error.code != "no_scales":
            raise
    return None
