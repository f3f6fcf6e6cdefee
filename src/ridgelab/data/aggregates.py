"""The one policy for rows that sum up others.

A row goes only if its label and its arithmetic agree. If only one of them speaks, and clearly, the row is in
doubt. If one speaks faintly, the row is data, and is mentioned.
"""

import re
from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.sums import Sums


def _label(words: str) -> str:
    """A pattern for Python and for polars, which allows a code before the words and blanks inside them."""
    words = re.sub(r"(\[[\u4e00-\u9fff]+\]|[\u4e00-\u9fff])\??", r"\g<0>\\s*", words)
    return rf"(?i)^[\s0-9_.*#【-]*(?:{words})[\s:：】]*(?:[(（].*[)）])?\s*$"


_AREA = "全[国國省市県县区區府域]|全?世界|全球|world"
_SUM = (
    f"(?:.{{0,12}}(?:[合总總小][计計]|汇总)|[共累総集]?[计計]|[总總総][和数數]|{_AREA}"
    "|(?:grand|sub)[ -]?totals?|totale|(?:gesamt|zwischen)?summe|(?:ins)?gesamt)"
)
_MEAN = "mean|mittelwert|.{1,4}平均[值値数]?|平均[值値数]|均值"
_MAYBE_MEAN = r"average|avg\.?|平均"
_MAYBE_SUM = (
    r"sum|all|overall|all .+|(?:.+ )?totals?(?:[ ,].+)?|全[体部州都道]"
    "|.{0,6}[都道府県市区郡町村部国男女年月]計"
)
_CHANGE = ".{0,16}(?:增长率?|增速|増[減加]率|伸び率|前年度?比)|.{0,20}growth(?: rate)?"
LABEL = _label(f"{_SUM}|{_MEAN}|{_MAYBE_MEAN}|{_MAYBE_SUM}|{_CHANGE}")
_IS_LABEL, _IS_SURE = re.compile(LABEL).match, re.compile(_label(f"{_SUM}|{_MEAN}")).match
_HINT = re.compile("[计計总總総全均世增増伸比]|growth|tot|sum|mean|av[eg]|all|world|gesamt|mittel")
_IS_MEAN = re.compile(_label(f"{_MEAN}|{_MAYBE_MEAN}")).match
_IS_CHANGE, _IS_AREA = re.compile(_label(_CHANGE)).match, re.compile(_label(_AREA)).match
_IS_PART = re.compile(r"(?i)\s*(其中|うち|of which)").match
_IS_OF_THE_BANK = re.compile("World$|.*(IBRD|demographic dividend)").match
_IS_GROUP_OF_COUNTRIES = re.compile(
    r"(?i).*( income|small states|demographic dividend|\(excluding .*|countries\)|(east|central) asia.*"
    r"|& caribbean|baltics|ibrd\)|north africa.*)$|(south asia|north america|sub-saharan africa)$"
    r"|(ida|ibrd|oecd|euro(pe|pean)?|africa|arab|fragile|heavily|least) (?!of)"
).match
_IS_STATISTIC = re.compile(
    _label(
        r"s\.?d\.?|std\.? ?(?:dev\.?)?|standard deviation|variance|median|min(?:imum)?|max(?:imum)?|count|n"
        r"|[标標][准準]偏?差|方差|分散|中位数|中央値|最[大小][值値]?"
    )
).match

_SEARCHED_CELLS = 200_000

Verdict = Literal["sum", "mean", "other", "subtotal", "doubt", "exceeded", "label kept", "dominant"]


def labels_among(texts: Collection[str]) -> set[str]:
    """Those of `texts` that may label a total. Most columns have none, which one search shows."""
    return set(filter(_IS_LABEL, texts)) if _HINT.search("\n".join(texts).lower()) else set()


@np.errstate(all="ignore")
def judge(table: Sums, labels: Sequence[str]) -> dict[int, Verdict]:
    """What to do with each row that is not simply data. `labels` are empty for rows that have none."""
    by_label: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        by_label.setdefault(label, []).append(index)
    labelled = {label: np.array(by_label[label]) for label in sorted(labels_among(by_label))}
    changes = [index for label in list(labelled) if _IS_CHANGE(label) for index in labelled.pop(label)]
    # A row of growth rates has its label in place of a year.
    verdicts: dict[int, Verdict] = {
        index: "doubt" for index in changes if not table.count[index, 0] and not labels[0]
    }
    parts = list(filter(_IS_PART, by_label)) if any(map(_IS_SURE, labelled)) else []
    parts += filter(_IS_GROUP_OF_COUNTRIES, by_label) if any(map(_IS_OF_THE_BANK, by_label)) else ()
    verdicts |= {index: "doubt" for label in parts for index in by_label[label]}
    plain = np.ones(len(labels), bool)
    plain[[*verdicts, *(index for rows in labelled.values() for index in rows)]] = False
    foot = len(labels)
    while foot and (not plain[foot - 1] or _IS_STATISTIC(labels[foot - 1])):
        foot -= 1
    statistics = [index for index in range(foot, len(labels)) if plain[index] and not plain[foot:].all()]
    plain[statistics] = False
    if plain.sum() < 2:  # Such as a folder's last file, with nothing but the total.
        return {
            int(rows[0]): "doubt" for label, rows in labelled.items() if len(rows) == 1 and _IS_SURE(label)
        }
    once = [
        rows[0]
        for label, rows in labelled.items()
        if len(rows) == 1 and not _IS_MEAN(label) and label not in parts
    ]
    top = max(once, key=lambda index: np.abs(table.total[index]).sum(), default=None)
    stated = None if top is None else table.total[top]
    verdicts |= _by_arithmetic(table, labels, plain, stated)
    plain[[index for index, verdict in verdicts.items() if verdict == "doubt"]] = False
    if not plain.any():
        return verdicts
    whole, groups = table[plain].whole(), _sums_of_neighbours(table, plain)
    for label, rows in labelled.items():
        verdicts = _by_label(label, rows, table[rows], whole, groups[rows]) | verdicts
    if top is not None and verdicts.get(top) == "doubt" and table[plain].times(stated) > 1.3:
        verdicts[top] = "exceeded"
    if {verdicts.get(index) for index in range(foot, len(labels))} & {"sum", "mean", "doubt", "exceeded"}:
        verdicts |= dict.fromkeys(statistics, "other")
    return dict(sorted(verdicts.items()))


def _sums_of_neighbours(table: Sums, plain: NDArray) -> NDArray:
    """Whether each row sums the plain rows just above it, or just below it."""
    starts = np.flatnonzero(~plain | np.r_[True, ~plain[:-1]])
    runs, found = table.runs(starts), np.zeros(len(plain), bool)
    for own, next_to in (slice(1, None), slice(-1)), (slice(-1), slice(1, None)):
        match = runs[next_to].match(runs.total[own], 0.005)
        clear = (match.close & match.beyond).any(-1) | (2 * match.close.sum(-1) > match.close.shape[1])
        found[starts[own]] |= plain[starts[next_to]] & (match.lead >= 0) & clear
    return found


def _by_label(label: str, rows: NDArray, own: Sums, whole: Sums, groups: NDArray) -> dict[int, Verdict]:
    """The verdict on the rows with one label. A label that many rows bear must add up more exactly."""
    once, sure = len(rows) == 1, _IS_SURE(label)
    verdict: Verdict
    if _IS_MEAN(label):
        close = whole.digits_of_mean(own.total[0])[own.count[0] > 0] > 0
        if not once and label.isascii():  # The name of a grade or of a method.
            return {}
        if once and close.any() and 2 * close.sum() >= len(close) + (not sure):
            return {int(rows[0]): "mean"}
    match = whole.match(own.whole().total, 0.05 if once else 1e-9)
    large = 2 * (own.high > whole.high).sum() >= max((own.count > 0).sum(), 1)
    if once and match.lead[0] >= 0 and (match.close & (own.high > whole.high)).any():
        verdict = "sum"
    elif not once and match.evidence(0) >= 5:
        verdict = "subtotal"
    elif groups.mean() >= 0.8:
        return {int(row): "subtotal" if adds else "doubt" for row, adds in zip(rows, groups, strict=True)}
    elif not large and _IS_AREA(label) and len(set(np.diff(rows))) > 4:
        return {}  # An answer in a survey. In a panel, the nation comes at regular intervals.
    elif sure or (large and (once or (own.high > 2 * whole.high).any())):
        verdict = "doubt"
    elif once and not _IS_MEAN(label):
        verdict = "label kept"
    else:
        return {}
    return dict.fromkeys(rows.tolist(), verdict)


def _by_arithmetic(
    table: Sums, labels: Sequence[str], plain: NDArray, stated: NDArray | None
) -> dict[int, Verdict]:
    """The rows among `plain` that sum groups or the whole, though no label says so."""
    rest, verdicts = np.flatnonzero(plain), dict[int, Verdict]()
    if stated is None and (top := table[rest].over_subtotals()) is not None:
        stated, verdicts, rest = table.total[rest[top]], {int(rest[top]): "doubt"}, np.delete(rest, top)
    for _ in range(4):  # Regions may hold provinces, and those cities.
        part, times = table[rest], table[rest].times(stated)
        sums = part.subtotals(times > 1.5)
        sums += part.inner_sums() if (sums or times > 1.01) and part.total.size < _SEARCHED_CELLS else []
        found = rest[sums or part.counted_twice(stated)]
        verdicts |= dict.fromkeys(found.tolist(), "doubt")
        rest = np.setdiff1d(rest, found)
        if not len(found) or len(rest) < 3 or table[rest].times(stated) <= 1.01:
            break
    if len(rest) < 3 or 0.8 < table[rest].times(stated) < 1.2:
        return verdicts  # The total counts each of these rows once.
    for index in np.unique(rest[[0, -1, *table.high[rest].argmax(axis=0)]]).tolist():
        others = rest[rest != index]
        # Std6 after Std5 is one of a series. A name of its own, or a lack of one, sets a row apart.
        stems = {re.sub(r"\d+", "", labels[other]) for other in others[:50]}
        apart = re.sub(r"\d+", "", labels[index]) not in stems and not table[rest].are_doses()
        if table.rows[index] == 1 and (
            verdict := _dominance(table.total[index], table[others].whole(), apart)
        ):
            verdicts[index] = verdict
    return verdicts | dict.fromkeys(_whole_of_panel(table, labels, rest), "doubt")


def _whole_of_panel(table: Sums, labels: Sequence[str], rest: NDArray) -> list[int]:
    """The rows of a unit, such as the nation, that stands to the other units as their total does."""
    _, units, sizes = np.unique(np.array(labels, object)[rest], return_inverse=True, return_counts=True)
    if len(sizes) < 5 or not 1 < sizes.max() <= 1.5 * sizes.mean() or table.rows[rest].max() > 1:
        return []
    sums = table[rest[np.argsort(units, kind="stable")]].runs(np.cumsum(sizes) - sizes)
    sums = Sums.of(sums.total, np.arange(len(sizes)))
    for unit in np.unique(sums.high.argmax(axis=0)):
        if _dominance(sums.total[unit], sums[np.arange(len(sizes)) != unit].whole(), True) == "doubt":
            return rest[units == unit].tolist()
    return []


def _dominance(row: NDArray, others: Sums, apart: bool) -> Verdict | None:
    """The verdict on a row that is the first, the last, or the largest in some column."""
    size, share, rows = np.abs(row) / others.high[0], row / others.total[0], others.rows[0]
    if others.doubled_by(row)[0] and not apart:
        return None
    mean = others.digits_of_mean(row)
    if apart and len(row) > 1 and (mean > 0).all() and mean.sum() >= 6:
        return "doubt"
    if rows >= 3 - apart and others.match(row).evidence(0) >= (3 if apart else 5):
        return "doubt"
    # The more a row towers over the next largest, the less exactly it need add up.
    near = (size > 1) & (np.abs(share - 1) <= np.clip(0.02 * size, 0.03, 0.5))
    about = near | ((size > 2.1) & (share >= 0.8)) | ((size > 1.2) & (np.abs(share - 1) < 0.15) & apart)
    if rows < 4 - apart or 2 * about.sum() < (size > 1.5).sum():
        return None
    clear = (near & (size > 1.2)).sum() >= max(1 + (np.count_nonzero(row) > 1), about.sum() / 2)
    if clear and (apart or (rows >= 10 and (near & (size > 3)).sum() > 1)):
        return "doubt"
    return "dominant" if (near & (size > 2.1)).any() or about.sum() >= max(2, len(row) / 4) else None
