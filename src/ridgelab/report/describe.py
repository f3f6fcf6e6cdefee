"""The report of a file's columns."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_, _
from ridgelab.data.description import ColumnDescription, Description
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.report.document import Block, Bullets, Cell, Document
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import brief, count
from ridgelab.report.page import page, source_sentence
from ridgelab.report.phrases import Names, listed, paragraph
from ridgelab.report.reproduce import reproducing_on_data
from ridgelab.report.wording import worded

_KINDS = {"number": N_("number"), "date": N_("date"), "text": N_("text")}
_PREVIEW = 500


def document(result: Description) -> Document:
    again = reproducing_on_data(result.origin, "describe", None, {})
    return page(_("The data as read"), [*body(result), *again])


def body(result: Description) -> list[Block]:
    rows, columns = result.rows, len(result.columns)
    size = _("There are {rows} rows of data and {columns} columns.", rows=rows, columns=columns)
    if 1 in (rows, columns):
        size = _("Rows of data: {rows}. Columns: {columns}.", rows=rows, columns=columns)
    fields: list[Field[ColumnDescription]] = [
        Field(_("Column"), lambda row: row.name),
        Field(_("Label"), lambda row: row.label),
        Field(_("Type"), lambda row: _(_KINDS[row.kind])),
        Field("n", lambda row: count(row.n)),
        Field(_("Missing"), lambda row: count(row.missing)),
        Field(_("Unusable"), lambda row: count(row.strays or None)),
        Field(_("Minimum"), lambda row: _end(row.minimum)),
        Field(_("Maximum"), lambda row: _end(row.maximum)),
        Field(_("Mean"), lambda row: brief(row.mean, digits=6)),
        Field(
            _("Values"), lambda row: listed(row.examples, row.distinct) if row.distinct else _examples(row)
        ),
    ]
    remarks = [
        *worded(result.findings, Names()),
        *[_stray(row) for row in result.columns if row.strays][:MAX_LISTED],
    ]
    return [
        *paragraph(source_sentence(result.origin), size),
        table(_("Columns"), result.columns, fields, preview=_PREVIEW),
        *([Bullets(remarks)] if remarks else []),
    ]


def _end(value: float | str | None) -> Cell:
    return value if isinstance(value, str) else brief(value, digits=10)


def _examples(row: ColumnDescription) -> str | None:
    """For a column with too many different texts to count."""
    return _("Such as {items}", items=listed(row.examples)) if row.examples else None


def _stray(row: ColumnDescription) -> str:
    return _(
        "The column {column} cannot be used as it is: row {row} holds '{text}'. Correct such cells, or "
        "declare them missing with {option}.",
        option=Option("missing"),
        column=row.name,
        row=row.first_stray_row,
        text=row.first_stray,
    )
