"""Each variable's effect, verdict and share of R²: the section, its table and its figures."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ridgelab.common.i18n import N_, _
from ridgelab.findings.inference import ClusteredBy, LaggedResponse, NoVerdict, SeasonsLeftOut, TwoGroups
from ridgelab.findings.study import ClassicalOnly, NotTheEffect
from ridgelab.report.charts import Axis, DotPlot, Dots, Line, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Figure, Heading, Number, Paragraph, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import marked, note_of_stars, percent, starred_p
from ridgelab.report.phrases import joined, paragraph
from ridgelab.report.study.effect_words import MAX_CONTRASTS, EffectWords, by_weight, name_of_test, verdict
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.study.shape import beyond_controls, has_shares
from ridgelab.report.study.yes_no.words import words_of
from ridgelab.report.wording import of_kind, worded
from ridgelab.study.effect_rows import Contrast, Effect, Size, source_of
from ridgelab.study.study import SUMMARY, Study

MAX_WORDED = 8
"""Of more variables than this, the chapter words only the most important of the significant ones."""

_MAX_ALIKE = 3
"""How many plain effects are put into sentences. More would be a table read aloud."""

AMONG_THE_OTHERS = N_("Among the other variables, a significant effect is found for {variables}.")

_REJECTED = "†"
_VERDICTS = {
    "holds": N_("significant"),
    "classical_only": N_("classical test only"),
    "no_evidence": N_("not significant"),
}


def effects(study: Study, notation: Notation) -> list[Block]:
    rows, words = _estimated(study.effects), EffectWords(study, notation)
    estimated = {row.variable for row in rows}
    chosen = [row for row in _worded(study) if row.variable in estimated]
    said = [row for row in chosen if _is_in_summary(row, study, words)]
    # A table of steps has the plain coefficients of the controls already. The focus has sentences or a row.
    new = rows if has_shares(study) or len(rows) == 1 else [row for row in rows if not _is_plain(row)]
    wanted = {row.variable for row in (*new, *chosen)}
    listed = [row for row in rows if row.variable in wanted]
    shown = effects_table(study, notation, rows=listed)
    caveats = of_kind(study.findings, ClusteredBy, LaggedResponse, TwoGroups, SeasonsLeftOut, NoVerdict)
    if len(listed) == 1:
        lead = N_("{table} gives the effect on {response}.")
    else:
        lead = N_("{table} gives each variable's effect on {response}, with the others held fixed.")
    if len(rows) == 1:
        judged = N_("Significance is judged at the 5% level by {test}.")
    else:
        judged = N_("Significance is judged at the 5% level by {test}, in the model with all the terms.")
    tables = [shown] if new or said else []
    differ = _are_two([size for row in rows for size in row.sizes])
    figures = effects_figure(study, notation) if differ or study.model.structure.kind == "series" else []
    tested = any(row.verdict for row in rows)
    drawn = [_("{figure} draws the effects with their 95% intervals.", figure=cite(each)) for each in figures]
    rejected = of_kind(study.conclusions, NotTheEffect)
    opening = paragraph(
        _(lead, table=cite(shown), response=words.response) if tables else None,
        _(judged, test=name_of_test(study)) if tested else None,
        *drawn,
        *worded([*caveats, *rejected], notation.variables),
    )
    blocks: list[Block] = [*opening, *tables, *figures]
    for alone, alike in groupby([row for row in chosen if row not in said], _needs_a_paragraph):
        told = [words.paragraph(row) for row in alike]
        blocks += map(Paragraph, told) if alone else paragraph(*told)
    return [
        *blocks,
        *paragraph(*_others(study, notation, chosen), *_together(study, notation, words)),
        *simple_slopes(study, notation, words),
    ]


def _estimated(rows: Sequence[Effect]) -> Sequence[Effect]:
    """Without the variables of which the fixed effects leave nothing, not even a product."""
    return [row for row in rows if row.status != "absorbed" or row.verdict] or rows


def _worded(study: Study) -> Sequence[Effect]:
    """Those that get sentences of their own. The others, such as the controls, share a line."""
    rows, focus = list(study.effects), study.several.focus
    if focus:
        return sorted(
            (row for row in rows if row.variable in focus), key=lambda row: focus.index(row.variable)
        )
    if len(rows := [*_estimated(beyond_controls(study))]) <= _MAX_ALIKE:
        return rows
    leading = [row for row in by_weight(rows) if row.significant][:_MAX_ALIKE]
    if len(rows) > MAX_WORDED:
        return leading
    return [row for row in rows if row in leading or not _is_plain(row) or row.verdict == "classical_only"]


def _is_in_summary(row: Effect, study: Study, words: EffectWords) -> bool:
    """Whether the summary has already said all that its paragraph would."""
    summarized = SUMMARY in study.sections and row.variable in study.several.focus
    return summarized and words.paragraph(row) == joined(words.size(row), verdict(row))


def _is_plain(row: Effect) -> bool:
    """Whether its effect is one coefficient of the equation."""
    return row.constant and row.status == "fitted" and len(row.terms) == 1


def _needs_a_paragraph(row: Effect) -> bool:
    """Effects that take one sentence and a plain verdict share a paragraph."""
    plain = row.constant and row.status == "fitted" and row.verdict != "classical_only"
    return not plain or source_of(row.sizes) != "both"


def _others(study: Study, notation: Notation, chosen: Sequence[Effect]) -> Iterator[str]:
    said = {row.variable for row in chosen}
    rest = [row for row in study.effects if row.variable not in said]
    if names := [row.variable for row in rest if row.significant]:
        template = AMONG_THE_OTHERS if study.several.focus else N_("Also significant: {variables}.")
        yield _(template, variables=notation.variables.listed(names))
    if any(row.verdict == "classical_only" for row in rest):
        yield from worded(of_kind(study.conclusions, ClassicalOnly), notation.variables)
    if names := [row.variable for row in rest if row.verdict == "no_evidence"]:
        yield _("No significant effect is found for {variables}.", variables=notation.variables.listed(names))


def _together(study: Study, notation: Notation, words: EffectWords) -> Iterator[str]:
    yield from words.elasticity_sum()
    if has_shares(study) and study.share_method and study.ols:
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


def simple_slopes(study: Study, notation: Notation, words: EffectWords) -> list[Block]:
    """A section for the figure of the simple slopes, and whether they differ."""
    if (profile := study.profile) is None:
        return []
    moderator, lines = notation.title(profile.moderator), []
    for at, values in profile.lines:
        label = at if isinstance(at, str) else f"{moderator} = {words.value(profile.moderator, at)}"
        lines.append(Line(profile.x, values, label))
    response = _("Probability of the event") if study.is_yes_no else notation.response_axis
    chart = XYChart(Axis(notation.with_unit(profile.variable)), Axis(response), lines)
    caption = _(
        "Simple slopes of {variable} by {moderator}",
        variable=notation.title(profile.variable),
        moderator=moderator,
    )
    figure = Figure("simple_slopes", caption, lambda: chart)
    lead = _(
        "{figure} draws the equation's simple slopes, with any other variables at their means.",
        figure=cite(figure),
    )
    return [Heading(_("Moderation")), *paragraph(lead, words.product(profile)), figure]


class TableLine(NamedTuple):
    """A variable's first line has its `effect`, for the verdict."""

    name: str
    cause: str | None
    size: Size
    effect: Effect | None = None


def _step_between(contrast: Contrast) -> str:
    return " → ".join(filter(None, [contrast.baseline, contrast.level]))


def table_lines(row: Effect, words: EffectWords, notation: Notation, *, brief: bool) -> list[TableLine]:
    """The joint p of several terms has a line to itself, since it tested none of the sizes."""
    name = words.subject(row) if words.is_past(row) else notation.variable_cell(row.variable)
    sizes: list[tuple[str, Size]] = [(_step(row, words), row)] if row.has_slope else []
    if len(row.contrasts) <= (1 if brief else MAX_CONTRASTS):
        sizes += [(_step_between(each), each) for each in row.contrasts]
    for each in () if brief else row.simple_slopes:
        sizes.append((f"{notation.title(each.moderator)} = {words.value(each.moderator, each.at)}", each))
    if len(sizes) == 1 and (len(row.terms) == 1 or not row.verdict):
        return [TableLine(name, *sizes[0], row)]
    whole = _("all its terms") if len(row.terms) > 1 else None
    if len(row.contrasts) > 1 and not row.has_slope:
        whole = _("{count} categories", count=len(row.contrasts) + 1)
    return [TableLine(name, whole, Size(), row), *(TableLine("", *each) for each in sizes)]


def _step(row: Effect, words: EffectWords) -> str:
    if row.two_values:
        return " → ".join(words.value(row.variable, at) for at in row.two_values)
    return f"+{words.step(row, bare=True)}"


def _are_two(sizes: Sequence[Size]) -> bool:
    """Whether the equation and the test each need their own figures."""
    return any(size.source in ("equation", "test") for size in sizes)


def effects_table(
    study: Study,
    notation: Notation,
    limit: int = MAX_ROWS,
    *,
    brief: bool = False,
    rows: Sequence[Effect] = (),
) -> Table:
    """A `brief` one has at most one size for each variable, and no shares or verdicts in words."""
    rows, words = rows or _estimated(study.effects), words_of(study, notation)
    ordered = rows if len(rows) <= limit else by_weight(rows)
    by_row = [table_lines(row, words, notation, brief=brief) for row in ordered]
    lines = [line for each in by_row for line in each]
    two, interval, measure = _are_two([line.size for line in lines]), _("95% interval"), _(words.measure)

    def change(line: TableLine, value: float) -> Number | None:
        return words.cell(value, line.size)

    def by_equation(line: TableLine) -> Cell:
        if line.effect and line.effect.status == "dropped":
            return _("dropped")
        return marked(change(line, line.size.change), _REJECTED * (line.size.supported is False))

    def of_variable(cell: Callable[[Effect], Cell]) -> Callable[[TableLine], Cell]:
        return lambda line: cell(line.effect) if line.effect else None

    fields: list[Field[TableLine]] = [
        Field(_("Variable"), lambda line: line.name),
        Field(_("For a change of"), lambda line: line.cause),
        Field(_("In equation") if two else measure, by_equation, measure if two else ""),
        Field(_("As tested"), lambda line: change(line, line.size.test_change) if two else None, measure),
        Field(_("Lower"), lambda line: change(line, line.size.test_change_low), interval),
        Field(_("Upper"), lambda line: change(line, line.size.test_change_high), interval),
        Field("p", of_variable(lambda row: starred_p(row.p_value))),
    ]
    if not brief:
        fields += [
            Field(_("Verdict"), of_variable(lambda row: row.verdict and _(_VERDICTS[row.verdict]))),
            Field(
                _("Share of R²"),
                of_variable(lambda row: percent(row.share_of_explained) if has_shares(study) else None),
            ),
        ]
    many = None if ordered is rows else _("There are many variables, so the most important come first.")
    rejected = any(line.size.supported is False and not math.isnan(line.size.change) for line in lines)
    marks = _("{mark} Outside the interval.", mark=_REJECTED) if rejected else None
    notes = [marks] if brief else [*_notes(study, two=two), marks, many]
    caption = _(words.caption, response=words.response)
    return table(caption, lines, fields, notes, preview=sum(map(len, by_row[:limit])))


def _notes(study: Study, *, two: bool) -> Iterator[str | None]:
    rows = study.effects
    if two:
        yield _(
            "The interval and p come from {test}, and are not about the equation's figure.",
            test=name_of_test(study),
        )
    elif any(row.verdict for row in rows):
        yield _("The interval and p are those of {test}.", test=name_of_test(study))
    if any(len(row.terms) > 1 and row.has_slope for row in rows):
        yield _(
            "A variable with several terms has one joint test of them all, and its effect is taken at "
            "the means."
        )
    if study.share_method and len(rows) > 1 and (study.fit.shrunken or study.dropped):
        yield _("The shares are from least squares on all the terms.")
    yield note_of_stars(row.p_value for row in rows)


def effects_figure(study: Study, notation: Notation) -> list[Figure]:
    """Elasticities share an axis as they are. Other slopes share one by their standard deviations."""
    rows, words = [row for row in study.effects if row.verdict], EffectWords(study, notation)
    rows = rows if len(rows) <= MAX_ROWS else by_weight(rows)[:MAX_ROWS]
    elastic = all(row.is_elasticity and not row.contrasts for row in rows)
    points: list[tuple[str, Size, list[float]]] = []
    for row in rows:
        if elastic:
            figures = [row.change, row.test_change, row.test_change_low, row.test_change_high]
            points.append((words.subject(row), row, [100 * figure for figure in figures]))
        elif row.has_slope:
            figures = [row.slope, row.test_slope, row.test_low, row.test_high]
            points.append((words.subject(row), row, [row.sd_step * figure for figure in figures]))
        for each in row.contrasts if len(row.contrasts) <= MAX_CONTRASTS else ():
            name = _("{factor}: {level}", factor=notation.title(row.variable), level=each.level)
            points.append((name, each, [each.difference, each.test_slope, each.test_low, each.test_high]))
    points = [point for point in points if point[1].supported is not None]
    if len(points) < 2 and not _are_two([point[1] for point in points]):  # One number needs no figure.
        return []
    names, sizes, values = zip(*points, strict=True)
    equation, tested, low, high = zip(*values, strict=True)
    series = [Dots(_("The test's estimate, with its interval"), tested, low, high)]
    series += [Dots(_("The equation's figure"), equation)] if _are_two(sizes) else []
    if elastic:
        axis, caption = _("Elasticity"), _("The elasticities, with their 95% intervals")
    else:
        axis = _("Change in {response}", response=notation.modelled)
        caption = _("The effects of one standard deviation, or of a category, with their 95% intervals")
    return [Figure("effects", caption, lambda: DotPlot(names, Axis(axis), series, reference=0))]
