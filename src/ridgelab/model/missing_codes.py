"""Numbers such as −999 that may stand for missing, looked for as a pass over the rows goes by.

A value is in doubt if it is written like a code, and lies far beyond the other values of its column. Only
the user knows what it means, so the fit stops and asks.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context
from itertools import groupby
from typing import Self, TypeVar

import numpy as np

from ridgelab.common import lists
from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Source, Wanted
from ridgelab.data.cells import loose
from ridgelab.data.options import NO_CODES, missing_codes, missing_given
from ridgelab.data.source import ColumnValues
from ridgelab.findings.files import HiddenRows
from ridgelab.model.cases import MAX_NAMED
from ridgelab.model.formula.definitions import makings
from ridgelab.model.formula.design import Design, Ranges
from ridgelab.model.formula.tree import Call, Expression, Number, Sum, names_in, number_text, walk
from ridgelab.numerics.dd import Array

T = TypeVar("T")

_PLAIN_CODE = re.compile(r"-?99+(\.9+)?")
_CODE = re.compile(r"-?(99+(\.9+)?|9+[78]|99+[56]|9999+0|88+|77+|3276[678])|-(9(\.9+)?|8|666+|999+(0+|\.25))")
"""Also what questionnaires write for "don't know" and "refused", and what instruments write: the ends of
16 bits, and the −999.25 of well logs. Real values are more often like these, and 9 is too common among
them to be asked about."""

FAR = 2.4
"""A code is this many times as far from zero as any other value on its side: 999 beside wind directions up
to 360 or cholesterol up to 400, but not beside prices up to 499."""
FAR_BELOW = 1.5
"""The same from −99.9 down, where real values are rare: −99.99 beside monthly returns down to −60%."""
FAR_ALONE = 10
"""The same for a single cell such as 98 or 888, which a long tail reaches by chance."""

_RARE_BELOW = -99
"""Real values below this are rare."""
_TAIL = 1000
"""Past this, even a single cell hardly ever equals a code by chance."""
_SAMPLED = 100
"""Enough of the other values to tell whether they are prices."""
_LARGEST = 1e300
"""Past this, a range that is rounded outwards could overflow."""
_ONE_DIGIT_UP = Context(prec=1, rounding=ROUND_CEILING)


@dataclass
class _Tally:
    """One column: the codes at its ends, and the other values."""

    counts: dict[float, int] = field(default_factory=dict)
    rows: dict[float, list[int]] = field(default_factory=dict)
    """The first that hold each code."""
    low: float = math.inf
    high: float = -math.inf
    n: int = 0
    total: float = 0.0
    """Their sum, if all lie between 0 and `_TAIL`."""
    sample: set[float] = field(default_factory=set)
    """Some of the other values, where there is a code."""

    def see(self, values: Array, block: Block) -> None:
        """A code between other values is far from none, so most blocks need only their two ends."""
        rest = values
        while len(rest):
            low, high = float(np.minimum.reduce(rest)), float(np.maximum.reduce(rest))
            if math.isnan(low):
                rest = rest[~np.isnan(rest)]
                continue
            if low < min(0, FAR_BELOW * self.low) and (code := _as_code(low)):
                end = low
            elif high > max(0, FAR * self.high) and (code := _as_code(high)):
                end = high
            else:
                self._widen(low, high, len(rest), float(rest.sum()) if 0 <= low <= high < _TAIL else 0.0)
                break
            self._note(code, int((held := values == end).sum()), block.numbers[held][:MAX_NAMED].tolist())
            rest = rest[rest != end]
        if self.counts and len(self.sample) < _SAMPLED:
            self.sample.update(rest[:_SAMPLED].tolist())

    @property
    def _are_prices(self) -> bool:
        """Whether most of the other values end in 9 too, as 19.99 and 249 do."""
        nines = [f"{value:.7g}".endswith("9") for value in self.sample if value]
        return sum(nines) > max(len(nines) / 2, 1)

    def _widen(self, low: float, high: float, n: int, total: float) -> None:
        self.low, self.high = min(self.low, low), max(self.high, high)
        self.n, self.total = self.n + n, self.total + total

    def _note(self, code: float, count: int, rows: list[int]) -> None:
        self.counts[code] = self.counts.get(code, 0) + count
        self.rows[code] = (self.rows.get(code, []) + rows)[:MAX_NAMED]

    def __add__(self, later: "_Tally") -> "_Tally":
        both = _Tally(sample=self.sample | later.sample)
        for part in (self, later):
            both._widen(part.low, part.high, part.n, part.total)
            for code, count in part.counts.items():
                both._note(code, count, part.rows[code])
        return both

    def far_codes(self, known: tuple[float, float] | None, real: Collection[float]) -> list[float]:
        """The codes in doubt. The rest join the other values, from the smallest up; 98 and 99 go together."""
        if known:
            self.n, self.total = 0, 0.0  # The fitted rows' tail is not that of these.
            self._widen(*known, 0, 0.0)
        far, varied = [], self.low < self.high
        for _, alike in groupby(sorted(self.counts, key=_size), key=_size):
            codes = sorted(alike, key=abs)
            # Beside one other value, as in 0 and 99, most codes are only the second of two levels.
            if (varied or codes[0] < _RARE_BELOW) and self._is_far(codes):
                far += codes
            else:
                self._widen(min(codes), max(codes), 0, 0.0)
        for code in real:
            self._widen(code, code, 0, 0.0)
        return [code for code in far if code not in real]

    def _is_far(self, codes: list[float]) -> bool:
        code = codes[0]
        if self.low > self.high or (code > 0 and self._are_prices):
            return False
        reach = max(self.high if code > 0 else -self.low, 0)
        if abs(code) <= reach * (FAR_BELOW if code < _RARE_BELOW else FAR):
            return False
        return sum(map(self.counts.__getitem__, codes)) > 1 or abs(code) > _TAIL or self._stands_alone(code)

    def _stands_alone(self, code: float) -> bool:
        """Whether a single cell is more than the end of a tail."""
        largest = max(self.high, -self.low)
        if code == -9:  # Not in a column that might pass through zero, as temperatures and growth do.
            return self.low > 9 or 0 <= self.low <= self.high < 9
        if not _PLAIN_CODE.fullmatch(number_text(code)):
            return abs(code) > FAR_ALONE * largest
        if self.low < 0:
            return code < _RARE_BELOW or abs(code) > FAR * largest
        # A long tail takes long steps, so the last must be longer than that from the mean to the largest.
        return code < 0 or code * self.total >= self.high**2 * self.n


def _as_code(value: float) -> float | None:
    """The code that `value` is, also in single precision."""
    text = f"{value:.{15 if value % 1 == 0 else 7}g}"
    if _CODE.fullmatch(text) and value in (float(text), float(np.float32(text))):
        return float(text)
    return None


def _rounded_up(value: float) -> float:
    """To one digit, so that a saved fit gives no row's value away."""
    return float(_ONE_DIGIT_UP.create_decimal(str(value)))


def _size(code: float) -> tuple[int, bool]:
    return len(str(int(abs(code)))), code > 0


@dataclass(eq=False)
class CodeSearch:
    """Looks for codes in some columns, during a pass that is made through it."""

    columns: Mapping[str, tuple[str, str]]
    """By its key among a block's values: what to call each, and the column of the data that it comes from."""
    meant: Collection[tuple[str, float]] = ()
    """Each column and number, without its sign, that the formula compares, as ifelse(x == 99, 0, x) does."""
    known: Ranges = field(default_factory=dict)
    """By key, where the values lay when the model was fitted."""
    values: Callable[[Block], Mapping[str, ColumnValues]] | None = None
    ranges: Ranges | None = None
    """By column, roughly where its values lie. It is filled by the pass."""

    @property
    def wanted(self) -> Wanted:
        return {key: "number" for key, (_, column) in self.columns.items() if key == column}

    @classmethod
    def of(cls, wanted: Wanted, expressions: Iterable[Expression] = (), known: Ranges | None = None) -> Self:
        calls = (node for each in expressions if isinstance(each, Call | Sum) for node in walk(each))
        meant = {
            (name, abs(number.value))
            for test in calls
            if isinstance(test, Call) and test.function in ("==", "!=")
            for number in walk(test)
            if isinstance(number, Number)
            for name in names_in(test)
        }
        return cls({name: (name, name) for name in wanted if wanted[name] == "number"}, meant, known or {})

    @classmethod
    def of_design(cls, design: Design, weights: Wanted) -> Self:
        """A lag is looked at too, as it may come from a row that is not read.

        In place of a defined variable, so are the columns that it is made from.
        """
        defined = design.definitions
        made_from = makings(defined, defined)
        read = {
            name: kind
            for name, kind in {**made_from, **design.wanted, **weights}.items()
            if name not in defined
        }
        search = cls.of(read, (*design.expressions, *(each.left for each in defined.values())))
        if lags := [
            lag for lag in design.lags if design.kinds[lag.column] == "number" and lag.column not in defined
        ]:
            search.columns = {**search.columns, **{lag.key: (lag.name, lag.column) for lag in lags}}
            search.values = design.values
        return search

    def reduce_parts(
        self, source: Source, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        """As `source.reduce_parts`, for `work` that reads every block."""
        if source.as_given:
            return source.reduce_parts(wanted, work, merge)
        given = missing_given(source.origin.options)  # A cluster is sent this, and not the source.
        hidden = {line for found in source.findings if isinstance(found, HiddenRows) for line in found.lines}

        def on_part(blocks: Iterator[Block]) -> tuple[T, dict[str, _Tally]]:
            tallies = {key: _Tally() for key in self.columns}
            try:
                return work(self._seen(blocks, tallies)), tallies
            except DataError as error:
                if error.code in ("negative_weight", "infinite_value"):  # A code may be the cause.
                    self._check(tallies, given)
                raise

        outcome, tallies = source.reduce_parts(
            {**self.wanted, **wanted},
            on_part,
            lambda a, b: (merge(a[0], b[0]), {key: a[1][key] + b[1][key] for key in a[1]}),
        )
        for tally in tallies.values():  # A hidden row has a finding and an option of its own.
            tally.counts = {
                code: count
                for code, count in tally.counts.items()
                if not hidden.issuperset(map(source.line_of, tally.rows[code]))
            }
        self._check(tallies, given)
        self.ranges = {
            column: (-_rounded_up(-tally.low), _rounded_up(tally.high))
            for key, (_, column) in reversed(list(self.columns.items()))
            if -_LARGEST < (tally := tallies[key]).low <= tally.high < _LARGEST
        }
        return outcome

    def _seen(self, blocks: Iterator[Block], tallies: Mapping[str, _Tally]) -> Iterator[Block]:
        for block in blocks:
            values = self.values(block) if self.values else block.values
            for key, tally in tallies.items():
                tally.see(values[key], block)
            yield block

    def _check(self, tallies: Mapping[str, _Tally], given: str) -> None:
        items = (item.rpartition("=") for item in missing_codes(given))
        uncoded = {loose(column) for column, _, code in items if code.strip() == NO_CODES}
        found: dict[tuple[str, float], str] = {}
        for key, (_, column) in self.columns.items():
            if codes := tallies[key].counts:
                all_real = not uncoded.isdisjoint(("", loose(column)))
                real = {code for code in codes if all_real or (column, abs(code)) in self.meant}
                for code in tallies[key].far_codes(self.known.get(key), real):
                    found.setdefault((column, code), key)
        if found:
            (_, code), key = next(iter(found.items()))
            raise _in_doubt(self.columns[key][0], code, tallies[key], list(found), given)


def _in_doubt(name: str, code: float, tally: _Tally, found: list[tuple[str, float]], given: str) -> DataError:
    """Both ways out keep the codes that were `given`."""
    items = [f"{column}={number_text(value)}" for column, value in found]
    template = N_(
        "In {column}, {value} lies far from the other values, and may be a code for missing. Its rows are: "
        "{rows}. If it is a code, give {missing}. If it is a real value, give {keep}."
    )
    if len(found) > 1:
        template = N_(
            "In {column}, {value} lies far from the other values, and may be a code for missing. Its rows "
            "are: {rows}. Also in doubt: {others}. If they are codes, give {missing}. If they are real "
            "values, give {keep}."
        )
    return DataError(
        "possible_missing_code",
        template,
        column=name,
        value=number_text(code),
        count=tally.counts[code],
        rows=tally.rows[code],
        others=items[1:],
        missing=Option("missing", ",".join(filter(None, (given, lists.joined(items))))),
        keep=Option("missing", ",".join(filter(None, (given, NO_CODES)))),
    )
