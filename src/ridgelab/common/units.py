"""The unit at the end of a name, as in GDP(亿元). A bracket holds one only if it reads as one."""

import re
import unicodedata
from collections.abc import Iterable

_BRACKETED = re.compile(r"(.*\S)\s*[(（\[［]([^()（）\[\]［］]{1,32})[)）\]］]")
_SYMBOLS = (
    r"[kMGTPcdhmnμu]?(?:m|g|s|l|L|t|Wh?|J|V|A|N|Pa|Hz|mol|bar|cal|toe|tce|B|Eq|IU|U|S|Gy|Sv|K)"
    r"|mmHg|°[CF]?|CO2e?|[$€£¥₩₹%‰]"
)
_WORDS = (
    r"(?:hundred|thousand|million|billion|trillion|dollar|euro|pound|person|head|household|case|unit|point"
    r"|year|yr|month|week|day|hour|hr|minute|min|second|sec|time|degree|acre|hectare|mile|gallon|barrel|ton"
    r"|tonne|lb|(?:kilo|centi|milli)?(?:met(?:re|er)|gram|lit(?:re|er)|watt)|job|employee|worker|birth|death"
    r"|passenger|vehicle|bed|bushel|ounce|cent|calorie|resident|inhabitant|student|visit|item|share)s?"
    r"|yuan|yen|won|rmb|us|usd|eur|gbp|jpy|cny|krw|inr|aud|cad|chf|hkd|bn|mn|mil|people|capita|percent(?:age)?"
    r"|pct|pp[mb]?|bpm|rpm|mp[gh]|psi|db|ha|mu|ft|feet|in|inch(?:es)?|oz|cc|sq|square|cubic|metric|per|of|k"
    r"|h|d|a|kwh|kg|km|ml|dl|btu|celsius|fahrenheit"
)
_CJK = (
    "美元|欧元|歐元|日元|港元|港币|英镑|人民币|百分点|百分比|千瓦|瓦时|焦耳|公[里顷斤尺升頃]|平方|立方|标准?[煤油]"
    "|標準煤|小[时時]|分[钟鐘]|[摄攝]氏|人[次年日]|[个個ヶかカ]月|[周週]間?|時間|[年日]間|世帯|当量|摩尔|[当あ]たり|[当あ]り|人口"
    "|米?ドル|ユーロ|ポイント|パーセント|キロ|センチ|ミリ|メートル|グラム|リットル|トン|ヘクタール|ワット|カロリー"
    "|[十百千万萬亿億兆每毎対对元円圆人户戶戸家个個件台辆輛张張床所座次回名位头頭只株粒穗枚本冊册篇项項例倍点點分秒时時天"
    "日月年岁歲歳才度吨噸克斤升米里亩畝瓦焦卡帕毫厘微纳桶箱社店校室軒棟艘架列条處处股]"
)
_PIECE = re.compile(
    rf"(?:{_SYMBOLS}|(?i:{_WORDS}))(?![^\W\d一-鿿ぁ-ヿ])|{_CJK}|[\d\s/·・*×^.,'⁄−]|(?<=[a-zA-Z0^])-(?=\d\b)"
)
_NO_UNIT = re.compile(
    r"[\d\W]*[^%‰$€£¥₩₹°\w]*|.*(?:19|20)\d\d(?!\d).*|\d+ ?(?:[年月日歳岁点分]|years?|points?)"
    r"|[ABNSUad]|t-\d|of|人口|.*(?:日本|[本个個]人|本[年月日]|年度).*"
)
"""A bare number, a year, an amount such as 65歳, a likely symbol, or a word that is made of units."""


def _is_unit(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text).strip()
    has_sign = re.search("[%‰$€£¥₩₹°]", text)
    return not _PIECE.sub("", text) and bool(has_sign or not _NO_UNIT.fullmatch(text))


def split_unit(name: str) -> tuple[str, str]:
    """The name without its unit, and the unit, which is empty if there is none."""
    if found := _BRACKETED.fullmatch(name):
        unit = re.sub(r"^\s*(?:in |(?:[单單]位|単位|unit)[:：]\s*)", "", found[2])
        if _is_unit(unit):
            return found[1], unit.strip()
    return name, ""


def unitless(term: str, columns: Iterable[str]) -> str:
    """A term in these `columns`, such as ln(GDP(亿元)), with their units left out."""
    for name in sorted(columns, key=len, reverse=True):
        term = term.replace(name, split_unit(name)[0])
    return term
