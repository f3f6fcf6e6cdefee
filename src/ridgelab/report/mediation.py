"""A mediation: its equations side by side, the indirect effects with their intervals, and what they say."""

import math
from collections.abc import Iterator

from ridgelab.common.i18n import N_, _
from ridgelab.findings import ForReader
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Cell, Document, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.model_columns import Headings, regressions_of, regressions_table
from ridgelab.report.numbers import column_format, in_percent, p_clause, percent
from ridgelab.report.page import own_findings, page, what_was_read
from ridgelab.report.phrases import Names, bracketed, confidence_title, paragraph
from ridgelab.report.reproduce import reproducing, unless_usual
from ridgelab.report.study.tables import on_unit_scale, rounded
from ridgelab.report.wording import bullets, of_kind, worded
from ridgelab.study.mediation import Indirect, Mediation

_PATTERNS = {
    "partial": N_("The direct effect is significant too and has the same sign, so the mediation is partial."),
    "opposed": N_(
        "The direct effect is significant and has the opposite sign, so the two offset each other "
        "(suppression)."
    ),
    "direct_not_established": N_(
        "The direct effect is not significant, but that does not show that it is 0, or that the whole effect "
        "is indirect."
    ),
}
_VERDICTS = {
    True: N_("The indirect effect of {focus} through {mediator} is significant ({effect})."),
    False: N_("The indirect effect of {focus} through {mediator} is not significant ({effect})."),
    None: N_("The indirect effect of {focus} through {mediator} is {effect}, and has no test."),
}


def document(result: Mediation) -> Document:
    names, caveats = Names(result.model.labels), of_kind(result.notes, ForReader)
    options = {
        "focus": result.focus,
        "mediators": [path.mediator for path in result.paths],
        "replications": result.replications,
        "seed": result.seed or None,
        "level": unless_usual(result.level),
    }
    blocks = [
        *what_was_read(result.model),
        *body(result, names),
        *bullets((each for each in own_findings(result) if each not in caveats), names),
        *reproducing(result.given, "mediation", options),
    ]
    return page(_("Mediation analysis"), blocks)


def body(result: Mediation, names: Names, headings: Headings | None = None) -> list[Block]:
    columns, effects = regressions_of(result.equations), _effects(result, names)
    focus = result.model.design.variables[result.model.names.index(result.focus)]
    equations = regressions_table(_("The regressions of the mediation"), columns, headings, in_full=focus)
    values = {
        "focus": names(result.focus),
        "mediators": names.listed([path.mediator or "" for path in result.paths]),
    }
    lead = _(
        "In {table}, the first column regresses {response} on {focus}, the last adds {mediators}, and each "
        "mediator has its own regression between them. All are by least squares, on the same observations.",
        table=cite(equations),
        response=names(result.model.response),
        **values,
    )
    sizes = _(
        "The total effect of {focus} is {total}, and its direct effect, with {mediators} held fixed, is "
        "{direct}.",
        total=_with_p(result.total, result.total_p),
        direct=_with_p(result.direct, result.direct_p),
        **values,
    )
    divided = _("{table} divides the total effect into its parts.", table=cite(effects))
    no_cause = _(
        "A mediation does not show cause: another order of the variables, or a common cause that was left "
        "out, can give the same figures."
    )
    caveats = worded(of_kind(result.notes, ForReader), names)
    reading = paragraph(*verdicts(result, names), *_together(result), *caveats, no_cause)
    return [
        *paragraph(lead, sizes),
        equations,
        *paragraph(divided, _method(result, names)),
        effects,
        *reading,
    ]


def verdicts(result: Mediation, names: Names) -> Iterator[str]:
    """A sentence for each mediator."""
    for path in result.paths:
        values = {"focus": names(result.focus), "mediator": names(path.mediator or "")}
        yield _(_VERDICTS[path.significant], effect=_with_interval(path, result.level), **values)


def _together(result: Mediation) -> Iterator[str]:
    whole = result.total_indirect
    if len(result.paths) > 1 and whole.significant is not None:
        template = (
            N_("The sum of the indirect effects is significant ({effect}).")
            if whole.significant
            else N_("The sum of the indirect effects is not significant ({effect}).")
        )
        yield _(template, effect=_with_interval(whole, result.level))
    if whole.significant and not math.isnan(whole.share):
        yield _("The indirect part is {share} of the total effect.", share=percent(whole.share))
    if result.pattern:
        yield _(_PATTERNS[result.pattern])


def _method(result: Mediation, names: Names) -> str | None:
    if result.total_indirect.significant is None:
        return None
    groups = N_(
        "The intervals are the percentile bootstrap's, from {count} resamples of whole groups of {group}."
    )
    rows = N_("The intervals are the percentile bootstrap's, from {count} resamples of the observations.")
    return _(groups if result.group else rows, count=result.replications, group=names(result.group or ""))


def _with_p(effect: float, p: float) -> object:
    return rounded(effect) if math.isnan(p) else bracketed(rounded(effect), p_clause(p))


def _with_interval(path: Indirect, level: float) -> object:
    if path.significant is None:
        return rounded(path.indirect)
    return _(
        "{effect}, with a {level}% interval from {low} to {high}",
        effect=rounded(path.indirect),
        level=in_percent(level),
        low=rounded(path.conf_low),
        high=rounded(path.conf_high),
    )


def _effects(result: Mediation, names: Names) -> Table:
    paths = [*result.paths, *([result.total_indirect] if result.paths[1:] else [])]
    focus, response = names(result.focus), names(result.model.response)
    size = column_format([result.direct, result.total, *(path.indirect for path in paths)])
    end = column_format(value for path in paths for value in (path.conf_low, path.conf_high))
    error, interval = column_format(path.std_error for path in paths), confidence_title(result.level)

    def route(path: Indirect) -> str:
        return f"{focus} → {names(via)} → {response}" if (via := path.mediator) else _("All indirect effects")

    fields: list[Field[Indirect]] = [
        Field(_("Path"), route),
        Field(_("Size of effect"), lambda path: size(path.indirect)),
        Field(_("Bootstrap SE"), lambda path: error(path.std_error)),
        Field(_("Lower"), lambda path: end(path.conf_low), interval),
        Field(_("Upper"), lambda path: end(path.conf_high), interval),
        Field(_("Standardized"), lambda path: on_unit_scale(path.standardized)),
        Field(_("Share of total"), lambda path: percent(path.share)),
    ]
    sums = {_("Direct effect"): result.direct, _("Total effect"): result.total}
    foot: list[list[Cell]] = [[title, size(value)] for title, value in sums.items()]
    note = _(
        "An indirect effect is the focus's coefficient in the mediator's regression times the mediator's in "
        "the last."
    )
    return table(_("Indirect, direct and total effects"), paths, fields, [note], foot=foot)
