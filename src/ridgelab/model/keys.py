"""The columns that may place the rows in time and in groups, chosen by their names and the first rows."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Column, Source, Wanted
from ridgelab.errors import FormulaError, Option, OptionError
from ridgelab.formula.columns import Columns
from ridgelab.formula.factors import grouped
from ridgelab.formula.periods import Cells, timing_of
from ridgelab.i18n import N_
from ridgelab.numerics.dd import Array

_LEADING_COLUMNS = 20
"""An id whose name does not say so is looked for among this many."""
_WORTH_SCREENING = 2000

_LIKELIER_QUANTITIES = ("T", "Q", "q")
_FEW_REPEATS = 0.1
"""With repeats in no more than this share of the rows, a time is spoilt, and not just another variable."""

_YEAR = re.compile(r"years?|yr|fy|年份?|年度|年次|年别|年別|西暦|和暦|jahr|ann[ée]e|a[ñn]o|anno|연도|년도")
_MONTH = re.compile(r"month|mon?|mth|月份?|月度|月次|monat|mois|mes|월")
_QUARTER = re.compile(r"quarter|qtr|q|季度?|四半期|quartal|trimestre|분기")
_DAY = re.compile(r"day|日")
_DATE = re.compile(
    r"date(time)?|timestamp|ym|yq|yyyy(mm(dd)?)?|year(mon(th)?|q(tr|uarter))|年月日?|日期|日付|日時|datum|fecha"
)
_PERIOD = re.compile(r"t|time|period|wave|week|timeperiod|时间|時間|时期|時期|期间|期間|期|时点|時点|周|週")
_PART = re.compile("period|期")
_HOLDS_A_TIME = re.compile(
    r"(\b|^[fc])(year|date)\b|年份|年度|年次|年月|日期|日付|[查査計计]年$|時間軸|年末|^指标$"
)
_OF_A_LIFE = re.compile(
    r"birth|born|buil[td]|found|hire|death|出生|生年|建|成立|設立|上市|入[学社职]|毕业|卒業"
)
_ID = re.compile(
    r"(^|\b)(id|code|no)\b|code$|stkcd|gvkey|permno|fips|编号|編號|代码|代碼|编码|番号|コード"
    r"|^([a-z]{1,4}id|firm|company|state|province|region|country|city|county|unit|subject|person|group)$"
    r"|^(地区|地域|省份?|城市|企业|企業|公司|个体|個体|都道府県)$"
)


class Time(NamedTuple):
    columns: tuple[str, ...]
    coding: str = "plain"
    """As `timing_of` takes it."""
    needs_year: bool = False
    """The name says too little, so the values have to be years or dates."""


@dataclass(frozen=True)
class Keys:
    """The candidates, the likeliest first."""

    times: tuple[Time, ...] = ()
    groups: tuple[Column, ...] = ()
    time_stated: bool = False
    group_stated: bool = False
    by_row: bool = False
    """The order of the rows is the time."""
    kinds: Wanted | None = None

    def __bool__(self) -> bool:
        return bool(self.times or self.group_stated or self.by_row)

    @property
    def wanted(self) -> Wanted:
        names = (*(name for time in self.times for name in time.columns), *(c.name for c in self.groups))
        return {name: (self.kinds or {}).get(name, "text") for name in names}

    def as_text(self) -> "Keys":
        """To be read in a way that no cell can spoil, which is slower."""
        return replace(self, kinds=None)


def keys_of(
    source: Source,
    time: object,
    group: object,
    *,
    response: Collection[str],
    inputs: Wanted,
    guess: bool = True,
) -> Keys:
    """The keys for a formula with these `inputs`. No row is read unless some column could be a time."""
    columns = Columns(source)
    groups: tuple[Column, ...]
    groups = () if group is None or columns.is_word(group, "none") else (_stated(columns, "group", group),)
    keys = Keys((), groups, time is not None, bool(groups), columns.is_word(time, "rows"))
    taken = {*response, *(column.name for column in groups)}
    others = [column for column in source.columns if column.name not in taken]
    if time is None:
        times = _guessed_times(others, source) if guess else []
    else:
        times = [] if keys.by_row or columns.is_word(time, "none") else _stated_times(columns, time, others)
    if groups and time is not None and any(each.columns == (groups[0].name,) for each in times):
        raise OptionError(
            "time_is_group",
            N_("{option} and {other} name the same column, but the units and the time must differ."),
            option=Option("group"),
            other=Option("time"),
        )
    if times and group is None:
        in_times = {name for each in times if not each.needs_year for name in each.columns}
        groups = _possible_ids([column for column in others if column.name not in in_times], inputs)
    keys = replace(keys, times=tuple(times), groups=groups)
    keys = replace(keys, kinds={name: columns.exact[name].kind for name in keys.wanted})
    return _screened(keys, first_block(source, keys.wanted)) if times else keys


def first_block(source: Source, wanted: Wanted) -> Block | None:
    """A look at the first rows, in which no cell is refused."""
    with closing(block for block in source.lenient().blocks(wanted) if block.size) as blocks:
        return next(blocks, None)


def _stated(columns: Columns, option: str, name: object) -> Column:
    try:
        return columns.find(str(name))
    except FormulaError as error:
        raise OptionError(error.code, N_("{option}: {cause}"), option=Option(option), cause=error) from None


def _words(name: str) -> str:
    """The name in lower case, without its unit, and with blanks between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=.)[(\[].*", "", spaced)).strip().casefold()


def _is_called(column: Column, *patterns: re.Pattern[str]) -> bool:
    names = [_words(name).replace(" ", "") for name in (column.name, column.label) if name]
    return any(pattern.fullmatch(name) for pattern in patterns for name in names)


def is_called_id(column: Column) -> bool:
    return column.kind == "text" or bool(column.value_labels or _ID.search(_words(column.name)))


def seasons_by_name(name: str) -> int:
    """For a column that merely counts months or quarters."""
    return 12 if _MONTH.fullmatch(word := _words(name)) else 4 if _QUARTER.fullmatch(word) else 1


def _alone(column: Column, *, needs_year: bool = False) -> Time:
    return Time((column.name,), "dates" if column.kind == "date" else "plain", needs_year)


def _with_parts(year: Column, columns: Iterable[Column]) -> list[Time]:
    """The year together with a column of its months or quarters, and one of days."""
    month, quarter, day, part = (
        next((c.name for c in columns if c.kind != "date" and _is_called(c, pattern)), None)
        for pattern in (_MONTH, _QUARTER, _DAY, _PART)
    )
    choices = (
        ((month, day), "months"),
        ((month,), "months"),
        ((quarter or part,), "quarters"),
        ((part,), "months"),
    )
    return [
        Time((year.name, *filter(None, parts)), coding)
        for parts, coding in choices
        if all(parts) and year.kind != "date"
    ]


def _guessed_times(columns: list[Column], source: Source) -> list[Time]:
    patterns = (_YEAR, _DATE, _MONTH, _QUARTER, _DAY, _PERIOD)
    named = [c for c in columns if c.name == source.time or _is_called(c, *patterns)]
    others = [c for c in columns if c not in named and (c.kind == "date" or _hints_at_time(c, source))]
    others = [column for column in others if not _OF_A_LIFE.search(_words(column.name))]
    years = [column for column in named if column.name == source.time or _is_called(column, _YEAR)]
    times = [
        *(_alone(column) for column in named if column.kind == "date" or _is_called(column, _DATE)),
        *(time for year in years[:1] for time in _with_parts(year, named)),
        *map(_alone, years),
        *(_alone(column, needs_year=True) for column in others),
        *(_alone(column) for column in named if column.name not in _LIKELIER_QUANTITIES),
    ]
    return list(dict.fromkeys(times))[:_LEADING_COLUMNS]


def _hints_at_time(column: Column, source: Source) -> bool:
    heads_the_rows = column is source.columns[0] and (column.kind == "text" or column.row_labels)
    return heads_the_rows or _HOLDS_A_TIME.search(_words(column.name)) is not None


def _stated_times(columns: Columns, time: object, others: list[Column]) -> list[Time]:
    """A year that repeats may be completed by its months. `time` can also name both, as "year,month"."""
    if isinstance(time, list | tuple):
        names = list(time)
    else:
        names = [time] if columns.matches(str(time)) else re.split(r"\s*[,，、]\s*", str(time))
    first, *parts = (_stated(columns, "time", name) for name in names[:3] or [""])
    if parts:
        coding = "quarters" if _is_called(parts[0], _QUARTER) else "months"
        return [Time((first.name, *(part.name for part in parts)), coding)]
    return [_alone(first), *_with_parts(first, [column for column in others if column is not first])]


def _possible_ids(columns: list[Column], inputs: Wanted) -> tuple[Column, ...]:
    return tuple(
        column
        for place, column in enumerate(columns)
        if column.kind != "date"
        and (is_called_id(column) or (place < _LEADING_COLUMNS and inputs.get(column.name) != "number"))
    )[:_LEADING_COLUMNS]


def _screened(keys: Keys, block: Block | None) -> Keys:
    """Without the candidates that the first rows rule out, so that a big file is not read for them."""
    if block is None:
        return keys
    keys = replace(keys, times=tuple(time for time in keys.times if _may_be_time(time, block.values)))
    if block.size < _WORTH_SCREENING:
        return keys if keys.times or keys.group_stated else replace(keys, groups=())
    codes = {column: grouped(block.values[column.name])[0] for column in keys.groups}
    times: list[Time] = []
    ids = set(keys.groups if keys.group_stated else ())
    for time in keys.times:
        timing = timing_of(time.columns, block.values, time.coding)
        periods = timing.periods[timed := ~np.isnan(timing.periods)]
        # The first rows of a shuffled table are unevenly spaced, though all its rows are not.
        steps = np.diff(periods)
        shuffled = (steps < 0).any() and (steps > 0).any() and _are_whole(block.values[time.columns[0]])
        single = nearly_unique(periods)
        fitting = {
            column
            for column, groups in codes.items()
            if (np.ptp(groups) == 0 if single else nearly_unique(periods, groups[timed]))
        }
        if keys.time_stated or (timed.any() and (timing.even or shuffled) and (single or fitting)):
            times.append(time)
            ids |= fitting
    return replace(keys, times=tuple(times), groups=tuple(column for column in keys.groups if column in ids))


def _may_be_time(time: Time, cells: Cells) -> bool:
    if not time.needs_year or time.coding == "dates":
        return True
    first = {name: cells[name][:100] for name in time.columns}
    texts = [cell for cell in first[time.columns[0]].tolist() if isinstance(cell, str)]
    # S1, S2 and S3 are likelier samples than years of the Showa era.
    if texts and not any(re.search(r"\d{4}|年", text) for text in texts):
        return False
    return timing_of(time.columns, first, time.coding).calendar.unit != "number" and (
        not texts or np.isfinite(timing_of(time.columns, first).periods).mean() > 0.5
    )


def _are_whole(cells: NDArray[Any]) -> bool:
    return cells.dtype == object or not (cells % 1 > 0).any()


def nearly_unique(periods: Array, groups: NDArray[np.intp] | None = None) -> bool:
    return len(repeats(periods, groups)) <= _FEW_REPEATS * len(periods)


def repeats(periods: Array, groups: NDArray[np.intp] | None = None) -> NDArray[np.intp]:
    """Pairs of rows that have the same period in the same group."""
    order = np.argsort(periods, kind="stable") if groups is None else np.lexsort((periods, groups))
    same = np.diff(periods[order]) == 0
    if groups is not None:
        same &= np.diff(groups[order]) == 0
    return np.column_stack([order[:-1][same], order[1:][same]])


class KeyRows(NamedTuple):
    """The keys of some rows, and whether the model uses each."""

    numbers: NDArray[np.int64]
    used: NDArray[np.bool_]
    cells: Mapping[str, NDArray[Any]]

    @staticmethod
    def joined(parts: list["KeyRows"]) -> "KeyRows":
        numbers, used, cells = zip(*parts, strict=True)
        columns = {name: np.concatenate([each[name] for each in cells]) for name in cells[0]}
        return KeyRows(np.concatenate(numbers), np.concatenate(used), columns)
