"""Sentences for what reading a file passed over."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.findings import files
from ridgelab.report.phrases import Names, listed
from ridgelab.report.wording import wording

_TOTALS = {
    "sum": N_("A row that holds the sums of the others was left out: {place}."),
    "mean": N_("A row that holds the means of the others was left out: {place}."),
    "other": N_("A row that sums up the others was left out: {place}."),
}
_DURATIONS = {
    "seconds": N_("The times in {columns} were read as numbers of seconds."),
    "days": N_("The times in {columns} were read as numbers of days."),
}


def _place(found: files._Row | files._Rows) -> str:
    """As in "line 19 of a.csv ('Total')"."""
    if isinstance(found, files._Row):
        lines, count, text = [found.line], 1, found.label
    else:
        lines, count, text = found.lines, found.count, found.text
    place = _("line {line}", line=lines[0]) if count == 1 else _("lines {lines}", lines=listed(lines, count))
    if found.file:
        place = _("{place} of {file}", place=place, file=found.file)
    return _("{place} ('{text}')", place=place, text=text) if text else place


def _leaving_out(found: files._Row) -> Option:
    return Option("leave_out", f"{found.file}:{found.line}" if found.file else found.line)


@wording
def totals_row(found: files.TotalsRow, names: Names) -> str:
    return _(_TOTALS[found.statistic], place=_place(found))


@wording
def totals_label_kept(found: files.TotalsLabelKept, names: Names) -> str:
    return _(
        "A row is labelled like a total but is not the sum of the others, so it was read as data: {place}. "
        "If it is a total, use {option}.",
        place=_place(found),
        option=_leaving_out(found),
    )


@wording
def total_exceeded(found: files.TotalExceeded, names: Names) -> str:
    return _(
        "The rows that remain add up to much more than the total in {place}. If some of them are subtotals, "
        "name them with {option}.",
        place=_place(found),
        option=Option("leave_out"),
    )


@wording
def dominant_row(found: files.DominantRow, names: Names) -> str:
    return _(
        "One row is about as large as all the others together, or larger, and was read as data: {place}. "
        "If it is a total, use {option}.",
        place=_place(found),
        option=_leaving_out(found),
    )


@wording
def subtotal_rows(found: files.SubtotalRows, names: Names) -> str:
    return _("Rows that hold the sums of groups were left out: {place}.", place=_place(found))


@wording
def sums_kept(found: files.SumsKept, names: Names) -> str:
    return _(
        "Rows that seem to hold the sums of others, but have no label, were read as data: {place}. If they "
        "are totals, use {option}.",
        place=_place(found),
        option=Option("totals", "drop"),
    )


@wording
def named_rows(found: files.NamedRows, names: Names) -> str:
    return _("These rows were left out, as requested: {place}.", place=_place(found))


@wording
def title_rows(found: files.TitleRows, names: Names) -> str:
    return _("Text above the data was passed over: {place}.", place=_place(found))


@wording
def note_rows(found: files.NoteRows, names: Names) -> str:
    return _("Text below the data was left out: {place}.", place=_place(found))


@wording
def repeated_header(found: files.RepeatedHeader, names: Names) -> str:
    return _("The heading is repeated among the data, and was passed over: {place}.", place=_place(found))


@wording
def hidden_rows(found: files.HiddenRows, names: Names) -> str:
    if not found.kept:
        return _("Rows that the sheet hides were left out: {place}.", place=_place(found))
    return _(
        "Rows that the sheet hides or filters out were read as data: {place}. To leave them out, "
        "use {option}.",
        place=_place(found),
        option=Option("hidden", "drop"),
    )


@wording
def hidden_columns(found: files.HiddenColumns, names: Names) -> str:
    if not found.kept:
        return _("Columns that the sheet hides were left out: {columns}.", columns=listed(found.columns))
    return _(
        "Columns that the sheet hides were read like the others: {columns}. To leave them out, use {option}.",
        columns=listed(found.columns),
        option=Option("hidden", "drop"),
    )


@wording
def table_turned(found: files.TableTurned, names: Names) -> str:
    if found.time is None:
        return _("The table was transposed: each of its rows is a variable.")
    return _(
        "The table was transposed: each of its rows is a variable. The periods, oldest first, are in the "
        "column {column}.",
        column=found.time,
    )


@wording
def marked_periods(found: files.MarkedPeriods, names: Names) -> str:
    return _(
        "These headings were read as periods, without their marks or notes: {headings}.",
        headings=listed(found.headings),
    )


@wording
def columns_left_out(found: files.ColumnsLeftOut, names: Names) -> str:
    return _(
        "These columns were left out when the table was transposed: {columns}.", columns=listed(found.columns)
    )


@wording
def eurostat_layout(found: files.EurostatLayout, names: Names) -> str:
    return _(
        "The file was read as Eurostat writes it: each label in its first column became a column, and any "
        "flag after a number, such as p for provisional, was passed over."
    )


@wording
def repeated_names(found: files.RepeatedNames, names: Names) -> str:
    return _("Columns that share a name were numbered: {columns}.", columns=listed(found.columns))


@wording
def files_not_read(found: files.FilesNotRead, names: Names) -> str:
    return _(
        "Only the .csv, .tsv and .parquet files of the folder were read, and not {files}.",
        files=listed(found.files, found.count),
    )


@wording
def row_labels(found: files.RowLabels, names: Names) -> str:
    return _(
        "A column with no name was taken for row labels. It is used only if the formula names it, as "
        "{column}.",
        column=found.column,
    )


@wording
def percentages(found: files.Percentages, names: Names) -> str:
    return _(
        "Percentages in {columns} were read as fractions: 12% is 0.12.", columns=names.listed(found.columns)
    )


@wording
def durations(found: files.Durations, names: Names) -> str:
    return _(_DURATIONS[found.unit], columns=names.listed(found.columns))


@wording
def unused_missing_codes(found: files.UnusedMissingCodes, names: Names) -> str:
    return _(
        "These codes in {option} match no cell of the columns that were read: {codes}.",
        option=Option("missing"),
        codes=listed(found.codes),
    )
