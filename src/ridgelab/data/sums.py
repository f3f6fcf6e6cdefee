"""The second sign of a total: a row that adds up to other rows in every additive column.

A column is additive where the row is clearly larger than each of its parts, as a rate or a year is not.
The parts are the rest of the row's section, which is the table or one period, or a run of rows beside it.
A row with a label need only come near their sum. Any other must equal it more closely than chance would.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array, Mask

Indices = NDArray[np.intp]
Counts = NDArray[Any]
Texts = NDArray[np.object_]

_TOLERANCE = 0.005
"""A total may be printed to three figures."""
_LOOSE_TOLERANCE = 0.05
"""A national figure is often a few percent off the sum of the provinces' own."""
CLEARLY_LARGER = 1.2
"""A total's rate or year may pass those of its parts by a little."""
_MAX_CHANCE = 1e-4
"""An unlabelled sum counts if chance would give one so close in fewer than this share of tables."""
_FURTHER_CHANCE = 0.01
"""The same in a table that is known to hold subtotals, where the greater risk is to list only some."""
_TOWERING = 100
"""A row this many times the largest of the rest, and loosely their sum, is no observation of a heavy tail."""
_CHOICES = 30
"""Rows may add up by design, as ⅓, ⅔ and 1 do. So each part counts as one of only this many values."""
_MAX_TOGETHER = 20
"""The most rows that make up a total together, as regions do at the foot of a list of provinces."""
_BEST_COLUMNS = 3
"""The columns that count against chance. Among many columns of small numbers, some always agree."""
_DUST = 1e-9
"""Subtracting numbers of up to a million leaves less than this in binary, and that is no digit."""


class Sums(NamedTuple):
    """For each row or run of rows: each column's sum, largest size and filled cells, and how many rows."""

    total: Array
    high: Array
    known: Counts
    rows: Counts

    @classmethod
    def of(cls, values: Array) -> "Sums":
        known, rows = np.isfinite(values), np.ones((len(values), 1), np.int32)
        return cls(np.where(known, values, 0), np.where(known, np.abs(values), 0), known * rows, rows)

    def take(self, rows: Mask | Indices) -> "Sums":
        return Sums(*(field[rows] for field in self))

    def only(self, rows: Mask) -> "Sums":
        """The other rows keep their places, and count for nothing."""
        return Sums(*(field * rows[:, None] for field in self))

    def runs(self, first: Indices, last: Indices) -> "Sums":
        """The sums of the rows from each `first` up to, but not with, its `last`.

        Many long runs may overlap. So the rows are cut at every end, and a run is made of 1, 2, 4 … cuts.
        """
        cuts, places = np.unique(np.r_[first, last], return_inverse=True)
        (at, end), fields = places.reshape(2, -1), []
        counts = np.maximum(end - at, 0)
        for merge, field in zip(_MERGES, self, strict=True):
            spans = merge.reduceat(np.vstack([field, field[:1]]), cuts)  # It takes no cut past the last row.
            fields.append(found := np.zeros_like(spans[at]))
            for size in 2 ** np.arange(int(counts.max(initial=0)).bit_length()):
                some = np.flatnonzero(counts & size)
                found[some] = merge(found[some], spans[at[some] + counts[some] % size])
                spans = merge(spans[:-size], spans[size:])
        return Sums(*fields)

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*(merge(own, more) for merge, own, more in zip(_MERGES, self, other, strict=True)))


_MERGES = (np.add, np.maximum, np.add, np.add)


@np.errstate(all="ignore")
def adding_up(sums: Sums, sections: Indices, labelled: Mask) -> tuple[Texts, Mask]:
    """What each row holds: "sum", "mean", "subtotal" or "". And which are loosely the sum of the rest.

    Regions may hold provinces, and those cities, so the sums that are found are set aside and the search
    is repeated.
    """
    holds, possible = np.full(len(sections), "", object), np.zeros(len(sections), bool)
    order = np.argsort(sections, kind="stable")
    order = order[sums.known[order].any(axis=1)]
    rows = order[~labelled[order]]
    while len(rows) > 3:  # Of three rows, one is too often the sum of the others by design.
        table = _Table(sums.take(rows), sections[rows])
        limit = _FURTHER_CHANCE if any(holds) else _MAX_CHANCE
        totals, possible[rows] = table.totals(limit)
        subtotals = table.subtotals(limit)
        found = subtotals if subtotals.any() else totals  # Subtotals would be counted into the rest.
        if not found.any():
            break
        holds[rows[found]], rows = "subtotal", rows[~found]
    while labelled[rows := order[holds[order] == ""]].any():
        held = _Table(sums.take(rows), sections[rows]).held_by(labelled[rows])
        if not any(held):
            break
        holds[rows[labelled[rows]]] = held
    return holds, possible


class _Table:
    """Rows in the order of their sections. The section of row i runs from `start[i]` up to `end[i]`."""

    def __init__(self, sums: Sums, sections: Indices) -> None:
        self.sums, self.rows = sums, np.arange(len(sections))
        self.start, self.end = sections.searchsorted(sections), sections.searchsorted(sections, "right")
        self.starts, self.section = np.unique(self.start, return_inverse=True)
        self.sample = sums.total[:: len(sections) // 1000 + 1]
        self.unit = _last_places(self.sample).min(axis=0)
        steps = np.diff(sums.total, axis=0)
        self.evenly_spaced = np.isclose(steps, steps[:1], _TOLERANCE).all(axis=0)
        rises = (steps > 0) | (np.diff(sections) > 0)[:, None]
        self.numbering = rises.all(axis=0) & (self.unit >= 1)
        """The columns that may number the rows."""

    def held_by(self, labelled: Mask) -> Texts:
        """What each labelled row holds of the unlabelled ones.

        It is the "sum" or "mean" of its section. It is a "subtotal" if it sums the rows between it and the
        next label above or below, or if it and the other labelled rows that are left sum the section.
        """
        at, plain = self.rows[labelled], self.sums.only(~labelled)
        claims, start, end = self.sums.take(at), self.start[at], self.end[at]
        whole = self._whole_sections(plain).take(at)
        above = plain.runs(np.maximum(np.r_[0, at[:-1]], start), at)
        below = plain.runs(at, np.minimum(np.r_[at[1:], len(labelled)], end))

        def agree(claims: Sums, parts: Sums) -> Mask:
            group_of_one = (parts.rows == 1) & ((claims.total == parts.total) | (claims.known == 0))
            agreeing = self._agreeing(claims, parts, _LOOSE_TOLERANCE)
            agreed: Mask = agreeing.any(axis=1) | group_of_one.all(axis=1)
            return agreed

        rounding = 0.501 * np.minimum(_last_places(claims.total), 1)
        off_the_mean = (np.abs(claims.total - whole.total / whole.known) > rounding) & (claims.known > 0)
        holds = np.full(len(at), "", object)
        holds[~off_the_mean.any(axis=1) & (whole.rows[:, 0] > 0)] = "mean"
        holds[agree(claims, above) | agree(claims, below)] = "subtotal"
        holds[agree(claims, whole)] = "sum"
        others = self.sums.only(np.isin(self.rows, at[holds == ""]))
        together = self._whole_sections(others).take(at)
        holds[(holds == "") & agree(together, whole)] = "subtotal"
        return holds

    def totals(self, limit: float) -> tuple[Mask, Mask]:
        """The row, or few rows together, that equal the rest of a section; and the rows that loosely do."""
        halves = np.abs(self._whole_sections(self.sums).total) / 2
        first, last = self._runs_holding(self.rows, halves, _LOOSE_TOLERANCE)
        # Any table can be cut into two halves of about equal sums, so a few is a third of the rows at most.
        few = (last > first) & (last - first <= np.minimum((self.end - self.start)[first] / 3, _MAX_TOGETHER))
        first, last = first[few], last[few]
        rest = self.sums.runs(self.start[first], first).plus(self.sums.runs(last, self.end[first]))
        claims, single = self.sums.runs(first, last), last - first == 1
        loosely = self._agreeing(claims, rest, _LOOSE_TOLERANCE) & single[:, None]
        towering = (loosely & (claims.high > _TOWERING * rest.high)).any(axis=1)
        # One row in a section can be its total, but a run may start at any row and be of any length.
        tries = np.where(single, len(self.starts), len(self.rows) * (last - first))
        found = np.zeros(len(self.rows), bool)
        runs = np.flatnonzero(towering | (self._chance(claims, rest) * tries < limit))
        for run in runs[np.argsort((last - first)[runs])]:  # A section has one total: the shortest.
            if not found[self.start[first[run]] : self.end[first[run]]].any():
                found[first[run] : last[run]] = True
        return found, np.isin(self.rows, first[loosely.any(axis=1)])

    def subtotals(self, limit: float) -> Mask:
        """The rows that equal a run of two or more just above or just below them."""
        found = np.zeros(len(self.rows), bool)
        for side, sign in (0, -1), (1, 1):
            at, ends = self._runs_holding(self.rows + side, sign * np.abs(self.sums.total), _TOLERANCE)
            first, last = np.minimum(at + side, ends), np.maximum(at + side, ends)
            at, first, last = (each[last - first > 1] for each in (at, first, last))
            chance = self._chance(self.sums.take(at), self.sums.runs(first, last))
            found[at[chance * len(self.rows) * (last - first) < limit]] = True
        return found

    def _whole_sections(self, sums: Sums) -> Sums:
        return sums.runs(self.starts, self.end[self.starts]).take(self.section)

    def _runs_holding(self, origins: Indices, amounts: Array, tolerance: float) -> tuple[Indices, Indices]:
        """The rows whose amount, in some column, is the sum of a run from their origin; and where it ends.

        Signs are ignored in the run, and a negative amount is sought upwards.
        """
        pairs, edges = [], len(self.rows) + 1
        for sizes, amount, unit in zip(np.abs(self.sums.total.T), amounts.T, self.unit, strict=True):
            running = np.r_[0, sizes.cumsum()]
            goal = running[origins] + amount
            ends = np.searchsorted((running[1:] + running[:-1]) / 2, goal).clip(self.start, self.end)
            slack = _slack(amount, np.abs(ends - origins) + 1, unit, tolerance)
            pairs.append((self.rows * edges + ends)[(np.abs(running[ends] - goal) <= slack) & (amount != 0)])
        return np.divmod(np.unique(np.concatenate(pairs)), edges)

    def _agreeing(self, claims: Sums, parts: Sums, tolerance: float) -> Mask:
        """The columns in which each claim is the sum of its parts. None, if an additive column is not."""
        slack = _slack(parts.total, parts.rows + claims.rows, self.unit, tolerance)
        close = (np.abs(claims.total - parts.total) <= slack) & (claims.known > 0)
        additive = claims.high > CLEARLY_LARGER * parts.high
        additive &= ~self.numbering  # The total of rows 1 to 9 may be numbered 99.
        additive &= (parts.known == parts.rows) | (claims.total < parts.total)  # Blanks explain an excess.
        size = np.abs(parts.total)
        # A sum must differ from zero and from its largest part: one entry among zeros shows nothing.
        summed = np.minimum(np.abs(size - parts.high), size) > slack
        summed |= (claims.total == parts.total) & (size > parts.high)
        agreeing: Mask = close & summed & (close | ~additive).all(axis=1, keepdims=True)
        return agreeing

    def _chance(self, claims: Sums, parts: Sums) -> Array:
        """About how often chance brings a claim so near to the sum of its parts. Infinite if it is not near.

        In one column it is (2·gap + last place) / (sum · free share), and columns multiply. Gains and losses
        cancel to any figure, so in one column at least the claim must be larger than its parts.
        """
        agreeing = self._agreeing(claims, parts, _TOLERANCE)
        # Evenly spaced values add up by design, and so do those that double, as 1, 2, 4, 8 nearly do.
        agreeing &= ~self.evenly_spaced & ~np.isclose(claims.high, 2 * parts.high, _TOLERANCE)
        larger = (agreeing & (np.abs(claims.total) > parts.high)).any(axis=1)
        window = 2 * np.abs(claims.total - parts.total) + self.unit
        chances = window / (np.abs(parts.total) * _free_shares(self.sample))
        chances = np.maximum(chances, (1 / _CHOICES) ** parts.rows)
        chances = np.maximum(chances, _repeated_shares(claims.total, self.sample))
        chances = np.sort(np.where(agreeing, np.fmin(chances, 1), 1), axis=1)
        return np.where(larger, chances[:, :_BEST_COLUMNS].prod(axis=1), np.inf)


def _slack(total: Array, rows: Counts, unit: Array, tolerance: float) -> Array:
    """How far a sum may be off. The errors of rounding n rows grow as √n."""
    slack: Array = np.maximum(unit * np.sqrt(rows), tolerance * np.abs(total))
    return slack


def _free_shares(values: Array) -> Array:
    """√(1 − R²) of each column on those before it. A sum or multiple of them adds up whenever they do."""
    padded = np.pad(values, ((0, values.shape[1]), (0, 0)))
    shares: Array = np.abs(np.diagonal(np.linalg.qr(padded, mode="r"))) / np.linalg.norm(values, axis=0)
    return shares


def _repeated_shares(claims: Array, values: Array) -> Array:
    """The share of the other rows that have each claim's value: a common value is hit at least so often."""
    pairs = zip(np.sort(values.T), claims.T, strict=True)
    counts = [column.searchsorted(own, "right") - column.searchsorted(own) for column, own in pairs]
    shares: Array = (np.column_stack(counts) - 1) / len(values)
    return shares


def _last_places(values: Array) -> Array:
    """The place of each value's last digit: 0.01 for 3.25, 100 for 1200, and at least 1e-8."""
    places = 10.0 ** np.arange(8, -9, -1)
    scaled = values[..., None] / places
    whole = np.abs(scaled - scaled.round()) <= 1e-13 * np.abs(scaled) + _DUST / places
    last: Array = np.where(whole.any(axis=-1), places[whole.argmax(axis=-1)], places[-1])
    return last
