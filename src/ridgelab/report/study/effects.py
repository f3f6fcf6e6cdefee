"""Each variable's effect in words, its verdict, and its share of R²."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ridgelab.common.i18n import _
from ridgelab.findings.inference import LaggedResponse, NoVerdict, SeasonsLeftOut, TwoGroups
from ridgelab.findings.study import ClassicalOnly, NotTheEffect
from ridgelab.report.charts import Axis, Line, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Figure, Paragraph
from ridgelab.report.numbers import percent
from ridgelab.report.phrases import paragraph
from ridgelab.report.study.effect_table import effects_figure, effects_table
from ridgelab.report.study.effect_words import EffectWords, by_weight, name_of_test
from ridgelab.report.study.notation import Notation
from ridgelab.report.wording import worded
from ridgelab.study.effect_rows import Effect, source_of
from ridgelab.study.study import Study

MAX_WORDED = 8
"""How many variables get a paragraph each."""


def effects(study: Study, notation: Notation) -> list[Block]:
    rows = study.effects
    words, shown = EffectWords(study, notation), effects_table(study, notation)
    caveats = [
        each
        for each in study.findings
        if isinstance(each, LaggedResponse | TwoGroups | SeasonsLeftOut | NoVerdict)
    ]
    lead = _(
        "{table} gives each variable's effect on {response}, with the others held fixed.",
        table=cite(shown),
        response=words.response,
    )
    if len(rows) == 1:
        lead = _("{table} gives the effect on {response}.", table=cite(shown), response=words.response)
    judged = _(
        "Significance is judged at the 5% level by {test}, in the model with all the terms.",
        test=name_of_test(study),
    )
    if len(rows) == 1:
        judged = _("Significance is judged at the 5% level by {test}.", test=name_of_test(study))
    tested, figures = any(row.verdict for row in rows), effects_figure(study, notation)
    drawn = [_("{figure} draws the effects with their 95% intervals.", figure=cite(each)) for each in figures]
    rejected = [each for each in study.conclusions if isinstance(each, NotTheEffect)]
    blocks: list[Block] = [
        *paragraph(
            lead, judged if tested else None, *drawn, *worded([*caveats, *rejected], notation.variables)
        ),
        shown,
        *figures,
    ]
    chosen = (
        rows if len(rows) <= MAX_WORDED else [row for row in by_weight(rows) if row.significant][:MAX_WORDED]
    )
    for alone, alike in groupby(chosen, _needs_a_paragraph):
        told = [words.paragraph(row) for row in alike]
        blocks += map(Paragraph, told) if alone else paragraph(*told)
    return [
        *blocks,
        *paragraph(*_others(study, notation, chosen), *_together(study, notation)),
        *_profile(study, notation),
    ]


def _needs_a_paragraph(row: Effect) -> bool:
    """Effects that take one sentence and a plain verdict share a paragraph."""
    plain = row.constant and row.status == "fitted" and row.verdict != "classical_only"
    return not plain or source_of(row.sizes) != "both"


def _others(study: Study, notation: Notation, chosen: Sequence[Effect]) -> Iterator[str]:
    said = {row.variable for row in chosen}
    rest = [row for row in study.effects if row.variable not in said]
    if names := [row.variable for row in rest if row.significant]:
        yield _("Also significant: {variables}.", variables=notation.variables.listed(names))
    if len(study.effects) > MAX_WORDED:
        yield from worded(
            [each for each in study.conclusions if isinstance(each, ClassicalOnly)], notation.variables
        )
    if names := [row.variable for row in rest if row.verdict == "no_evidence"]:
        yield _("No significant effect is found for {variables}.", variables=notation.variables.listed(names))


def _together(study: Study, notation: Notation) -> Iterator[str]:
    yield from EffectWords(study, notation).elasticity_sum()
    if len(study.effects) > 1 and study.share_method and study.ols:
        most = percent(max(row.share_of_explained for row in study.effects))
        first = [row.variable for row in study.effects if str(percent(row.share_of_explained)) == str(most)]
        yield _(
            "The largest share of the explained variance falls to {variable} ({share}).",
            variable=notation.variables.listed(first),
            share=most if len(first) == 1 else _("{share} each", share=most),
        )
        if study.collinearity and study.collinearity.collinear:
            yield _(
                "Collinear variables divide what they explain in common, so a share is no proof of an effect."
            )


def profile_figure(study: Study, notation: Notation) -> list[Figure]:
    if (profile := study.profile) is None:
        return []
    words, moderator = EffectWords(study, notation), notation.title(profile.moderator)
    lines = [
        Line(
            profile.x,
            values,
            at if isinstance(at, str) else f"{moderator} = {words.value(profile.moderator, at)}",
        )
        for at, values in profile.lines
    ]
    chart = XYChart(Axis(notation.with_unit(profile.variable)), Axis(notation.response_axis), lines)
    caption = _(
        "Simple slopes of {variable} by {moderator}",
        variable=notation.title(profile.variable),
        moderator=moderator,
    )
    return [Figure("simple_slopes", caption, lambda: chart)]


def _profile(study: Study, notation: Notation) -> Iterator[Block]:
    for figure in profile_figure(study, notation):
        yield from paragraph(
            _(
                "{figure} draws the equation's simple slopes, with any other variables at their means.",
                figure=cite(figure),
            ),
            EffectWords(study, notation).product(study.profile.p_value) if study.profile else None,
        )
        yield figure
