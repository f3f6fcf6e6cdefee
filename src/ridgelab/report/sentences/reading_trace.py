"""Sentences for the reading of a trace."""

from collections.abc import Sequence

from ridgelab.common.i18n import N_, _
from ridgelab.findings.reading_trace import (
    Curve,
    CurveChangesSign,
    CurveGrows,
    CurveSettles,
    CurveSinks,
    CurveStandsIn,
    CurveSteady,
    CurveTiny,
    SmallCurve,
    TraceCalm,
    TraceWild,
)
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import joint_wording, wording


def _level(found: Curve, names: Names) -> str:
    return _("{term} ({value})", term=names(found.term), value=brief(found.settled, 2))


def _move(found: Curve, names: Names) -> str:
    start, end = brief(found.at_zero, 2), brief(found.settled, 2)
    return _("{term} (from {start} to {end})", term=names(found.term), start=start, end=end)


def _levels(found: Sequence[Curve], names: Names) -> str:
    return listed([_level(each, names) for each in found[:MAX_LISTED]], len(found))


def _moves(found: Sequence[Curve], names: Names) -> str:
    return listed([_move(each, names) for each in found[:MAX_LISTED]], len(found))


def _stay_or_go(found: Sequence[SmallCurve], names: Names) -> list[str]:
    stay = [each.term for each in found if each.p_value < SIGNIFICANCE]
    go = [each.term for each in found if each.p_value >= SIGNIFICANCE]
    advice = (
        (N_("That is no reason to drop {terms}, whose classical p is below 0.05."), stay),
        (N_("The classical p is 0.05 or more for {terms}, so the model may do without."), go),
    )
    return [_(template, terms=names.listed(terms)) for template, terms in advice if terms]


@joint_wording
def curve_steady(found: Sequence[CurveSteady], names: Names) -> str:
    return _("The coefficient is steady for {terms}.", terms=_levels(found, names))


@joint_wording
def curve_tiny(found: Sequence[CurveTiny], names: Names) -> str:
    shape = _("The coefficient is steady and tiny for {terms}.", terms=_levels(found, names))
    return joined(shape, *_stay_or_go(found, names))


@joint_wording
def curve_sinks(found: Sequence[CurveSinks], names: Names) -> str:
    shape = _("The coefficient sinks to near zero for {terms}.", terms=_moves(found, names))
    return joined(shape, *_stay_or_go(found, names))


@joint_wording
def curve_grows(found: Sequence[CurveGrows], names: Names) -> str:
    return _(
        "The coefficient grows for {terms}, which suggests an association that least squares hides.",
        terms=_moves(found, names),
    )


@joint_wording
def curve_changes_sign(found: Sequence[CurveChangesSign], names: Names) -> str:
    return _(
        "The coefficient changes sign for {terms}, so the least-squares sign may be wrong.",
        terms=_moves(found, names),
    )


@joint_wording
def curve_settles(found: Sequence[CurveSettles], names: Names) -> str:
    return _("The coefficient moves but keeps its sign for {terms}.", terms=_moves(found, names))


@joint_wording
def curve_stands_in(found: Sequence[CurveStandsIn], names: Names) -> str:
    pairs: dict[frozenset[str], list[CurveStandsIn]] = {}
    for each in found:
        pairs.setdefault(frozenset((each.term, each.partner)), []).append(each)
    if len(pairs) == 1 and len(found) == 2:
        return _(
            "The coefficients of {terms} swing and make up for each other. The two terms stand in for each "
            "other, so one may be enough.",
            terms=_moves(found, names),
        )
    named = [
        _("{term} with {partner}", term=names(first.term), partner=names(first.partner))
        for first, *_second in pairs.values()
    ]
    return _(
        "The coefficients swing in pairs that make up for each other: {pairs}. One term of each pair may be "
        "enough.",
        pairs=listed(named),
    )


@wording
def trace_calm(found: TraceCalm, names: Names) -> str:
    return _("All the curves of the trace are calm: none moves far before the trace settles.")


@wording
def trace_wild(found: TraceWild, names: Names) -> str:
    return _("All the curves of the trace swing, so every coefficient depends heavily on k.")
