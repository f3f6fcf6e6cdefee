"""SPLIT FILE: each procedure is run once for each group of cases."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ridgelab.common.errors import DataError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import spell
from ridgelab.numerics.dd import Array
from ridgelab.spss_syntax.dataset import Dataset, Positions
from ridgelab.spss_syntax.keywords import before_and_after, items_of, keyword_of, options
from ridgelab.spss_syntax.session import Session

MAX_GROUPS = 1_000
"""SPLIT FILE refuses to make more groups."""

Group = dict[str, str]
"""The value of each splitting variable, with its label if it has one. Empty where the file is not split."""


def split_file(session: Session, text: str) -> None:
    items = items_of(text)
    if len(items) == 1 and keyword_of(items[0], ["OFF"]):
        session.dataset = replace(session.dataset, split=())
        return
    layout, names = before_and_after(items, "BY")
    if names is not None:
        options(layout, ("LAYERED", "SEPARATE"), "SPLIT FILE")
    session.dataset = replace(
        session.dataset, split=tuple(session.dataset.listed(items if names is None else names))
    )


def each_group(session: Session) -> Iterator[Group]:
    """Make each group in turn the session's dataset. The variables that they gain are then put together."""
    whole, reserved, program = session.active, set(session.reserved), session.program
    if whole is None or not whole.split or not whole.active.any():
        yield {}
        return
    gained: dict[str, Array] = {}
    not_saved = set()
    for group, cases in _groups(whole):
        session.dataset, session.reserved, session.program = whole.taken(cases), set(reserved), program
        yield group
        not_saved |= session.reserved
        for name in (name for name in session.dataset.variables if name not in whole.variables):
            if name not in gained:
                gained[name] = np.full(whole.size, np.nan)
            gained[name][cases] = session.dataset.stored(name)
    for name, values in gained.items():
        whole = whole.assigned(name, values)
    session.dataset, session.reserved = whole, not_saved


def _groups(dataset: Dataset) -> list[tuple[Group, Positions]]:
    """SPSS starts a new group wherever the values change, which in unsorted data is never what was meant."""
    active = np.flatnonzero(dataset.active)
    keys = [dataset.stored(name)[active] for name in dataset.split]
    codes = np.column_stack([np.unique(key, return_inverse=True)[1] for key in keys])
    starts = np.flatnonzero(np.append(True, (codes[1:] != codes[:-1]).any(axis=1)))
    if len(np.unique(codes[starts], axis=0)) < len(starts):
        raise DataError(
            "split_not_sorted",
            N_("SPLIT FILE needs the cases of each group together. Put SORT CASES BY {names} before it."),
            names=" ".join(dataset.split),
        )
    if len(starts) > MAX_GROUPS:
        template = N_("SPLIT FILE makes {count} groups, and the limit is {limit}.")
        raise LimitError("too_many_groups", template, count=len(starts), limit=MAX_GROUPS)
    named = list(zip(dataset.split, keys, strict=True))
    groups = ({name: _called(dataset, name, key[start]) for name, key in named} for start in starts)
    return list(zip(groups, np.split(active, starts[1:]), strict=True))


def _called(dataset: Dataset, name: str, value: object) -> str:
    code = spell(value) if value == value and value != "" else "."
    label = dict(dataset.variables[name].column.value_labels).get(code)
    return f"{code} ({label})" if label and label != code else code
