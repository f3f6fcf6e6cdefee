"""The two signs of a total, row by row: a label (aggregates.py) and figures that add up (sums.py).

Sums are sought in each period of a panel, in each file of a folder, and in the whole table.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.aggregates import aggregates_among
from ridgelab.data.sums import Indices, Sums, Texts, adding_up
from ridgelab.numerics.dd import Mask

_UNIQUE_SHARE = 0.95
"""A column names the rows if it tells this share of them apart. Two counties may have one name."""
_MANY_PERIODS = 5
"""A unit that is loosely the sum of the others in each of this many periods is not so by chance."""
_MAX_KEYS = 6
"""How many columns of whole numbers are tried as the periods of a panel."""


def signs_of(sums: Sums, names: Texts, files: Texts, used: Callable[[], Mask]) -> tuple[Texts, Texts]:
    """For each row, the label that names an aggregate and what the row holds. Either may be "".

    It holds a "sum", a "mean", a "subtotal", or an "other" statistic beside a total. `names` has the cells
    that may name each row. The rows that are `used` are judged among themselves. A sum in the whole table is
    one there too, unless most of them are such sums, which the user then chose.
    """
    columns = [_filled_down(column) for column in names.T]
    labels, holds = _signs(sums, columns, files)
    if (any(labels) or any(holds)) and (rows := used()).any() and not rows.all():
        own_labels, own_holds = _signs(sums.take(rows), [column[rows] for column in columns], files[rows])
        summed = holds[rows] != ""
        still_summed = summed & ((own_labels != "") | (summed.mean() < 0.5))
        labels[rows] = np.where(still_summed & (own_labels == ""), labels[rows], own_labels)
        holds[rows] = np.where(still_summed, holds[rows], own_holds)
    return labels, holds


def _signs(sums: Sums, names: Sequence[Texts], files: Texts) -> tuple[Texts, Texts]:
    units, file = [numbered(column) for column in names], numbered(files)
    whole_numbers = (numbered(column) for column in sums.total.T if not (column % 1).any())
    keys = [*units, *[key for key in whole_numbers if 2 * key.max() < len(key)][:_MAX_KEYS], file]
    labels, kinds, categories, holds = np.full((4, len(files)), "", object)
    for column, unit in zip(names[::-1], units[::-1], strict=True):  # The first column has the last word.
        entries = aggregates_among(dict.fromkeys(column))
        if not entries and unit.max() < 2:
            continue
        ordinary = np.array([name is not None and name not in entries for name in dict.fromkeys(column)])
        periods, labelled = _periods(unit, keys, ordinary[unit]), np.zeros(len(unit), bool)
        for text, entry in entries.items():
            rows = column == text
            if entry.answer and periods is None and rows.sum() > 1:
                categories[rows] = text  # Like "All" in a survey, it is a label only if it adds up.
            else:
                labels[rows], kinds[rows], labelled[rows] = text, entry.kind, entry.kind != "statistic"
        if periods is not None and periods.any():
            holds = _joined(holds, _in_panel(sums, periods, unit, labelled))

    at_foot = np.logical_and.accumulate(labels[::-1] != "")[::-1]
    labels[(kinds == "statistic") & ~at_foot] = ""
    for sections in [file, np.zeros_like(file)] if file.any() else [file]:
        holds = _joined(holds, adding_up(sums, sections, labels != "")[0])
    holds[(holds == "mean") & (kinds != "mean")] = ""
    if any(holds[at_foot]):
        holds[(kinds == "statistic") & at_foot] = "other"
    for text in set(categories[holds != ""]) - {""}:
        labels[categories == text] = text
    empty = ~sums.known.any(axis=1)
    labels[empty] = holds[empty] = ""
    return labels, holds


def _in_panel(sums: Sums, periods: Indices, unit: Indices, labelled: Mask) -> Texts:
    """An unlabelled unit that is a total in most periods, or loosely in all of many, is one throughout."""
    holds, possible = adding_up(sums, periods, labelled)
    count = np.bincount(unit)
    mostly = np.bincount(unit, holds != "") > count / 2
    always = (np.bincount(unit, possible) == count) & (count >= _MANY_PERIODS)
    holds[(mostly | always)[unit] & ~labelled] = "subtotal"
    holds[holds == "sum"] = "subtotal"  # The sum of a period is not that of the table.
    return holds


def _joined(first: Texts, second: Texts) -> Texts:
    """What either of two searches found."""
    return np.where((first == "") | (second == "sum"), second, first)


def _filled_down(column: Texts) -> Texts:
    """A name that is written once for each block belongs to all of its rows."""
    filled = column != np.array(None)
    in_blocks = filled[0] and 1 < filled.sum() <= len(column) / 2
    return column[np.maximum.accumulate(np.arange(len(column)) * filled)] if in_blocks else column


def _periods(unit: Indices, keys: Sequence[Indices], ordinary: Mask) -> Indices | None:
    """The sections, such as years or years by sex, in each of which a unit has one row, or None.

    The key that tells most rows of a unit apart is taken first, and so on while another key helps.
    """

    def told_apart(sections: Indices) -> int:
        return int(_crossed(unit, sections).max()) + 1

    periods = np.zeros_like(unit)
    while (so_far := told_apart(periods)) < len(unit):
        finer = [_crossed(periods, key) for key in keys]
        finer = [each for each in finer if 2 * each.max() + 1 < len(unit)]  # A period has two rows or more.
        best = max(sorted(finer, key=np.max), key=told_apart, default=periods)
        if told_apart(best) == so_far:
            break
        periods = best
    distinct = len(np.unique(_crossed(unit, periods)[ordinary]))
    return periods if distinct >= _UNIQUE_SHARE * ordinary.sum() else None


def _crossed(first: Indices, second: Indices) -> Indices:
    """Each pair of values gets a number, from 0."""
    pairs = first * (second.max() + 1) + second
    if pairs.max() < 8 * len(pairs):  # Counting is quicker than sorting.
        numbers: Indices = (np.bincount(pairs) > 0).cumsum()[pairs] - 1
        return numbers
    return numbered(pairs)


def numbered(values: NDArray[np.generic]) -> Indices:
    """Equal values get equal numbers, from 0. Objects are numbered as they come."""
    if values.dtype != object:
        return np.unique(values, return_inverse=True)[1]
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.get, values), np.intp, len(values))
