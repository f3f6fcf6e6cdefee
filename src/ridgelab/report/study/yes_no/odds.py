"""Each variable alone, the adjusted odds ratios, and the marginal effects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ridgelab.common.i18n import N_, _
from ridgelab.findings import Finding
from ridgelab.findings.inference import ClusteredBy, NoVerdict
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.findings.study import ClassicalOnly, NotTheEffect, SignificantButLeftOut
from ridgelab.findings.yes_no import OnlyAdjusted, OnlyAlone, ReversedByAdjustment
from ridgelab.report.charts import Axis, DotPlot, Dots
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Figure, Number, Paragraph, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.look import current_look
from ridgelab.report.numbers import marked, note_of_stars, number, percent, starred_p
from ridgelab.report.phrases import bracketed, listed, paragraph
from ridgelab.report.study.effect_words import by_weight, name_of_test
from ridgelab.report.study.effects import TableLine, effects_table, simple_slopes, table_lines
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.study.tables import rounded
from ridgelab.report.study.yes_no.words import OddsWords, odds_ratio
from ridgelab.report.wording import of_kind, worded
from ridgelab.study.effect_rows import Contrast, Effect, SimpleSlope, Source, source_of
from ridgelab.study.study import Study
from ridgelab.study.yes_no.conclusions import direction
from ridgelab.study.yes_no.marginal import MarginalEffect

_MAX_WORDED = 3
"""How many variables have their figures in the prose. The tables have the rest."""


class _Line(NamedTuple):
    row: Effect
    line: TableLine
    marginal: MarginalEffect | None


def _lines(study: Study, notation: Notation, rows: Sequence[Effect]) -> list[_Line]:
    """Of many variables, the most important come first."""
    words = OddsWords(study, notation)
    marginal = {(each.variable, each.level): each for each in study.marginal_effects}
    order = {row.variable: at for at, row in enumerate(by_weight(study.effects))}
    found = []
    for row in sorted(rows, key=lambda row: order[row.variable]) if len(rows) > MAX_ROWS else rows:
        for line in table_lines(row, words, notation, brief=False):
            if not isinstance(size := line.size, SimpleSlope):
                key = row.variable, size.level if isinstance(size, Contrast) else None
                found.append(
                    _Line(row, line, marginal.get(key) if isinstance(size, Contrast | Effect) else None)
                )
    return found


def _table(
    caption: str, lines: Sequence[_Line], fields: Sequence[Field[_Line]], notes: Sequence[str | None]
) -> Table:
    stubs: list[Field[_Line]] = [
        Field(_("Variable"), lambda each: each.line.name),
        Field(_("For a change of"), lambda each: each.line.cause),
    ]
    variables = list(dict.fromkeys(each.row.variable for each in lines))
    many = _("There are many variables, so the most important come first.") if variables[MAX_ROWS:] else None
    preview = sum(each.row.variable in variables[:MAX_ROWS] for each in lines)
    return table(caption, lines, [*stubs, *fields], [*notes, many], preview=preview)


def alone(study: Study, notation: Notation) -> list[Block]:
    if not (rows := study.unadjusted):
        return []
    mean, interval = _("Mean or share"), _("95% interval")

    def level(each: _Line, *, event: bool) -> Cell:
        if each.marginal is None:
            return None
        value = each.marginal.mean_with_event if event else each.marginal.mean_without_event
        is_share = each.marginal.level is not None or each.row.two_values == (0, 1)
        return percent(value) if is_share else rounded(value)

    fields: list[Field[_Line]] = [
        Field(_("With the event"), lambda each: level(each, event=True), mean),
        Field(_("Without it"), lambda each: level(each, event=False), mean),
        Field(
            _("Odds ratio"),
            lambda each: odds_ratio(
                each.line.size.quoted("untested" if each.line.size.supported is None else "test")
            ),
        ),
        Field(_("Lower"), lambda each: odds_ratio(each.line.size.test_change_low), interval),
        Field(_("Upper"), lambda each: odds_ratio(each.line.size.test_change_high), interval),
        Field("p", lambda each: starred_p(each.row.p_value) if each.line.effect else None),
    ]
    by_firth = [row.variable for row in rows if row.test == "firth"]
    notes = [
        _("Each fit has the period dummies too.") if study.period_terms else None,
        _("The fit of {variables} is by Firth's method.", variables=notation.variables.listed(by_firth))
        if by_firth
        else None,
        note_of_stars(row.p_value for row in rows),
    ]
    shown = _table(_("Unadjusted odds ratios"), _lines(study, notation, rows), fields, notes)
    lead = _(
        "{table} compares the observations with and without the event, and gives each variable's odds ratio "
        "with nothing held fixed.",
        table=cite(shown),
    )
    return [*paragraph(lead, _alone_verdicts(rows, notation)), shown]


def _alone_verdicts(rows: Sequence[Effect], notation: Notation) -> str | None:
    if len(names := [row.variable for row in rows if row.significant]) > MAX_LISTED:
        return _("Taken alone, {count} of the variables have a significant effect.", count=len(names))
    if names:
        return _(
            "Taken alone, a significant effect is found for {variables}.",
            variables=notation.variables.listed(names),
        )
    return (
        _("Taken alone, no variable has a significant effect.") if any(row.verdict for row in rows) else None
    )


def _worded(study: Study) -> list[Effect]:
    """The focus, or else the most important of the significant variables."""
    if focus := study.several.focus:
        return [row for name in focus for row in study.effects if row.variable == name]
    rows = study.effects
    return list(rows) if len(rows) == 1 else [row for row in by_weight(rows) if row.significant][:_MAX_WORDED]


def odds_ratios(study: Study, notation: Notation) -> list[Block]:
    rows, words, shown = study.effects, OddsWords(study, notation), effects_table(study, notation)
    figures = _figure(study, notation)
    lead = (
        N_("{table} gives each variable's odds ratio, with the others held fixed.")
        if rows[1:]
        else N_("{table} gives the odds ratio.")
    )
    judged = _("Significance is judged at the 5% level by {test}.", test=name_of_test(study))
    opening = paragraph(
        _(lead, table=cite(shown)),
        _("A ratio above 1 means higher odds of the event, and one below 1 lower odds."),
        judged if any(row.verdict for row in rows) else None,
        *(_("{figure} draws them with their 95% intervals.", figure=cite(each)) for each in figures),
        *worded(_caveats(study), notation.variables),
    )
    # The summary has the largest odds ratios. These are the effects that no one ratio tells.
    told = [row for row in rows if row.significant and (row.curved or row.simple_slopes)][:_MAX_WORDED]
    told = _worded(study) if study.several.focus or not rows[1:] else told
    doubts = of_kind(
        study.conclusions, ClassicalOnly, SignificantButLeftOut, OnlyAlone, OnlyAdjusted, ReversedByAdjustment
    )
    return [
        *opening,
        shown,
        *figures,
        *(Paragraph(words.paragraph(row)) for row in told),
        *paragraph(
            *_together([row for row in rows if row not in told], notation),
            *worded(doubts, notation.variables),
        ),
        *simple_slopes(study, notation, words),
    ]


def _caveats(study: Study) -> Iterator[Finding]:
    """The period dummies have no verdict, and need no word on that."""
    shown = {row.variable for row in study.effects}
    for found in of_kind(study.findings, ClusteredBy, NoVerdict, NotTheEffect):
        if not isinstance(found, NoVerdict):
            yield found
        elif names := [name for name in found.variables if name in shown]:
            yield NoVerdict(variables=names, reason=found.reason)


def _together(rows: Sequence[Effect], notation: Notation) -> Iterator[str]:
    """A sentence for each kind of verdict."""

    def way(row: Effect) -> int | None:
        return None if not row.significant else direction(row) if row.has_slope and row.constant else 0

    kinds = (
        (1, N_("The odds rise significantly with {variables}.")),
        (-1, N_("The odds fall significantly with {variables}.")),
        (0, N_("The odds differ significantly by {variables}.")),
    )
    for kind, template in kinds:
        if names := [row.variable for row in rows if way(row) == kind]:
            yield _(template, variables=notation.variables.listed(names))
    if len(names := [row.variable for row in rows if row.verdict == "no_evidence"]) > MAX_LISTED:
        yield _("No significant effect is found for {count} of the variables.", count=len(names))
    elif names:
        yield _("No significant effect is found for {variables}.", variables=notation.variables.listed(names))


def _name(each: _Line, notation: Notation) -> str:
    return bracketed(notation.title(each.row.variable), each.line.cause)


def _figure(study: Study, notation: Notation) -> list[Figure]:
    """The tests' estimates, which the intervals are of."""
    lines = [each for each in _lines(study, notation, study.effects) if each.line.size.supported is not None]
    if len(lines := lines[:MAX_ROWS]) < 2:
        return []
    names = [_name(each, notation) for each in lines]

    @np.errstate(over="ignore")
    def dots(label: str, drawn: Sequence[_Line]) -> Dots:
        sizes = {_name(each, notation): each.line.size for each in drawn}
        figures = np.full((len(names), 3), np.nan)
        for at, size in enumerate(map(sizes.get, names)):
            figures[at] = (size.test_change, size.test_change_low, size.test_change_high) if size else np.nan
        return Dots(label, *np.exp(figures.T))

    series = [dots(_("Adjusted"), lines)]
    series += [dots(_("Alone"), _lines(study, notation, study.unadjusted))] if study.unadjusted else []
    chart = DotPlot(names, Axis(_("Odds ratio"), "log"), series, reference=1)
    return [Figure("odds_ratios", _("The odds ratios, with their 95% intervals"), lambda: chart)]


def _points(value: float) -> Number | None:
    shown = number(value, digits=current_look().digits or 3)
    return shown and Number(value, ("+" if value > 0 else "") + shown.text)


def marginal_effects(study: Study, notation: Notation) -> list[Block]:
    lines: list[_Line] = []
    for each in _lines(study, notation, study.effects):
        if each.marginal:
            first = not lines or lines[-1].row is not each.row
            name = notation.variable_cell(each.row.variable) * first
            lines.append(each._replace(line=each.line._replace(name=name, size=each.marginal)))
    if not lines:
        return []
    two, interval = any(each.line.size.source in ("equation", "test") for each in lines), _("95% interval")
    unit = _("Percentage points")
    fields: list[Field[_Line]] = [
        Field(
            _("In equation") if two else unit,
            lambda each: marked(_points(each.line.size.change), "†" * (each.line.size.supported is False)),
            unit * two,
        ),
        Field(_("As tested"), lambda each: _points(each.line.size.test_change) if two else None, unit),
        Field(_("Lower"), lambda each: _points(each.line.size.test_change_low), interval),
        Field(_("Upper"), lambda each: _points(each.line.size.test_change_high), interval),
    ]
    delta = _("The intervals are by the delta method, and the verdicts are those on the odds ratios.")
    notes = [
        delta if any(each.line.size.supported is not None for each in lines) else None,
        _("{mark} Outside the interval.", mark="†")
        if any(each.line.size.supported is False for each in lines)
        else None,
    ]
    shown = _table(_("Average marginal effects on the probability of the event"), lines, fields, notes)
    lead = _(
        "{table} gives the effects on the probability itself, as averages over the observations.",
        table=cite(shown),
    )
    return [*paragraph(lead, *_marginal_sentences(study, notation, lines)), shown]


def _marginal_sentences(study: Study, notation: Notation, lines: Sequence[_Line]) -> Iterator[str]:
    """One for each source of the figures."""
    words, amounts = OddsWords(study, notation), defaultdict[Source, list[str]](list)
    for row in _worded(study):
        own = [each for each in lines if each.row is row and row.status == "fitted"]
        source = source_of(each.line.size for each in own)
        for each in own:
            if points := _points(each.line.size.quoted(source)):
                amounts[source].append(
                    _("{points} for {change}", points=points, change=_name(each, notation))
                )
    for source, phrases in amounts.items():
        yield words.stated(
            _("the marginal effect in percentage points is {effects}", effects=listed(phrases)), source
        )
