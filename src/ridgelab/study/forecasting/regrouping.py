"""A scenario table with its variables down the side, turned into one with a column for each."""

from collections.abc import Collection, Mapping

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.model import Structure
from ridgelab.study.forecasting.headers import SCENARIO, has_year, headers_of, named
from ridgelab.study.forecasting.table import UNNAMED, TypedNumber, TypedTable, filled_down, time_columns

_Place = tuple[int, str]
"""A row and a column of the table as it was typed."""

_SCENARIO, _PERIOD = "scenario", "period"
_BLANK = TypedNumber(float("nan"), False, "")


class _Regrouped(TypedTable):
    """Each cell remembers where it was typed, so that an error can point there."""

    def __init__(
        self, typed: TypedTable, keys: list[str], rows: Mapping[tuple[str, ...], dict[str, _Place]]
    ) -> None:
        self._typed, self._keys, self._rows = typed, list(rows), list(rows.values())
        self._key_places = {key: key if key in typed.names else None for key in keys}
        variables = dict.fromkeys(name for row in self._rows for name in row)
        self.source, self.names, self.size = typed.source, [*keys, *variables], len(rows)
        self.hides_percent_signs = typed.hides_percent_signs
        self.texts = {key: [row[at] for row in rows] for at, key in enumerate(keys)}
        for name in variables:
            places = (row.get(name) for row in self._rows)
            self.texts[name] = [place and typed.texts[place[1]][place[0]] for place in places]

    def figures(self, column: str) -> list[TypedNumber]:
        places = [row.get(column) for row in self._rows]
        typed = {name: self._typed.figures(name) for name in {place[1] for place in places if place}}
        return [typed[place[1]][place[0]] if place else _BLANK for place in places]

    def refusal(self, code: str, template: str, row: int, column: str, **details: object) -> DataError:
        if column in self._key_places:
            line, header = next(iter(self._rows[row].values()))
            return self._typed.refusal(code, template, line, self._key_places[column] or header, **details)
        if place := self._rows[row].get(column):
            return self._typed.refusal(code, template, place[0], place[1], **details)
        scenario, *times = self._keys[row]
        template = N_("Scenario '{scenario}' gives nothing for {variable} in {time}.")
        return DataError(code, template, scenario=scenario, variable=column, time="–".join(times))


def with_variables_across(
    sheet: TypedTable, variables: Collection[str], labels: Mapping[str, str], structure: Structure
) -> TypedTable:
    """`sheet` itself, unless one of its columns names more variables than its header does.

    The figures then stand under a header for each period, under one for each scenario, or in one column.
    """
    used = [name for name in sheet.names if any(sheet.texts[name])]
    if (across := len(headers_of(variables, labels, used))) == len(variables):
        return sheet
    listing = {
        name: len(headers_of(variables, labels, list(dict.fromkeys(filter(None, sheet.texts[name])))))
        for name in used
        if sheet.holds_words(name)
    }
    side = max(listing, key=listing.__getitem__, default=None)
    if side is None or listing[side] <= across:
        return sheet
    free = [name for name in used if name != side and name not in named(SCENARIO, used)]
    periods = [name for name in free if has_year(name)]
    times = [] if periods else time_columns(sheet, structure.calendar, free)[0]
    words = [name for name in free if name not in (*periods, *times) and sheet.holds_words(name)]
    columns = periods or [name for name in free if name not in (*times, *words, sheet.names[0])]
    keys = {name: filled_down(sheet.texts[name]) for name in used if name not in columns}
    lines = [row for row in range(sheet.size) if any(sheet.texts[name][row] for name in columns)]
    repeated = len({tuple(keys[name][row] for name in (side, *times)) for row in lines}) < len(lines)
    naming = named(SCENARIO, used)[:1] or words[: int(repeated)]
    rows: dict[tuple[str, ...], dict[str, _Place]] = {}
    for row in lines:
        for column in columns:
            parts = [keys[name][row] for name in naming] + [column] * (not periods and len(columns) > 1)
            scenario = " ".join(filter(None, parts)) or UNNAMED
            when = [column] if periods else [keys[name][row] for name in times]
            variable = keys[side][row]
            if not periods and headers_of(variables, labels, [f"{variable} {column}"]):
                variable = f"{variable} {column}"  # Such a header says "growth (%)" of every variable.
            if rows.setdefault((scenario, *when), {}).setdefault(variable, (row, column)) != (row, column):
                template = N_("{place}: an earlier line gives {variable} for the same scenario and period.")
                raise sheet.refusal("periods_overlap", template, row, column, variable=keys[side][row])
    given = {key: row for key, row in rows.items() if any(sheet.texts[name][at] for at, name in row.values())}
    return _Regrouped(sheet, [_SCENARIO, *(times or [_PERIOD])], given)
