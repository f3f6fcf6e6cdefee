"""The report of an SPSS script: a section for each statistical command."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from itertools import groupby

from ridgelab.common.i18n import _
from ridgelab.common.result import Result
from ridgelab.findings.spss import SkippedSyntax
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.nonlinear.result import SampleResult
from ridgelab.model import ModelResult
from ridgelab.numerics.dd import Array
from ridgelab.report import collinearity, residuals
from ridgelab.report.correlations import correlations_table, descriptives_table
from ridgelab.report.document import Block, Cell, Code, Column, Document, Figure, Heading, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.nonlinear import sample_read
from ridgelab.report.numbers import brief, count, estimate, p_value, percent
from ridgelab.report.page import page, source_sentence, what_was_read
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import reproducing_command
from ridgelab.report.steps import partial_correlations_tables
from ridgelab.report.wording import bullets, group_name, of_kind
from ridgelab.spss_syntax.pairwise_model import PairwiseModel
from ridgelab.spss_syntax.results import Analysis, Classification, JointTest, Procedure, ScriptResult


def document(result: ScriptResult) -> Document:
    blocks: list[Block] = []
    if result.script is not None and result.encoding is not None:
        file, encoding = result.script, result.encoding.upper()
        blocks += paragraph(_("The script {file} was read as {encoding}.", file=file, encoding=encoding))
    blocks += bullets([found for found in result.findings if not isinstance(found, SkippedSyntax)], Names())
    if skipped := of_kind(result.findings, SkippedSyntax):
        fields: list[Field[SkippedSyntax]] = [
            Field(_("Line"), lambda found: count(found.line)),
            Field(_("Command"), lambda found: found.command),
        ]
        note = _("These are not supported, and have no effect on the data or the figures in this report.")
        blocks.append(table(_("Skipped commands"), skipped, fields, [note]))
    for _line, groups in groupby(result.procedures, key=lambda procedure: procedure.line):
        for index, procedure in enumerate(groups):
            blocks += _section(procedure, quoted=not index)
    if result.script is not None:
        blocks += reproducing_command("spss", [result.script], result.options)
    return page(_("SPSS syntax"), _with_distinct_figures(blocks))


def _section(procedure: Procedure, *, quoted: bool) -> Iterator[Block]:
    title = _("{command} (line {line})", command=procedure.command, line=procedure.line)
    if procedure.group:
        title = _("{command}: {group}", command=title, group=group_name(procedure.group))
    yield Heading(title)
    if quoted:
        yield Code(procedure.syntax)
    if procedure.cases < procedure.rows:
        yield from paragraph(
            _(
                "The script selects {cases} of the {rows} cases. Rows below are numbered among those.",
                cases=procedure.cases,
                rows=procedure.rows,
            )
        )
    if procedure.refusal:
        yield from paragraph(_("This group has no result."), procedure.refusal.message())
    for outcome in procedure.outcomes:
        yield from _opening(outcome.result)
        yield from _outcome(outcome)


def _opening(result: Result) -> list[Block]:
    if isinstance(result, PairwiseCorrelations):
        return [*paragraph(source_sentence(result.source.origin))]
    if isinstance(result, Fit) and isinstance(result.model.whole, PairwiseModel):
        return _pairwise_opening(result.model.whole)
    if isinstance(result, Fit | ModelResult):
        return what_was_read(result.model)
    assert isinstance(result, SampleResult)
    return sample_read(result.sample)


def _pairwise_opening(model: PairwiseModel) -> list[Block]:
    names, frequencies = Names(model.labels), model.correlations.weighting.frequencies
    sentences = (
        source_sentence(model.origin),
        _("The response is {response}.", response=names(model.response)),
        _("Each pair uses every row on which both of its variables are present."),
        frequencies and _("Each row is counted {column} times.", column=frequencies),
        _("As in SPSS, the tests take n = {n}, the fewest that any pair has.", n=count(model.n)),
    )
    return [*paragraph(*sentences), *bullets(model.findings, names)]


def _outcome(outcome: Analysis) -> Iterator[Block]:
    result = outcome.result
    if outcome.correlations:
        yield from _correlations(outcome.correlations)
    if isinstance(result, Correlations):
        yield from _correlations(result)
    else:
        yield from import_module(f"ridgelab.report.{result.kind}").body(result)
    if outcome.joint_tests:
        fields: list[Field[JointTest]] = [
            Field(_("Term"), lambda row: row.term),
            Field("χ²", lambda row: estimate(row.chi_squared)),
            Field(_("df"), lambda row: count(row.df)),
            Field("p", lambda row: p_value(row.p_value)),
        ]
        yield table(_("Joint tests of the categorical terms"), outcome.joint_tests, fields)
    if outcome.classification:
        yield _classification_table(outcome.classification)
    if outcome.shows_partials and isinstance(result, Fit):
        yield from partial_correlations_tables(result)
    if outcome.collinearity:
        yield Heading(_("Collinearity diagnostics"), 2)
        yield from collinearity.diagnosis(outcome.collinearity)
    if outcome.residuals:
        yield Heading(_("Residuals"), 2)
        yield from residuals.body(outcome.residuals)
    if outcome.saved:
        yield _saved_table(outcome.saved)


def _correlations(result: Correlations | PairwiseCorrelations) -> list[Block]:
    """The tables alone, since no variable of the list is the response."""
    names = Names(
        result.model.labels if isinstance(result, Correlations) else result.design.labels(result.source)
    )
    pairs = correlations_table(result.pairs, names, result.one_tailed)
    return [descriptives_table(result.descriptives, names), pairs]


def _classification_table(counts: Classification) -> Table:
    outcomes, predicted = (_("No event"), _("Event")), _("Predicted")
    right = counts.others[0], counts.events[1]
    rows: list[list[Cell]] = [
        [name, *map(count, row), percent(correct / sum(row))]
        for name, row, correct in zip(outcomes, (counts.others, counts.events), right, strict=True)
    ]
    rows.append([_("Total"), None, None, percent(sum(right) / sum(counts.others + counts.events))])
    columns = [Column(_("Observed")), *(Column(name, predicted) for name in outcomes), Column(_("Correct"))]
    note = _("A probability of {cutoff} or more predicts the event.", cutoff=brief(counts.cutoff))
    return Table(_("Classification of the fitted cases"), columns, rows, [note])


def _saved_table(saved: Mapping[str, Array]) -> Table:
    def field(name: str) -> Field[int]:
        return Field(name, lambda case: estimate(saved[name][case]))

    cases = range(len(next(iter(saved.values()))))
    return table(
        _("Saved variables"), cases, [Field(_("Case"), lambda case: count(case + 1)), *map(field, saved)]
    )


def _with_distinct_figures(blocks: Iterable[Block]) -> Iterator[Block]:
    """A second trace is "trace_2", so that each figure can be asked for."""
    seen: Counter[str] = Counter()
    for block in blocks:
        if isinstance(block, Figure):
            seen[block.name] += 1
            yield block if seen[block.name] == 1 else replace(block, name=f"{block.name}_{seen[block.name]}")
        else:
            yield block
