"""The two signs of a total, row by row. A panel has a total in each year, so each is searched by itself."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.aggregates import aggregates_among, mostly_countries
from ridgelab.data.sums import Indices, Mask, Sums, adding_up

Texts = NDArray[np.object_]

_UNIQUE_SHARE = 0.95
"""A column names the rows if it tells this many apart. Two counties may have one name."""
_MANY_YEARS = 5
_MAX_KEYS = 6
"""How many columns of whole numbers are tried as the years of a panel."""


def signs_of(sums: Sums, names: Texts, files: Texts, used: Callable[[], Mask]) -> tuple[Texts, Texts]:
    """For each row, the label that names an aggregate and what the row holds. Either may be "".

    It holds a "sum", a "mean", a "subtotal", or an "other" statistic beside a total. `names` has the cells
    that may name each row. The rows that are `used` are judged among themselves. A sum in the whole table is
    one there too, unless most of them are such sums, which the user then chose.
    """
    columns = [_filled_down(column) for column in names.T]
    labels, holds = _signs(sums, columns, files)
    if ((labels != "").any() or (holds != "").any()) and (rows := used()).any() and not rows.all():
        own_labels, own = _signs(sums.take(rows), [column[rows] for column in columns], files[rows])
        known = (holds[rows] != "") & ((own_labels != "") | ((holds[rows] != "").mean() < 0.5))
        labels[rows] = np.where(known & (own_labels == ""), labels[rows], own_labels)
        holds[rows] = np.where(known, holds[rows], own)
    return labels, holds


@np.errstate(all="ignore")
def _signs(sums: Sums, names: Sequence[Texts], files: NDArray) -> tuple[Texts, Texts]:
    units, files = [_numbered(column) for column in names], _numbered(files)
    whole_numbers = (_numbered(column) for column in sums.total.T if not (column % 1).any())
    keys = [*units, *[key for key in whole_numbers if 2 * key.max() < len(key)][:_MAX_KEYS], files]
    labels, kinds, answers = np.full((3, len(files)), "", object)
    found = np.full(len(files), "", object)
    for column, unit in zip(names[::-1], units[::-1], strict=True):  # The first column has the last word.
        entries, own = aggregates_among(dict.fromkeys(column)), np.zeros(len(unit), bool)
        if not entries and unit.max() < 2:
            continue
        plain = np.array([name is not None and name not in entries for name in dict.fromkeys(column)])[unit]
        sections = _cross_sections(unit, keys, plain)
        for text, entry in entries.items():
            rows = column == text
            if entry.answer and sections is None and rows.sum() > 1:
                answers[rows] = text  # It is a category, unless it adds up.
            else:
                labels[rows], kinds[rows], own[rows] = text, entry.kind, entry.kind != "statistic"
        if sections is not None and sections.any():
            found = _joined(found, _in_panel(sums, sections, unit, own))
    foot = np.logical_and.accumulate(labels[::-1] != "")[::-1]
    labels[(kinds == "statistic") & ~foot] = ""
    for sections in (files, 0 * files)[: 1 + int(files.any())]:
        found = _joined(found, adding_up(sums, sections, labels != ""))
    found[(found == "mean") & (kinds != "mean")] = ""
    for row in np.flatnonzero(found == "near").tolist():
        found[row] = "subtotal" if any(_stands_out(column, row) for column in names) else ""
    for text in set(answers[found != ""]) - {""}:
        labels[answers == text] = text
    found[(kinds == "statistic") & foot & (found[foot] != "").any()] = "other"
    empty = ~sums.known.any(axis=1)
    labels[empty] = found[empty] = ""
    return labels, found


def _in_panel(sums: Sums, sections: Indices, unit: Indices, labelled: Mask) -> Texts:
    """A unit that is a total in most years, or nearly one in all of many, is a total throughout."""
    holds, years = adding_up(sums, sections, labelled), np.bincount(unit)
    mostly = np.bincount(unit, (holds != "") & (holds != "near")) > years / 2
    nearly = (np.bincount(unit, holds != "") == years) & (years >= _MANY_YEARS)
    return np.where((mostly | nearly)[unit] & ~labelled | (holds == "sum"), "subtotal", holds)


def _joined(first: Texts, second: Texts) -> Texts:
    """What two searches found, where the surer finding counts."""
    return np.where((first == "") | (first == "near") & (second != "") | (second == "sum"), second, first)


def _filled_down(column: Texts) -> Texts:
    """A name that is written once for each block belongs to all of its rows."""
    filled = column != np.array(None)
    in_blocks = filled[0] and 1 < filled.sum() <= len(column) / 2
    return column[np.maximum.accumulate(np.arange(len(column)) * filled)] if in_blocks else column


def _stands_out(column: Texts, row: int) -> bool:
    """Whether the row is a country among other places, a word among years, or the only one with no name."""
    name, others = column[row], set(column) - {column[row]}
    if not isinstance(name, str):
        return name is None and list(column).count(None) == 1
    if others and all(str(other).isdecimal() for other in others):
        return not name.isdecimal()
    return mostly_countries([name]) and not mostly_countries(set(map(str, others)))


def _cross_sections(unit: Indices, keys: Sequence[Indices], plain: Mask) -> Indices | None:
    """The sections, such as years, in each of which a unit has one row. None if the `keys` give none."""
    sections, apart = np.zeros_like(unit), unit.max() + 1
    while apart < len(unit):
        finer = [each for key in keys if 2 * (each := _crossed(sections, key)).max() + 1 < len(unit)]
        counts = [(_crossed(unit, each).max() + 1, -each.max()) for each in finer]
        if not counts or max(counts)[0] <= apart:
            break
        sections, apart = finer[counts.index(max(counts))], max(counts)[0]
    told_apart = len(np.unique(_crossed(unit, sections)[plain]))
    return sections if told_apart >= _UNIQUE_SHARE * plain.sum() else None


def _crossed(first: Indices, second: Indices) -> Indices:
    pairs = first * (second.max() + 1) + second
    return (np.bincount(pairs) > 0).cumsum()[pairs] - 1 if pairs.max() < 8 * len(pairs) else _numbered(pairs)


def _numbered(values: NDArray) -> Indices:
    """Equal values get equal numbers, from 0. Objects are numbered as they come."""
    if values.dtype != object:
        return np.unique(values, return_inverse=True)[1]
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.get, values), np.intp, len(values))
