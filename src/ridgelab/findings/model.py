"""What the formula and the model make of the data."""

from typing import Annotated, Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import (
    Combination,
    Digits,
    InFormula,
    Phrase,
    RowNumbers,
    Sentences,
    TermName,
    TermNames,
)

Reason = Literal["missing", "undefined", "zero_weight", "no_earlier_period", "alone"]
_REASONS = {
    "missing": N_("Left out for a missing value in {columns}: {place}."),
    "undefined": N_("Left out because {columns} cannot be calculated there: {place}."),
    "zero_weight": N_("Left out because {columns} is 0 there: {place}."),
    "no_earlier_period": N_("Left out because no earlier period gives {columns}: {place}."),
    "alone": N_("Left out for being alone at an absorbed level, whose effect fits one row exactly: {place}."),
}


class RowsLeftOut(Finding):
    """Rows that the model cannot use, and why."""

    reason: Reason
    count: int
    rows: RowNumbers
    lines: list[int]
    columns: TermNames

    def sentences(self) -> Sentences:
        yield _REASONS[self.reason]

    @property
    def place(self) -> Phrase:
        if not self.lines:
            return Phrase("{rows}")
        if len(self.lines) == self.count == 1:
            return Phrase(N_("{rows} of the data (line {line} of the file)"), line=self.lines[0])
        return Phrase(N_("{rows} of the data (the first is on line {line} of the file)"), line=self.lines[0])


class RowsOfOtherModels(Finding):
    count: int
    rows: RowNumbers
    template = N_("Left out because a model beside this one cannot use them: {rows}.")


class RowsSelected(Finding):
    condition: str
    kept: int
    total: int
    undecided: int
    """The rows left out because the condition rests on a missing value there."""
    template = N_("The condition {condition} keeps {kept} of the {total} rows.")

    def sentences(self) -> Sentences:
        yield self.template
        if self.undecided:
            yield N_("Of the others, those where it meets a missing value: {undecided}.")


class RowsInTime(Finding):
    """The rows are a series or, with a group, a panel. With no time column, their order is the time."""

    time: Annotated[str | None, "term"]
    group: Annotated[str | None, "term"]
    groups: int | None
    first: str
    last: str
    gaps: int
    stated: bool
    option = Option("time", "none")

    def sentences(self) -> Sentences:
        if self.group is None and self.time is None:
            yield N_("The rows are taken as a time series, in the order in which they stand.")
        elif self.group is None:
            yield N_("The rows are taken as a time series by {time}, from {first} to {last}.")
        elif self.time is None:
            yield N_(
                "The rows are taken as a panel of {groups} units by {group}, each in the order of its rows."
            )
        else:
            yield N_(
                "The rows are taken as a panel of {groups} units by {group}, with {time} from {first} to "
                "{last}."
            )
        if self.gaps:
            yield N_("Gaps in time: {gaps}.")
        if not self.stated:
            yield N_("If they are independent, give {option}.")


class _OfColumn(Finding, abstract=True):
    column: TermName


class TimePassedOver(_OfColumn):
    """A column looks like the time, but cannot be read, as in this row, or has too many rows to hold."""

    row: int | None

    def sentences(self) -> Sentences:
        if self.row is None:
            too_many = N_(
                "The rows are too many to guess whether {column} is their time, so they are taken as "
                "independent. If it is, give {option}."
            )
            yield Phrase(too_many, option=Option("time", self.column))
        else:
            yield N_(
                "The column {column} looks like a time, but row {row} has none that can be read, so the rows "
                "are taken as independent. If they follow one another in time, correct that row."
            )


class GroupsPassedOver(Finding):
    columns: TermNames
    option = Option("group")
    template = N_(
        "The rows are too many to check for groups in {columns}, so they are taken as independent. If they "
        "come in groups, name the column with {option}."
    )


class TimeRepeated(_OfColumn):
    rows: RowNumbers
    option = Option("group")
    template = N_(
        "The time in {column} repeats, as in {rows}, and no column was found to hold the units of a panel, "
        "so the rows are taken as independent. If the same units recur, name their column with {option}."
    )


class UnlabelledUnit(_OfColumn):
    count: int
    template = N_("The {count} rows in which {column} is blank or NA are taken as one unit, called NA.")


class LabelsFilledDown(_OfColumn):
    template = N_("In {column}, each label is written once, and is taken for the blank cells below it too.")


class LabelColumn(_OfColumn):
    template = N_(
        "The column {column} has a different text in every row, so it was taken for labels and not used."
    )


class EmptyColumn(_OfColumn):
    template = N_("The column {column} is empty, so it was not used.")


class DateAsDays(_OfColumn):
    template = N_(
        "The dates in {column} are counted in days from 1970-01-01, so their coefficient is per day."
    )


class ReadAsCalculation(Finding):
    column: str
    template = N_(
        "In the formula, {column} was read as an expression, although a column has that very name. "
        "To use the column, put its name between backticks."
    )


class FileFrequencies(_OfColumn):
    option = Option("frequencies", "none")
    template = N_(
        "The file weights its cases by {column}, so each row counts that many times, as in SPSS. "
        "To count each row once, give {option}."
    )


class FactorBaseline(_OfColumn, ForReader):
    baseline: str
    template = N_("The column {column} is treated as categories, with '{baseline}' as the baseline.")


class LevelsMerged(_OfColumn):
    """Spellings that differ only in letter case, width, spacing or a final full stop are one category."""

    spellings: dict[str, list[str]]
    """For a level, the other ways in which it is written."""

    def sentences(self) -> Sentences:
        merged = N_(
            "In {column}, spellings that differ only in letter case, width, spacing or a final full stop are "
            "one category: {alike}. To keep them apart, write {exact}."
        )
        yield Phrase(merged, exact=InFormula("factor({}, exact=1)", self.column))

    def sentences_on_page(self) -> Sentences:
        yield N_(
            "In {column}, spellings that differ only in letter case, width, spacing or a final full stop are "
            "one category: {alike}."
        )

    @property
    def alike(self) -> list[str]:
        return [" = ".join([level, *others]) for level, others in self.spellings.items()]


class LabelledPredictors(Finding):
    """How the columns of numbers that have value labels were taken."""

    taken_as: Literal["factor", "number"]
    columns: TermNames
    option = Option("category")

    def sentences(self) -> Sentences:
        if self.taken_as == "factor":
            yield N_(
                "Treated as categories, because the file labels every value: {columns}. To use the codes as "
                "numbers, write {example}."
            )
        else:
            yield N_(
                "Treated as numbers, although the file labels values: {columns}. To use them as categories, "
                "write {example}."
            )

    def sentences_on_page(self) -> Sentences:
        if self.taken_as == "factor":
            yield N_(
                "Treated as categories, because the file labels every value: {columns}. To use the codes as "
                "numbers, untick {option}."
            )
        else:
            yield N_(
                "Treated as numbers, although the file labels values: {columns}. To use them as categories, "
                "tick {option}."
            )

    @property
    def example(self) -> InFormula:
        return InFormula("I({})" if self.taken_as == "factor" else "factor({})", self.columns[0])


class ConstantTerm(Finding):
    term: TermName
    value: Annotated[float, Digits(6)]
    template = N_("The term {term} is {value} in every row used, so it has no coefficient.")


class ExactDependence(Finding):
    term: TermName
    coefficients: dict[str, float]
    constant: float
    template = N_(
        "There is an exact dependence, {relation}, so the data cannot tell these terms apart. "
        "Least squares leaves out {term}; ridge keeps it and shares the coefficient among them."
    )

    @property
    def relation(self) -> dict[str, Combination]:
        return {self.term: Combination(self.constant, self.coefficients)}


class NoLeastSquares(ForReader):
    n: Annotated[float, "count"]
    terms: int
    template = N_(
        "With {n} observations and {terms} terms, least squares has no degrees of freedom left for the "
        "error, so there are no standard errors or tests of the coefficients."
    )


class NoIntercept(Finding):
    template = N_(
        "The model has no intercept, so the sums of squares and R² are uncentred: they are taken about "
        "zero, and cannot be compared with those of a model that has one."
    )
