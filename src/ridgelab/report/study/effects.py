"""Each variable's effect in words, its verdict, and its share of R²."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from ridgelab.findings.inference import LaggedResponse, NoVerdict, SeasonsLeftOut, TwoGroups
from ridgelab.findings.study import ClassicalOnly
from ridgelab.i18n import _
from ridgelab.numerics.significance import mark
from ridgelab.report.charts import Axis, Line, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Figure, Number, Paragraph, Table
from ridgelab.report.fit_tables import marks_note, test_heading
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import marked, p_value, percent
from ridgelab.report.phrases import joined, paragraph
from ridgelab.report.study.effect_words import EffectWords, by_weight, name_of_test, verdict
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.study.tables import rounded
from ridgelab.report.wording import worded
from ridgelab.study.effects import Effect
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
    tested = any(row.verdict for row in rows)
    blocks: list[Block] = [
        *paragraph(lead, judged if tested else None, *worded(caveats, notation.variables)),
        shown,
    ]
    chosen = (
        rows if len(rows) <= MAX_WORDED else [row for row in by_weight(rows) if row.significant][:MAX_WORDED]
    )
    for alone, alike in groupby(chosen, _needs_a_paragraph):
        told = [joined(words.size(row), *words.details(row), verdict(row)) for row in alike]
        blocks += map(Paragraph, told) if alone else paragraph(*told)
    return [
        *blocks,
        *paragraph(*_others(study, notation, chosen), *_together(study, notation)),
        *_profile(study, notation),
    ]


def _needs_a_paragraph(row: Effect) -> bool:
    """Effects that take one sentence and a plain verdict share a paragraph."""
    plain = (
        row.constant and row.status == "fitted" and row.verdict != "classical_only" and not row.sign_disputed
    )
    return not plain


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
    if not math.isnan(total := study.elasticity_sum):
        yield _(
            "The elasticities add up to {total}, which is the percentage change in {response} when those "
            "variables all rise by 1% together.",
            total=rounded(total),
            response=EffectWords(study, notation).response,
        )
        if not all(row.constant for row in study.effects if not math.isnan(row.elasticity)):
            yield _("That sum holds at the means.")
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


def effects_table(study: Study, notation: Notation, limit: int = MAX_ROWS, *, brief: bool = False) -> Table:
    """A `brief` one has no notes, shares or classical p."""
    rows, words = study.effects, EffectWords(study, notation)
    ordered = rows if len(rows) <= limit else by_weight(rows)
    fields: list[Field[Effect]] = [
        Field(
            _("Variable"),
            lambda row: words.subject(row) if words.is_past(row) else notation.variable_cell(row.variable),
        ),
        Field(_("Change in the variable"), lambda row: _cause(row, words)),
        Field(_("Effect"), lambda row: _effect(row, words)),
        Field(
            _("Share of R²"),
            lambda row: percent(row.share_of_explained) if len(rows) > 1 and not brief else None,
        ),
        Field(_("p (classical)"), lambda row: None if brief else p_value(row.classical_p)),
        Field(
            test_heading(rows[0].test),
            lambda row: marked(p_value(row.p_value), "" if row.sign_disputed else mark(row.p_value)),
        ),
        Field(_("Verdict"), _verdict_cell),
    ]
    joint = _(
        "A variable with several terms has one joint test of them all, and its effect is taken at the means."
    )
    remarks = [
        joint if any(len(row.terms) > 1 and not math.isnan(row.slope) for row in rows) else None,
        _("The shares and the tests are from least squares on all the terms.")
        if study.ols and (study.fit.shrunken or study.dropped)
        else None,
        marks_note() if any(row.significant and not row.sign_disputed for row in rows) else None,
        None if ordered is rows else _("There are many variables, so the most important come first."),
    ]
    caption = _("Effects on {response}, and their tests", response=words.response)
    return table(caption, ordered, fields, () if brief else remarks, preview=limit)


def _cause(row: Effect, words: EffectWords) -> str | None:
    if row.status == "dropped":
        return _("dropped")
    if row.two_values:
        return " → ".join(words.value(row.variable, at) for at in row.two_values)
    if not math.isnan(row.change):
        return f"+{words.step(row, bare=True)}"
    if len(row.contrasts) == 1:
        return " → ".join(filter(None, [row.contrasts[0].baseline, row.contrasts[0].level]))
    return _("{count} categories", count=len(row.contrasts) + 1) if row.contrasts else None


def _effect(row: Effect, words: EffectWords) -> Cell:
    change = row.contrasts[0].change if math.isnan(row.change) and len(row.contrasts) == 1 else row.change
    return None if math.isnan(change) else Number(change, words.signed(change))


def _verdict_cell(row: Effect) -> str | None:
    if row.sign_disputed:
        return _("sign in doubt")
    verdicts = {
        "holds": _("significant"),
        "classical_only": _("classical test only"),
        "no_evidence": _("not significant"),
    }
    return verdicts[row.verdict] if row.verdict else None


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
                "{figure} draws the simple slopes, with any other variables at their means.",
                figure=cite(figure),
            ),
            EffectWords(study, notation).product(study.profile.p_value) if study.profile else None,
        )
        yield figure
