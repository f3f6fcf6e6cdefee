"""The arithmetic of totals: which rows hold the sums of others, and how unlikely that is by chance."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Match(NamedTuple):
    """Rows beside the sums that they may hold. Each field is a matrix of rows by columns."""

    close: NDArray
    beyond: NDArray
    """The cell is larger than any that was summed, as a rate or a year is not."""
    digits: NDArray
    """How many digits of a close cell agree, which is about how unlikely that is by chance."""

    @property
    def lead(self) -> NDArray:
        """How many more columns add up than fail to, or −1 if none does."""
        return np.where(self.close.any(-1), self.close.sum(-1) - (self.beyond & ~self.close).sum(-1), -1)

    def evidence(self, index: int) -> float:
        """The digits that agree. Columns in proportion count once, and a few among many not at all."""
        close = self.close[index]
        telling = self.lead[index] > 0 and close.sum() >= min(len(close) / 3, 3)
        return float(np.unique(self.digits[index].round(9)).sum()) if telling else 0.0


class Sums:
    """A table's numbers. One row may stand for a run of ordinary rows, by their sums, counts and sizes."""

    def __init__(self, total: NDArray, count: NDArray, high: NDArray, steps: NDArray) -> None:
        self.total, self.count, self.high, self.steps = total, count, high, steps
        self.rows = count.max(axis=-1)

    @classmethod
    def of(cls, values: NDArray, starts: NDArray) -> Self:
        """The runs of `values` that begin at `starts`."""
        known = np.isfinite(values)
        values = np.where(known, values, 0)
        total, count = np.add.reduceat(values, starts), np.add.reduceat(known, starts, dtype=np.int32)
        return cls(total, count, np.maximum.reduceat(np.abs(values), starts), _steps(values[:200]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        total, count, high = map(np.vstack, zip(*((p.total, p.count, p.high) for p in parts), strict=True))
        return cls(total, count, high, parts[0].steps)

    def __getitem__(self, rows: NDArray | slice) -> "Sums":
        return Sums(self.total[rows], self.count[rows], self.high[rows], self.steps)

    def running(self) -> "Sums":
        return Sums(self.total.cumsum(0), self.count.cumsum(0), np.maximum.accumulate(self.high), self.steps)

    def runs(self, starts: NDArray) -> "Sums":
        total, count = np.add.reduceat(self.total, starts), np.add.reduceat(self.count, starts)
        return Sums(total, count, np.maximum.reduceat(self.high, starts), self.steps)

    def whole(self) -> "Sums":
        return self.runs(np.zeros(1, np.intp))

    def match(self, values: NDArray, share: float = 1e-9) -> Match:
        """`values` against these sums. Each figure is off by half a step, or the sum by this `share`."""
        size, gap = np.abs(self.total), np.abs(values - self.total)
        rounding = np.minimum(np.minimum(self.steps, 1) * (self.count + 1) / 2, 0.02 * size)
        close = (gap <= np.maximum(rounding, share * size)) & (size > 0)
        digits = np.log10(size / np.maximum(np.maximum(2 * gap, self.steps), 1e-8 * size))
        summed = (np.abs(values) != self.high) | (self.count == 1)  # One entry among zeros is no sum.
        return Match(close & summed, np.abs(values) > 1.2 * self.high, np.where(close & summed, digits, 0))

    def doubled_by(self, values: NDArray) -> NDArray:
        """Whether `values` go on with a series that doubles, where each term is about the sum so far."""
        return (np.abs(np.abs(values) / self.high - 2) < 0.002).any(axis=-1) & (self.rows > 4)

    def are_doses(self) -> bool:
        """Whether a column rises or falls through round figures, as the standards of a calibration do."""
        ordered = np.abs(np.sign(np.diff(self.total[:20], axis=0)).sum(axis=0)) == len(self.rows) - 1
        return any(
            all(float(f"{dose:.2g}") == dose for dose in doses)
            and np.sort(doses)[-1] > 1.5 * np.sort(doses)[-2]
            for doses in self.total[:, ordered].T
        )

    def times(self, stated: NDArray | None) -> float:
        """How many times the rows make up a `stated` total, in the columns where none of them exceeds it."""
        whole = self.whole()
        ratios = [] if stated is None else (whole.total / stated)[whole.high < np.abs(stated)]
        return float(np.sort(ratios)[(len(ratios) - 1) // 2]) if len(ratios) else 0.0

    def over_subtotals(self) -> int | None:
        """The row that the others make up exactly two or three times, as with regions under a nation."""
        for index in np.unique(self.high.argmax(axis=0)).tolist() if len(self.rows) > 6 else ():
            others = self[np.arange(len(self.rows)) != index].whole()
            for times in 2, 3:
                match = others.match(times * self.total[index])
                if (
                    match.close.sum() > 1
                    and match._replace(beyond=self.high[[index]] > 1.2 * others.high).evidence(0) >= 6
                ):
                    return index
        return None

    def digits_of_mean(self, row: NDArray) -> NDArray:
        """How many digits of each cell agree with the mean, as far as the cell prints it."""
        unit = np.maximum(_units(row[None]), 1e-8 * np.abs(row))
        close = np.abs(row - self.total[0] / self.count[0]) <= 0.5001 * unit
        return np.where(close, np.maximum(np.log10(self.high[0] / unit), 0.1), 0)

    def subtotals(self, overrun: bool) -> list[int]:
        """The rows that each sum the group above them, or each the group below, from the top of the table.

        Where the rows `overrun` their total there must be some, so less evidence is asked for.
        """
        best: tuple[float, list[int]] = (0, [])
        for start, below in (0, False), (0, True), (1, False), (1, True):
            groups: dict[bytes, float] = {}  # A designed experiment repeats 10, 20, 30, and that counts once.
            found = []
            for index, evidence, size in self._groups(start, below, overrun):
                found.append(index)
                if size > 1:
                    groups[self.total[index, self.total[index] != 0].tobytes()] = evidence
                if len(found) > 2 * len(groups) + 2:
                    break
            lone = len(found) == 1 and size >= 10 and evidence >= 8
            if lone or (len(groups) > 1 and sum(groups.values()) >= (3 if overrun else 6) + len(groups) / 2):
                best = max(best, (sum(groups.values()), found))
        return best[1]

    def _groups(self, start: int, below: bool, overrun: bool) -> Iterator[tuple[int, float, int]]:
        window = 256
        while start + 1 < len(self.rows):
            rows = self[start : start + window]
            members = (rows[1:] if below else rows[:-1]).running()
            totals = rows.total[:1] if below else rows.total[1:]
            match = members.match(totals, 0.01 if overrun else 1e-9)
            hits = (match.lead > 0) & (3 * match.close.sum(-1) >= min(totals.shape[1], 9))
            hits &= (match.close & match.beyond).any(-1) | (members.rows <= 3) | (match.digits.sum(-1) > 5)
            hits &= ~members.doubled_by(totals) | overrun
            both = rows.count[:2].all(axis=0)  # A group of one:
            hits[0] = (rows.total[0] == rows.total[1])[both].all() and rows.total[0, both].any()
            if hits.any():
                end = int((hits * (1 + match.digits.sum(-1)) if below else hits).argmax())
                yield start if below else start + end + 1, match.evidence(end), int(members.rows[end])
                start, window = start + end + 2, 256
            elif start + window < len(self.rows):
                window *= 16
            else:
                return

    def inner_sums(self) -> list[int]:
        """The rows, anywhere, that are exactly the sum of a few next to them, as a city is of its wards."""
        found, running = set(), Sums.joined([self[:1], self]).running()
        for size in range(2, min(len(self.rows), 40)):
            total, count = (each[size:] - each[:-size] for each in (running.total, running.count))
            for rows, own in (slice(1, None), 0), (slice(-1), size):
                match = Sums(total, count, 0 * total, self.steps)[rows].match(
                    self.total[own:][: len(total) - 1]
                )
                match = match._replace(beyond=np.zeros_like(match.close))
                several = np.flatnonzero(match.close.sum(-1) > 1).tolist()
                found |= {own + n for n in several if match.evidence(n) >= 3.5 + np.log10(len(self.rows))}
        return sorted(found)

    def counted_twice(self, stated: NDArray | None) -> list[int]:
        """Some first, last or largest rows that sum the rest, or that overrun a `stated` total."""
        whole, order = self.whole(), np.arange(len(self.rows))
        largest = np.argsort(-np.nansum(self.high / whole.high, axis=1), kind="stable")
        sets = [
            each[:size]
            for each in (order, order[::-1], largest)
            for size in range(2, min(len(order) // 3, 12) + 1)
        ]
        trials = [(sets, whole.total * share, 6) for share in (1 / 2, 2 / 3)]
        if stated is not None:
            trials.append(([*largest[:30, None], *sets], whole.total - stated, 4))
        for candidates, target, digits in trials if len(order) > 5 else ():
            sums = self[np.concatenate(candidates)].runs(np.cumsum([0, *map(len, candidates[:-1])]))
            match = sums.match(target)._replace(beyond=np.zeros_like(sums.total, bool))
            for index in np.flatnonzero(match.close.sum(-1) > 1).tolist():
                if match.evidence(index) >= digits and self._unique(candidates[index]):
                    return candidates[index].tolist()
        return []

    def _unique(self, rows: NDArray) -> bool:
        """Whether these are single rows that no other repeats. Duplicates split a table into halves."""
        return all(
            self.rows[row] == 1 and (self.total == self.total[row]).all(axis=1).sum() == 1 for row in rows
        )


def _units(values: NDArray) -> NDArray:
    """The last decimal place that each column uses: 0.01 for 3.25, and 0 past eight places."""
    scaled = values * 10.0 ** np.arange(9)[:, None, None]
    whole = (np.abs(scaled - np.round(scaled)) <= 1e-13 * np.abs(scaled)).all(axis=1)
    return np.where(whole.any(axis=0), 10.0 ** -whole.argmax(axis=0), 0)


def _steps(values: NDArray) -> NDArray:
    """What each column's values are multiples of. Multiples of one price add up as readily as 1, 2 and 3."""
    units = _units(values)
    counts = np.nan_to_num(values / units, posinf=0, neginf=0).round()
    return units * np.gcd.reduce(np.where(np.abs(counts) < 2**53, counts, 1).astype(np.int64))
