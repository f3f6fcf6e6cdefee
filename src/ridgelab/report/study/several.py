"""The baseline or hierarchical table, the checks of robustness and the subgroups, each with its paragraph."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from ridgelab.common.i18n import N_, _
from ridgelab.data.cells import NUMBER
from ridgelab.fitting.fit import Fit
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.design import uncentred
from ridgelab.model.formula.factors import Level
from ridgelab.model.problem.family import LogisticSummary
from ridgelab.report.calculations import titles_of
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Column, Table
from ridgelab.report.expressions import term_text
from ridgelab.report.look import current_look
from ridgelab.report.model_columns import (
    ModelColumn,
    Regression,
    change_test,
    regressions_of,
    regressions_table,
    shown_unit,
)
from ridgelab.report.numbers import count, p_clause, r_squared, starred_p, table_figure
from ridgelab.report.phrases import bracketed, joined, listed, paragraph
from ridgelab.report.study.effect_words import name_of_test
from ridgelab.report.study.notation import Notation
from ridgelab.report.wording import worded
from ridgelab.study.several import Check, Compared
from ridgelab.study.side_by_side.models import Models
from ridgelab.study.side_by_side.nesting import Change
from ridgelab.study.standings import Standing, by_variable
from ridgelab.study.study import Study
from ridgelab.study.subgroups import Subgroups, SubgroupTest

_MAX_FOLLOWED = 4
"""Of how many variables a paragraph tells the particulars."""

_MAX_QUOTED = 4
"""A sentence quotes the coefficients of this many subgroups. More would be the table read aloud."""

_VERDICTS = {True: N_("is significant"), False: N_("is not significant"), None: N_("cannot be tested")}


@dataclass(frozen=True)
class ChapterHeadings:
    """The chapter's names, for terms that only a check of robustness has too."""

    study: Study
    notation: Notation

    def term(self, fit: Fit, term: str) -> str:
        if term in self.study.model.names or term not in fit.design.names:
            return self.notation.term_cell(term)
        return (
            _("{term}, centred", term=self.by_name(fit, term))
            if "center(" in term
            else self.by_name(fit, term)
        )

    def response(self, fit: Fit) -> str:
        own = fit.design.left == self.study.model.design.left
        return (
            self.notation.modelled if own else term_text(fit.design.named(fit.design.left), self._labels(fit))
        )

    def _labels(self, fit: Fit) -> dict[str, str]:
        labels = {name: fit.data.labels.get(name, name) for name in fit.design.inputs}
        return labels | titles_of(fit.design.calculations) | self.notation.symbols

    def column(self, name: str) -> str:
        return self.notation.title(name)

    def by_name(self, fit: Fit, term: str) -> str:
        """One column of this fit, in a sentence."""
        if term in self.study.model.names:
            return Notation(self.study, assign=False).terms(term)
        feature = fit.design.features[fit.design.names.index(term)]
        parts = (
            part if isinstance(part, Level) else uncentred(fit.design.named(part)) for part in feature.parts
        )
        return term_text(feature._replace(parts=tuple(parts)), self._labels(fit))

    def spoken(self, fit: Fit, terms: Sequence[str]) -> str:
        """Terms of this fit, in a sentence. The levels of a factor go together, by its name."""
        design, said = fit.design, []
        for at in (
            design.groups[term][0] if term in design.groups else design.names.index(term) for term in terms
        ):
            whole = " × ".join(map(self.column, design.variables[at]))
            is_level = design.names[at] != design.features[at].group
            said.append(whole if is_level else self.by_name(fit, design.names[at]))
        return listed([*dict.fromkeys(said)])

    def table(
        self,
        caption: str,
        result: Models,
        columns: Sequence[Regression] = (),
        beside: Sequence[ModelColumn[Hashable]] = (),
        note: str | None = None,
    ) -> Table:
        notes = [
            note,
            *(f"({each.model}) {joined(*worded([each], self.notation.terms))}" for each in result.differing),
        ]
        models, focus = columns or regressions_of(result), self.study.several.focus
        return regressions_table(caption, models, self, beside=beside, notes=notes, in_full=focus)


def _caveats(study: Study, result: Models) -> Iterator[str]:
    """How the table's figures stand to the rest of the chapter's."""
    first_table = study.several.steps and study.several.steps.table
    if study.fit.shrunken or study.dropped:
        yield _(
            "Its models are neither shrunk nor reduced, as the tests require, so their coefficients are not "
            "those of the final equation."
        )
    if any(row.own_row for stars in result.stars for row in stars.terms):
        yield _("The text quotes the coefficients as they were tested.")
    if study.options.errors or (current_look().stars and result is first_table):
        yield _("Significance is judged at the 5% level by {test}.", test=name_of_test(study))


def _columns(numbers: Sequence[int]) -> str:
    names = listed([f"({number})" for number in numbers])
    return _("columns {numbers}", numbers=names) if numbers[1:] else _("column {number}", number=names)


def _coefficient(standing: Standing, result: Models) -> str:
    """As the table has it, with its p."""
    row = next(row for row in result.models[standing.model - 1].terms if row.term == standing.terms[0])
    return bracketed(table_figure(standing.estimate * shown_unit(row)), p_clause(standing.p_value))


def _stated(standing: Standing, result: Models, headings: ChapterHeadings) -> str:
    """What one column makes of a variable."""
    values = {
        "column": _columns([standing.model]),
        "variable": headings.column(standing.stand_in or standing.variable),
        "verdict": _(_VERDICTS[standing.significant]),
    }
    if standing.significant is None:
        return _("In {column}, the effect of {variable} {verdict}.", **values)
    if math.isnan(standing.estimate):
        p = p_clause(standing.p_value)
        return _("In {column}, the joint effect of the terms in {variable} {verdict} ({p}).", p=p, **values)
    term = headings.by_name(result.models[standing.model - 1], standing.terms[0])
    values |= {"variable": term, "figure": _coefficient(standing, result)}
    if current_look().standardized:
        return _(
            "In {column}, the standardized coefficient of {variable} is {figure}, and {verdict}.", **values
        )
    return _("In {column}, the coefficient of {variable} is {figure}, and {verdict}.", **values)


def _followed(
    own: Standing, others: Sequence[Standing], result: Models, headings: ChapterHeadings
) -> Iterator[str]:
    """One variable's verdicts in the other columns, and then its signs as against its `own` column."""
    verdicts, signs = defaultdict(list), defaultdict(list)
    for each in others:
        if each.terms and not each.stand_in:
            verdicts[each.significant].append(each.model)
            signs[each.same_sign].append(each.model)
    if parts := [
        _("{verdict} in {columns}", verdict=_(_VERDICTS[kind]), columns=_columns(numbers))
        for kind, numbers in verdicts.items()
    ]:
        told = reduce(lambda first, second: _("{first}, but {second}", first=first, second=second), parts)
        yield _("The effect of {variable} {verdicts}.", variable=headings.column(own.variable), verdicts=told)
    if numbers := signs[False] or signs[True]:
        template = (
            N_("Its sign in {columns} differs from that in {column}.")
            if signs[False]
            else N_("Its sign in {columns} is the same as in {column}.")
        )
        yield _(template, columns=_columns(numbers), column=_columns([own.model]))
    yield from (_stated(each, result, headings) for each in others if each.stand_in)


def steps(study: Study, notation: Notation) -> list[Block]:
    if (found := study.several.steps) is None:
        return []
    result, headings = found.table, ChapterHeadings(study, notation)
    caption = _("Hierarchical regression results") if result.changes else _("Baseline regression results")
    shown, first = headings.table(caption, result), result.models[0]
    if result.changes:
        lead = N_("{table} enters the terms in blocks, on the same rows. Column (1) has {terms}.")
    elif not result.models[1:] and study.options.errors:
        lead = N_("{table} gives the unshrunken estimates, with the standard errors that its note names.")
    elif not result.models[1:]:
        lead = N_("{table} gives the estimates.")
    else:
        lead = N_("{table} begins with {terms} alone, and adds the controls step by step, on the same rows.")
    always = {*study.period_terms, *(study.model.names[at] for at in study.model.absorbed_terms)}
    named = [name for name in first.design.names if name not in always] or first.design.names
    opening = [_(lead, table=cite(shown), terms=headings.spoken(first, named))]
    opening += _caveats(study, result)
    for change, column in zip(result.changes, regressions_of(result)[1:], strict=False):
        added = N_("Column ({number}) adds {terms}, which raises {share} by {gain}.")
        terms = headings.spoken(column.fit, change.terms)
        opening += [
            _(added, number=change.model, terms=terms, **_gain(change, column)),
            _test_of(change, column),
        ]
    focus: list[str] = []
    for *earlier, last in list(by_variable(found.standings).values())[:_MAX_FOLLOWED]:
        focus += (
            [_stated(last, result, headings), *_followed(last, earlier, result, headings)] if earlier else []
        )
    if result.changes:
        return [*paragraph(*opening), shown, *paragraph(*focus)]
    return [*paragraph(*opening, *focus), shown]


def _gain(change: Change, column: Regression) -> dict[str, object]:
    """Which R² rises, and by how much. One that does rise does not rise by 0.0000."""
    share = _("the within R²") if column.absorbed else "R²"
    gain = r_squared(change.r_squared_change)
    return {
        "share": _("Nagelkerke R²") if isinstance(column.goodness, LogisticSummary) else share,
        "gain": _("less than {figure}", figure="0.0001") if str(gain) == "0.0000" else gain,
    }


def _test_of(change: Change, column: Regression) -> str:
    """Plain independent rows have the classical statistic, where their robust test agrees with it."""
    if change.test is None:
        return _("These data allow no test of that change.")
    values = {"test": change_test(change.test), "p": p_clause(change.p_test)}
    if change.classical_only:
        return _(
            "Only the classical test finds that change significant ({classical}). By {test} it is not ({p}).",
            classical=p_clause(change.p_change),
            **values,
        )
    verdict = _(_VERDICTS[change.significant])
    if change.test == "likelihood_ratio":
        statistic = f"χ²({change.df_change}) = {table_figure(change.chi_squared)}"
    elif column.suits_classical_change and not column.fit.data.weighting.weights:
        statistic = f"ΔF({change.df_change}, {count(change.df_residual)}) = {table_figure(change.f_change)}"
    else:
        return _("By {test}, that change {verdict} ({p}).", verdict=verdict, **values)
    return _(
        "That change {verdict} ({statistic}, {p}).",
        verdict=verdict,
        statistic=statistic,
        p=p_clause(change.p_change),
    )


def robustness(study: Study, notation: Notation) -> list[Block]:
    if (found := study.several.robustness) is None:
        return []
    result, headings = found.table, ChapterHeadings(study, notation)
    shown = headings.table(_("Checks of robustness"), result)
    lead = _("{table} repeats the model in column (1), and varies it in the others.", table=cite(shown))
    checks = (text for check in found.checks for text in _check(check, result, headings))
    told: list[str] = []
    followed = [
        each
        for name, each in by_variable(found.standings).items()
        if study.several.focus or not found.holds[name]
    ]
    for first, *others in followed[:_MAX_FOLLOWED]:
        told += _followed(first, others, result, headings)
    opening = paragraph(lead, *_caveats(study, result), *checks)
    return [*opening, shown, *paragraph(*told, *steadiness(found, notation))]


def _check(check: Check, result: Models, headings: ChapterHeadings) -> Iterator[str]:
    own, fit = result.models[0], result.models[check.model - 1]
    say = partial(_, number=check.model)
    if check.condition:
        yield say(N_("Column ({number}) keeps the rows with {condition}."), condition=check.condition)
        return
    if check.response:
        yield say(N_("Column ({number}) has {response} as the response."), response=headings.response(fit))
    added, removed = headings.spoken(fit, check.added), headings.spoken(own, check.removed)
    if added == removed:  # They differ only in their centres, which the table shows.
        return
    if added and removed:
        yield say(N_("Column ({number}) has {added} in place of {removed}."), added=added, removed=removed)
    elif added:
        yield say(N_("Column ({number}) adds {terms}."), terms=added)
    elif removed:
        yield say(N_("Column ({number}) leaves out {terms}."), terms=removed)


def steadiness(found: Compared, notation: Notation) -> Iterator[str]:
    """Which variables keep their sign and their verdict."""
    kinds = defaultdict(list)
    for name, (first, *_others) in by_variable(found.standings).items():
        kinds[first.significant, found.holds[name]].append(name)
    templates = {
        (True, True): N_("The significant effect of {variables} holds in every check that includes it."),
        (True, False): N_("The significant effect of {variables} does not hold in every check."),
        (False, True): N_("No check finds a significant effect of {variables}."),
        (False, False): N_("The result for {variables} is not the same in every check."),
    }
    for kind, template in templates.items():
        if names := kinds.get(kind):
            yield _(template, variables=notation.variables.listed(names))


def subgroups(study: Study, notation: Notation) -> list[Block]:
    if (found := study.several.subgroups) is None:
        return []
    levels, headings = _levels(found, notation), ChapterHeadings(study, notation)
    columns = [
        replace(column, title=level, omitted=row.confounded and (*row.confounded, INTERCEPT))
        for column, row, level in zip(regressions_of(found.table), found.rows, levels, strict=True)
    ]
    by, held = notation.title(found.column), found.rows[0].fit.design
    terms = {
        each.variable: [held.names[at] for at, own in enumerate(held.variables) if each.variable in own]
        for each in found.tests
    }
    cells: dict[Hashable, Cell] = {
        columns[0].keys[terms[each.variable][0]]: starred_p(each.p_value)
        for each in found.tests
        if len(terms[each.variable]) == 1
    }
    joint = [
        bracketed(notation.title(each.variable), p_clause(each.p_value))
        for each in found.tests
        if terms[each.variable][1:] and each.levels
    ]
    about = N_("The p of a difference is by {test}, of whether a coefficient is the same in every subgroup.")
    several = N_("A variable with several terms has one test of them all: {results}.")
    note = joined(
        _(about, test=change_test(found.tests[0].test)),
        _(several, results=listed(joint)) if joint else None,
        _("That test is of the raw coefficients.") if current_look().standardized else None,
    )
    beside = [ModelColumn(Column("p", _("Difference")), cells)] if any(cells.values()) else []
    shown = headings.table(_("Regressions by {column}", column=by), found.table, columns, beside, note)
    lead = _("{table} fits the model within each subgroup of {column}.", table=cite(shown), column=by)
    opening = paragraph(lead, *_caveats(study, found.table), *worded(found.findings, notation.variables))
    if not study.several.focus:
        return [*opening, shown, *paragraph(*differences(found.tests, found, notation))]
    followed = by_variable(found.standings)
    tests = (test for name in followed for test in found.tests if test.variable == name)
    told = (text for test in tests for text in _compared(followed[test.variable], test, found, headings))
    return [*opening, shown, *paragraph(*told)]


def _levels(found: Subgroups, notation: Notation) -> list[str]:
    """A bare code needs its column's name."""
    by = notation.title(found.column)
    return [f"{by} = {row.level}" if NUMBER.fullmatch(row.level) else row.level for row in found.rows]


def _compared(
    standings: Sequence[Standing], test: SubgroupTest, found: Subgroups, headings: ChapterHeadings
) -> Iterator[str]:
    notation, levels = headings.notation, _levels(found, headings.notation)
    known = [each for each in standings if not math.isnan(each.estimate + each.p_value)]
    if 0 < len(known) <= _MAX_QUOTED:
        figures = [
            _("{figure} for “{level}”", figure=_coefficient(each, found.table), level=levels[each.model - 1])
            for each in known
        ]
        term = headings.by_name(found.rows[known[0].model - 1].fit, known[0].terms[0])
        yield _("The coefficient of {variable} is {figures}.", variable=term, figures=listed(figures))
    yield from differences([test], found, notation)
    if not test.levels:
        return
    if untested := [own for own, row in zip(levels, found.rows, strict=True) if row.level not in test.levels]:
        yield _(
            "That test leaves out the subgroups in which the effect has no test of its own: {levels}.",
            levels=listed(untested),
        )
    if not test.differs and {True, False} <= {each.significant for each in standings}:
        yield _(
            "An effect that is significant in one subgroup and not in another need not differ between them."
        )


def differences(tests: Sequence[SubgroupTest], found: Subgroups, notation: Notation) -> Iterator[str]:
    kinds: dict[bool | None, list[str]] = defaultdict(list)
    for each in tests:
        if math.isnan(each.p_value):
            kinds[None].append(notation.title(each.variable))
        else:
            kinds[each.differs].append(bracketed(notation.title(each.variable), p_clause(each.p_value)))
    templates = {
        True: N_("Between the subgroups of {column}, the effect differs significantly for {variables}."),
        False: N_(
            "Between the subgroups of {column}, no difference is established in the effect of {variables}."
        ),
        None: N_(
            "Between the subgroups of {column}, these data allow no test of a difference for {variables}."
        ),
    }
    for kind, template in templates.items():
        if names := kinds.get(kind):
            yield _(template, column=notation.title(found.column), variables=listed(names))


def in_summary(study: Study, notation: Notation) -> Iterator[str]:
    """What the checks and the subgroups say of the focus. Without one, what the last block adds too."""
    several = study.several
    if (steps := several.steps) and steps.table.changes and not several.focus and not study.profile:
        change, column = steps.table.changes[-1], regressions_of(steps.table)[-1]
        yield _(
            "The last block, {terms}, raises {share} by {gain}.",
            terms=ChapterHeadings(study, notation).spoken(column.fit, change.terms),
            **_gain(change, column),
        )
        yield _test_of(change, column)
    if several.robustness:
        yield from steadiness(several.robustness, notation)
    if found := several.subgroups:
        asked = [each for each in found.tests if each.variable in several.focus] or found.tests
        yield from differences(asked, found, notation)
