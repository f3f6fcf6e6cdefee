"""What a column's name says about it. A name only proposes a time or a unit: the rows decide."""

import re
import unicodedata

from ridgelab.data import Column

YEAR = re.compile(r"years?|yr|fy|年份?|年度|年次|年别|年別|西暦|和暦|jahr|ann[ée]e|a[ñn]o|anno|연도|년도")
MONTH = re.compile(r"month|mon?|mth|mm|月份?|月度|月次|monat|mois|mes|월")
QUARTER = re.compile(r"quarter|qtr|q|季度?|四半期|quartal|trimestre|분기")
DAY = re.compile(r"day|日")
DATE = re.compile(
    r"date(time)?|timestamp|ym|yq|yyyy(mm(dd)?)?|year(mon(th)?|q(tr|uarter))|年月日?|日期|日付|日時|datum|fecha"
)
PERIOD = re.compile(
    r"t|time(period|point)?|period|week|(survey|study|panel)?(wave|round|visit)(no|number)?"
    r"|时间|時間|时期|時期|期间|期間|期|时点|時点|周|週|(调查)?[轮波]次|調査(回|時点)"
)
PART = re.compile("period|期|m|season|季节|季節")
"""Beside a year, its month or its quarter."""
TIMES = (YEAR, DATE, MONTH, QUARTER, DAY, PERIOD)

_HOLDS_A_TIME = re.compile(
    r"(\b|^[fc])(year|date)\b|年份|年度|年次|年月|日期|日付|[查査計计]年$|時間軸|年末|^指标$"
)
_OF_THE_CALENDAR = re.compile(
    r"\b(month|quarter|season|half|semester|week(day)?|day|do[wy]|hour|minute|decade|era)s?\b"
    r"|月份|季[度节節]|半[年期]|学期|星期|曜日|小时|年代"
)
_OF_A_LIFE = re.compile(
    r"birth|born|buil[td]|found|hire|death|\b(age|[dy]ob|cohort)\b"
    r"|出生|生年|年[龄齢齡]|建|成立|設立|上市|入[学社职]|毕业|卒業"
)
_ID = re.compile(
    r"(^|\b)(id|code|no)\b|code$|stkcd|gvkey|permno|fips|编号|編號|代码|代碼|编码|番号|コード"
    r"|^(?!ac|lip|pa|val|cov|flu|sol|hum)[a-z]{1,6}id$"
    r"|^(firm|company|state|province|region|country|city|county|district|village|unit|subject|person|patient"
    r"|group|cluster|school|class|team|hospital|clinic|cent(re|er)|site|store|household|family)$"
    r"|^(地区|地域|省份?|城市|企业|企業|公司|个体|個体|都道府県|学校|班级|学級|クラス|医院|病院|村庄?)$"
)


def _words(name: str) -> str:
    """The name in lower case, without its unit, and with blanks between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=.)[(\[].*", "", spaced)).strip().casefold()


def is_called(column: Column, *patterns: re.Pattern[str]) -> bool:
    names = [_words(name).replace(" ", "") for name in (column.name, column.label) if name]
    return any(pattern.fullmatch(name) for pattern in patterns for name in names)


def is_called_id(column: Column) -> bool:
    return _ID.search(_words(column.name)) is not None


def holds_labels(column: Column) -> bool:
    """Whether its kind, its value labels or its name say that it holds no quantity."""
    return column.kind == "text" or column.categorical or is_called_id(column)


def dated_as(column: Column) -> str | None:
    """The coding of its times, if the file itself says that it holds some."""
    return "dates" if column.kind == "date" else column.coding


def mentions_a_time(column: Column) -> bool:
    """As `report_date` and 统计年份 do."""
    return _HOLDS_A_TIME.search(_words(column.name)) is not None


def is_of_a_life(column: Column) -> bool:
    """An age, or a year of birth or of founding, describes a unit, and is not when it was observed."""
    return _OF_A_LIFE.search(_words(column.name)) is not None


def is_of_the_calendar(column: Column) -> bool:
    """Whether it is a time or a part of one, and so no unit."""
    named = is_called(column, *TIMES, PART) or _OF_THE_CALENDAR.search(_words(column.name))
    return bool(dated_as(column) or named)


def seasons_by_name(name: str) -> int:
    """For a column that merely counts months or quarters."""
    return 12 if MONTH.fullmatch(word := _words(name)) else 4 if QUARTER.fullmatch(word) else 1
