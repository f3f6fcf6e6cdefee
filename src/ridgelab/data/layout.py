"""Where the table is among the rows of a sheet or text file, and what its columns are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import excerpt, is_blank, loose, spell
from ridgelab.data.header import find_header, first_reading, is_period
from ridgelab.data.kinds import sort_of
from ridgelab.data.limits import check_columns
from ridgelab.data.names import INDEX_NAME, distinct, joined, name_in
from ridgelab.data.notes import Form
from ridgelab.data.options import ReadSettings
from ridgelab.data.rows import MAX_MARGIN_ROWS, Row, no_rows, ragged_row


@dataclass(frozen=True)
class Layout:
    titles: Sequence[Row]
    """The rows above the data, but for the header."""
    first: int
    """The index of the first row of data."""
    start: int
    """The first line that may hold data."""
    positions: dict[str, int]
    """Where each column is in a row."""
    unnamed: frozenset[str]
    numbered: list[str]
    """The columns that shared a name."""
    form: Form
    headings: Sequence[Row]
    """The rows above the data, with the header."""

    def check(self, rows: Sequence[Row]) -> None:
        """Refuse a row with too many cells or too few, since any of its values may have shifted."""
        for row in rows:
            if self.form.is_ragged(row):
                raise ragged_row(row, self.form.most)

    def without_repeats(self, rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
        """The rows of data, and those that head the table again where it is continued."""
        headings = {key for key in (row.key for row in self.headings) if "word" in map(sort_of, key)}
        starts = {loose(spell(row.cells[0])) for row in self.headings}
        corner, place = next(iter(self.positions.items()))
        table: list[Row] = []
        repeats: list[Row] = []
        for row in rows:
            if self.form.most == 1 or loose(spell(row.cells[0])) not in starts:
                table.append(row)
            elif row.key in headings:
                while (
                    table
                    and len(table[-1].filled) < min(3, len(row.filled))
                    and not self.form.has_data(table[-1])
                ):
                    repeats.append(table.pop())
                repeats.append(row)
            elif (
                row.cells[place : place + 1] == [corner]
                and len(row.filled) > 1
                and all(map(_is_name, row.key))
            ):
                template = N_(
                    "Line {line} starts another table, with other names: '{text}'. Put the two side by side, "
                    "or keep only one in the file."
                )
                raise DataError("second_table", template, line=row.line, text=excerpt(*row.cells))
            else:
                table.append(row)
        return table, repeats


def lay_out(rows: Sequence[Row], settings: ReadSettings, separator: str | None) -> Layout:
    """Find the header and name the columns. `separator` is None for a workbook."""
    check_columns(max(len(row.cells) for row in rows))
    top, at, first, width, numeric = find_header(rows, settings)
    header, names = None, [""] * width
    if at < 0 and not settings.data_row:
        preamble = takewhile(partial(Form(width, width, numeric).is_remark, apart=False), rows[:-1])
        first = len(list(islice(preamble, MAX_MARGIN_ROWS)))
    elif at >= 0:
        header, names = rows[at], _names(rows[at], rows[first:], width, separator)
        top -= top > 0 and len(rows[top - 1].filled) > 1 and len(set(header.key)) < len(header.filled)
        names = joined(
            names, *([row.cells for row in rows[part]] for part in (slice(top, at), slice(at + 1, first)))
        )
    positions, unnamed, numbered = _positions(names, rows[first:], header, settings)
    start = max(settings.data_row or 0, rows[first - 1].line + 1 if first else 0)
    titles = [row for row in rows[:first] if row is not header]
    form = Form(max(positions.values()) + 1, len(names), numeric)
    return Layout(titles, first, start, positions, unnamed, numbered, form, rows[:first])


def _is_name(text: str) -> bool:
    return sort_of(text) == "word" or is_period(first_reading(text) or 0)


def _names(header: Row, data: Sequence[Row], width: int, separator: str | None) -> list[str]:
    """The name above each cell of a row, empty where there is none."""
    names = list(map(name_in, header.cells))
    if names[0] == "#" and len(names) == width + 1:  # numpy.savetxt makes its header a comment.
        return names[1:]
    if len(names) == width - 1 and separator != ",":
        # R's write.table names no column of row labels. Among commas, the cause may be a decimal comma.
        whole = [row.cells for row in data if len(row.cells) == width]
        if len({cells[0] for cells in whole}) == len(whole) and not all(
            is_blank(cells[-1]) for cells in whole
        ):
            return ["", *names]
    return names


def _positions(
    names: list[str], data: Sequence[Row], header: Row | None, settings: ReadSettings
) -> tuple[dict[str, int], frozenset[str], list[str]]:
    """Where each column is, which had no name, and which shared one. A wholly blank column is none."""
    places = [
        index
        for index, name in enumerate(names)
        if name or any(index < len(row.cells) and not is_blank(row.cells[index]) for row in data)
    ]
    if not places:
        raise no_rows()
    if settings.names is not None and (len(settings.names) != len(places) or not all(settings.names)):
        raise OptionError(
            "wrong_name_count",
            N_("{option} gives {found} names, but the table has {needed} columns."),
            option=Option("names"),
            found=sum(map(bool, settings.names)),
            needed=len(places),
        )
    given = list(settings.names or (names[index] for index in places))
    final = distinct(given, settings.formula)
    pairs = list(zip(given, final, strict=True))
    unnamed = frozenset(name for own, name in pairs if header and (not own or INDEX_NAME.fullmatch(own)))
    return (
        dict(zip(final, places, strict=True)),
        unnamed,
        [name for own, name in pairs if own and own != name],
    )
