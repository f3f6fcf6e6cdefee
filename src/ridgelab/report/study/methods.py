"""How the study was done, in a form that a paper can use, and how to repeat it."""

from ridgelab.i18n import _
from ridgelab.report.compare import validation_sentence
from ridgelab.report.document import Block
from ridgelab.report.estimators.ridge import k_sentence
from ridgelab.report.numbers import brief, percent
from ridgelab.report.page import rows_sentence, weighting_sentence
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import reproducing
from ridgelab.report.wording import worded
from ridgelab.study.study import Study
from ridgelab.tuning import trace_rule
from ridgelab.version import __version__


def methods(study: Study) -> list[Block]:
    model, weighting = study.model, study.model.weighting
    scaling = _(
        "The variables were centred and scaled, so that the standardized ridge coefficients are (R + kI)⁻¹r, "
        "where R holds the correlations among the predictors and r those with the response. The intercept "
        "was not shrunk."
    )
    selection = _(
        "Terms were considered for dropping one at a time by the shapes of their curves, and the trace was "
        "drawn again after each drop."
    )
    raised = [finding for finding in study.ridge.findings if finding.code == "gcv_raised"]
    sentences = [
        rows_sentence(model.rows_used, model.rows_left_out),
        weighting_sentence(weighting.weights, weighting.frequencies, model.n),
        scaling,
        selection if study.selection else None,
        k_sentence(study.ridge) if study.fit is study.ridge else None,
        *worded(raised, Names()),
        _trace_rule_sentence() if study.ols else None,
        validation_sentence(study.validation),
        _("The calculations were made with ridgelab {version}.", version=__version__),
    ]
    options = study.options.keywords
    return [*paragraph(*sentences), *reproducing(model, "analyze", options)]


def _trace_rule_sentence() -> str:
    return _(
        "The trace rule takes the smallest k at which no standardized coefficient moves faster than {speed} "
        "per unit of k, no VIF exceeds {vif} and any expected signs and bounds hold, but keeps the fit "
        "within the {level} confidence region of least squares. It takes 0 if no VIF is that large to begin "
        "with.",
        speed=brief(trace_rule.STEADY_SPEED),
        vif=brief(trace_rule.VIF_LIMIT),
        level=percent(trace_rule.CAP_LEVEL, decimals=0),
    )
