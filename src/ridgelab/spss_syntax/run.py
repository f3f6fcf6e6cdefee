"""Run a script from its first command to its last."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Unpack

from ridgelab.common import progress
from ridgelab.common.errors import FitError, FormulaError, Option, OptionError, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.data import ReadOptions
from ridgelab.data.cells import as_ascii
from ridgelab.findings import distinct
from ridgelab.findings.spss import CommandInComment, DataUnused, GroupNotAnalysed, NoProcedures
from ridgelab.model.formula.tree import NAME, is_plain
from ridgelab.spss_syntax.commands import COMMANDS, files_written, identify
from ridgelab.spss_syntax.grammar import unexpected
from ridgelab.spss_syntax.keywords import items_of, spelled
from ridgelab.spss_syntax.results import Analysis, Procedure, ScriptResult
from ridgelab.spss_syntax.script import QUOTED, Command, at_line, read_script, split, swallowed
from ridgelab.spss_syntax.session import Session
from ridgelab.spss_syntax.splitting import each_group


def spss(
    script: str | os.PathLike[str],
    data: object = None,
    *,
    script_encoding: str | None = None,
    where: str | None = None,
    **options: Unpack[ReadOptions],
) -> ScriptResult:
    """Run SPSS syntax: a path, or the syntax itself if it has a line break.

    `data`, a path or a frame, stands in for the file that the script names, and `options` say how to
    read it. A script runs no programs and writes no files. `script_encoding`, such as "gb18030", is that
    of the script's own file. `where` keeps only the cases that meet a condition, as each table is opened.
    """
    if not isinstance(script, str | os.PathLike):
        template = N_("The script must be a path or SPSS syntax, not {found}. The data come second.")
        raise OptionError("not_a_script", template, found=type(script).__name__)
    path = None if isinstance(script, str) and "\n" in script else Path(script)
    text, encoding = read_script(path, script_encoding) if path else (str(script), None)
    guessed = None if script_encoding or not encoding or encoding.startswith("utf") else encoding
    folder, files = (path.parent, [path.absolute()]) if path else (Path(), [])
    # An empty row is a case, which counts for $CASENUM, LAG and CURVEFIT's time.
    session = Session(folder, data, options | {"empty_rows": "keep"}, guessed, files=files, where=where)
    procedures = _run_all(session, split(text))
    if data is not None and session.given_source is None and session.file_named is None:
        session.findings.append(DataUnused())
    given = {"data": os.fspath(data) if isinstance(data, str | os.PathLike) else None, **options}
    return ScriptResult(
        script=os.fspath(script) if path else None,
        encoding=encoding,
        options={**given, "where": where, "script_encoding": script_encoding},
        procedures=procedures,
        inputs=tuple(session.files),
        findings=distinct(session.findings),
    )


@contextmanager
def _at(command: Command) -> Iterator[None]:
    try:
        yield
    except RidgelabError as error:
        raise at_line(command.line, error) from None


def _run_all(session: Session, commands: list[Command]) -> tuple[Procedure, ...]:
    """Every command is looked at before any is run, so that a script that must stop does so at once."""
    plan = []
    for command in commands:
        if command.is_comment:
            if line := swallowed(command):
                with _at(command):
                    _check_comment(session, command)
                session.findings.append(CommandInComment(line=line, comment=command.line))
        elif command.text:
            with _at(command):
                plan.append((command, *_planned(command)))
    procedures = []
    for command, name, rest in progress.track(N_("Running commands"), plan):
        session.command = command
        with _at(command):
            procedures += _run(session, name, rest)
    if plan:
        with _at(session.command):
            session.check_ended()
    if not procedures:
        session.findings.append(NoProcedures())
    return tuple(procedures)


def _planned(command: Command) -> tuple[str, str]:
    name, rest = identify(command.text)
    if line := swallowed(command):
        template = N_(
            "{command} runs on into another command, on line {next}. End each command with a period, "
            "and start the next on a new line."
        )
        raise FormulaError("missing_period", template, command=name, next=line)
    return name, rest


def _run(session: Session, name: str, rest: str) -> list[Procedure]:
    meaning, procedures = COMMANDS[name], []
    session.check_ended(but=meaning.within)
    rest = _with_wide_names(session, rest)
    if meaning.bare and (items := items_of(rest)):
        raise unexpected(spelled(*items))
    if meaning.matches_text:
        _check_texts(session, rest)
    if meaning.run is None:
        session.skip(name)
        session.unwritten += files_written(rest)
    elif meaning.by_group:
        procedures = _on_each_group(session, name, partial(meaning.run, session, rest))
    else:
        meaning.run(session, rest)
    if meaning.passes or meaning.by_group:
        session.pass_over_data()
    return procedures


def _on_each_group(session: Session, name: str, run: Callable[[], list[Analysis] | None]) -> list[Procedure]:
    """As in SPSS, a group that is too small does not stop the others."""
    command, procedures = session.command, []
    for group in each_group(session):
        try:
            outcomes, refusal = tuple(run() or ()), None
        except FitError as error:
            outcomes, refusal = (), error
            session.findings.append(GroupNotAnalysed(line=command.line, group=group))
        if outcomes or refusal:
            cases = (outcomes and outcomes[0].cases) or int(session.dataset.active.sum())
            typed, rows = command.typed.strip(), session.dataset.file.rows
            procedures.append(Procedure(name, command.line, typed, outcomes, cases, rows, group, refusal))
    refusals = [each.refusal for each in procedures if each.refusal]
    if refusals and len(refusals) == len(procedures):
        raise refusals[0]
    return procedures


def _with_wide_names(session: Session, text: str) -> str:
    """Put back the full-width signs of names such as 收入（万元）, which were read as ASCII."""
    words = {word.rstrip(".。") for word in re.findall(NAME, session.command.typed)}
    wide = {as_ascii(word): word for word in words if word and not is_plain(word) and as_ascii(word) in text}
    if not wide or not session.has_data:
        return text
    for narrow in sorted(wide, key=len, reverse=True):
        if session.dataset.lookup(wide[narrow]):
            text = re.sub(rf"(?<!\w){re.escape(narrow)}(?!\w)", wide[narrow], text)
    return text


def _check_comment(session: Session, comment: Command) -> None:
    """For a comment that has swallowed a command. Its full-width period may have been misread."""
    if session.guessed and not comment.typed.isascii():
        template = N_(
            "Read as {encoding}, this comment has no period at its end, so it hides the next command. "
            "Add the period, or name the encoding with {option}."
        )
        raise OptionError(
            "encoding_in_doubt", template, encoding=session.guessed, option=Option("script_encoding")
        )


def _check_texts(session: Session, text: str) -> None:
    """Some quoted text must be among the values of the command's variables, or it may have been misread."""
    quoted = [each[1:-1].rstrip() for each in QUOTED.findall(text) if not each.isascii()]
    if not session.guessed or not quoted:
        return
    dataset = session.dataset
    names = {name for word in re.findall(NAME, text) if (name := dataset.lookup(word))}
    texts = (dataset.stored(name) for name in names if dataset.variables[name].column.kind == "text")
    if all(set(quoted).isdisjoint(values) for values in texts):
        template = N_(
            "No case has the value '{text}', so the script may have been misread as {encoding}. "
            "Check the value, or name the encoding with {option}."
        )
        raise OptionError(
            "encoding_in_doubt",
            template,
            text=quoted[0],
            encoding=session.guessed,
            option=Option("script_encoding"),
        )
