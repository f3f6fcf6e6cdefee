"""New rows in the fit's own codes. Two files may number the same categories differently, so labels decide."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Kind, Source, Wanted
from ridgelab.data.cells import NUMBER, level_key
from ridgelab.data.source import ColumnValues, T
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.comparisons import SoughtTexts
from ridgelab.model.formula.design import Design
from ridgelab.model.formula.tree import Name


@dataclass(frozen=True)
class _Recoding:
    """One column of the new rows, beside what the fit knows of it."""

    column: str
    fitted: Mapping[str, str]
    """The fit's label for each code. A category without one is its own label."""
    given: Mapping[str, str]
    """The same in the new rows' file. A CSV file has none, and may hold either labels or codes."""
    compared: bool
    """Whether a term compares the code with a text. Elsewhere a label will do, and a panel goes by it."""

    @cached_property
    def _codes(self) -> dict[str, str]:
        """By label. Its spelling may differ as a level's may, where that leaves no doubt."""
        alike: dict[str, list[str]] = {}
        for code, label in self.fitted.items():
            alike.setdefault(level_key(label), []).append(code)
        loose = {key: codes[0] for key, codes in alike.items() if len(codes) == 1}
        spelled_out = {f"{label} ({code})": code for code, label in self.fitted.items()}
        return loose | spelled_out | {label: code for code, label in self.fitted.items()}

    def _code_of(self, label: str) -> str | None:
        return self._codes.get(label) or self._codes.get(level_key(label))

    def _is_labelled(self, code: str) -> bool:
        return self.fitted.get(code, code) != code

    @cached_property
    def _renumbered(self) -> bool:
        """Whether the new file gives some of the fit's labels to other codes."""
        codes = ((code, self._code_of(label)) for code, label in self.given.items())
        return any(old and old != new and self._is_labelled(old) for new, old in codes)

    def values(self, texts: ColumnValues, kind: Kind, numbers: NDArray[np.int64]) -> ColumnValues:
        cells = texts.tolist()
        known: dict[str | None, str | float | None] = {None: None}
        for row, cell in zip(numbers.tolist(), cells, strict=True):
            if cell not in known:
                known[cell] = self._value(cell, kind, row)
        return np.array([known[cell] for cell in cells], object if kind == "text" else float)

    def _value(self, cell: str, kind: Kind, row: int) -> str | float:
        label = self.given.get(cell, cell)
        code = self._code_of(label) if cell in self.given or not self.given else None
        if code and code != cell and cell in self.fitted and not (self.given and self._is_labelled(code)):
            raise DataError(
                "label_or_code",
                N_(
                    "Row {row} has {value} in {column}, which may be a code or a label. Write the label and "
                    "then its code, as in '{example}'."
                ),
                row=row,
                value=cell,
                column=self.column,
                example=f"{self.fitted[code]} ({code})",
            )
        clashes = self._is_labelled(cell) if cell in self.given else self._renumbered
        if (code is None and clashes) or (kind == "number" and not NUMBER.fullmatch(code or cell)):
            raise DataError(
                "unseen_label",
                N_(
                    "Row {row} has '{label}' in {column}, which is none of the fit's labels: {labels}. Label "
                    "the new rows as the fitted ones were, or give the fit's codes in a CSV file."
                ),
                row=row,
                label=label,
                column=self.column,
                labels=[f"{old} = {text}" if old != text else text for old, text in self.fitted.items()],
            )
        if kind == "number":
            return float(code or cell)
        if code is None or self.compared or self.fitted[code] in self.fitted:
            return code or cell
        return self.fitted[code]


class _UnitNames(_Recoding):
    """A panel's units where they are no terms, so that one with a new label is a new unit."""

    def _value(self, cell: str, kind: Kind, row: int) -> str:
        return self.given.get(cell, cell)


def in_fitted_codes(
    source: Source, design: Design | None, units: tuple[str, Collection[str]] | None = None
) -> Source:
    """`source`, with each labelled value as the fit knows it. `units` are a panel's column and its names."""
    if design is None:
        return source
    columns, recodings = Columns(source), {}
    texts = SoughtTexts.of(map(design.computed, design.expressions)).sought
    for name, fitted in _fitted_labels(design, texts).items():
        if name not in design.inputs or len(matches := columns.matches(name)) != 1:
            continue
        column = columns.exact[matches[0]]
        is_text = "text" in (design.inputs[name].kind, column.kind)
        if column.value_labels or (is_text and any(code != label for code, label in fitted.items())):
            compared = any(name == other for other, _ in texts)
            recodings[column.name] = _Recoding(column.name, fitted, dict(column.value_labels), compared)
    if design.past and (clock := design.past.clock).group:
        units = clock.group, (*design.past.last.names, *dict(clock.group_labels).values())
    if units and units[0] not in design.inputs and len(matches := columns.matches(units[0])) == 1:
        given = dict(columns.exact[matches[0]].value_labels)
        if given and not all(name in given or NUMBER.fullmatch(name) for name in units[1]):  # Not bare codes.
            recodings[matches[0]] = _UnitNames(matches[0], {}, given, compared=False)
    return _Recoded(source, recodings) if recodings else source


def _fitted_labels(design: Design, texts: list[tuple[str, str]]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for name, text in texts:
        found.setdefault(name, {})[text] = text
    for factor in design.factors:
        if isinstance(factor.expression, Name):
            codes = {level: code for code, level in factor.coded}
            labels = {codes.get(level, level): level for level in factor.levels}
            found.setdefault(factor.expression.name, {}).update(labels)
    for name, column in design.inputs.items():
        if column.value_labels:
            found.setdefault(name, {}).update(column.value_labels)
    return found


class _Recoded(Source):
    def __init__(self, whole: Source, recodings: Mapping[str, _Recoding]) -> None:
        self.whole, self._recodings = whole, recodings
        self.origin, self.columns, self.as_given = whole.origin, whole.columns, whole.as_given

    def _as_text(self, wanted: Wanted) -> Wanted:
        return {name: "text" if name in self._recodings else kind for name, kind in wanted.items()}

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        return _recoded(self.whole.blocks(self._as_text(wanted)), self._recodings, wanted)

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        recodings = self._recodings  # A cluster is sent these, and not the source.
        return self.whole.reduce_parts(
            self._as_text(wanted), lambda blocks: work(_recoded(blocks, recodings, wanted)), merge
        )

    def lenient(self) -> Self:
        return type(self)(self.whole.lenient(), self._recodings)


def _recoded(blocks: Iterator[Block], recodings: Mapping[str, _Recoding], wanted: Wanted) -> Iterator[Block]:
    for block in blocks:
        values = {
            name: recodings[name].values(block.values[name], wanted[name], block.numbers)
            for name in recodings.keys() & wanted.keys()
        }
        yield replace(block, values={**block.values, **values})
