"""The baseline or hierarchical table, the checks of robustness and the subgroups, each with its paragraph."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from ridgelab.common.i18n import N_, _
from ridgelab.data.cells import NUMBER
from ridgelab.fitting.fit import Fit
from ridgelab.model.formula import INTERCEPT, Design
from ridgelab.model.formula.design import Feature
from ridgelab.model.formula.tree import Expression
from ridgelab.model.problem.family import LogisticSummary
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
from ridgelab.study.several import Check, Compared, Moderation
from ridgelab.study.side_by_side.models import Models
from ridgelab.study.side_by_side.nesting import Change
from ridgelab.study.standings import Standing, by_variable
from ridgelab.study.study import Study
from ridgelab.study.subgroups import Subgroups, SubgroupTest

_MAX_FOLLOWED = 4
"""Of how many variables a paragraph tells the particulars."""

_MAX_QUOTED = 4
"""A sentence quotes the coefficients of this many subgroups. Of more, it gives the least and the greatest."""

_SIGNS = {True: N_("has the same sign"), False: N_("differs in sign")}
_VERDICTS = {True: N_("is significant"), False: N_("is not significant"), None: N_("cannot be tested")}


@dataclass(frozen=True)
class ChapterHeadings:
    """The chapter's names, for terms that only a check of robustness has too."""

    study: Study
    notation: Notation

    def term(self, fit: Fit, term: str) -> str:
        if term in self.study.model.names or term not in fit.design.names:
            return self.notation.term_cell(term)
        return self._foreign(fit, fit.design.features[fit.design.names.index(term)])

    def response(self, fit: Fit) -> str:
        own = fit.design.left == self.study.model.design.left
        return self.notation.modelled if own else self._foreign(fit, fit.design.left)

    def _foreign(self, fit: Fit, term: Feature | Expression) -> str:
        labels = {name: fit.data.labels.get(name, name) for name in fit.design.inputs}
        return term_text(term, labels | self.notation.symbols)

    def column(self, name: str) -> str:
        return self.notation.title(name)

    def spoken(self, fit: Fit, terms: Sequence[str], *others: Design) -> str:
        """Terms of this fit, in a sentence. One goes by its variables, unless another term has them too."""
        design, own = fit.design, self.study.model.design
        pairs = {
            (each.group, names)
            for d in (design, own, *others)
            for each, names in zip(d.features, d.variables, strict=True)
        }
        uses = Counter(names for _group, names in pairs)

        def one(group: str) -> str:
            at = design.groups[group][0]
            if uses[design.variables[at]] == 1 or design.names[at] != group:
                return " × ".join(map(self.column, design.variables[at]))
            if group in own.names:
                return Notation(self.study, assign=False).term(group)
            return str(self._foreign(fit, design.features[at]))

        groups = {feature.name: feature.group for feature in design.features}
        return listed([one(group) for group in dict.fromkeys(groups.get(term, term) for term in terms)])


def _table(
    study: Study,
    notation: Notation,
    caption: str,
    result: Models,
    columns: Sequence[Regression] = (),
    beside: Sequence[ModelColumn[Hashable]] = (),
    note: str | None = None,
) -> Table:
    differing = [f"({each.model}) {joined(*worded([each], notation.terms))}" for each in result.differing]
    return regressions_table(
        caption,
        columns or regressions_of(result),
        ChapterHeadings(study, notation),
        beside=beside,
        notes=[note, *differing],
        in_full=study.several.focus,
    )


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


def _stated(standing: Standing, result: Models, notation: Notation) -> str:
    """What one column makes of a variable."""
    values = {
        "column": _columns([standing.model]),
        "variable": notation.title(standing.stand_in or standing.variable),
        "verdict": _(_VERDICTS[standing.significant]),
    }
    if standing.significant is None:
        return _("In {column}, the effect of {variable} {verdict}.", **values)
    if math.isnan(standing.estimate):
        p = p_clause(standing.p_value)
        return _("In {column}, the joint effect of the terms in {variable} {verdict} ({p}).", p=p, **values)
    values["figure"] = _coefficient(standing, result)
    if current_look().standardized:
        return _(
            "In {column}, the standardized coefficient of {variable} is {figure}, and {verdict}.", **values
        )
    return _("In {column}, the coefficient of {variable} is {figure}, and {verdict}.", **values)


def _followed(others: Sequence[Standing], result: Models, notation: Notation) -> Iterator[str]:
    """One variable's sign and verdict in the other columns, with those that are alike together."""
    alike = defaultdict(list)
    for each in others:
        if each.terms and not each.stand_in:
            alike[each.same_sign, each.significant].append(each.model)
    for (same_sign, significant), numbers in alike.items():
        values = {
            "columns": _columns(numbers),
            "variable": notation.title(others[0].variable),
            "verdict": _(_VERDICTS[significant]),
        }
        if same_sign is None:
            yield _(
                "In {column}, the effect of {variable} {verdict}.", column=values.pop("columns"), **values
            )
        else:
            sign = _(_SIGNS[same_sign])
            yield _("In {columns}, the effect of {variable} {sign}, and {verdict}.", sign=sign, **values)
    yield from (_stated(each, result, notation) for each in others if each.stand_in)


def steps(study: Study, notation: Notation) -> list[Block]:
    if (found := study.several.steps) is None:
        return []
    result, headings = found.table, ChapterHeadings(study, notation)
    caption = _("Hierarchical regression results") if result.changes else _("Baseline regression results")
    shown, first = _table(study, notation, caption, result), result.models[0]
    if result.changes:
        lead = N_("{table} enters the terms in blocks, on the same rows. Column (1) has {terms}.")
    elif not result.models[1:] and study.options.errors:
        lead = N_("{table} gives the unshrunken estimates, with the standard errors that its note names.")
    elif not result.models[1:]:
        lead = N_("{table} gives the estimates.")
    else:
        lead = N_("{table} begins with {terms} alone, and adds the controls step by step, on the same rows.")
    named = [name for name in first.design.names if name not in study.period_terms] or first.design.names
    opening = [_(lead, table=cite(shown), terms=headings.spoken(first, named))]
    opening += _caveats(study, result)
    for change, column in zip(result.changes, regressions_of(result)[1:], strict=False):
        opening += [
            _added(change, headings.spoken(column.fit, change.terms), column),
            _test_of(change, column),
        ]
        opening += [
            _moderated(each, found, notation) for each in found.moderations if each.model == change.model
        ]
    focus: list[str] = []
    for *earlier, last in list(by_variable(found.standings).values())[:_MAX_FOLLOWED]:
        focus += [_stated(last, result, notation), *_followed(earlier, result, notation)]
    if result.changes:
        return [*paragraph(*opening), shown, *paragraph(*focus)]
    return [*paragraph(*opening, *focus), shown]


def _share(column: Regression) -> str:
    if isinstance(column.goodness, LogisticSummary):
        return _("Nagelkerke R²")
    return _("the within R²") if column.absorbed else "R²"


def _added(change: Change, terms: str, column: Regression) -> str:
    return _(
        "Column ({number}) adds {terms}, which raises {share} by {gain}.",
        number=change.model,
        terms=terms,
        share=_share(column),
        gain=r_squared(change.r_squared_change),
    )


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


def _moderated(moderation: Moderation, found: Compared, notation: Notation) -> str:
    names = {
        "variable": notation.title(moderation.variable),
        "moderator": notation.title(moderation.moderator),
    }
    if not found.table.changes[moderation.model - 2].significant:
        return _("So it is not established that {moderator} moderates the effect of {variable}.", **names)
    if math.isnan(moderation.estimate):
        return _("So {moderator} moderates the effect of {variable}.", **names)
    sign = _("positive") if moderation.estimate > 0 else _("negative")
    return _(
        "So {moderator} moderates the effect of {variable}, and their product's coefficient is {sign}.",
        sign=sign,
        **names,
    )


def robustness(study: Study, notation: Notation) -> list[Block]:
    if (found := study.several.robustness) is None:
        return []
    result, headings = found.table, ChapterHeadings(study, notation)
    shown = _table(study, notation, _("Checks of robustness"), result)
    lead = _("{table} repeats the model in column (1), and varies it in the others.", table=cite(shown))
    checks = (text for check in found.checks for text in _check(check, result, headings))
    told: list[str] = []
    followed = [
        each
        for name, each in by_variable(found.standings).items()
        if study.several.focus or not found.holds[name]
    ]
    for first, *others in followed[:_MAX_FOLLOWED]:
        told += [_stated(first, result, notation), *_followed(others, result, notation)]
    opening = paragraph(lead, *_caveats(study, result), *checks)
    return [*opening, shown, *paragraph(*told, *steadiness(found, notation))]


def _check(check: Check, result: Models, headings: ChapterHeadings) -> Iterator[str]:
    own, fit, number = result.models[0], result.models[check.model - 1], check.model
    if check.condition:
        yield _(
            "Column ({number}) keeps the rows with {condition}.", number=number, condition=check.condition
        )
        return
    if check.response:
        yield _(
            "Column ({number}) has {response} as the response.",
            number=number,
            response=headings.response(fit),
        )
    added, removed = headings.spoken(fit, check.added), headings.spoken(own, check.removed, fit.design)
    if added and removed:
        yield _(
            "Column ({number}) has {added} in place of {removed}.",
            number=number,
            added=added,
            removed=removed,
        )
    elif added:
        yield _("Column ({number}) adds {terms}.", number=number, terms=added)
    elif removed:
        yield _("Column ({number}) leaves out {terms}.", number=number, terms=removed)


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
    columns = [
        replace(
            column,
            title=_level(row.level, found, notation),
            omitted=row.confounded and (*row.confounded, INTERCEPT),
        )
        for column, row in zip(regressions_of(found.table), found.rows, strict=True)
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
    test = change_test(found.tests[0].test)
    note = joined(
        _(
            "The p of a difference is by {test}, of whether a coefficient is the same in every subgroup.",
            test=test,
        ),
        _("A variable with several terms has one test of them all: {results}.", results=listed(joint))
        if joint
        else None,
        _("That test is of the raw coefficients.") if current_look().standardized else None,
    )
    beside = [ModelColumn(Column("p", _("Difference")), cells)] if any(cells.values()) else []
    shown = _table(
        study, notation, _("Regressions by {column}", column=by), found.table, columns, beside, note
    )
    lead = _("{table} fits the model within each subgroup of {column}.", table=cite(shown), column=by)
    opening = paragraph(lead, *_caveats(study, found.table), *worded(found.findings, notation.variables))
    if not study.several.focus:
        return [*opening, shown, *paragraph(*differences(found.tests, found, notation))]
    tests, followed = {each.variable: each for each in found.tests}, by_variable(found.standings)
    told = (
        text
        for name in followed
        if name in tests
        for text in _compared(followed[name], tests[name], found, notation)
    )
    return [*opening, shown, *paragraph(*told)]


def _level(level: str, found: Subgroups, notation: Notation) -> str:
    """A bare code needs its column's name."""
    return f"{notation.title(found.column)} = {level}" if NUMBER.fullmatch(level) else level


def _compared(
    standings: Sequence[Standing], test: SubgroupTest, found: Subgroups, notation: Notation
) -> Iterator[str | None]:
    yield _across(standings, found, notation)
    yield from differences([test], found, notation)
    if not test.levels:
        return
    if untested := [_level(row.level, found, notation) for row in found.rows if row.level not in test.levels]:
        yield _(
            "That test leaves out the subgroups in which the effect has no test of its own: {levels}.",
            levels=listed(untested),
        )
    if not test.differs and {True, False} <= {each.significant for each in standings}:
        yield _(
            "An effect that is significant in one subgroup and not in another need not differ between them."
        )


def _across(standings: Sequence[Standing], found: Subgroups, notation: Notation) -> str | None:
    known = [each for each in standings if not math.isnan(each.estimate + each.p_value)]
    if not known:
        return None

    def quoted(each: Standing) -> str:
        level = _level(found.rows[each.model - 1].level, found, notation)
        return _("{figure} for “{level}”", figure=_coefficient(each, found.table), level=level)

    variable = notation.title(known[0].variable)
    if len(known) <= _MAX_QUOTED or current_look().standardized:
        return _(
            "The coefficient of {variable} is {figures}.",
            variable=variable,
            figures=listed([*map(quoted, known)]),
        )
    low, high = (quoted(end(known, key=lambda each: each.estimate)) for end in (min, max))
    return _(
        "The coefficient of {variable} runs from {low} to {high}.", variable=variable, low=low, high=high
    )


def differences(tests: Sequence[SubgroupTest], found: Subgroups, notation: Notation) -> Iterator[str]:
    kinds = defaultdict(list)
    for each in tests:
        name = notation.title(each.variable)
        tested = not math.isnan(each.p_value)
        kinds[each.differs if tested else None].append(
            bracketed(name, p_clause(each.p_value)) if tested else name
        )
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
    if (steps := several.steps) and steps.table.changes and not several.focus and not steps.moderations:
        change, column = steps.table.changes[-1], regressions_of(steps.table)[-1]
        yield _(
            "The last block, {terms}, raises {share} by {gain}.",
            terms=ChapterHeadings(study, notation).spoken(column.fit, change.terms),
            share=_share(column),
            gain=r_squared(change.r_squared_change),
        )
        yield _test_of(change, column)
    if several.robustness:
        yield from steadiness(several.robustness, notation)
    if found := several.subgroups:
        asked = [each for each in found.tests if each.variable in several.focus] or found.tests
        yield from differences(asked, found, notation)
