"""A scenario table as it was typed: the scenario and periods of each row, and the cells of each column."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ridgelab.common.errors import DataError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.data.cells import Cell, excerpt, is_percentage, level_key, spell
from ridgelab.data.convert import number_of
from ridgelab.data.grid import GridSource
from ridgelab.data.pieces import PieceSource
from ridgelab.model import Structure
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.periods import Calendar
from ridgelab.study.forecasting.headers import (
    FROM,
    SCENARIO,
    TIME,
    TO,
    UNIT,
    has_year,
    named,
    parts_in,
    parts_in_title,
)
from ridgelab.study.forecasting.percent_cells import percent_cells
from ridgelab.study.forecasting.times import Times

MAX_SCENARIOS = 250
"""A table with more scenarios than this is refused."""

MAX_PERIODS = 1200
"""A forecast that reaches more periods than this past the data is refused."""

MAX_ROWS = 30_000
"""A table of scenarios with more rows than this is refused."""

UNNAMED = "1"
_DITTO = (None, "〃", "同上", '"')
_JAPANESE_MINUS = str.maketrans("▲△", "--")


class ScenarioSpan(NamedTuple):
    """A row of the table, from 0, with its first and last period."""

    row: int
    first: float
    last: float


class TypedNumber(NamedTuple):
    """A cell as a number, which is NaN if it is blank and None if it is no number."""

    value: float | None
    percent: bool
    text: str
    parts: int = 0
    """100 if the table's units say that a bare number is in %, and 1000 if in ‰."""

    @property
    def written(self) -> float:
        """The number before any % sign."""
        return (self.value or 0) * (100 if self.percent else 1)

    @property
    def fraction(self) -> float:
        return (self.value or 0) / (1 if self.percent else self.parts or 1)


class TypedTable:
    """The cells of a small table, both as text and as they were typed."""

    def __init__(self, source: Source) -> None:
        if not isinstance(source, PieceSource):
            raise DataError("scenarios_not_a_table", N_("The scenarios must be one file or one frame."))
        self.source, self.names = source, [column.name for column in source.columns]
        self.texts: dict[str, list[str | None]] = {name: [] for name in self.names}
        self.size = 0
        for block in source.lenient().blocks(dict.fromkeys(self.names, "text")):
            self.size += block.size
            check_limit(
                self.size, MAX_ROWS, N_("The scenarios have more than {limit} rows, which is the limit.")
            )
            for name, texts in self.texts.items():
                texts += block.values[name].tolist()
        for name in named(SCENARIO, self.names) or self.names[:1]:  # A scenario may be called NA, or null.
            typed = (cell if isinstance(cell, str) and cell.isalpha() else None for cell in self._cells(name))
            self.texts[name] = [text or cell for text, cell in zip(self.texts[name], typed, strict=True)]
        shown = percent_cells(source.origin)
        self._percent_cells, self.hides_percent_signs = shown or set(), shown is None
        """Whether a cell that shows 5% would be read as a bare 0.05."""

    def _cells(self, column: str) -> list[Cell]:
        return [cell for piece in self.source.kept_pieces({column: "text"}) for cell in piece.cells[column]]

    def figures(self, column: str) -> list[TypedNumber]:
        style = replace(self.source.styles[column], percentages=True)
        cells = (c.translate(_JAPANESE_MINUS) if isinstance(c, str) else c for c in self._cells(column))
        figures = (self._figure(row, cell, number_of(cell, style)) for row, cell in enumerate(cells, 1))
        return [each._replace(parts=parts) for each, parts in zip(figures, self._parts(column), strict=True)]

    def _parts(self, column: str) -> list[int]:
        """Each cell's unit, from a column of units, a row of them, or a line such as "Unit: %" above."""
        if units := named(UNIT, self.names):
            return list(map(parts_in, filled_down(self.texts[units[0]])))
        if not isinstance(self.source, GridSource):
            return [0] * self.size
        titles, place = self.source.layout.titles, self.source.layout.positions[column]
        own = [parts_in(excerpt(*row.cells[place : place + 1])) for row in titles]
        shared = [parts_in_title(spell(row.cells[row.filled[-1]])) for row in titles if row.filled]
        return [max([0, *own]) or max([0, *shared])] * self.size

    def holds_words(self, column: str) -> bool:
        """Whether most of what it holds is not numbers."""
        values = [each.value for each in self.figures(column) if each.value == each.value]
        return 2 * values.count(None) > len(values)

    def _figure(self, row: int, cell: Cell, value: float | None) -> TypedNumber:
        if value is not None and (self.source.line_of(row), value) in self._percent_cells:
            return TypedNumber(value, True, f"{100 * value:.12g}%")
        return TypedNumber(value, is_percentage(cell), excerpt(cell))

    def refusal(self, code: str, template: str, row: int, column: str, **details: object) -> DataError:
        """An error about one cell, which the `template` calls {place}."""
        if (line := self.source.line_of(row + 1)) is None:
            where, number = N_("Row {row} of the scenarios, column '{column}'"), {"row": row + 1}
        else:
            where, number = N_("Line {line} of the scenarios, column '{column}'"), {"line": line}
        place = DataError("place", where, **number, column=column)
        return DataError(code, template, place=place, row=row + 1, column=column, **details)


def filled_down(texts: Iterable[str | None]) -> list[str]:
    """A blank or merged cell, or a ditto mark, stands for the one above it."""
    return list(accumulate(texts, lambda above, text: above if text in _DITTO else text, initial=""))[1:]


def check_limit(count: float, limit: int, template: str) -> None:
    if count > limit:
        raise LimitError("scenarios_too_large", template, limit=limit)


@dataclass(frozen=True, eq=False)
class Schedule:
    times: Times
    stages: dict[str, list[ScenarioSpan]]
    """Of each scenario, in order of time. No two overlap."""
    spans: bool
    """Whether the table gives stretches of time, and not single periods."""


def schedule_of(sheet: TypedTable, structure: Structure, variables: Collection[str]) -> Schedule:
    """`variables` are the columns that are known to hold something else."""
    free = [name for name in sheet.names if name not in variables]
    keys, own = time_columns(sheet, structure.calendar, free)
    rows = [row for row in range(sheet.size) if any(sheet.texts[name][row] for name in (*keys, *variables))]
    if not rows:
        raise DataError("no_scenarios", N_("The table of scenarios has no rows."))
    typed = list(zip(*(filled_down(sheet.texts[key][row] for row in rows) for key in keys), strict=True))
    texts = [text for each in typed for text in each]
    times = Times.of(structure.calendar) if structure.calendar else Times.of_table(texts)
    others = [name for name in free if name not in keys]
    names = _scenario_names(sheet, others, structure.group, repeats=len(set(typed)) < len(typed))
    stages: dict[str, list[ScenarioSpan]] = {}
    for row, span in zip(rows, _spans(typed, keys, own, times), strict=True):
        stages.setdefault(names[row], []).append(_stage(sheet, row, keys, span, times))
    check_limit(len(stages), MAX_SCENARIOS, N_("There are more than {limit} scenarios, which is the limit."))
    for name, own_stages in stages.items():
        own_stages.sort(key=lambda stage: stage.first)
        _check_overlap(name, own_stages, times)
    stretched = any(stage.last > stage.first for each in stages.values() for stage in each)
    return Schedule(times, stages, stretched)


def time_columns(
    sheet: TypedTable, calendar: Calendar | None, free: list[str]
) -> tuple[list[str], Calendar | None]:
    """From and to, or one column, or the data's own several with the calendar that reads them."""
    if (first := named(FROM, free)) and (last := named(TO, free)):
        return [first[0], last[0]], None
    columns = Columns(sheet.source)
    own = [columns.matches(name)[:1] for name in (calendar.columns if calendar else ())]
    if own and all(own):
        keys = [name for (name,) in own]
        return keys, replace(calendar, columns=tuple(keys)) if calendar and len(keys) > 1 else None
    dated = [name for name in named(TIME, sheet.names) if any(map(str.isdigit, sheet.texts[name][0] or "0"))]
    if found := [name for name in dated if name in free] or dated or named(TIME, free):
        return found[:1], None
    filled = {name: list(filter(None, sheet.texts[name])) for name in free}
    if found := [name for name, texts in filled.items() if texts and all(map(has_year, texts))]:
        return found[:2] if len(found) == 2 and not sheet.holds_words(found[0]) else found[:1], None
    raise DataError(
        "scenarios_without_time",
        N_(
            "The scenarios do not say when. Give them the columns from and to, or a column named period or "
            "year. Their columns are: {columns}."
        ),
        columns=sheet.names,
    )


def _scenario_names(sheet: TypedTable, free: list[str], group: str | None, *, repeats: bool) -> list[str]:
    """Under another header, names are known by standing first, or by a period that `repeats`."""
    columns = named(SCENARIO, free)[:1]
    if group:
        columns += [name for name in Columns(sheet.source).matches(group)[:1] if name in sheet.names]
    unheaded = (name for name in free if (repeats or name == sheet.names[0]) and not named(TIME, [name]))
    columns = columns or [name for name in unheaded if sheet.holds_words(name)][:1]
    parts, usual = [filled_down(sheet.texts[column]) for column in columns], dict[str, str]()
    names = (" ".join(filter(None, (part[row] for part in parts))) or UNNAMED for row in range(sheet.size))
    return [usual.setdefault(level_key(name), name) for name in names]


def _spans(
    typed: list[tuple[str, ...]], keys: list[str], own: Calendar | None, times: Times
) -> list[tuple[float, float] | None]:
    if own:
        periods = own.periods_of(dict(zip(keys, np.array(typed, dtype=object).T, strict=True)))
        return [None if np.isnan(period) else (period, period) for period in periods.tolist()]
    known = {texts: times.span(*texts) if len(keys) > 1 else times.span_in(*texts) for texts in set(typed)}
    return [known[texts] for texts in typed]


def _stage(
    sheet: TypedTable, row: int, keys: list[str], span: tuple[float, float] | None, times: Times
) -> ScenarioSpan:
    if span is None or span[0] > span[1]:
        template = N_(
            "{place}: '{text}' is not a period of this series, or a stretch from an earlier one to a later. "
            "Write it like 2030, 2026-2030 or 2026Q1."
        )
    elif span[1] % 1 and (span[0] == span[1] or times.calendar.unit == "year"):
        template = N_("{place}: '{text}' ends between two periods of this series, {before} and {after}.")
    else:
        return ScenarioSpan(row, float(np.ceil(span[0])), float(np.floor(span[1])))
    period = np.floor(span[1]) if span else 0
    before, after = times.label(period), times.label(period + 1)
    text = "–".join(sheet.texts[key][row] or "" for key in keys)
    raise sheet.refusal("bad_period", template, row, keys[0], text=text, before=before, after=after)


def _check_overlap(scenario: str, stages: list[ScenarioSpan], times: Times) -> None:
    for earlier, later in pairwise(stages):
        if later.first <= earlier.last:
            raise DataError(
                "periods_overlap",
                N_(
                    "The periods of scenario '{scenario}' overlap: two rows cover {time}. Let each start "
                    "after the one before it ends, and give each scenario its own name."
                ),
                scenario=scenario,
                time=times.label(later.first),
            )
