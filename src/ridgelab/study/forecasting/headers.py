"""Which column of a scenario table is which, by headers in English, Chinese or Japanese."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import folded

_WHEN = (
    r"(?:year|date|period|time|month|quarter|年份?|年度|年月|月份?|季度|四半期|时间|時間|[时時]期|日期?|期)"
)
_NOTE = r"(?:\(.*\))?"
_SCENARIO_WORDS = r"scenarios?|cases?|pathways?|情景|情境|场景|場景|方案|模式|シナリオ|ケース"
SCENARIO = re.compile(
    rf"(?:发展|發展|预测|預測)?(?:{_SCENARIO_WORDS})[-_]?(?:name|id|名[称稱]?|类型|類型|编号|设[置定]|模式)?{_NOTE}"
)
FROM = re.compile(
    rf"(?:{_WHEN}[-_]?)?(?:from|start|begin|first|起始?|[开開]始|起点|始期?|自|从|從|から)[-_]?{_WHEN}?{_NOTE}"
)
TO = re.compile(
    rf"(?:{_WHEN}[-_]?)?(?:to|end|until|through|last|[终終][止了点期]?|[结結]束|截[止至]|止|至|到|まで|最終)"
    rf"[-_]?{_WHEN}?{_NOTE}"
)
TIME = re.compile(
    rf"(?:预测|預測|予測|対象|起止)?(?:{_WHEN}s?|期[间間]|[时時][间間]?段|[阶階]段|[区區][间間]|年[间間]|年次|西暦"
    rf"|时间区间|年份区间|stage|phase|span){_NOTE}"
)
USUAL_HEADINGS = "scenario from to period 情景 起始年 时期 年份 シナリオ 開始 期間"
"""With the variables' names, these tell the row of names from a row of units."""
_GROWTH = re.compile(
    r"growth|change|cagr|(?:增[长長]|成長|[变變変][化动動]|増[加減]|增[加减]|伸び)(?:率|速度)?|增速|前年比|年率"
)
_RATE = re.compile(r"rates?")
UNIT = re.compile(r"units?|单位|單位|単位")
_PARTS = re.compile(r"(?<!\d)(?:%|per ?cent|百分比|パーセント|(‰))")
_TITLE_UNIT = re.compile(rf"(?:(?:{UNIT.pattern}):?|.\((?:in)?)({_PARTS.pattern})\)?$")
_FILLER = re.compile(
    r"annual|yearly|average|peryear|p\.a\.|of|in|年平?均|平均|年[间間]?|的|の|[-_.,:/()\[\]%]"
)
_YEAR = re.compile(r"(?<![\d.])(?:19|2[01])\d\d(?!\d)|(?:令和|平成)(?:\d+|元)")
_UNIT = re.compile(r"(?<=.)[(\[].*[)\]]$")


class ScenarioHeader(NamedTuple):
    """A variable's column. Its header may say that it holds `growth`, and that in `percent`."""

    column: str
    growth: bool = False
    percent: bool = False
    rate: bool = False
    """It says only "rate", which is growth in "GDP rate" and a level in "urban rate"."""


def named(pattern: re.Pattern[str], columns: Iterable[str]) -> list[str]:
    return [column for column in columns if pattern.fullmatch(folded(column))]


def parts_in(unit: str) -> int:
    """100 for a unit of %, 1000 for one of ‰, and 0 for any other."""
    found = _PARTS.search(folded(unit))
    return (1000 if found[1] else 100) if found else 0


def parts_in_title(title: str) -> int:
    """Likewise for a line above a table that ends by giving its unit, as in "Scenarios (%)" or 单位：%."""
    found = _TITLE_UNIT.search(folded(title))
    return parts_in(found[1]) if found else 0


def says_scenario(name: str) -> bool:
    return re.search(rf"(?<![a-z])(?:{_SCENARIO_WORDS})(?![a-z])", name.lower()) is not None


def has_year(text: str) -> bool:
    return _YEAR.search(folded(text)) is not None


def headers_of(
    variables: Iterable[str], labels: Mapping[str, str], columns: list[str]
) -> dict[str, ScenarioHeader]:
    """The column of each variable that has one: under its name, or that without its unit, or its label."""
    variables = list(variables)
    found = {name: ScenarioHeader(name) for name in variables if name in columns}
    for column in columns:
        if column in found:
            continue
        readings = {name: reading for name in variables if (reading := _read(column, name, labels.get(name)))}
        if len(readings) > 1:
            exact = {name: header for name, header in readings.items() if folded(name) in folded(column)}
            longest = max(map(len, exact), default=0)
            readings = {name: header for name, header in exact.items() if len(name) == longest}
        for name, header in readings.items() if len(readings) == 1 else ():
            if found.setdefault(name, header) != header:
                raise DataError(
                    "variable_twice",
                    N_("The scenarios have two columns for {variable}: {columns}. Keep one of them."),
                    variable=name,
                    columns=[found[name].column, column],
                )
    return found


def _read(column: str, name: str, label: str | None) -> ScenarioHeader | None:
    """Another unit than the variable's own is no match, for the values would be on another scale."""
    text = folded(column)
    for spelled in (folded(name), folded(label or name), _UNIT.sub("", folded(name))):
        rest = text.replace(spelled, "", 1)
        if spelled in text and not _FILLER.sub("", _RATE.sub("", _GROWTH.sub("", rest))):
            growth, rate = (words.search(rest) is not None for words in (_GROWTH, _RATE))
            if growth or rate or not rest.strip("()[]%_"):
                return ScenarioHeader(column, growth, "%" in rest, rate)
    return None
