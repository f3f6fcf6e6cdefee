"""The second sign of a total: a row that adds up to other rows in every additive column.

A column is additive where the row is larger than any of its parts, as a rate, a mean or a year is not.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Degree = tuple[bool, float]
"""How closely figures agree: whether they may have been rounded, and the share by which they may differ."""

_TIGHT: Sequence[Degree] = ((False, 1e-6), (True, 1e-6), (True, 0.005))
"""Exact; rounded to the last place; rounded to three figures."""
_LOOSE: Sequence[Degree] = ((True, 0.02), (True, 0.05))
"""A national figure is often a few percent off the sum of the provinces' own."""
_CHANCE, _FURTHER_CHANCE = 1e-4, 1e-2
"""Unlabelled sums count if chance gives them in fewer tables than this; and where others are known."""
_LARGER = 1.2
"""Clearly larger: a total's rate or year may pass those of its parts by a little."""
_MAX_SPLIT = 20
"""The most rows that split a whole among them, as regions do at the foot of a list of provinces."""


class Sums(NamedTuple):
    """For each row or run of rows: each column's sum, largest size and filled cells, and how many rows."""

    total: NDArray
    high: NDArray
    known: NDArray
    rows: NDArray

    @classmethod
    def of(cls, values: NDArray) -> "Sums":
        known, rows = np.isfinite(values), np.ones((len(values), 1), np.int32)
        return cls(np.where(known, values, 0), np.where(known, np.abs(values), 0), known * rows, rows)

    def take(self, rows: Mask | Indices) -> "Sums":
        return Sums(*(field[rows] for field in self))

    def only(self, rows: Mask) -> "Sums":
        return Sums(*(field * rows[:, None] for field in self))

    def runs(self, first: Indices, last: Indices) -> "Sums":
        edges, padded = np.column_stack([first, last]).ravel(), (np.vstack([f, f[:1]]) for f in self)
        runs = (merge.reduceat(field, edges)[::2] for merge, field in zip(_MERGES, padded, strict=True))
        return Sums(*runs).only(last > first)

    def exceed(self, total: int, rows: Mask) -> bool:
        """Whether `rows` add up to much more than the row `total`, in every additive column."""
        additive = self.high[total] > self.high[rows].max(axis=0, initial=0)
        return additive.any() and (self.total[rows].sum(axis=0) > _LARGER * self.total[total])[additive].all()


_MERGES = (np.add, np.maximum, np.add, np.add)


def adding_up(sums: Sums, sections: Indices, labelled: Mask) -> NDArray[np.object_]:
    """For each row "sum", "mean", "subtotal" or "", or "near" where chance may have made it a sum.

    No sum crosses one of the `sections`, such as years.
    """
    order = np.argsort(sections, kind="stable")
    sums, sections, labelled = sums.take(order), sections[order], labelled[order]
    found, plain = np.full(len(sections), "", object), ~labelled & sums.known.any(axis=1)
    whole = _Table(sums, sections)
    chance = _FURTHER_CHANCE if labelled.any() and "" in whole.labelled(labelled, plain) else _CHANCE
    while len(rest := np.flatnonzero(plain)) > 3:  # Regions may hold provinces, and those cities.
        table = _Table(sums.take(rest), sections[rest])
        totals, near = table.totals(chance)
        breaks = np.r_[True, (np.diff(rest) > 1) | (np.diff(sections[rest]) > 0), True]
        subtotals = table.subtotals(breaks, _FURTHER_CHANCE if totals.any() else chance)
        found[rest[near]] = "near"
        if not len(new := rest[subtotals if (subtotals & ~totals).any() else totals]):
            break
        found[new], plain[new], chance = "subtotal", False, _FURTHER_CHANCE
    if "subtotal" in found:  # The subtotal of a group of one repeats its row, next to another subtotal.
        repeats = ((np.diff(sums.total, axis=0) * sums.known[1:] * sums.known[:-1]) == 0).all(axis=1)
        beside = np.pad(found == "subtotal", 1)
        new = 1 + np.flatnonzero(repeats & plain[1:] & plain[:-1] & (beside[:-3] | beside[3:]))
        found[new], plain[new] = "subtotal", False
    if labelled.any():
        found[labelled] = whole.labelled(labelled, plain)
    return found[np.argsort(order)]


class _Table:
    def __init__(self, sums: Sums, sections: Indices) -> None:
        self.sums, self.size = sums, len(sections)
        _, self.starts, self.section = np.unique(sections, return_index=True, return_inverse=True)
        self.ends = np.r_[self.starts[1:], self.size]
        self.units = _last_places(sums.total[:: self.size // 200 + 1]).min(axis=0)
        rises = (np.diff(sums.total, axis=0) > 0) | (np.diff(sections) > 0)[:, None]
        self.codes = rises.all(axis=0) & (self.units >= 1)
        """Columns that number the rows, in which a total may be 99."""

    def labelled(self, rows: Mask, plain: Mask) -> NDArray[np.object_]:
        """What the `rows` hold: the sum or mean of a section's `plain` rows, or the sum of some of them."""

        def agree(claims: Sums, parts: Sums) -> Mask:
            exact, loose = (self._match(claims, parts, each)[0] for each in (_TIGHT[0], _LOOSE[-1]))
            repeats = ((claims.total == parts.total) | (claims.known == 0)) & (parts.rows == 1)
            return (exact | loose).any(axis=1) | repeats.all(axis=1)

        parts, claims, at = self.sums.only(plain), self.sums.take(rows), np.flatnonzero(rows)
        whole = parts.runs(self.starts, self.ends).take(self.section[at])
        found = np.full(len(at), "", object)
        gap = np.abs(claims.total - whole.total / whole.known) * claims.known
        found[(~(gap > 0.501 * _last_places(claims.total).clip(1e-8, 1))).all(axis=1)] = "mean"
        edges = np.unique(np.r_[self.starts, np.flatnonzero(~plain), self.size])
        index, first, last = self._neighbours(parts, at, claims.high, edges, _LOOSE[-1])
        found[index[agree(claims.take(index), parts.runs(first, last))]] = "subtotal"
        found[agree(claims, whole)] = "sum"
        others = self.sums.only(np.isin(np.arange(self.size), at[found == ""]))  # They may split the whole.
        split = agree(others.runs(self.starts, self.ends).take(self.section[at]), whole)
        return np.where(split & (found == ""), "subtotal", found)

    def subtotals(self, breaks: Mask, chance: float) -> Mask:
        """The rows that hold the sum of a run just above or below them. Groups tend to end at `breaks`."""
        sums, every = self.sums, np.arange(self.size + 1)
        amounts = sums.high * (sums.high >= 10 * self.units)  # One digit shows nothing.
        at, first, last = self._neighbours(sums, every[:-1], amounts, every, _TIGHT[-1])
        claims, parts = sums.take(at), sums.runs(first, last)
        # A run of k rows might have ended anywhere, which gives it k chances. Few of those are at a break.
        ends = np.where(breaks[[np.minimum(at, first), np.maximum(at + 1, last)]], breaks.mean(), 1).prod(
            axis=0
        )
        expected = self._chance(claims, parts, _TIGHT) * 2 * self.size * (last - first) * ends
        return np.isin(every[:-1], at[_beyond_chance(expected, claims, chance)])

    def totals(self, chance: float) -> tuple[Mask, Mask]:
        """The row, or run of a few rows, that holds the sum of the rest of a section; and those that may."""
        high, every = self.sums.high, np.arange(self.size + 1)
        largest = high == np.maximum.reduceat(high, self.starts)[self.section]
        at = np.flatnonzero((largest & (self._in_section(largest) == 1)).any(axis=1))
        claims, rest = self._and_rest(at, at + 1)
        # Tables in which one row towers over the next are rare to begin with.
        trials = len(self.starts) * np.fmin.reduce(rest.high / claims.high, axis=1).clip(0.001, 1)
        tight, loose = (self._chance(claims, rest, degrees) * trials for degrees in (_TIGHT, _LOOSE))
        found, near = np.zeros((2, self.size), bool)
        found[at], near[at] = _beyond_chance(tight, claims, chance) | (loose < chance), np.isfinite(loose)
        for times in 1, 2:  # The rest may hold a second split, as men and women beside town and country.
            amounts = self._in_section(high) / (times + 1)
            _, first, last = self._runs_holding(self.sums, every[:-1], amounts, every, _TIGHT[-1])
            few = last - first <= np.minimum(
                (self.ends - self.starts)[self.section[first]] / (2 * times + 1), _MAX_SPLIT
            )
            claims, rest = self._and_rest(first[few], last[few])
            expected = self._chance(claims, rest._replace(total=rest.total / times), _TIGHT) * self.size
            runs = np.column_stack([first, last])[few][_beyond_chance(expected, claims, chance)]
            for start, end in sorted(runs.tolist(), key=lambda run: run[1] - run[0]):
                section = self.section[start]
                found[start:end] |= not found[self.starts[section] : self.ends[section]].any()
        return found, near

    def _in_section(self, values: NDArray) -> NDArray:
        return np.add.reduceat(values, self.starts, dtype=float)[self.section]

    def _and_rest(self, first: Indices, last: Indices) -> tuple[Sums, Sums]:
        runs, section = self.sums.runs, self.section[first]
        sides = zip(_MERGES, runs(self.starts[section], first), runs(last, self.ends[section]), strict=True)
        return runs(first, last), Sums(*(merge(above, below) for merge, above, below in sides))

    def _neighbours(
        self, parts: Sums, at: Indices, amounts: NDArray, edges: Indices, degree: Degree
    ) -> tuple[Indices, Indices, Indices]:
        """As `_runs_holding`, for the runs just above and just below the rows `at`."""
        both = np.vstack([-amounts, amounts])
        index, first, last = self._runs_holding(parts, np.r_[at, at + 1], both, edges, degree)
        inside = self.section[at[index % len(at)]] == self.section[first]
        return index[inside] % len(at), first[inside], last[inside]

    def _runs_holding(
        self, parts: Sums, origins: Indices, amounts: NDArray, edges: Indices, degree: Degree
    ) -> tuple[Indices, Indices, Indices]:
        """Which `origins` have a run to one of the `edges` with their amount in some column, and the runs."""
        pairs = []
        for column, amount, unit in zip(parts.high.T, amounts.T, self.units, strict=True):
            running, some = np.r_[0, column.cumsum()], np.flatnonzero(amount)
            goals, stops = running[origins[some]] + amount[some], running[edges]
            ends = edges[np.searchsorted((stops[1:] + stops[:-1]) / 2, goals)]
            slack = np.maximum(degree[1] * abs(amount[some]), unit * np.sqrt(abs(ends - origins[some]) + 1))
            pairs.append((some * (self.size + 1) + ends)[np.abs(running[ends] - goals) <= slack])
        index, ends = np.divmod(np.unique(np.concatenate(pairs)), self.size + 1)
        first, last = np.minimum(origins[index], ends), np.maximum(origins[index], ends)
        inside = (first < last) & (self.section.take(first, mode="clip") == self.section[last - 1])
        return index[inside], first[inside], last[inside]

    def _match(self, claims: Sums, parts: Sums, degree: Degree) -> tuple[Mask, NDArray]:
        """The columns that show a sum, or none if an additive column fails to; and the slack in each."""
        size, (rounded, share) = np.abs(parts.total), degree
        slack = np.maximum(self.units * (np.sqrt(parts.rows + claims.rows) if rounded else 0.5), share * size)
        close = (np.abs(claims.total - parts.total) <= slack) & (claims.known > 0)
        incomplete = (parts.known < parts.rows) & (claims.total > parts.total)
        additive = (claims.high > _LARGER * parts.high) & ~incomplete & ~self.codes
        telling = np.minimum(np.abs(size - parts.high), size) > slack  # One entry among zeros is no sum.
        return (close | ~additive).all(axis=1, keepdims=True) & close & telling, slack

    def _chance(self, claims: Sums, parts: Sums, degrees: Sequence[Degree]) -> NDArray:
        """About how likely each match is by chance, or infinity where there is none.

        It is the product, over the columns that show the sum, of the slack as a share of the column's spread,
        times the number of ways to choose those columns.
        """
        chances, width = np.full(len(claims.rows), np.inf), len(self.units)
        ways = np.array([math.comb(width, count) for count in range(width + 1)])
        for degree in degrees:
            shown, slack = self._match(claims, parts, degree)
            shown &= np.abs(claims.high / parts.high - 2) > 0.002  # Each term of 1, 2, 4, 8 is nearly a sum.
            if len(some := np.flatnonzero(shown.any(axis=1))):
                each = 2 * slack[some] / np.abs(parts.total[some]) / _spreads(self.sums)
                # A few rows may add up by design, as 0.1, 0.2 and 0.3 do, and so may a value that is common.
                least = np.maximum(30.0 ** -parts.rows[some], _shares(claims.total[some], self.sums.total))
                each = np.where(shown[some], np.fmin(np.maximum(each, least), 1), 1)
                chances[some] = np.minimum(chances[some], each.prod(axis=1) * ways[shown[some].sum(axis=1)])
        return chances


def _spreads(sums: Sums) -> NDArray:
    """The share of each column that those before it leave open: 0 where it is their sum or multiple."""
    values = sums.total[sums.rows[:, 0] == 1][:: len(sums.rows) // 1000 + 1]
    values = np.nan_to_num(values / np.abs(values).sum(axis=0))
    sizes = np.abs(values).sum(axis=1, keepdims=True)  # Large rows count most, but no one row for all.
    values = np.nan_to_num(values / sizes * np.sqrt(np.minimum(sizes, np.quantile(sizes, 0.9))))
    triangle = np.linalg.qr(np.pad(values, ((0, values.shape[1]), (0, 0))), mode="r")
    return np.abs(np.diagonal(triangle)) / np.linalg.norm(values, axis=0)


def _shares(values: NDArray, table: NDArray) -> NDArray:
    """The share of the other rows of `table` that have each of these values."""
    pairs = zip(np.sort(table.T), values.T, strict=True)
    counts = [column.searchsorted(own, "right") - column.searchsorted(own) for column, own in pairs]
    return (np.column_stack(counts) - 1) / len(table)


def _beyond_chance(expected: NDArray, claims: Sums, chance: float) -> Mask:
    """Which matches count, given how many as good as each are `expected` by chance.

    Where e are expected, m or more turn up with a probability below eᵐ/m!. The best m count, for the m
    that makes this least. Equal rows count once.
    """
    some = np.flatnonzero(np.isfinite(expected))
    best = np.sort(list({claims.total[index].tobytes(): expected[index] for index in some}.values()))
    counts = np.arange(1, len(best) + 1)
    logs = np.where(best < _FURTHER_CHANCE * counts, counts * np.log(best) - np.log(counts).cumsum(), 0)
    return expected <= (best[logs.argmin()] if logs.min(initial=0) < np.log(chance) else -1)


def _last_places(values: NDArray) -> NDArray:
    """The place of each value's last digit: 0.01 for 3.25, 100 for 1200, and 0 past eight decimals."""
    places = 10.0 ** np.arange(8, -9, -1)
    scaled = values[..., None] / places
    whole = np.abs(scaled - scaled.round()) <= 1e-13 * np.abs(scaled)
    return np.where(whole.any(axis=-1), places[whole.argmax(axis=-1)], 0)
