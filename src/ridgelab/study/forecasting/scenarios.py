"""From a scenario table to the value of each variable in each future period."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ridgelab.common.errors import DataError, FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Kind
from ridgelab.data.moments import read_moments
from ridgelab.data.source import ColumnValues
from ridgelab.findings.files import Percentages
from ridgelab.findings.forecast import PastTheWhole
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.prediction.last_row import Course
from ridgelab.model import Model
from ridgelab.model.formula import Design
from ridgelab.model.formula.definitions import Definitions, behind, makings
from ridgelab.model.formula.tree import Name
from ridgelab.numerics.dd import Array
from ridgelab.study.forecasting.figures import Refusal, Scale, growing, in_percent, level_of, rate_of
from ridgelab.study.forecasting.headers import headers_of
from ridgelab.study.forecasting.regrouping import with_variables_across
from ridgelab.study.forecasting.response import Response
from ridgelab.study.forecasting.table import (
    MAX_PERIODS,
    ScenarioSpan,
    TypedNumber,
    TypedTable,
    check_limit,
    schedule_of,
)

_TEMPLATE_PERIODS = 10


@dataclass(frozen=True)
class Assumption:
    """A row of the table, as it was understood."""

    scenario: str
    first: int | float | str
    last: int | float | str
    rates: Mapping[str, float]
    """As fractions, for a year if the series has a calendar, and else for a period."""
    values: Mapping[str, float | str]


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    periods: Array
    columns: Mapping[str, ColumnValues]
    """Each variable in each period. An optional one is absent unless it is given throughout."""
    assumptions: tuple[Assumption, ...]
    doubts: tuple[PastTheWhole, ...]


def drivers_of(design: Design) -> dict[str, Kind]:
    """The columns whose future a forecast has to be told."""
    fed_back = Response.of(design).fed_back
    names = (name for names in design.sources[: None if fed_back else -1] for name in names)
    lagged = (lag.column for lag in design.lags)
    return {name: design.inputs[name].kind for name in (*names, *lagged) if name != fed_back}


def _calculated(variables: Iterable[str], defined: Definitions, given: Collection[str]) -> Definitions:
    """The definitions that lead from what is `given` to those `variables` that are not."""
    possible: dict[str, Design] = {}
    for name, each in defined.items():
        if name not in given and all(used in given or used in possible for used in each.inputs):
            possible[name] = each
    return behind(variables, possible)


class Scenarios:
    """A table, read for one fit. The columns of any terms that it has dropped are optional."""

    def __init__(self, sheet: TypedTable, fit: Fit, holds: str | None) -> None:
        whole, structure, labels = fit.whole or fit.baseline, fit.data.structure, fit.data.labels
        last_row, weights = whole.last_row, fit.data.weighting.weights
        self.structure, self.last_row, self.holds = structure, last_row, holds
        self.courses = last_row.columns if last_row else {}
        absorbed = dict(whole.effects.wanted) if whole.effects else {}
        self.needed = absorbed | drivers_of(fit.design)
        self.kinds: dict[str, Kind] = {
            **absorbed,
            **drivers_of(whole.design),
            **({weights: "number"} if weights else {}),
        }
        # A series works out its own time, and any other fit is told it like a variable.
        self.clock = set(structure.wanted) if last_row else set()
        self.absorbed_time = absorbed.keys() & structure.wanted.keys() if structure.calendar else set()
        """A panel's periods need no column where the table gives them as from and to."""
        defined = {name: each for name, each in whole.design.definitions.items() if not each.past}
        kinds = makings(self.kinds, defined) | self.kinds
        told = [name for name in kinds if name not in self.clock]
        self.sheet = sheet = with_variables_across(sheet, told, labels, structure)
        offered = headers_of(told, labels, sheet.names)
        self.calculated = _calculated(self.kinds, defined, offered.keys() | self.clock)
        """The defined variables that the table gives by what they are made from."""
        self.kinds, self.needed = (
            {
                name: kinds[name]
                for name in (*each, *makings(each, self.calculated))
                if name not in self.calculated
            }
            for each in (self.kinds, self.needed)
        )
        self.headers = {name: header for name, header in offered.items() if name in self.kinds}
        taken = [header.column for name, header in self.headers.items() if name not in structure.wanted]
        self.schedule = schedule_of(sheet, structure, taken)
        self.advancing = [name for name in self.kinds if name not in self.headers and self._advances(name)]
        known = {*self.headers, *self.advancing}
        if missing := [name for name in self.needed if name not in known]:
            template = N_(
                "The scenarios lack variables that the fit needs: {missing}. Their columns are: {columns}."
            )
            raise DataError("missing_columns", template, missing=missing, columns=sheet.names)
        factors = {factor.expression for factor in whole.design.factors}
        self.figures = {name: self._figures(name) for name in self.headers if self.kinds[name] == "number"}
        self.scales = {name: self._scale(name, fit) for name in self.figures}
        self.amounts = {
            name: figures
            for name, figures in self.figures.items()
            if Name(name) not in factors and not self.scales[name].course.indicator
        }
        self.growing = growing(self.amounts, self.headers, self.scales, self.schedule, holds)
        self.headed = in_percent(self.amounts[name] for name in self.growing)
        if self.growing and last_row is None:
            raise self._no_last_row()

    def _figures(self, name: str) -> list[TypedNumber]:
        header = self.headers[name]
        figures = self.sheet.figures(header.column)
        return [each._replace(parts=100) for each in figures] if header.percent else figures

    def _scale(self, name: str, fit: Fit) -> Scale:
        course, title = self.courses.get(name, Course(None)), f"{name} {fit.data.labels.get(name, '')}"
        signed = any(isinstance(each, Percentages) and name in each.columns for each in fit.data.findings)
        return Scale(course, self.schedule.times.years or 1, title, from_percentages=signed)

    def _refusal(self, variable: str, row: int) -> Refusal:
        column, text = self.headers[variable].column, self.figures[variable][row].text
        return partial(self.sheet.refusal, row=row, column=column, text=text)

    def _advances(self, name: str) -> bool:
        return name in self.clock | self.absorbed_time or (
            name in self.courses and self.courses[name].cycle is not None
        )

    def _no_last_row(self) -> FitError:
        if self.structure.kind == "panel":
            template = N_(
                "Growth rates start from the last row of one series, and this fit is of a panel. Give future "
                "values, with a column for the unit, or fit one unit with {where}."
            )
        else:
            template = N_(
                "Growth rates start from the last row of a series, and this fit holds none: its rows had no "
                "time, or an earlier version saved it. Fit it again, with {time} if need be, or give future "
                "values."
            )
        return FitError("no_last_row", template, time=Option("time"), where=Option("where"))

    @cached_property
    def origin(self) -> float:
        """The period before the forecasts. Without a calendar, the table starts where the data end."""
        if self.last_row and self.structure.calendar:
            return self.last_row.period
        return min(stages[0].first for stages in self.schedule.stages.values()) - 1

    @property
    def starts_early(self) -> bool:
        return any(stages[0].first <= self.origin for stages in self.schedule.stages.values())

    def scenario(self, name: str, *, unbroken: bool) -> Scenario:
        """Growth needs every period from the last observed one on, and so does a fit that is `unbroken`."""
        stages = self._later_stages(name, unbroken or bool(self.growing))
        lengths = [int(stage.last - stage.first) + 1 for stage in stages]
        periods = np.concatenate([np.arange(stage.first, stage.last + 1) for stage in stages])
        columns = {variable: self._advanced(variable, periods) for variable in self.advancing}
        given = {variable: self._given(variable, stages) for variable in self.headers}
        given = {variable: cells for variable, cells in given.items() if cells}
        for variable, cells in given.items():
            if variable in self.growing:
                self._check_growth(variable, cells[0], stages[0].row)
            values = np.repeat(
                np.array(cells, dtype=object if self.kinds[variable] == "text" else float), lengths
            )
            columns[variable] = self._compounded(variable, values) if variable in self.growing else values
        for variable, each in self.calculated.items():
            if columns.keys() >= each.inputs.keys():
                columns[variable] = each.outcome(Block(0, len(periods), columns))
        label = self.schedule.times.label
        assumptions = (
            Assumption(
                name,
                label(stage.first),
                label(stage.last),
                {variable: cells[index] for variable, cells in given.items() if variable in self.growing},
                {variable: cells[index] for variable, cells in given.items() if variable not in self.growing},
            )
            for index, stage in enumerate(stages)
        )
        doubts = (
            self._past_the_whole(name, each, periods, columns[each]) for each in given if each in self.amounts
        )
        return Scenario(name, periods, columns, tuple(assumptions), tuple(filter(None, doubts)))

    def _check_growth(self, variable: str, rate: float, row: int) -> None:
        header, scale = self.headers[variable], self.scales[variable]
        if not (self.holds or header.growth) and scale.may_be_level(rate):
            template = N_(
                "{place}: {text} is close to this variable's last value, {last}, so it may be a level and "
                "not growth. If it is growth, give {holds}. If it is a level, give {values}, and add the "
                "word growth to the header of any column that holds growth."
            )
            refusal, last = self._refusal(variable, row), f"{scale.course.last:.6g}"
            values = Option("holds", "values")
            raise refusal("level_or_growth", template, last=last, holds=self._as_read, values=values)

    def _past_the_whole(
        self, scenario: str, variable: str, periods: Array, values: Array
    ) -> PastTheWhole | None:
        """A share that passes 100% is refused. It is only noted if it may be none, or `holds` is given."""
        scale = self.scales[variable]
        if not len(past := periods[values > scale.whole]):
            return None
        time = str(self.schedule.times.label(past[0]))
        if self.holds or not scale.is_bounded:
            return PastTheWhole(scenario=scenario, variable=variable, time=time, whole=scale.whole)
        template = N_(
            "Scenario '{scenario}' takes {variable} past 100% in {time}. Check its numbers: a growth rate "
            "compounds, and is neither a level nor a change in percentage points. If it can pass 100%, give "
            "{holds}."
        )
        raise DataError(
            "share_past_whole", template, scenario=scenario, variable=variable, time=time, holds=self._as_read
        )

    @property
    def _as_read(self) -> Option:
        """The `holds` that confirms how the table was read."""
        if len(self.growing) < len(self.amounts):
            return Option("holds", "values")
        figures = (figure for name in self.growing for figure in self.figures[name])
        bare = any(abs(each.written) > 0 and not (each.percent or each.parts) for each in figures)
        return Option("holds", "fractions" if bare else "percents")

    def _later_stages(self, name: str, unbroken: bool) -> list[ScenarioSpan]:
        label, origin = self.schedule.times.label, self.origin
        later = (stage._replace(first=max(stage.first, origin + 1)) for stage in self.schedule.stages[name])
        if not (stages := [stage for stage in later if stage.first <= stage.last]):
            template = N_("Scenario '{scenario}' has no period after {time}, where the data end.")
            raise DataError("scenario_in_the_past", template, scenario=name, time=label(origin))
        template = N_("A forecast may reach {limit} periods past the data, and no further.")
        check_limit(stages[-1].last - origin, MAX_PERIODS, template)
        for end, stage in zip((origin, *(stage.last for stage in stages)), stages, strict=False):
            if stage.first > end + 1 and (unbroken or self.schedule.spans):
                gap = dict.fromkeys(str(label(period)) for period in (end + 1, stage.first - 1))
                template = N_(
                    "Scenario '{scenario}' has a gap: no row covers {gap}. Every period after {time}, where "
                    "the data end, needs one."
                )
                raise DataError("periods_gap", template, scenario=name, gap="–".join(gap), time=label(origin))
        return stages

    def _given(self, variable: str, stages: Sequence[ScenarioSpan]) -> list[Any]:
        """What the table says of a variable in each stage, or nothing if an optional one is left blank."""
        column = self.headers[variable].column
        cells = [self._cell(variable, stage.row) for stage in stages]
        blank = [stage.row for stage, cell in zip(stages, cells, strict=True) if cell is None or cell != cell]
        if blank and (variable in self.needed or len(blank) < len(stages)):
            template = N_(
                "{place}: the cell is empty. Fill it in, with 0% for a variable that does not grow."
            )
            raise self.sheet.refusal("missing_value", template, blank[0], column)
        return [] if blank else cells

    def _cell(self, variable: str, row: int) -> float | str | None:
        header, kind = self.headers[variable], self.kinds[variable]
        if kind != "number":
            text = self.sheet.texts[header.column][row]
            return text if kind == "text" else float(read_moments(np.array([text], dtype=object)).days[0])
        figure, scale = self.figures[variable][row], self.scales[variable]
        refusal = self._refusal(variable, row)
        if figure.value is None:
            template = N_("{place}: '{text}' is not a number. Write a rate like 5% or -0.4%.")
            raise refusal("not_a_number", template)
        if math.isnan(figure.value):
            return figure.value
        if variable not in self.growing:
            return level_of(figure, scale, refusal)
        # A small number is in doubt under a header of (%), and under a unit of % if formats cannot be seen.
        certain = self.headed or not (header.percent or self.sheet.hides_percent_signs)
        return rate_of(figure, header.column, scale.fastest, refusal, certain=certain, holds=self.holds)

    @np.errstate(over="ignore")
    def _compounded(self, variable: str, rates: Array) -> Array:
        start: float = self.courses[variable].last
        if not start > 0:
            raise DataError(
                "cannot_grow",
                N_(
                    "A growth rate needs a positive value to start from, and {variable} has none in {time}. "
                    "Give future values."
                ),
                variable=variable,
                time=self.schedule.times.label(self.origin),
            )
        years = self.schedule.times.years if self.structure.calendar else None
        values: Array = start * np.cumprod((1 + rates) ** (years or 1))
        return values

    def _advanced(self, variable: str, periods: Array) -> ColumnValues:
        course = self.courses.get(variable, Course(math.nan))
        if course.cycle and self.kinds[variable] != "date":
            return course.cycle.after((periods - self.origin).astype(np.intp))
        return self.schedule.times.cells(periods, self.kinds[variable], self.origin, course.last)


@dataclass(frozen=True)
class Template:
    """An empty table of scenarios for a fit, to be filled in."""

    variables: tuple[str, ...]
    """Those that still need a column."""
    span: tuple[str, str] | None
    """The first and last of the next periods, where the rows have a calendar."""


def template(model: Model, columns: Sequence[str] = ()) -> Template:
    """`columns` are those that the table has already. A series works out its own time."""
    structure, places = model.structure, model.places
    absorbed = dict.fromkeys(name for factor in model.whole.levels for name in factor.columns)
    periods = absorbed.keys() & structure.wanted.keys() if structure.calendar else ()
    clock = structure.wanted if structure.kind == "series" else periods
    needed = [name for name in {**absorbed, **drivers_of(model.design)} if name not in clock]
    present = headers_of(needed, model.labels, list(columns))
    span = None
    if structure.calendar and places is not None and places.periods is not None:
        last = float(places.periods.max())
        span = str(structure.label(last + 1)), str(structure.label(last + _TEMPLATE_PERIODS))
    return Template(tuple(name for name in needed if name not in present), span)
