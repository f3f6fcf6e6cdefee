"""Refusals of rows that cannot be placed in time or in groups. Each names the rows and a way out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.common.lists import items
from ridgelab.data import Source
from ridgelab.data.cells import excerpt
from ridgelab.model.formula.periods import Timing
from ridgelab.model.groupings import Grouping

_NO_TIME = Option("time", "none")
_OF_ONE_ROW = ("time_repeated", "time_missing", "time_unreadable", "group_missing")
_FEW_ROWS = 10
"""More repeats than this are not mended by leaving rows out one at a time."""


@contextmanager
def offering_to_leave_out(source: Source) -> Iterator[None]:
    """Add to a refusal of one row the option that leaves out its line, besides those left out already."""
    try:
        yield
    except DataError as error:
        row = error.details.get("second", error.details.get("row"))
        at_fault = error.code in _OF_ONE_ROW and error.details.get("repeats", 1) <= _FEW_ROWS
        if not at_fault or row is None or (line := source.line_of(row)) is None:
            raise
        lines = (*items(dict(source.origin.options).get("leave_out", ())), line)
        leave_out = Option("leave_out", ",".join(map(str, lines)))
        template = N_("{cause} To leave out row {row}, which is on line {line}, give {leave_out}.")
        details = error.details | {"cause": error, "row": row, "line": line, "leave_out": leave_out}
        raise DataError(error.code, template, **details) from None


def no_value(code: str, row: int, column: str, option: str) -> DataError:
    template = N_(
        "Row {row} has no value in '{column}', which {option} names. Fill it in, or remove the row."
    )
    return DataError(code, template, row=row, column=column, option=Option(option))


def no_unit(row: int, column: str, time: str, *, may_be_one: bool) -> DataError:
    template = N_(
        "The rows look like a panel by '{column}' and '{time}', but row {row} has no value in '{column}'. "
        "Fill it in, or remove the row. If the rows are independent, give {none}."
    )
    error = DataError("group_missing", template, row=row, column=column, time=time, none=_NO_TIME)
    if not may_be_one:
        return error
    template = N_("{cause} If all the rows where it is blank or NA are one unit, give {option}.")
    return DataError(error.code, template, cause=error, option=Option("group", column), none=_NO_TIME)


def no_time(row: int, columns: tuple[str, ...], cells: Sequence[object], *, stated: bool) -> DataError:
    held, column = [cell for cell in cells if cell is not None and cell == cell], ", ".join(columns)
    code = "time_missing" if len(held) < len(columns) else "time_unreadable"
    if not stated:
        template = N_(
            "The column '{column}' looks like the time of the rows, but row {row} has no time that can be "
            "read. Correct it, or remove the row. If the rows do not follow one another in time, give {none}."
        )
        return DataError(code, template, row=row, column=column, none=_NO_TIME)
    if code == "time_missing":
        return no_value(code, row, column, "time")
    template = N_(
        "Row {row} has '{text}' in '{column}', which {option} names, and that is not a time like the "
        "others. Write all times alike, as numbers or as in 2021, 2021Q1, 2021-06 or 2021-06-30."
    )
    return DataError(code, template, row=row, column=column, text=excerpt(*held), option=Option("time"))


def repeated(
    timing: Timing, units: Grouping | None, numbers: NDArray[np.int64], pairs: NDArray[np.intp]
) -> DataError:
    pair = pairs[0]
    place = {
        "repeats": len(pairs),
        "first": int(numbers[pair[0]]),
        "second": int(numbers[pair[1]]),
        "time": timing.calendar.label(timing.periods[pair[0]]),
        "column": ", ".join(timing.calendar.columns),
        "none": _NO_TIME,
    }
    if units is None:
        template = N_(
            "Rows {first} and {second} both have {time} in '{column}', but a series has one row for each "
            "time. Remove one of them or, for a panel, name the column of its units with {option}. If the "
            "rows are independent, give {none}."
        )
        return DataError("time_repeated", template, option=Option("group"), **place)
    template = N_(
        "Rows {first} and {second} both have {time} in '{column}' and '{group}' in '{units}', but a panel "
        "has one row for each unit and time. Remove one of them, or give {none} with {option} to use the "
        "groups alone. For clusters of several units, give {cluster}."
    )
    # Clusters of two or more units would repeat the time in half of the rows at least.
    clusters = units.column if 2 * len(pairs) >= len(numbers) else None
    place |= {"option": Option("group", units.column), "cluster": Option("cluster", clusters)}
    return DataError(
        "time_repeated", template, group=units.labels[units.codes[pair[0]]], units=units.column, **place
    )


def units_in_turn(units: Grouping, numbers: NDArray[np.int64], pair: NDArray[np.intp]) -> DataError:
    return DataError(
        "units_unclear",
        N_(
            "Row {second} follows row {first} in time, but '{column}' changes from '{earlier}' to '{later}' "
            "between them. If these are different units, give {option}, so that no lag crosses from one to "
            "the next. If the rows are one series, give {none}."
        ),
        first=int(numbers[pair[0]]),
        second=int(numbers[pair[1]]),
        column=units.column,
        earlier=units.labels[units.codes[pair[0]]],
        later=units.labels[units.codes[pair[1]]],
        option=Option("group", units.column),
        none=Option("group", "none"),
    )


def one_group(column: str) -> DataError:
    template = N_("All the rows used are in one group of '{column}'. Leave out {option}.")
    return DataError("one_group", template, column=column, option=Option("group"))
