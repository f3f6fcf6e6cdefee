"""How the fit was chosen: the trace, what was dropped and why, and which k."""

from collections.abc import Iterator, Sequence

from ridgelab.common.i18n import _
from ridgelab.findings.choosing_k import GcvRaised, KCapped, KRejected, KUnbounded
from ridgelab.findings.collinearity import CollinearityRemains
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.findings.selection import NothingDropped, SmallerModel, TermDropped, UnstableSelection
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Figure
from ridgelab.report.estimators.ridge import k_sentence
from ridgelab.report.method_names import rule_description
from ridgelab.report.numbers import brief, k_value, p_clause
from ridgelab.report.phrases import Names, bracketed, joined, listed, paragraph
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.steadiness import achieved
from ridgelab.report.study.tables import goodness
from ridgelab.report.trace import coefficient_figure
from ridgelab.report.wording import of_kind, sentence, worded
from ridgelab.study.shown_trace import MOVES, ShownTrace
from ridgelab.study.study import Study

_MAX_EXPLAINED = 3
"""How many drops, or curves, the chapter tells of one by one."""


def is_ridge(study: Study) -> bool:
    return study.fit.ridge_k is not None and study.fit.shrunken


def choice_title(study: Study) -> str:
    return _("The ridge trace and the choice of k") if is_ridge(study) else _("Selection of terms")


def choice(study: Study, notation: Notation) -> list[Block]:
    dropping = _dropping(study, notation)
    if not (is_ridge(study) or study.drops):
        return dropping
    (whole, *fewer), (first, *second) = study.shown_traces, trace_figures(study, notation)
    lead = _(
        "{figure} follows each standardized coefficient as the ridge parameter k grows from 0 to {end}.",
        figure=cite(first),
        end=brief(whole.trace.k[-1], 2),
    )
    blocks: list[Block] = [*paragraph(lead, *_reading(whole, notation)), first, *dropping]
    if not is_ridge(study):
        return blocks
    outcome = paragraph(*achieved(study, notation.terms))
    if not fewer:
        return [*blocks, *paragraph(*_k_sentences(study, whole, notation)), *outcome]
    again = _("{figure} is the trace of the remaining terms.", figure=cite(second[0]))
    return [
        *blocks,
        *paragraph(again, *_reading(fewer[0], notation), *_k_sentences(study, fewer[0], notation)),
        *second,
        *outcome,
    ]


def trace_figures(study: Study, notation: Notation) -> list[Figure]:
    """The chosen k is marked on the last."""
    whole, *fewer = (shown.trace for shown in study.shown_traces)
    k, names = study.fit.ridge_k, notation.terms
    if not fewer:
        return [coefficient_figure(whole, "trace", _("The ridge trace"), k, names)]
    return [
        coefficient_figure(whole, "trace", _("Ridge trace of all the terms"), None, names),
        coefficient_figure(fewer[0], "selected_trace", _("Ridge trace of the remaining terms"), k, names),
    ]


def _reading(shown: ShownTrace, notation: Notation) -> Iterator[str]:
    names = notation.terms
    if len(shown.changing_sign) > _MAX_EXPLAINED:
        yield _("The coefficient changes sign for {terms}.", terms=names.listed(list(shown.changing_sign)))
    elif shown.changing_sign:
        moves = [
            _("{term} (from {start} to {end})", term=names(term), start=brief(start, 2), end=brief(end, 2))
            for term, (start, end) in shown.changing_sign.items()
        ]
        yield _("The coefficient changes sign for {terms}.", terms=listed(moves))
    if shown.moving:
        yield _("The coefficient moves but keeps its sign for {terms}.", terms=names.listed(shown.moving))
    if shown.steady:
        yield _(
            "The coefficient changes by no more than {limit} for {terms}.",
            limit=MOVES,
            terms=names.listed(shown.steady),
        )
    for first, second in shown.pairs[:_MAX_EXPLAINED]:
        yield _(
            "The curves of {a} and {b} make up for each other, so the two terms carry much the same "
            "information.",
            a=names(first),
            b=names(second),
        )


def _dropping(study: Study, notation: Notation) -> list[Block]:
    names, drops = notation.terms, study.drops
    by_trace = [drop.term for drop in drops]
    sentences: list[str | None] = []
    groups, columns = study.model.design.groups, study.model.positions(study.left_out)
    given = [
        term
        for term in study.dropped
        if term in study.left_out or set(groups.get(term, [-1])) <= set(columns)
    ]
    if given:
        sentences.append(_("The final fit leaves out {terms} by choice.", terms=names.listed(given)))
    if stepwise := [term for term in study.dropped if term not in (*given, *by_trace)]:
        sentences.append(_("Stepwise selection left out {terms}.", terms=names.listed(stepwise)))
    if len(drops) > _MAX_EXPLAINED:
        sentences += [_many_drops(drops, names), _cost(drops)]
    else:
        sentences += [joined(sentence(each, names, each.grounds()), _cost([each])) for each in drops]
        sentences += worded(of_kind(study.selection, NothingDropped), names)
    costs = of_kind(study.conclusions, SmallerModel, UnstableSelection)
    return [*paragraph(*sentences, *worded(costs, names))]


def _many_drops(drops: Sequence[TermDropped], names: Names) -> str:
    gone = _(
        "Reading the ridge trace led to dropping {terms}.", terms=names.listed([each.term for each in drops])
    )
    if not (needed := [each for each in drops if each.significant]):
        return joined(gone, _("Just before each drop, the classical test had nothing against it."))
    tested = [bracketed(names(each.term), p_clause(each.p_value)) for each in needed[:MAX_LISTED]]
    return joined(
        gone, _("The classical test is against dropping {terms}.", terms=listed(tested, len(needed)))
    )


def _cost(drops: Sequence[TermDropped]) -> str | None:
    """The cost in prediction is left to the table of rivals, so that the chapter has one measure of that."""
    if all(each.reason == "redundant" for each in drops):
        return None
    return _(
        "For least squares, R² went from {before} to {after}.",
        before=goodness(drops[0].r_squared_before),
        after=goodness(drops[-1].r_squared_after),
    )


def _k_sentences(study: Study, shown: ShownTrace, notation: Notation) -> Iterator[str]:
    """The chapter names one k, so these say what the other values show without naming them."""
    settings, found = study.ridge.settings, {type(note) for note in study.fit.notes}
    if KUnbounded in found:
        yield _(
            "The criterion for k finds nothing in the predictors worth keeping, so every coefficient is "
            "shrunk to nearly zero and the fit is in effect the mean."
        )
        return
    if settings.rule is None or settings.rule in ("gcv", "trace"):
        yield k_sentence(study.ridge)
    else:
        yield _(
            "The ridge parameter k = {k} was chosen by this criterion: {criterion}.",
            k=k_value(settings.k),
            criterion=rule_description(settings.rule),
        )
    if GcvRaised in found:
        yield _(
            "With so few rows for the terms that criterion tends to shrink too little, so its value was "
            "raised to this one."
        )
    if settings.signs or settings.bounds:
        expected = [notation.terms(term) for term in {**(settings.signs or {}), **(settings.bounds or {})}]
        yield _("A sign or a size was expected beforehand for {terms}.", terms=listed(expected))
    if shown.unsettled:
        yield _(
            "At that value the coefficient is still moving quickly for {terms}, and so depends on the "
            "choice of k.",
            terms=notation.terms.listed(shown.unsettled),
        )
    elif not of_kind(study.conclusions, CollinearityRemains):
        yield _("At that value all the curves have levelled off.")
    if KCapped in found:
        yield _(
            "A larger k would take the fit outside the 95% confidence region of least squares on the same "
            "terms."
        )
    if KRejected in found:
        yield _(
            "It shrinks more than the data support: the fit lies outside the 95% confidence region of least "
            "squares."
        )
