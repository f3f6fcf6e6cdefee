"""What the fit achieved against collinearity: for the reader, and for the author how to achieve more."""

from collections.abc import Iterator

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.findings.choosing_k import KCapped, KRejected
from ridgelab.findings.collinearity import CollinearityRemains, SteadierFit, VifOfFit
from ridgelab.report.numbers import brief, k_value
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.wording import first, sentence
from ridgelab.study.study import Study

_CROSS_VALIDATING = ("gcv", "cv", "loo", "press", "kfold")
_IN_TIME_OR_GROUPS = N_(
    "That criterion takes the rows as independent, however, and by the measure that suits these data the "
    "trace rule's k also predicts better."
)
_ONLY_AN_ESTIMATE = N_(
    "That criterion only estimates the error, however, and in validation the trace rule's k also predicts "
    "better."
)


def achieved(study: Study, names: Names) -> Iterator[str | None]:
    if measured := first(study.conclusions, VifOfFit):
        yield sentence(measured, names)
    if remains := first(study.conclusions, CollinearityRemains):
        yield sentence(remains, names)
        yield _why_no_more(study)
    if steadier := first(study.conclusions, SteadierFit):
        yield sentence(steadier, names)


def _why_no_more(study: Study) -> str | None:
    fit = study.fit
    if first(fit.notes, KCapped) or first(fit.notes, KRejected):
        return _("More shrinkage was not taken, because the data do not support it.")
    if not (fit.shrunken and fit.settings.chosen_by):
        return None
    if fit.settings.chosen_by not in _CROSS_VALIDATING:
        return _(
            "More shrinkage was not taken, because it adds bias, and the criterion that tuned the fit does "
            "not call for it."
        )
    steadier = first(study.conclusions, SteadierFit)
    if not (steadier and steadier.predicts_better):
        return _(
            "More shrinkage was not taken, because it adds bias, and cross-validation, which aims at "
            "prediction and not at steady coefficients, does not call for it."
        )
    return joined(
        _(
            "More shrinkage was not taken, because the cross-validation that tuned the fit does not call "
            "for it."
        ),
        _(_IN_TIME_OR_GROUPS if study.validation.scheme in ("rolling", "groups") else _ONLY_AN_ESTIMATE),
    )


def advice(study: Study) -> str | None:
    if not (remains := first(study.conclusions, CollinearityRemains)):
        return None
    sentences: list[str | None] = [
        _("Severe collinearity remains in this fit, with a VIF of {vif}.", vif=brief(remains.vif[0]))
    ]
    if steadier := first(study.conclusions, SteadierFit):
        way = _(
            "For steadier coefficients, give {options}: at k = {k} the largest VIF is {vif}.",
            options=ridge_options(study, "trace"),
            k=k_value(steadier.k),
            vif=brief(steadier.vif),
        )
        sentences += [way, sentence(steadier, Names(), steadier.errors_of_prediction())]
    if not steadier or steadier.still_severe:
        sentences.append(_("To remove the collinearity, leave out or combine some of the terms."))
        if not study.options.select:
            sentences.append(_("To see which could go, try {option}.", option=Option("select")))
    return joined(*sentences)


def ridge_options(study: Study, rule: str) -> str:
    """What turns this study's fit into ridge by `rule`."""
    method = [] if study.options.method in (None, "ridge") else [Option("method", "ridge")]
    return listed([format(option) for option in (*method, Option("k", rule))])
