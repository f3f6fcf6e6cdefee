"""How a yes or a no was studied."""

from collections.abc import Iterator

from ridgelab.common.i18n import N_, _
from ridgelab.report.document import Block
from ridgelab.report.method_names import scheme_name
from ridgelab.report.phrases import bracketed
from ridgelab.report.study import methods as shared
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.methods import WORKS, Cited
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.yes_no.fit import title
from ridgelab.study.study import Study


def logistic_methods(study: Study, notation: Notation) -> list[Block]:
    return shared.methods(study, _told)


def _told(study: Study, cited: Cited) -> Iterator[str]:
    fit, summary = study.fit, study.logistic.summary
    if column := study.model.weighting.sampling or study.model.weighting.weights:
        yield _("The observations are weighted by the sampling weights in {column}.", column=column)
    if fit.shrunken:
        key = "logistic_ridge" if is_ridge(study) else fit.estimator.replace("-", "_")
        yield _(
            "{method} was fitted to the standardized variables, and the constant was not shrunk.",
            method=bracketed(title(study), cited.work(key)) if key in WORKS else title(study),
        )
    if summary.firth:
        yield cited(
            N_("The unshrunken fit is by Firth's penalized likelihood ({firth}).")
            if fit.shrunken
            else N_("The coefficients were estimated by Firth's penalized likelihood ({firth}).")
        )
    elif not fit.shrunken:
        yield _("The coefficients were estimated by maximum likelihood.")
    if study.model.structure.kind == "panel":
        yield _(
            "The units have no effects of their own, which in a logistic fit would inflate the odds ratios."
        )
    yield from shared.verdicts(study, cited)
    if summary.firth and study.effects[0].test == "cluster":
        yield _("A verdict also had to pass the penalized likelihood-ratio test.")
    if study.marginal_effects:
        yield _(
            "A marginal effect is the mean over the observations of the slope of the probability or, for a "
            "category, of its difference from the baseline."
        )
    yield cited(
        N_(
            "The fit is described by a pseudo-R² ({nagelkerke}), and its calibration is checked in "
            "groups of observations ({hosmer_lemeshow})."
        )
    )
    if study.discrimination.held_out_roc:
        yield _(
            "The held-out AUC pools the predictions of {splits} fits, by {scheme}.",
            splits=study.discrimination.splits,
            scheme=scheme_name(study.discrimination.scheme),
        )
        yield _("Every choice that rests on the data was made again without the rows being predicted.")
