"""What a script has set up so far."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ridgelab.common.errors import DataError, FormulaError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import ReadOptions, Source, open_source
from ridgelab.findings import Finding
from ridgelab.findings.model import RowsSelected
from ridgelab.findings.spss import SavedWithWeight, SkippedSyntax
from ridgelab.model.formula.tree import Expression
from ridgelab.model.where import selected, unfiltered
from ridgelab.numerics.dd import Array, Mask
from ridgelab.spss_syntax.datafile import Import
from ridgelab.spss_syntax.dataset import Dataset
from ridgelab.spss_syntax.expressions import Calculation, Pending, check_logical
from ridgelab.spss_syntax.model_program import ModelProgram
from ridgelab.spss_syntax.script import Command


def needs_execute() -> FormulaError:
    return FormulaError(
        "needs_execute",
        N_(
            "In SPSS, this command would also change what the transformations before it compute, or what "
            "its own LAG or $CASENUM gives. That is not supported. Put EXECUTE between the commands."
        ),
    )


@dataclass
class Branch:
    """An open DO IF."""

    chosen: Mask
    """The cases that the present clause applies to."""
    undecided: Mask


@dataclass
class Session:
    folder: Path
    """Where the script is, or where CD has gone."""
    data: object
    """What stands in for the script's file, or None."""
    options: ReadOptions
    guessed: str | None
    """The script's encoding, if it is a legacy one that the user did not name."""
    command: Command = field(init=False)
    active: Dataset | None = None
    permanent: Dataset | None = None
    """The dataset as it was at TEMPORARY."""
    name: str | None = None
    others: dict[str, Dataset] = field(default_factory=dict)
    """The datasets that have a name and are not active."""
    declared: set[str] = field(default_factory=set)
    """The names of the datasets that skipped commands would have filled."""
    file_named: tuple[str, object] | None = None
    """The script's file and sheet for which `data` stood in."""
    unwritten: list[str] = field(default_factory=list)
    """The files that skipped commands would have written."""
    program: ModelProgram | None = None
    branches: list[Branch] = field(default_factory=list)
    pending: Pending = field(default_factory=Pending)
    reserved: set[str] = field(default_factory=set)
    """The names of the variables that a skipped /SAVE would have made."""
    files: list[Path] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    where: str | None = None
    """The user's condition, which every table must meet as it is opened."""
    given_source: Source | None = None
    """`data`, once it has been opened as it is."""

    @property
    def dataset(self) -> Dataset:
        if self.active is None:
            if self.data is None:
                template = N_("There are no data yet. Give a file with {option}, or start with GET FILE.")
                raise DataError("no_data", template, option=Option("data"))
            self.active = self.opened(self.given())
        return self.active

    @dataset.setter
    def dataset(self, dataset: Dataset) -> None:
        self.active = dataset

    @property
    def has_data(self) -> bool:
        return self.active is not None or self.data is not None

    def given(self) -> Source:
        """The source that `data` names. It is opened once, since a pipe cannot be opened again."""
        self.given_source = self.given_source or open_source(self.data, **self.options)
        return self.given_source

    def opened(self, source: Source, how: Import | None = None) -> Dataset:
        self.files += source.origin.paths
        if source.frequencies is not None:
            self.findings.append(SavedWithWeight(column=source.frequencies))
        chosen = selected(source, self.where)
        dataset = Dataset.of(unfiltered(chosen), how)
        if self.where is None:
            return dataset
        order = np.concatenate([np.empty(0, np.intp), *(block.numbers - 1 for block in chosen.blocks({}))])
        self.findings += [found for found in chosen.findings if isinstance(found, RowsSelected)]
        return replace(dataset, order=order)

    def activate(self, dataset: Dataset | None, name: str | None = None) -> None:
        self.pass_over_data()
        if self.name is not None and self.active is not None:
            self.others[self.name] = self.active
        self.active, self.name = dataset, name

    def pass_over_data(self) -> None:
        """What any procedure does, even one that is skipped: it ends TEMPORARY."""
        self.active, self.permanent, self.pending = self.permanent or self.active, None, Pending()

    def check_ended(self, but: Collection[str] = ()) -> None:
        """Refuse a DO IF or MODEL PROGRAM that is still open, unless it is among `but`."""
        begin, end = ("DO IF", "END IF") if self.branches else ("MODEL PROGRAM", "NLR")
        if (self.branches or self.program) and begin not in but:
            template = N_("{begin} is still open here. It needs {end} first.")
            raise FormulaError("block_not_ended", template, begin=begin, end=end)

    def skip(self, *commands: str) -> None:
        """List these commands or subcommands as not run."""
        self.findings += [SkippedSyntax(line=self.command.line, command=each) for each in commands]

    def compute(self, node: Expression, cases: Mask) -> Array:
        return Calculation(self.dataset, cases, self.pending).numbers(node)

    def test(self, node: Expression, cases: Mask) -> Array:
        """The value of a condition: 1, 0 or NaN for each of `cases`, and NaN for the others."""
        values = np.where(cases, self.compute(node, cases), np.nan)
        check_logical(values)
        return values

    @property
    def chosen(self) -> Mask:
        """The cases that a transformation applies to: all, except within DO IF."""
        return self.branches[-1].chosen if self.branches else np.ones(self.dataset.size, dtype=bool)
