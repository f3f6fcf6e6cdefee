"""The answer in a few sentences: the fit, the effects and their size, and how far to trust it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ridgelab.common.i18n import N_, _
from ridgelab.findings.choosing_k import KRejected
from ridgelab.findings.collinearity import CollinearityRemains
from ridgelab.findings.inference import NoVerdict
from ridgelab.findings.scales import SharedItems
from ridgelab.findings.study import ClassicalOnly, NotTheEffect
from ridgelab.report import forecast
from ridgelab.report.document import Block
from ridgelab.report.fit import particulars
from ridgelab.report.look import current_look, looking
from ridgelab.report.numbers import count, p_clause, percent
from ridgelab.report.phrases import paragraph
from ridgelab.report.study import panel
from ridgelab.report.study.accuracy import prediction_error
from ridgelab.report.study.effect_words import by_weight, name_of_test, verdict
from ridgelab.report.study.effects import AMONG_THE_OTHERS
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.paths import indirect_effects
from ridgelab.report.study.several import in_summary
from ridgelab.report.study.shape import beyond_controls, is_about_prediction
from ridgelab.report.study.tables import with_tuning
from ridgelab.report.study.yes_no.fit import fit_in_summary
from ridgelab.report.study.yes_no.prediction import held_out
from ridgelab.report.study.yes_no.words import words_of
from ridgelab.report.wording import first, of_kind, worded
from ridgelab.study.study import Study

_MAX_SIZED, _MAX_SCENARIOS = 3, 3
"""How many effects the summary gives the size of, and how many scenarios the peak of."""


def summary(study: Study) -> list[Block]:
    with looking(replace(current_look(), symbols={})):  # No table has yet defined a symbol.
        notation = Notation(study, assign=False)
    answers = [_product(study, notation), *indirect_effects(study, notation), *in_summary(study, notation)]
    if study.several.focus:
        answer = paragraph(*_focus(study, notation), *answers)
        opening = [*answer, *paragraph(*_fit(study, notation), *_controls(study, notation))]
    else:
        opening = [*paragraph(*_fit(study, notation), *_effects(study, notation), *answers)]
    return [
        *opening,
        *paragraph(*_trust(study, notation)),
        *paragraph(*_outlook(study)),
    ]


def _fit(study: Study, notation: Notation) -> Iterator[str | None]:
    if study.is_yes_no:
        yield from fit_in_summary(study, notation)
        return
    fit = study.fit
    values = {
        "response": notation.modelled,
        "n": count(study.model.n),
        "share": percent(fit.summary.r_squared),
    }
    if study.collinearity and study.collinearity.collinear:
        yield _("There is severe collinearity among the predictors.")
    if study.model.absorbed:
        yield from panel.fit_in_summary(study, notation)
        return
    if not fit.shrunken:
        yield _(
            "On {n} observations, least squares accounts for {share} of the variance of {response}.", **values
        )
        return
    method = with_tuning(particulars(fit).title, fit)
    yield _(
        "{method} on {n} observations accounts for {share} of the variance of {response}.",
        method=method,
        **values,
    )


def _focus(study: Study, notation: Notation) -> Iterator[str | None]:
    """The variables that the study is about, whether or not they are significant."""
    words, rows = words_of(study, notation), {row.variable: row for row in study.effects}
    for row in map(rows.__getitem__, study.several.focus):
        if row.status != "fitted":
            yield words.paragraph(row)
            continue
        yield words.size(row)
        yield words.shape(row) if row.turning_point_reached else None
        yield verdict(row) or _("These data allow no test of that figure.")


def _controls(study: Study, notation: Notation) -> Iterator[str]:
    rows = [row for row in study.effects if row.variable not in study.several.focus]
    if names := [row.variable for row in rows if row.significant]:
        yield _(AMONG_THE_OTHERS, variables=notation.variables.listed(names))


def _product(study: Study, notation: Notation) -> str | None:
    if (profile := study.profile) is None or math.isnan(profile.p_value):
        return None
    pair = sorted([profile.variable, profile.moderator], key=lambda name: name not in study.several.focus)
    template = (
        N_("The effect of {variable} depends significantly on {moderator} ({p}).")
        if profile.slopes_differ
        else N_("It is not established that the effect of {variable} depends on {moderator} ({p}).")
    )
    variable, moderator = map(notation.title, pair)
    return _(template, variable=variable, moderator=moderator, p=p_clause(profile.p_value))


def _effects(study: Study, notation: Notation) -> Iterator[str | None]:
    rows, words, names = study.effects, words_of(study, notation), notation.variables
    if not any(row.verdict for row in rows):
        yield _("These data allow no test of the effects.")
    elif significant := [row.variable for row in rows if row.significant]:
        yield _(
            "By {test}, a significant effect is found for {variables}.",
            test=name_of_test(study),
            variables=names.listed(significant),
        )
    else:
        yield _("By {test}, no variable has a significant effect.", test=name_of_test(study))
    leading = [row for row in by_weight(beyond_controls(study)) if row.significant]
    sized = rows if len(rows) == 1 else leading[:_MAX_SIZED]
    if len(sized) > 1 and not any(math.isnan(row.elasticity) or row.turning_point_reached for row in sized):
        yield from words.elasticities(sized)
    else:
        for row in sized:
            yield words.size(row)
            yield words.shape(row) if row.turning_point_reached else None
    if joint := [row.variable for row in sized if row.only_jointly_significant]:
        yield _(
            "The verdict on {variables} is about all its terms together, and does not show that this figure "
            "differs from 0.",
            variables=names.listed(joint),
        )
    doubts = of_kind(study.conclusions, ClassicalOnly, NotTheEffect)
    yield from worded(doubts, names)


def _trust(study: Study, notation: Notation) -> Iterator[str | None]:
    yield from panel.caveats(study, notation, apart_from=study.several.focus)
    biased = (each for each in of_kind(study.findings, NoVerdict) if each.reason == "nickell_bias")
    yield from worded(biased, notation.variables)
    yield from worded(of_kind(study.findings, SharedItems), notation.variables)
    dropped = notation.terms.listed(study.dropped)
    if study.smaller_model and study.smaller_model.rejected:
        yield _("The final equation leaves out {terms}, and the data reject that smaller fit.", terms=dropped)
    elif study.dropped:
        yield _("The final equation leaves out {terms}.", terms=dropped)
    elif first(study.fit.notes, KRejected):
        yield _("The fit is shrunk more than the data support.")
    yield from worded(of_kind(study.conclusions, CollinearityRemains), notation.terms)
    if study.is_yes_no:
        yield held_out(study)
    elif _needs_error_of_prediction(study):
        yield prediction_error(study, notation)
    yield _("These results describe association, and do not show cause.")


def _needs_error_of_prediction(study: Study) -> bool:
    """Rows without a time need it only where R² would mislead: they are too few, or the fit is useless."""
    if study.model.structure.in_time:
        return True
    return is_about_prediction(study) and (study.ols is None or study.no_better_than_the_mean)


def _outlook(study: Study) -> list[str]:
    """The first scenarios' peaks, and whether they leave the data."""
    if (result := study.forecast) is None:
        return []
    caution = list(forecast.extrapolation_sentences(result))[:1]
    return [*forecast.peak_sentences(result)[:_MAX_SCENARIOS], *caution]
