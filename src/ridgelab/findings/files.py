"""What reading a file passed over, or took in a way that the author should know of."""

from typing import Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.phrases import FirstFew, Phrase, Sentences, TermName, TermNames


def _place(lines: list[int], count: int, file: str | None, text: str) -> Phrase:
    """As in "line 19 of a.csv ('Total')"."""
    if count == 1:
        place = Phrase(N_("line {line}"), line=lines[0])
    else:
        place = Phrase(N_("lines {lines}"), lines=FirstFew(lines, count))
    if file:
        place = Phrase(N_("{place} of {file}"), place=place, file=file)
    return Phrase(N_("{place} ('{text}')"), place=place, text=text) if text else place


class _Row(Finding, abstract=True):
    line: int
    label: str
    file: str | None = None
    """Which file of a folder."""

    @property
    def place(self) -> Phrase:
        return _place([self.line], 1, self.file, self.label)

    @property
    def leave_out(self) -> Option:
        return Option("leave_out", f"{self.file}:{self.line}" if self.file else self.line)


class _Rows(Finding, abstract=True):
    count: int
    lines: list[int]
    """The first ten."""
    text: str
    file: str | None = None

    @property
    def place(self) -> Phrase:
        return _place(self.lines, self.count, self.file, self.text)


class TotalsRow(_Row):
    """A row of totals or means was left out."""

    quoting = ()  # Its label names an aggregate, and no unit.

    statistic: Literal["sum", "mean", "other"]

    def sentences(self) -> Sentences:
        if self.statistic == "sum":
            yield N_("A row that holds the sums of the others was left out: {place}.")
        elif self.statistic == "mean":
            yield N_("A row that holds the means of the others was left out: {place}.")
        else:
            yield N_("A row that sums up the others was left out: {place}.")


class TotalExceeded(_Row):
    option = Option("leave_out")
    template = N_(
        "The rows that remain add up to much more than the total in {place}. If some of them are subtotals, "
        "name them with {option}."
    )


class TotalsLabelKept(_Row):
    """A row with a total's label was read as data. Only fits saved in formats 1 and 2 hold this."""

    template = N_(
        "A row is labelled like a total but is not the sum of the others, so it was read as data: {place}. "
        "If it is a total, use {leave_out}."
    )


class DominantRow(_Row):
    """A row as large as a total was read as data. Only fits saved in formats 1 and 2 hold this."""

    template = N_(
        "One row is about as large as all the others together, or larger, and was read as data: {place}. "
        "If it is a total, use {leave_out}."
    )


class SumsKept(_Rows):
    """Sums with no label were read as data. Only fits saved in formats 1 and 2 hold this."""

    option = Option("totals", "drop")
    template = N_(
        "Rows that seem to hold the sums of others, but have no label, were read as data: {place}. If they "
        "are totals, use {option}."
    )


class SubtotalRows(_Rows):
    template = N_("Rows that hold the sums of groups were left out: {place}.")


class NamedRows(_Rows):
    template = N_("These rows were left out, as requested: {place}.")


class TitleRows(_Rows):
    template = N_("Text above the data was passed over: {place}.")


class NoteRows(_Rows):
    template = N_("Text below the data was left out: {place}.")


class RepeatedHeader(_Rows):
    template = N_("The heading is repeated among the data, and was passed over: {place}.")


class HiddenRows(_Rows):
    """Rows that the sheet hides were kept, or left out."""

    kept: bool
    option = Option("hidden", "drop")

    def sentences(self) -> Sentences:
        if self.kept:
            yield N_(
                "Rows that the sheet hides or filters out were read as data: {place}. To leave them out, "
                "use {option}."
            )
        else:
            yield N_("Rows that the sheet hides were left out: {place}.")


class HiddenColumns(Finding):
    """Columns that the sheet hides were kept, or left out. They go by their letters."""

    columns: list[str]
    kept: bool
    option = Option("hidden", "drop")

    def sentences(self) -> Sentences:
        if self.kept:
            yield N_(
                "Columns that the sheet hides were read like the others: {columns}. To leave them out, use "
                "{option}."
            )
        else:
            yield N_("Columns that the sheet hides were left out: {columns}.")


class TableTurned(Finding):
    time: str | None
    template = N_("The table was transposed: each of its rows is a variable.")

    def sentences(self) -> Sentences:
        if self.time is None:
            yield self.template
        else:
            yield N_(
                "The table was transposed: each of its rows is a variable. The periods, oldest first, are in "
                "the column {time}."
            )


class MarkedPeriods(Finding):
    headings: list[str]
    """Such as 1993p, which was read as 1993."""
    template = N_("These headings were read as periods, without their marks or notes: {headings}.")


class ColumnsLeftOut(Finding):
    """These columns of a transposed table are neither observations nor the names of its variables."""

    columns: list[str]
    template = N_("These columns were left out when the table was transposed: {columns}.")


class EurostatLayout(Finding):
    template = N_(
        "The file was read as Eurostat writes it: each label in its first column became a column, and any "
        "flag after a number, such as p for provisional, was passed over."
    )


class RepeatedNames(Finding):
    columns: list[str]
    """The names that the columns were given."""
    template = N_("Columns that share a name were numbered: {columns}.")


class FilesNotRead(Finding):
    count: int
    files: list[str]
    template = N_("Only the .csv, .tsv and .parquet files of the folder were read, and not {files}.")

    def sentences(self) -> Sentences:
        yield Phrase(self.template, files=FirstFew(self.files, self.count))


class RowLabels(Finding):
    column: str
    template = N_(
        "A column with no name was taken for row labels. It is used only if the formula names it, as "
        "{column}."
    )

    def sentences_on_page(self) -> Sentences:
        yield N_("A column with no name was taken for row labels. It is called {column}.")


class Percentages(Finding):
    columns: TermNames
    template = N_("Percentages in {columns} were read as fractions: 12% is 0.12.")


class Durations(Finding):
    """Times were read as numbers of seconds or days."""

    columns: TermNames
    unit: Literal["seconds", "days"]

    def sentences(self) -> Sentences:
        if self.unit == "seconds":
            yield N_("The times in {columns} were read as numbers of seconds.")
        else:
            yield N_("The times in {columns} were read as numbers of days.")


class UnusedMissingCodes(Finding):
    codes: list[str]
    option = Option("missing")
    template = N_("These codes in {option} match no cell of the columns that were read: {codes}.")


class UserMissing(Finding):
    """The codes that an SPSS, Stata or SAS file declares missing, each with its label and its rows."""

    column: TermName
    codes: list[str]
    labels: list[str]
    counts: list[int]
    template = N_("These codes of {column} are declared missing, and are treated so: {codes}.")

    def sentences(self) -> Sentences:
        codes = [
            Phrase(N_("{code} (rows: {count})"), code=f"{code} “{label}”" if label else code, count=count)
            for code, label, count in zip(self.codes, self.labels, self.counts, strict=True)
        ]
        yield Phrase(self.template, codes=codes)
